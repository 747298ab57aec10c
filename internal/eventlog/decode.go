package eventlog

import "strings"

// Decoder turns lines into events. The zero value is ready; it is not safe for concurrent use.
type Decoder struct {
	scanner
	kind  string
	start TaskStart
	end   TaskEnd
}

const (
	sqlEvents       = "org.apache.spark.sql.execution.ui.SparkListener"
	streamingEvents = "org.apache.spark.sql.streaming.StreamingQueryListener$"
	schedulerEvents = "org.apache.spark.scheduler.SparkListener"
)

var decoders = map[string]func(*Decoder) Event{
	"SparkListenerLogStart":             (*Decoder).logStart,
	"DBCEventLoggingListenerMetadata":   (*Decoder).logStart,
	"SparkListenerApplicationStart":     (*Decoder).applicationStart,
	"SparkListenerApplicationEnd":       (*Decoder).applicationEnd,
	"SparkListenerEnvironmentUpdate":    (*Decoder).environment,
	"SparkListenerResourceProfileAdded": func(d *Decoder) Event { return d.byTags(&ResourceProfile{}) },
	"SparkListenerExecutorAdded":        (*Decoder).executorAdded,
	"SparkListenerExecutorRemoved":      (*Decoder).executorRemoved,
	"SparkListenerBlockManagerAdded":    (*Decoder).blockManagerAdded,
	"SparkListenerBlockUpdated":         (*Decoder).blockUpdated,
	"SparkListenerUnpersistRDD":         (*Decoder).unpersist,
	"SparkListenerJobStart":             (*Decoder).jobStart,
	"SparkListenerJobEnd":               (*Decoder).jobEnd,
	"SparkListenerStageSubmitted":       (*Decoder).stageSubmitted,
	"SparkListenerStageCompleted":       (*Decoder).stageCompleted,
	"SparkListenerStageExecutorMetrics": (*Decoder).stageExecutorMetrics,
	"SparkListenerTaskStart":            (*Decoder).taskStart,
	"SparkListenerTaskEnd":              (*Decoder).taskEnd,

	sqlEvents + "SQLExecutionStart":          (*Decoder).sqlStart,
	sqlEvents + "SQLAdaptiveExecutionUpdate": (*Decoder).sqlUpdate,
	sqlEvents + "SQLExecutionEnd":            (*Decoder).sqlEnd,
	sqlEvents + "DriverAccumUpdates":         (*Decoder).driverUpdates,
	streamingEvents + "QueryStartedEvent":    (*Decoder).streamingQuery,
	streamingEvents + "QueryProgressEvent":   (*Decoder).streamingQuery,
	"vonk.HeavyKeys":                         func(d *Decoder) Event { return d.byTags(&HeavyKeys{}) },
	"vonk.ScriptFailure":                     func(d *Decoder) Event { return d.byTags(&ScriptFailure{}) },
	"vonk.EventsLost":                        func(d *Decoder) Event { return d.byTags(&EventsLost{}) },
}

// Decode reads one line. It returns nil for a well-formed event of a type that nothing here uses.
// The event does not refer to the line's memory.
func (d *Decoder) Decode(line []byte) (Event, error) {
	d.buf = line
	d.pos = 0
	d.err = nil
	d.kind = ""
	for key := range d.fields {
		if string(key) == "Event" {
			d.kind = d.word()
			break
		}
		d.skip()
	}
	if d.kind == "" {
		d.fail(errSyntax)
		return nil, d.err
	}

	d.pos = 0
	var event Event
	if decode, ok := decoders[d.kind]; ok {
		event = decode(d)
	} else if isExclusion(d.kind) {
		event = d.exclusion()
	} else {
		d.skip()
	}
	d.peek()
	if d.pos < len(line) {
		d.fail(errSyntax)
	}
	if d.err != nil {
		return nil, d.err
	}
	return event, nil
}

// isExclusion matches the dozen events on executors and nodes that are excluded or, before Spark 3.1, blacklisted.
func isExclusion(kind string) bool {
	name, ok := strings.CutPrefix(kind, schedulerEvents)
	name = strings.ToLower(name)
	return ok && (strings.Contains(name, "excluded") || strings.Contains(name, "blacklisted"))
}
