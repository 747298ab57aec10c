package sketch

import (
	"cmp"
	"fmt"
	"math"
	"unsafe"

	"github.com/apache/datasketches-go/kll"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/function/aggregate"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

const (
	defaultK      = 200
	minLevelWidth = 8 // the least width of a level, and so the least k
)

type item interface{ int64 | float32 | float64 }

// kllOf is the KLL functions of one type of item.
type kllOf[T item] struct {
	suffix, title string
	takes         []*types.Type // the items' own type is the first
}

func (k kllOf[T]) defs() []function.Def {
	const agg = function.AggregateKind
	two := function.Exactly(2)
	return []function.Def{
		{Name: "kll_merge_agg_" + k.suffix, Kind: agg, Args: function.Between(1, 2), Bind: k.bindAgg(true)},
		{Name: "kll_sketch_agg_" + k.suffix, Kind: agg, Args: function.Between(1, 2), Bind: k.bindAgg(false)},
		function.Signature("kll_sketch_get_n_"+k.suffix, types.Long, function.Unary(countKLL[T]), 0, types.Binary),
		{Name: "kll_sketch_get_quantile_" + k.suffix, Args: two, Bind: bindQuery(types.Double, k.takes[0], quantile[T])},
		{Name: "kll_sketch_get_rank_" + k.suffix, Args: two, Bind: bindQuery(k.takes[0], types.Double, rank[T])},
		function.Signature("kll_sketch_merge_"+k.suffix, types.Binary, function.Rows(mergeKLL[T]), 0, types.Binary, types.Binary),
		function.Signature("kll_sketch_to_string_"+k.suffix, types.String, function.Appender(k.describe), 0, types.Binary),
	}
}

// packing is how the library reads and writes items: as the machine holds them.
type packing[T item] struct{}

func (packing[T]) SizeOf(x T) int                               { return int(unsafe.Sizeof(x)) }
func (p packing[T]) SizeOfMany(_ []byte, _, n int) (int, error) { return n * p.SizeOf(0), nil }
func (packing[T]) SerializeManyToSlice(items []T) []byte        { return vector.BytesOf(items) }
func (packing[T]) SerializeOneToSlice(x T) []byte               { return vector.BytesOf([]T{x}) }

func (p packing[T]) DeserializeManyFromSlice(data []byte, at, n int) ([]T, error) {
	if n < 0 || at+n*p.SizeOf(0) > len(data) {
		return nil, errDamaged
	}
	items := make([]T, n)
	copy(vector.BytesOf(items), data[at:])
	return items, nil
}

func readKLL[T item](data string) (*kll.ItemsSketch[T], error) {
	return decodeSafely("KLL", func() (*kll.ItemsSketch[T], error) {
		return kll.NewKllItemsSketchFromSlice[T]([]byte(data), cmp.Less[T], packing[T]{})
	})
}

func countKLL[T item](data string) (int64, error) {
	sketch, err := readKLL[T](data)
	if err != nil {
		return 0, err
	}
	return int64(sketch.GetN()), nil
}

func mergeKLL[T item](out *vector.Vector, args []*vector.Vector, row int) error {
	both := &kllSketch[T]{}
	if err := cmp.Or(both.Merge(args[0].Str(row)), both.Merge(args[1].Str(row))); err != nil {
		return err
	}
	return both.Finish(out)
}

func (k kllOf[T]) describe(dst []byte, data string) ([]byte, error) {
	s, err := readKLL[T](data)
	if err != nil {
		return nil, err
	}
	// An empty sketch has neither, and shows 0.
	least, _ := s.GetMinItem()
	greatest, _ := s.GetMaxItem()
	return fmt.Appendf(dst, "Kll%sSketch: k %d, n %d, retained %d, min %v, max %v, rank error %.3f%%",
		k.title, s.GetK(), s.GetN(), s.GetNumRetained(), least, greatest, 100*s.GetNormalizedRankError(false)), nil
}

func quantile[T item](s *kll.ItemsSketch[T], fraction float64) (T, error) {
	if !(fraction >= 0 && fraction <= 1) {
		return 0, sparkerr.Runtime.New("KLL_SKETCH_INVALID_QUANTILE_RANGE", "A quantile must be between 0 and 1, but it is %v.", fraction)
	}
	return decodeSafely("KLL", func() (T, error) { return s.GetQuantile(fraction, true) })
}

func rank[T item](s *kll.ItemsSketch[T], x T) (float64, error) {
	return decodeSafely("KLL", func() (float64, error) { return s.GetRank(x, true) })
}

// bindQuery binds a function that asks a sketch about one value, or about each of an array.
func bindQuery[T, A, R item](asked, answer *types.Type, ask func(*kll.ItemsSketch[T], A) (R, error)) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		asked := asked
		answer := answer
		isArray := c.Type(1).Kind == types.KindArray
		if isArray {
			asked, answer = types.Array(asked, true), types.Array(answer, false)
		}

		return c.Typed(answer, function.Rows(func(out *vector.Vector, args []*vector.Vector, row int) error {
			sketch, err := readKLL[T](args[0].Str(row))
			questions := args[1]
			answers := out
			lo := row
			hi := row + 1
			if isArray {
				questions = args[1].Elements()
				answers = out.Children[0]
				lo, hi = args[1].Range(row)
				defer out.EndList(answers.Len)
			}
			for ; lo < hi && err == nil; lo++ {
				var value R
				value, err = ask(sketch, vector.At[A](questions, lo))
				vector.Push(answers, value)
			}
			return err
		}), 0, types.Binary, asked)
	}
}

