// Package scan reads a table and filters it in one step, so that a column is decoded only for the rows
// that the tests before it have kept. The tests take the order that drops the most rows for the least
// time, as measured while the scan runs.
package scan

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/eval"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/join"
	"vonk/internal/engine/table"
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

	// Read and Malformed count the rows before any test, and those that did not parse.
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
	s := &scanner{task: t, reader: reader, tests: spec.tests(), width: len(spec.Columns)}
	read := t.Counter(spec.Read)
	for batches := 1; err == nil; batches++ {
		err = t.Scoped(func() error {
			n, err := reader.Next()
			if n == 0 || err != nil {
				return cmp.Or(err, errEnd)
			}
			*read, t.InputRows = *read+int64(n), t.InputRows+int64(n)
			batch, err := s.filter(n)
			if batch == nil || err != nil {
				return err
			}
			return emit(batch)
		})
		if batches == 2 || batches%reviewEvery == 0 {
			s.review()
		}
	}
	if errors.Is(err, errEnd) {
		return nil
	}
	return err
}

var errEnd = errors.New("end of the partition")

// reviewEvery so many batches, the tests are ordered again.
const reviewEvery = 16

// test is the conditions on one set of columns, or a join's filter.
type test struct {
	columns []int
	program *eval.Program
	join    *join.Filter
	mayFail bool // it runs after all that came before it in the query, which may be what guards it

	spent         time.Duration
	rows, dropped int
	rest          int // reviews for which a join's filter is skipped

	dictionary *vector.Vector
	met        int     // rows of it
	passes     []uint8 // 1 for each of its entries that the join's filter passes
}

func (s Spec) tests() []*test {
	compile := func(e plan.Expr) *test {
		used := plan.Free(e)
		t := &test{program: eval.Compile([]plan.Expr{e}, used), mayFail: plan.MayFail(e)}
		for _, col := range used {
			t.columns = append(t.columns, slices.IndexFunc(s.Columns, func(c *plan.Column) bool { return c.ID == col.ID }))
		}
		return t
	}
	var tests []*test
	for _, filter := range s.Joins {
		t := compile(filter.Key)
		t.join, tests = filter.Filter, append(tests, t)
	}
	safe := slices.DeleteFunc(slices.Clone(s.Conditions), plan.MayFail)
	for len(safe) > 0 {
		var group []plan.Expr
		used := plan.Free(safe[0])
		safe = slices.DeleteFunc(safe, func(cond plan.Expr) bool {
			same := len(plan.Free(cond)) == len(used) && plan.SetOf(used).Covers(cond)
			if same {
				group = append(group, cond)
			}
			return same
		})
		tests = append(tests, compile(plan.And(group...)))
	}
	for _, cond := range s.Conditions {
		if plan.MayFail(cond) {
			tests = append(tests, compile(cond))
		}
	}
	return tests
}

type scanner struct {
	task   *exec.Task
	reader table.Reader
	tests  []*test
	width  int

	// The current batch:
	rows    []int32       // those still kept, or nil for all
	batch   *vector.Batch // at those rows; a column is nil until it is needed
	decoded []int
}

func (s *scanner) review() {
	price := func(t *test) float64 { return float64(t.spent) / (float64(t.dropped) + 1e-3) }
	slices.SortStableFunc(s.tests, func(x, y *test) int {
		switch {
		case x.mayFail && y.mayFail:
			return 0
		case x.mayFail:
			return 1
		case y.mayFail:
			return -1
		}
		return cmp.Compare(price(x), price(y))
	})
	for _, t := range s.tests {
		if t.rest > 0 {
			t.rest--
		} else if t.join != nil && 4*t.dropped < t.rows {
			t.rest = 4 // The join drops those few as cheaply. The data may change, so it is tried again.
		}
		t.spent = t.spent / 2
		t.rows = t.rows / 2
		t.dropped = t.dropped / 2
	}
}

func (s *scanner) column(col int) (v *vector.Vector, err error) {
	if s.batch.Cols[col] == nil {
		s.batch.Cols[col], err = s.reader.Column(col, s.rows)
		s.decoded = append(s.decoded, col)
	}
	return s.batch.Cols[col], err
}

// filter returns the kept rows of the reader's current batch, or nil.
func (s *scanner) filter(n int) (*vector.Batch, error) {
	s.rows, s.batch, s.decoded = nil, &vector.Batch{Len: n, Cols: make([]*vector.Vector, s.width)}, s.decoded[:0]
	for _, t := range s.tests {
		if t.rest > 0 {
			continue
		}
		start := time.Now()
		kept, err := s.apply(t)
		t.spent += time.Since(start)
		t.rows += s.batch.Len
		t.dropped = t.dropped + s.batch.Len - len(kept)
		if len(kept) == 0 || err != nil {
			return nil, err
		}
		s.narrow(kept)
	}
	for col := range s.width {
		if _, err := s.column(col); err != nil {
			return nil, err
		}
	}
	return s.batch, nil
}

func (s *scanner) apply(t *test) (_ []int32, err error) {
	used := &vector.Batch{Len: s.batch.Len, Cols: make([]*vector.Vector, len(t.columns))}
	for i, col := range t.columns {
		if used.Cols[i], err = s.column(col); err != nil {
			return nil, err
		}
	}
	if t.join == nil {
		return t.program.Select(s.task.Context, used)
	}
	keys, err := t.program.Eval(s.task.Context, used)
	if err != nil {
		return nil, err
	}
	return t.selectKeys(s.task.Arena, keys[0]), nil
}

// selectKeys applies a join's filter. Of a dictionary that has been seen often enough it tests each
// entry once.
func (t *test) selectKeys(a *vector.Arena, key *vector.Vector) []int32 {
	if key.Index == nil || !key.Base.Stable {
		return t.join.Select(a, key)
	}
	if key.Base != t.dictionary {
		t.dictionary = key.Base
		t.passes = t.passes[:0]
		t.met = 0
	}
	t.met += key.Len
	if t.met < key.Base.Len {
		return t.join.Select(a, key)
	}
	if len(t.passes) == 0 {
		t.passes = append(t.passes, make([]uint8, key.Base.Len)...)
		for _, entry := range t.join.Select(a, key.Base) {
			t.passes[entry] = 1
		}
	}
	rows := vector.Alloc[int32](a, key.Len)
	passes := t.passes
	n := 0
	for row, entry := range key.Index {
		rows[n] = int32(row)
		n += int(passes[entry])
	}
	return rows[:n]
}

func (s *scanner) narrow(kept []int32) {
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
