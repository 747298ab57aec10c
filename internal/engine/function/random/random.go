// Package random holds the random functions. They use Spark's generators, so that a seed gives Spark's values.
package random

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"

	"github.com/google/uuid"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	javarandom "vonk/internal/engine/java/random"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// Defs defines the package's functions.
func Defs() []function.Def {
	return []function.Def{
		{Name: "rand", Aliases: []string{"random"}, Args: function.Between(0, 1), Bind: bindDouble((*javarandom.Generator).Float64)},
		{Name: "randn", Args: function.Between(0, 1), Bind: bindDouble((*javarandom.Generator).Gaussian)},
		{Name: "randstr", Args: function.Between(1, 2), Bind: bindString},
		{Name: "uniform", Args: function.Between(2, 3), Bind: bindUniform},
		{Name: "uuid", Args: function.Between(0, 1), Bind: bindUUID},
	}
}

// Seed is where a random function begins to draw. Each partition adds its own number to it.
type Seed struct {
	value int64
	step  int64 // from one round of a recursion to the next
}

// Call returns the call of a volatile kernel that draws from a seed.
func (s Seed) Call(c *function.Call, t *types.Type, newBody func(seed int64) function.Body, traits function.Trait) *plan.Call {
	call := c.Stateful(t, func() function.Body { return newBody(s.value) }, traits|function.Volatile)
	call.Fn.Variant += fmt.Sprint(s.value)
	call.Fn.ForRound = func(round int) *kernel.Scalar {
		return Seed{s.value + int64(round)*s.step, s.step}.Call(c, t, newBody, traits).Fn
	}
	return call
}

// SeedOf returns the seed that is the argument at a position, or a random one if the call ends before.
func SeedOf(c *function.Call, arg int) (Seed, error) {
	if arg < len(c.Args) {
		value, err := givenSeed(c, arg)
		return Seed{value, 1}, err
	}
	// Spark steps by 1 here too, and so a round repeats the values of the round before in its next partition.
	const beyondAllPartitions = 1 << 32
	if c.NextSeed != nil {
		return Seed{c.NextSeed(), beyondAllPartitions}, nil
	}
	return Seed{rand.Int64(), beyondAllPartitions}, nil
}

func givenSeed(c *function.Call, arg int) (int64, error) {
	literal, err := c.Fold(c.Args[arg])
	switch {
	case err != nil:
		return 0, err
	case literal == nil:
		return 0, sparkerr.Analysis.New("SEED_EXPRESSION_IS_UNFOLDABLE", "The seed of `%s` must be a constant.", c.Name)
	case literal.Value == nil:
		return 0, nil
	case !literal.Type.IsIntegral():
		return 0, c.WrongType(arg, "INT or BIGINT")
	}
	return vector.FromValues(literal.Type, literal.Value).Int(0), nil
}

// draws returns the call that draws a value for each row, from a generator for each partition.
func draws[G any, R function.Value](c *function.Call, t *types.Type, from Seed, start func(int64) *G, draw func(*G) R) *plan.Call {
	return from.Call(c, t, func(seed int64) function.Body {
		var generator *G
		return func(ctx *kernel.Context, _ *types.Type, _ []*vector.Vector, n int) (*vector.Vector, error) {
			if generator == nil {
				generator = start(seed + int64(ctx.Partition))
			}
			return function.Fill(ctx, t, nil, n, func(int) (R, error) { return draw(generator), nil })
		}
	}, function.Total|function.NeverNull)
}

func bindDouble(draw func(*javarandom.Generator) float64) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		seed, err := SeedOf(c, 0)
		return draws(c, types.Double, seed, javarandom.NewXORShift, draw), err
	}
}

func bindString(c *function.Call) (plan.Expr, error) {
	const alphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if err := c.ExpectOneOf(0, types.Int); err != nil {
		return nil, err
	}
	literal, err := c.Constant(0)
	if err != nil {
		return nil, err
	}

	length, _ := literal.Value.(int32)
	if length < 0 {
		return nil, sparkerr.Runtime.New("INVALID_PARAMETER_VALUE.LENGTH",
			"The length of `randstr` must not be negative, but it is %d.", length)
	}
	seed, err := SeedOf(c, 1)
	return draws(c, types.String, seed, javarandom.NewXORShift, func(r *javarandom.Generator) string {
		text := make([]byte, length)
		for i := range text {
			at := r.Int32() % int32(len(alphabet))
			text[i] = alphabet[max(at, -at)]
		}
		return string(text)
	}), err
}

func bindUniform(c *function.Call) (plan.Expr, error) {
	seed, err := SeedOf(c, 2)
	if err != nil {
		return nil, err
	}
	var bounds [2]float64
	for arg := range bounds {
		if err := c.ExpectNumeric(arg); err != nil {
			return nil, err
		}
	}

	t := types.Wider(c.Type(0), c.Type(1))
	if other := c.Type(1); other.Kind == t.Kind && other.Precision > t.Precision {
		t = other
	}
	for arg := range bounds {
		c.SetArg(arg, c.Cast(c.Args[arg], types.Double))
		literal, err := c.Constant(arg)
		if err != nil {
			return nil, err
		}
		if literal.Value == nil {
			return &plan.Literal{Type: t}, nil
		}
		bounds[arg] = literal.Value.(float64)
	}
	return c.Cast(draws(c, types.Double, seed, javarandom.NewXORShift, func(r *javarandom.Generator) float64 {
		return bounds[0] + float64((bounds[1]-bounds[0])*r.Float64())
	}), t), nil
}

func bindUUID(c *function.Call) (plan.Expr, error) {
	c.ShowFirst(c.Name, 0)
	seed, err := SeedOf(c, 0)
	return draws(c, types.String, seed, javarandom.NewTwister, func(r *javarandom.Twister) string {
		var id uuid.UUID
		binary.BigEndian.PutUint64(id[:], r.Uint64()&^0xf000|0x4000) // version 4
		binary.BigEndian.PutUint64(id[8:], r.Uint64()&^(1<<62)|1<<63)
		return id.String()
	}), err
}
