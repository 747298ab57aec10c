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

// skewFactor is how many times the median a task must read and run to count as skewed. Hashing alone stays well below it.
const skewFactor = 3

var skewSymptoms = []*Rule{gcPressure, tooFewPartitions, straggler, missedBroadcast, pythonUDF, aqeOff}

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

// outlier compares the slowest task of a stage with the median.
type outlier struct {
	row                                   int
	millis, bytes, rows                   int64
	medianMillis, medianBytes, medianRows int64
	// fewTasks says that the median task may itself be many partitions, coalesced.
	fewTasks bool
}

func findOutlier(s *app.Stage, bytes, rows func(row int) int64) outlier {
	const maxFewTasks = 4 // adaptive execution can leave so few that the upper median is the slow task itself
	t := &s.Tasks
	o := outlier{millis: -1, fewTasks: s.Succeeded <= maxFewTasks}
	for row := range t.Len() {
		if t.Outcome(row) == app.TaskSucceeded && t.Millis(row) > o.millis {
			o.row = row
			o.millis = t.Millis(row)
		}
	}
	o.bytes = bytes(o.row)
	o.rows = rows(o.row)

	middle := s.Succeeded / 2
	if o.fewTasks {
		middle = (s.Succeeded - 1) / 2
	}
	o.medianMillis = t.Sorted(t.Millis)[middle]
	o.medianBytes = t.Sorted(bytes)[middle]
	o.medianRows = t.Sorted(rows)[middle]
	return o
}

// delaysStage reports whether the task is slow, has the data to explain it, and is a large part of its stage.
func (o outlier) delaysStage(stageMillis int64) bool {
	const (
		minBytes, minRows = 64 * kib, 1000 // less data explains no delay
		fewTasksFactor    = 2              // coalescing makes the other tasks larger too
		minShareOfStage   = 0.3            // low, because a task that starts late delays the stage by all of its time
	)
	moreBytes := o.bytes > max(skewFactor*o.medianBytes, minBytes)
	moreRows := o.rows > max(skewFactor*o.medianRows, minRows)
	slower := o.millis > skewFactor*o.medianMillis || (o.fewTasks && o.millis > fewTasksFactor*o.medianMillis)
	return (moreBytes || moreRows) && slower && float64(o.millis) > minShareOfStage*float64(stageMillis)
}

func (r *run) findSkews() []*skew {
	var skews []*skew
	for _, s := range r.stagesRun {
		if s.Sum[eventlog.ShuffleReadRecords] == 0 || s.Succeeded < 2 {
			continue
		}
		k := &skew{stage: s, outlier: findOutlier(s, s.Tasks.ShuffleRead, s.Tasks.Of(eventlog.ShuffleReadRecords))}
		k.costly = k.delaysStage(r.StageMillis(s))
		writers := r.parents(s)
		if exchanges := r.plans.In(s, plan.Exchange); len(exchanges) > 0 {
			k.exchange = largestExchange(exchanges)
			k.consumer = consumerOf(k.exchange)
			writers = k.exchange.Writers()
		}
		k.heavy = heavyKeysOf(writers)
		if k.costly || k.hasHotKey() {
			skews = append(skews, k)
		}
	}
	return skews
}

// heavyKeysOf returns those of the largest shuffle that has any, or nil.
func heavyKeysOf(writers []*app.Stage) (largest *eventlog.HeavyKeys) {
	for _, writer := range writers {
		heavy := writer.HeavyKeys
		if heavy == nil || len(heavy.Keys) == 0 {
			continue
		}
		if largest == nil || heavy.Rows > largest.Rows {
			largest = heavy
		}
	}
	return largest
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
	const (
		minFraction = 0.3     // such a key keeps a stage from using more than about three cores
		minRows     = 100_000 // one core handles fewer at once
	)
	return k.heavy != nil && k.heavy.Keys[0].Fraction >= minFraction && k.heavy.Rows >= minRows
}

