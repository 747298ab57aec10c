package schedule

import (
	"sync/atomic"

	"vonk/internal/engine/run/physical"
)

// Ran is how the last run of one DataFrame was planned, which classic Spark's explain shows from then on.
type Ran struct{ root atomic.Pointer[physical.Node] }

func (r *Ran) keep(initial, final *physical.Node) {
	if initial.Name != "AdaptiveSparkPlan" {
		return
	}
	r.root.Store(physical.Label(initial.Name, initial.Name+" isFinalPlan=true",
		physical.Label("== Final Plan ==", "== Final Plan ==", frozen(final)),
		physical.Label("== Initial Plan ==", "== Initial Plan ==", frozen(initial.Children[0]))))
}

// or returns the kept plans, or else the given one. r may be nil.
func (r *Ran) or(unrun *physical.Node) *physical.Node {
	if r == nil || r.root.Load() == nil {
		return unrun
	}
	return r.root.Load()
}

// frozen copies what is shown of a plan, and lets go of the rows that its operators hold.
func frozen(n *physical.Node) *physical.Node {
	shown := physical.Label(n.Name, n.Text())
	shown.Columns, shown.Source = n.Columns, n.Source
	if n.Metadata != nil {
		metadata := n.Metadata()
		shown.Metadata = func() map[string]string { return metadata }
	}
	if n.Name != "ReusedExchange" {
		for _, child := range n.Children {
			shown.Children = append(shown.Children, frozen(child))
		}
	}
	return shown
}
