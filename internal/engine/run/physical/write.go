package physical

import (
	"time"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/table"
)

const commitTime = "job commit time"

func (p *planner) write(n *plan.Write) *Node {
	description := n.Sink.Describe()
	child := p.plan(n.Child, nil)
	node := p.node(n, description.Command, description.String, child)
	rows := p.metric(node, outputRows, "sum")
	timer := p.metric(node, "time to write", "nsTiming")
	files := p.metric(node, "number of written files", "sum")
	bytes := p.metric(node, "written output", "size")
	p.metric(node, commitTime, "timing")
	node.open = over(child, func(t *exec.Task, child *pipeline, partition int, _ kernel.Emit) (err error) {
		defer t.Charge(t.Charge(t.Counter(timer)))
		task := &table.Task{Context: t.Context, Memory: t.Reserve(), BatchSize: t.BatchSize}
		writer, err := p.Write.Open(task)
		if err != nil {
			return err
		}
		defer func() {
			closeErr := writer.Close()
			if err == nil {
				err = closeErr
			}
			t.OutputBytes = task.Bytes
			*t.Counter(rows) = t.OutputRows
			*t.Counter(files) = task.Files
			*t.Counter(bytes) = task.Bytes
		}()
		return child.run(t, partition, func(batch *vector.Batch) error {
			t.OutputRows += int64(batch.Len)
			return writer.Write(batch)
		})
	})
	return node
}

// Commit commits the write whose stage, with the given root, has run.
func (q *Query) Commit(driver *exec.Task, root *Node) error {
	start := time.Now()
	err := q.Write.Commit(driver)
	for _, metric := range root.Metrics {
		if metric.Name == commitTime {
			*driver.Counter(metric) = time.Since(start).Milliseconds()
		}
	}
	return err
}
