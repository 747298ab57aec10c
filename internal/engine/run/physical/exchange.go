package physical

import (
	"fmt"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/shuffle"
)

// Exchange is the stored output of a stage.
type Exchange struct {
	// StageID is the scheduler's number for the stage that wrote it.
	StageID int

	placement
	node    *Node // a KindExchange, whose child gives the rows
	content content
	metrics exchangeMetrics
	// filteredBy has the build sides of the joins above it whose keys filter its rows.
	filteredBy []plan.Node
	// reuseKey is nil unless other parts of the query may read it too.
	reuseKey *reuseKey

	store  *shuffle.Store
	sample *shuffle.Sample
	// A range exchange takes two stages, since its bounds depend on all rows. The first stage leaves the rows here.
	unranged *shuffle.Store

	// These are set when it is done, and outlast the store.
	done           bool
	rows, bytes    int64
	partitionBytes []int64
}

// content names what an exchange holds. It stays the same from one plan of a query to the next.
type content struct {
	node plan.Node
	// partial says that these are not yet the node's rows but the first half of its work, such as the states of an aggregate.
	partial bool
}

func rowsOf(n plan.Node) content { return content{node: n} }

func partialRowsOf(n plan.Node) content { return content{node: n, partial: true} }

type exchangeMetrics struct {
	rows, dataSize, spillSize, writeTime *exec.Metric

	shuffleBytes *exec.Metric // of a shuffle
	buildTime    *exec.Metric // of a broadcast
}

// exchange returns a node that reads the rows of input after they have been placed.
func (p *planner) exchange(held content, input *Node, how placement) *Node {
	r := &reader{placement: how, columns: input.Columns}
	filteredBy := outsideFilters(input)
	var key *reuseKey
	if exchangeReuse.In(p.conf) {
		key = p.reuseKeyOf(held, how)
		// Key filters only save work, so a finished exchange that was made without them will do here too. One that has yet
		// to run will not, because then these filters could still save that work.
		if r.exchange = p.reusable.find(key, how.Keys, input.Columns); r.exchange != nil {
			p.finished[held] = r
		} else if len(filteredBy) == 0 {
			r.exchange = p.pending.find(key, how.Keys, input.Columns)
		}
	}
	if r.exchange != nil {
		r.reused = true
		return p.read(r)
	}

	r.exchange = p.newExchange(held, input, how)
	r.exchange.filteredBy = filteredBy
	if len(filteredBy) == 0 {
		r.exchange.reuseKey = key
		p.pending.add(r.exchange)
	}
	return p.read(r)
}

func (p *planner) newExchange(held content, input *Node, how placement) *Exchange {
	node := newNode(KindExchange, held.node, func() string { return "Exchange " + how.String() }, input)
	node.Columns = input.Columns
	node.role = fmt.Sprint(how, held.partial)

	var metrics exchangeMetrics
	metrics.dataSize = p.metric(node, "data size", bytesMetric)
	metrics.spillSize = p.metric(node, "spill size", bytesMetric)
	if how.isBroadcast() {
		metrics.rows = p.metric(node, outputRows, countMetric)
		metrics.writeTime = p.metric(node, "time to broadcast", nanosMetric)
		metrics.buildTime = p.metric(node, "time to build", nanosMetric)
	} else {
		metrics.rows = p.metric(node, "shuffle records written", countMetric)
		metrics.shuffleBytes = p.metric(node, "shuffle bytes written", bytesMetric)
		metrics.writeTime = p.metric(node, "shuffle write time", nanosMetric)
	}
	return &Exchange{placement: how, node: node, content: held, metrics: metrics}
}

// clustered returns the rows of n, which serves a logical node, so that those with equal keys share a partition.
func (p *planner) clustered(logical plan.Node, n *Node, keys []plan.Expr) *Node {
	switch {
	case n.distribution.clusters(keys):
		n.distribution.keepHashing(keys)
		return n
	case len(keys) == 0:
		return p.exchange(rowsOf(logical), n, toOnePartition)
	}
	return p.exchange(rowsOf(logical), n, p.hashedBy(keys, p.estimator.Of(logical).Rows))
}

// Source returns the user's line that the exchange's rows come from.
func (ex *Exchange) Source() string { return ex.node.Source }

// IsDone reports whether the exchange has run all of its stages.
func (ex *Exchange) IsDone() bool { return ex.done }

// HeavyKeys is the commonest keys of a shuffle, as its sample shows them.
type HeavyKeys struct {
	Keys   []plan.Expr
	Rows   int64         // of the whole shuffle
	Values *vector.Batch // a column for each of Keys, and the commonest row first
	Shares []float64     // of Rows, for each row of Values
}

// HeavyKeys returns the keys of a finished exchange that have at least minShare of its rows. It finds none unless the
// exchange hashes, and has enough rows to tell.
func (ex *Exchange) HeavyKeys(minShare float64) HeavyKeys {
	if ex.Scheme != shuffle.ByHash || ex.rows < shuffle.SampleRows {
		return HeavyKeys{}
	}
	values, shares := ex.sample.Heaviest(minShare)
	return HeavyKeys{Keys: plan.KeyExprs(ex.Keys), Rows: ex.rows, Values: values, Shares: shares}
}

func (ex *Exchange) free(space *shuffle.Space) {
	for _, store := range []*shuffle.Store{ex.store, ex.unranged} {
		if store != nil {
			space.Close(store)
		}
	}
	ex.sample = nil
}
