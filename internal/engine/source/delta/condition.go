package delta

import (
	"maps"
	"slices"
	"strings"

	"vonk/internal/engine/kernel"
	"vonk/internal/engine/source/files"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/types"
	"vonk/internal/engine/vector"
)

const constraintPrefix = "delta.constraints."

// check is a condition that every written row must meet.
type check struct {
	passing   files.Condition
	violation error
}

// bindConditions prepares the table's CHECK constraints, and the option replaceWhere.
func (w *write) bindConditions() error {
	properties := w.target.metadata.Configuration
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		if name, ok := strings.CutPrefix(strings.ToLower(key), constraintPrefix); ok {
			violation := sparkerr.Runtime.New("DELTA_VIOLATE_CONSTRAINT_WITH_VALUES", "A row breaks the CHECK constraint %s, %s.", name, properties[key])
			if err := w.require(properties[key], violation); err != nil {
				return err
			}
		}
	}
	text, ok := w.spec.Options.Get("replaceWhere")
	if !ok || w.spec.Mode != files.Overwrite {
		return nil
	}
	if err := w.require(text, sparkerr.Analysis.New("DELTA_REPLACE_WHERE_MISMATCH", "A written row does not meet replaceWhere, %s.", text)); err != nil || w.base.version < 0 {
		return err
	}
	var err error
	if w.replaceWhere, err = w.spec.Condition(text, types.Struct(w.base.keys...).AsNullable()); err != nil {
		return sparkerr.Unsupported("replaceWhere on columns other than partition columns, as in %s", text)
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
	ctx, row := kernel.Background(), &vector.Batch{Len: 1}
	defer ctx.Close()
	for i, value := range values {
		row.Cols = append(row.Cols, vector.FromValues(w.base.keys[i].Type, value))
	}
	passing, err := w.replaceWhere(ctx, row)
	w.selected[key] = len(passing) > 0
	return w.selected[key], err
}
