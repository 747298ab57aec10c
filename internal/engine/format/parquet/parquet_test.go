package parquet

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/syntax/sqlparse"
	"vonk/internal/engine/table"
	"vonk/internal/storage"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func schemaOf(ddl string) *types.Type { return must(sqlparse.Schema(ddl, conf.Conf{})).AsNullable() }

// formatOf takes pairs of a name and a value: settings, if the name begins with spark, or else options.
func formatOf(pairs ...string) files.Format {
	options := option.Map{}
	c := must(conf.Conf{}.With(conf.TimeZone.Key, "UTC"))
	for i := 0; i < len(pairs); i += 2 {
		if strings.HasPrefix(pairs[i], "spark.") {
			c = must(c.With(pairs[i], pairs[i+1]))
		} else {
			options[pairs[i]] = pairs[i+1]
		}
	}
	return must(New(options, c))
}

func newTask(batchSize int) *table.Task {
	return &table.Task{Context: &kernel.Context{Context: context.Background(), Arena: new(vector.Arena)}, BatchSize: batchSize}
}

func fileAt(path string) *files.File {
	return &files.File{Entry: must(storage.Local{}.Stat(context.Background(), path)), Store: storage.Local{}}
}

func save(t testing.TB, data []byte) *files.File {
	path := filepath.Join(t.TempDir(), "data.parquet")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return fileAt(path)
}

