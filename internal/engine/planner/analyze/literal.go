package analyze

import (
	"fmt"
	"strings"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

func intLiteral(n int) *ast.Literal { return &ast.Literal{Value: function.IntLiteral(int32(n))} }

func longLiteral(n int64) *plan.Literal { return &plan.Literal{Type: types.Long, Value: n} }

func nullOf(t *types.Type) *plan.Literal { return &plan.Literal{Type: t} }

// isNegative reports whether a constant of any numeric or interval type is below zero.
func isNegative(literal *plan.Literal) bool { return strings.HasPrefix(literal.String(), "-") }

func literalValue(literal *plan.Literal) value {
	return value{expr: literal, sql: func() string { return literalName(literal.Value, literal.Type) }}
}

// literalName formats a constant as it appears in the name of a column.
func literalName(x any, t *types.Type) string {
	switch x := x.(type) {
	case nil:
		return "NULL"
	case float64:
		return decimal.FormatDouble(x)
	case float32:
		return string(decimal.AppendFloat(nil, x))
	case decimal.Int128:
		return string(decimal.AppendScientific(nil, x, t.Scale))
	case types.CalendarInterval:
		return "INTERVAL '" + string(calendar.AppendCalendarInterval(nil, x)) + "'"
	}
	plain := (&plan.Literal{Type: t, Value: x}).String
	switch t.Kind {
	case types.KindBinary:
		return fmt.Sprintf("X'%X'", x)
	case types.KindDate:
		return "DATE '" + string(calendar.AppendDate(nil, x.(int32))) + "'"
	case types.KindTimestamp:
		return "TIMESTAMP '" + plain() + "'"
	case types.KindTimestampNTZ:
		return "TIMESTAMP_NTZ '" + plain() + "'"
	case types.KindTime:
		return "TIME '" + string(calendar.AppendTime(nil, x.(int64))) + "'"
	case types.KindYearMonth:
		return string(calendar.AppendInterval(nil, int64(x.(int32)), t))
	case types.KindDayTime:
		return string(calendar.AppendInterval(nil, x.(int64), t))
	case types.KindArray:
		return "ARRAY(" + strings.Join(lists.Map(x.([]any), func(elem any) string { return literalName(elem, t.Elem) }), ", ") + ")"
	default:
		return plain()
	}
}

// literalSQL formats a value as SQL that would make it.
func literalSQL(x any, t *types.Type) string {
	members, _ := x.([]any)
	switch {
	case x == nil:
	case t.Kind == types.KindString:
		return "'" + x.(string) + "'"
	case t.Kind == types.KindArray:
		return "ARRAY(" + strings.Join(lists.Map(members, func(member any) string { return literalSQL(member, t.Elem) }), ", ") + ")"
	case t.Kind == types.KindStruct:
		var parts []string
		for i, f := range t.Fields {
			parts = append(parts, literalSQL(f.Name, types.String), literalSQL(members[i], f.Type))
		}
		return "NAMED_STRUCT(" + strings.Join(parts, ", ") + ")"
	}
	return literalName(x, t)
}

func doubleLiteral(x float64) *plan.Literal { return &plan.Literal{Type: types.Double, Value: x} }
