// Package sketch holds the functions over Apache DataSketches: HLL and Theta for distinct counts,
// and KLL for quantiles. Their bytes are that library's, so Spark and vonk read each other's.
package sketch

import (
	"errors"
	"slices"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/function"
	"vonk/internal/engine/function/aggregate"
	"vonk/internal/engine/sparkerr"
)

// The sizes of an HLL or Theta sketch that Spark allows, as binary logarithms.
const (
	defaultLgSize  = 12
	minLgSize      = 4
	maxHLLLgSize   = 21
	maxThetaLgSize = 26
)

// Defs defines the package's functions.
func Defs() []function.Def {
	const agg = function.AggregateKind
	oneOrTwo := function.Between(1, 2)
	return slices.Concat([]function.Def{
		{Name: "hll_sketch_agg", Kind: agg, Args: oneOrTwo, Bind: bindHLL},
		function.Signature("hll_sketch_estimate", types.Long, function.Unary(estimateHLL), 0, types.Binary),
		{Name: "hll_union", Args: function.Between(2, 3), Bind: bindHLLUnion},
		{Name: "hll_union_agg", Kind: agg, Args: oneOrTwo, Bind: bindHLLUnionAgg},
		{Name: "theta_difference", Args: function.Exactly(2), Bind: bindThetaPair(difference)},
		{Name: "theta_intersection", Args: function.Exactly(2), Bind: bindThetaPair(intersection)},
		{Name: "theta_intersection_agg", Kind: agg, Args: function.Exactly(1), Bind: bindThetaIntersectionAgg},
		{Name: "theta_sketch_agg", Kind: agg, Args: oneOrTwo, Bind: bindThetaAgg},
		function.Signature("theta_sketch_estimate", types.Long, function.Unary(estimateTheta), 0, types.Binary),
		{Name: "theta_union", Args: function.Between(2, 3), Bind: bindThetaUnion},
		{Name: "theta_union_agg", Kind: agg, Args: oneOrTwo, Bind: bindThetaUnionAgg},
	},
		kllOf[int64]{"bigint", "Longs", []*types.Type{types.Long, types.Int, types.Short, types.Byte}}.defs(),
		kllOf[float64]{"double", "Doubles", []*types.Type{types.Double, types.Float}}.defs(),
		kllOf[float32]{"float", "Floats", []*types.Type{types.Float}}.defs(),
	)
}

// lgSize returns the argument that sizes a sketch.
func lgSize(c *function.Call, arg int, limit int32, condition string) (int, error) {
	c.Defaults(arg, function.IntLiteral(defaultLgSize))
	size, err := aggregate.Parameter[int32](c, arg, types.Int)
	if err == nil && (size < minLgSize || size > limit) {
		err = sparkerr.Runtime.New(condition,
			"The size of the sketch of `%s`, as a power of 2, must be from %d to %d, but it is %d.", c.Name, minLgSize, limit, size)
	}
	return int(size), err
}

func expectExactly(c *function.Call, wanted string, choices ...*types.Type) error {
	if !slices.ContainsFunc(choices, func(t *types.Type) bool { return t.AsNullable().Equal(c.Type(0).AsNullable()) }) {
		return c.WrongType(0, wanted)
	}
	return nil
}

var errDamaged = errors.New("damaged")

// decodeSafely runs a reader of a user's bytes. The library's readers trust theirs, and may panic.
func decodeSafely[T any](family string, read func() (T, error)) (sketch T, err error) {
	defer func() {
		if recover() != nil || err != nil {
			err = sparkerr.Runtime.New(family+"_INVALID_INPUT_SKETCH_BUFFER", "The value is not a valid %s sketch.", family)
		}
	}()
	return read()
}
