package xml

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/textual"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

func bindSchema(c *function.Call) (plan.Expr, error) {
	o, err := readOptions(c, 1)
	if err != nil {
		return nil, err
	}
	text, err := textual.ExampleArg(c)
	if err != nil {
		return nil, err
	}
	schema := structOf(map[string]*types.Type{o.Corrupt: types.String})
	if root, err := parse(text); err == nil {
		schema = o.inferStruct(root.outermost())
	} else if o.Mode == textual.FailFast {
		return nil, textual.Malformed(text)
	}
	return function.TextLiteral(settled(schema).SQL()), nil
}

func structOf(byName map[string]*types.Type) *types.Type {
	var fields []types.Field
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		fields = append(fields, types.Field{Name: name, Type: byName[name], Nullable: true})
	}
	return types.Struct(fields...)
}

// settled makes a string of what had no value.
func settled(t *types.Type) *types.Type {
	switch t.Kind {
	case types.KindNull:
		return types.String
	case types.KindArray:
		return types.Array(settled(t.Elem), true)
	case types.KindStruct:
		fields := slices.Clone(t.Fields)
		for i := range fields {
			fields[i].Type = settled(fields[i].Type)
		}
		return types.Struct(fields...)
	}
	return t
}

// inferStruct makes an array of a name that repeats.
func (o *options) inferStruct(element *node) *types.Type {
	byName := map[string]*types.Type{}
	for name, n := range o.members(element) {
		t := o.infer(n)
		if earlier := byName[name]; earlier != nil {
			t = o.merged(earlier, types.Array(t, true))
		}
		byName[name] = t
	}
	return structOf(byName)
}

func (o *options) infer(n *node) *types.Type {
	for _, member := range o.members(n) {
		if !member.isText() {
			return o.inferStruct(n)
		}
	}
	text, present := o.value(n)
	_, whole := textual.Long(text)
	_, number := textual.Float(text, 64)
	_, date := o.times.StrictDate(text)
	switch {
	case !present || text == "":
		return types.Null
	case whole:
		return types.Long
	case o.prefersDecimal && textual.DecimalType(text) != nil:
		return textual.DecimalType(text)
	case number && !strings.ContainsAny(text[len(text)-1:], "dDfF"):
		return types.Double
	case strings.EqualFold(text, "true"), strings.EqualFold(text, "false"):
		return types.Boolean
	case date && o.preferDate:
		return types.Date
	}
	return cmp.Or(o.times.InferTimestamp(text), types.String)
}

func (o *options) merged(x, y *types.Type) *types.Type {
	if x.Kind > y.Kind {
		x, y = y, x
	}
	switch {
	case x.Kind == types.KindNull, x.Equal(y):
		return y
	case x.Kind == types.KindArray:
		return types.Array(o.merged(x.Elem, cmp.Or(y.Elem, y)), true)
	case y.Kind == types.KindArray:
		return types.Array(o.merged(x, y.Elem), true)
	case x.IsNumeric() && y.IsNumeric():
		return textual.WiderNumber(x, y)
	case x.Kind >= types.KindDate && y.Kind <= types.KindTimestampNTZ:
		return types.Timestamp
	case y.Kind != types.KindStruct:
		return types.String
	case x.Kind != types.KindStruct:
		// Bare text beside text with attributes is the same thing without them.
		if slices.ContainsFunc(y.Fields, func(f types.Field) bool { return f.Name != o.valueTag && !strings.HasPrefix(f.Name, o.attributePrefix) }) {
			return types.String
		}
		x = structOf(map[string]*types.Type{o.valueTag: x})
	}
	byName := map[string]*types.Type{}
	for _, field := range slices.Concat(x.Fields, y.Fields) {
		byName[field.Name] = o.merged(cmp.Or(byName[field.Name], types.Null), field.Type)
	}
	return structOf(byName)
}
