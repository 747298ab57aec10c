package physical

import (
	"fmt"
	"slices"
	"time"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/rowhash"
	"vonk/internal/engine/data/vector"
	javarandom "vonk/internal/engine/java/random"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/eval"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/shuffle"
)

type kind uint8

const (
	broadcast kind = iota // rows stay with the task that made them, and any task may read all
	single
	hashed
	ranged
	roundRobin
	byID
)

// placement says where an exchange puts rows.
type placement struct {
	kind    kind
	keys    []plan.SortKey
	count   int
	murmur3 bool
	cause   string // who asked for it, in Spark's words
	fixed   bool   // adaptive execution may not merge its partitions
}

const ensureRequirements = "ENSURE_REQUIREMENTS"

var toOne = placement{kind: single, count: 1, cause: ensureRequirements}

func (p placement) String() string {
	keys := plan.List(plan.KeyExprs(p.keys))
	switch p.kind {
	case broadcast:
		return "UnchangedPartitioning"
	case single:
		return "SinglePartition, " + p.cause
	case hashed:
		return fmt.Sprintf("hashpartitioning(%s, %d), %s", keys, p.count, p.cause)
	case ranged:
		return fmt.Sprintf("rangepartitioning(%s, %d), %s", plan.List(p.keys), p.count, p.cause)
	case byID:
		return fmt.Sprintf("shufflepartitionidpassthrough(%s, %d), %s", keys, p.count, p.cause)
	}
	return fmt.Sprintf("RoundRobinPartitioning(%d), %s", p.count, p.cause)
}

func (q *Query) shufflePartitions() int {
	if q.adaptive && coalescePartitions.In(q.conf) && initialPartitions.IsSet(q.conf) {
		return initialPartitions.In(q.conf)
	}
	return conf.ShufflePartitions.In(q.conf)
}

// Exchange is the stored output of a stage.
type Exchange struct {
	// StageID is the scheduler's number for the stage that wrote it.
	StageID int

	placement
	node      *Node // whose child gives the rows
	part      part
	signature signature   // zero unless others may read it too
	outside   []plan.Node // the built sides of joins above it whose keys filter it
	written   struct{ bytes, rows, size, time, spilled, built *exec.Metric }

	done        bool
	store       *shuffle.Store
	rows, bytes int64
	sizes       []int64 // of the partitions
	sample      *shuffle.Sample

	// A range exchange has two stages, since the bounds depend on all rows. The first leaves them here.
	staged *shuffle.Store
}

// signature is equal for exchanges that hold the same rows in the same places.
type signature struct {
	rows, keys     plan.Digest
	partial        bool
	kind           kind
	count          int
	murmur3, fixed bool
}

type digestKey struct {
	node plan.Node
	keys string
}

func (q *Query) signature(at part, columns []*plan.Column, how placement) signature {
	digest := func(key digestKey, n plan.Node) plan.Digest {
		if _, known := q.digests[key]; !known {
			q.digests[key] = plan.DigestOf(n)
		}
		return q.digests[key]
	}
	// A digest numbers the columns that a plan defines, so these keys stand for their positions.
	positional := &plan.Sort{Child: &plan.Previous{Columns: columns}, Keys: how.keys}
	keys := digest(digestKey{at.node, fmt.Sprint(at.partial, how.keys)}, positional)
	return signature{digest(digestKey{node: at.node}, at.node), keys, at.partial, how.kind, how.count, how.murmur3, how.fixed}
}

