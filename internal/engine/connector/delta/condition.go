package delta

import (
	"maps"
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/sparkerr"
)

// check is a condition that every written row must meet.
type check struct {
	passing   files.Condition
	violation error
}

// bindConditions prepares the table's CHECK constraints, and the option replaceWhere.
func (w *write) bindConditions() error {
	properties := w.target.metadata.Configuration
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		name, ok := cutPrefixFold(key, constraintPrefix)
		if !ok {
			continue
		}
		violation := sparkerr.Runtime.New("DELTA_VIOLATE_CONSTRAINT_WITH_VALUES",
			"A row breaks the CHECK constraint %s, %s.", name, properties[key])
		if err := w.require(properties[key], violation); err != nil {
			return err
		}
	}
	// As in Delta, the write that creates a table may bring any rows.
	if w.where == nil || w.base.version < 0 {
		return nil
	}
	mismatch := sparkerr.Analysis.New("DELTA_REPLACE_WHERE_MISMATCH", "A written row does not meet replaceWhere, %s.", *w.where)
	if err := w.require(*w.where, mismatch); err != nil {
		return err
	}
	var err error
	if w.replaceWhere, err = w.spec.Condition(*w.where, types.Struct(w.base.keys...).AsNullable()); err != nil {
		return sparkerr.Unsupported("replaceWhere on columns other than partition columns, as in %s", *w.where)
	}
	return nil
}

func (w *write) require(text string, violation error) error {
	if w.spec.Condition == nil {
		return sparkerr.Internal("a write cannot test %s", text)
	}
	passing, err := w.spec.Condition(text, w.target.schema.AsNullable())
	w.checks = append(w.checks, check{passing, violation})
	return err
}

// selects reports whether replaceWhere holds for a partition.
func (w *write) selects(values []any) (bool, error) {
	key := partitionKey(values)
	if selected, known := w.selected[key]; known {
		return selected, nil
	}
	ctx := kernel.Background()
	defer ctx.Close()
	passing, err := w.replaceWhere(ctx, w.base.partitionRow(values))
	w.selected[key] = len(passing) > 0
	return w.selected[key], err
}
