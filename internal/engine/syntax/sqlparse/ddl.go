package sqlparse

import (
	"fmt"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
)

const lackingObjects = "FUNCTION VARIABLE INDEX PROCEDURE MACRO ROLE MATERIALIZED STREAMING FLOW"

func (p *parser) create() ast.Statement {
	mode := ast.ErrorIfExists
	if p.accept("OR", "REPLACE") {
		mode = ast.Overwrite
	} else if p.acceptDatabase() {
		return p.createDatabase()
	}
	scope := ast.PermanentView
	if p.accept("GLOBAL") {
		p.expectAny("TEMPORARY", "TEMP")
		scope = ast.GlobalTempView
	} else if p.acceptAny("TEMPORARY", "TEMP") != "" {
		scope = ast.TempView
	}
	switch {
	case p.accept("VIEW"):
		return p.createView(&ast.CreateView{Scope: scope, Mode: mode})
	case scope == ast.TempView && p.accept("FUNCTION"):
		return p.createFunction(mode == ast.Overwrite)
	case p.at("FUNCTION"):
		panic(sparkerr.Unsupported("a lasting function; write CREATE TEMPORARY FUNCTION"))
	case scope != ast.PermanentView:
		panic(p.refuse("CREATE TEMPORARY", "TABLE "+lackingObjects, "VIEW"))
	case p.accept("TABLE"):
		return p.createTable(&ast.CreateTable{Mode: mode})
	case p.accept("EXTERNAL", "TABLE"):
		start := p.pos - 2
		create := p.createTable(&ast.CreateTable{Mode: mode})
		if create.Location == "" && create.Options["path"] == "" {
			panic(p.errorAt(start, "", "An external table needs a LOCATION"))
		}
		return create
	}
	panic(p.refuse("CREATE", lackingObjects, "TABLE, VIEW or DATABASE"))
}

// ifNotExists reads IF NOT EXISTS into the mode.
func (p *parser) ifNotExists(mode *ast.SaveMode) {
	if p.at("IF", "NOT") && *mode != ast.ErrorIfExists {
		panic(p.errorAt(p.pos, "PARSE_SYNTAX_ERROR", "Syntax error: IF NOT EXISTS does not go with REPLACE"))
	}
	if p.accept("IF", "NOT", "EXISTS") {
		*mode = ast.Ignore
	}
}

// clauses calls read, which reads one clause, until it finds none. No clause may come twice.
func (p *parser) clauses(read func()) {
	seen := map[string]bool{}
	for {
		start, word := p.pos, p.key()
		read()
		if p.pos == start {
			return
		}
		if seen[word] {
			panic(p.errorAt(start, "DUPLICATE_CLAUSES", "%s is given twice", word))
		}
		seen[word] = true
	}
}

func (p *parser) createDatabase() ast.Statement {
	create := &ast.CreateDatabase{IfNotExists: p.accept("IF", "NOT", "EXISTS"), Name: p.name()}
	p.clauses(func() {
		switch {
		case p.accept("COMMENT"):
			create.Comment = p.str()
		case p.accept("LOCATION"):
			create.Location = p.location()
		case p.accept("WITH"):
			p.expectAny("DBPROPERTIES", "PROPERTIES")
			create.Properties = p.properties()
		}
	})
	return create
}

func (p *parser) location() string {
	location := p.str()
	if strings.TrimSpace(location) == "" {
		panic(p.errorAt(p.pos-1, "INVALID_EMPTY_LOCATION", "A location cannot be empty"))
	}
	return location
}

func (p *parser) createView(create *ast.CreateView) ast.Statement {
	p.ifNotExists(&create.Mode)
	create.Name = p.name()
	if p.at("(") {
		create.Columns = tuple(p, func() ast.ColumnDef {
			if after := p.peek(1); endsItem(after) || after.key == "COMMENT" {
				return p.columnOptions(ast.ColumnDef{Name: p.declaredName()})
			}
			return p.columnDef()
		})
	}
	if create.Scope != ast.PermanentView && p.accept("USING") {
		return p.viewOfFiles(create)
	}
	p.clauses(func() {
		switch {
		case p.accept("COMMENT"):
			create.Comment = p.str()
		case p.accept("TBLPROPERTIES"):
			create.Properties = p.properties()
		case p.accept("WITH", "SCHEMA") && !p.accept("COMPENSATION"):
			panic(p.refuse("views WITH SCHEMA", "BINDING EVOLUTION TYPE", "COMPENSATION"))
		}
	})
	for _, column := range create.Columns {
		if column.Type != nil {
			panic(p.unexpected("USING, because the columns have types"))
		}
	}
	return p.viewQuery(create)
}