// exchange returns the node that reads a node's rows after they have been placed.
func (p *planner) exchange(at part, input *Node, how placement) *Node {
	r := &reader{placement: how, columns: input.Columns}
	// Filters from joins outside only ever save work, so rows made without them serve as well.
	outside := outsideFilters(input)
	own := len(outside) == 0
	var sign signature
	if exchangeReuse.In(p.conf) {
		sign = p.signature(at, input.Columns, how)
		r.exchange = p.twins[sign]
		if r.exchange != nil {
			p.finished[at] = r
		} else if own {
			r.exchange = p.pending[sign]
		}
	}
	r.reused = r.exchange != nil
	if r.reused {
		return p.read(r)
	}
	ex := &Exchange{placement: how, part: at, outside: outside}
	r.exchange = ex
	if own && sign != (signature{}) {
		ex.signature, p.pending[sign] = sign, ex
	}
	ex.node = p.node(at.node, "Exchange", func() string { return "Exchange " + how.String() }, input)
	ex.node.Columns = input.Columns
	ex.node.role = fmt.Sprint(how, at.partial)
	metric := func(name, kind string) *exec.Metric { return p.metric(ex.node, name, kind) }
	w := &ex.written
	w.size = metric("data size", "size")
	w.spilled = metric("spill size", "size")
	if how.kind == broadcast {
		w.rows = metric(outputRows, "sum")
		w.time = metric("time to broadcast", "nsTiming")
		w.built = metric("time to build", "nsTiming")
	} else {
		w.rows = metric("shuffle records written", "sum")
		w.bytes = metric("shuffle bytes written", "size")
		w.time = metric("shuffle write time", "nsTiming")
	}
	return p.read(r)
}

// through is exchange for rows that may have been placed already.
func (p *planner) through(at part, how placement, input func() *Node) *Node {
	if r := p.finished[at]; r != nil {
		return p.read(r)
	}
	return p.exchange(at, input(), how)
}

// A sample of this size tells a key's share of the rows to within about one point.
const sampleRows = 4096

// Open prepares the exchange's next stage. Finish must follow when its tasks are done.
func (q *Query) Open(driver *exec.Task, ex *Exchange) (s *Stage, err error) {
	partitions, place := ex.count, ex.placer
	if ex.staged != nil {
		bounds := ex.sample.Bounds(ex.keys, ex.count)
		partitions = bounds.Len + 1
		place = func(t *exec.Task) placer { return ex.rangePlacer(t, bounds) }
		s = &Stage{Root: ex.node, Tasks: ex.staged.Maps(), Parents: []*Exchange{ex}}
		s.Run = func(t *exec.Task, emit kernel.Emit) error { return ex.staged.ReadMap(t, t.Partition, emit) }
	} else if s, err = Open(driver, ex.node.Children[0]); err != nil {
		return nil, err
	} else if ex.kind == hashed {
		ex.sample = shuffle.NewSample(plan.TypesOf(plan.KeyExprs(ex.keys)), sampleRows)
	} else if ex.kind == ranged {
		partitions = 1
		ex.sample = shuffle.NewSample(plan.TypesOf(plan.KeyExprs(ex.keys)), min(max(sampleRows, 60*ex.count), 1<<20))
	}
	ex.store = shuffle.NewStore(q.Pool, q.Disk, plan.TypesOf(ex.node.Columns), s.Tasks, partitions)
	q.Space.Add(ex.store)
	if ex.staged == nil {
		q.opened = append(q.opened, ex)
	}
	rows := s.Run
	s.Root, s.Run = ex.node, func(t *exec.Task, _ kernel.Emit) error {
		return ex.write(t, place(t), func(emit kernel.Emit) error { return rows(t, emit) })
	}
	return s, nil
}

func (ex *Exchange) write(t *exec.Task, place placer, in exec.Input) error {
	writer := ex.store.Writer(t, t.Partition)
	timer := t.Counter(ex.written.time)
	t.Charge(timer)
	defer t.Charge(nil)
	var spilled int64
	add := func(step func() error) error {
		before := t.SpilledMemory
		defer func() { spilled += t.SpilledMemory - before }()
		return step()
	}
	err := in(func(batch *vector.Batch) error {
		partitions, err := place(batch)
		if err != nil {
			return err
		}
		return add(func() error { return writer.Add(batch, partitions) })
	})
	if err == nil {
		err = add(writer.Finish)
	}
	t.Charge(nil)
	*t.Counter(ex.written.spilled) += spilled
	if ex.staged == nil {
		*t.Counter(ex.written.rows) += writer.Rows
		*t.Counter(ex.written.size) += writer.Bytes
	}
	if ex.kind != broadcast {
		*t.Counter(ex.written.bytes) += writer.Bytes
		t.ShuffleBytes, t.ShuffleRows, t.ShuffleTime = writer.Bytes, writer.Rows, time.Duration(*timer)
	}
	return err
}

// placer returns the partition of each row of a task's next batch.
type placer func(*vector.Batch) ([]int32, error)

