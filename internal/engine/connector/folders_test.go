package connector

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/parquet"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
)

func TestSaveModes(t *testing.T) {
	for format, exists := range map[string]string{"parquet": "PATH_ALREADY_EXISTS", "delta": "DELTA_PATH_EXISTS"} {
		for _, keys := range [][]string{nil, {"part"}} {
			p := place{format: format, path: t.TempDir() + "/new/table", partitionBy: keys}
			expect(t, p.read(), "PATH_NOT_FOUND")
			fails(t, p.write(table.ErrorIfExists, "1a 2b"), "")
			fails(t, p.write(table.ErrorIfExists, "3a"), exists)
			fails(t, p.write(table.Ignore, "4a"), "")
			fails(t, p.write(table.Append, "5a 6c"), "")
			expect(t, p.read(), "1a 2b 5a 6c")
			fails(t, p.write(table.Overwrite, "7b"), "")
			expect(t, p.read(), "7b")
		}
	}
}

func TestOverwritingSomePartitions(t *testing.T) {
	for _, format := range []string{"parquet", "delta"} {
		p := place{format: format, path: t.TempDir(), partitionBy: []string{"part"}}
		fails(t, p.write(table.Append, "1a 2b 3c"), "")
		fails(t, p.with("partitionOverwriteMode", "dynamic").write(table.Overwrite, "4a 5d"), "")
		expect(t, p.read(), "2b 3c 4a 5d")
		static := p.spec(table.Overwrite)
		static.StaticPartition = []any{"b"}
		fails(t, commit(stage(static, nil)), "")
		expect(t, p.read(), "3c 4a 5d")
		expect(t, p.read(table.Filter{Op: table.GreaterThan, Path: []string{"part"}, Type: types.String, Values: []any{"a"}}), "3c 5d")
	}
}

func TestPartitionValuesStayInsideTheTable(t *testing.T) {
	for _, format := range []string{"parquet", "delta"} {
		folder := t.TempDir()
		p := place{format: format, path: folder + "/t", partitionBy: []string{"part"}}
		fails(t, p.write(table.Append, `1../../x 2.. 3a=b:c%41 4é+\*? 5`), "")
		expect(t, p.read(), `1../../x 2.. 3a=b:c%41 4é+\*? 5<nil>`)
		if beside := must(os.ReadDir(folder)); len(beside) != 1 {
			t.Errorf("%s wrote %v", format, beside)
		}
	}
}

// The expected types are those that Spark infers.
func TestPartitionTypes(t *testing.T) {
	for values, want := range map[string]string{
		"1 02": "int", "1 3000000000": "bigint", "1 1.5": "double", "1 a": "string", "99999999999999999999": "decimal(20,0)",
		"2024-02-29": "date", "2023-02-29": "string", "__HIVE_DEFAULT_PARTITION__ 7": "int",
	} {
		p := place{format: "parquet", path: t.TempDir()}
		for value := range strings.FieldsSeq(values) {
			fails(t, place{format: "parquet", path: p.path + "/k=" + value}.write(table.Append, "1a"), "")
		}
		expect(t, must(p.open()).Schema().Fields[2].Type.String(), want)
	}
}

func TestGlobsAndDamagedFiles(t *testing.T) {
	folder := t.TempDir()
	at := func(path string) place { return place{format: "parquet", path: folder + path} }
	fails(t, at("/jan").with("maxRecordsPerFile", "2").write(table.Append, "1a 2a 3a"), "")
	fails(t, at("/feb").write(table.Append, "4b"), "")
	fails(t, at("/mar").write(table.Append, ""), "")
	expect(t, at("/{jan,f?b}").read(), "1a 2a 3a 4b")
	expect(t, at("").with("recursiveFileLookup", "true").with("pathGlobFilter", "*c001*").read(), "3a")
	expect(t, must(at("/mar").open()).Schema().String(), "struct<id:int,part:string>")

	if err := os.Truncate(must(filepath.Glob(folder + "/jan/*c001*"))[0], 100); err != nil {
		t.Fatal(err)
	}
	expect(t, at("/jan").read(), "FAILED_READ_FILE.NO_HINT")
	expect(t, at("/jan").with("ignoreCorruptFiles", "true").read(), "1a 2a")
}

