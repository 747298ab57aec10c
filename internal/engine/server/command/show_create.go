package command

import (
	"cmp"
	"fmt"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
	"vonk/internal/storage"
)

var literalEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

func stringLiteral(text string) string { return "'" + literalEscapes.Replace(text) + "'" }

// showCreate returns the statement that would create a table or view again.
func (r runner) showCreate(t *catalog.Table) (*ast.Resolved, error) {
	if t.Kind == temporary {
		return nil, sparkerr.Analysis.New("EXPECT_PERMANENT_VIEW_NOT_TEMP",
			"SHOW CREATE TABLE needs a table or a permanent view, but `%s` is a temporary view.", t.Name)
	}
	var out strings.Builder
	line := func(when bool, format string, args ...any) {
		if when {
			fmt.Fprintf(&out, format+"\n", args...)
		}
	}
	block := func(items []string) string { return "(\n  " + strings.Join(items, ",\n  ") + ")" }
	settings := func(values map[string]string) string {
		return block(r.formatRedacted(values, func(key, value string) string { return stringLiteral(key) + " = " + stringLiteral(value) }))
	}
	names := func(columns []string) string { return strings.Join(lists.Map(columns, types.QuoteIfNeeded), ", ") }
	view := isView(t)
	columns := block(lists.Map(t.Schema.Fields, func(field types.Field) string { return declaration(field, !view) }))
	line(view, "CREATE VIEW %s.%s %s", t.Database, t.Name, columns)
	line(!view, "CREATE TABLE %s.%s.%s %s", catalog.Name, t.Database, t.Name, columns)
	line(!view && !t.Hive, "USING %s", t.Format)
	line(t.Hive, "STORED AS %s", strings.ToUpper(t.Format))
	line(len(t.Options) > 0, "OPTIONS %s", settings(t.Options))
	line(len(t.PartitionBy) > 0 && !t.Discovers, "PARTITIONED BY (%s)", names(t.PartitionBy))
	line(t.Buckets > 0, "CLUSTERED BY (%s)", names(t.BucketBy))
	line(len(t.SortBy) > 0, "SORTED BY (%s)", names(t.SortBy))
	line(t.Buckets > 0, "INTO %d BUCKETS", t.Buckets)
	line(t.Comment != "", "COMMENT %s", stringLiteral(t.Comment))
	line(t.Kind == catalog.External, "LOCATION %s", stringLiteral(storage.Qualified(t.Location)))
	line(len(t.Properties) > 0, "TBLPROPERTIES %s", settings(t.Properties))
	if view {
		line(true, "WITH SCHEMA COMPENSATION\nAS %s", t.Query.Text)
	}
	return session.Rows(resultSchema("createtab_stmt"), []any{out.String()}), nil
}

func declaration(field types.Field, typed bool) string {
	text := types.QuoteIfNeeded(field.Name)
	if typed {
		text += " " + cmp.Or(strings.ToUpper(metadataText(field, charTypeKey)), field.Type.SQL())
	}
	if value := metadataText(field, defaultKey); typed && value != "" {
		text += " DEFAULT " + value
	}
	if comment := metadataText(field, commentKey); comment != "" {
		text += " COMMENT " + stringLiteral(comment)
	}
	return text
}
