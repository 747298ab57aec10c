package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/simulate"
	"vonk/internal/insight/units"
)

// skew is a stage whose shuffle sent far more to one task than to the others.
type skew struct {
	stage *app.Stage
	// exchange is the largest that the stage reads, and consumer the operator that needed it. Both are nil outside SQL.
	exchange, consumer *plan.Op
	heavy              *eventlog.HeavyKeys
	// costly is false when only the heavy keys show the skew, and the task times do not.
	costly bool
	outlier
}

// outlier compares the slowest task of a stage with the median of the others.
type outlier struct {
	row                                int
	millis, bytes, rows                int64
	usualMillis, usualBytes, usualRows int64
	// few says that the stage has so few tasks that the median one may itself be many partitions, merged.
	few bool
}

func findOutlier(s *app.Stage, bytes, rows func(row int) int64) outlier {
	t, o := &s.Tasks, outlier{millis: -1}
	for row := range t.Len() {
		if t.Outcome(row) == app.TaskSucceeded && t.Millis(row) > o.millis {
			o.row = row
			o.millis = t.Millis(row)
			o.bytes = bytes(row)
			o.rows = rows(row)
		}
	}
	// Adaptive coalescing can leave two or three tasks, of which the plain median may be the slow one itself.
	middle := s.Succeeded / 2
	o.few = s.Succeeded <= 4
	if o.few {
		middle = (s.Succeeded - 1) / 2
	}
	usual := func(value func(int) int64) int64 { return t.Sorted(value)[middle] }
	o.usualMillis = usual(t.Millis)
	o.usualBytes = usual(bytes)
	o.usualRows = usual(rows)
	return o
}

// holdsUp reports whether the task is slow, has the data to explain it, and is a large part of its stage. One that starts
// late holds the stage up for all of its time, so the replay says what it costs.
func (o outlier) holdsUp(stageMillis int64) bool {
	const times = 3
	moreData := (o.bytes > times*o.usualBytes && o.bytes > 64<<10) || (o.rows > times*o.usualRows && o.rows > 1000)
	slower := o.millis > times*o.usualMillis || (o.few && o.millis > 2*o.usualMillis)
	return moreData && slower && float64(o.millis) > 0.3*float64(stageMillis)
}

func (r *run) findSkews() []*skew {
	var skews []*skew
	for _, s := range r.ran {
		if s.Sum[eventlog.ShuffleReadRecords] == 0 || s.Succeeded < 2 {
			continue
		}
		k := &skew{stage: s, outlier: findOutlier(s, s.Tasks.ShuffleRead, s.Tasks.Of(eventlog.ShuffleReadRecords))}
		k.costly = k.holdsUp(r.StageMillis(s))
		writers := r.parents(s)
		if exchanges := r.plans.In(s, plan.Exchange); len(exchanges) > 0 {
			k.exchange = slices.MaxFunc(exchanges, func(x, y *plan.Op) int { return cmp.Compare(x.Bytes(), y.Bytes()) })
			k.consumer, writers = consumerOf(k.exchange), k.exchange.Writers()
		}
		for _, writer := range writers {
			if heavy := writer.HeavyKeys; heavy != nil && len(heavy.Keys) > 0 && (k.heavy == nil || heavy.Rows > k.heavy.Rows) {
				k.heavy = heavy
			}
		}
		if k.costly || k.hasHotKey() {
			skews = append(skews, k)
		}
	}
	return skews
}

func (r *run) parents(s *app.Stage) []*app.Stage {
	var parents []*app.Stage
	for _, id := range s.Parents {
		parents = append(parents, r.Attempts(id)...)
	}
	return parents
}

// consumerOf returns the first operator after an exchange that works key by key, or nil.
func consumerOf(exchange *plan.Op) *plan.Op {
	for op := exchange.Parent; op != nil && op.Fragment == exchange.Fragment; op = op.Parent {
		if op.Kind == plan.ShuffledJoin || op.Kind == plan.Aggregate || op.Kind == plan.Window || op.Kind == plan.GroupedPython {
			return op
		}
	}
	return nil
}