func (p *parser) viewQuery(create *ast.CreateView) ast.Statement {
	p.expect("AS")
	start := p.pos
	create.Query = p.query()
	// With the values of its parameters gone, the text would no longer mean the query.
	if !p.named && p.positional == 0 {
		create.Text = p.since(start)
	}
	return create
}

// viewOfFiles reads the rest of CREATE TEMPORARY VIEW v USING csv OPTIONS (path '...').
func (p *parser) viewOfFiles(create *ast.CreateView) ast.Statement {
	read := &ast.Read{Format: strings.Join(p.name(), ".")}
	if p.accept("OPTIONS") {
		read.Options = p.properties()
	}
	for key, value := range read.Options {
		if strings.EqualFold(key, "path") {
			read.Paths = []string{value}
			delete(read.Options, key)
		}
	}
	var fields []types.Field
	for _, column := range create.Columns {
		if column.Type == nil {
			panic(p.errorAt(p.pos-1, "PARSE_SYNTAX_ERROR", "Syntax error: the column %s needs a type", column.Name))
		}
		field := types.Field{Name: column.Name, Type: column.Type, Nullable: true}
		if column.Sized != "" {
			field.Metadata = fmt.Sprintf(`{"__CHAR_VARCHAR_TYPE_STRING":%q}`, column.Sized)
		}
		fields = append(fields, field)
		read.Schema = types.Struct(fields...)
	}
	create.Query, create.Columns = read, nil
	return create
}

func (p *parser) createTable(create *ast.CreateTable) *ast.CreateTable {
	p.ifNotExists(&create.Mode)
	create.Name = p.name()
	if p.accept("LIKE") {
		create.Like = p.name()
	} else if p.at("(") && !p.atQuery(1) {
		create.Columns = tuple(p, p.columnDef)
	}
	p.clauses(func() { p.tableClause(create) })
	start := p.pos
	if create.Like == nil && (p.accept("AS") || !endsItem(p.peek(0))) {
		create.Query = p.query()
		if create.Columns != nil {
			panic(p.errorAt(start, "", "A table takes its columns from a list or from a query, not from both"))
		}
	}
	return create
}

func (p *parser) tableClause(create *ast.CreateTable) {
	switch {
	case p.accept("USING"):
		create.Format = strings.Join(p.name(), ".")
	case p.accept("STORED", "AS", "PARQUET"):
		create.Format, create.Hive = "parquet", true
	case p.accept("OPTIONS"):
		create.Options = p.properties()
	case p.accept("TBLPROPERTIES"):
		create.Properties = p.properties()
	case p.accept("LOCATION"):
		create.Location = p.location()
	case p.accept("COMMENT"):
		create.Comment = p.str()
	case p.accept("PARTITIONED", "BY"):
		create.PartitionBy = tuple(p, func() string {
			if p.peek(1).key == "(" {
				panic(sparkerr.Unsupported("partitioning by the transform %s", p.identifier()))
			}
			if endsItem(p.peek(1)) {
				return p.identifier()
			}
			column := p.columnDef()
			create.Columns = append(create.Columns, column)
			return column.Name
		})
	case p.accept("CLUSTERED", "BY"):
		create.BucketBy = p.nameList()
		if p.accept("SORTED", "BY") {
			create.SortBy = tuple(p, func() string {
				defer p.accept("ASC")
				return p.identifier()
			})
		}
		p.expect("INTO")
		create.Buckets = p.integer()
		p.expect("BUCKETS")
	case p.at("STORED") || p.at("ROW", "FORMAT") || p.at("SKEWED"):
		panic(sparkerr.Unsupported("Hive's storage clauses (%s %s); write USING and a format", p.key(), p.peek(1).key))
	case p.at("CLUSTER", "BY"):
		panic(sparkerr.Unsupported("tables with CLUSTER BY"))
	}
}

func (p *parser) columnDef() ast.ColumnDef {
	if p.at("PRIMARY", "KEY") || p.at("FOREIGN", "KEY") || p.at("CHECK", "(") || p.at("UNIQUE", "(") {
		panic(sparkerr.Unsupported("%s constraints", p.key()))
	}
	column := ast.ColumnDef{Name: p.declaredName()}
	word, length := p.key(), p.source(p.peek(2))
	p.sizedString = false
	column.Type = p.dataType()
	switch {
	case !p.sizedString:
	case column.Type.IsNested():
		panic(sparkerr.Unsupported("CHAR or VARCHAR inside the type of the column %s; write STRING", column.Name))
	case word == "VARCHAR":
		column.Sized = "varchar(" + length + ")"
	default:
		column.Sized = "char(" + length + ")"
	}
	return p.columnOptions(column)
}

