package parquet

import (
	"bytes"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
)

func fileOfEveryType(t testing.TB) []byte {
	r := rand.New(rand.NewPCG(7, 8))
	schema := schemaOf(everyType)
	rows := make([][]any, 40)
	for i := range rows {
		rows[i] = randomRow(r, schema, 9, 20)
	}
	return encode(t, formatOf("compression", "none"), schema, rows)
}

// seedFiles returns files with every type, encoding and codec.
func seedFiles(t testing.TB) [][]byte {
	seeds := [][]byte{fileOfEveryType(t), damageable(t, "none")}
	for _, name := range []string{"delta", "split", "fallback", "shredded", "julian"} {
		seeds = append(seeds, must(os.ReadFile("testdata/"+name+".parquet")))
	}

	// In small files, a change is likelier to hit something that matters. Without Spark's schema, the nodes decide the types.
	r := rand.New(rand.NewPCG(9, 10))
	codecs := []string{"none", "snappy", "none", "gzip", "none", "lz4", "none", "zstd", "none", "brotli"}
	for i, field := range schemaOf(everyType).Fields {
		schema := types.Struct(field)
		rows := make([][]any, 20)
		for row := range rows {
			rows[row] = randomRow(r, schema, 5, 20)
		}
		data := encode(t, formatOf("compression", codecs[i%len(codecs)], pageRowsKey, "8"), schema, rows)
		seeds = append(seeds, rewritten(data, func(f *footer) { delete(f.values, keySchema) }))
	}
	return seeds
}

// readUntrusted reads some bytes in every way that a query can. They may give an error or any rows, but no panic,
// no internal error and no vector that breaks the rules.
func readUntrusted(t *testing.T, path string, data []byte) {
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	file := fileAt(path)
	file.NoChecksums = true
	check := func(err error) {
		if sparkerr.Condition(err) == "INTERNAL_ERROR" {
			t.Fatal(err)
		}
	}

	format := formatOf(VerifyChecksums, "false") // They would stop nearly every change before it reaches a decoder.
	schema, err := format.Infer(t.Context(), []*files.File{file})
	check(err)
	if err != nil || format.Check(schema, false) != nil {
		return
	}
	schema = schema.AsNullable()
	stats := format.Stats(t.Context(), []*files.File{file}, schema)

	var filters []table.Filter
	for _, field := range schema.Fields {
		if highest := stats.Columns[field.Name].Max; highest != nil && filters == nil {
			filters = []table.Filter{{Op: table.EqualTo, Path: []string{field.Name}, Type: field.Type, Values: []any{highest}}}
		}
	}
	check(scanUntrusted(t, format, file, &files.Read{Stored: schema, Schema: schema}, 1))
	check(scanUntrusted(t, format, file, &files.Read{Stored: schema, Schema: schema, Filters: filters}, 2*sparseRatio))
}

func scanUntrusted(t *testing.T, format files.Format, file *files.File, read *files.Read, every int) error {
	// A few bytes can validly stand for billions of rows.
	const batchSize, maxBatches, memoryLimit = 256, 20, 32 << 20
	task := newTask(batchSize)
	task.Memory = memory.NewPool(memoryLimit).Reserve(memoryLimit)
	r, err := format.Open(task, whole(file), read)
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()

	for range maxBatches {
		task.Arena.Release(vector.Mark{})
		n, err := r.Next()
		if n == 0 {
			return err
		}
		var rows []int32
		if every > 1 {
			for row := min(3, n-1); row < n; row += every {
				rows = append(rows, int32(row))
			}
			n = len(rows)
		}
		for col, field := range read.Schema.Fields {
			v, err := r.Column(col, rows)
			if err != nil {
				return err
			}
			if err := v.Validate(field.Type, n); err != nil {
				t.Fatalf("column %s: %v", field.Name, err)
			}
			for row := range n {
				v.Value(row)
			}
		}
	}
	return nil
}

func FuzzParquet(f *testing.F) {
	for _, seed := range seedFiles(f) {
		f.Add(seed)
	}
	path := save(f, nil).Path
	f.Fuzz(func(t *testing.T, data []byte) { readUntrusted(t, path, data) })
}

func TestDamagedFiles(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	seeds := seedFiles(t)
	path := save(t, nil).Path
	for round := range 1000 {
		data := bytes.Clone(seeds[round%len(seeds)])
		for range 1 + r.IntN(3) {
			data[r.IntN(len(data))] ^= byte(1 + r.IntN(255))
		}
		readUntrusted(t, path, data)
	}
}

func TestAChangedValueInOurOwnFileIsNoticed(t *testing.T) {
	data := bytes.Replace(fileOfEveryType(t), []byte("é3"), []byte("é4"), 1)
	if _, err := readAll(formatOf(), save(t, data), schemaOf(everyType)); err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("got %v", err)
	}
}
