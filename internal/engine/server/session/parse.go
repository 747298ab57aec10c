package session

import (
	"context"
	"errors"

	"vonk/internal/engine/connector/formats"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/textual"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
)

var errEnough = errors.New("enough rows were seen")

func (sc *scope) Parse(ctx context.Context, parse *ast.Parse, input plan.Node) (plan.Node, error) {
	format, err := formats.FileFormat(parse.Format, parse.Options, sc.env.Conf)
	if err != nil {
		return nil, err
	}
	reader, ok := format.(textual.StringReader)
	if columns := input.Output(); !ok || len(columns) != 1 || columns[0].Type.Kind != types.KindString {
		return nil, sparkerr.Unsupported("reading %s from a DataFrame of %s", parse.Format, plan.SchemaOf(columns))
	}
	schema := parse.Schema
	if schema != nil {
		schema = schema.AsNullable()
	}
	generator, err := reader.FromStrings(schema, func(yield func(string) bool) error {
		_, err := sc.Run(ctx, input, func(batch *vector.Batch) error {
			for row := range batch.Len {
				if !batch.Cols[0].IsNull(row) && !yield(batch.Cols[0].Str(row)) {
					return errEnough
				}
			}
			return nil
		})
		if errors.Is(err, errEnough) {
			return nil
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	at := plan.At(parse.Source)
	columns := plan.NewColumns(types.Struct(generator.Fields...))
	rows := &plan.Generate{At: at, Child: input, Call: &plan.GeneratorCall{Fn: generator, Args: plan.Refs(input.Output())}, Columns: columns}
	return &plan.Project{At: at, Child: rows, Items: plan.Pass(columns)}, nil
}
