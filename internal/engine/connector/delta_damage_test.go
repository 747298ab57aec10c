package connector

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/table"
	"vonk/internal/engine/warning"
)

const damagedLog = "DELTA_STATE_RECOVER_ERROR"

func withoutLastLine(text string) string {
	return text[:strings.LastIndexByte(strings.TrimSpace(text), '\n')+1]
}

func TestDeltaCommitWithAnyWrongByte(t *testing.T) {
	p := place{format: "delta", path: t.TempDir(), partitionBy: []string{"part"}}
	fails(t, p.write(table.Append, "1a"), "")
	fails(t, p.write(table.Overwrite, "2a 3b"), "")
	whole := must(os.ReadFile(commitPath(p, 1)))
	for at := range whole {
		flipped := append([]byte(nil), whole...)
		flipped[at] ^= 1 << (at % 8)
		for _, damaged := range [][]byte{flipped, whole[:at]} {
			check(t, os.WriteFile(commitPath(p, 1), damaged, 0o600))
			if got := p.read(); got != damagedLog && got != "2a 3b" {
				t.Fatalf("got %q from\n%s", got, damaged)
			}
		}
	}
}

func TestDeltaCommitThatWasEditedOnPurpose(t *testing.T) {
	p := place{format: "delta", path: t.TempDir(), partitionBy: []string{"part"}}
	fails(t, p.write(table.Append, "1a 2b"), "")
	editFile(t, commitPath(p, 0), replacing("\n", "\r\n"))
	expect(t, p.read(), "1a 2b")
	editFile(t, commitPath(p, 0), withoutLastLine)
	var warned string
	ctx := warning.SendTo(t.Context(), func(text string) { warned = text })
	lenient := must(conf.Conf{}.With("spark.databricks.delta.checksum.mismatch.fatal", "false"))
	must(providers.Open(ctx, table.Ref{Format: "delta", Paths: []string{p.path}, Conf: lenient}))
	if !strings.Contains(warned, commitPath(p, 0)) {
		t.Errorf("the warning is %q", warned)
	}
}

func TestDeltaCountsOfEachWriter(t *testing.T) {
	for _, info := range []string{
		`"engineInfo":"vonk","operationMetrics":{"numFiles":"2"}`,
		`"engineInfo":"Apache-Spark/4.1.2 Delta-Lake/4.4.1","operation":"WRITE","operationMetrics":{"numFiles":"3","numOutputRows":"2"}`,
		`"engineInfo":"delta-rs:py-1.8.0","operation":"WRITE","operationMetrics":{"num_added_files":2,"num_removed_files":0}`,
	} {
		p := place{format: "delta", path: t.TempDir(), partitionBy: []string{"part"}}
		fails(t, p.write(table.Append, "1a 2b"), "")
		editFile(t, commitPath(p, 0), func(text string) string {
			_, actions, _ := strings.Cut(text, "\n")
			return `{"commitInfo":{` + info + "}}\n" + actions + `{"futureAction":{}}` + "\n"
		})
		expect(t, p.read(), "1a 2b")
		editFile(t, commitPath(p, 0), func(text string) string { return strings.Replace(text, `{"add"`, `{"aed"`, 1) })
		expect(t, p.read(), damagedLog)
	}
}

func TestDeltaChecksumFiles(t *testing.T) {
	foreign := func() place {
		p := place{format: "delta", path: t.TempDir(), partitionBy: []string{"part"}}
		fails(t, p.write(table.Append, "1a 2b"), "")
		editCommit(t, p, 0, `"engineInfo":"vonk"`, `"engineInfo":"other"`)
		return p
	}
	p := foreign()
	var sums files.Checksummer
	must(sums.Write(must(os.ReadFile(commitPath(p, 0)))))
	check(t, os.WriteFile(files.ChecksumPath(commitPath(p, 0)), sums.Bytes(), 0o600))
	expect(t, p.read(), "1a 2b")
	editFile(t, commitPath(p, 0), replacing(`{"part":"b"}`, `{"part":"c"}`))
	expect(t, p.read(), damagedLog)

	p = foreign()
	versionChecksum := strings.TrimSuffix(commitPath(p, 0), "json") + "crc"
	check(t, os.WriteFile(versionChecksum, []byte(`{"numFiles":2}`), 0o600))
	fails(t, p.write(table.Append, "3c"), "")
	expect(t, p.read(), "1a 2b 3c")
	editFile(t, commitPath(p, 0), withoutLastLine)
	expect(t, p.read(), damagedLog)
	editFile(t, versionChecksum, replacing("{", `{"txnId":"of a commit that was deleted",`))
	expect(t, p.read(), "1a 3c")
}

