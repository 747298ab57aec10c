package physical

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/shuffle"
)

// reader is one use of an exchange.
type reader struct {
	placement // in terms of columns
	exchange  *Exchange
	columns   []*plan.Column
	reused    bool // another reader shows what is under the exchange

	group  *group
	own    []shuffle.Range // instead of the group's, if partitions were split
	shared bool            // every task reads all of it
}

// read returns a node for a reader, in a group of its own.
func (p *planner) read(template *reader) *Node {
	r := *template
	r.group = &group{query: p.Query, readers: []*reader{&r}, fixed: r.fixed}
	r.own = nil
	r.shared = false
	n := &Node{Children: []*Node{r.exchange.node}, Columns: r.columns, Source: r.exchange.node.Source, reader: &r, open: r.open}
	switch r.kind {
	case broadcast:
		return n
	case single:
		n.layout.single = true
	case hashed:
		n.layout.murmur3, n.layout.count = r.murmur3, r.count
		for _, key := range r.keys {
			n.layout.hashed = append(n.layout.hashed, []plan.Expr{key.Expr})
		}
	case ranged:
		n.layout.ranged = r.keys
	}
	n.layout.group = r.group
	return n
}

func (r *reader) ranges() []shuffle.Range {
	if r.own != nil {
		return r.own
	}
	return r.group.find().ranges()
}

// segmentBytes of shuffled rows make a hash table or a sort that works in the second-level cache.
const segmentBytes = 1 << 20

func (r *reader) open(s *Stage) (*pipeline, error) {
	store := r.exchange.store
	s.Parents = append(s.Parents, r.exchange)
	if r.kind == broadcast {
		return &pipeline{partitions: store.Maps(), run: store.ReadMap}, nil
	}
	ranges, sizes := r.ranges(), r.group.find().sizes()
	return &pipeline{
		partitions: len(ranges),
		run: func(t *exec.Task, partition int, emit kernel.Emit) error {
			return store.Read(t, ranges[partition], emit)
		},
		segments: func(t *exec.Task, partition int) (inputs []exec.Input) {
			whole := ranges[partition]
			for _, segment := range merge(sizes, whole.Lo, whole.Hi, segmentBytes, segmentBytes/2) {
				segment.Part, segment.Of = whole.Part, whole.Of
				inputs = append(inputs, func(emit kernel.Emit) error { return store.Read(t, segment, emit) })
			}
			return inputs
		},
	}, nil
}

// shown returns the nodes that explain draws for a reader, above what it draws for the exchange.
func (r *reader) shown(exchange *Node) *Node {
	wrap := func(name, text string, child *Node) *Node {
		return &Node{Name: name, Text: func() string { return text }, Columns: r.columns, Source: child.Source, Children: []*Node{child}}
	}
	n, stage := exchange, "ShuffleQueryStage"
	if r.shared {
		n.Name = "BroadcastExchange"
		n.Text = func() string { return "BroadcastExchange [" + plan.List(r.exchange.node.Columns) + "]" }
		stage = "BroadcastQueryStage"
	}
	if r.reused {
		n = wrap(reusedExchange, reusedExchange+" ["+plan.List(r.columns)+"], "+n.Text(), n)
	}
	if !r.exchange.done || !r.group.query.adaptive {
		return n
	}
	n = wrap(stage, stage+" "+itoa(r.exchange.StageID), n)
	if r.kind == broadcast || !r.group.find().isDone() {
		return n
	}
	ranges := r.ranges()
	coalesced := slices.ContainsFunc(ranges, func(x shuffle.Range) bool { return x.Hi-x.Lo > 1 }) || (r.kind == ranged && len(r.exchange.sizes) < r.count && !r.fixed)
	switch skewed := slices.ContainsFunc(ranges, func(x shuffle.Range) bool { return x.Of > 1 }); {
	case coalesced && skewed:
		return wrap("AQEShuffleRead", "AQEShuffleRead coalesced and skewed", n)
	case coalesced:
		return wrap("AQEShuffleRead", "AQEShuffleRead coalesced", n)
	case skewed:
		return wrap("AQEShuffleRead", "AQEShuffleRead skewed", n)
	}
	return n
}
