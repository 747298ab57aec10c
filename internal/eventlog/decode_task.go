package eventlog

import (
	"bytes"
	"slices"
	"strconv"
)

func (d *Decoder) taskStart() Event {
	d.task(&d.end)
	d.start.TaskInfo = d.end.TaskInfo
	return &d.start
}

func (d *Decoder) taskEnd() Event {
	d.task(&d.end)
	return &d.end
}

func (d *Decoder) task(e *TaskEnd) {
	*e = TaskEnd{SQL: e.SQL[:0]}
	e.Partition = -1
	for key := range d.fields {
		switch string(key) {
		case "Stage ID":
			e.Stage = d.int()
		case "Stage Attempt ID":
			e.StageAttempt = d.int()
		case "Task Type":
			e.Type = d.word()
		case "Task End Reason":
			d.endReason(&e.Reason)
		case "Task Info":
			d.taskInfo(e)
		case "Task Executor Metrics":
			d.numbers(executorMetricKeys[:], e.Peaks[:], 0, 0)
		case "Task Metrics":
			e.HasMetrics = d.peek() == '{'
			d.numbers(metricKeys[:], e.Metrics[:], 0, 0)
		default:
			d.skip()
		}
	}
}

func (d *Decoder) taskInfo(e *TaskEnd) {
	for key := range d.fields {
		switch string(key) {
		case "Task ID":
			e.ID = d.int64()
		case "Index":
			e.Index = d.int()
		case "Attempt":
			e.Attempt = d.int()
		case "Partition ID":
			e.Partition = d.int()
		case "Launch Time":
			e.Launch = d.int64()
		case "Executor ID":
			e.Executor = d.word()
		case "Host":
			e.Host = d.word()
		case "Locality":
			e.Locality = d.word()
		case "Speculative":
			e.Speculative = d.bool()
		case "Failed", "Killed": // the end reason says the same
			d.bool()
		case "Getting Result Time":
			e.GettingResult = d.int64()
		case "Finish Time":
			e.Finish = d.int64()
		case "Accumulables":
			d.accumulables(e)
		default:
			d.skip()
		}
	}
}

func (d *Decoder) endReason(r *EndReason) {
	for key := range d.fields {
		switch string(key) {
		case "Reason":
			r.Kind = d.word()
		case "Class Name":
			r.Class = d.word()
		case "Description", "Message", "Kill Reason", "Loss Reason":
			r.Message = d.word()
		case "Full Stack Trace":
			r.Trace = d.word()
		case "Executor ID":
			r.Executor = d.word()
		case "Block Manager Address":
			r.Executor = d.blockManager().Executor
		case "Exit Caused By App":
			r.CausedByApp = d.bool()
		default:
			d.skip()
		}
	}
}

// numbers reads an object of integers, and the objects in it, into the values of the same index as their keys.
// It first tries the key after the last one found, and returns that index for the next call. With the keys a, b, c, d:
//
//	{"a":1,"group":{"b":2,"d":4}}    a and b are where they are expected; only d needs a search
func (d *Decoder) numbers(keys []string, values []int64, next, depth int) int {
	const maxDepth = 2 // Task Metrics, Shuffle Read Metrics, Push Based Shuffle
	for ok := d.open('{', '}'); ok; ok = d.more('}') {
		if next < len(keys) && d.expectedKey(keys[next]) {
			values[next] = d.int64()
			next++
			continue
		}
		key := d.key()
		if d.peek() == '{' && depth < maxDepth {
			next = d.numbers(keys, values, next, depth+1)
		} else if at := slices.IndexFunc(keys, func(k string) bool { return k == string(key) }); at >= 0 {
			values[at] = d.int64()
			next = at + 1
		} else {
			d.skip()
		}
	}
	return next
}

func (d *Decoder) expectedKey(key string) bool {
	rest, n := d.buf[d.pos:], len(key)
	if len(rest) < n+3 || rest[0] != '"' || rest[n+1] != '"' || rest[n+2] != ':' || string(rest[1:n+1]) != key {
		return false
	}
	d.pos += n + 3
	return true
}

const peakMemoryAccumulator = "internal.metrics.peakExecutionMemory" // a task metric only from Spark 3.0

func (d *Decoder) accumulables(e *TaskEnd) {
	for range d.items {
		start := d.pos
		if !d.builtInAccumulable(e) {
			d.pos = start
			d.anyAccumulable(e)
		}
	}
}

// builtInAccumulable reads one of Spark's own accumulators, formatted exactly as Spark does. Those are most of a log.
func (d *Decoder) builtInAccumulable(e *TaskEnd) bool {
	if !d.literal(`{"ID":`) {
		return false
	}
	id, ok := d.digits()
	if !ok || !d.literal(`,"Name":"`) {
		return false
	}
	d.pos--
	name, ok := d.plain()
	if !ok || !d.literal(`,"Update":`) {
		return false
	}
	isSQL := d.literal(`"`)
	update, ok := d.digits()
	hasValue := (isSQL && d.literal(`","Value":"`)) || (!isSQL && d.literal(`,"Value":`))
	if !ok || !hasValue {
		return false
	}
	if _, ok := d.digits(); !ok {
		return false
	}
	switch {
	case isSQL && d.literal(`","Internal":true,"Count Failed Values":true,"Metadata":"sql"}`):
		e.SQL = append(e.SQL, Update{id, update})
	case !isSQL && d.literal(`,"Internal":true,"Count Failed Values":true}`):
		if string(name) == peakMemoryAccumulator {
			e.Metrics[PeakExecutionMemory] = update
		}
	default:
		return false
	}
	return true
}

func (d *Decoder) anyAccumulable(e *TaskEnd) {
	var a Accumulable
	var update, value []byte
	var isSQL, internal bool
	for key := range d.fields {
		switch string(key) {
		case "ID":
			a.ID = d.int64()
		case "Name":
			a.Name = d.word()
		case "Update":
			update = bytes.Trim(d.raw(), `"`)
		case "Value":
			value = bytes.Trim(d.raw(), `"`)
		case "Internal":
			internal = d.bool()
		case "Metadata":
			isSQL = string(d.text()) == "sql"
		default:
			d.skip()
		}
	}
	if !isSQL && !internal {
		a.Update, a.Value = string(update), string(value)
		e.Accumulables = append(e.Accumulables, a)
	} else if len(update) > 0 {
		n, err := strconv.ParseInt(string(update), 10, 64)
		if err == nil && isSQL {
			e.SQL = append(e.SQL, Update{a.ID, n})
		} else if err == nil && a.Name == peakMemoryAccumulator {
			e.Metrics[PeakExecutionMemory] = n
		}
	}
}
