// Package xml holds the functions that query XML text, and that turn it to and from structs.
package xml

import (
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
)

// Defs defines the package's functions.
func Defs() []function.Def {
	return []function.Def{
		{Name: "from_xml", Args: function.Between(2, 3), Bind: bindFrom},
		{Name: "schema_of_xml", Args: function.Between(1, 2), Bind: bindSchema},
		{Name: "to_xml", Args: function.Between(1, 2), Bind: bindTo},
		query("xpath", types.Array(types.String, true), appendNodes),
		query("xpath_boolean", types.Boolean, pushing(truthOf)),
		query("xpath_double xpath_number", types.Double, pushing(numberOf)),
		query("xpath_float", types.Float, pushing(func(value any) float32 { return float32(numberOf(value)) })),
		query("xpath_int", types.Int, pushing(intOf)),
		query("xpath_long", types.Long, pushing(longOf)),
		query("xpath_short", types.Short, pushing(func(value any) int16 { return int16(intOf(value)) })),
		query("xpath_string", types.String, func(out *vector.Vector, value any) error {
			out.AppendString(stringOf(value))
			return nil
		}),
	}
}
