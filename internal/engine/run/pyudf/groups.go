package pyudf

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/syntax/ast"
)

// GroupTransform binds the function of applyInPandas or applyInArrow to the schema of the key and the
// schema of each input: one, or two for a cogroup.
func (b Binder) GroupTransform(fn *ast.PythonFunction, key *types.Type, inputs []*types.Type) (*kernel.GroupTransform, error) {
	sizes := schemaOf(slices.Repeat([]*types.Type{types.Int}, len(inputs))...)
	f, err := b.bind(fn, fn.ReturnType, append([]*types.Type{key, sizes}, inputs...), groupKinds)
	if err != nil {
		return nil, err
	}
	start := func(ctx *kernel.Context, emit kernel.Emit) (kernel.GroupStream, error) {
		g := &grouper{function: f, ctx: ctx, emit: emitInPieces(emit)}
		for _, schema := range f.inputs {
			g.pending = append(g.pending, vector.NewBatch(nil, schema.Children(), 0))
		}
		return g, nil
	}
	return &kernel.GroupTransform{Node: f.node, Name: fn.Name, Variant: f.variant(), Start: start}, nil
}

// grouper sends many small groups in one message.
type grouper struct {
	*function
	ctx      *kernel.Context
	emit     kernel.Emit
	instance *instance
	pending  []*vector.Batch // a row for each group in the keys and in the sizes, and then each input's rows
	rows     int
}

func (g *grouper) Group(key *vector.Batch, inputs []*vector.Batch) error {
	keys, sizes, groupRows := g.pending[0], g.pending[1], g.pending[2:]
	keys.Append(key)
	sizes.Len++
	var bytes int64
	for i, input := range inputs {
		rows := 0
		if input != nil {
			rows = input.Len
			groupRows[i].Append(input)
		}
		vector.Push(sizes.Cols[i], int32(rows))
		g.rows += rows
		bytes += groupRows[i].Size()
	}
	if g.rows < vector.BatchSize && bytes < maxPendingBytes {
		return nil
	}
	return g.Finish()
}

func (g *grouper) Finish() (err error) {
	if g.pending[0].Len == 0 {
		return nil
	}
	if g.instance == nil {
		// The operators that take its results may call Python too, so it cannot share their worker.
		if g.instance, err = g.defineAlone(g.ctx); err != nil {
			return err
		}
	}
	err = g.instance.call(g.emit, g.pending...)
	for i, batch := range g.pending {
		g.pending[i] = emptied(batch)
	}
	g.rows = 0
	return err
}