func TestDeltaDataFileThatIsNotTheLoggedOne(t *testing.T) {
	p := place{format: "delta", path: t.TempDir(), partitionBy: []string{"part"}}
	fails(t, p.write(table.Append, "1a 2a 3b"), "")
	a := must(filepath.Glob(p.path + "/part=a/*.parquet"))[0]
	b := must(filepath.Glob(p.path + "/part=b/*.parquet"))[0]
	check(t, os.WriteFile(a, must(os.ReadFile(b)), 0o600))
	expect(t, p.read(), "FAILED_READ_FILE.NO_HINT")

	for _, c := range []struct{ old, new, want string }{
		{`numRecords\":1`, `numRecords\":2`, "FAILED_READ_FILE.NO_HINT"},
		{`"size"`, `"sise"`, damagedLog},
		{`"partitionValues"`, `"partitionValuez"`, damagedLog},
		{`"path"`, `"pith"`, damagedLog},
	} {
		p.path = t.TempDir()
		fails(t, p.write(table.Append, "1a"), "")
		editCommit(t, p, 0, c.old, c.new)
		expect(t, p.read(), c.want)
	}
}

func checkpointPath(p place, version int) string {
	return strings.TrimSuffix(commitPath(p, version), "json") + "checkpoint.parquet"
}

func TestDeltaPassesOverADamagedCheckpoint(t *testing.T) {
	p := place{format: "delta", path: t.TempDir()}.with("delta.checkpointInterval", "2")
	hint := p.path + "/_delta_log/_last_checkpoint"
	for version := range 6 {
		fails(t, p.write(table.Append, fmt.Sprint(version, "a")), "")
		if version == 2 {
			check(t, os.WriteFile(files.ChecksumPath(hint), []byte("Hadoop's"), 0o600))
		}
	}
	if _, err := os.Stat(files.ChecksumPath(hint)); err == nil {
		t.Error("the checksums of the old _last_checkpoint are left")
	}
	const all = "0a 1a 2a 3a 4a 5a"
	check(t, os.Remove(commitPath(p, 0)))
	// An earlier one is valid Parquet, and has too few files.
	check(t, os.WriteFile(checkpointPath(p, 4), must(os.ReadFile(checkpointPath(p, 2))), 0o600))
	expect(t, p.read(), all)
	editFile(t, hint, func(text string) string { return regexp.MustCompile(`,"numOfAddFiles":\d+`).ReplaceAllString(text, "") })
	expect(t, p.read(), all)
	check(t, os.Truncate(checkpointPath(p, 4), 100))
	expect(t, p.read(), all)
	check(t, os.Remove(commitPath(p, 3)))
	_, err := providers.Open(context.Background(), table.Ref{Format: "delta", Paths: []string{p.path}})
	if err == nil || !strings.Contains(err.Error(), checkpointPath(p, 4)) {
		t.Errorf("without a way round the checkpoint, got %v", err)
	}
}

func TestDeltaListsALongLogFromItsLastCheckpoint(t *testing.T) {
	p := place{format: "delta", path: t.TempDir()}.with("delta.checkpointInterval", "599")
	fails(t, p.write(table.Append, "1a"), "")
	pad := func(from, to int) {
		for version := from; version <= to; version++ {
			check(t, os.WriteFile(commitPath(p, version), []byte(`{"commitInfo":{}}`), 0o600))
		}
	}
	pad(1, 598)
	fails(t, p.write(table.Append, "2a"), "")
	pad(600, 701)
	fails(t, p.write(table.Append, "3a"), "")
	expect(t, p.with("versionAsOf", "7").read(), "1a")
	expect(t, p.with("timestampAsOf", "2001-01-01").read(), "DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION")

	// A listing of the whole log would fail on this link.
	loop := commitPath(p, 5) + ".loop"
	check(t, os.Symlink(loop, loop))
	expect(t, p.read(), "1a 2a 3a")
	check(t, os.Remove(loop))
	check(t, os.Truncate(checkpointPath(p, 599), 100))
	expect(t, p.read(), "1a 2a 3a")
	check(t, os.Remove(checkpointPath(p, 599)))
	expect(t, p.read(), "1a 2a 3a")
}
