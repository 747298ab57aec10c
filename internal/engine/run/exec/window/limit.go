package window

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/eval"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/keytable"
	"vonk/internal/engine/run/exec/sorting"
	"vonk/internal/invariants"
)

// trialRows is how many rows Limit sees before it judges whether it drops enough. BenchmarkGroupLimit in run/exec checks it.
var trialRows = invariants.Threshold(1<<17, 32)

// Limit is worth its time only while it drops at least one in this many rows.
const rowsPerDrop = 4

// Limit passes rows on as they come, but drops a row if Count earlier rows of its group sort before it.
// Dropping is optional, so it stops trying when it drops few rows or runs out of memory.
func Limit(t *exec.Task, node *plan.GroupLimit, in exec.Input, emit kernel.Emit) error {
	orderKeys := plan.KeyExprs(node.OrderBy)
	program := eval.Compile(slices.Concat(orderKeys, node.PartitionBy), node.Child.Output())
	l := &leaders{
		node:   node,
		order:  node.OrderBy,
		groups: keytable.New(plan.TypesOf(node.PartitionBy)),
		keys:   vector.NewBatch(nil, plan.TypesOf(orderKeys), 0),
	}
	memory := t.Reserve()
	defer memory.Release()

	var seen, dropped int
	return in(func(batch *vector.Batch) error {
		if l == nil { // It has stopped trying.
			return emit(batch)
		}
		values, err := program.Eval(t.Context, batch)
		if err != nil {
			return err
		}
		rows := l.admit(t.Arena, values[:len(orderKeys)], &vector.Batch{Len: batch.Len, Cols: values[len(orderKeys):]})

		seen += batch.Len
		dropped += batch.Len - len(rows)
		dropsFew := seen > trialRows && dropped < seen/rowsPerDrop
		if dropsFew || !memory.Resize(l.size()) {
			l = nil
			memory.Release()
		}
		if len(rows) == 0 {
			return nil
		}
		return emit(batch.Select(t.Arena, rows))
	})
}

// leaders is the first Count rows so far of each group. With a Count of 2, in one group:
//
//	key       5     3      7         3      4
//	leaders   5     3 5    3 5       3 3    3 3
//	row       kept  kept   dropped   kept   dropped
type leaders struct {
	node   *plan.GroupLimit
	order  sorting.Order
	groups *keytable.Table
	keys   *vector.Batch // the sort keys of every row that has led
	best   [][]int32     // for each group, rows of keys in order
}

func (l *leaders) size() int64 {
	const sliceBytes, leaderBytes = 24, 8 // A leader's row takes 4 bytes, and its slice may have as much spare capacity.
	return l.groups.Size() + l.keys.Size() + int64(sliceBytes*cap(l.best)+leaderBytes*l.keys.Len)
}

// admit returns the rows that lead, or tie with a leader.
func (l *leaders) admit(a *vector.Arena, keys []*vector.Vector, partition *vector.Batch) []int32 {
	rows := vector.Alloc[int32](a, partition.Len)[:0]
	for row, group := range l.groups.Insert(a, partition) {
		for len(l.best) <= int(group) {
			l.best = append(l.best, nil)
		}
		best := l.best[group]
		compare := func(leader int32, row int) int { return l.order.Compare(l.keys.Cols, int(leader), keys, row) }
		full := len(best) == l.node.Count
		if full && compare(best[len(best)-1], row) < 0 {
			continue
		}
		rows = append(rows, int32(row))

		place, ties := slices.BinarySearchFunc(best, row, compare)
		if ties && l.node.Dense {
			continue // Its key is a leader already.
		}
		if ties && full && compare(best[len(best)-1], row) == 0 {
			continue // It would only replace a leader with the same key.
		}
		if full {
			best = best[:len(best)-1]
		}
		l.best[group] = slices.Insert(best, place, int32(l.keys.Len))
		for col, key := range keys {
			l.keys.Cols[col].AppendRow(key, row)
		}
		l.keys.Len++
	}
	return rows
}