func encode(t testing.TB, format files.Format, schema *types.Type, rows [][]any) []byte {
	batch := vector.NewBatch(nil, schema.Children(), len(rows))
	for _, row := range rows {
		for col, value := range row {
			batch.Cols[col].AppendValue(value)
		}
		batch.Len++
	}
	var out bytes.Buffer
	w := must(format.Create(newTask(0), &out, schema))
	if err := w.Write(batch); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// scan reads a split, and returns the rows by their number in the file. choose may pick the rows of a batch.
func scan(format files.Format, split files.Split, read *files.Read, batchSize int, choose func(n int) []int32) (map[int64][]any, error) {
	task := newTask(batchSize)
	r, err := format.Open(task, split, read)
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	found := map[int64][]any{}
	for {
		task.Arena.Release(vector.Mark{})
		n, err := r.Next()
		if n == 0 {
			return found, err
		}
		var rows []int32
		if choose != nil {
			rows = choose(n)
			if rows != nil && len(rows) == 0 {
				continue
			}
		}
		batch := &vector.Batch{}
		for col := range read.Schema.Fields {
			v, err := r.Column(col, rows)
			if err != nil {
				return nil, err
			}
			batch.Cols = append(batch.Cols, v)
		}
		if rows == nil {
			rows = vector.Sequence(nil, 0, n)
		}
		for i, row := range rows {
			found[r.(*Reader).Position()+int64(row)] = batch.Row(i)
		}
	}
}

func whole(file *files.File) files.Split { return files.Split{File: file, Length: file.Size} }

func readAll(format files.Format, file *files.File, schema *types.Type) ([][]any, error) {
	found, err := scan(format, whole(file), &files.Read{Stored: schema, Schema: schema}, 1000, nil)
	rows := make([][]any, len(found))
	for row, values := range found {
		rows[row] = values
	}
	return rows, err
}

// randomValue draws from as many values as variety says, of which nulls in a hundred are NULL.
func randomValue(r *rand.Rand, t *types.Type, variety int64, nulls int) any {
	if r.IntN(100) < nulls || t.Kind == types.KindNull {
		return nil
	}
	x := r.Int64N(variety) - variety/2
	switch t.Kind {
	case types.KindBoolean:
		return x&1 == 0
	case types.KindByte:
		return int8(x)
	case types.KindShort:
		return int16(x)
	case types.KindInt, types.KindDate, types.KindYearMonth:
		return int32(x)
	case types.KindFloat:
		return float32(x) / 4
	case types.KindDouble:
		if special := []float64{math.NaN(), math.Inf(1), math.Copysign(0, -1)}; x >= 0 && x < int64(len(special)) {
			return special[x]
		}
		return float64(x)
	case types.KindDecimal:
		value, _ := decimal.FromInt64(x % 1e5).Mul(decimal.Pow10(int(uint64(x) % uint64(t.Precision-4))))
		return value
	case types.KindString, types.KindBinary:
		return strings.Repeat(fmt.Sprint("é", x), int(uint64(x)%9))
	case types.KindMap:
		entries := make([][2]any, r.IntN(3))
		for i := range entries {
			entries[i] = [2]any{randomValue(r, t.Key, variety, 0), randomValue(r, t.Elem, variety, nulls)}
		}
		return entries
	case types.KindArray:
		elements := make([]any, r.IntN(4))
		for i := range elements {
			elements[i] = randomValue(r, t.Elem, variety, nulls)
		}
		return elements
	case types.KindStruct:
		return randomRow(r, t, variety, nulls)
	case types.KindVariant:
		return randomRow(r, t, variety, 0)
	default:
		return x * 1000
	}
}

func randomRow(r *rand.Rand, t *types.Type, variety int64, nulls int) []any {
	row := make([]any, len(t.Fields))
	for i, field := range t.Fields {
		row[i] = randomValue(r, field.Type, variety, nulls)
	}
	return row
}

const everyType = `b boolean, i8 tinyint, i16 smallint, i32 int, i64 bigint, f float, d double, d7 decimal(7,2), d18 decimal(18,0),
	d20 decimal(20,4), d38 decimal(38,10), s string, bin binary, day date, ts timestamp, ntz timestamp_ntz, ym interval year to month,
	dt interval day to second, nothing void, v variant, a array<int>, aa array<array<string>>, m map<string,array<bigint>>,
	st struct<x:int, y:struct<z:string>, l:array<struct<p:double, q:map<int,boolean>>>>`

// Whatever the pages, row groups, splits, batches and wanted rows, a row reads as it was written.
func TestRoundTrip(t *testing.T) {
	schema := schemaOf(everyType)
	for seed := range uint64(28) {
		r := rand.New(rand.NewPCG(seed, 0))
		format := formatOf("compression", []string{"none", "snappy", "gzip", "brotli", "lz4", "zstd", "lz4_raw"}[seed%7],
			"parquet.page.row.count.limit", fmt.Sprint(20+r.IntN(300)), "parquet.block.size", fmt.Sprint(1+r.IntN(200_000)),
			"parquet.enable.dictionary", fmt.Sprint(seed%5 > 0), legacyFormat.Key, fmt.Sprint(seed%3 == 0),
			timestampType.Key, []string{"INT96", "TIMESTAMP_MICROS", "TIMESTAMP_MILLIS"}[r.IntN(3)])
		rows := make([][]any, r.IntN(900))
		variety := []int64{1, 7, 300, 1 << 40}[seed%4]
		nulls := []int{0, 1, 30, 95}[r.IntN(4)]
		for i := range rows {
			rows[i] = randomRow(r, schema, variety, nulls)
		}
		file := save(t, encode(t, format, schema, rows))
		if inferred := must(format.Infer(t.Context(), []*files.File{file})); !inferred.Equal(schema) {
			t.Fatalf("seed %d: inferred %s", seed, inferred)
		}
		if seed%2 == 0 {
			file.Store = struct{ storage.Store }{file.Store} // Any other store counts as remote.
		}
		wanted, seen := 0, map[int64]bool{}
		choose := func(n int) []int32 {
			chosen, share := []int32{}, []int{0, 2, 50, 100}[r.IntN(4)]
			for row := range n {
				if r.IntN(100) < share {
					chosen = append(chosen, int32(row))
				}
			}
			wanted += n
			if share == 100 {
				return nil
			}
			return chosen
		}
		step, grain := file.Size/int64(1+r.IntN(4))+1, int64(r.IntN(2))
		for start := int64(0); start < file.Size; start += step {
			split := files.Split{File: file, Start: start, Length: min(step, file.Size-start), Grain: grain}
			for row, got := range must(scan(format, split, &files.Read{Stored: schema, Schema: schema}, 1+r.IntN(200), choose)) {
				if seen[row] || fmt.Sprint(got) != fmt.Sprint(rows[row]) {
					t.Fatalf("seed %d, row %d:\n got %v\nwant %v", seed, row, got, rows[row])
				}
				seen[row] = true
			}
		}
		if wanted != len(rows) {
			t.Fatalf("seed %d: the splits have %d rows of %d", seed, wanted, len(rows))
		}
	}
}
