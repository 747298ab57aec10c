package web

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"vonk/internal/insight/app"
	"vonk/internal/insight/units"
)

const pageSize = 100

// cell is one field of a table.
type cell struct {
	Text, Href string
	// Sub is a second line, and Badge a word in a coloured label whose class is Tone.
	Sub, Badge, Tone string
	Class            string
	// Bar, from 0 to 1, is drawn beside the text if the class is "bar".
	Bar float64
	// Pick is the value of a check box, and Cancel the id of a job to offer cancelling.
	Pick, Cancel string
}

// column says how to show items, and how to sort them: by number if it has one, or else by text.
type column[T any] struct {
	name   string
	cell   func(T) cell
	number func(T) int64
	// sparse leaves it out when all its numbers are 0, and scaled draws it with bars.
	sparse, scaled bool
}

func textColumn[T any](name string, show func(T) cell) column[T] {
	return column[T]{name: name, cell: show}
}

// idColumn shows a number without separators, also when it is 0. The link may be nil.
func idColumn[T any](name string, id func(T) int64, link func(T) string) column[T] {
	return column[T]{name: name, number: id, cell: func(item T) cell {
		c := cell{Text: strconv.FormatInt(id(item), 10), Class: "number"}
		if link != nil {
			c.Href = link(item)
		}
		return c
	}}
}

func numberColumn[T any](name string, format func(int64) string, number func(T) int64) column[T] {
	return column[T]{name: name, number: number, sparse: true, cell: func(item T) cell {
		if n := number(item); n != 0 {
			return cell{Text: format(n), Class: "number"}
		}
		return cell{Class: "number"}
	}}
}

func bytesColumn[T any](name string, number func(T) int64) column[T] {
	return numberColumn(name, units.Bytes[int64], number)
}

func millisColumn[T any](name string, number func(T) int64) column[T] {
	return numberColumn(name, units.Millis[int64], number)
}

func countColumn[T any](name string, number func(T) int64) column[T] {
	return numberColumn(name, units.Count[int64], number)
}

func timeColumn[T any](name string, number func(T) int64) column[T] {
	return numberColumn(name+" (UTC)", formatTime, number)
}

func (c column[T]) withBars() column[T] {
	c.scaled = true
	return c
}

func (c column[T]) by(number func(T) int64) column[T] {
	c.number = number
	return c
}

// top is the largest number of a scaled column. Of any other, it only tells whether all numbers are 0.
func (c column[T]) top(items []T) (top int64) {
	if c.number == nil {
		return 0
	}
	for _, item := range items {
		if top = max(top, c.number(item)); top > 0 && !c.scaled {
			break
		}
	}
	return top
}

type heading struct{ Name, Href, Class, Sort string }

// table is one page of a table.
type table struct {
	ID       string
	Headings []heading
	Rows     [][]cell
	// Range is "101–200 of 4,000", and empty when all fits on one page.
	Range                       string
	First, Previous, Next, Last string
}

// tableOf sorts and pages items as the parameters ID.sort and ID.page say, or else by the column named in order:
// "-Duration" is from the longest down. With nil parameters, it has no links.
func tableOf[T any](id string, params url.Values, order string, items []T, columns ...column[T]) *table {
	t := &table{ID: id}
	if len(items) == 0 {
		return t
	}
	linkWith := func(name, value string) string {
		if params == nil {
			return ""
		}
		changed := maps.Clone(params)
		changed.Del(id + ".page")
		changed.Set(id+"."+name, value)
		return "?" + changed.Encode() + "#" + id
	}
	sortedBy, descending := strings.CutPrefix(cmp.Or(params.Get(id+".sort"), order), "-")
	rows := make([]int, len(items))
	for i := range rows {
		rows[i] = i
	}
	var shown []column[T]
	var tops []int64
	for _, c := range columns {
		top := c.top(items)
		if c.sparse && top == 0 {
			continue
		}
		h := heading{Name: c.name, Href: linkWith("sort", c.name), Class: c.cell(items[0]).Class}
		if c.scaled {
			h.Class = "bar"
		}
		if c.name == sortedBy {
			sortRows(rows, items, c, descending)
			h.Sort = "ascending"
			if descending {
				h.Sort = "descending"
			}
		}
		if h.Sort == "ascending" || (h.Sort == "" && c.number != nil) {
			h.Href = linkWith("sort", "-"+c.name)
		}
		t.Headings = append(t.Headings, h)
		shown = append(shown, c)
		tops = append(tops, top)
	}

	last := (len(items)-1)/pageSize + 1
	number, _ := strconv.Atoi(params.Get(id + ".page")) // anything else is the first page
	number = max(1, min(number, last))
	from, to := (number-1)*pageSize, min(number*pageSize, len(items))
	for _, row := range rows[from:to] {
		cells := make([]cell, len(shown))
		for col, c := range shown {
			cells[col] = c.cell(items[row])
			if c.scaled {
				cells[col].Class = "bar"
				cells[col].Bar = units.Ratio(c.number(items[row]), tops[col])
			}
		}
		t.Rows = append(t.Rows, cells)
	}
	if last > 1 {
		t.Range = units.Count(from+1) + "–" + units.Count(to) + " of " + units.Count(len(items))
	}
	if number > 1 {
		t.First = linkWith("page", "1")
		t.Previous = linkWith("page", strconv.Itoa(number-1))
	}
	if number < last {
		t.Next = linkWith("page", strconv.Itoa(number+1))
		t.Last = linkWith("page", strconv.Itoa(last))
	}
	return t
}

func sortRows[T any](rows []int, items []T, c column[T], descending bool) {
	if c.number != nil {
		sortBy(rows, func(row int) int64 { return c.number(items[row]) }, descending)
		return
	}
	text := func(row int) string {
		shown := c.cell(items[row])
		return shown.Badge + strings.ToLower(shown.Text)
	}
	sortBy(rows, text, descending)
}

func sortBy[K cmp.Ordered](rows []int, key func(row int) K, descending bool) {
	keys := make([]K, len(rows))
	for row := range keys {
		keys[row] = key(row)
	}
	slices.SortFunc(rows, func(x, y int) int {
		if descending {
			return cmp.Or(cmp.Compare(keys[y], keys[x]), x-y)
		}
		return cmp.Or(cmp.Compare(keys[x], keys[y]), x-y)
	})
}

func statusCell(status app.Status) cell { return cell{Badge: status.String(), Tone: status.String()} }

// progressCell is "12 / 40" over a bar.
func progressCell(done, total, failed int) cell {
	c := cell{Text: units.Count(done) + " / " + units.Count(total), Class: "bar progress", Bar: min(1, units.Ratio(done, total))}
	if failed > 0 {
		c.Sub = units.Count(failed) + " failed"
	}
	return c
}

// firstLine is the start of a text that may be long, such as an error or a SQL statement.
func firstLine(text string, limit int) string {
	line, _, _ := strings.Cut(strings.TrimSpace(units.Clip(text, 2*limit)), "\n")
	return units.Clip(line, limit)
}

// oneLine joins the lines of a text, and cuts it to a number of characters.
func oneLine(text string, limit int) string {
	return units.Clip(strings.Join(strings.Fields(text), " "), limit)
}
