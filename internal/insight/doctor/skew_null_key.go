package doctor

import "fmt"

var skewNullKey = &Rule{
	ID: "skew-null-key",
	Sign: "A skewed join whose hot key is NULL. An outer join sends all such rows to one task, where they match nothing. " +
		"Only vonk's own logs name the key; on others this is reported as `skew-join`, with the query that finds it.",
	Remedy: "Drop the rows with a NULL key, or join the others and union those back.",
	check:  checkTasks, explains: skewSymptoms,
	find: func(r *run) (found []*Finding) {
		for _, k := range r.skews {
			if !k.inJoin() || !k.onNull() {
				continue
			}
			found = append(found, r.skewedByNulls(k))
		}
		return found
	},
}

func (r *run) skewedByNulls(k *skew) *Finding {
	f := k.report(r, "the join")
	if k.exchange == nil {
		f.fix("Join only the rows whose key is not NULL. If the join keeps rows without a match, union the others back.")
		return f
	}
	r.dropShuffle(f, k.exchange, k.heavy.Keys[0].Fraction)
	side := k.side()
	join := newJoinCode(k.consumer, side)
	frame, isNull := join.frames[side], heavyKey(k.heavy, 0)
	withoutNulls := join.of(side, fmt.Sprintf("%s.where(%q)", frame, "NOT ("+isNull+")"), join.frames[1-side])
	switch {
	case !join.isWritable():
		f.fix("Keep the rows in which `%s` away from the subquery, since they match nothing.", isNull)
		return f
	case !join.keepsUnmatched(side):
		f.fix("They match nothing, so drop them before the join: `%s`", withoutNulls)
		return f
	}
	f.fix("Keep the NULLs out of the join: `%s.unionByName(%s.where(%q), allowMissingColumns=True)`", withoutNulls, frame, isNull)
	f.fix("If the result does not need those rows, drop them first: `%s.dropna(subset=[%s])`", frame, arguments(k.keys()))
	return f
}
