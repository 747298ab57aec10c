package parquet

import (
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
)

func TestReadingUnderAnotherSchema(t *testing.T) {
	stored := schemaOf("i int, d decimal(5,2), day date, st struct<a:int, l:array<struct<p:int, q:string>>>")
	file := save(t, encode(t, formatOf(), stored, [][]any{
		{int32(-3), decimal.FromInt64(125), int32(2), []any{int32(1), []any{[]any{int32(5), "x"}, nil}}},
		{nil, nil, nil, nil},
	}))
	const mismatch = "FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH"
	for ddl, want := range map[string]string{
		"I bigint, absent string":                 "[[-3 <nil>] [<nil> <nil>]]",
		"i double, day timestamp_ntz":             "[[-3 172800000000] [<nil> <nil>]]",
		"d decimal(30,4)":                         "[[{12500 0}] [<nil>]]",
		"st struct<l:array<struct<q:string>>>":    "[[[[[x] <nil>]]] [<nil>]]",
		"st struct<absent:int>":                   "[[[<nil>]] [<nil>]]",
		"st struct<l:array<struct<absent:int>>>":  "[[[[[<nil>] <nil>]]] [<nil>]]",
		"st struct<absent:array<int>, a:decimal>": "[[[<nil> {1 0}]] [<nil>]]",
		"i string":       mismatch,
		"d decimal(5,3)": mismatch,
		"st array<int>":  mismatch,
	} {
		rows, err := readAll(formatOf(), file, schemaOf(ddl))
		if got := fmt.Sprint(rows); (err != nil && sparkerr.Condition(err) != want) || (err == nil && got != want) {
			t.Errorf("%s: got %s and %v, want %s", ddl, got, err, want)
		}
	}
}

func TestMergeSchema(t *testing.T) {
	infer := func(ddls ...string) (*types.Type, error) {
		var all []*files.File
		for _, ddl := range ddls {
			all = append(all, save(t, encode(t, formatOf(), schemaOf(ddl), nil)))
		}
		return formatOf("mergeSchema", "true").Infer(t.Context(), all)
	}
	got := must(infer("a int, s struct<x:int>", "A int, s struct<y:date>, b string"))
	if got.String() != "struct<a:int,s:struct<x:int,y:date>,b:string>" {
		t.Errorf("merged into %s", got)
	}
	if _, err := infer("a int", "a bigint"); sparkerr.Condition(err) != "CANNOT_MERGE_SCHEMAS" {
		t.Errorf("got %v", err)
	}
}

// Pruning may skip only rows that fail the filter, and on sorted values it skips most of them.
func TestPruningKeepsEveryMatch(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	ops := []table.Op{
		table.EqualTo, table.LessThan, table.LessThanOrEqual, table.GreaterThan, table.GreaterThanOrEqual, table.IsNull, table.IsNotNull,
	}
	for _, name := range []string{
		"smallint", "bigint", "float", "double", "decimal(7,2)", "decimal(30,2)", "string", "binary", "date", "timestamp_ntz", "boolean",
	} {
		schema := schemaOf("s struct<x:" + name + ">")
		typ := schema.Fields[0].Type.Fields[0].Type
		values := make([]any, 5000)
		rows := [][]any{}
		for i := range values {
			values[i] = randomValue(r, typ, 3000, 0)
		}
		slices.SortFunc(values, files.Compare)
		for i, value := range values {
			if i > 3000 && i < 4000 {
				value = nil
			}
			rows = append(rows, []any{[]any{value}})
		}
		format := formatOf("parquet.page.row.count.limit", "300")
		file, skipped := save(t, encode(t, format, schema, rows)), 0
		for _, op := range ops {
			filters := []table.Filter{{Op: op, Path: []string{"s", "x"}, Type: typ, Values: []any{values[r.IntN(len(values))]}}}
			found := must(scan(format, whole(file), &files.Read{Stored: schema, Schema: schema, Filters: filters}, 1000, nil))
			for i, row := range rows {
				got, read := found[int64(i)]
				matches := files.MayMatch(filters, func(table.Filter) files.Bounds { return files.Exactly(row[0].([]any)[0]) })
				if (!read && matches) || (read && name != "double" && !reflect.DeepEqual(got, row)) {
					t.Fatalf("%s: %v read row %d, %v, as %v", name, filters, i, row, got)
				}
			}
			skipped += len(rows) - len(found)
		}
		if skipped < len(rows)/2 && name != "double" { // Its NaNs leave it without statistics.
			t.Errorf("%s: only %d rows were skipped", name, skipped)
		}
	}
}

func TestStats(t *testing.T) {
	schema := schemaOf("id bigint, kind string")
	rows := [][]any{{int64(-1), nil}}
	for i := range int64(999) {
		rows = append(rows, []any{i, fmt.Sprint("k", i%4)})
	}
	file := save(t, encode(t, formatOf(), schema, rows))
	got := formatOf().Stats(t.Context(), slices.Repeat([]*files.File{file}, 2*sampledFiles), schema)
	if want := "{32000 0 map[id:{-1 998 0 0} kind:{k0 k3 4 32}]}"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestFilesThatAreNotParquet(t *testing.T) {
	good := must(os.ReadFile("testdata/delta.parquet"))
	for want, data := range map[string][]byte{
		"truncated":          good[:len(good)/2],
		"is empty":           nil,
		"not a Parquet file": []byte("id,name\n1,Ada Lovelace\n"),
		"shorter than":       good[len(good)-100:],
	} {
		file := save(t, data)
		_, err := formatOf().Infer(t.Context(), []*files.File{file})
		if !files.IsCorrupt(err) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), file.Path) {
			t.Errorf("got %v, want %q and the path", err, want)
		}
	}
}
