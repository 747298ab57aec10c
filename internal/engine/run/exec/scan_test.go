package exec_test

import (
	"io"
	"iter"
	"testing"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/exectest"
	"vonk/internal/engine/run/exec/join"
	"vonk/internal/engine/run/exec/scan"
	"vonk/internal/engine/table"
)

// batchReader reads batches as a table would.
type batchReader struct {
	next    func() (*vector.Batch, bool)
	current *vector.Batch
}

func (r *batchReader) Next() (int, error) {
	batch, ok := r.next()
	if !ok {
		return 0, nil
	}
	r.current = batch
	return batch.Len, nil
}

func (r *batchReader) Column(col int, rows []int32) (*vector.Vector, error) {
	if rows == nil {
		return r.current.Cols[col], nil
	}
	return r.current.Cols[col].Select(nil, rows), nil
}

func (*batchReader) Close() error { return nil }

// scanOf runs a Filter as a scan of its child's rows.
func scanOf(joins ...scan.JoinFilter) operator {
	return func(r *runner, root plan.Node, emit kernel.Emit) error {
		node := root.(*plan.Filter)
		// A reader is pulled, so the input runs in a coroutine, outside the scan's arena.
		source := *r.task
		source.Context = kernel.Background()
		next, stop := iter.Pull(func(yield func(*vector.Batch) bool) {
			_ = (&runner{task: &source, form: r.form}).input(node.Child)(func(batch *vector.Batch) error {
				if !yield(batch) {
					return io.EOF
				}
				return nil
			})
		})
		defer stop()

		spec := scan.Spec{Columns: node.Output(), Conditions: plan.Conjuncts(node.Cond), Joins: joins, Read: &exec.Metric{}}
		open := func(*table.Task, int) (table.Reader, error) { return &batchReader{next: next}, nil }
		return scan.Run(r.task, spec, &table.Scan{Partitions: 1, Open: open}, 0, emit)
	}
}

func TestScanFiltersAsFilterDoes(t *testing.T) {
	eachQuery(t, []string{
		"SELECT * FROM t WHERE i > 0 AND s <> 'a' AND i < 11 AND (b OR d > 0)",
		"SELECT * FROM t WHERE size(a) >= 0 AND l <> 0 AND i / l < 2",
	}, func(t *testing.T, root plan.Node) {
		c := likePlain(t, exectest.Find[*plan.Filter](t, root))
		c.operator = scanOf()
		c.run(t)
	})
}

// A join's filter may pass rows that have no match, but never drops one that has.
func TestJoinFilterKeepsEveryMatch(t *testing.T) {
	for _, condition := range []string{"x.i = y.i + 9", "x.l * 1000000007 = y.l * 3000000021", "x.s = upper(y.s)"} {
		node := bindJoin(t, condition)
		node.Type = plan.LeftSemi
		spec := joinSpec(node, false)
		built, err := join.Build(kernel.Background(), spec, exectest.Find[*plan.Values](t, node.Right).Rows)
		if err != nil {
			t.Fatal(err)
		}
		scanLeft := scanOf(scan.JoinFilter{Key: spec.Left.Keys[0], Filter: built.Filter(0)})
		scanAndJoin := func(r *runner, _ plan.Node, emit kernel.Emit) error {
			scanned := func(emit kernel.Emit) error {
				return scanLeft(r, &plan.Filter{Child: node.Left, Cond: plan.True}, emit)
			}
			_, err := join.Probe(r.task, spec, built, scanned, emit)
			return err
		}
		check{root: node, operator: scanAndJoin, want: nestedLoops(t, node)}.run(t)
	}
}
