package analyze

import (
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

var countsStar = conf.Declare("spark.sql.legacy.allowStarWithSingleTableIdentifierInCount", "false", conf.Bool,
	"count(t.*) counts the rows in which no column of t is NULL.")

// call binds a call of a function. windowed says that OVER follows it.
func (b *binder) call(e *ast.Call, windowed bool) value {
	name := b.functionName(e)
	if fn := b.userFunction(name, e.Python); fn != nil {
		return b.pythonCall(fn, e, windowed)
	}
	if v, ok := b.sqlCall(name, e); ok {
		return v
	}
	switch name {
	case "grouping", "grouping_id":
		return b.groupingCall(name, e.Args)
	case "window", "session_window", "window_time":
		return b.timeWindowCall(name, e.Args)
	}
	def := builtin(name)
	if def.Kind == function.WindowKind && !windowed {
		fail("WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE", "The window function %s needs an OVER clause.", quote(name))
	}
	checkModifiers(name, def, e)
	aggregates := def.Kind == function.AggregateKind && !windowed
	if aggregates {
		defer b.enterAggregate(name)()
	}

	call := &function.Call{Env: b.env, Name: name, Distinct: e.Distinct, IgnoreNulls: e.Nulls == ast.IgnoreNulls}
	args := b.arguments(call, b.positional(name, def, e))
	within, order := b.sortKeys(e.Within)
	call.WithinGroup = within
	padChars(call, args)
	v := value{expr: must(call.Bind())}
	v.sql = func() string { return display(call, sqlOf(args), order) }
	if e.Label != "" {
		v = v.as(e.Label)
	}
	switch {
	case e.NamedAfter != nil:
		shown := lists.Map(e.NamedAfter.Args, b.operand)
		v.sql = func() string { return e.NamedAfter.Name + "(" + strings.Join(sqlOf(shown), ", ") + ")" }
	case e.Syntax && name == "struct":
		v.sql = func() string { return rowSQL(v.dataType(), args) }
	case !e.Syntax && name == "negative":
		call.Display = nil
	}
	switch def.Kind {
	case function.AggregateKind:
		v = b.modify(v, e)
		if aggregates && b.enclosing != nil {
			v.expr = b.placeAggregate(v)
		}
	case function.GeneratorKind:
		b.found.generators++
	}
	return v
}

// rowSQL spells (a, b).
func rowSQL(t *types.Type, values []value) string {
	parts := sqlOf(values)
	for i, f := range t.Fields {
		parts[i] = f.Name + ", " + parts[i]
	}
	return "named_struct(" + strings.Join(parts, ", ") + ")"
}

func (a *analyzer) functionName(e *ast.Call) string {
	name := e.Name
	if e.NameExpr != nil {
		name = strings.Join(a.identifier(e.NameExpr), ".")
	}
	return strings.ToLower(name)
}

func builtin(name string) *function.Def {
	def := function.Lookup(name)
	if def == nil {
		unknownFunction(name)
	}
	return def
}

func unknownFunction(name string) {
	nearest := slices.MinFunc(function.Names(), func(x, y string) int { return editDistance(name, x) - editDistance(name, y) })
	hint := ""
	if editDistance(name, nearest) <= len(name)/3 {
		hint = " Did you mean " + quote(nearest) + "?"
	}
	failWith(sparkerr.UnresolvedRoutine, map[string]string{"routineName": quote(name)}, "vonk has no function named %s.%s", quote(name), hint)
}

func checkModifiers(name string, def *function.Def, e *ast.Call) {
	var modifier string
	switch plain := def.Kind != function.AggregateKind; {
	case plain && e.Distinct:
		modifier = "DISTINCT"
	case plain && e.Filter != nil:
		modifier = "FILTER"
	case e.Within != nil && !def.Takes.Has(function.WithinGroup):
		modifier = "WITHIN GROUP"
	case e.Nulls == ast.IgnoreNulls && !def.Takes.Has(function.NullTreatment):
		modifier = "IGNORE NULLS"
	default:
		return
	}
	fail("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", "The function %s does not take %s.", quote(name), modifier)
}

// enterAggregate notes that the arguments of an aggregate are being bound, until the result is called.
func (b *binder) enterAggregate(name string) (leave func()) {
	if b.inAggregate {
		fail(sparkerr.NestedAggregateFunction, "The aggregate %s is an argument of another aggregate. Compute it in a subquery first.", quote(name))
	}
	b.inAggregate = true
	b.found.aggregates++
	windows := b.found.windows
	return func() {
		b.inAggregate = false
		if b.found.windows > windows {
			fail("_LEGACY_ERROR_TEMP_1031", "A window function is an argument of the aggregate %s. Compute it in a subquery first.", quote(name))
		}
	}
}

// modify applies DISTINCT and FILTER to the aggregate calls that a function was bound to.
func (b *binder) modify(v value, e *ast.Call) value {
	var filter plan.Expr
	if e.Filter != nil {
		before, inAggregate := b.found, b.inAggregate
		var condition value
		err := b.attempt(func() { condition = b.operand(e.Filter) })
		if sparkerr.Condition(err) == sparkerr.NestedAggregateFunction || (err == nil && inAggregate && b.found != before) {
			fail("INVALID_AGGREGATE_FILTER.CONTAINS_AGGREGATE", "The FILTER of %q holds an aggregate or a window function.", v.sql())
		}
		check(err)
		call := v.sql
		filter = b.condition(condition, "INVALID_AGGREGATE_FILTER.NOT_BOOLEAN")
		v.sql = func() string { return call() + " FILTER (WHERE " + condition.sql() + ")" }
	}
	if e.Distinct || filter != nil {
		v.expr = replaceAggregates(v.expr, func(call *plan.AggregateCall) plan.Expr {
			return &plan.AggregateCall{Fn: call.Fn, Args: call.Args, Distinct: call.Distinct || e.Distinct,
				Filter: plan.And(append(plan.Conjuncts(call.Filter), plan.Conjuncts(filter)...)...)}
		})
	}
	return v
}

// replaceAggregates maps the outermost aggregate calls in an expression.
func replaceAggregates(e plan.Expr, f func(*plan.AggregateCall) plan.Expr) plan.Expr {
	if call, ok := e.(*plan.AggregateCall); ok {
		return f(call)
	}
	return plan.MapExprs(e, func(operand plan.Expr) plan.Expr { return replaceAggregates(operand, f) })
}

func display(call *function.Call, args []string, order []value) string {
	if call.Distinct && len(args) > 0 {
		args[0] = "DISTINCT " + args[0]
	}
	if call.Display != nil {
		return call.Display(append(args, sqlOf(order)...))
	}
	return call.Name + "(" + strings.Join(args, ", ") + ")"
}

// positional returns a call's arguments, with those passed by name in their places.
func (a *analyzer) positional(name string, def *function.Def, e *ast.Call) []ast.Expr {
	if def.Op == kernel.OpCount && len(e.Args) == 1 && !e.Distinct {
		if star, ok := e.Args[0].(*ast.Star); ok && len(star.Target) == 0 {
			return []ast.Expr{intLiteral(1)}
		} else if ok && !countsStar.In(a.env.Conf) {
			fail("_LEGACY_ERROR_TEMP_1021", "count(%s.*) is not allowed. Write count(*), or list the columns.", quote(star.Target...))
		}
	}
	if !slices.ContainsFunc(e.Args, isNamed) {
		return e.Args
	}
	if def.Params == nil {
		fail("NAMED_PARAMETERS_NOT_SUPPORTED", "The function %s takes no arguments by name.", quote(name))
	}
	args := placeNamed(name, def.Params, e.Args)
	if at := slices.Index(args, nil); at >= def.Args.Min {
		refuse("leaving out the parameter %s of %s while giving a later one", quote(def.Params[at]), quote(name))
	} else if at >= 0 {
		fail("REQUIRED_PARAMETER_NOT_FOUND", "The call of %s lacks the parameter %s.", quote(name), quote(def.Params[at]))
	}
	return args
}

func isNamed(arg ast.Expr) bool { _, ok := arg.(*ast.NamedArg); return ok }

// placeNamed moves the arguments that have names, of which there is one at least, to their positions. It leaves nil in the gaps.
func placeNamed(name string, params []string, given []ast.Expr) []ast.Expr {
	first := slices.IndexFunc(given, isNamed)
	args := slices.Clone(given[:first])
	for _, arg := range given[first:] {
		named, ok := arg.(*ast.NamedArg)
		if !ok {
			fail("UNEXPECTED_POSITIONAL_ARGUMENT", "In the call of %s, an argument without a name follows one with a name.", quote(name))
		}
		at := slices.IndexFunc(params, func(param string) bool { return strings.EqualFold(param, named.Name) })
		switch {
		case at < 0:
			fail("UNRECOGNIZED_PARAMETER_NAME", "%s has no parameter %s, only %s.", quote(name), quote(named.Name), bracket(params))
		case at < first:
			fail("DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT.BOTH_POSITIONAL_AND_NAMED", "The parameter %s of %s is given twice.", quote(named.Name), quote(name))
		case at < len(args) && args[at] != nil:
			fail("DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT.DOUBLE_NAMED_ARGUMENT_REFERENCE", "The parameter %s of %s is given twice.", quote(named.Name), quote(name))
		}
		args = append(args, make([]ast.Expr, max(0, at+1-len(args)))...)
		args[at] = named.Value
	}
	return args
}

// arguments binds the arguments of a call. A lambda's value is complete once the call is bound.
func (b *binder) arguments(call *function.Call, exprs []ast.Expr) []value {
	var args []value
	for _, e := range exprs {
		switch e := e.(type) {
		case *ast.Star, *ast.Regex:
			args = append(args, b.list(e)...)
		case *ast.Lambda:
			if call.Lambdas == nil {
				call.Lambdas = map[int]function.LambdaArg{}
			}
			lambda, sql := b.lambda(e)
			call.Lambdas[len(args)] = lambda
			args = append(args, value{sql: sql})
		default:
			args = append(args, b.operand(e))
		}
	}
	if call.Lambdas != nil && !call.Def().Takes.Has(function.Lambdas) {
		fail("INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION", "The function %s takes no lambda.", quote(call.Name))
	}
	call.Args = exprsOf(args)
	call.ArgText = func(arg int) string { return args[arg].sql() }
	call.ArgNames = make([]string, len(args))
	for i, arg := range args {
		switch e := exprs[min(i, len(exprs)-1)].(type) {
		case *ast.Cast:
			if len(args) == len(exprs) {
				continue
			}
		case *ast.Extract:
			_, isField := arg.expr.(*plan.Field)
			if key, ok := e.Key.(*ast.Literal); ok && len(args) == len(exprs) && (isField || !e.ByClient) {
				arg.name, _ = key.Value.Value.(string)
			}
		}
		call.ArgNames[i] = arg.name
	}
	return args
}

func (b *binder) lambda(e *ast.Lambda) (arg function.LambdaArg, sql func() string) {
	var body value
	bind := func(params ...types.Field) (*plan.Lambda, error) {
		if len(params) != len(e.Params) {
			fail("INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH", "The lambda has %d parameters, and must have %d.", len(e.Params), len(params))
		}
		columns := make([]*plan.Column, len(params))
		for i, param := range params {
			if slices.ContainsFunc(e.Params[:i], func(name string) bool { return b.same(name, e.Params[i]) }) {
				fail("INVALID_LAMBDA_FUNCTION_CALL.DUPLICATE_ARG_NAMES", "The lambda has two parameters named %s.", quote(e.Params[i]))
			}
			columns[i] = plan.NewColumn(e.Params[i], param.Type, param.Nullable)
		}
		b.lambdas = append(b.lambdas, unqualified(columns))
		body = b.operand(e.Body)
		b.lambdas = b.lambdas[:len(b.lambdas)-1]
		return &plan.Lambda{Params: columns, Body: body.expr}, nil
	}
	return function.LambdaArg{Params: len(e.Params), Bind: bind}, func() string {
		return "lambdafunction(" + body.sql() + strings.Repeat(", namedlambdavariable()", len(e.Params)) + ")"
	}
}
