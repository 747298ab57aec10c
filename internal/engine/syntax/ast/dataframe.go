package ast

import "vonk/internal/engine/data/types"

// WithColumns adds or replaces columns.
type WithColumns struct {
	Rel
	Input   Relation
	Columns []*Alias
}

// Rename renames columns, one pair after the other. Unknown names are skipped.
type Rename struct {
	Rel
	Input    Relation
	From, To []string
}

// Drop removes columns. Unknown ones are skipped.
type Drop struct {
	Rel
	Input   Relation
	Names   []string
	Columns []Expr
}

// ToDF renames every column.
type ToDF struct {
	Rel
	Input Relation
	Names []string
}

// ToSchema is DataFrame.to: it reorders, casts and renames columns to match Schema.
type ToSchema struct {
	Rel
	Input  Relation
	Schema *types.Type
}

// Transpose turns rows into columns.
type Transpose struct {
	Rel
	Input Relation
	Index []Expr
}

// Observe computes named aggregates over the rows that pass.
type Observe struct {
	Rel
	Input   Relation
	Name    string
	Metrics []Expr
}

// FillNA replaces NULL and NaN. It has one value for all Columns, or one for each.
type FillNA struct {
	Rel
	Input   Relation
	Columns []string // empty for all
	Values  []*Literal
}

// DropNA removes rows with too few values that are neither NULL nor NaN.
type DropNA struct {
	Rel
	Input       Relation
	Columns     []string // empty for all
	MinNonNulls *int     // nil to need every one
}

// Replace swaps each of Old for the value of New at the same index.
type Replace struct {
	Rel
	Input    Relation
	Columns  []string // empty for all
	Old, New []*Literal
}

// Describe is DataFrame.describe.
type Describe struct {
	Rel
	Input   Relation
	Columns []string
}

// Summary is DataFrame.summary.
type Summary struct {
	Rel
	Input      Relation
	Statistics []string
}

// Crosstab is stat.crosstab.
type Crosstab struct {
	Rel
	Input       Relation
	Left, Right string
}

// Cov is stat.cov.
type Cov struct {
	Rel
	Input       Relation
	Left, Right string
}

// Corr is stat.corr.
type Corr struct {
	Rel
	Input       Relation
	Left, Right string
	Method      string // empty for pearson
}

// ApproxQuantile is stat.approxQuantile.
type ApproxQuantile struct {
	Rel
	Input         Relation
	Columns       []string
	Probabilities []float64
	RelativeError float64
}

// FreqItems is stat.freqItems.
type FreqItems struct {
	Rel
	Input   Relation
	Columns []string
	Support float64
}

// SampleBy keeps Fractions[i] of the rows whose Column is Strata[i].
type SampleBy struct {
	Rel
	Input     Relation
	Column    Expr
	Strata    []*Literal
	Fractions []float64
	Seed      *int64
}

// MapPartitions is mapInPandas or mapInArrow.
type MapPartitions struct {
	Rel
	Input    Relation
	Function *PythonFunction
}

// MapGroups is applyInPandas or applyInArrow.
type MapGroups struct {
	Rel
	Input    Relation
	Keys     []Expr
	Function *PythonFunction
}

// MapCogroups is applyInPandas or applyInArrow over two grouped relations.
type MapCogroups struct {
	Rel
	Left, Right         Relation
	LeftKeys, RightKeys []Expr
	Function            *PythonFunction
}

// PythonFunction is a pickled user function of any kind.
type PythonFunction struct {
	Name          string
	EvalType      int         // PySpark's PythonEvalType
	ReturnType    *types.Type // a struct for relations; nil for a UDTF with an analyze method
	Deterministic bool
	Command       []byte
	PythonVersion string
}

// Seeded is Input, in which the random functions that have no seed get the same ones each time that it is bound.
type Seeded struct {
	Rel
	Input Relation
	Seed  func() uint64 // is called only if there is such a function
}
