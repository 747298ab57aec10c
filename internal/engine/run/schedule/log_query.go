package schedule

import (
	"cmp"
	"maps"
	"slices"

	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/explain"
	"vonk/internal/eventlog"
)

func (l *eventLog) queryStart(x *execution, picture *explain.Node) {
	l.write(&eventlog.SQLStart{
		ID:          x.id,
		Root:        x.id,
		Description: cmp.Or(x.Description, x.CallSite),
		Details:     x.CallSite,
		Time:        nowMillis(),
		PlanText:    explain.Formatted(picture),
		Plan:        loggedPlan(picture),
		Conf:        x.Env.Conf.Values(),
	})
}

func (l *eventLog) queryUpdate(x *execution, picture *explain.Node) {
	l.write(&eventlog.SQLUpdate{ID: x.id, PlanText: explain.Formatted(picture), Plan: loggedPlan(picture)})
}

func (l *eventLog) queryEnd(x *execution, err error) {
	l.driverMetrics(x)
	l.write(&eventlog.SQLEnd{ID: x.id, Time: nowMillis(), Error: errorText(err)})
}

func loggedPlan(n *explain.Node) *eventlog.PlanNode {
	node := &eventlog.PlanNode{Name: n.Name, Text: n.Text, Metadata: map[string]string{}}
	maps.Copy(node.Metadata, n.Metadata)
	if n.Source != "" {
		node.Metadata["source"] = n.Source
	}
	for _, m := range n.Metrics {
		node.Metrics = append(node.Metrics, eventlog.PlanMetric{Name: m.Name, Type: m.Type, ID: m.ID})
	}
	for _, child := range n.Children {
		node.Children = append(node.Children, loggedPlan(child))
	}
	return node
}

// driverMetrics logs what the driver has measured since the last call.
func (l *eventLog) driverMetrics(x *execution) {
	if len(x.driver.Metrics) > 0 {
		l.write(&eventlog.DriverUpdates{Execution: x.id, Updates: metricUpdates(x.driver.Record)})
		clear(x.driver.Metrics)
	}
}

// metricUpdates returns the values of the metrics that a plan shows, by id.
func metricUpdates(record *exec.Record) (updates []eventlog.Update) {
	for metric, value := range record.Metrics {
		if metric.ID != 0 {
			updates = append(updates, eventlog.Update{ID: metric.ID, Value: *value})
		}
	}
	slices.SortFunc(updates, func(x, y eventlog.Update) int { return cmp.Compare(x.ID, y.ID) })
	return updates
}
