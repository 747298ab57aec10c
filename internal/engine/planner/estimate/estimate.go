// Package estimate guesses how many rows and bytes a plan gives, from the statistics of its
// tables: row counts, and for a column its range and perhaps its distinct values. Estimates
// guide the choice among equivalent plans and never decide a result.
//
// Values are assumed to be uniform within a range, and different columns independent. A Profile is derived for
// each node from those of its inputs:
//
//	Relation sales        10,000,000 rows; s_store has 50 values, from 1 to 50
//	Filter s_store <= 10   2,000,000 rows; s_store has 10 values, from 1 to 10
//	Aggregate [s_store]           10 rows
//
// A share, or selectivity, is a fraction of rows. The constants in this package are guesses for what no statistic tells.
package estimate

import (
	"context"
	"maps"
	"math"
	"slices"

	"vonk/internal/engine/plan"
)

// Size is the expected output of a node. Bytes is as held in memory.
type Size struct{ Rows, Bytes float64 }

// Profile is what is expected of a node's rows and of the values in its columns.
type Profile struct {
	Rows    float64
	columns map[plan.ColumnID]Column
}

// Estimator estimates plans, and remembers each node. It is not safe for concurrent use.
type Estimator struct {
	ctx      context.Context
	profiles map[plan.Node]*Profile
	bounds   map[plan.Node]rowBounds
}

type rowBounds struct{ least, most float64 }

// New returns an Estimator that has seen no node. The context ends its reading of tables' statistics.
func New(ctx context.Context) *Estimator {
	return &Estimator{ctx: ctx, profiles: map[plan.Node]*Profile{}, bounds: map[plan.Node]rowBounds{}}
}

// Bound tells the estimator what running has shown of a node's rows. It must come before any estimate.
func (e *Estimator) Bound(n plan.Node, least, most float64) { e.bounds[n] = rowBounds{least, most} }

// Of returns the expected size of a node's output.
func (e *Estimator) Of(n plan.Node) Size {
	rows := e.Profile(n).Rows
	return Size{rows, rows * Width(n.Output())}
}

// Width returns the expected bytes of a row of the columns, at least 1.
func Width(columns []*plan.Column) float64 {
	width := 0
	for _, col := range columns {
		width += col.Type.Width()
	}
	return float64(max(width, 1))
}

// Profile returns what is expected of a node.
func (e *Estimator) Profile(n plan.Node) *Profile {
	p := e.profiles[n]
	if p == nil {
		p = e.derive(n)
		if b, ok := e.bounds[n]; ok {
			p = p.resized(min(max(p.Rows, b.least), b.most))
		}
		e.profiles[n] = p
	}
	return p
}

const (
	maxRows       = 1e30 // keeps a long chain of cross joins finite
	generatedRows = 4    // that a generator makes of one row
	recursionRows = 10   // that a recursion makes of one row of its anchor
	previousRows  = 1000 // in one round of a recursion
)

func (e *Estimator) derive(n plan.Node) *Profile {
	switch n := n.(type) {
	case *plan.Scan:
		return scanProfile(n, n.Table.Stats(e.ctx))
	case *plan.Values:
		return valuesProfile(n)
	case *plan.Range:
		return rangeProfile(n)
	case *plan.Previous:
		return &Profile{Rows: previousRows}
	case *plan.Project:
		return e.Profile(n.Child).project(n.Items)
	case *plan.Filter:
		return e.Profile(n.Child).Filter(n.Cond)
	case *plan.Join:
		return joinProfile(n, e.Profile(n.Left), e.Profile(n.Right))
	case *plan.Aggregate:
		return e.Profile(n.Child).aggregate(n)
	case *plan.Expand:
		return e.expand(n)
	case *plan.Union:
		return e.union(n)
	case *plan.Limit:
		child := e.Profile(n.Child)
		if n.Count < 0 {
			return child
		}
		return child.resized(min(child.Rows, float64(n.Count)))
	case *plan.Sample:
		child := e.Profile(n.Child)
		return child.resized(child.Rows * (n.Upper - n.Lower))
	case *plan.Generate:
		child := e.Profile(n.Child)
		return child.resized(child.Rows * generatedRows)
	case *plan.Recursion:
		return &Profile{Rows: e.Profile(n.Anchor).Rows * recursionRows}
	}
	return e.Profile(plan.Inputs(n)[0])
}

