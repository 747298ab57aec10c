package analyze

import (
	"fmt"
	"strconv"
	"strings"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

// expr binds any expression that has one value.
func (b *binder) expr(e ast.Expr) value {
	b.descend()
	v := b.dispatchExpr(e)
	b.depth--
	switch e.(type) {
	case *ast.Literal, *ast.Ordinal, *ast.Parameter, *ast.Alias:
	default:
		v.expr = b.env.NotLiteral(v.expr)
	}
	return v
}

func (b *binder) dispatchExpr(e ast.Expr) value {
	switch e := e.(type) {
	case *ast.Literal:
		v := literalValue(e.Value)
		if e.Value.Type.Kind == types.KindTimestamp && e.Value.Value != nil {
			v.sql = spelled("TIMESTAMP '" + string(calendar.AppendTimestamp(nil, e.Value.Value.(int64), calendar.ZoneOf(b.env.Zone()))) + "'")
		}
		return v
	case *ast.Ordinal:
		return b.expr(intLiteral(e.Position))
	case *ast.Column:
		return b.reference(e)
	case *ast.LambdaVariable:
		return b.reference(&ast.Column{Parts: e.Parts})
	case *ast.Identifier:
		return b.reference(&ast.Column{Parts: b.identifier(e.Name)})
	case *ast.Parameter:
		return b.parameter(e)
	case *ast.Call:
		return b.call(e, false)
	case *ast.Over:
		return b.over(e)
	case *ast.Alias:
		return b.aliasOf(e)
	case *ast.Cast:
		return b.cast(e)
	case *ast.Extract:
		return b.extract(b.expr(e.Child), b.expr(e.Key))
	case *ast.UpdateField:
		return b.updateField(e)
	case *ast.Subquery:
		return b.subquery(e)
	case *ast.Star, *ast.Regex:
		if values := b.list(e); len(values) == 1 {
			return values[0]
		}
		fail("INVALID_USAGE_OF_STAR_OR_REGEX", "A star or a pattern cannot stand for one value in %s.", b.clause)
	case *ast.Lambda:
		fail("INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION", "A lambda can only be an argument of a higher-order function.")
	case *ast.Order:
		fail("UNSUPPORTED_EXPR_FOR_OPERATOR", "A sort order cannot be used in %s.", b.clause)
	}
	fail("UNSUPPORTED_EXPR_FOR_OPERATOR", "%s cannot be used in %s.", kindOf(e), b.clause)
	return value{}
}

func (b *binder) aliasOf(e *ast.Alias) value {
	child := b.expr(e.Child)
	v := child.as(e.Names[0])
	v.names = e.Names
	v.sql = func() string { return child.sql() + " AS " + types.QuoteIfNeeded(e.Names[0]) }
	if _, generates := v.expr.(*plan.GeneratorCall); len(e.Names) > 1 && !generates {
		fail("MULTI_ALIAS_WITHOUT_GENERATOR", "%q gives one column, and has the names %s.", child.sql(), bracket(e.Names))
	}
	if e.Metadata != "" {
		v.metadata = strings.TrimPrefix(e.Metadata, "{}")
	}
	return v
}

func (b *binder) cast(e *ast.Cast) value {
	child := b.operand(e.Child)
	mode, word := b.env.CastMode(), "CAST"
	switch e.Mode {
	case ast.CastLegacy:
		mode = plan.CastLegacy
	case ast.CastANSI:
		mode = plan.CastANSI
	case ast.CastTry:
		mode, word = plan.CastTry, "TRY_CAST"
	}
	v := value{expr: must(b.env.WrittenCast(child.expr, e.Type, mode))}
	_, isCast := e.Child.(*ast.Cast)
	if (!isCast || e.KeepsName) && (child.aliased || isColumn(child.expr)) {
		v.name = child.name
		v.named = child.named
		v.aliased = child.named
	}
	v.sql = func() string {
		if e.Type.IsNested() {
			return child.sql()
		}
		return word + "(" + child.sql() + " AS " + e.Type.SQL() + ")"
	}
	return v
}

// operand binds an expression that is part of another.
func (b *binder) operand(e ast.Expr) value {
	v := b.expr(e)
	if _, generates := v.expr.(*plan.GeneratorCall); generates {
		fail("UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS", "The generator %q cannot be part of an expression.", v.sql())
	}
	if _, isAlias := e.(*ast.Alias); isAlias { // Beside a decimal, lit(3).alias("x") is as wide as its type.
		v.expr = b.env.NotLiteral(v.expr)
	}
	return v
}

func (b *binder) parameter(e *ast.Parameter) value {
	var given ast.Expr
	name := e.Name
	if name == "" {
		name = "_" + strconv.Itoa(e.Position)
	}
	switch all := b.parameters; {
	case all == nil:
	case e.Name != "":
		given = all.Named[e.Name]
	case e.Position < len(all.Positional):
		given = all.Positional[e.Position]
	}
	if given == nil {
		fail("UNBOUND_SQL_PARAMETER", "The parameter %s has no value. Give one in `args`.", name)
	}
	return b.binder("a parameter").scalar(given)
}

// identifier returns the name that IDENTIFIER(e) stands for.
func (a *analyzer) identifier(e ast.Expr) []string {
	v := a.binder("IDENTIFIER").scalar(e)
	literal := must(a.env.Fold(v.expr))
	switch {
	case literal == nil:
		fail("NOT_A_CONSTANT_STRING.NOT_CONSTANT", "The argument %q of IDENTIFIER must be a constant.", v.sql())
	case literal.Type.Kind != types.KindString:
		fail("NOT_A_CONSTANT_STRING.WRONG_TYPE", "The argument %q of IDENTIFIER must be a string.", v.sql())
	case literal.Value == nil:
		fail("NOT_A_CONSTANT_STRING.NULL", "The argument %q of IDENTIFIER must not be NULL.", v.sql())
	}
	return must(ast.SplitName(literal.Value.(string)))
}

func intLiteral(n int) *ast.Literal { return &ast.Literal{Value: function.IntLiteral(int32(n))} }

func longLiteral(n int64) *plan.Literal { return &plan.Literal{Type: types.Long, Value: n} }

func nullOf(t *types.Type) *plan.Literal { return &plan.Literal{Type: t} }

func literalValue(literal *plan.Literal) value {
	return value{expr: literal, sql: func() string { return spell(literal.Value, literal.Type) }}
}

// spell writes a constant as it appears in the name of a column.
func spell(x any, t *types.Type) string {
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
		return "ARRAY(" + strings.Join(lists.Map(x.([]any), func(elem any) string { return spell(elem, t.Elem) }), ", ") + ")"
	}
	return plain()
}
