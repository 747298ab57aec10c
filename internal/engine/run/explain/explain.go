// Package explain is the picture of a physical plan: the tree that explain() prints and that the event log carries.
//
// A picture is plain data, taken from a plan at one moment. It holds none of the plan's rows, and it has nodes that never
// run, such as the AdaptiveSparkPlan and ShuffleQueryStage that Spark draws. Nothing changes a picture once it is made,
// so pictures may share subtrees.
//
//	physical.Node ─ Picture ─▶ explain.Node ─┬─▶ Tree, Formatted, Pipelines: the modes of explain()
//	                                         └─▶ the event log
package explain

import (
	"fmt"
	"slices"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
)

// Kind is what a node is, as far as drawing must know.
type Kind uint8

// The kinds of node.
const (
	KindLabel          Kind = iota // is only shown, and runs nothing
	KindOperator                   // runs in the pipeline of its parent
	KindExchange                   // ends a pipeline by storing its rows
	KindReusedExchange             // reads the exchange that is its child, which is drawn in another place
	KindSubquery                   // stands above the plan of a scalar subquery
	KindAdaptive                   // stands above a plan that is made again after each stage
)

// Node is one line of a plan.
type Node struct {
	Kind     Kind
	Name     string            // Spark's name for the node
	Text     string            // its whole line
	Metadata map[string]string // if not nil, the formatted mode lists this instead of the line's arguments
	Source   string            // the user's file:line
	Columns  []*plan.Column
	Exprs    []plan.Expr // that it evaluates
	Metrics  []*exec.Metric
	Children []*Node
}

// Label returns a node that is only shown. It has the columns of its first child.
func Label(name, text string, children ...*Node) *Node {
	n := &Node{Kind: KindLabel, Name: name, Text: text, Children: children}
	if len(children) > 0 {
		n.Columns = children[0].Columns
	}
	return n
}

// Subquery returns the picture of a scalar subquery, given that of its plan.
func Subquery(subquery *plan.Subquery, root *Node) *Node {
	n := Label("Subquery", "Subquery "+subquery.String(), root)
	n.Kind = KindSubquery
	return n
}

// Adaptive puts a plan under the node that says whether it may still change. A plan of one stage cannot, and is returned as it is.
func Adaptive(root *Node, isFinal bool) *Node {
	if !hasSeveralStages(root) {
		return root
	}
	return adaptive(isFinal, root)
}

func adaptive(isFinal bool, children ...*Node) *Node {
	n := Label("AdaptiveSparkPlan", fmt.Sprint("AdaptiveSparkPlan isFinalPlan=", isFinal), children...)
	n.Kind = KindAdaptive
	return n
}

func hasSeveralStages(n *Node) bool {
	return n.endsPipeline() || slices.ContainsFunc(n.Children, hasSeveralStages)
}

// FinalAndInitial returns what explain shows of an adaptive query that has run: its last plan, and then its first.
// It returns nil if the query is not adaptive. The result keeps no expression alive, and so no table of a subquery.
func FinalAndInitial(final, initial *Node) *Node {
	if initial.Kind != KindAdaptive {
		return nil
	}
	heading := func(title string, root *Node) *Node { return Label(title, title, withoutExprs(root)) }
	return adaptive(true, heading("== Final Plan ==", final), heading("== Initial Plan ==", initial.Children[0]))
}

func withoutExprs(n *Node) *Node {
	bare := *n
	bare.Exprs = nil
	bare.Children = nil
	for _, child := range n.drawnChildren() {
		bare.Children = append(bare.Children, withoutExprs(child))
	}
	return &bare
}

// endsPipeline reports whether the node's rows are computed apart from those of its parent.
func (n *Node) endsPipeline() bool {
	return n.Kind == KindExchange || n.Kind == KindReusedExchange || n.Kind == KindSubquery
}

// drawnChildren returns the children that explain prints. The event log has those of a reused exchange too.
func (n *Node) drawnChildren() []*Node {
	if n.Kind == KindReusedExchange {
		return nil
	}
	return n.Children
}
