package analyze

import (
	"slices"
	"strings"

	"vonk/internal/engine/ast"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/types"
)

// userFunction returns the function that came with a call, or the one registered under its name.
func (a *analyzer) userFunction(name string, inline *ast.PythonFunction) *ast.PythonFunction {
	if inline != nil {
		return inline
	}
	return a.session.Function(name)
}

func (a *analyzer) python(fn *ast.PythonFunction) Python {
	python := a.session.Python()
	if python == nil {
		refuse("the Python function %s in a session without Python", quote(fn.Name))
	}
	return python
}

func isPython(e plan.Expr) bool {
	call, ok := e.(*plan.Call)
	return ok && call.Fn.Python != ""
}

// aggregates reports whether PySpark's evaluation type is that of a grouped aggregate.
func aggregates(fn *ast.PythonFunction) bool {
	const pandasAggregate, arrowAggregate = 202, 252
	return fn.EvalType == pandasAggregate || fn.EvalType == arrowAggregate
}

func (b *binder) pythonCall(fn *ast.PythonFunction, e *ast.Call, windowed bool) value {
	if e.Distinct || e.Filter != nil || e.Within != nil || e.Nulls == ast.IgnoreNulls {
		fail("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", "The Python function %s takes no DISTINCT, FILTER, WITHIN GROUP or IGNORE NULLS.", quote(fn.Name))
	}
	if len(b.lambdas) > 0 {
		fail("UNSUPPORTED_FEATURE.LAMBDA_FUNCTION_WITH_PYTHON_UDF", "The Python function %s cannot be called inside a lambda.", quote(fn.Name))
	}
	if aggregates(fn) && !windowed {
		defer b.enterAggregate(fn.Name)()
	}
	args, keywords := b.pythonArguments(fn, e.Args, b.operands)
	return value{expr: must(b.python(fn).Call(fn, exprsOf(args), keywords)), sql: func() string { return fn.Name + "(" + strings.Join(sqlOf(args), ", ") + ")" }}
}

// pythonArguments binds the arguments of a call, and gives the keyword of each, or "".
func (b *binder) pythonArguments(fn *ast.PythonFunction, exprs []ast.Expr, bind func(ast.Expr) []value) (args []value, keywords []string) {
	for _, arg := range exprs {
		named, ok := arg.(*ast.NamedArg)
		if !ok {
			values := bind(arg)
			args, keywords = append(args, values...), append(keywords, make([]string, len(values))...)
			continue
		}
		values := bind(named.Value)
		if len(values) != 1 {
			fail("INVALID_USAGE_OF_STAR_OR_REGEX", "The argument %s of %s cannot be a star.", quote(named.Name), quote(fn.Name))
		}
		args = append(args, value{expr: values[0].expr, sql: func() string { return named.Name + " => " + values[0].sql() }})
		keywords = append(keywords, named.Name)
	}
	return args, keywords
}

// operands binds an argument that may be a star.
func (b *binder) operands(e ast.Expr) []value {
	if _, ok := e.(*ast.Star); ok {
		return b.list(e)
	}
	return []value{b.operand(e)}
}

// pythonTable binds a call of a Python table function in FROM. In a lateral join it runs for each
// row of left, whose columns then come first.
func (a *analyzer) pythonTable(fn *ast.PythonFunction, exprs []ast.Expr, left *relation) *relation {
	var call TableCall
	b := a.binder("a table function")
	if left != nil {
		b.from, call.Lateral = []*relation{left}, true
	}
	args, keywords := b.pythonArguments(fn, exprs, func(e ast.Expr) []value {
		table, ok := e.(*ast.Subquery)
		if !ok || table.Kind != ast.TableSubquery {
			v := b.scalar(e)
			if literal, err := a.env.Fold(v.expr); literal != nil && err == nil {
				v.expr = literal
			}
			return []value{v}
		}
		if call.Input != nil {
			fail("TABLE_VALUED_FUNCTION_TOO_MANY_TABLE_ARGUMENTS", "%s has more than one table as an argument.", quote(fn.Name))
		}
		if left != nil {
			refuse("a table as an argument of %s in a lateral join", quote(fn.Name))
		}
		input := a.relation(table.Query)
		keys := a.binder("a table argument", input)
		call.Input, call.SinglePartition, call.PartitionBy = input.node, table.SinglePartition, exprsOf(each(table.PartitionBy, keys.scalar))
		call.OrderBy, _ = keys.sortKeys(table.OrderBy)
		return []value{{}}
	})
	if call.Args, call.Names = exprsOf(args), keywords; left != nil {
		call.Input = left.node
		if len(b.missing) > 0 {
			refuse("a merged key of a USING join as an argument of %s", quote(fn.Name))
		}
	}
	return newRelation(must(a.python(fn).TableFunction(a.ctx, fn, call)))
}

