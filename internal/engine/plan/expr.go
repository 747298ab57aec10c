// Package plan is the resolved logical plan: what a query computes, with every name bound to a
// column id, every function to a kernel, and every cast written out.
//
// A Node gives rows, and an Expr gives a value for each row. A node reads the columns of its inputs, and
// either passes them through or defines new ones. Package analyze makes a plan from the syntax tree,
// package optimize rewrites it, and package physical turns it into operators.
//
// Plans and expressions are immutable; a rewrite makes new nodes and shares the rest. A column is
// defined once in a plan, so a relation that is used twice is copied with Refresh. A column that a
// subquery uses and does not define is a reference to the outer query. Check verifies these rules.
//
// A new type of node has its fields in node.go, and a method in each of output.go, visit.go, attributes.go
// and format_node.go. The compiler demands all four.
package plan

import (
	"sync/atomic"
	"time"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/text"
	"vonk/internal/engine/data/types"
)

// Expr is a resolved expression.
type Expr interface {
	DataType() *types.Type
	IsNullable() bool
	String() string
	Tree
}

// ColumnID identifies a column in the process.
type ColumnID int64

var lastColumnID atomic.Int64

// Column is a column of a node's output, and the expression that reads it. Only ID is its
// identity: above an outer join, the same column is nullable.
type Column struct {
	ID       ColumnID
	Name     string
	Type     *types.Type
	Nullable bool
	Metadata string // a JSON object, or empty
}

// NewColumn returns a column with a fresh id.
func NewColumn(name string, t *types.Type, nullable bool) *Column {
	return &Column{ID: ColumnID(lastColumnID.Add(1)), Name: name, Type: t, Nullable: nullable}
}

// Fresh returns a copy of c with a fresh id.
func (c *Column) Fresh() *Column {
	fresh := *c
	fresh.ID = ColumnID(lastColumnID.Add(1))
	return &fresh
}

// AsNullable returns the same column, allowed to be NULL.
func (c *Column) AsNullable() *Column {
	if c.Nullable {
		return c
	}
	nullable := *c
	nullable.Nullable = true
	return &nullable
}

// Literal is a constant. Value is as types.Kind describes, or nil for NULL.
type Literal struct {
	Type  *types.Type
	Value any
}

// The boolean literals.
var (
	True  = &Literal{types.Boolean, true}
	False = &Literal{types.Boolean, false}
)

// Call applies a scalar function. Operators are calls too.
type Call struct {
	Fn   *kernel.Scalar
	Args []Expr
}

// CastMode says what a cast does with a value that does not fit.
type CastMode uint8

// The modes of a cast.
const (
	CastANSI   CastMode = iota // fails
	CastLegacy                 // wraps around or gives NULL, as with ANSI mode off
	CastTry                    // gives NULL
)

// Cast converts a value. Make one with function.Cast.
type Cast struct {
	Child    Expr
	To       *types.Type
	Mode     CastMode
	Zone     *time.Location
	Nullable bool
	Total    bool // it never fails
	// LegacyText is what a cast to STRING writes as Spark 2 did.
	LegacyText text.Spark2
}

// Field reads a field of a struct. It is NULL where the struct is.
type Field struct {
	Child   Expr
	Ordinal int
}

// Logical is AND or OR of two or more booleans. Each is evaluated only for rows still undecided.
type Logical struct {
	Or   bool
	Args []Expr
}

// Case is CASE WHEN. Only the branch that a row takes is evaluated for it.
type Case struct {
	When, Then []Expr
	Else       Expr // never nil
	Type       *types.Type
}

// Coalesce is the first of Args that is not NULL. Later ones are evaluated only where needed.
type Coalesce struct {
	Args []Expr
	Type *types.Type
}

// Lambda is an argument of a higher-order Call.
type Lambda struct {
	Params []*Column
	Body   Expr
}

// SubqueryKind is how a subquery's rows become a value.
type SubqueryKind uint8

// The kinds of subquery.
const (
	ScalarSubquery SubqueryKind = iota // the one value of Plan; NULL with no row, an error with two
	ExistsSubquery
	InSubquery // whether Values, of the types of Plan's columns, are a row of Plan
)

// Subquery is a query used as a value. The optimizer turns all into joins, except scalar ones
// without outer references, which run before the stage that needs them.
type Subquery struct {
	Kind   SubqueryKind
	Plan   Node
	Values []Expr
}

// SortKey is one key of an ordering.
type SortKey struct {
	Expr       Expr
	Descending bool
	NullsFirst bool
}

// AggregateCall is a call of an aggregate function. In a finished plan it is only ever the whole
// expression of one of the Calls of an Aggregate or Observe, or part of a WindowCall.
type AggregateCall struct {
	Fn       *kernel.Aggregate
	Args     []Expr
	Distinct bool // the optimizer rewrites it away
	Filter   Expr // may be nil
}

// BoundKind is where a window frame begins or ends.
type BoundKind uint8

// The kinds of frame bound.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// Bound is one end of a window frame. With Preceding and Following, a ROWS frame has Rows, and a
// RANGE frame has Edge: the row's sort key moved by the offset, in the sort key's type.
type Bound struct {
	Kind BoundKind
	Rows int64
	Edge Expr
}

// Frame is the rows of its partition that a window function sees.
type Frame struct {
	Range      bool
	Start, End Bound
}

// WindowCall is a call of a window function, or of an aggregate over a frame. In a finished plan it
// is only ever the whole expression of one of the Calls of a Window.
type WindowCall struct {
	Aggregate *AggregateCall // or nil, and then Op is set

	Op          kernel.Op
	Name        string // for display
	Args        []Expr
	IgnoreNulls bool

	Frame    Frame
	Type     *types.Type
	Nullable bool
}

// GeneratorCall is a call of a generator. In a finished plan it is only ever the Call of a Generate.
type GeneratorCall struct {
	Fn    *kernel.Generator
	Args  []Expr
	Outer bool // a row that makes none makes one of NULLs
}