// isOnNull reports whether the hot key is a NULL that matches nothing.
func (k *skew) isOnNull() bool {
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

// side is the input of the join that the skewed exchange feeds.
func (k *skew) side() int {
	op := k.exchange
	for op.Parent != k.consumer {
		op = op.Parent
	}
	if k.consumer.Inputs[leftSide] == op {
		return leftSide
	}
	return rightSide
}

// keyCondition is the SQL condition that picks one of the heavy keys.
func keyCondition(heavy *eventlog.HeavyKeys, index int) string {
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

// newFinding starts the finding that all kinds of skew share. Work is "the join", "the window" and so on.
func (k *skew) newFinding(r *run, work string) *Finding {
	s := k.stage
	f := r.newFinding(s)
	f.subject = work + strings.Join(k.keys(), ",")
	if k.consumer != nil {
		f.pointAt(k.consumer)
	}
	k.summarize(f, work)
	if k.hasHotKey() {
		f.minSeverity = Note
	}
	if !k.costly {
		f.maxSeverity = Note
		f.addEvidence("It causes no delay here, but one key cannot be split over tasks, so it will on more cores.")
		return f
	}

	slots := r.replay.Slots(s)
	f.addEvidence("That task reads %s in %s; the median task reads %s in %s.",
		units.Bytes(k.bytes), units.Of(k.rows, "row"), units.Bytes(k.medianBytes), units.Of(k.medianRows, "row"))
	if spilled := s.Tasks.Metric(k.row, eventlog.DiskSpilled); spilled > 0 {
		f.addEvidence("It spills %s to disk.", units.Bytes(spilled))
	}
	f.addEvidence("%s, with %s on %s.", r.describeTime(s), units.Of(s.Succeeded, "task"), units.Of(slots, "core"))
	f.afterFix.Add(simulate.Spread(wholeWaves(max(s.Succeeded, slots), slots)), s)
	return f
}

func (k *skew) summarize(f *Finding, work string) {
	const maxKeysShown = 3
	if len(k.keys()) > 0 {
		work += " on `" + strings.Join(k.keys(), ", ") + "`"
	}
	times := fmt.Sprintf("one task of %s takes %s, and the median task %s", work, units.Millis(k.millis), units.Millis(k.medianMillis))
	if k.heavy == nil {
		f.summarize("Skewed keys: %s.", times)
		return
	}

	if k.consumer == nil || k.consumer.Metadata["source"] == "" { // otherwise the line to change is that of the join or the window
		f.Source = cmp.Or(k.heavy.Source, f.Source)
	}
	f.summarize("`%s` is %s of the rows: %s.", keyCondition(k.heavy, 0), units.Percent(k.heavy.Keys[0].Fraction, 1), times)
	for i := 1; i < min(maxKeysShown, len(k.heavy.Keys)); i++ {
		f.addEvidence("`%s` is another %s.", keyCondition(k.heavy, i), units.Percent(k.heavy.Keys[i].Fraction, 1))
	}
}

// addFindKeyFix adds the query that names the hot key, when the log does not.
func (k *skew) addFindKeyFix(f *Finding, frame string) {
	if k.heavy == nil && k.exchange != nil {
		f.addFix("Find the hot key: `%s`", hotKeyQuery(frame, k.keys()))
	}
}

func hotKeyQuery(frame string, keys []string) string {
	return fmt.Sprintf(`%s.groupBy(%s).count().orderBy(F.desc("count")).show(5)`, frame, arguments(keys))
}

// saltCount is how many pieces to split a hot key into.
func (r *run) saltCount(k *skew) int {
	const fewest, most = 8, 64 // fewer salts collide in one partition, and each salt copies the other side of a join
	return min(most, max(fewest, tasksPerCore*r.replay.Slots(k.stage)))
}

func randomSalt(salts int) string { return fmt.Sprintf(`(F.rand() * %d).cast("int")`, salts) }
