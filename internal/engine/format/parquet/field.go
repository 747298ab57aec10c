package parquet

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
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
// that the field is in, and are defined as far as an element of that list. For the struct in an array<struct<x:array<int>>>:
//
//	row       [{x:[1,2]}, NULL, {x:[]}]   []
//	entries      1  2     NULL    []      []
//	slots        •        •       •
type field struct {
	typ      *types.Type
	column   *column // of a leaf
	children []*field
	// levelSource is a leaf at or below the field, whose levels give its shape; nil if the file lacks the field.
	levelSource *column
	// shredded says that the field is a variant, which the file keeps as a struct of type typ.
	shredded bool

	within  levels // of the innermost list that the field is in
	present int32  // the definition level from which it is not NULL
	entry   levels // of its own elements, if it is a list or a map
}

type levels struct{ def, rep int32 }

func (n *node) levels() levels { return levels{def: n.def, rep: n.rep} }

// binder binds wanted fields to one file.
type binder struct {
	*Format
	file      *file
	calendars calendars
	columns   []*column
	verbatim  bool // the wanted names are the file's own, and are matched exactly
}

func (f *Format) newBinder(in *file) binder {
	return binder{Format: f, file: in, calendars: f.calendarsOf(in.footer)}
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
	if !b.usesFieldIDs(wanted) || b.file.root.containsID() || ignoreNoIDs.In(b.conf) {
		return nil
	}
	return fmt.Errorf("the schema has field ids but the file has none; to read NULLs instead, set %s to true", ignoreNoIDs.Key)
}

func (b *binder) usesFieldIDs(t *types.Type) bool {
	for _, f := range t.Fields {
		if _, _, byID := b.identify(f); byID || b.usesFieldIDs(f.Type) {
			return true
		}
	}
	return (t.Key != nil && b.usesFieldIDs(t.Key)) || (t.Elem != nil && b.usesFieldIDs(t.Elem))
}

func (n *node) containsID() bool {
	return n.hasID || slices.ContainsFunc(n.children, (*node).containsID)
}

// identify returns the name and the id by which files know a field, and whether the id is what counts.
func (b *binder) identify(wanted types.Field) (name string, id int, byID bool) {
	stored, byID := b.Locate(wanted)
	if byID {
		id, byID = idOf(stored)
	}
	return stored.Name, id, byID
}

// find returns the child of a group that stores a field, or nil.
func (b *binder) find(group *node, f types.Field) (found *node, err error) {
	if b.verbatim {
		return group.child(f.Name), nil
	}
	name, id, byID := b.identify(f)
	for _, child := range group.children {
		var matches bool
		switch {
		case byID:
			matches = child.hasID && child.id == id
		case b.caseSensitive:
			matches = child.name == name
		default:
			matches = strings.EqualFold(child.name, name)
		}
		if !matches {
			continue
		}
		if found != nil {
			return nil, sparkerr.Runtime.New("_LEGACY_ERROR_TEMP_2093",
				"Found duplicate fields for the column `%s`: `%s` and `%s` in %s. If they differ by letter case, set %s to true.",
				name, found.name, child.name, b.uri(), conf.CaseSensitive.Key)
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

// bindField is bind, except that a repeated node outside any list is a list by itself.
func (b *binder) bindField(n *node, t *types.Type, within levels) (*field, error) {
	if n.repetition != repeated {
		return b.bind(n, t, within)
	}
	if t.Kind != types.KindArray {
		return nil, b.mismatch(n, t)
	}
	f := &field{typ: t, within: within, present: n.def - 1, entry: n.levels()}
	return f, f.add(b.bind(n, t.Elem, f.entry))
}

// add takes the results of binding a child. Of the leaves below, the one in the fewest lists is the cheapest source of levels.
func (f *field) add(child *field, err error) error {
	if err != nil {
		return err
	}
	f.children = append(f.children, child)
	if f.levelSource == nil || (child.levelSource != nil && child.levelSource.node.rep < f.levelSource.node.rep) {
		f.levelSource = child.levelSource
	}
	return nil
}

func (b *binder) bind(n *node, t *types.Type, within levels) (*field, error) {
	if n.physical != groupType {
		return b.bindLeaf(n, t, within)
	}
	f := &field{typ: t, within: within, present: n.def}
	listEntry, element := n.element()
	mapEntry := n.entry()
	switch {
	case t.Kind == types.KindArray && listEntry != nil:
		f.entry = listEntry.levels()
		if listEntry == element {
			return f, f.add(b.bind(element, t.Elem, f.entry))
		}
		return f, f.add(b.bindField(element, t.Elem, f.entry))
	case t.Kind == types.KindMap && mapEntry != nil:
		f.entry = mapEntry.levels()
		if err := f.add(b.bindField(mapEntry.children[0], t.Key, f.entry)); err != nil {
			return nil, err
		}
		return f, f.add(b.bindField(mapEntry.children[1], t.Elem, f.entry))
	case vector.LayoutOf(t) == vector.Struct && listEntry == nil && mapEntry == nil:
		return f, b.bindStruct(f, n)
	}
	return nil, b.mismatch(n, t)
}

func (b *binder) bindLeaf(n *node, t *types.Type, within levels) (*field, error) {
	if t.Kind == types.KindNull {
		return b.bindShape(n, within)
	}
	convert := converterOf(n, t, b.calendars)
	if convert == nil {
		return nil, b.mismatch(n, t)
	}
	isNested := n.rep > 0 || n.parent != b.file.root
	return b.newLeafField(&column{file: b.file, node: n, typ: t, convert: convert, nested: isNested}, within), nil
}

func (b *binder) newLeafField(c *column, within levels) *field {
	b.columns = append(b.columns, c)
	return &field{typ: c.typ, column: c, levelSource: c, within: within, present: c.node.def}
}

func (b *binder) bindStruct(f *field, n *node) error {
	if f.typ.Kind == types.KindVariant && n.child("typed_value") != nil {
		var err error
		if f.typ, err = b.structOf(n); err != nil {
			return err
		}
		// The keys of an object may differ by letter case alone, and are not columns that could have been renamed.
		f.shredded = true
		b.verbatim = true
		defer func() { b.verbatim = false }()
	}
	for _, wanted := range f.typ.Fields {
		if err := f.add(b.bindChild(n, wanted, f.within)); err != nil {
			return err
		}
	}
	if f.levelSource != nil {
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
	return b.newLeafField(&column{file: b.file, node: n, typ: types.Null, convert: asNulls, nested: true}, within), nil
}

func asNulls(a *vector.Arena, r raw) (*vector.Vector, error) {
	return vector.Of(types.Null, vector.Zeroed[bool](a, r.n)), nil
}

func (b *binder) mismatch(n *node, t *types.Type) error {
	return sparkerr.Spark.New("FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH",
		"Data type mismatch in the Parquet file %s: the column `%s` is %s, which cannot be read as %s.",
		b.uri(), n.dottedPath(), n.describe(), t.SQL())
}
