// Package scan reads a table and filters it in one step, so that a column is decoded only for the rows
// that the predicates before it have kept. The predicates take the order that drops the most rows in the least
// time, as measured while the scan runs. For SELECT c WHERE a > 0 AND b = 'x', and a batch of 4 rows:
//
//	decode a   rows 0 1 2 3   a > 0 keeps 1 3
//	decode b   rows 1 3       b = 'x' keeps 3
//	decode c   row 3
package scan

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/join"
	"vonk/internal/engine/table"
	"vonk/internal/invariants"
)

// JoinFilter drops rows that a later join would drop. A scan may skip it.
type JoinFilter struct {
	Key plan.Expr // never fails
	*join.Filter
}

// Spec is a scan as all of its tasks see it.
type Spec struct {
	Columns    []*plan.Column
	Conditions []plan.Expr // none volatile
	Joins      []JoinFilter

	// Read and Malformed count the rows before any predicate, and those that did not parse.
	Read, Malformed *exec.Metric
}

// Run reads one partition.
func Run(t *exec.Task, spec Spec, parts *table.Scan, partition int, emit kernel.Emit) (err error) {
	task := &table.Task{Context: t.Context, Memory: t.Reserve(), BatchSize: t.BatchSize}
	reader, err := parts.Open(task, partition)
	if err != nil {
		return err
	}
	defer func() {
		closeErr := reader.Close()
		if err == nil {
			err = closeErr
		}
		task.Memory.Release()
		t.InputBytes += task.Bytes
		if task.MalformedRows > 0 {
			*t.Counter(spec.Malformed) += task.MalformedRows
		}
	}()

	s := &scanner{task: t, reader: reader, predicates: spec.predicates(), width: len(spec.Columns)}
	read := t.Counter(spec.Read)
	for batches := 1; err == nil; batches++ {
		err = t.Scoped(func() error {
			n, err := reader.Next()
			if n == 0 || err != nil {
				return cmp.Or(err, errEnd)
			}
			*read += int64(n)
			t.InputRows += int64(n)
			batch, err := s.filter(n)
			if batch == nil || err != nil {
				return err
			}
			return emit(batch)
		})
		if batches == firstReorder || batches%reorderEvery == 0 {
			s.reorder()
		}
	}
	if errors.Is(err, errEnd) {
		return nil
	}
	return err
}

var errEnd = errors.New("end of the partition")

// The predicates are ordered after a few batches, so that a short scan gains too, and then again at an interval that
// makes the cost of sorting them negligible.
const firstReorder = 2

var reorderEvery = invariants.Threshold(16, 3)

type scanner struct {
	task       *exec.Task
	reader     table.Reader
	predicates []*predicate
	width      int

	// The current batch:
	rows    []int32       // those still kept, or nil for all
	batch   *vector.Batch // at those rows; a column is nil until it is needed
	decoded []int         // the columns that are not nil
}

func (s *scanner) reorder() {
	slices.SortStableFunc(s.predicates, comparePredicates)
	for _, p := range s.predicates {
		p.startInterval()
	}
}

// filter returns the kept rows of the reader's current batch, or nil.
func (s *scanner) filter(n int) (*vector.Batch, error) {
	s.rows = nil
	s.batch = &vector.Batch{Len: n, Cols: make([]*vector.Vector, s.width)}
	s.decoded = s.decoded[:0]

	for _, p := range s.predicates {
		if p.pausedFor > 0 {
			continue
		}
		start := time.Now()
		kept, err := s.apply(p)
		p.spent += time.Since(start)
		p.rows += s.batch.Len
		p.dropped += s.batch.Len - len(kept)
		if len(kept) == 0 || err != nil {
			return nil, err
		}
		s.keep(kept)
	}

	for col := range s.width {
		if _, err := s.column(col); err != nil {
			return nil, err
		}
	}
	return s.batch, nil
}

// column returns a column at the kept rows, and decodes it if this is its first use.
func (s *scanner) column(col int) (v *vector.Vector, err error) {
	if s.batch.Cols[col] == nil {
		s.batch.Cols[col], err = s.reader.Column(col, s.rows)
		s.decoded = append(s.decoded, col)
	}
	return s.batch.Cols[col], err
}

// apply returns the rows of the current batch that pass a predicate.
func (s *scanner) apply(p *predicate) (_ []int32, err error) {
	input := &vector.Batch{Len: s.batch.Len, Cols: make([]*vector.Vector, len(p.columns))}
	for i, col := range p.columns {
		if input.Cols[i], err = s.column(col); err != nil {
			return nil, err
		}
	}
	if p.join == nil {
		return p.program.Select(s.task.Context, input)
	}
	keys, err := p.program.Eval(s.task.Context, input)
	if err != nil {
		return nil, err
	}
	return p.join.selectKeys(s.task.Arena, keys[0]), nil
}

// keep drops all but some rows of the current batch.
func (s *scanner) keep(kept []int32) {
	if len(kept) == s.batch.Len {
		return
	}
	s.batch.Len = len(kept)
	for _, col := range s.decoded {
		s.batch.Cols[col] = s.batch.Cols[col].Select(s.task.Arena, kept)
	}
	if s.rows != nil {
		kept = vector.Gather(s.task.Arena, s.rows, kept)
	}
	s.rows = kept
}
