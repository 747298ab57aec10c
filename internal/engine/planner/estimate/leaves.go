package estimate

import (
	"math"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/table"
)

func scanProfile(n *plan.Scan, stats table.Stats) *Profile {
	p := &Profile{Rows: float64(stats.Rows), columns: make(map[plan.ColumnID]Column, len(n.Columns))}
	table := &origin{max(p.Rows, 1)}
	identity := n.Table.Identity()
	for _, col := range n.Columns {
		values := storedColumn(stats.Columns[col.Name], col.Type, table)
		values.stored = identity + col.Name
		p.columns[col.ID] = values
	}
	return p
}

// minRowsPerValue is how many rows a table must have for each value in a column's range before nearly all are likely to occur.
const minRowsPerValue = 4

func storedColumn(stats table.ColumnStats, t *types.Type, table *origin) Column {
	lo, hasMin := number(stats.Min, t)
	hi, hasMax := number(stats.Max, t)
	col := Column{
		Distinct: table.rows,
		nulls:    min(float64(stats.Nulls)/table.rows, 1),
		min:      lo,
		max:      hi,
		ranged:   hasMin && hasMax && lo <= hi,
		guessed:  true,
		origin:   table,
	}
	if col.ranged && step(t) > 0 {
		// A range that is exactly as long as the table is a key; in one that is much shorter, every value occurs.
		span := math.Round((hi-lo)/step(t)) + 1
		col.Distinct = min(span, table.rows)
		col.guessed = span != table.rows && span*minRowsPerValue > table.rows
	}
	if t.Kind == types.KindBoolean {
		col.Distinct = 2
		col.guessed = false
	}
	if stats.Distinct > 0 && float64(stats.Distinct) <= col.Distinct {
		col.Distinct = float64(stats.Distinct)
		col.guessed = false
	}
	col.Domain = col.Distinct
	return col
}

// sampledRows bounds the work of counting the distinct values of rows that are in the plan.
const sampledRows = 2048

func valuesProfile(n *plan.Values) *Profile {
	p := &Profile{Rows: float64(n.Rows.Len), columns: make(map[plan.ColumnID]Column, len(n.Columns))}
	if n.Rows.Len == 0 {
		return p
	}
	table := &origin{p.Rows}
	sample := n.Rows.Slice(nil, 0, min(n.Rows.Len, sampledRows))
	for i, col := range n.Columns {
		seen := map[uint64]bool{}
		for _, hash := range vector.HashRows(nil, sample.Cols[i:i+1], sample.Len) {
			seen[hash] = true
		}
		distinct := float64(len(seen))
		if len(seen) > sample.Len/2 { // Most rows bring a new value, so the rest will too.
			distinct *= p.Rows / float64(sample.Len)
		}
		p.columns[col.ID] = Column{Distinct: distinct, Domain: distinct, origin: table}
	}
	return p
}

func rangeProfile(n *plan.Range) *Profile {
	start, end := float64(n.Start), float64(n.End)
	rows := max(math.Ceil((end-start)/float64(n.Step)), 0)
	count := max(rows, 1)
	col := Column{Distinct: count, Domain: count, min: min(start, end), max: max(start, end), ranged: true, origin: &origin{count}}
	return &Profile{Rows: rows, columns: map[plan.ColumnID]Column{n.Column.ID: col}}
}
