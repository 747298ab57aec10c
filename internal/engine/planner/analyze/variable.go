package analyze

import (
	"strings"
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
	v := value{
		expr:  literal,
		name:  parts[0],
		named: true,
		sql: func() string {
			return "variablereference(system.session." + strings.ToLower(parts[0]) + "=" + literalSQL(literal.Value, literal.Type) + ")"
		},
	}
	return b.path(v, parts[1:]), true
}
