package command

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"vonk/internal/engine/function"
	"vonk/internal/engine/run/redaction"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/syntax/ast"
)

// matches reports whether a name suits a pattern of SHOW: regular expressions with | between them,
// in which * is any text. Every name suits no pattern.
func matches(pattern *string) func(name string) bool {
	if pattern == nil {
		return func(string) bool { return true }
	}
	var choices []*regexp.Regexp
	for choice := range strings.SplitSeq(strings.TrimSpace(*pattern), "|") {
		if re, err := regexp.Compile("(?i)^(?:" + strings.ReplaceAll(choice, "*", ".*") + ")$"); err == nil {
			choices = append(choices, re)
		}
	}
	return func(name string) bool {
		return slices.ContainsFunc(choices, func(re *regexp.Regexp) bool { return re.MatchString(name) })
	}
}

// listing returns the names that suit a pattern as a relation of one column.
func listing(column string, names []string, pattern *string) *ast.Resolved {
	var rows [][]any
	suits := matches(pattern)
	for _, name := range names {
		if suits(name) {
			rows = append(rows, []any{name})
		}
	}
	return session.Rows(heading(column), rows...)
}

func (r runner) show(show *ast.Show) (*ast.Resolved, error) {
	switch show.Kind {
	case ast.ShowCatalogs:
		return listing("catalog", []string{catalog.Name}, show.Pattern), nil
	case ast.ShowCurrent:
		return session.Rows(heading("catalog", "namespace"), []any{catalog.Name, r.Database()}), nil
	case ast.ShowDatabases:
		c, err := r.Catalog(r.ctx)
		if err != nil {
			return nil, err
		}
		names, err := c.Databases(r.ctx)
		return listing("namespace", names, show.Pattern), err
	case ast.ShowFunctions, ast.ShowUserFunctions, ast.ShowSystemFunctions:
		return listing("function", r.functionNames(show.Kind), show.Pattern), nil
	case ast.ShowTables, ast.ShowTablesExtended, ast.ShowViews:
		return r.showTables(show)
	}
	t, err := r.lookUp(show.Name)
	if err != nil {
		return nil, err
	}
	switch show.Kind {
	case ast.ShowColumns:
		var names []string
		for _, field := range t.Schema.Fields {
			names = append(names, field.Name)
		}
		return listing("col_name", names, nil), nil
	case ast.ShowProperties:
		return r.showProperties(t, show.Pattern), nil
	case ast.ShowCreateTable:
		return r.showCreate(t)
	}
	if isView(t) {
		return nil, notTable(show.Name)
	}
	partitions, err := r.showPartitions(t, show.Partition)
	if err != nil {
		return nil, err
	}
	return listing("partition", partitions, nil), nil
}

func (r runner) functionNames(kind ast.ShowKind) (names []string) {
	if kind != ast.ShowUserFunctions {
		names = slices.DeleteFunc(function.Names(), func(name string) bool { return function.Lookup(name).Hidden })
	}
	if kind != ast.ShowSystemFunctions {
		names = slices.AppendSeq(slices.AppendSeq(names, maps.Keys(r.Functions())), maps.Keys(r.Declared().Functions))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// tables returns the tables and views of a database that suit a pattern, and then the temporary ones.
func (r runner) tables(database []string, pattern *string) (tables []*catalog.Table, _ error) {
	var temps [][]string
	if name, _ := r.DatabaseName(database); name == r.GlobalDatabase() {
		for _, view := range r.GlobalViews.Names() {
			temps = append(temps, []string{name, view})
		}
	} else {
		c, db, err := r.database(database)
		if err != nil {
			return nil, err
		}
		if tables, err = c.Tables(r.ctx, db.Name); err != nil {
			return nil, err
		}
	}
	for _, view := range r.TempViews.Names() {
		temps = append(temps, []string{view})
	}
	for _, name := range temps {
		if t, err := r.lookUp(name); err == nil { // or else it has just been dropped
			tables = append(tables, t)
		}
	}
	suits := matches(pattern)
	return slices.DeleteFunc(tables, func(t *catalog.Table) bool { return !suits(t.Name) }), nil
}

func (r runner) showTables(show *ast.Show) (*ast.Resolved, error) {
	tables, err := r.tables(show.Name, show.Pattern)
	var rows [][]any
	for _, t := range tables {
		row := []any{t.Database, strings.ToLower(t.Name), t.Kind == temporary}
		if show.Kind == ast.ShowTablesExtended {
			var information strings.Builder
			for _, fact := range append(r.details(t), [2]string{"Schema", t.Schema.String()}) {
				fmt.Fprintf(&information, "%s: %s\n", fact[0], fact[1])
			}
			row = append(row, information.String())
		}
		if show.Kind != ast.ShowViews || isView(t) {
			rows = append(rows, row)
		}
	}
	columns := []string{"namespace", "tableName", "isTemporary:bool"}
	switch show.Kind {
	case ast.ShowViews:
		columns[1] = "viewName"
	case ast.ShowTablesExtended:
		columns = append(columns, "information")
	}
	return session.Rows(heading(columns...), rows...), err
}

func (r runner) showProperties(t *catalog.Table, only *string) *ast.Resolved {
	all := withProperties(t.Properties, nil)
	for key, value := range t.PersistentOptions() {
		all["option."+key] = value
	}
	if only != nil {
		value, ok := all[*only]
		if !ok {
			value = fmt.Sprintf("Table %s.%s.%s does not have property: %s", catalog.Name, t.Database, t.Name, *only)
		}
		all = map[string]string{*only: value}
	}
	var rows [][]any
	for _, key := range slices.Sorted(maps.Keys(all)) {
		rows = append(rows, []any{key, redaction.Option(r.Conf(), key, all[key])})
	}
	return session.Rows(heading("key", "value"), rows...)
}
