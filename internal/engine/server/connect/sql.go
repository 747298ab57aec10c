package connect

import (
	"vonk/internal/engine/plan"
	"vonk/internal/engine/server/command"
	pb "vonk/internal/engine/server/connect/sparkpb"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/syntax/sqlparse"
)

// sql binds a query, or runs a command and returns its rows.
func (c *converter) sql(r *pb.Relation) (rows *ast.Resolved, isQuery bool) {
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
	// Spark spells a parameter's value into the text, so a decimal has only its own digits.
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

func (c *converter) sqlRelation(r *pb.Relation) ast.Relation {
	rows, _ := c.sql(r)
	return new(*rows)
}

func (c *converter) execute(statement ast.Statement) *ast.Resolved {
	return must(command.Run(c.ctx, c.client.session, statement))
}

// sqlCommand serves spark.sql, and returns the relation that stands for its DataFrame from now on.
func (c *converter) sqlCommand(input *pb.Relation) *pb.Relation {
	rows, isQuery := c.sql(input)
	switch {
	case c.classic:
		return &pb.Relation{RelType: &pb.Relation_CachedRemoteRelation{CachedRemoteRelation: &pb.CachedRemoteRelation{RelationId: c.client.keep(rows)}}}
	case isQuery:
		return input
	}
	schema := plan.SchemaOf(rows.Plan.Output())
	data := must(newEncoder(schema, c.conf).Append(nil, rows.Plan.(*plan.Values).Rows))
	return &pb.Relation{RelType: &pb.Relation_LocalRelation{LocalRelation: &pb.LocalRelation{Data: data, Schema: new(schema.JSON())}}}
}
