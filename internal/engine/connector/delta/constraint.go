package delta

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
)

// constraint is what the table's schema demands of a column, or of a part of one. A nil constraint demands nothing.
// For a column tags of type array<varchar(10)>, whose elements are NOT NULL:
//
//	tags            no demand of its own
//	  tags.element  notNull, and a length of 10
type constraint struct {
	path     string
	notNull  bool
	charType string // such as varchar(10), if a string has a maximum length
	length   int
	isStruct bool
	children []*constraint // as types.Type.Children
}

// charTypeKey, in a column's metadata, has its type with the lengths of its strings, such as array<varchar(10)>.
const charTypeKey = "__CHAR_VARCHAR_TYPE_STRING"

// constraintOf returns the constraint on the values of a field. For a nested field, charType is its part of the column's charTypeKey.
func constraintOf(field types.Field, above, charType string) *constraint {
	_ = json.Unmarshal(metadataOf(field)[charTypeKey], &charType) // Only a top-level column has the key.
	t := field.Type
	c := &constraint{path: joinPath(above, field.Name), notNull: !field.Nullable, isStruct: t.Kind == types.KindStruct}
	if _, err := fmt.Sscanf(strings.TrimPrefix(charType, "var"), "char(%d)", &c.length); err == nil && t.Kind == types.KindString {
		c.charType = charType
	}
	var children []types.Field
	switch t.Kind {
	case types.KindStruct:
		children = t.Fields
	case types.KindArray:
		children = []types.Field{{Name: "element", Type: t.Elem, Nullable: t.ElemNullable}}
	case types.KindMap:
		children = []types.Field{{Name: "key", Type: t.Key, Nullable: true}, {Name: "value", Type: t.Elem, Nullable: t.ElemNullable}}
	default: // Other types have no parts to constrain.
	}
	// A struct may have gained fields since its metadata was written.
	inner := append(innerTypes(charType), make([]string, len(children))...)
	for i, child := range children {
		c.children = append(c.children, constraintOf(child, c.path, strings.TrimPrefix(inner[i], child.Name+":")))
	}
	if !c.notNull && c.charType == "" && cmp.Or(c.children...) == nil {
		return nil
	}
	return c
}

// innerTypes splits the parameters of a type: map<string,array<char(2)>> gives string and array<char(2)>.
func innerTypes(text string) (parts []string) {
	var depth, start int
	for at, c := range text {
		if depth == 1 && (c == ',' || c == '>') {
			parts = append(parts, text[start:at])
			start = at + 1
		}
		switch c {
		case '<', '(':
			depth++
			if depth == 1 {
				start = at + 1
			}
		case '>', ')':
			depth--
		}
	}
	return parts
}

func (c *constraint) enforce(a *vector.Arena, v *vector.Vector) error {
	if c == nil || v.Len == 0 {
		return nil
	}
	if nulls := vector.NullsOf(a, v.Len, v); nulls != nil {
		if c.notNull {
			return violatesNotNull(c.path)
		}
		v = v.Select(a, nulls.Unset(a, v.Len))
	}
	if c.charType != "" {
		return c.enforceLength(v)
	}
	var entries []int32
	if !c.isStruct && len(c.children) > 0 {
		for row := range v.Len {
			lo, hi := v.Range(row)
			entries = append(entries, vector.Sequence(a, lo, hi)...)
		}
	}
	for i, child := range c.children {
		var err error
		switch {
		case child == nil:
		case c.isStruct:
			err = child.enforce(a, v.Field(a, i))
		case len(entries) > 0:
			err = child.enforce(a, v.Storage().Children[i].Select(a, entries))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func violatesNotNull(column string) error {
	return sparkerr.Runtime.New("DELTA_NOT_NULL_CONSTRAINT_VIOLATED", "NOT NULL constraint violated for the column `%s`.", column)
}

// enforceLength neither pads a string nor trims its spaces, like Delta.
func (c *constraint) enforceLength(v *vector.Vector) error {
	for row := range v.Len {
		text := v.Str(row)
		if len(text) > c.length && utf8.RuneCountInString(text) > c.length {
			return sparkerr.Runtime.New("DELTA_EXCEED_CHAR_VARCHAR_LIMIT",
				"The column `%s` is %s, but a row has a string of %d characters for it.", c.path, c.charType, utf8.RuneCountInString(text))
		}
	}
	return nil
}

func forbidsNulls(t *types.Type) bool {
	if t.Elem != nil {
		return !t.ElemNullable || forbidsNulls(t.Elem)
	}
	forbids := func(f types.Field) bool { return !f.Nullable || forbidsNulls(f.Type) }
	return t.Kind == types.KindStruct && slices.ContainsFunc(t.Fields, forbids)
}
