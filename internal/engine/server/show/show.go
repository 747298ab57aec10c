// Package show draws rows as DataFrame.show does.
package show

import (
	"fmt"
	"html"
	"strings"
	"unicode/utf16"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/text"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
)

// Options are the arguments of DataFrame.show.
type Options struct {
	Rows     int
	Truncate int // the most characters of a cell; 0 for all
	Vertical bool
	HTML     bool
}

// RowsNeeded is how many rows Draw must be given: one more than it shows, to tell whether there are more.
func (o Options) RowsNeeded() int64 { return int64(max(o.Rows, 0)) + 1 }

// Draw returns the text of a result's first rows.
func Draw(columns []*plan.Column, rows *vector.Batch, options Options, settings conf.Conf) string {
	limit := max(options.Rows, 0)
	cells := Cells(columns, rows, min(rows.Len, limit), settings)
	for i, row := range cells {
		for col, cell := range row {
			row[col] = metaEscaper.Replace(cell)
			if i > 0 {
				row[col] = truncate(row[col], options.Truncate)
			}
		}
	}
	var text string
	switch {
	case options.HTML:
		text = drawHTML(cells)
	case options.Vertical && rows.Len == 0:
		text = "(0 rows)"
	case options.Vertical:
		text = drawRecords(cells)
	default:
		text = DrawTable(cells, options.Truncate > 0)
	}
	if rows.Len > limit {
		text += fmt.Sprintf("only showing top %d row", limit)
		if limit != 1 {
			text += "s"
		}
		if options.HTML {
			text += "\n"
		}
	}
	return text
}

// Cells returns the names of the columns, and then the text of each of the first n rows.
func Cells(columns []*plan.Column, rows *vector.Batch, n int, settings conf.Conf) [][]string {
	cells := make([][]string, n+1)
	zone := conf.TimeZone.In(settings)
	var cell []byte
	for col, column := range columns {
		cells[0] = append(cells[0], column.Name)
		format := text.NewFormatter(column.Type, zone, text.Show)
		for row := range n {
			cell = format(cell[:0], rows.Cols[col], row)
			cells[row+1] = append(cells[row+1], string([]rune(string(cell)))) // Bytes that are not UTF-8 become U+FFFD.
		}
	}
	return cells
}

// EscapeControls writes control characters as Spark does in a cell or a column's name.
func EscapeControls(s string) string { return metaEscaper.Replace(s) }

var metaEscaper = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`, "\f", `\f`, "\b", `\b`, "\v", `\v`, "\a", `\a`)

// truncate counts in UTF-16 units, as Java does.
func truncate(cell string, limit int) string {
	if limit <= 0 || len(cell) <= limit {
		return cell
	}
	units := utf16.Encode([]rune(cell))
	if len(units) <= limit {
		return cell
	}
	dots := "..."
	if limit <= len(dots) {
		dots = ""
	}
	units = units[:limit-len(dots)]
	if last := &units[len(units)-1]; 0xD800 <= *last && *last < 0xDC00 {
		*last = '?' // half a character
	}
	return string(utf16.Decode(units)) + dots
}

// wideRanges are the characters that Spark takes to be two columns wide.
var wideRanges = [][2]rune{
	{0x1100, 0x115F}, {0x2E80, 0xA4CF}, {0xAC00, 0xD7A3}, {0xF900, 0xFAFF},
	{0xFE10, 0xFE19}, {0xFE30, 0xFE6F}, {0xFF00, 0xFF60}, {0xFFE0, 0xFFE6}, {0x10000, 0x10FFFF},
}

func width(text string) (n int) {
	for _, r := range text {
		n++
		for _, wide := range wideRanges {
			if wide[0] <= r && r <= wide[1] {
				n++
			}
		}
	}
	return n
}

func pad(text string, to int, alignRight bool) string {
	spaces := strings.Repeat(" ", max(to-width(text), 0))
	if alignRight {
		return spaces + text
	}
	return text + spaces
}

// minWidth is the narrowest that Spark draws a column.
const minWidth = 3

// DrawTable draws a header and rows in a frame.
func DrawTable(cells [][]string, alignRight bool) string {
	widths := make([]int, len(cells[0]))
	dashes := make([]string, len(widths))
	for col := range widths {
		for _, row := range cells {
			widths[col] = max(widths[col], width(row[col]), minWidth)
		}
		dashes[col] = strings.Repeat("-", widths[col])
	}
	rule := "+" + strings.Join(dashes, "+") + "+\n"
	var out strings.Builder
	out.WriteString(rule)
	padded := make([]string, len(widths))
	for i, row := range cells {
		for col, cell := range row {
			padded[col] = pad(cell, widths[col], alignRight)
		}
		out.WriteString("|" + strings.Join(padded, "|") + "|\n")
		if i == 0 {
			out.WriteString(rule)
		}
	}
	return out.String() + rule
}

// recordPadding is what a record's line has besides its name and value: a bar and four spaces.
const recordPadding = 5

func drawRecords(cells [][]string) string {
	nameWidth, valueWidth := minWidth, minWidth
	for col, name := range cells[0] {
		nameWidth = max(nameWidth, width(name))
		for _, row := range cells[1:] {
			valueWidth = max(valueWidth, width(row[col]))
		}
	}
	var out strings.Builder
	for i, row := range cells[1:] {
		title := fmt.Sprintf("-RECORD %d", i)
		out.WriteString(title + strings.Repeat("-", max(nameWidth+valueWidth+recordPadding-len(title), 0)) + "\n")
		for col, cell := range row {
			fmt.Fprintf(&out, " %s | %s \n", pad(cells[0][col], nameWidth, false), pad(cell, valueWidth, false))
		}
	}
	return out.String()
}

func drawHTML(cells [][]string) string {
	var out strings.Builder
	out.WriteString("<table border='1'>\n")
	tag := "th"
	for _, row := range cells {
		out.WriteString("<tr>")
		for _, cell := range row {
			fmt.Fprintf(&out, "<%s>%s</%[1]s>", tag, html.EscapeString(cell))
		}
		out.WriteString("</tr>\n")
		tag = "td"
	}
	return out.String() + "</table>\n"
}
