package doctor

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
			f := k.report(r, "the join")
			frame, joinType := "df", `, "left"`
			if k.exchange != nil {
				frame, joinType = variable(k.exchange, frame), how(k.consumer, k.side())
				r.dropShuffle(f, k.exchange, k.heavy.Keys[0].Fraction)
			}
			isNull := heavyKey(k.heavy, 0)
			f.fix("Keep the NULLs out of the join: `%s.where(%q).join(other, %s%s).unionByName(%s.where(%q), allowMissingColumns=True)`",
				frame, "NOT ("+isNull+")", joinOn(k.keys()), joinType, frame, isNull)
			f.fix("If those rows are not needed, drop them first: `%s.dropna(subset=[%s])`", frame, arguments(k.keys()))
			found = append(found, f)
		}
		return found
	},
}
