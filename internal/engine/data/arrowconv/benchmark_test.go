package arrowconv

import (
	"testing"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/data/vector/vectortest"
)

func BenchmarkArrow(b *testing.B) {
	schema := schemaOf(types.Long, types.Double, types.Decimal(12, 2), types.String, types.Boolean, types.Array(types.Int, true))
	batch := vectortest.RandomBatch(vectortest.Rand(1), schema.Children(), vector.BatchSize)
	encoder := NewEncoder(schema.Fields, "UTC")
	stream, err := encoder.Append(nil, batch)
	if err != nil {
		b.Fatal(err)
	}
	b.Run("encode", func(b *testing.B) {
		b.SetBytes(int64(len(stream)))
		for b.Loop() {
			if stream, err = encoder.Append(stream[:0], batch); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("decode", func(b *testing.B) {
		b.SetBytes(int64(len(stream)))
		for b.Loop() {
			if _, _, err := Decode(stream, schema); err != nil {
				b.Fatal(err)
			}
		}
	})
}
