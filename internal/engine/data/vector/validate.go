package vector

import (
	"errors"
	"fmt"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
)

// Validate returns an error unless b has columns of the given types that keep every rule of this package.
// It reads each row, so it is for tests and for builds with -tags invariants.
func (b *Batch) Validate(columns []*types.Type) error {
	if len(b.Cols) != len(columns) {
		return fmt.Errorf("the batch has %d columns, want %d", len(b.Cols), len(columns))
	}
	for i, col := range b.Cols {
		if err := col.Validate(columns[i], b.Len); err != nil {
			return fmt.Errorf("column %d (%s): %w", i, columns[i], err)
		}
	}
	return nil
}

// Validate returns an error unless v has n rows of type t and keeps every rule of this package.
// It reads only the values that the rows refer to, since a few rows may point into a huge dictionary.
func (v *Vector) Validate(t *types.Type, n int) error {
	if err := v.validateShape(t); err != nil {
		return err
	}
	if v.Len != n {
		return fmt.Errorf("it has %d rows, want %d", v.Len, n)
	}
	if v.IsConst() {
		n = min(n, 1)
	}
	for row := range n {
		if err := v.validateRow(row); err != nil {
			return fmt.Errorf("row %d: %w", row, err)
		}
	}
	return nil
}

// validateShape checks all that does not depend on the values.
func (v *Vector) validateShape(t *types.Type) error {
	if v == nil || v.Type == nil {
		return errors.New("the vector or its type is nil")
	}
	isWideDecimal := v.Layout == Int128 && t.Precision > decimal.MaxNarrowPrecision
	switch {
	case !sameStorageType(v.Type, t):
		return fmt.Errorf("its type is %s, want %s", v.Type, t)
	case v.Layout != LayoutOf(t) && !isWideDecimal:
		return fmt.Errorf("layout %d does not suit %s", v.Layout, t)
	case v.IsFlat():
		return v.validateFlatShape(t)
	case !v.Base.IsFlat():
		return errors.New("its base is not flat")
	case v.Base.Layout != v.Layout:
		return fmt.Errorf("its layout is %d, but that of its base is %d", v.Layout, v.Base.Layout)
	case v.IsConst() && v.Len > 0 && v.Base.Len == 0:
		return errors.New("the base of the constant is empty")
	case !v.IsConst() && len(v.Index) != v.Len:
		return fmt.Errorf("its index has %d entries for %d rows", len(v.Index), v.Len)
	}
	return v.Base.validateShape(t)
}

// sameStorageType compares the top level of two types. The names of fields are left out: a plan renames them without
// touching the vectors.
func sameStorageType(x, y *types.Type) bool {
	return x.Kind == y.Kind && x.Precision == y.Precision && x.Scale == y.Scale
}

func (v *Vector) validateFlatShape(t *types.Type) error {
	childTypes := t.Children()
	switch {
	case v.Index != nil:
		return errors.New("it has an index but no base")
	case len(v.Data) != v.Len*v.Layout.Width():
		return fmt.Errorf("it has %d bytes of data for %d rows", len(v.Data), v.Len)
	case v.Nulls != nil && len(v.Nulls) < words(v.Len):
		return fmt.Errorf("its NULL bitmap has %d words for %d rows", len(v.Nulls), v.Len)
	case v.Nulls != nil && v.Len%64 != 0 && v.Nulls[v.Len/64]>>(v.Len%64) != 0:
		return errors.New("its NULL bitmap has bits past the last row")
	case len(v.Children) != len(childTypes):
		return fmt.Errorf("it has %d children, want %d", len(v.Children), len(childTypes))
	}
	for i, child := range v.Children {
		if err := child.validateShape(childTypes[i]); err != nil {
			return fmt.Errorf("child %d: %w", i, err)
		}
		if v.Layout == Struct && child.Len != v.Len {
			return fmt.Errorf("field %d has %d rows, but the struct has %d", i, child.Len, v.Len)
		}
	}
	return nil
}

// validateRow checks one row of a vector whose shape is valid.
func (v *Vector) validateRow(row int) error {
	flat, pos := v.Locate(row)
	if pos < 0 || pos >= flat.Len {
		return fmt.Errorf("index %d is outside the dictionary of %d entries", pos, flat.Len)
	}
	if err := flat.validateSpan(pos); err != nil {
		return err
	}
	switch {
	case flat.Nulls.Get(pos):
		return nil
	case flat.Type.Kind == types.KindNull:
		return errors.New("a value of the NULL type is not NULL")
	case flat.Layout == Bool && flat.Data[pos] > 1:
		return fmt.Errorf("a boolean is stored as %d", flat.Data[pos])
	case flat.Layout == Struct:
		return flat.validateChildRows(pos, pos+1)
	case flat.Layout == List:
		return flat.validateChildRows(flat.Range(pos))
	}
	return nil
}

// validateSpan checks that the span at a position of a flat vector is within bounds, as it must be even under a NULL.
func (v *Vector) validateSpan(pos int) error {
	if !v.Layout.hasSpans() {
		return nil
	}
	available := len(v.Heap)
	if v.Layout == List {
		available = min(v.Children[0].Len, v.Elements().Len)
	}
	if span := At[Span](v, pos); int(span.Off)+int(span.Len) > available {
		return fmt.Errorf("the span with offset %d and length %d is out of bounds (%d)", span.Off, span.Len, available)
	}
	return nil
}

func (v *Vector) validateChildRows(lo, hi int) error {
	for i, child := range v.Children {
		for row := lo; row < hi; row++ {
			if err := child.validateRow(row); err != nil {
				return fmt.Errorf("child %d, row %d: %w", i, row, err)
			}
		}
	}
	return nil
}
