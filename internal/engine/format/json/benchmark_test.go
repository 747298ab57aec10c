package json

import (
	"testing"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/formattest"
)

func setUp(b *testing.B) (formattest.Table, files.Format) {
	format, err := New(nil, conf.Conf{})
	if err != nil {
		b.Fatal(err)
	}
	rows := formattest.Generate(formattest.Longs, formattest.Codes.WithNulls(), formattest.Doubles, formattest.Decimals,
		formattest.Dates, formattest.Words, formattest.Texts, formattest.Arrays)
	return rows, format
}

func BenchmarkRead(b *testing.B) {
	rows, format := setUp(b)
	rows.BenchmarkTextRead(b, format)
}

func BenchmarkInfer(b *testing.B) {
	rows, format := setUp(b)
	rows.BenchmarkInfer(b, format)
}

func BenchmarkWrite(b *testing.B) {
	rows, format := setUp(b)
	rows.BenchmarkWrite(b, format)
}