func (k *skew) inJoin() bool {
	if k.exchange != nil {
		return k.consumer != nil && k.consumer.IsJoin()
	}
	return slices.ContainsFunc(k.stage.RDDs, func(rdd eventlog.RDDInfo) bool {
		return rdd.Name == "CoGroupedRDD" || strings.Contains(rdd.Scope, "Join")
	})
}

func (k *skew) hasHotKey() bool {
	return k.heavy != nil && k.heavy.Keys[0].Fraction >= 0.3 && k.heavy.Rows >= 1e5
}

// onNull reports whether the hot key is a NULL that matches nothing.
func (k *skew) onNull() bool {
	return k.heavy != nil && k.heavy.Keys[0].Value == "NULL" && (k.consumer == nil || !nullKeysMatter(k.consumer))
}

func (k *skew) keys() []string {
	if k.heavy != nil {
		return k.heavy.Columns
	}
	if k.exchange != nil {
		return columnNames(k.exchange.Keys())
	}
	return nil
}

// heavyKey is the SQL condition that picks one of the heavy keys.
func heavyKey(heavy *eventlog.HeavyKeys, index int) string {
	columns := plan.Clean(strings.Join(heavy.Columns, ", "))
	value := units.Clip(heavy.Keys[index].Value, 200)
	if len(heavy.Columns) > 1 {
		columns = "(" + columns + ")"
	}
	if value == "NULL" {
		return columns + " IS NULL"
	}
	return columns + " = " + value
}

// report starts the finding that all kinds of skew share. Work is "the join", "the window" and so on.
func (k *skew) report(r *run, work string) *Finding {
	s := k.stage
	f := r.inStages(s)
	f.subject = work + strings.Join(k.keys(), ",")
	if k.consumer != nil {
		f.at(k.consumer)
	}
	if len(k.keys()) > 0 {
		work += " on `" + strings.Join(k.keys(), ", ") + "`"
	}
	times := fmt.Sprintf("one task of %s runs %s, and the median task %s", work, units.Millis(k.millis), units.Millis(k.usualMillis))
	if k.heavy == nil {
		f.say("Skewed keys: %s.", times)
	} else {
		if k.consumer == nil || k.consumer.Metadata["source"] == "" { // the line to change is that of the join or the window
			f.Source = cmp.Or(k.heavy.Source, f.Source)
		}
		f.say("`%s` is %s of the rows: %s.", heavyKey(k.heavy, 0), units.Percent(k.heavy.Keys[0].Fraction, 1), times)
		for i := 1; i < min(3, len(k.heavy.Keys)); i++ {
			f.note("`%s` is another %s.", heavyKey(k.heavy, i), units.Percent(k.heavy.Keys[i].Fraction, 1))
		}
	}
	if k.hasHotKey() {
		f.floor = Note
	}
	if !k.costly {
		f.ceiling = Note
		f.note("It holds nothing up here, but one key cannot be shared out, so it will on more cores.")
		return f
	}
	f.note("That task reads %s in %s; the median task reads %s in %s.", units.Bytes(k.bytes), units.Of(k.rows, "row"),
		units.Bytes(k.usualBytes), units.Of(k.usualRows, "row"))
	if spilled := s.Tasks.Metric(k.row, eventlog.DiskSpilled); spilled > 0 {
		f.note("It spills %s to disk.", units.Bytes(spilled))
	}
	f.note("%s, with %s on %s.", r.took(s), units.Of(s.Succeeded, "task"), units.Of(r.replay.Slots(s), "core"))
	f.cure.Add(simulate.Spread(max(s.Succeeded, r.replay.Slots(s))/r.replay.Slots(s)*r.replay.Slots(s)), s)
	return f
}

// findKey adds the query that names the hot key, when the log does not.
func (k *skew) findKey(f *Finding, frame string) {
	if k.heavy == nil && k.exchange != nil {
		f.fix("Find the hot key: `%s.groupBy(%s).count().orderBy(F.desc(\"count\")).show(5)`", frame, arguments(k.keys()))
	}
}

var skewSymptoms = []string{"gc-pressure", "too-few-partitions", "straggler", "missed-broadcast", "python-udf", "aqe-off"}
