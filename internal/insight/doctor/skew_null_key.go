package doctor

import (
	"fmt"
)

var skewNullKey = &Rule{
	ID: "skew-null-key",
	Sign: "A skewed join whose hot key is NULL. An outer join sends all such rows to one task, where they match nothing. " +
		"Only vonk's own logs name the key; in other logs this is reported as `skew-join`, with the query that finds the key.",
	Fix:      "Drop the rows with a NULL key, or join the other rows and union the NULL rows back.",
	Picture:  HistogramPicture,
	check:    checkTasks,
	explains: skewSymptoms,
	find:     findSkewNullKey,
}

func findSkewNullKey(r *run) (found []*Finding) {
	for _, k := range r.skews {
		if k.inJoin() && k.isOnNull() {
			found = append(found, r.describeNullKeySkew(k))
		}
	}
	return found
}

func (r *run) describeNullKeySkew(k *skew) *Finding {
	f := k.newFinding(r, "the join")
	if k.exchange == nil {
		f.addFix("Join only the rows whose key is not NULL. If the join keeps rows without a match, union the others back.")
		return f
	}
	r.cutShuffle(f, k.exchange, k.heavy.Keys[0].Fraction)

	side := k.side()
	join := newJoinCode(k.consumer, side)
	frame := join.frames[side]
	isNull := keyCondition(k.heavy, 0)
	withoutNulls := join.call(side, fmt.Sprintf("%s.where(%q)", frame, "NOT ("+isNull+")"), join.frames[opposite(side)])
	switch {
	case !join.isWritable():
		f.addFix("Keep the rows where `%s` out of the subquery, since they match nothing.", isNull)
	case !join.keepsUnmatched(side):
		f.addFix("They match nothing, so drop them before the join: `%s`", withoutNulls)
	default:
		f.addFix("Keep the NULLs out of the join: `%s.unionByName(%s.where(%q), allowMissingColumns=True)`", withoutNulls, frame, isNull)
		f.addFix("If the result does not need those rows, drop them first: `%s.dropna(subset=[%s])`", frame, arguments(k.keys()))
	}
	return f
}
