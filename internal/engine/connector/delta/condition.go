package delta

import (
	"maps"
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
)

// check is a condition that every written row must meet.
type check struct {
	predicate table.Predicate
	violation error
}

// bindConditions resolves the table's CHECK constraints, and the option replaceWhere.
func (w *write) bindConditions() error {
	properties := w.target.metadata.Configuration
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		name, ok := cutPrefixFold(key, constraintPrefix)
		if !ok {
			continue
		}
		violation := sparkerr.Runtime.New("DELTA_VIOLATE_CONSTRAINT_WITH_VALUES",
			"CHECK constraint %s (%s) is violated by a row.", name, properties[key])
		if err := w.addCheck(properties[key], violation); err != nil {
			return err
		}
	}

	// As in Delta, the write that creates a table may have any rows.
	if w.where == nil || w.base.version < 0 {
		return nil
	}
	mismatch := sparkerr.Analysis.New("DELTA_REPLACE_WHERE_MISMATCH", "A written row does not match replaceWhere (%s).", *w.where)
	if err := w.addCheck(*w.where, mismatch); err != nil {
		return err
	}
	predicate, err := w.spec.Session.BindPredicate(*w.where, types.Struct(w.base.keys...).AsNullable())
	if err != nil {
		return sparkerr.Unsupported("replaceWhere on columns other than partition columns, as in %s", *w.where)
	}
	w.replaceWhere = &partitionFilter{selector: predicate.Compile(), ctx: kernel.Background(), results: map[string]bool{}}
	return nil
}

func (w *write) addCheck(text string, violation error) error {
	predicate, err := w.spec.Session.BindPredicate(text, w.target.schema.AsNullable())
	if err != nil {
		return err
	}
	w.checks = append(w.checks, check{predicate: predicate, violation: violation})
	return nil
}

// partitionFilter evaluates replaceWhere during the commit, once for each partition.
type partitionFilter struct {
	selector table.RowSelector
	ctx      *kernel.Context // closed when the commit ends
	results  map[string]bool // by partitionKey
}

// matches takes the values of a partition of the snapshot.
func (f *partitionFilter) matches(s *snapshot, values []any) (bool, error) {
	key := partitionKey(values)
	if matches, known := f.results[key]; known {
		return matches, nil
	}
	passing, err := f.selector.Select(f.ctx, s.partitionRow(values))
	f.results[key] = len(passing) > 0
	return f.results[key], err
}
