// Package formattest runs the benchmarks that the file formats share.
package formattest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/table"
	"vonk/internal/storage"
)

// batches makes a table of several windows of text and several pages of Parquet.
const batches = 32

// Column describes generated values, as in a literal.
type Column struct {
	Name  string
	Type  *types.Type
	Value func(r *rand.Rand) any
}

// Common columns.
var (
	Longs    = Column{"longs", types.Long, func(r *rand.Rand) any { return r.Int64N(1 << 40) }}
	Codes    = Column{"codes", types.Int, func(r *rand.Rand) any { return r.Int32N(1000) }}
	Doubles  = Column{"doubles", types.Double, func(r *rand.Rand) any { return float64(r.IntN(1e8)) / 100 }}
	Decimals = Column{"decimals", types.Decimal(12, 2), func(r *rand.Rand) any { return decimal.FromInt64(r.Int64N(1e8)) }}
	Dates    = Column{"dates", types.Date, func(r *rand.Rand) any { return 19_000 + r.Int32N(2000) }}
	Words    = Column{"words", types.String, func(r *rand.Rand) any { return fmt.Sprint("category", r.IntN(20)) }}
	Texts    = Column{"texts", types.String, randomText}
	Arrays   = Column{"arrays", types.Array(types.Int, true), randomArray}
)

func randomText(r *rand.Rand) any {
	return fmt.Sprintf("order %x, sent in %d parts", r.Uint64(), r.IntN(9))
}
func randomArray(r *rand.Rand) any { return []any{r.Int32(), nil, r.Int32()}[:r.IntN(4)] }

// WithNulls returns a column in which a tenth of the values are NULL.
func (c Column) WithNulls() Column {
	return Column{Name: c.Name + "_with_nulls", Type: c.Type, Value: func(r *rand.Rand) any {
		if r.IntN(10) == 0 {
			return nil
		}
		return c.Value(r)
	}}
}

// Table is generated rows.
type Table struct {
	Schema  *types.Type
	batches []*vector.Batch
}

// Generate returns the same rows each time.
func Generate(columns ...Column) Table {
	var fields []types.Field
	for _, c := range columns {
		fields = append(fields, types.Field{Name: c.Name, Type: c.Type, Nullable: true})
	}
	t := Table{Schema: types.Struct(fields...)}
	r := rand.New(rand.NewPCG(1, 2))
	for range batches {
		batch := vector.NewBatch(nil, t.Schema.Children(), vector.BatchSize)
		for ; batch.Len < vector.BatchSize; batch.Len++ {
			for col, c := range columns {
				batch.Cols[col].AppendValue(c.Value(r))
			}
		}
		t.batches = append(t.batches, batch)
	}
	return t
}

func newTask() *table.Task {
	return &table.Task{Context: &kernel.Context{Context: context.Background(), Arena: new(vector.Arena)}, BatchSize: vector.BatchSize}
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func reportTimePerRow(b *testing.B) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/(batches*vector.BatchSize), "ns/row")
}

func (t Table) write(b *testing.B, format files.Format, out io.Writer) {
	encoder, err := format.Create(newTask(), out, t.Schema)
	check(b, err)
	for _, batch := range t.batches {
		check(b, encoder.Write(batch))
	}
	check(b, encoder.Close())
}

func (t Table) save(b *testing.B, format files.Format) *files.File {
	var data bytes.Buffer
	t.write(b, format, &data)
	path := filepath.Join(b.TempDir(), "data"+format.Extension())
	check(b, os.WriteFile(path, data.Bytes(), 0o600))
	entry, err := storage.Local{}.Stat(b.Context(), path)
	check(b, err)
	return &files.File{Entry: entry, Store: storage.Local{}, NoChecksums: true}
}

// BenchmarkWrite times encoding the table.
func (t Table) BenchmarkWrite(b *testing.B, format files.Format) {
	for b.Loop() {
		t.write(b, format, io.Discard)
	}
	reportTimePerRow(b)
}

// BenchmarkInfer times inferring the schema of a file of the table.
func (t Table) BenchmarkInfer(b *testing.B, format files.Format) {
	file := t.save(b, format)
	for b.Loop() {
		_, err := format.Infer(b.Context(), []*files.File{file})
		check(b, err)
	}
	reportTimePerRow(b)
}

// BenchmarkRead times a scan of a file of the table that wants some fields, at one row in every so many.
func (t Table) BenchmarkRead(b *testing.B, format files.Format, wanted []types.Field, every int) {
	file := t.save(b, format)
	read := &files.Read{Stored: t.Schema, Schema: types.Struct(wanted...)}
	task := newTask()
	for b.Loop() {
		reader, err := format.Open(task, files.Split{File: file, Length: file.Size}, read)
		check(b, err)
		rows, err := scan(task, reader, len(wanted), every)
		check(b, errors.Join(err, reader.Close()))
		if rows != batches*vector.BatchSize || task.MalformedRows > 0 {
			b.Fatalf("read %d rows, of which %d are malformed", rows, task.MalformedRows)
		}
	}
	reportTimePerRow(b)
}

func scan(task *table.Task, reader table.Reader, columns, every int) (total int, _ error) {
	var selection []int32
	for row := 0; every > 1 && row < task.BatchSize; row += every {
		selection = append(selection, int32(row))
	}
	for {
		task.Arena.Release(vector.Mark{})
		n, err := reader.Next()
		if n == 0 {
			return total, err
		}
		total += n
		rows := selection[:min(len(selection), (n+every-1)/every)]
		for col := range columns {
			if _, err := reader.Column(col, rows); err != nil {
				return 0, err
			}
		}
	}
}

// BenchmarkTextRead runs the reading benchmarks of a format that holds a record in each line.
func (t Table) BenchmarkTextRead(b *testing.B, format files.Format) {
	b.Run("all columns", func(b *testing.B) { t.BenchmarkRead(b, format, t.Schema.Fields, 1) })
	b.Run("1 row in 50", func(b *testing.B) { t.BenchmarkRead(b, format, t.Schema.Fields, 50) })
	b.Run("no column", func(b *testing.B) { t.BenchmarkRead(b, format, nil, 1) })
	for _, field := range t.Schema.Fields {
		b.Run(field.Name, func(b *testing.B) { t.BenchmarkRead(b, format, []types.Field{field}, 1) })
	}
}
