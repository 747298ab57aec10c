package sqlparse

import (
	"strings"

	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
)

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
