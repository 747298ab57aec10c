package estimate

import (
	"math"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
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
	ranged   bool // min and max are known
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
		return unknownColumn(rows)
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
			return unknownColumn(rows)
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

// unknownColumn assumes that every row has its own value.
func unknownColumn(rows float64) Column { return Column{Distinct: rows, Domain: rows, guessed: true} }

// computed estimates a function of the operands: as many values as the operand with the most, and at least the given number.
func (p *Profile) computed(operands []plan.Expr, least float64) Column {
	out := Column{Distinct: least, Domain: least}
	for _, operand := range operands {
		if col := p.Column(operand); col.Distinct > out.Distinct {
			out = Column{Distinct: col.Distinct, Domain: col.Domain, guessed: true, origin: col.origin}
		}
	}
	return out
}

// datePartValues is how many values each part of a date or time has.
var datePartValues = map[kernel.Op]float64{
	kernel.OpQuarter: 4, kernel.OpMonth: 12, kernel.OpDayOfMonth: 31, kernel.OpDayOfWeek: 7, kernel.OpHour: 24,
}

const (
	epochYear   = 1970
	daysPerYear = 365.25
)

func (p *Profile) datePart(call *plan.Call) (Column, bool) {
	if count, ok := datePartValues[call.Fn.Op]; ok {
		return Column{Distinct: count, Domain: count}, true
	}
	if call.Fn.Op != kernel.OpYear {
		return Column{}, false
	}
	dates := p.Column(call.Args[0])
	lo := epochYear + math.Floor(dates.min/daysPerYear)
	hi := epochYear + math.Floor(dates.max/daysPerYear)
	return Column{Distinct: hi - lo + 1, Domain: hi - lo + 1, min: lo, max: hi, ranged: true}, dates.ranged
}

func (c Column) union(other Column) Column {
	out := Column{
		Distinct: max(c.Distinct, other.Distinct),
		Domain:   max(c.Domain, other.Domain),
		min:      min(c.min, other.min),
		max:      max(c.max, other.max),
		ranged:   c.ranged && other.ranged,
		guessed:  c.guessed || other.guessed,
	}
	if c.Domain == 1 || other.Domain == 1 { // a constant that tells the inputs apart
		out.Distinct = c.Distinct + other.Distinct
		out.Domain = c.Domain + other.Domain
	}
	return out
}

// number returns a value as a finite number, if it is stored as one.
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
