package analyze

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

func (a *analyzer) table(r *ast.Table) *relation {
	name := r.Name
	if r.NameExpr != nil {
		name = a.identifier(r.NameExpr)
	}
	last := len(name) - 1
	alias := &ast.SubqueryAlias{Name: name[last], Qualifier: name[:last]}
	if c := a.findCTE(name[0]); c != nil && last == 0 {
		return a.alias(c.use(), alias)
	}
	found := must(a.session.Table(a.ctx, name, r.Options))
	a.surroundings = surroundings{at: a.at}
	if _, named := found.(*ast.SubqueryAlias); named {
		return a.relation(found)
	}
	return a.alias(a.relation(found), alias)
}

func (a *analyzer) alias(input *relation, r *ast.SubqueryAlias) *relation {
	if len(r.Columns) > 0 {
		if len(r.Columns) != len(input.fields) {
			condition := "ASSIGNMENT_ARITY_MISMATCH"
			switch r.Input.(type) {
			case *ast.Values:
				condition = "INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH"
			case *ast.TableFunction:
				condition = "NUM_TABLE_VALUE_ALIASES_MISMATCH"
			}
			fail(condition, "%s has %d columns, and is given %d names.", quote(r.Name), len(input.fields), len(r.Columns))
		}
		input = a.toDF(input, r.Columns)
	}
	qualifier := append(slices.Clip(r.Qualifier), cmp.Or(r.Name, "__auto_generated_subquery_name"))
	fields := lists.Map(input.fields, func(f field) field { f.qualifier = qualifier; return f })
	return &relation{node: input.node, name: qualifier, fields: fields, inputs: []*relation{input}}
}

func (a *analyzer) numbers(r *ast.Range) *relation {
	if r.Step == 0 {
		check(sparkerr.IllegalArgument.New("", "The step of a range cannot be 0."))
	}
	return newRelation(&plan.Range{At: a.at, Column: plan.NewColumn("id", types.Long, false), Start: r.Start, End: r.End, Step: r.Step, Partitions: r.Partitions})
}

// inlineTable binds VALUES.
func (a *analyzer) inlineTable(r *ast.Values) *relation {
	b := a.binder("VALUES")
	rows := make([][]plan.Expr, len(r.Rows))
	for i, row := range r.Rows {
		if len(row) != len(r.Rows[0]) {
			fail("INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH", "Row %d of VALUES has %d columns, and the first has %d.", i+1, len(row), len(r.Rows[0]))
		}
		rows[i] = lists.Map(row, func(e ast.Expr) plan.Expr {
			v := b.expr(e)
			if b.found != (contents{}) || plan.IsVolatile(v.expr) || len(plan.Free(v.expr)) > 0 {
				fail("INVALID_INLINE_TABLE.CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE", "%q in VALUES is not a constant.", v.sql())
			}
			return v.expr
		})
	}
	var columns []*plan.Column
	readsClock := false
	for col := range rows[0] {
		name := "col" + strconv.Itoa(col+1)
		if alias, ok := r.Rows[0][col].(*ast.Alias); ok {
			name = alias.Names[0]
		}
		cells := lists.Map(rows, func(row []plan.Expr) plan.Expr { return row[col] })
		t, ok := a.env.CommonTypeWithoutStrings(plan.TypesOf(cells)...)
		if !ok {
			fail("INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE", "The values in the column %s of VALUES have no common type.", quote(name))
		}
		columns = append(columns, plan.NewColumn(name, t, plan.AnyNullable(cells)))
		for _, row := range rows {
			row[col] = a.env.Cast(row[col], t)
			if plan.Any(row[col], isClock) {
				readsClock = true
			} else {
				row[col] = a.evaluate(row[col])
			}
		}
	}
	if readsClock { // The time is that of each query that reads these rows.
		return newRelation(&plan.Expand{At: a.at, Child: oneRow(), Columns: columns, Rows: rows, InOrder: true})
	}
	batch := &vector.Batch{Len: len(rows)}
	for col, column := range columns {
		values := lists.Map(rows, func(row []plan.Expr) any { return row[col].(*plan.Literal).Value })
		batch.Cols = append(batch.Cols, vector.FromValues(column.Type, values...))
	}
	return newRelation(&plan.Values{At: a.at, Columns: columns, Rows: batch})
}

func isClock(e plan.Expr) bool {
	call, ok := e.(*plan.Call)
	return ok && call.Fn.Properties.Has(kernel.ReadsClock)
}

func (a *analyzer) tableFunction(r *ast.TableFunction) *relation {
	name := strings.ToLower(r.Name)
	if fn := a.userFunction(name, r.Python); fn != nil {
		return a.pythonTable(fn, r.Args, nil)
	}
	if out := a.sqlTable(name, r.Args); out != nil {
		return out
	}
	if name == "range" {
		return a.rangeFunction(r.Args)
	}
	if def := function.Lookup(name); def == nil || def.Kind != function.GeneratorKind {
		fail("UNRESOLVABLE_TABLE_VALUED_FUNCTION", "vonk has no table function named %s.", quote(name))
	}
	call := a.binder("a table function").generator(ast.NewCall(name, r.Args...))
	return newRelation(a.generate(oneRow(), call, nil))
}

func (a *analyzer) rangeFunction(exprs []ast.Expr) *relation {
	call := &function.Call{Env: a.env, Name: "range", Args: exprsOf(lists.Map(exprs, a.binder("range").scalar))}
	if len(exprs) < 1 || len(exprs) > 4 {
		check(call.WrongCount("1 to 4 arguments"))
	}
	if call.Expect(types.Long) != nil {
		fail("UNEXPECTED_INPUT_TYPE", "The arguments of `range` must be integers.")
	}
	args := []int64{0, 0, 1, 0}
	for i, arg := range call.Args {
		literal := must(a.env.Fold(arg))
		if literal == nil || literal.Value == nil {
			fail("NON_FOLDABLE_ARGUMENT", "Argument %d of `range` must be a constant that is not NULL.", i+1)
		}
		args[i] = literal.Value.(int64)
	}
	if len(exprs) == 1 {
		args[0], args[1] = 0, args[0]
	}
	return a.numbers(&ast.Range{Start: args[0], End: args[1], Step: args[2], Partitions: int(args[3])})
}
