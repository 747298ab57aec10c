package xml

import (
	"cmp"
	"slices"
	"strings"

	"vonk/internal/engine/data/text"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/textual"
	"vonk/internal/engine/function"
	"vonk/internal/engine/function/serde"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

func bindFrom(c *function.Call) (plan.Expr, error) {
	schema, err := serde.Schema(c, 1)
	if err != nil {
		return nil, err
	}
	switch {
	case schema.Contains(types.KindVariant):
		return nil, sparkerr.Unsupported("reading XML as VARIANT")
	case schema.Kind != types.KindStruct:
		return nil, c.Mismatch("INVALID_XML_SCHEMA", "the schema must be a struct, but it is %s", schema.SQL())
	}
	o, err := readOptions(c, 2)
	if err != nil {
		return nil, err
	}
	err = cmp.Or(serde.CheckMode(c, o.Mode), o.CheckCorrupt(schema), o.times.CheckRead(schema), c.ExpectOneOf(0, types.String))
	if err != nil {
		return nil, err
	}

	read := function.Rows(func(out *vector.Vector, args []*vector.Vector, row int) error {
		text := args[0].Str(row)
		fields := make([]any, len(schema.Fields))
		ok := false
		if root, err := parse(text); err == nil {
			ok = o.fill(fields, root.outermost(), schema)
		}
		if !ok && o.Mode == textual.FailFast {
			return textual.Malformed(text)
		}
		if corrupt := o.CorruptIndex(schema); !ok && corrupt >= 0 {
			fields[corrupt] = text
		}
		out.AppendValue(fields)
		return nil
	})
	return serde.Call(c, o.given, schema, func() function.Body { return read }), nil
}

// fill sets a struct's fields, up to the first member that does not convert.
func (o *options) fill(fields []any, element *node, t *types.Type) bool {
	for name, n := range o.members(element) {
		at := slices.IndexFunc(t.Fields, func(f types.Field) bool {
			return f.Name == name || (!o.caseSensitive && strings.EqualFold(f.Name, name))
		})
		if at < 0 {
			continue
		}
		value, ok := o.convert(n, t.Fields[at].Type)
		if !ok && !t.Fields[at].Type.IsNested() { // Spark's parser reads on from where it failed, up to the end of that element
			o.fill(fields, &node{children: n.children}, t)
		}
		if !ok {
			return false
		}
		if earlier, repeats := fields[at].([]any); repeats && t.Fields[at].Type.Kind == types.KindArray {
			value = append(earlier, value.([]any)...)
		}
		fields[at] = value
	}
	return true
}

// convert returns the value of a node as in a literal, and whether it fits the type.
func (o *options) convert(n *node, t *types.Type) (any, bool) {
	switch t.Kind {
	case types.KindStruct:
		fields := make([]any, len(t.Fields))
		return fields, o.fill(fields, n, t)
	case types.KindArray:
		value, ok := o.convert(n, t.Elem)
		return []any{value}, ok
	case types.KindMap:
		return o.entries(n, t)
	default:
		return o.scalar(n, t)
	}
}

// scalar converts the text of a node. A string also takes markup.
func (o *options) scalar(n *node, t *types.Type) (any, bool) {
	if slices.ContainsFunc(n.children, (*node).isElement) {
		return strings.TrimSpace(string(n.appendInner(nil))), t.Kind == types.KindString
	}
	text, present := o.value(n)
	if !present || (text == "" && t.Kind != types.KindString) {
		return nil, true
	}
	return o.parseScalar(text, t)
}

func (o *options) entries(element *node, t *types.Type) (any, bool) {
	if len(element.children) > 0 && element.children[0].isVisibleText() {
		return nil, false // Spark takes an element that begins with text for a single value
	}
	var entries [][2]any
	positions := map[string]int{}
	for name, n := range o.members(element) {
		value, ok := o.convert(n, t.Elem)
		if !ok || t.Key.Kind != types.KindString {
			return nil, false
		}
		if _, known := positions[name]; !known {
			positions[name] = len(entries)
			entries = append(entries, [2]any{name})
		}
		entries[positions[name]][1] = value
	}
	if entries == nil {
		return nil, true
	}
	return entries, true
}

func (o *options) parseScalar(s string, t *types.Type) (any, bool) {
	if t.IsFloating() {
		s = strings.ReplaceAll(s, ",", "")
	}
	switch t.Kind {
	case types.KindString, types.KindBinary:
		return s, true
	case types.KindBoolean:
		word := strings.ToLower(s)
		isTrue := word == "true" || word == "1"
		return isTrue, isTrue || word == "false" || word == "0"
	case types.KindDecimal:
		return textual.ParseDecimal(s, t)
	case types.KindDouble:
		return textual.ParseFloat(s, 64)
	case types.KindFloat:
		x, ok := textual.ParseFloat(s, 32)
		return float32(x), ok
	default:
		return o.parseInteger(s, t)
	}
}

// parseInteger parses a value that is stored as an integer: an integral number, a date, a time or an interval.
func (o *options) parseInteger(s string, t *types.Type) (any, bool) {
	read := o.times.Parser(t)
	if t.IsIntegral() {
		read = func(s string) (int64, bool) { return text.ParseInt(s, t, false) }
	} else if read == nil {
		return nil, false
	}
	x, ok := read(s)
	switch vector.LayoutOf(t) {
	case vector.Int8:
		return int8(x), ok
	case vector.Int16:
		return int16(x), ok
	case vector.Int32:
		return int32(x), ok
	default:
		return x, ok
	}
}

// appendInner appends the markup in an element, with its text unescaped, as Spark does.
func (n *node) appendInner(dst []byte) []byte {
	for _, child := range n.children {
		if child.isText() {
			dst = append(dst, child.text...)
		} else if child.isElement() {
			dst = append(dst, "<"+qualified(child.name)...)
			for _, attribute := range child.attributes {
				dst = append(dst, " "+qualified(attribute.name)+`="`+attribute.text+`"`...)
			}
			dst = append(child.appendInner(append(dst, '>')), "</"+qualified(child.name)+">"...)
		}
	}
	return dst
}
