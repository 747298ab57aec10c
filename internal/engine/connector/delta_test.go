package connector

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/table"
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

func editFile(t *testing.T, path string, edit func(string) string) {
	t.Helper()
	old := string(must(os.ReadFile(path)))
	if edit(old) == old {
		t.Fatalf("the edit leaves %s as it is:\n%s", path, old)
	}
	check(t, os.WriteFile(path, []byte(edit(old)), 0o600))
}

func replacing(old, new string) func(string) string {
	return func(text string) string { return strings.ReplaceAll(text, old, new) }
}

// editCommit turns one of vonk's commits into one that another engine could have written.
func editCommit(t *testing.T, p place, version int, old, new string) {
	t.Helper()
	editFile(t, commitPath(p, version), replacing(old, new))
	editFile(t, commitPath(p, version), replacing("vonk.crc32", "other"))
}

func TestDeltaTimeTravelAndCheckpoints(t *testing.T) {
	p := place{format: "delta", path: t.TempDir(), partitionBy: []string{"part"}}
	for version := range 12 {
		fails(t, p.write([]table.SaveMode{table.Overwrite, table.Append, table.Append}[version%3], fmt.Sprint(version%10, "a")), "")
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
	fails(t, p.with("maxRecordsPerFile", "2").write(table.Append, "1a 2b 3c 4d 5e"), "")
	opened := must(p.open())
	for _, filter := range []table.Filter{
		{Op: table.EqualTo, Path: []string{"id"}, Type: types.Int, Values: []any{int32(3)}},
		{Op: table.StringStartsWith, Path: []string{"part"}, Type: types.String, Values: []any{"d"}},
	} {
		expect(t, fmt.Sprint(must(opened.Scan(t.Context(), table.Request{
			Schema:  opened.Schema(),
			Filters: []table.Filter{filter},
		})).Files), "1")
		expect(t, p.read(filter), "3c 4d")
	}
}

func TestDeltaSchemas(t *testing.T) {
	p := place{format: "delta", path: t.TempDir()}
	write := func(p place, mode table.SaveMode, schema string, row ...any) error {
		p.schema = schema
		return commit(stage(p.spec(mode), [][]any{row}))
	}
	fails(t, p.write(table.Append, "1a"), "")
	fails(t, write(p, table.Append, "PART string, id tinyint", "b", int8(2)), "")
	fails(t, write(p, table.Append, "id bigint", int64(3)), "DELTA_FAILED_TO_MERGE_FIELDS")
	fails(t, write(p, table.Overwrite, "id int, at timestamp_ntz", int32(3), int64(7)), "DELTA_METADATA_MISMATCH")
	fails(t, write(p.with("mergeSchema", "true"), table.Append, "id int, at timestamp_ntz", int32(3), int64(7)), "")
	expect(t, p.read(), "1a<nil> 2b<nil> 3<nil>7")
	text := string(must(os.ReadFile(commitPath(p, 2))))
	if !strings.Contains(text, `"writerFeatures":["appendOnly","invariants","timestampNtz"]`) {
		t.Errorf("the protocol was not raised:\n%s", text)
	}
	fails(t, write(p.with("overwriteSchema", "true"), table.Overwrite, "x boolean", true), "")
	expect(t, p.read(), "true")
}

func TestDeltaObeysOrRefusesWhatATableAsks(t *testing.T) {
	for _, c := range []struct{ old, new, read, write string }{
		{`"minReaderVersion":1`, `"minReaderVersion":3,"readerFeatures":["catalogManaged"]`,
			"DELTA_UNSUPPORTED_FEATURES_FOR_READ", "DELTA_UNSUPPORTED_FEATURES_FOR_READ"},
		{`"minWriterVersion":2`, `"minWriterVersion":7,"writerFeatures":["rowTracking"]`, "1a", "DELTA_UNSUPPORTED_FEATURES_FOR_WRITE"},
		{`\"metadata\":{}`, `\"metadata\":{\"delta.generationExpression\":\"1\"}`, "1a", "DELTA_UNSUPPORTED_FEATURES_FOR_WRITE"},
		{`"configuration":{}`, `"configuration":{"delta.appendOnly":"true"}`, "1a", "DELTA_CANNOT_MODIFY_APPEND_ONLY"},
		{`"configuration":{}`, `"configuration":{"delta.universalFormat.enabledFormats":"hudi"}`,
			"1a", "DELTA_UNSUPPORTED_FEATURES_FOR_WRITE"},
		{`\"nullable\":true`, `\"nullable\":false`, "1a", "DELTA_NOT_NULL_CONSTRAINT_VIOLATED"},
	} {
		p := place{format: "delta", path: t.TempDir()}
		fails(t, p.write(table.Append, "1a"), "")
		editCommit(t, p, 0, c.old, c.new)
		fails(t, commit(stage(p.spec(table.Overwrite), [][]any{{int32(2), nil}})), c.write)
		expect(t, p.read(), c.read)
		expect(t, fmt.Sprint(len(must(filepath.Glob(p.path+"/*.parquet")))), "1")
	}
}

func TestDeltaConflicts(t *testing.T) {
	p := place{format: "delta", path: t.TempDir(), partitionBy: []string{"part"}}
	dynamic := p.with("partitionOverwriteMode", "dynamic")
	race := func(loser place, mode table.SaveMode, words string, winner func() error) error {
		write, err := stage(loser.spec(mode), rowsOf(words))
		fails(t, winner(), "")
		return commit(write, err)
	}
	appending := func(p place, words string) func() error { return func() error { return p.write(table.Append, words) } }
	fails(t, race(p, table.ErrorIfExists, "0a", appending(p, "1a")), "DELTA_PATH_EXISTS")
	fails(t, race(p, table.Overwrite, "0a", appending(p, "2b")), "DELTA_CONCURRENT_APPEND")
	fails(t, race(dynamic, table.Overwrite, "0b", appending(p, "3b")), "DELTA_CONCURRENT_APPEND")
	fails(t, race(dynamic, table.Overwrite, "4a", appending(p, "5b")), "")
	once := p.with("txnAppId", "job").with("txnVersion", "1")
	fails(t, race(once, table.Append, "6c", appending(once, "6c")), "DELTA_CONCURRENT_TRANSACTION")
	fails(t, once.write(table.Append, "6c"), "")
	expect(t, p.read(), "2b 3b 4a 5b 6c")
	other := place{format: "delta", path: p.path}.with("overwriteSchema", "true")
	fails(t, race(p, table.Append, "7a", func() error { return other.write(table.Overwrite, "8a") }), "DELTA_METADATA_CHANGED")
	expect(t, p.read(), "8a")
}

func TestDeltaAppendsAtOnceLoseNoRow(t *testing.T) {
	p := place{format: "delta", path: t.TempDir()}
	var writers sync.WaitGroup
	for writer := range 4 {
		writers.Go(func() {
			for i := range 8 {
				if err := p.write(table.Append, fmt.Sprint(writer, "n", i)); err != nil {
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
	overwriteFrom := func(read table.Table) error {
		sink := must(providers.Sink(t.Context(), p.spec(table.Overwrite)))
		sink.(table.Transactional).Reads(read)
		return commit(sink.Begin(t.Context()))
	}
	fails(t, p.write(table.Append, "1a"), "")
	latest := must(p.open())
	pinned := must(place{format: "delta", path: p.path + "@v0"}.open())
	expect(t, fmt.Sprint(latest.(table.Versioned).IsSuperseded(t.Context())), "false")
	fails(t, p.write(table.Append, "2b"), "")
	expect(t, fmt.Sprint(latest.(table.Versioned).IsSuperseded(t.Context())), "true")
	fails(t, overwriteFrom(latest), "DELTA_CONCURRENT_APPEND")
	expect(t, p.read(), "1a 2b")
	fails(t, overwriteFrom(pinned), "")
	expect(t, p.read(), "")
}

func TestDeltaWritesOutlastACompaction(t *testing.T) {
	p := place{format: "delta", path: t.TempDir()}
	fails(t, p.write(table.Append, "1a"), "")
	write, err := stage(p.spec(table.Overwrite), rowsOf("2b"))
	fails(t, p.with("dataChange", "false").write(table.Overwrite, "1a"), "")
	fails(t, commit(write, err), "")
	expect(t, p.read(), "2b")
}

func TestDeltaAppendThatReadsItsTable(t *testing.T) {
	for level, want := range map[string]string{"Serializable": "DELTA_CONCURRENT_APPEND", "WriteSerializable": ""} {
		p := place{format: "delta", path: t.TempDir()}
		fails(t, p.write(table.Append, "1a"), "")
		editCommit(t, p, 0, `"configuration":{}`, `"configuration":{"delta.isolationLevel":"`+level+`"}`)
		link := place{format: "delta", path: filepath.Join(t.TempDir(), "link")}
		check(t, os.Symlink(p.path, link.path))
		sink := must(providers.Sink(t.Context(), p.spec(table.Append)))
		sink.(table.Transactional).Reads(must(link.open()))
		fails(t, p.write(table.Append, "2b"), "")
		write := must(sink.Begin(t.Context()))
		w := must(write.Open(newTask()))
		row := &vector.Batch{Len: 1, Cols: []*vector.Vector{vector.FromValues(types.Int, int32(3)), vector.FromValues(types.String, "c")}}
		check(t, errors.Join(w.Write(row), w.Close()))
		fails(t, commit(write, nil), want)
	}
}

func TestDeltaFailedWriteLeavesNothing(t *testing.T) {
	p := place{format: "delta", path: filepath.Join(t.TempDir(), "t"), partitionBy: []string{"part"}}
	fails(t, p.write(table.Append, "1a 2\xe9"), "INVALID_PARTITION_VALUE")
	if _, err := os.Stat(p.path); err == nil {
		t.Error("the table's folder is left")
	}
	fails(t, p.write(table.Append, "1a"), "")
	fails(t, p.write(table.Append, "2a 3b 4\xff\xfe"), "INVALID_PARTITION_VALUE")
	expect(t, strings.ReplaceAll(strings.Join(must(filepath.Glob(p.path+"/*")), " "), p.path, ""), "/_delta_log /part=a")
	expect(t, p.read(), "1a")
}

func TestDeltaPathsAreURIs(t *testing.T) {
	p := place{format: "delta", path: t.TempDir(), partitionBy: []string{"part"}}
	fails(t, commit(stage(p.spec(table.Append), [][]any{{int32(1), "é\u00a0 :"}})), "")
	expect(t, p.read(), "1é\u00a0 :")
	if text := string(must(os.ReadFile(commitPath(p, 0)))); !strings.Contains(text, `"path":"part=é%C2%A0%20%253A/`) {
		t.Errorf("the path is not escaped:\n%s", text)
	}
}

func TestDeltaInlineDeletionVectors(t *testing.T) {
	// The bitmap of row 3 has 34 bytes. Java's and Rust's writers fill its last group up in different ways.
	const start = "^Bg9^0rr910000000000iXQKl0rr91000005c8Xg"
	for last, want := range map[string]string{
		"0@@D7": "0a 1a 2a 4a", "##093": "0a 1a 2a 4a", "%%%%%": "FAILED_READ_FILE.NO_HINT", "0@@D": "FAILED_READ_FILE.NO_HINT",
		"##0zz": "FAILED_READ_FILE.NO_HINT",
	} {
		p := place{format: "delta", path: t.TempDir()}
		fails(t, p.write(table.Append, "0a 1a 2a 3a 4a"), "")
		deleted := `"deletionVector":{"storageType":"i","pathOrInlineDv":"` + start + last + `","sizeInBytes":34,"cardinality":1},`
		editCommit(t, p, 0, `{"add":{`, `{"add":{`+deleted)
		expect(t, p.read(), want)
	}
}

// delta-spark writes bounds in local time, without the seconds that offsets once had, and then skips the file itself.
func TestDeltaBoundsWithAShortenedOffset(t *testing.T) {
	for offset, seconds := range map[string]int{"+00:53": 53*60 + 28, "-04:56": -(4*3600 + 56*60 + 2), "Z": -52} {
		p := place{format: "delta", path: t.TempDir(), schema: "at timestamp"}
		at := time.Date(1901, 1, 1, 1, 1, 1, 0, time.FixedZone("", seconds))
		fails(t, commit(stage(p.spec(table.Append), [][]any{{at.UnixMicro()}})), "")
		editCommit(t, p, 0, at.UTC().Format("2006-01-02T15:04:05.000Z"), "1901-01-01T01:01:01.000"+offset)
		equal := table.Filter{Op: table.EqualTo, Path: []string{"at"}, Type: types.Timestamp, Values: []any{at.UnixMicro()}}
		expect(t, p.read(equal), fmt.Sprint(at.UnixMicro()))
	}
}

func TestDeltaClusteringColumnsGetStatistics(t *testing.T) {
	p := place{format: "delta", path: t.TempDir(), schema: "id int, s struct<a:int,b:int>"}.with("delta.dataSkippingNumIndexedCols", "0")
	rows := [][]any{{int32(1), []any{int32(2), int32(3)}}}
	fails(t, commit(stage(p.spec(table.Append), rows)), "")
	domain := `{"domainMetadata":{"domain":"delta.clustering","configuration":"{\"clusteringColumns\":[[\"s\",\"b\"]]}"}}`
	editCommit(t, p, 0, `{"add":`, domain+"\n"+`{"add":`)
	fails(t, commit(stage(p.spec(table.Append), rows)), "")
	if text := string(must(os.ReadFile(commitPath(p, 1)))); !strings.Contains(text, `\"minValues\":{\"s\":{\"b\":3}}`) {
		t.Errorf("the statistics are not those of s.b alone:\n%s", text)
	}
	p.schema = "id int"
	fails(t, commit(stage(p.with("overwriteSchema", "true").spec(table.Overwrite), nil)), "UNSUPPORTED_OPERATION")
}

func TestDeltaForgetsOldTransactions(t *testing.T) {
	p := place{format: "delta", path: t.TempDir()}.with("txnAppId", "job").with("txnVersion", "1")
	fails(t, p.with("delta.setTransactionRetentionDuration", "1 day").write(table.Append, "1a"), "")
	fails(t, p.write(table.Append, "2a"), "")
	editCommit(t, p, 0, `"lastUpdated":`, `"lastUpdated":1,"ignored":`)
	fails(t, p.write(table.Append, "3a"), "")
	expect(t, p.read(), "1a 3a")
}