func (k kllOf[T]) bindAgg(ofSketches bool) function.Binder {
	return func(c *function.Call) (_ plan.Expr, err error) {
		var size int32
		if len(c.Args) == 2 {
			if size, err = aggregate.Parameter[int32](c, 1, types.Int); err != nil {
				return nil, err
			}
			if size < minLevelWidth || size > math.MaxUint16 {
				return nil, c.Mismatch("TYPE_CHECK_FAILURE_WITH_HINT", "k must be between %d and %d", minLevelWidth, math.MaxUint16)
			}
		}
		if ofSketches {
			err = c.ExpectOneOf(0, types.Binary)
		} else if err = expectExactly(c, k.takes[0].SQL()+" or a narrower type of its kind", k.takes...); err == nil {
			err = c.ExpectOneOf(0, k.takes[0])
		}
		return aggregate.SketchCall(c, types.Binary, false, func() aggregate.Sketch { return &kllSketch[T]{k: uint16(size)} }, size), err
	}
}

// kllSketch is a KLL sketch of values, or of sketches.
type kllSketch[T item] struct {
	sketch *kll.ItemsSketch[T] // nil until it is needed
	k      uint16              // 0 for that of the first sketch merged, or else the default
}

func (l *kllSketch[T]) start() (err error) {
	if l.sketch == nil {
		l.sketch, err = kll.NewKllItemsSketch[T](cmp.Or(l.k, defaultK), minLevelWidth, cmp.Less[T], packing[T]{})
	}
	return err
}

// Size is that of a full sketch, whose levels shrink by a third each.
func (l *kllSketch[T]) Size() int { return 8 * 3 * int(cmp.Or(l.k, defaultK)) }

func (l *kllSketch[T]) Add(v *vector.Vector, row int) error {
	if v.Layout == vector.Bytes {
		return l.Merge(v.Str(row))
	}
	err := l.start()
	if x := vector.At[T](v, row); err == nil && !math.IsNaN(float64(x)) {
		l.sketch.Update(x)
	}
	return err
}

func (l *kllSketch[T]) Merge(state string) error {
	other, err := readKLL[T](state)
	if err != nil {
		return err
	}
	l.k = cmp.Or(l.k, other.GetK())
	if err = l.start(); err == nil {
		l.sketch.Merge(other)
	}
	return err
}

func (l *kllSketch[T]) AppendState(dst []byte) ([]byte, error) {
	if err := l.start(); err != nil {
		return nil, err
	}
	data, err := l.sketch.ToSlice()
	return append(dst, data...), err
}

func (l *kllSketch[T]) Finish(out *vector.Vector) error { return finishAsState(l, out) }
