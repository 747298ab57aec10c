package physical

import (
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
)

// Node is an operator.
type Node struct {
	Kind     Kind
	Name     string // for display only
	Source   string // the user's file:line
	Children []*Node
	Columns  []*plan.Column

	logical plan.Node // that it serves
	role    string    // tells it from other nodes of its kind that serve the same logical node
	details details

	distribution distribution
	order        []plan.SortKey // of each partition
	segmentOrder []plan.SortKey // of each segment of a partition

	text        func() string // its line in explain
	metrics     []*exec.Metric
	newPipeline opener
}

// details is what only some kinds of node have:
//
//	KindScan                                   *scanDetails
//	KindExchangeRead                           *reader
//	KindWrite                                  *writeDetails
//	a join whose tasks share one table         *broadcastJoinDetails
//	a join whose tasks each build their own    *joinDetails
type details interface{ isDetails() }

func (*scanDetails) isDetails()  {}
func (*reader) isDetails()       {}
func (*writeDetails) isDetails() {}
func (*joinDetails) isDetails()  {}

// newNode returns an operator that serves a logical node and gives its columns.
func newNode(kind Kind, logical plan.Node, text func() string, children ...*Node) *Node {
	return &Node{
		Kind:     kind,
		Name:     kindNames[kind],
		Source:   logical.Origin(),
		Children: children,
		Columns:  logical.Output(),
		logical:  logical,
		text:     text,
	}
}

// newInPlaceNode returns an operator that leaves its child's rows in their partitions, and in their order.
func newInPlaceNode(kind Kind, logical plan.Node, text func() string, child *Node) *Node {
	n := newNode(kind, logical, text, child)
	n.distribution = child.distribution
	n.order = child.order
	n.segmentOrder = child.segmentOrder
	return n
}

// Fused returns the children that are in the node's own stage.
func (n *Node) Fused() []*Node {
	if n.Kind == KindExchangeRead {
		return nil
	}
	return n.Children
}

// reader returns nil unless the node reads an exchange.
func (n *Node) reader() *reader {
	r, _ := n.details.(*reader)
	return r
}

// join returns nil unless the node is a join.
func (n *Node) join() *joinDetails {
	switch details := n.details.(type) {
	case *joinDetails:
		return details
	case *broadcastJoinDetails:
		return &details.joinDetails
	}
	return nil
}

// broadcastTable returns the table that the node's tasks all probe, or nil.
func (n *Node) broadcastTable() *broadcastTable {
	if join, ok := n.details.(*broadcastJoinDetails); ok {
		return join.table
	}
	return nil
}

// keyFilters returns those that the node applies, which only a scan does.
func (n *Node) keyFilters() []keyFilter {
	if scan, ok := n.details.(*scanDetails); ok {
		return scan.keyFilters
	}
	return nil
}
