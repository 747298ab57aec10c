package analyze

import (
	"context"
	"slices"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

// A call of a SQL function becomes its body, with the arguments in the places of the parameters. A few
// functions that each use another twice would make that immense, so it is bounded.
const (
	maxInlinedCalls = 20_000
	maxInlinedTerms = 100_000
)

// CheckFunction binds the body of a SQL function.
func CheckFunction(ctx context.Context, session Session, fn *ast.SQLFunction) (err error) {
	defer catch(&err)
	a := newAnalyzer(ctx, session)
	for _, param := range fn.Params {
		if param.Default != nil {
			a.castTo(a.binder("a default").scalar(param.Default).expr, param.Type)
		}
	}
	a.inFunction(fn, session, func(b *binder) {
		if fn.Query != nil {
			b.tableBody(fn)
		} else {
			b.scalarBody(fn)
		}
	})
	return nil
}

func (a *analyzer) castTo(e plan.Expr, t *types.Type) plan.Expr {
	if t == nil {
		return e
	}
	return must(a.env.WrittenCast(e, t, a.env.CastMode()))
}

// inFunction runs bind with a binder that sees a function's parameters and nothing of its caller.
func (a *analyzer) inFunction(fn *ast.SQLFunction, session Session, bind func(*binder)) []*plan.Column {
	a.inlinedCalls++
	if a.inlinedCalls > maxInlinedCalls {
		refuse("more than %d calls of SQL functions in one query, with those inside them", maxInlinedCalls)
	}

	caller := *a
	defer func() {
		a.session = caller.session
		a.env = caller.env
		a.surroundings = caller.surroundings
	}()
	a.session = session
	a.env = session.Env()
	a.surroundings = surroundings{at: a.at}

	params := &relation{
		node: oneRow(),
		fields: lists.Map(fn.Params, func(param ast.Param) field {
			return field{Column: plan.NewColumn(param.Name, param.Type, true), qualifier: []string{fn.Name}}
		}),
	}
	bind(a.binder("the body of "+quote(fn.Name), params))
	return params.columns()
}

func (b *binder) scalarBody(fn *ast.SQLFunction) plan.Expr {
	return b.castTo(b.scalar(fn.Body).expr, fn.Returns)
}

func (b *binder) tableBody(fn *ast.SQLFunction) plan.Node {
	query := b.nested(fn.Query)
	if fn.Returns == nil {
		return query.node
	}
	if len(fn.Returns.Fields) != len(query.fields) {
		fail("USER_DEFINED_FUNCTIONS.RETURN_COLUMN_COUNT_MISMATCH",
			"The function %s declares %d return columns, but its query gives %d.",
			quote(fn.Name), len(fn.Returns.Fields), len(query.fields))
	}
	node := &plan.Project{At: b.at, Child: query.node}
	for i, declared := range fn.Returns.Fields {
		node.Items = append(node.Items, plan.Define(declared.Name, b.castTo(query.fields[i].Column, declared.Type)))
	}
	return node
}

// sqlArguments binds a value for each parameter. It also returns those that the call's name shows.
func (b *binder) sqlArguments(fn *ast.SQLFunction, given []ast.Expr) (all, shown []value) {
	names := lists.Map(fn.Params, func(param ast.Param) string { return param.Name })
	byName := slices.ContainsFunc(given, isNamed)
	if byName {
		given = placeNamed(fn.Name, names, given)
	}
	tooFew := !byName && len(given) < len(fn.Params) && fn.Params[len(given)].Default == nil
	if tooFew || len(given) > len(fn.Params) {
		fail("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
			"The function %s requires the parameters %s, but it was given %d arguments.", quote(fn.Name), bracket(names), len(given))
	}
	for i, param := range fn.Params {
		switch {
		case i < len(given) && given[i] != nil:
			all = append(all, b.operand(given[i]))
		case param.Default == nil:
			failMissingParameter(fn.Name, param.Name)
		default:
			all = append(all, b.binder("a default").scalar(param.Default))
		}
	}
	if byName {
		return all, all
	}
	return all, all[:len(given)]
}

// argumentsByParam returns what stands for each parameter.
func (a *analyzer) argumentsByParam(params []*plan.Column, args []value) map[plan.ColumnID]plan.Expr {
	with := map[plan.ColumnID]plan.Expr{}
	for i, param := range params {
		with[param.ID] = a.castTo(args[i].expr, param.Type)
	}
	return with
}

// sqlCall binds a call of a SQL function, if the session has one of that name that gives a value.
func (b *binder) sqlCall(name string, e *ast.Call) (value, bool) {
	fn, session, err := b.session.SQLFunction(name)
	check(err)
	if fn == nil || fn.Body == nil {
		return value{}, false
	}
	checkModifiers(name, &function.Def{Name: name}, e)
	before := b.calls
	args, shown := b.sqlArguments(fn, e.Args)
	var body plan.Expr
	params := b.inFunction(fn, session, func(inner *binder) { body = inner.scalarBody(fn) })

	queries := plan.Any(body, func(e plan.Expr) bool { _, ok := e.(*plan.Subquery); return ok })
	if queries && (b.calls != before || len(b.lambdas) > 0) {
		refuse("the function %s, which contains a subquery, in a lambda or on an aggregate or a window", quote(name))
	}
	for i, param := range params {
		if plan.IsVolatile(args[i].expr) && (queries || mayReadTwice(body, param)) {
			refuse("a random argument that the function %s reads more than once; compute it in a column first", quote(name))
		}
	}

	body = plan.Substitute(body, b.argumentsByParam(params, args))
	terms := 0
	if plan.Any(body, func(plan.Expr) bool { terms++; return terms > maxInlinedTerms }) {
		refuse("a call of %s that expands to more than %d terms", quote(name), maxInlinedTerms)
	}
	return value{expr: body, sql: callSQL(fn.Name, shown)}, true
}

// mayReadTwice reports whether a body reads a parameter twice, or has a lambda, which may read it for each element.
func mayReadTwice(body plan.Expr, param *plan.Column) bool {
	reads := 0
	return plan.Any(body, func(e plan.Expr) bool {
		if col, ok := e.(*plan.Column); ok && col.ID == param.ID {
			reads++
		}
		_, isLambda := e.(*plan.Lambda)
		return reads > 1 || isLambda
	})
}

// sqlTable binds a call of a SQL table function, or returns nil if the session has none of that name.
func (a *analyzer) sqlTable(name string, given []ast.Expr) *relation {
	fn, session, err := a.session.SQLFunction(name)
	check(err)
	if fn == nil || fn.Query == nil {
		return nil
	}
	b := a.binder("the arguments of a table function")
	args, _ := b.sqlArguments(fn, given)
	for _, arg := range args {
		b.forbid(callCounts{}, arg)
		if plan.IsVolatile(arg.expr) {
			refuse("a random argument of the table function %s", quote(name))
		}
	}
	var body plan.Node
	params := a.inFunction(fn, session, func(inner *binder) { body = inner.tableBody(fn) })
	out := newRelation(plan.Substitute(body, a.argumentsByParam(params, args)))
	for i := range out.fields {
		out.fields[i].qualifier = []string{fn.Name}
	}
	return out
}
