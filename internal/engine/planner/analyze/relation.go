package analyze

import (
	"cmp"
	"slices"
	"sync/atomic"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

// field is a column as names see it.
type field struct {
	*plan.Column
	qualifier []string
	// copyOf is set where a select list repeats a column, which does not make its name ambiguous.
	copyOf plan.ColumnID
}

// origin returns the column that the field is, or repeats.
func (f field) origin() plan.ColumnID { return cmp.Or(f.copyOf, f.ID) }

// relation is a bound relation. It never changes once it has been returned.
type relation struct {
	node   plan.Node
	fields []field  // exactly the node's columns
	name   []string // of a table or an alias
	// hidden is the keys that a USING join merged. They keep their qualified names, and widen
	// brings them up when they are used.
	hidden []field

	// capacityTaken says that another relation may append to the array of fields; see takeFields.
	capacityTaken atomic.Bool

	// below is where a filter or a sort finds the columns that this relation left out.
	below *relation
	// duplicates is the input of a dropDuplicates, below which a filter or a sort may look too.
	duplicates *relation
	// group is set where a filter or a sort may still use the keys and aggregates of a grouping.
	group *grouping

	// These lead a reference such as df.x to its DataFrame and back.
	id      ast.Rel
	inputs  []*relation
	renamed map[plan.ColumnID]plan.ColumnID // the inputs' columns that have another id here
}

// Bound implements ast.Binding.
func (r *relation) Bound() plan.Node { return r.node }

func (r *relation) columns() []*plan.Column { return columnsOf(r.fields) }

func columnsOf(fields []field) []*plan.Column {
	return lists.Map(fields, func(f field) *plan.Column { return f.Column })
}

func unqualified(columns []*plan.Column) []field {
	return lists.Map(columns, func(col *plan.Column) field { return field{Column: col} })
}

// newRelation returns a relation whose columns are all new.
func newRelation(node plan.Node, inputs ...*relation) *relation {
	return &relation{node: node, fields: unqualified(node.Output()), inputs: inputs}
}

// withNode returns the relation of a node that has the columns of r.
func (r *relation) withNode(node plan.Node) *relation {
	return &relation{
		node:       node,
		fields:     slices.Clip(r.fields),
		hidden:     r.hidden,
		below:      r.below,
		duplicates: r.duplicates,
		group:      r.group,
		inputs:     []*relation{r},
	}
}

// takeFields returns the fields, for the caller to append to.
//
// Each link of a chain of withColumn calls has the fields of the one before, and one more. Copying them at every link
// would take quadratic time and memory (BenchmarkChain), so the links share one array:
//
//	array  [id a b _]
//	df0    [id]
//	df1    [id a]      df0.withColumn("a"), the first to take the fields of df0, appends in place
//	df2    [id a b]    df1.withColumn("b") likewise
//	df3    [id c]      df0.withColumn("c") is second, so it gets no spare capacity, and append copies
//
// No relation reads past its own length, so what is appended changes none. The flag is atomic because a bound
// DataFrame may be the input of several queries at once.
func (r *relation) takeFields() []field {
	if r.capacityTaken.CompareAndSwap(false, true) {
		return r.fields
	}
	return slices.Clip(r.fields)
}

// prefix returns the first n fields, for the caller to append more to.
func (r *relation) prefix(n, more int) []field {
	if n > 0 && n == len(r.fields) {
		return r.takeFields()
	}
	return append(make([]field, 0, n+more), r.fields[:n]...)
}

// renaming records that each of from is now the column of to at the same position.
func (r *relation) renaming(from, to []*plan.Column) *relation {
	r.renamed = make(map[plan.ColumnID]plan.ColumnID, len(from))
	for i, col := range from {
		r.renamed[col.ID] = to[i].ID
	}
	return r
}

func oneRow() plan.Node { return &plan.Values{Rows: &vector.Batch{Len: 1}, Partitions: 1} }

// copied returns the relation with fresh columns, for a second use in one plan.
func (r *relation) copied() *relation {
	node, ids := plan.Refresh(r.node)
	return r.renumbered(node, ids)
}

func (r *relation) renumbered(node plan.Node, ids map[plan.ColumnID]plan.ColumnID) *relation {
	renumber := func(f field) field {
		if id, ok := ids[f.ID]; ok {
			col := *f.Column
			col.ID = id
			f.Column = &col
			f.copyOf = ids[f.copyOf]
		}
		return f
	}
	out := &relation{
		node:    node,
		fields:  lists.Map(r.fields, renumber),
		hidden:  lists.Map(r.hidden, renumber),
		id:      r.id,
		inputs:  r.inputs,
		renamed: ids,
	}
	if r.renamed != nil {
		out.inputs = []*relation{r}
	}
	if r.below != nil {
		out.below = r.below.renumbered(nil, ids)
	}
	return out
}
