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
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

func bindFrom(c *function.Call) (plan.Expr, error) {
	schema, err := textual.SchemaArg(c, 1)
	if err != nil {
		return nil, err
	}
	switch {
	case schema.Contains(types.KindVariant):
		return nil, sparkerr.Unsupported("reading XML as VARIANT")
	case schema.Kind != types.KindStruct:
		return nil, c.Mismatch("INVALID_XML_SCHEMA", "the schema must be a struct, and is %s", schema.SQL())
	}
	o, err := readOptions(c, 2)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(o.CheckFunction(c), o.CheckCorrupt(schema), o.times.CheckRead(schema), c.ExpectOneOf(0, types.String)); err != nil {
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
	return textual.Call(c, o.given, schema, func() function.Body { return read }), nil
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
	}
	if slices.ContainsFunc(n.children, (*node).isElement) {
		return strings.TrimSpace(string(n.appendInner(nil))), t.Kind == types.KindString
	}
	text, present := o.value(n)
	if !present || (text == "" && t.Kind != types.KindString) {
		return nil, true
	}
	return o.atom(text, t)
}

func (o *options) entries(element *node, t *types.Type) (any, bool) {
	if len(element.children) > 0 && element.children[0].isText() && strings.TrimSpace(element.children[0].text) != "" {
		return nil, false // Spark takes an element that begins with text for a single value
	}
	var entries [][2]any
	places := map[string]int{}
	for name, n := range o.members(element) {
		value, ok := o.convert(n, t.Elem)
		if !ok || t.Key.Kind != types.KindString {
			return nil, false
		}
		if _, known := places[name]; !known {
			places[name], entries = len(entries), append(entries, [2]any{name})
		}
		entries[places[name]][1] = value
	}
	if entries == nil {
		return nil, true
	}
	return entries, true
}

func (o *options) atom(s string, t *types.Type) (any, bool) {
	if t.IsFloating() {
		s = strings.ReplaceAll(s, ",", "")
	}
	switch t.Kind {
	case types.KindString, types.KindBinary:
		return s, true
	case types.KindBoolean:
		at := slices.Index([]string{"false", "0", "true", "1"}, strings.ToLower(s))
		return at >= 2, at >= 0
	case types.KindDecimal:
		return textual.Decimal(s, t)
	case types.KindDouble:
		return textual.Float(s, 64)
	case types.KindFloat:
		x, ok := textual.Float(s, 32)
		return float32(x), ok
	}
	read := o.times.Parser(t)
	if t.IsIntegral() {
		read = func(s string) (int64, bool) { return text.ParseInt(s, t, false) }
	} else if read == nil {
		return nil, false
	}
	switch x, ok := read(s); vector.LayoutOf(t) {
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

// appendInner appends the markup in an element, with its text as it was meant, as Spark does.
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
