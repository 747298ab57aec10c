package physical

import (
	"sync"
	"time"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/join"
)

// sharedTable is the built side of a broadcast join. It is built when a stage first needs it.
type sharedTable struct {
	*join.Table
	side     plan.Node
	spec     join.Spec
	exchange *Exchange
	memory   *memory.Reservation
}

func (t *sharedTable) build(s *Stage) error {
	if t.Table != nil {
		return nil
	}
	const what = "The broadcast side of a join"
	start := time.Now()
	if err := t.memory.Require(t.exchange.bytes+join.Overhead(t.exchange.rows), what); err != nil {
		return err
	}
	rows, err := t.exchange.store.Concat()
	if err != nil {
		return err
	}
	if t.Table, err = join.Build(s.driver.Context, t.spec, rows); err != nil {
		return err
	}
	*s.driver.Counter(t.exchange.written.built) = int64(time.Since(start))
	return t.memory.Require(min(t.Size(), t.memory.Size()), what)
}

// shared returns a node whose rows every task may read.
func (p *planner) shared(logical plan.Node, n *Node) *Node {
	if n.reader == nil || n.reader.kind != broadcast {
		n = p.exchange(part{node: logical}, n, placement{kind: broadcast, count: 1})
	}
	n.reader.shared = true
	return n
}

func (p *planner) broadcastJoin(n *plan.Join, spec join.Spec, filters []keyFilter) *Node {
	buildSide, probeSide := n.Right, n.Left
	if spec.BuildLeft {
		buildSide, probeSide = probeSide, buildSide
	}
	built := p.shared(buildSide, p.plan(buildSide, throughJoin(filters, spec, spec.BuildLeft)))
	if p.tables[buildSide] == nil {
		p.tables[buildSide] = &sharedTable{side: buildSide, spec: spec, memory: p.Pool.Reserve(0)}
	}
	table := p.tables[buildSide]
	table.exchange = built.reader.exchange

	filters = throughJoin(filters, spec, !spec.BuildLeft)
	_, probing := spec.Sides()
	for i, key := range probing.Keys {
		if spec.DropsUnmatched(!spec.BuildLeft) && !spec.NullSafe[i] && columnOf(key) != nil {
			filters = append(filters, keyFilter{key, table, i})
		}
	}
	probe := p.plan(probeSide, filters)

	name := "BroadcastHashJoin"
	left := probe
	right := built
	if len(probing.Keys) == 0 {
		name = "BroadcastNestedLoopJoin"
	}
	if spec.BuildLeft {
		left, right = built, probe
	}
	node := p.joinNode(n, name, spec, left, right)
	node.table = table
	if !spec.HasTail() {
		node.layout, node.order = probe.layout, probe.order
	}
	return p.runs(node, duration, func(s *Stage) (*pipeline, error) {
		s.Parents = append(s.Parents, table.exchange)
		if err := table.build(s); err != nil {
			return nil, err
		}
		pipe, err := probe.open(s)
		if err != nil {
			return nil, err
		}
		if spec.HasTail() {
			return withTail(spec, table.Table, pipe, min(p.Cores, table.Len/vector.BatchSize+1)), nil
		}
		return &pipeline{partitions: pipe.partitions, run: func(t *exec.Task, partition int, emit kernel.Emit) error {
			_, err := join.Probe(t, spec, table.Table, pipe.input(t, partition), emit)
			return err
		}}, nil
	})
}

// probes gathers the matches of the tasks that probe one table.
type probes struct {
	mu      sync.Mutex
	left    int
	matched vector.Bitmap
	cut     bool // one stopped early: the query has failed, or a limit has its rows
	done    chan struct{}
}

func (p *probes) add(matched vector.Bitmap, whole bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, word := range matched {
		p.matched[i] |= word
	}
	p.cut = p.cut || !whole
	p.left--
	if p.left == 0 {
		close(p.done)
	}
}

// withTail adds partitions that wait for all probes, and then emit what the table's rows give alone.
// Tasks start in order, so the probes never wait for them.
func withTail(spec join.Spec, table *join.Table, pipe *pipeline, tails int) *pipeline {
	all := &probes{left: pipe.partitions + 1, matched: vector.NewBitmap(nil, table.Len), done: make(chan struct{})}
	all.add(nil, true)
	return &pipeline{partitions: pipe.partitions + tails, run: func(t *exec.Task, partition int, emit kernel.Emit) error {
		if partition < pipe.partitions {
			var matched vector.Bitmap
			var whole bool
			defer func() { all.add(matched, whole) }() // even after a panic
			matched, err := join.Probe(t, spec, table, pipe.input(t, partition), emit)
			whole = err == nil
			return err
		}
		t.Idle(func() {
			select {
			case <-all.done:
			case <-t.Done():
			}
		})
		if t.Err() != nil || all.cut {
			return t.Err()
		}
		partition -= pipe.partitions
		return join.Tail(t, spec, table, all.matched, partition*table.Len/tails, (partition+1)*table.Len/tails, emit)
	}}
}
