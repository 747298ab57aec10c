package xml

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/textual"
	"vonk/internal/engine/function"
	"vonk/internal/engine/function/serde"
	"vonk/internal/engine/plan"
)

func bindSchema(c *function.Call) (plan.Expr, error) {
	o, err := readOptions(c, 1)
	if err != nil {
		return nil, err
	}
	return serde.Infer(c, o.inferDocument)
}

func (o *options) inferDocument(text string) (*types.Type, error) {
	root, err := parse(text)
	switch {
	case err == nil:
		return nullsToStrings(o.inferStruct(root.outermost())), nil
	case o.Mode == textual.FailFast:
		return nil, textual.Malformed(text)
	}
	return structOf(map[string]*types.Type{o.CorruptColumn: types.String}), nil
}

func structOf(byName map[string]*types.Type) *types.Type {
	var fields []types.Field
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		fields = append(fields, types.Field{Name: name, Type: byName[name], Nullable: true})
	}
	return types.Struct(fields...)
}

// nullsToStrings gives the type STRING to whatever had no value.
func nullsToStrings(t *types.Type) *types.Type {
	switch t.Kind {
	case types.KindNull:
		return types.String
	case types.KindArray:
		return types.Array(nullsToStrings(t.Elem), true)
	case types.KindStruct:
		fields := slices.Clone(t.Fields)
		for i := range fields {
			fields[i].Type = nullsToStrings(fields[i].Type)
		}
		return types.Struct(fields...)
	default:
		return t
	}
}

// inferStruct makes an array of a name that repeats.
func (o *options) inferStruct(element *node) *types.Type {
	byName := map[string]*types.Type{}
	for name, n := range o.members(element) {
		t := o.infer(n)
		if earlier := byName[name]; earlier != nil {
			t = o.commonType(earlier, types.Array(t, true))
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
	_, isInteger := textual.ParseLong(text)
	_, isNumber := textual.ParseFloat(text, 64)
	_, isDate := o.times.StrictDate(text)
	switch {
	case !present || text == "":
		return types.Null
	case isInteger:
		return types.Long
	case o.prefersDecimal && textual.DecimalType(text) != nil:
		return textual.DecimalType(text)
	case isNumber && !strings.ContainsAny(text[len(text)-1:], "dDfF"):
		return types.Double
	case strings.EqualFold(text, "true"), strings.EqualFold(text, "false"):
		return types.Boolean
	case isDate && o.preferDate:
		return types.Date
	}
	return cmp.Or(o.times.InferTimestamp(text), types.String)
}

// commonType returns the type that has the values of both, which at worst is STRING.
func (o *options) commonType(x, y *types.Type) *types.Type {
	switch {
	case x.Kind == types.KindNull, x.Equal(y):
		return y
	case y.Kind == types.KindNull:
		return x
	case x.Kind == types.KindArray || y.Kind == types.KindArray:
		return types.Array(o.commonType(cmp.Or(x.Elem, x), cmp.Or(y.Elem, y)), true)
	case x.IsNumeric() && y.IsNumeric():
		return textual.WiderNumber(x, y)
	case x.IsDatetime() && y.IsDatetime():
		return types.Timestamp
	case x.Kind == types.KindStruct && y.Kind == types.KindStruct:
		return o.commonStruct(x, y)
	case o.isTextWithAttributes(x):
		return o.commonStruct(x, structOf(map[string]*types.Type{o.valueTag: y}))
	case o.isTextWithAttributes(y):
		return o.commonStruct(structOf(map[string]*types.Type{o.valueTag: x}), y)
	}
	return types.String
}

// isTextWithAttributes reports whether a type is a struct of which plain text is a special case.
func (o *options) isTextWithAttributes(t *types.Type) bool {
	isElement := func(field types.Field) bool {
		return field.Name != o.valueTag && !strings.HasPrefix(field.Name, o.attributePrefix)
	}
	return t.Kind == types.KindStruct && !slices.ContainsFunc(t.Fields, isElement)
}

func (o *options) commonStruct(x, y *types.Type) *types.Type {
	byName := map[string]*types.Type{}
	for _, field := range slices.Concat(x.Fields, y.Fields) {
		byName[field.Name] = o.commonType(cmp.Or(byName[field.Name], types.Null), field.Type)
	}
	return structOf(byName)
}
