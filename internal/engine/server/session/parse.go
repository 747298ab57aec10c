package session

import (
	"context"
	"errors"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/table"
)

var errEnough = errors.New("enough rows were seen")

// Parse reads the strings of a DataFrame as the records of a format, as spark.read.json(rdd) does.
func (sc *scope) Parse(ctx context.Context, parse *ast.Parse, input plan.Node) (plan.Node, error) {
	provider, err := sc.Providers().Provider(parse.Format)
	if err != nil {
		return nil, err
	}
	parser, parsesStrings := provider.(table.StringParser)
	given := input.Output()
	if !parsesStrings || len(given) != 1 || given[0].Type.Kind != types.KindString {
		return nil, sparkerr.Unsupported("reading %s from a DataFrame of %s", parse.Format, plan.SchemaOf(given))
	}

	ref := table.Ref{Format: parse.Format, Options: parse.Options, Conf: sc.env.Conf}
	if parse.Schema != nil {
		ref.Schema = parse.Schema.AsNullable()
	}
	generator, err := parser.ParseStrings(ref, func(yield func(string) bool) error { return sc.yieldStrings(ctx, input, yield) })
	if err != nil {
		return nil, err
	}

	at := plan.At(parse.Source)
	columns := plan.NewColumns(types.Struct(generator.Fields...))
	rows := &plan.Generate{At: at, Child: input, Call: &plan.GeneratorCall{Fn: generator, Args: plan.Refs(given)}, Columns: columns}
	return &plan.Project{At: at, Child: rows, Items: plan.Pass(columns)}, nil
}

// yieldStrings runs a plan of one string column, and yields its values that are not NULL until yield returns false.
func (s *Session) yieldStrings(ctx context.Context, n plan.Node, yield func(string) bool) error {
	_, err := s.Run(ctx, n, func(batch *vector.Batch) error {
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
}
