package formats

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"vonk/internal/engine/source"
	"vonk/internal/engine/source/files"
	"vonk/internal/engine/types"
)

func commitPath(p place, version int) string {
	return fmt.Sprintf("%s/_delta_log/%020d.json", p.path, version)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestDeltaTimeTravelAndCheckpoints(t *testing.T) {
	p := place{format: "delta", path: t.TempDir(), partitionBy: []string{"part"}}
	for version := range 12 {
		fails(t, p.write([]files.Mode{files.Overwrite, files.Append, files.Append}[version%3], fmt.Sprint(version%10, "a")), "")
		day := time.Date(2024, 1, 1+2*version, 0, 0, 0, 0, time.UTC)
		check(t, os.Chtimes(commitPath(p, version), day, day))
	}
	expect(t, p.with("versionAsOf", "4").read(), "3a 4a")
	expect(t, p.with("timestampAsOf", "2024-01-04").read(), "0a 1a")
	expect(t, p.with("timestampAsOf", "2023-01-01").read(), "DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION")
	expect(t, p.with("versionAsOf", "12").read(), "DELTA_VERSION_NOT_FOUND")
	check(t, os.Remove(commitPath(p, 3)))
	expect(t, p.with("versionAsOf", "4").read(), "DELTA_VERSIONS_NOT_CONTIGUOUS")
	expect(t, p.read(), "0a 1a 9a")
	check(t, os.Truncate(commitPath(p, 11), 200))
	expect(t, p.read(), "DELTA_STATE_RECOVER_ERROR")
}

func TestDeltaSkipsFilesByTheirStatistics(t *testing.T) {
	p := place{format: "delta", path: t.TempDir()}
	fails(t, p.with("maxRecordsPerFile", "2").write(files.Append, "1a 2b 3c 4d 5e"), "")
	table := must(p.open())
	for _, filter := range []source.Filter{
		{Op: source.EqualTo, Path: []string{"id"}, Type: types.Int, Values: []any{int32(3)}},
		{Op: source.StringStartsWith, Path: []string{"part"}, Type: types.String, Values: []any{"d"}},
	} {
		expect(t, fmt.Sprint(must(table.Scan(t.Context(), source.Request{Schema: table.Schema(), Filters: []source.Filter{filter}})).Files), "1")
		expect(t, p.read(filter), "3c 4d")
	}
}

func TestDeltaSchemas(t *testing.T) {
	p := place{format: "delta", path: t.TempDir()}
	write := func(p place, mode files.Mode, schema string, row ...any) error {
		p.schema = schema
		return commit(stage(p.spec(mode), [][]any{row}))
	}
	fails(t, p.write(files.Append, "1a"), "")
	fails(t, write(p, files.Append, "PART string, id tinyint", "b", int8(2)), "")
	fails(t, write(p, files.Append, "id bigint", int64(3)), "DELTA_FAILED_TO_MERGE_FIELDS")
	fails(t, write(p, files.Overwrite, "id int, at timestamp_ntz", int32(3), int64(7)), "DELTA_METADATA_MISMATCH")
	fails(t, write(p.with("mergeSchema", "true"), files.Append, "id int, at timestamp_ntz", int32(3), int64(7)), "")
	expect(t, p.read(), "1a<nil> 2b<nil> 3<nil>7")
	if text := string(must(os.ReadFile(commitPath(p, 2)))); !strings.Contains(text, `"writerFeatures":["appendOnly","invariants","timestampNtz"]`) {
		t.Errorf("the protocol was not raised:\n%s", text)
	}
	fails(t, write(p.with("overwriteSchema", "true"), files.Overwrite, "x boolean", true), "")
	expect(t, p.read(), "true")
}

func TestDeltaObeysOrRefusesWhatATableAsks(t *testing.T) {
	for _, c := range []struct{ old, new, read, write string }{
		{`"minReaderVersion":1`, `"minReaderVersion":3,"readerFeatures":["catalogManaged"]`, "DELTA_UNSUPPORTED_FEATURES_FOR_READ", "DELTA_UNSUPPORTED_FEATURES_FOR_READ"},
		{`"minWriterVersion":2`, `"minWriterVersion":7,"writerFeatures":["rowTracking"]`, "1a", "DELTA_UNSUPPORTED_FEATURES_FOR_WRITE"},
		{`\"metadata\":{}`, `\"metadata\":{\"delta.generationExpression\":\"1\"}`, "1a", "DELTA_UNSUPPORTED_FEATURES_FOR_WRITE"},
		{`"configuration":{}`, `"configuration":{"delta.appendOnly":"true"}`, "1a", "DELTA_CANNOT_MODIFY_APPEND_ONLY"},
		{`\"nullable\":true`, `\"nullable\":false`, "1a", "DELTA_NOT_NULL_CONSTRAINT_VIOLATED"},
	} {
		p := place{format: "delta", path: t.TempDir()}
		fails(t, p.write(files.Append, "1a"), "")
		check(t, os.WriteFile(commitPath(p, 0), []byte(strings.ReplaceAll(string(must(os.ReadFile(commitPath(p, 0)))), c.old, c.new)), 0o600))
		fails(t, commit(stage(p.spec(files.Overwrite), [][]any{{int32(2), nil}})), c.write)
		expect(t, p.read(), c.read)
		expect(t, fmt.Sprint(len(must(filepath.Glob(p.path+"/*.parquet")))), "1")
	}
}

func TestDeltaConflicts(t *testing.T) {
	p := place{format: "delta", path: t.TempDir(), partitionBy: []string{"part"}}
	dynamic := p.with("partitionOverwriteMode", "dynamic")
	race := func(loser place, mode files.Mode, words string, winner func() error) error {
		write, err := stage(loser.spec(mode), rowsOf(words))
		fails(t, winner(), "")
		return commit(write, err)
	}
	appending := func(p place, words string) func() error { return func() error { return p.write(files.Append, words) } }
	fails(t, race(p, files.ErrorIfExists, "0a", appending(p, "1a")), "DELTA_PATH_EXISTS")
	fails(t, race(p, files.Overwrite, "0a", appending(p, "2b")), "DELTA_CONCURRENT_APPEND")
	fails(t, race(dynamic, files.Overwrite, "0b", appending(p, "3b")), "DELTA_CONCURRENT_APPEND")
	fails(t, race(dynamic, files.Overwrite, "4a", appending(p, "5b")), "")
	once := p.with("txnAppId", "job").with("txnVersion", "1")
	fails(t, race(once, files.Append, "6c", appending(once, "6c")), "")
	expect(t, p.read(), "2b 3b 4a 5b 6c")
	other := place{format: "delta", path: p.path}.with("overwriteSchema", "true")
	fails(t, race(p, files.Append, "7a", func() error { return other.write(files.Overwrite, "8a") }), "DELTA_METADATA_CHANGED")
	expect(t, p.read(), "8a")
}

func TestDeltaAppendsAtOnceLoseNoRow(t *testing.T) {
	p := place{format: "delta", path: t.TempDir()}
	var writers sync.WaitGroup
	for writer := range 4 {
		writers.Go(func() {
			for i := range 8 {
				if err := p.write(files.Append, fmt.Sprint(writer, "n", i)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	expect(t, fmt.Sprint(len(strings.Fields(p.read()))), "32")
}

// testdata/make.py says how the table came to have deletion vectors, a renamed column and a checkpoint.
func TestTableOfDeltaSpark(t *testing.T) {
	p := place{format: "delta", path: "testdata/delta-spark"}
	expect(t, p.read(), "0a 3a 4b 5b 7b")
	expect(t, must(p.open()).Schema().String(), "struct<id:int,part:string>")
	expect(t, p.with("versionAsOf", "2").read(), "0a 2a 3a 4b 5b 7b")
	expect(t, p.with("versionAsOf", "0").read(), "0a 1a 2a 3a 4b 5b 6b 7b")
	expect(t, must(p.with("versionAsOf", "1").open()).Schema().String(), "struct<id:int,old:string>")
}

func TestDeltaOverwriteKeepsWhatCameAfterItsRead(t *testing.T) {
	p := place{format: "delta", path: t.TempDir()}
	overwriteFrom := func(read source.Table) error {
		sink := must(Sink(t.Context(), p.spec(files.Overwrite)))
		sink.(source.Transactional).Reads(read)
		return commit(sink.Begin(t.Context()))
	}
	fails(t, p.write(files.Append, "1a"), "")
	latest, pinned := must(p.open()), must(place{format: "delta", path: p.path + "@v0"}.open())
	expect(t, fmt.Sprint(latest.(*files.Table).Superseded(t.Context())), "false")
	fails(t, p.write(files.Append, "2b"), "")
	expect(t, fmt.Sprint(latest.(*files.Table).Superseded(t.Context())), "true")
	fails(t, overwriteFrom(latest), "DELTA_CONCURRENT_APPEND")
	expect(t, p.read(), "1a 2b")
	fails(t, overwriteFrom(pinned), "")
	expect(t, p.read(), "")
}
