package analyze

import (
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/lists"
)

// BareVariableName returns a variable's name without the session or system.session before it.
func BareVariableName(parts []string) []string {
	if len(parts) > 2 && strings.EqualFold(parts[0], "system") && strings.EqualFold(parts[1], "session") {
		return parts[2:]
	}
	if len(parts) > 1 && strings.EqualFold(parts[0], "session") {
		return parts[1:]
	}
	return parts
}

// variable resolves a name to the value that a session variable has now.
func (b *binder) variable(parts []string) (value, bool) {
	parts = BareVariableName(parts)
	literal := b.session.Variable(parts[0])
	if literal == nil {
		return value{}, false
	}
	v := value{expr: literal, name: parts[0], named: true, sql: func() string {
		return "variablereference(system.session." + strings.ToLower(parts[0]) + "=" + asSQL(literal.Value, literal.Type) + ")"
	}}
	return b.path(v, parts[1:]), true
}

// asSQL spells a value as SQL that would make it.
func asSQL(x any, t *types.Type) string {
	members, _ := x.([]any)
	switch {
	case x == nil:
	case t.Kind == types.KindString:
		return "'" + x.(string) + "'"
	case t.Kind == types.KindArray:
		return "ARRAY(" + strings.Join(lists.Map(members, func(member any) string { return asSQL(member, t.Elem) }), ", ") + ")"
	case t.Kind == types.KindStruct:
		var parts []string
		for i, f := range t.Fields {
			parts = append(parts, asSQL(f.Name, types.String), asSQL(members[i], f.Type))
		}
		return "NAMED_STRUCT(" + strings.Join(parts, ", ") + ")"
	}
	return spell(x, t)
}
