// Package csv holds the functions that convert between a line of CSV and a struct. They use the reader and writer of CSV files.
package csv

import (
	"cmp"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/csv"
	"vonk/internal/engine/function"
	"vonk/internal/engine/function/serde"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// Defs defines the package's functions.
func Defs() []function.Def {
	return []function.Def{
		{Name: "from_csv", Args: function.Between(2, 3), Bind: bindFrom},
		{Name: "schema_of_csv", Args: function.Between(1, 2), Bind: bindSchemaOf},
		{Name: "to_csv", Args: function.Between(1, 2), Bind: bindTo},
	}
}

func formatArg(c *function.Call, arg int) (*csv.Format, error) {
	options, err := serde.Options(c, arg, "csv")
	if err != nil {
		return nil, err
	}
	return csv.NewValueFormat(options, c.Conf)
}

func bindFrom(c *function.Call) (plan.Expr, error) {
	schema, err := serde.Schema(c, 1)
	if err != nil {
		return nil, err
	}
	if schema.Kind != types.KindStruct {
		return nil, sparkerr.Analysis.New("INVALID_SCHEMA.NON_STRUCT_TYPE",
			"The schema of from_csv must be a struct, but it is %q.", schema.SQL())
	}
	f, err := formatArg(c, 2)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(c.ExpectOneOf(0, types.String), serde.CheckMode(c, f.Mode)); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkTypes(schema), f.CheckCorrupt(schema), f.Times.CheckRead(schema)); err != nil {
		return nil, err
	}

	call := serde.Call(c, f.Options.Map, schema, func() function.Body {
		parse := f.ValueParser(schema)
		return func(ctx *kernel.Context, _ *types.Type, args []*vector.Vector, _ int) (*vector.Vector, error) {
			return parse(ctx.Arena, args[0])
		}
	})
	call.Fn.Nullable = c.Args[0].IsNullable()
	return call, nil
}

// checkTypes refuses what from_csv cannot read. Unlike a file, it can have calendar intervals.
func checkTypes(schema *types.Type) error {
	for _, field := range schema.Fields {
		switch t := field.Type; {
		case t.Kind == types.KindVariant:
			return sparkerr.Unsupported("reading CSV as VARIANT")
		case t.Kind == types.KindNull || t.IsNested():
			return sparkerr.NotSupported.New(sparkerr.UnsupportedDatatype,
				"from_csv does not support the type %q of the field `%s`.", t.SQL(), field.Name)
		}
	}
	return nil
}

func bindTo(c *function.Call) (plan.Expr, error) {
	f, err := formatArg(c, 1)
	if err != nil {
		return nil, err
	}
	if err := f.Times.CheckWrite(); err != nil {
		return nil, err
	}
	t := c.Type(0)
	if t.Kind == types.KindNull {
		return serde.PrintNull(c), nil
	}
	if t.Kind != types.KindStruct || t.Contains(types.KindVariant) {
		return nil, c.Mismatch("UNSUPPORTED_INPUT_TYPE", "the value must be a struct without a variant, but it is %q", t.SQL())
	}
	format, err := f.ValueFormatter(t)
	if err != nil {
		return nil, err
	}
	return serde.Print(c, f.Options.Map, format), nil
}

func bindSchemaOf(c *function.Call) (plan.Expr, error) {
	f, err := formatArg(c, 1)
	if err != nil {
		return nil, err
	}
	if err := f.Times.CheckInference(); err != nil {
		return nil, err
	}
	return serde.Infer(c, f.InferValue)
}
