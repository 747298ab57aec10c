package sqlparse

import (
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
)

// container reads FROM or IN and a name, or returns nil.
func (p *parser) container() []string {
	if p.acceptAny("FROM", "IN") == "" {
		return nil
	}
	return p.name()
}

var listings = map[string]ast.ShowKind{
	"CATALOGS": ast.ShowCatalogs, "DATABASES": ast.ShowDatabases, "SCHEMAS": ast.ShowDatabases, "NAMESPACES": ast.ShowDatabases,
	"TABLES": ast.ShowTables, "VIEWS": ast.ShowViews, "FUNCTIONS": ast.ShowFunctions,
}

func (p *parser) show() ast.Statement {
	show := &ast.Show{}
	kind, isListing := listings[p.key()]
	switch {
	case isListing:
		p.next()
		show.Kind = kind
	case p.accept("ALL", "FUNCTIONS"):
		show.Kind = ast.ShowFunctions
	case p.accept("USER", "FUNCTIONS"):
		show.Kind = ast.ShowUserFunctions
	case p.accept("SYSTEM", "FUNCTIONS"):
		show.Kind = ast.ShowSystemFunctions
	case p.accept("TABLE", "EXTENDED"):
		show.Kind = ast.ShowTablesExtended
	case p.accept("CURRENT"):
		p.expectAny("NAMESPACE", "DATABASE", "SCHEMA")
		return &ast.Show{Kind: ast.ShowCurrent}
	case p.accept("CREATE", "TABLE"):
		return &ast.Show{Kind: ast.ShowCreateTable, Name: p.name()}
	case p.accept("PARTITIONS"):
		return &ast.Show{Kind: ast.ShowPartitions, Name: p.name(), Partition: p.partition()}
	case p.accept("COLUMNS"):
		p.expectAny("FROM", "IN")
		table := p.name()
		return &ast.Show{Kind: ast.ShowColumns, Name: append(p.container(), table...)}
	case p.accept("TBLPROPERTIES"):
		show = &ast.Show{Kind: ast.ShowProperties, Name: p.name()}
		if p.at("(") {
			show.Pattern = new(enclosed(p, p.propertyKey))
		}
		return show
	default:
		panic(p.refuse("SHOW", "PROCEDURES COLLATIONS ROLES GRANT LOCKS INDEXES", "what to show, such as TABLES"))
	}
	show.Name = p.container()
	if p.accept("LIKE") || !endsItem(p.peek(0)) {
		show.Pattern = new(p.nameOrString())
	}
	return show
}

func (p *parser) describe() ast.Statement {
	describe := &ast.DescribeObject{}
	// Each of these words is a table's name when nothing follows it.
	word := func(keys ...string) bool {
		return !endsItem(p.peek(1)) && p.peek(1).key != "." && p.acceptAny(keys...) != ""
	}
	switch {
	case word("DATABASE", "SCHEMA", "NAMESPACE"):
		describe.Kind = ast.DescribeDatabase
	case word("FUNCTION"):
		describe.Kind = ast.DescribeFunction
	case word("HISTORY", "DETAIL", "PROCEDURE"):
		panic(sparkerr.Unsupported("DESCRIBE %s", p.tokens[p.pos-1].key))
	case word("TABLE"):
	case word("QUERY") || p.at("(") || p.atQuery(0):
		return &ast.DescribeObject{Kind: ast.DescribeQuery, Query: p.query()}
	}
	describe.Extended = word("EXTENDED", "FORMATTED")
	if describe.Kind == ast.DescribeFunction && p.kind() == tokSymbol {
		describe.Name = []string{p.next().key}
		return describe
	}
	describe.Name = p.name()
	switch {
	case p.at("PARTITION", "("):
		panic(sparkerr.Unsupported("DESCRIBE of a partition"))
	case p.at("AS", "JSON"):
		panic(sparkerr.Unsupported("DESCRIBE ... AS JSON"))
	case describe.Kind == ast.DescribeTable && isName(p.peek(0)):
		describe.Column = p.identifier()
	}
	return describe
}
