package physical

import (
	"slices"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/shuffle"
)

// reuseKey is equal for exchanges that hold the same rows and place them in the same way, though perhaps by other keys.
type reuseKey struct {
	rows       plan.Digest
	partial    bool
	scheme     shuffle.Scheme
	count      int
	murmur3    bool
	fixedCount bool
}

func (q *Query) reuseKeyOf(held content, how placement) *reuseKey {
	digest, known := q.digests[held.node]
	if !known {
		digest = plan.DigestOf(held.node)
		q.digests[held.node] = digest
	}
	return &reuseKey{
		rows:       digest,
		partial:    held.partial,
		scheme:     how.Scheme,
		count:      how.Count,
		murmur3:    how.Murmur3,
		fixedCount: how.hasFixedCount(),
	}
}

// exchangeIndex finds an exchange that can stand in for another.
type exchangeIndex map[reuseKey][]*Exchange

// add does nothing for an exchange that may not be reused.
func (index exchangeIndex) add(ex *Exchange) {
	if ex.reuseKey != nil {
		index[*ex.reuseKey] = append(index[*ex.reuseKey], ex)
	}
}

func (index exchangeIndex) remove(ex *Exchange) {
	if ex.reuseKey != nil {
		index[*ex.reuseKey] = slices.DeleteFunc(index[*ex.reuseKey], func(other *Exchange) bool { return other == ex })
	}
}

// find returns an exchange that places its rows by the given keys, or nil. The keys read the given columns, which have
// other ids than the exchange's, so they are matched by position: in a self-join, k#7 of [v#6 k#7] is k#2 of [v#1 k#2].
func (index exchangeIndex) find(key *reuseKey, keys []plan.SortKey, columns []*plan.Column) *Exchange {
	for _, ex := range index[*key] {
		counterparts := make(map[plan.ColumnID]plan.Expr, len(columns))
		for i, col := range columns {
			counterparts[col.ID] = ex.node.Columns[i]
		}
		translated := slices.Clone(keys)
		for i := range translated {
			translated[i].Expr = plan.Substitute(translated[i].Expr, counterparts)
		}
		if sameSortKeys(translated, ex.Keys) {
			return ex
		}
	}
	return nil
}
