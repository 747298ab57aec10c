package physical

import (
	"sync"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/join"
)

// probesAndTail returns the pipeline of a broadcast join that has a tail: rows of the table that come out on their own, such as
// the unmatched ones of an outer join. Those are known only after the last probe, so they get partitions of their own, which
// are an after phase of the stage and divide the table among them.
func (q *Query) probesAndTail(s *Stage, spec join.Spec, table *join.Table, probes *pipeline) *pipeline {
	tails := min(q.Cores, table.Len/vector.BatchSize+1)
	total := probes.partitions + tails
	phase := &afterPhase{follows: span{hi: probes.partitions}, members: span{lo: probes.partitions, hi: total}}
	s.afterPhases = append(s.afterPhases, phase)
	matches := &tableMatches{rows: vector.NewBitmap(nil, table.Len), probesLeft: probes.partitions}

	probe := func(t *exec.Task, partition int, emit kernel.Emit) error {
		matched, err := join.Probe(t, spec, table, probes.input(t, partition), emit)
		if err == nil {
			matches.add(matched)
		}
		return err
	}
	tail := func(t *exec.Task, share int, emit kernel.Emit) error {
		if err := s.awaitOtherTasks(t, phase); err != nil {
			return err
		}
		// A probe that was cut short or never run means that the query has failed, or that a limit has its rows.
		if matches.probesLeft > 0 {
			return nil
		}
		return join.Tail(t, spec, table, matches.rows, share*table.Len/tails, (share+1)*table.Len/tails, emit)
	}

	run := func(t *exec.Task, partition int, emit kernel.Emit) error {
		if partition < probes.partitions {
			return probe(t, partition, emit)
		}
		return tail(t, partition-probes.partitions, emit)
	}
	return &pipeline{partitions: total, run: run}
}

// tableMatches gathers which rows of a table have found a match. The tail reads it without the lock, since no probe runs then.
type tableMatches struct {
	mu         sync.Mutex
	rows       vector.Bitmap
	probesLeft int // that have not run to their end
}

func (m *tableMatches) add(matched vector.Bitmap) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i, word := range matched {
		m.rows[i] |= word
	}
	m.probesLeft--
}