// lateralPython binds a lateral join whose right side is a call of a Python table function, or
// returns nil if it is not.
func (a *analyzer) lateralPython(r *ast.Join, left *relation) *relation {
	right := r.Right
	alias, aliased := right.(*ast.SubqueryAlias)
	if aliased {
		right = alias.Input
	}
	call, ok := right.(*ast.TableFunction)
	if !ok {
		return nil
	}
	fn := a.userFunction(strings.ToLower(call.Name), call.Python)
	if fn == nil {
		return nil
	}
	if r.Type == ast.LeftJoin || r.Natural || len(r.Using) > 0 {
		refuse("an outer, NATURAL or USING lateral join with the Python table function %s", quote(fn.Name))
	}
	both, n := a.pythonTable(fn, call.Args, left), len(left.fields)
	results := &relation{node: both.node, fields: slices.Clip(both.fields[n:]), id: call.Rel}
	if aliased {
		results = a.alias(results, alias)
	}
	out := &relation{inputs: []*relation{left, results}}
	items := plan.Pass(both.columns())
	for i, f := range slices.Concat(left.fields, results.fields) {
		if i < n {
			f.Column, f.copyOf = both.fields[i].Column, 0
		}
		items[i].Column, out.fields = f.Column, append(out.fields, f)
	}
	out.node = &plan.Project{At: a.at, Child: both.node, Items: items}
	if out.renaming(left.columns(), both.columns()); r.Condition != nil {
		return a.filter(out, r.Condition)
	}
	return out
}

func (a *analyzer) mapPartitions(r *ast.MapPartitions) *relation {
	input := a.relation(r.Input)
	fn := must(a.python(r.Function).Transform(r.Function, plan.SchemaOf(input.columns())))
	return newRelation(&plan.MapPartitions{At: a.at, Child: input.node, Fn: fn, Columns: plan.NewColumns(r.Function.ReturnType)})
}

// mapGroups binds applyInPandas and its like, with a list of keys for each input.
func (a *analyzer) mapGroups(fn *ast.PythonFunction, inputs []ast.Relation, keys ...[]ast.Expr) *relation {
	node := &plan.MapGroups{At: a.at, Columns: plan.NewColumns(fn.ReturnType)}
	var schemas []*types.Type
	var key []types.Field
	for side, r := range inputs {
		input := a.relation(r)
		values := each(keys[side], a.binder("groupBy", input).scalar)
		if side > 0 && len(values) != len(key) {
			check(sparkerr.IllegalArgument.New("", "The sides of a cogroup must have the same number of keys, and have %d and %d.", len(key), len(values)))
		}
		for i, v := range values {
			requireGroupable(v)
			if side == 0 {
				key = append(key, types.Field{Name: v.label(), Type: v.dataType(), Nullable: true})
				continue
			}
			common, ok := a.env.CommonType(key[i].Type, v.dataType())
			if !ok {
				fail("DATATYPE_MISMATCH.DATA_DIFF_TYPES", "Key %d of a cogroup is %s on one side and %s on the other.", i+1, key[i].Type.SQL(), v.dataType().SQL())
			}
			key[i].Type = common
		}
		node.Inputs, node.Keys = append(node.Inputs, input.node), append(node.Keys, exprsOf(values))
		schemas = append(schemas, plan.SchemaOf(input.columns()))
	}
	for _, exprs := range node.Keys {
		for i, e := range exprs {
			exprs[i] = a.env.Cast(e, key[i].Type)
		}
	}
	node.Fn = must(a.python(fn).GroupTransform(fn, types.Struct(key...), schemas))
	return newRelation(node)
}