// resized returns the profile of a random sample of p's rows, or of their repetition.
func (p *Profile) resized(rows float64) *Profile {
	rows = min(max(rows, min(p.Rows, 1)), maxRows)
	out := &Profile{Rows: rows, columns: make(map[plan.ColumnID]Column, len(p.columns))}
	maps.Copy(out.columns, p.columns)
	if rows < p.Rows {
		for id, col := range out.columns {
			// A value survives unless every one of its rows is dropped.
			survives := 1 - math.Pow(1-rows/p.Rows, max(p.Rows/col.Distinct, 1))
			col.Distinct = max(min(col.Distinct*survives, rows), 1)
			out.columns[id] = col
		}
	}
	return out
}

func (p *Profile) project(items []plan.Item) *Profile {
	out := &Profile{Rows: p.Rows, columns: make(map[plan.ColumnID]Column, len(items))}
	for _, item := range items {
		out.columns[item.Column.ID] = p.Column(item.Expr)
	}
	return out
}

// Groups returns how many distinct combinations of the keys are expected.
func (p *Profile) Groups(keys []plan.Expr) float64 {
	var tables []*origin
	combinations := map[*origin]float64{} // of each table's keys, if they were independent
	finest := map[*origin]Column{}        // each table's key with the most values
	for _, key := range keys {
		col := p.Column(key)
		if combinations[col.origin] == 0 {
			tables = append(tables, col.origin)
			combinations[col.origin] = 1
		}
		combinations[col.origin] = min(combinations[col.origin]*col.Distinct, maxRows)
		if col.Distinct > finest[col.origin].Distinct {
			finest[col.origin] = col
		}
	}

	groups := 1.0
	for _, table := range tables {
		count := combinations[table]
		if table != nil { // Columns of one table have no more combinations than it has rows left.
			col := finest[table]
			count = min(count, max(col.Distinct, table.rows*col.Distinct/col.Domain))
		}
		groups = min(groups*count, max(p.Rows, 1))
	}
	return groups
}

func (p *Profile) aggregate(n *plan.Aggregate) *Profile {
	out := p.project(n.Keys)
	out.Rows = p.Groups(plan.ExprsOf(n.Keys))
	for id, col := range out.columns {
		col.Distinct = min(col.Distinct, out.Rows)
		out.columns[id] = col
	}
	return out
}

func (e *Estimator) expand(n *plan.Expand) *Profile {
	child := e.Profile(n.Child)
	out := &Profile{Rows: child.Rows * float64(len(n.Rows)), columns: map[plan.ColumnID]Column{}}
	for i, col := range n.Columns {
		widest := Column{Distinct: float64(len(n.Rows)), Domain: float64(len(n.Rows))}
		for _, row := range n.Rows {
			if values := child.Column(row[i]); values.Distinct > widest.Distinct {
				widest = values
			}
		}
		out.columns[col.ID] = widest
	}
	return out
}

func (e *Estimator) union(n *plan.Union) *Profile {
	out := &Profile{columns: map[plan.ColumnID]Column{}}
	for _, input := range n.Inputs {
		p := e.Profile(input)
		out.Rows += p.Rows
		for i, col := range input.Output() {
			values := p.Column(col)
			if seen, ok := out.columns[n.Columns[i].ID]; ok {
				values = seen.union(values)
			}
			out.columns[n.Columns[i].ID] = values
		}
	}
	return out
}

// Combine returns a profile that knows the columns of all parts, for estimating conditions over them.
func Combine(parts ...*Profile) *Profile {
	out := &Profile{Rows: 1, columns: map[plan.ColumnID]Column{}}
	for _, part := range slices.Backward(parts) {
		out.Rows = min(out.Rows*part.Rows, maxRows)
		maps.Copy(out.columns, part.columns)
	}
	return out
}
