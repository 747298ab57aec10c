package estimate

import (
	"math"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/table"
)

// Column is what is expected of the values of a column or an expression.
type Column struct {
	// Distinct is how many values occur, at least 1.
	Distinct float64
	// Domain is how many values they are drawn from. Dropping rows for the sake of other columns
	// lowers Distinct and leaves Domain.
	Domain float64

	nulls    float64 // as a share of the rows
	min, max float64
	ranged   bool
	guessed  bool // Distinct is only an upper bound
	origin   *origin
	stored   string // the table's identity and the column's name, if the values are those of a file
}

// origin is the table that a column comes from.
type origin struct{ rows float64 }

// Column returns what is expected of an expression over p's rows.
func (p *Profile) Column(e plan.Expr) Column {
	rows := max(p.Rows, 1)
	switch e := e.(type) {
	case *plan.Column:
		if col, ok := p.columns[e.ID]; ok {
			return col
		}
		return Column{Distinct: rows, Domain: rows, guessed: true}
	case *plan.Literal:
		value, ok := number(e.Value, e.Type)
		return Column{Distinct: 1, Domain: 1, min: value, max: value, ranged: ok}
	case *plan.Subquery:
		return Column{Distinct: 1, Domain: 1}
	case *plan.Cast:
		col := p.Column(e.Child)
		col.ranged = col.ranged && e.To.IsNumeric() && e.Child.DataType().IsNumeric()
		return col
	case *plan.Case:
		return p.computed(append([]plan.Expr{e.Else}, e.Then...), float64(len(e.Then)+1))
	case *plan.Call:
		if e.Fn.Volatile {
			return Column{Distinct: rows, Domain: rows, guessed: true}
		}
		if col, ok := p.datePart(e); ok {
			return col
		}
	}
	if e.DataType().Kind == types.KindBoolean {
		return Column{Distinct: 2, Domain: 2}
	}
	return p.computed(plan.Exprs(e), 1)
}

// computed is a function of the operands with at least the given number of values.
func (p *Profile) computed(operands []plan.Expr, least float64) Column {
	out := Column{Distinct: least, Domain: least}
	for _, operand := range operands {
		if col := p.Column(operand); col.Distinct > out.Distinct {
			out = Column{Distinct: col.Distinct, Domain: col.Domain, guessed: true, origin: col.origin}
		}
	}
	return out
}

// cycles is how many values each part of a date or time has.
var cycles = map[kernel.Op]float64{
	kernel.OpQuarter: 4, kernel.OpMonth: 12, kernel.OpDayOfMonth: 31, kernel.OpDayOfWeek: 7, kernel.OpHour: 24,
}

func (p *Profile) datePart(call *plan.Call) (Column, bool) {
	if count, ok := cycles[call.Fn.Op]; ok {
		return Column{Distinct: count, Domain: count}, true
	}
	if call.Fn.Op != kernel.OpYear {
		return Column{}, false
	}
	dates := p.Column(call.Args[0])
	lo := 1970 + math.Floor(dates.min/365.25)
	hi := 1970 + math.Floor(dates.max/365.25)
	return Column{Distinct: hi - lo + 1, Domain: hi - lo + 1, min: lo, max: hi, ranged: true}, dates.ranged
}

func (c Column) union(other Column) Column {
	out := Column{
		Distinct: max(c.Distinct, other.Distinct), Domain: max(c.Domain, other.Domain),
		min: min(c.min, other.min), max: max(c.max, other.max),
		ranged: c.ranged && other.ranged, guessed: c.guessed || other.guessed,
	}
	if c.Domain == 1 || other.Domain == 1 { // a constant that tells the inputs apart
		out.Distinct = c.Distinct + other.Distinct
		out.Domain = c.Domain + other.Domain
	}
	return out
}

// number places a value on a line, if its type has one.
func number(value any, t *types.Type) (float64, bool) {
	var x float64
	switch value := value.(type) {
	case int8:
		x = float64(value)
	case int16:
		x = float64(value)
	case int32:
		x = float64(value)
	case int64:
		x = float64(value)
	case float32:
		x = float64(value)
	case float64:
		x = value
	case decimal.Int128:
		x, _ = value.Big().Float64()
		x /= math.Pow10(t.Scale)
	default:
		return 0, false
	}
	return x, !math.IsNaN(x) && !math.IsInf(x, 0)
}

// step returns the least difference between two values of a type, or 0 if there is none.
func step(t *types.Type) float64 {
	if t.IsFloating() {
		return 0
	}
	return math.Pow10(-t.Scale)
}

func scanProfile(n *plan.Scan, stats table.Stats) *Profile {
	p := &Profile{Rows: float64(stats.Rows), columns: make(map[plan.ColumnID]Column, len(n.Columns))}
	table, identity := &origin{max(p.Rows, 1)}, n.Table.Identity()
	for _, col := range n.Columns {
		values := storedColumn(stats.Columns[col.Name], col.Type, table)
		values.stored = identity + col.Name
		p.columns[col.ID] = values
	}
	return p
}

func storedColumn(stats table.ColumnStats, t *types.Type, table *origin) Column {
	lo, hasMin := number(stats.Min, t)
	hi, hasMax := number(stats.Max, t)
	col := Column{
		Distinct: table.rows, nulls: min(float64(stats.Nulls)/table.rows, 1),
		min: lo, max: hi, ranged: hasMin && hasMax && lo <= hi, guessed: true, origin: table,
	}
	if col.ranged && step(t) > 0 {
		// A range that is exactly as long as the table is a key; one that is much shorter is filled.
		span := math.Round((hi-lo)/step(t)) + 1
		col.Distinct = min(span, table.rows)
		col.guessed = span != table.rows && span > table.rows/4
	}
	if t.Kind == types.KindBoolean {
		col.Distinct, col.guessed = 2, false
	}
	if stats.Distinct > 0 && float64(stats.Distinct) <= col.Distinct {
		col.Distinct, col.guessed = float64(stats.Distinct), false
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
		if len(seen) > sample.Len/2 {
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
