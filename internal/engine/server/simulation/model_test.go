package simulation

import (
	"fmt"
	"math/bits"
	"slices"
)

const (
	partitions = 3
	names      = 2 // the table, and the name that it may be renamed to
)

// table is the model of a table. Each write has a number, and a row with that number in each of its partitions.
type table struct {
	exists bool
	column string             // the name of the column with the numbers
	writes [partitions]uint32 // a bit for each write that has a row in the partition
}

type state [names]table

func (t table) rows() (count int) {
	for _, writes := range t.writes {
		count += bits.OnesCount32(writes)
	}
	return count
}

func (t table) String() string {
	if !t.exists {
		return "no table"
	}
	var rows []string
	for partition, writes := range t.writes {
		for ; writes != 0; writes &= writes - 1 {
			rows = append(rows, fmt.Sprintf("%d in p=%d", bits.TrailingZeros32(writes), partition))
		}
	}
	return fmt.Sprintf("%s %q", t.column, rows)
}

// outcome is what a statement's caller knows of it.
type outcome uint8

const (
	open outcome = iota // it may or may not have taken effect, by its end
	succeeded
	failed
)

// event is a statement in a history.
type event struct {
	text       string
	start, end int // in the scheduler's steps
	outcome    outcome
	isRead     bool
	// apply returns the state after the statement, or false if it cannot have succeeded as it did in this one.
	apply func(state) (state, bool)
}

// isExplained reports whether some order of the events, each at a moment between its start and its end, gives their results.
func isExplained(history []*event) bool {
	events := slices.DeleteFunc(slices.Clone(history), func(e *event) bool { return e.outcome == failed })
	type position struct {
		done uint64
		state
	}
	tried := map[position]bool{}
	var search func(position) bool
	search = func(at position) bool {
		if at.done == 1<<len(events)-1 {
			return true
		}
		if tried[at] {
			return false
		}
		tried[at] = true
		for i, e := range events {
			if at.done&(1<<i) != 0 || !mayComeNext(events, at.done, e) {
				continue
			}
			if after, possible := e.apply(at.state); possible && search(position{at.done | 1<<i, after}) {
				return true
			}
			if e.outcome == open && search(position{at.done | 1<<i, at.state}) {
				return true
			}
		}
		return false
	}
	return search(position{})
}

func mayComeNext(events []*event, done uint64, next *event) bool {
	for i, e := range events {
		if done&(1<<i) == 0 && e.end < next.start {
			return false
		}
	}
	return true
}