// The buckets are those of Spark's pmod(hash(id), 4).
func TestBuckets(t *testing.T) {
	p := place{format: "parquet", path: t.TempDir()}
	spec := p.spec(table.Append)
	spec.BucketBy, spec.Buckets = []string{"ID"}, 4
	fails(t, commit(stage(spec, rowsOf("0a 1a 2a 3a 4a 5a 6a 7a 8a 9a"))), "")
	layout := &table.CatalogLayout{BucketBy: []string{"id"}, Buckets: 4}
	opened := must(providers.Open(t.Context(), table.Ref{Format: "parquet", Paths: []string{p.path}, Catalog: layout}))
	scan := must(opened.Scan(t.Context(), table.Request{Schema: opened.Schema(), ByBucket: true}))
	var buckets [][]string
	for bucket := range scan.Partitions {
		buckets = append(buckets, must(readPartition(scan, bucket, opened.Schema())))
	}
	expect(t, fmt.Sprint(buckets), "[[] [6a 9a] [2a 4a 5a] [0a 1a 3a 7a 8a]]")

	filter := table.Filter{Op: table.In, Path: []string{"id"}, Type: types.Int, Values: []any{int32(6), int32(9)}}
	scan = must(opened.Scan(t.Context(), table.Request{Schema: opened.Schema(), Filters: []table.Filter{filter}}))
	expect(t, fmt.Sprint(scan.Files, must(readPartition(scan, 0, opened.Schema()))), "1 [6a 9a]")
}

func TestStatsOfACancelledQueryAreNotKept(t *testing.T) {
	p := place{format: "parquet", path: t.TempDir()}
	fails(t, p.write(table.Append, "1a 2a 3a"), "")
	format := must(parquet.New(nil, conf.Conf{}))
	newFormat := func() (files.ReadFormat, error) { return cancellableStats{format}, nil }
	opened := must(files.Open(t.Context(), table.Ref{Paths: []string{p.path}}, newFormat))

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	expect(t, fmt.Sprint(opened.Stats(cancelled).Rows), "0")
	expect(t, fmt.Sprint(opened.Stats(t.Context()).Rows), "3")
	expect(t, fmt.Sprint(opened.Stats(cancelled).Rows), "3")
}

// cancellableStats gives up on a cancelled context, as reads from an object store do.
type cancellableStats struct{ files.ReadFormat }

func (f cancellableStats) Stats(ctx context.Context, all []*files.File, schema *types.Type) table.Stats {
	if ctx.Err() != nil {
		return table.Stats{}
	}
	return f.ReadFormat.Stats(ctx, all, schema)
}

func TestAFormatNeedNotBeWritable(t *testing.T) {
	p := place{format: "parquet", path: t.TempDir()}
	fails(t, p.write(table.Append, "1a"), "")
	type readOnly struct{ files.ReadFormat }
	provider := newFileProvider(func(options option.Map, c conf.Conf) (readOnly, error) {
		format, err := parquet.New(options, c)
		return readOnly{format}, err
	}, nil)

	opened := must(provider.Open(t.Context(), table.Ref{Paths: []string{p.path}}))
	expect(t, opened.Schema().String(), "struct<id:int,part:string>")
	_, err := provider.Sink(t.Context(), p.spec(table.Append))
	fails(t, err, sparkerr.UnsupportedOperation)
}

func TestMorePartitionsThanOpenFiles(t *testing.T) {
	p := place{format: "parquet", path: t.TempDir(), partitionBy: []string{"part"}}
	var words []string
	for i := range 1200 {
		words = append(words, fmt.Sprint(i%10, "p", i%40))
	}
	fails(t, p.write(table.Append, strings.Join(words, " ")), "")
	slices.Sort(words)
	expect(t, p.read(), strings.Join(words, " "))
	expect(t, fmt.Sprint(len(must(filepath.Glob(p.path+"/*/*.parquet")))), "40")
}
