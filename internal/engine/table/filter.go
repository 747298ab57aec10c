package table

import "vonk/internal/engine/data/types"

// Op is the operator of a Filter, under the name that Spark lists in PushedFilters.
type Op string

// The operators. As in SQL, only IsNull holds for a NULL.
const (
	EqualTo            Op = "EqualTo"
	LessThan           Op = "LessThan"
	LessThanOrEqual    Op = "LessThanOrEqual"
	GreaterThan        Op = "GreaterThan"
	GreaterThanOrEqual Op = "GreaterThanOrEqual"
	In                 Op = "In"
	IsNull             Op = "IsNull"
	IsNotNull          Op = "IsNotNull"
	StringStartsWith   Op = "StringStartsWith"
	StringEndsWith     Op = "StringEndsWith"
	StringContains     Op = "StringContains"
	And                Op = "And"
	Or                 Op = "Or"
	Not                Op = "Not" // only of EqualTo, In or a string operator
)

// Filter is a comparison of a column with constants, simple enough to evaluate on statistics.
type Filter struct {
	Op       Op
	Path     []string // the column, and then fields of structs
	Type     *types.Type
	Values   []any    // as in a literal of Type; never nil
	Operands []Filter // of And, Or and Not
	FromJoin bool     // it is not in the query, but was learned from a join's other side
}
