package analyze

import (
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	"vonk/internal/lists"
)

// value is a bound expression.
type value struct {
	expr plan.Expr
	// sql returns its text inside the name of a column. Few are ever needed, so it is computed on demand.
	sql func() string
	// name is what a column of this value is called, if named. Otherwise that is its sql.
	name      string
	named     bool
	aliased   bool     // the name is one that the user gave
	names     []string // of a generator's columns
	metadata  string
	qualifier []string
}

// label returns the name of a column that holds the value.
func (v value) label() string {
	if v.named {
		return v.name
	}
	return v.sql()
}

func (v value) dataType() *types.Type { return v.expr.DataType() }

func fixedSQL(text string) func() string { return func() string { return text } }

func exprsOf(values []value) []plan.Expr {
	return lists.Map(values, func(v value) plan.Expr { return v.expr })
}

func sqlOf(values []value) []string {
	return lists.Map(values, func(v value) string { return v.sql() })
}

// callSQL returns the sql of name(args).
func callSQL(name string, args []value) func() string {
	return func() string { return name + "(" + strings.Join(sqlOf(args), ", ") + ")" }
}

func (f field) value() value {
	return value{expr: f.Column, sql: fixedSQL(f.Name), name: f.Name, named: true, metadata: f.Metadata, qualifier: f.qualifier}
}

// as gives the value a name.
func (v value) as(name string) value {
	v.name = name
	v.named = true
	v.aliased = true
	v.qualifier = nil
	return v
}

func isLiteral(e plan.Expr) bool { _, ok := e.(*plan.Literal); return ok }

func isGenerator(e plan.Expr) bool { _, ok := e.(*plan.GeneratorCall); return ok }

func isColumn(e plan.Expr) bool { _, ok := e.(*plan.Column); return ok }

func isAggregate(e plan.Expr) bool { _, ok := e.(*plan.AggregateCall); return ok }
