package textual

import (
	"fmt"

	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

// Strings runs a query of one column, and yields its strings until yield returns false.
type Strings func(yield func(string) bool) error

// StringReader is a format whose records can come from a column, as in spark.read.json(rdd).
type StringReader interface {
	// FromStrings returns what makes rows of the strings. Without a schema it infers one from them.
	FromStrings(schema *types.Type, forEach Strings) (*kernel.Generator, error)
}

// Generate is the kernel of a generator.
type Generate = func(ctx *kernel.Context, args []*vector.Vector, n int) (*vector.Batch, []int32, error)

// Generator describes the reading of strings in a format.
func Generator(options option.Map, format string, schema *types.Type, newKernel func() Generate) *kernel.Generator {
	return &kernel.Generator{Name: "read_" + format, Variant: fmt.Sprint(schema, options), Fields: schema.Fields, New: newKernel}
}
