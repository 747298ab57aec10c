package physical

import (
	"cmp"
	"time"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/table"
)

// writeDetails is what a KindWrite has: its metrics.
type writeDetails struct{ rows, writeTime, files, bytes, commitTime *exec.Metric }

func (p *planner) write(n *plan.Write) *Node {
	description := n.Sink.Describe()
	child := p.plan(n.Child, nil)
	node := newNode(KindWrite, n, description.String, child)
	node.Name = description.Command
	details := &writeDetails{
		rows:       p.metric(node, outputRows, countMetric),
		writeTime:  p.metric(node, "time to write", nanosMetric),
		files:      p.metric(node, "number of written files", countMetric),
		bytes:      p.metric(node, "written output", bytesMetric),
		commitTime: p.metric(node, "job commit time", millisMetric),
	}
	node.details = details
	node.newPipeline = perPartition(child, func(t *exec.Task, child *pipeline, partition int, _ kernel.Emit) error {
		return details.writePartition(t, p.Write, child.input(t, partition))
	})
	return node
}

func (d *writeDetails) writePartition(t *exec.Task, write table.Write, in exec.Input) (err error) {
	defer t.Charge(t.Charge(t.Counter(d.writeTime)))
	task := &table.Task{Context: t.Context, Memory: t.Reserve(), BatchSize: t.BatchSize}
	writer, err := write.Open(task)
	if err != nil {
		return err
	}
	defer func() {
		err = cmp.Or(err, writer.Close())
		t.OutputBytes = task.Bytes
		*t.Counter(d.rows) = t.OutputRows
		*t.Counter(d.files) = task.Files
		*t.Counter(d.bytes) = task.Bytes
	}()
	return in(func(batch *vector.Batch) error {
		t.OutputRows += int64(batch.Len)
		return writer.Write(batch)
	})
}

// Commit commits the query's write, once the stage of its KindWrite has run.
func (q *Query) Commit(driver *exec.Task, write *Node) error {
	start := time.Now()
	err := q.Write.Commit(driver)
	*driver.Counter(write.details.(*writeDetails).commitTime) = time.Since(start).Milliseconds()
	return err
}
