package shell

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/server/show"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
)

var outputFormats = []string{"table", "tsv", "csv", "json"}

// SetFormat chooses how results are printed.
func (sh *Shell) SetFormat(name string) error {
	sh.format = strings.ToLower(name)
	if !slices.Contains(outputFormats, sh.format) {
		return fmt.Errorf("%q is not an output format; choose one of %s", name, strings.Join(outputFormats, ", "))
	}
	return nil
}

func (sh *Shell) print(ctx context.Context, n plan.Node) error {
	isForPeople := sh.format == "table" || sh.format == "tsv"
	if values, ok := n.(*plan.Values); ok && isForPeople && isPageOfText(values) {
		text := show.Cells(values.Columns, values.Rows, 1, sh.Session.Conf())[1][0]
		_, err := fmt.Fprintln(sh.Out, printable(strings.TrimRight(text, "\n"), "\n"))
		return err
	}
	switch sh.format {
	case "table":
		return sh.printTable(ctx, n)
	case "tsv":
		return sh.printTabs(ctx, n)
	}
	return sh.printFile(ctx, n)
}

// isPageOfText reports whether a result is a plan or the definition of a table, which reads badly as a cell.
func isPageOfText(values *plan.Values) bool {
	if len(values.Columns) != 1 || values.Rows.Len != 1 {
		return false
	}
	name := values.Columns[0].Name
	return name == "plan" || name == "createtab_stmt"
}

// fileOptions make CSV the kind that other programs read, and lose nothing of a value.
var fileOptions = option.Map{
	"header": "true", "escape": `"`, "ignoreLeadingWhiteSpace": "false", "ignoreTrailingWhiteSpace": "false", "ignoreNullFields": "false",
	"timestampFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX", "timestampNTZFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSS",
}

func (sh *Shell) printFile(ctx context.Context, n plan.Node) error {
	exporter, ok := sh.Session.Providers().Find(sh.format).(table.Exporter)
	if !ok {
		return sparkerr.Unsupported("printing rows as %s", sh.format)
	}
	spec := table.WriteSpec{Format: sh.format, Options: fileOptions, Schema: plan.SchemaOf(n.Output()), Conf: sh.Session.Conf()}
	encoder, err := exporter.Export(spec, sh.Out)
	if err != nil {
		return err
	}
	if err := sh.Session.Stream(ctx, n, encoder.Write); err != nil {
		return err
	}
	return encoder.Close()
}

func (sh *Shell) printTable(ctx context.Context, n plan.Node) error {
	limit := max(sh.MaxRows, 0)
	rows, err := sh.Session.Head(ctx, n, int64(limit)+1)
	if err != nil {
		return err
	}
	cells := show.Cells(n.Output(), rows, min(rows.Len, limit), sh.Session.Conf())
	for _, row := range cells {
		for col, cell := range row {
			row[col] = printable(cell, "")
		}
	}
	_, err = io.WriteString(sh.Out, show.DrawTable(cells, false))
	if rows.Len > limit {
		_, _ = fmt.Fprintf(sh.Err, "These are the first %d rows; --max-rows or --format shows more.\n", limit)
	}
	return err
}

// printTabs prints rows as they come, as spark-sql does: with tabs between values and no header.
func (sh *Shell) printTabs(ctx context.Context, n plan.Node) error {
	out := bufio.NewWriter(sh.Out)
	err := sh.Session.Stream(ctx, n, func(batch *vector.Batch) error {
		for _, row := range show.Cells(n.Output(), batch, batch.Len, sh.Session.Conf())[1:] {
			for col, cell := range row {
				row[col] = printable(cell, "")
			}
			_, _ = out.WriteString(strings.Join(row, "\t") + "\n") // Flush reports it.
		}
		return out.Flush()
	})
	return err
}

// printable escapes the control characters of text, except those in keep.
func printable(text, keep string) string {
	if !strings.ContainsFunc(text, unicode.IsControl) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) && !strings.ContainsRune(keep, r) {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
