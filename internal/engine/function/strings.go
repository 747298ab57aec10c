package function

import (
	"errors"
	"math"
	"strings"
	"unsafe"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/sparkerr"
)

// CheckLength refuses a string of more bytes than Spark's can have, before it is made.
func CheckLength(bytes int) error {
	if bytes > math.MaxInt32 {
		return sparkerr.Spark.New("EXCEED_LIMIT_LENGTH",
			"A string, or the strings of one batch, would exceed 2 GiB. Use smaller values, or lower spark.vonk.batchSize.")
	}
	return memory.CheckValue(int64(bytes))
}

const (
	// initialBytesPerRow is a guess that fits most numbers, dates and keys. A heap that is too small doubles.
	initialBytesPerRow = 32
	// minHeadroom is the space that each row finds free. A longer value still fits, by moving the heap out of the arena.
	minHeadroom = 256
)

// FillText is Fill for a string or binary result that f appends straight to the vector's heap.
func FillText(
	ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int, f func(dst []byte, row int) ([]byte, error),
) (*vector.Vector, error) {
	out, spans := vector.Make[vector.Span](ctx.Arena, result, n)
	out.Nulls = vector.NullsOf(ctx.Arena, n, args...)
	heap := vector.Alloc[byte](ctx.Arena, initialBytesPerRow*n)[:0]
	for row := range spans {
		spans[row] = vector.Span{}
		if out.Nulls.Get(row) {
			continue
		}
		if cap(heap)-len(heap) < minHeadroom && row > 0 {
			// Growing here, and not in f, keeps the heap in the arena.
			heap = append(vector.Alloc[byte](ctx.Arena, 2*cap(heap)+minHeadroom)[:0], heap...)
		}
		grown, err := f(heap, row)
		if err == nil {
			err = CheckLength(len(grown))
		}
		switch {
		case err == nil:
			spans[row] = vector.Span{Off: uint32(len(heap)), Len: uint32(len(grown) - len(heap))}
			heap = grown
		case errors.Is(err, ErrNull):
			out.SetNull(row)
		default:
			return nil, err
		}
	}
	out.Heap = heap
	return out, nil
}

// Appender adapts a function that appends the text made from one value.
func Appender[A Value](f func(dst []byte, a A) ([]byte, error)) Body {
	return func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		a := Read[A](ctx.Arena, args[0])
		return FillText(ctx, result, args, n, func(dst []byte, row int) ([]byte, error) { return f(dst, a.At(row)) })
	}
}

// RowAppender adapts a function that appends the text made from a row of any arguments.
func RowAppender(f func(dst []byte, args []*vector.Vector, row int) ([]byte, error)) Body {
	return func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		return FillText(ctx, result, args, n, func(dst []byte, row int) ([]byte, error) { return f(dst, args, row) })
	}
}

// FillParts is Fill for a result that is a part of the first argument, whose bytes it shares.
func FillParts(
	ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int, f func(s string, row int) (string, error),
) (*vector.Vector, error) {
	in := args[0].Flat(ctx.Arena)
	out, spans := vector.Make[vector.Span](ctx.Arena, result, n)
	out.Nulls = vector.NullsOf(ctx.Arena, n, args...)
	out.Heap = in.Heap
	for row, span := range vector.Values[vector.Span](in) {
		spans[row] = vector.Span{}
		if out.Nulls.Get(row) {
			continue
		}
		switch part, err := f(span.In(in.Heap), row); {
		case err == nil:
			spans[row] = SpanOf(in.Heap, part)
		case errors.Is(err, ErrNull):
			out.SetNull(row)
		default:
			return nil, err
		}
	}
	return out, nil
}

// SpanOf locates a string that is empty or a view of heap.
func SpanOf(heap []byte, part string) vector.Span {
	if part == "" {
		return vector.Span{}
	}
	offset := uintptr(unsafe.Pointer(unsafe.StringData(part))) - uintptr(unsafe.Pointer(unsafe.SliceData(heap)))
	return vector.Span{Off: uint32(offset), Len: uint32(len(part))}
}

// Memo caches the results of compile for recent texts, such as patterns. It serves one task.
func Memo[T any](compile func(string) (T, error)) func(string) (T, error) {
	const maxEntries = 256 // bounds the memory for a column in which every text differs
	var lastText string
	var last T
	known := map[string]T{}
	return func(text string) (T, error) {
		if text == lastText && len(known) > 0 {
			return last, nil
		}
		text = strings.Clone(text)
		value, ok := known[text]
		if !ok {
			var err error
			if value, err = compile(text); err != nil {
				return value, err
			}
			if len(known) == maxEntries {
				clear(known)
			}
			known[text] = value
		}
		lastText, last = text, value
		return value, nil
	}
}

// BytesOf views a string as bytes, which must not be written to.
func BytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