func (ex *Exchange) keyed(t *exec.Task, place func(keys *vector.Batch) []int32) placer {
	program := eval.Compile(plan.KeyExprs(ex.keys), ex.node.Columns)
	return func(batch *vector.Batch) ([]int32, error) {
		cols, err := program.Eval(t.Context, batch)
		if err != nil {
			return nil, err
		}
		return place(&vector.Batch{Len: batch.Len, Cols: cols}), nil
	}
}

func (ex *Exchange) rangePlacer(t *exec.Task, bounds *vector.Batch) placer {
	return ex.keyed(t, func(keys *vector.Batch) []int32 { return sortOrder(ex.keys).Locate(t.Arena, keys, bounds) })
}

func (ex *Exchange) placer(t *exec.Task) placer {
	a := t.Arena
	count := int32(ex.count)
	task := t.Partition
	switch ex.kind {
	case broadcast, single:
		return func(*vector.Batch) ([]int32, error) { return nil, nil }
	case roundRobin:
		next := javarandom.NewXORShift(int64(task)).IntN(count)
		return func(batch *vector.Batch) ([]int32, error) {
			partitions := vector.Alloc[int32](a, batch.Len)
			for row := range partitions {
				next++
				if next == count {
					next = 0
				}
				partitions[row] = next
			}
			return partitions, nil
		}
	}
	var seen uint64
	return ex.keyed(t, func(keys *vector.Batch) (partitions []int32) {
		if ex.sample != nil {
			ex.sample.Add(a, task, seen, keys)
			seen += uint64(keys.Len)
		}
		switch {
		case ex.kind == ranged:
			return nil
		case ex.kind == byID:
			partitions = vector.Zeroed[int32](a, keys.Len)
			for row := range partitions {
				if !keys.Cols[0].IsNull(row) {
					partitions[row] = int32(keys.Cols[0].Int(row))
				}
			}
		case ex.murmur3:
			partitions = rowhash.Murmur3(a, keys.Cols, keys.Len)
		default:
			partitions = vector.Alloc[int32](a, keys.Len)
			for row, h := range vector.HashRows(a, keys.Cols, keys.Len) {
				partitions[row] = int32(uint64(uint32(h)) * uint64(count) >> 32)
			}
			return partitions
		}
		for row, h := range partitions {
			h %= count
			partitions[row] = h + h>>31&count
		}
		return partitions
	})
}

// Finish records that the stage from Open has run.
func (q *Query) Finish(ex *Exchange) {
	if ex.staged != nil {
		q.Space.Close(ex.staged)
		ex.staged = nil
	} else if ex.kind == ranged && ex.count > 1 && !q.staysWhole(ex) {
		ex.staged, ex.store = ex.store, nil
		return
	}
	ex.done, ex.rows, ex.bytes, ex.sizes = true, ex.store.Rows, ex.store.Bytes, slices.Clone(ex.store.PartitionBytes)
	q.finished[ex.part] = &reader{placement: ex.placement, exchange: ex, columns: ex.node.Columns}
	if ex.signature != (signature{}) {
		q.twins[ex.signature] = ex
	}
}

// staysWhole reports whether the ranges of an exchange would all be merged again.
func (q *Query) staysWhole(ex *Exchange) bool {
	return !ex.fixed && q.adaptive && coalescePartitions.In(q.conf) && ex.store.Bytes < 2*minPartitionSize.In(q.conf) && ex.store.Bytes < advisorySize.In(q.conf)
}

// Source returns the user's line that the exchange's rows come from.
func (ex *Exchange) Source() string { return ex.node.Source }

// HasStageLeft reports whether the exchange must be opened again.
func (ex *Exchange) HasStageLeft() bool { return !ex.done }

// HeavyKeys returns the keys of a finished hash exchange, its rows, and the values that have at least a
// share of them, with their shares.
func (ex *Exchange) HeavyKeys(least float64) (keys []plan.Expr, rows int64, values *vector.Batch, shares []float64) {
	if ex.kind != hashed || ex.rows < sampleRows {
		return nil, 0, nil, nil
	}
	values, shares = ex.sample.Heaviest(least)
	return plan.KeyExprs(ex.keys), ex.rows, values, shares
}

func (ex *Exchange) close(space *shuffle.Space) {
	for _, store := range []*shuffle.Store{ex.store, ex.staged} {
		if store != nil {
			space.Close(store)
		}
	}
	ex.sample = nil
}
