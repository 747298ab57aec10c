package parquet

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/sparkerr"
)

// FieldID is the key, in a field's metadata, of the number that Parquet knows the field by.
const FieldID = "parquet.field.id"

// field is a wanted column, or a part of one, bound to the leaves of a file.
//
// The leaves below a field each have an entry for every value of it, and more for the lists inside
// it. The entries that begin a value, its slots, are those that do not repeat deeper than the list
// that the field is in, and are defined as far as an element of that list.
type field struct {
	typ      *types.Type
	column   *column // of a leaf
	children []*field
	// guide is a leaf at or below the field, whose levels give its shape; nil if the file lacks the field.
	guide *column
	// shredded says that the field is a variant, which the file keeps as a struct of type typ.
	shredded bool

	within  levels // of the innermost list that the field is in
	present int32  // the definition level from which it is not NULL
	entry   levels // of its own elements, if it is a list or a map
}

type levels struct{ def, rep int32 }

// binder binds wanted fields to one file.
type binder struct {
	*Format
	file      *file
	calendars calendars
	columns   []*column
	verbatim  bool // names are the file's own
}

func idOf(f types.Field) (int, bool) {
	if !strings.Contains(f.Metadata, FieldID) {
		return 0, false
	}
	var metadata struct {
		ID *int `json:"parquet.field.id"`
	}
	if json.Unmarshal([]byte(f.Metadata), &metadata) != nil || metadata.ID == nil {
		return 0, false
	}
	return *metadata.ID, true
}

// checkFieldIDs refuses a file without any field id, if a wanted field would be found by one.
func (b *binder) checkFieldIDs(wanted *types.Type) error {
	if !b.goesByID(wanted) || b.file.root.containsID() || ignoreNoIDs.In(b.conf) {
		return nil
	}
	return fmt.Errorf("the schema has field ids and the file has none; to read NULLs instead, set %s to true", ignoreNoIDs.Key)
}

func (b *binder) goesByID(t *types.Type) bool {
	for _, f := range t.Fields {
		stored, byID := b.Locate(f)
		if byID {
			_, byID = idOf(stored)
		}
		if byID || b.goesByID(f.Type) {
			return true
		}
	}
	return (t.Key != nil && b.goesByID(t.Key)) || (t.Elem != nil && b.goesByID(t.Elem))
}

func (n *node) containsID() bool {
	return n.hasID || slices.ContainsFunc(n.children, (*node).containsID)
}

// find returns the child of a group that stores a field, or nil.
func (b *binder) find(group *node, f types.Field) (found *node, err error) {
	if b.verbatim {
		return group.children[slices.IndexFunc(group.children, func(child *node) bool { return child.name == f.Name })], nil
	}
	id := 0
	f, byID := b.Locate(f)
	if byID {
		id, byID = idOf(f)
	}
	exact := b.caseSensitive
	for _, child := range group.children {
		if (byID && (!child.hasID || child.id != id)) || (!byID && child.name != f.Name && (exact || !strings.EqualFold(child.name, f.Name))) {
			continue
		}
		if found != nil {
			return nil, sparkerr.Runtime.New("_LEGACY_ERROR_TEMP_2093", "The column `%s` could be `%s` or `%s` of %s. If they differ by letter case, set spark.sql.caseSensitive.", f.Name, found.name, child.name, b.uri())
		}
		found = child
	}
	return found, nil
}

func (b *binder) uri() string { return files.URI(b.file.handle.Entry().Path) }

func (b *binder) bindChild(group *node, f types.Field, within levels) (*field, error) {
	n, err := b.find(group, f)
	if n == nil || f.Type.Kind == types.KindNull {
		return &field{typ: f.Type}, err
	}
	return b.bindField(n, f.Type, within)
}

// bindField is bind, but for a repeated node outside any list, which is a list by itself.
func (b *binder) bindField(n *node, t *types.Type, within levels) (*field, error) {
	if n.repetition != repeated {
		return b.bind(n, t, within)
	}
	if t.Kind != types.KindArray {
		return nil, b.mismatch(n, t)
	}
	f := &field{typ: t, within: within, present: n.def - 1, entry: levels{n.def, n.rep}}
	return f, f.add(b.bind(n, t.Elem, f.entry))
}

func (f *field) add(child *field, err error) error {
	if err != nil {
		return err
	}
	f.children = append(f.children, child)
	if f.guide == nil || (child.guide != nil && child.guide.node.rep < f.guide.node.rep) {
		f.guide = child.guide
	}
	return nil
}

func (b *binder) bind(n *node, t *types.Type, within levels) (*field, error) {
	f := &field{typ: t, within: within, present: n.def}
	switch entry, element := n.element(); {
	case n.physical != groupType:
		convert := converterOf(n, t, b.calendars)
		if t.Kind == types.KindNull {
			return b.bindShape(n, within)
		}
		if convert == nil {
			break
		}
		f.column = &column{file: b.file, node: n, typ: t, convert: convert, nested: n.rep > 0 || n.parent.parent != nil}
		f.guide, b.columns = f.column, append(b.columns, f.column)
		return f, nil
	case t.Kind == types.KindArray && entry != nil:
		f.entry = (levels{entry.def, entry.rep})
		if entry == element {
			return f, f.add(b.bind(element, t.Elem, f.entry))
		}
		return f, f.add(b.bindField(element, t.Elem, f.entry))
	case t.Kind == types.KindMap && n.entry() != nil:
		entry = n.entry()
		f.entry = levels{entry.def, entry.rep}
		if err := f.add(b.bindField(entry.children[0], t.Key, f.entry)); err != nil {
			return nil, err
		}
		return f, f.add(b.bindField(entry.children[1], t.Elem, f.entry))
	case vector.LayoutOf(t) == vector.Struct && entry == nil && n.entry() == nil:
		return f, b.bindStruct(f, n)
	}
	return nil, b.mismatch(n, t)
}

func (b *binder) bindStruct(f *field, n *node) error {
	if f.typ.Kind == types.KindVariant && slices.ContainsFunc(n.children, func(child *node) bool { return child.name == "typed_value" }) {
		var err error
		if f.typ, err = b.structOf(n); err != nil {
			return err
		}
		// The keys of an object may differ by letter case alone, and are no columns to be renamed.
		f.shredded, b.verbatim = true, true
		defer func() { b.verbatim = false }()
	}
	for _, wanted := range f.typ.Fields {
		if err := f.add(b.bindChild(n, wanted, f.within)); err != nil {
			return err
		}
	}
	if f.guide != nil {
		return nil
	}
	return f.add(b.bindShape(n, f.within))
}

// bindShape reads any leaf below a node for its levels alone, and gives NULLs.
func (b *binder) bindShape(n *node, within levels) (*field, error) {
	for len(n.children) > 0 {
		n = n.children[0]
	}
	if n.physical == groupType {
		return nil, errors.New("its schema has a group without fields")
	}
	c := &column{file: b.file, node: n, typ: types.Null, nested: true, convert: func(a *vector.Arena, r raw) (*vector.Vector, error) {
		return vector.Of(types.Null, vector.Zeroed[bool](a, r.n)), nil
	}}
	b.columns = append(b.columns, c)
	return &field{typ: types.Null, column: c, guide: c, within: within}, nil
}

func (b *binder) mismatch(n *node, t *types.Type) error {
	return sparkerr.Spark.New("FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH", "In %s the column `%s` is %s, which cannot be read as %s.", b.uri(), n.dotted(), n.describe(), t.SQL())
}
