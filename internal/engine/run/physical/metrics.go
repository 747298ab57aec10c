package physical

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
)

// Spark's types of SQL metric.
const (
	countMetric  = "sum"
	bytesMetric  = "size"
	millisMetric = "timing"
	nanosMetric  = "nsTiming"
)

// The names of the metrics that most operators have.
const (
	outputRows = "number of output rows"
	duration   = "duration"
)

// timeIn returns the name of the timer of an operator that runs a user's function.
func timeIn(function string) string { return "time in " + function }

type metricKey struct {
	logical    plan.Node
	kind       Kind
	role, name string
}

// metric adds a metric to a node. It keeps its id however often the node is planned again.
func (q *Query) metric(n *Node, name, metricType string) *exec.Metric {
	key := metricKey{logical: n.logical, kind: n.Kind, role: n.role, name: name}
	if q.metrics[key] == nil {
		q.metrics[key] = &exec.Metric{ID: q.NextMetricID(), Name: name, Type: metricType}
	}
	n.metrics = append(n.metrics, q.metrics[key])
	return q.metrics[key]
}

// MetricCount returns how many metrics the query's plans have had. It grows when a plan has new operators.
func (q *Query) MetricCount() int { return len(q.metrics) }

// measure counts the rows that an input emits, and charges it only the time that is its own.
func measure(t *exec.Task, rows, time *exec.Metric, in exec.Input, emit kernel.Emit) error {
	count, timer := t.Counter(rows), t.Counter(time)
	consumer := t.Charge(timer)
	defer t.Charge(consumer)
	return in(func(batch *vector.Batch) error {
		*count += int64(batch.Len)
		t.Charge(consumer)
		defer t.Charge(timer)
		return emit(batch)
	})
}
