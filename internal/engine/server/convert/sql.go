package convert

import (
	"vonk/internal/engine/plan"
	"vonk/internal/engine/server/command"
	pb "vonk/internal/engine/server/connect/sparkpb"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/syntax/sqlparse"
)

// sql binds a query, or runs a command and returns its rows.
func (c *Converter) sql(r *pb.Relation) (rows *ast.Resolved, isQuery bool) {
	if with := r.GetWithRelations(); with != nil {
		// spark.sql("... {df}", df=df) names each DataFrame as a view that lasts for the statement.
		for _, reference := range with.GetReferences() {
			converted := c.relation(reference)
			c.references[reference.GetCommon().GetPlanId()] = converted
			if alias, ok := converted.(*ast.SubqueryAlias); ok {
				name := []string{alias.Name}
				c.execute(&ast.CreateView{Name: name, Scope: ast.TempView, Mode: ast.Overwrite, Query: alias.Input})
				defer c.execute(&ast.DropTable{Name: name, View: true, IfExists: true})
			}
		}
		r = with.GetRoot()
	}
	text := r.GetSql()
	// Spark writes a parameter's value into the text, so a decimal has only its own digits.
	arguments := *c
	arguments.narrowsDecimals = true
	params := sqlparse.Params{Named: map[string]ast.Expr{}, Positional: arguments.exprs(text.GetPosArguments())}
	for name, value := range text.GetNamedArguments() {
		params.Named[name] = arguments.expr(value)
	}
	statement := must(sqlparse.Statement(text.GetQuery(), c.conf, params))
	query, isQuery := statement.(*ast.Query)
	if isQuery {
		query.Relation.Common().Source = r.GetCommon().GetOrigin().GetPythonOrigin().GetCallSite()
	}
	rows = c.execute(statement)
	_, computed := rows.Plan.(*plan.Values)
	return rows, isQuery || !computed
}

func (c *Converter) sqlRelation(r *pb.Relation) ast.Relation {
	rows, _ := c.sql(r)
	return new(*rows)
}

func (c *Converter) execute(statement ast.Statement) *ast.Resolved {
	return must(command.Run(c.ctx, c.session, statement))
}