func (p *parser) columnOptions(column ast.ColumnDef) ast.ColumnDef {
	p.clauses(func() {
		switch {
		case p.accept("NOT", "NULL"):
			column.NotNull = true
		case p.accept("COMMENT"):
			column.Comment = new(p.str())
		case p.accept("DEFAULT"):
			column.Default = p.exprText()
		case setOf("GENERATED PRIMARY UNIQUE REFERENCES CHECK CONSTRAINT FIRST AFTER")[p.key()]:
			panic(sparkerr.Unsupported("%s in the definition of a column", p.key()))
		}
	})
	return column
}

func (p *parser) exprText() string {
	start := p.pos
	p.expr()
	return p.since(start)
}

func (p *parser) properties() map[string]string {
	properties := map[string]string{}
	tuple(p, func() string {
		start, key := p.pos, p.propertyKey()
		if _, twice := properties[key]; twice {
			panic(p.errorAt(start, "DUPLICATE_KEY", "The key %s is given twice", key))
		}
		p.accept("=")
		properties[key] = p.propertyValue()
		return key
	})
	return properties
}

func (p *parser) propertyKey() string {
	if p.kind() != tokString {
		return strings.Join(p.name(), ".")
	}
	// One literal only: in OPTIONS ('key' 'value') the second is no part of the first.
	var key strings.Builder
	quoted := strings.TrimLeft(p.source(p.next()), "rR")
	unescape(&key, quoted[1:len(quoted)-1], quoted[0])
	return key.String()
}

func (p *parser) propertyValue() string {
	start := p.pos
	if word := p.acceptAny("TRUE", "FALSE"); word != "" {
		return strings.ToLower(word)
	}
	if p.kind() == tokNumber || (p.at("-") && p.peek(1).kind == tokNumber) {
		p.number()
		return p.since(start)
	}
	return p.str()
}

// partition reads PARTITION (a = 1, b), or returns nil.
func (p *parser) partition() []ast.PartitionValue {
	if !p.accept("PARTITION") {
		return nil
	}
	return tuple(p, func() ast.PartitionValue {
		value := ast.PartitionValue{Column: p.identifier()}
		if p.accept("=") {
			start := p.pos
			value.Value = p.primary()
			if !isLiteral(value.Value) {
				panic(p.errorAt(start, "PARSE_SYNTAX_ERROR", "Syntax error: the value of a partition is a literal"))
			}
		}
		return value
	})
}

func isLiteral(expr ast.Expr) bool {
	_, ok := expr.(*ast.Literal)
	return ok
}

func (p *parser) insert(with *ast.With) ast.Statement {
	insert := &ast.Insert{Overwrite: p.expectAny("INTO", "OVERWRITE") == "OVERWRITE"}
	if insert.Overwrite && (p.accept("LOCAL", "DIRECTORY") || p.accept("DIRECTORY")) {
		return p.insertDirectory(with)
	}
	p.accept("TABLE")
	insert.Table = p.name()
	if p.at("WITH", "(") {
		p.next()
		insert.Options = p.properties()
	}
	insert.Partition = p.partition()
	switch {
	case p.at("IF", "NOT", "EXISTS"), p.at("REPLACE", "WHERE"):
		panic(sparkerr.Unsupported("INSERT with IF NOT EXISTS or REPLACE WHERE"))
	case p.accept("BY", "NAME"):
		insert.ByName = true
	case p.at("(") && !p.atQuery(1):
		insert.Columns = p.nameList()
	}
	insert.Query = within(with, p.query())
	return insert
}

func (p *parser) insertDirectory(with *ast.With) ast.Statement {
	save := &ast.Save{Mode: ast.Overwrite}
	if p.atString() {
		save.Path = p.location()
	}
	if !p.accept("USING") {
		panic(sparkerr.Unsupported("INSERT OVERWRITE DIRECTORY in Hive's formats; write USING and a format"))
	}
	save.Format = strings.Join(p.name(), ".")
	if p.accept("OPTIONS") {
		save.Options = p.properties()
	}
	save.Query = within(with, p.query())
	return save
}

func (p *parser) drop() ast.Statement {
	if p.acceptDatabase() {
		return &ast.DropDatabase{IfExists: p.accept("IF", "EXISTS"), Name: p.name(), Cascade: p.acceptAny("CASCADE", "RESTRICT") == "CASCADE"}
	}
	word := p.acceptAny("TABLE", "VIEW")
	if word == "" {
		if p.acceptAny("TEMPORARY", "TEMP") != "" {
			if kind := p.acceptAny("FUNCTION", "VARIABLE", "VAR"); kind != "" {
				return &ast.DropTemporary{Function: kind == "FUNCTION", IfExists: p.accept("IF", "EXISTS"), Name: p.name()}
			}
		}
		panic(p.refuse("DROP", lackingObjects, "TABLE, VIEW or DATABASE"))
	}
	drop := &ast.DropTable{View: word == "VIEW", IfExists: p.accept("IF", "EXISTS"), Name: p.name()}
	p.accept("PURGE") // There is no trash to skip.
	return drop
}
