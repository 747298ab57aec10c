package parquet

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"testing"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/formattest"
)

// benchmarkColumns has, for each way in which the writer stores values, a column that gets it.
var benchmarkColumns = []struct {
	encoding string
	column   formattest.Column
}{
	{"plain", formattest.Longs},
	{"plain", formattest.Longs.WithNulls()},
	{"plain", formattest.Texts},
	{"plain", formattest.Arrays},
	{"dictionary", formattest.Codes},
	{"dictionary", formattest.Codes.WithNulls()},
	{"dictionary", formattest.Words},
}

// BenchmarkRead leaves the pages uncompressed, to time the decoders alone.
func BenchmarkRead(b *testing.B) {
	for _, c := range benchmarkColumns {
		rows := formattest.Generate(c.column)
		for _, every := range []int{1, sparseRatio / 2, 2 * sparseRatio} {
			b.Run(fmt.Sprintf("%s/%s/1 row in %d", c.encoding, c.column.Name, every), func(b *testing.B) {
				rows.BenchmarkRead(b, formatOf("compression", "none"), rows.Schema.Fields, every)
			})
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, c := range benchmarkColumns {
		rows := formattest.Generate(c.column)
		b.Run(c.encoding+"/"+c.column.Name, func(b *testing.B) { rows.BenchmarkWrite(b, formatOf()) })
	}
}

// randomRuns returns a batch of values of some bits, each repeated several times.
func randomRuns(width, run int) []int32 {
	r := rand.New(rand.NewPCG(1, 2))
	var values []int32
	for len(values) < vector.BatchSize {
		values = padTo(values, len(values)+run, r.Int32N(1<<width))
	}
	return values[:vector.BatchSize]
}

// BenchmarkHybrid decodes a batch of packed values, and of runs on either side of shortestRun.
func BenchmarkHybrid(b *testing.B) {
	out := make([]int32, vector.BatchSize)
	for _, width := range []int{1, 10, 17, 28} {
		for _, run := range []int{1, shortestRun / 2, 2 * shortestRun} {
			encoded := appendHybrid(nil, randomRuns(width, run), width)
			b.Run(fmt.Sprintf("%d bits/runs of %d", width, run), func(b *testing.B) {
				for b.Loop() {
					runs := hybrid{data: encoded, width: width}
					must(runs.read(out))
				}
			})
		}
	}
}

// appendDeltas appends DELTA_BINARY_PACKED, which the writer does not use, for a first value and the differences after it.
func appendDeltas(dst []byte, first int64, deltas []int32, width int) []byte {
	const blockSize, miniblocks = 128, 4
	dst = binary.AppendUvarint(dst, blockSize)
	dst = binary.AppendUvarint(dst, miniblocks)
	dst = binary.AppendUvarint(dst, uint64(1+len(deltas)))
	dst = binary.AppendVarint(dst, first)
	for ; len(deltas) > 0; deltas = deltas[blockSize:] {
		dst = binary.AppendVarint(dst, 0)
		for range miniblocks {
			dst = append(dst, byte(width))
		}
		dst = appendPacked(dst, deltas[:blockSize], width)
	}
	return dst
}

// BenchmarkDelta decodes a batch in each of the delta encodings.
func BenchmarkDelta(b *testing.B) {
	const count, suffixSize = 1 + vector.BatchSize, 12
	same := make([]int32, vector.BatchSize)
	suffixes := append(appendDeltas(nil, suffixSize, same, 0), make([]byte, count*suffixSize)...)
	firstIsWhole := append([]int32{1}, same[1:]...) // Every later value shares one byte.
	for _, c := range []struct {
		name     string
		physical physical
		encoding int
		page     []byte
	}{
		{"integers", int64Type, encDelta, appendDeltas(nil, 7, randomRuns(10, 1), 10)},
		{"lengths", byteArray, encDeltaLength, suffixes},
		{"prefixes", byteArray, encDeltaBytes, append(appendDeltas(nil, 0, firstIsWhole, 1), suffixes...)},
	} {
		b.Run(c.name, func(b *testing.B) {
			leaf := column{file: &file{allocator: &allocator{}}, node: &node{physical: c.physical}}
			for b.Loop() {
				values := must(leaf.decodeValues(c.encoding, c.page, count))
				must(values.take(nil, count))
			}
		})
	}
}
