package eventlog

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"vonk/internal/storage"
)

// deadApp has the id of a process that cannot exist.
const deadApp = "local-1-2000000000"

func startLog(t *testing.T, options WriterOptions) *Writer {
	options.Store, options.AppID = storage.Local{}, deadApp
	if options.KeptParts == 0 {
		options.KeptParts = math.MaxInt32
	}
	if options.Warn == nil {
		options.Warn = func(err error) { t.Error(err) }
	}
	w, err := NewWriter(options)
	if err != nil {
		t.Fatal(err)
	}
	write(w, &LogStart{SparkVersion: "4.1.2"}, &ApplicationStart{ID: deadApp})
	return w
}

func write(w *Writer, events ...Event) {
	for _, event := range events {
		_, _ = w.Write(Append(nil, event))
	}
}

func writeQueries(w *Writer, count int64) {
	for id := range count {
		write(w, &SQLEnd{ID: id})
	}
}

func readBack(t *testing.T, path string) (events []Event, status Status) {
	logs, err := FindPath(path)
	if err != nil || len(logs) != 1 {
		t.Fatal(logs, err)
	}
	reader := NewReader(logs[0])
	if err := reader.Read(func(event Event) { events = append(events, event) }); err != nil {
		t.Fatal(err)
	}
	if reader.Status.BrokenLines > 0 || reader.Status.Truncated || reader.Status.Damaged != nil {
		t.Errorf("%+v", reader.Status)
	}
	return events, reader.Status
}

// tree lists a folder as "name mode", with APP for the application's id.
func tree(dir string) (entries []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, _ error) error {
		info, _ := entry.Info()
		entries = append(entries, fmt.Sprintf("%s %o", strings.ReplaceAll(filepath.Base(name), deadApp, "APP"), info.Mode().Perm()))
		return nil
	})
	return entries
}

func TestTheLayoutsOfALog(t *testing.T) {
	for _, c := range []struct {
		name    string
		options WriterOptions
		isLarge bool
		want    string
	}{
		{"plain", WriterOptions{PartBytes: 1}, false, "APP 600"},
		{"compressed", WriterOptions{Compress: true}, false, "APP.zstd 600"},
		{"still small", WriterOptions{PartBytes: 1 << 20}, true, "APP 600"},
		{"grown large", WriterOptions{PartBytes: 1000}, true, "eventlog_v2_APP 700, appstatus_APP 600, events_1_APP 600, events_2_APP 600"},
		{"rolling", WriterOptions{Rolling: true, Compress: true, PartBytes: 1000}, false,
			"eventlog_v2_APP 700, appstatus_APP 600, events_1_APP.zstd 600, events_2_APP.zstd 600"},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.options.Dir = filepath.Join(t.TempDir(), "new")
			w := startLog(t, c.options)
			if c.isLarge {
				w.RollWhenLarge()
			}
			writeQueries(w, 10)
			if events, status := readBack(t, w.Path()); len(events) != 12 || !status.InProgress || status.Abandoned {
				t.Errorf("while it runs: %d events, %+v", len(events), status)
			}
			if err := w.Close(); err != nil {
				t.Fatal(err)
			}
			if events, status := readBack(t, w.Path()); len(events) != 12 || status.InProgress {
				t.Errorf("%d events, %+v", len(events), status)
			}
			if got := strings.Join(tree(c.options.Dir), ", "); got != ". 700, "+c.want {
				t.Error(got)
			}
		})
	}
}

func TestAFolderWithTheSetgidBitSharesLogsWithItsGroup(t *testing.T) {
	dir := t.TempDir()
	if err := os.Chmod(dir, 0o770|fs.ModeSetgid); err != nil {
		t.Fatal(err)
	}
	err := startLog(t, WriterOptions{Dir: dir, Rolling: true, PartBytes: 1000}).Close()
	if got := strings.Join(tree(dir)[1:], ", "); err != nil || got != "eventlog_v2_APP 770, appstatus_APP 660, events_1_APP 660" {
		t.Error(got, err)
	}
}

func TestOldPartsGiveWayToTheHeader(t *testing.T) {
	w := startLog(t, WriterOptions{Dir: t.TempDir(), Rolling: true, PartBytes: 1000, KeptParts: 2})
	writeQueries(w, 500)
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	events, status := readBack(t, w.Path())
	if len(tree(w.Path())) != 5 || !status.Compacted || len(events) > 20 {
		t.Errorf("%d events in %q", len(events), tree(w.Path()))
	}
	if events[1].(*ApplicationStart).ID != deadApp || events[len(events)-1].(*SQLEnd).ID != 499 {
		t.Error("it lacks its start or its latest event")
	}
}

// limitFileSize makes the disk look full to this process: the kernel takes a write up to the limit, and refuses the rest.
func limitFileSize(t *testing.T, bytes uint64) (lift func()) {
	var before syscall.Rlimit
	err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before)
	if err = errors.Join(err, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: bytes, Max: before.Max})); err != nil {
		t.Fatal(err)
	}
	return func() { _ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before) }
}

func TestAFullDiskLeavesWholeLinesAndIsReported(t *testing.T) {
	for _, compress := range []bool{false, true} {
		var warnings int
		w := startLog(t, WriterOptions{Dir: t.TempDir(), Compress: compress, Warn: func(error) { warnings++ }})
		lift := limitFileSize(t, 1000)
		writeQueries(w, 50)
		lift()
		before, _ := readBack(t, w.Path())
		write(w, &ApplicationEnd{Time: 1})
		err := w.Close()
		events, _ := readBack(t, w.Path())
		lost := events[len(events)-2].(*EventsLost).Count
		if warnings != 1 || !errors.Is(err, syscall.EFBIG) || len(before)+lost != 52 {
			t.Errorf("%d warnings, %d events written and %d lost: %v", warnings, len(before), lost, err)
		}
	}
}

func TestALogInABucketAppearsWhileItIsWritten(t *testing.T) {
	t.Chdir(t.TempDir()) // A store whose paths are not absolute is taken for a remote one.
	w := startLog(t, WriterOptions{Dir: "bucket", PartBytes: 1000, KeptParts: 2})
	w.RollWhenLarge()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if info, err := os.Stat(w.Path()); err == nil && info.Size() > 0 {
			break
		}
	}
	if events, status := readBack(t, w.Path()); len(events) != 2 || !status.InProgress {
		t.Errorf("%d events, %+v", len(events), status)
	}
	writeQueries(w, 50)
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	if events, status := readBack(t, "bucket"); events[len(events)-1].(*SQLEnd).ID != 49 || status.InProgress || !status.Compacted {
		t.Errorf("%q, %+v", tree("bucket"), status)
	}
}

func TestPruningSparesRunningApplications(t *testing.T) {
	dir := t.TempDir()
	running := startLog(t, WriterOptions{Dir: dir, Rolling: true, PartBytes: 1000})
	defer func() { _ = running.Close() }()
	unlocked := fmt.Sprintf("local-2-%d.inprogress", os.Getpid())
	oldestFirst := []string{
		"notes.txt", unlocked, "local-3-2000000000.inprogress", "local-4.zstd.inprogress",
		"eventlog_v2_app-5/appstatus_app-5.inprogress", "eventlog_v2_app-5/events_1_app-5",
		"eventlog_v2_local-6/appstatus_local-6", "eventlog_v2_local-6/events_1_local-6", "application_7_1", "local-8-1", "local-9-1",
	}
	for i, name := range oldestFirst {
		path := filepath.Join(dir, name)
		at := time.Now().Add(time.Duration(i+1) * time.Minute)
		if err := errors.Join(storage.WriteFile(t.Context(), storage.Local{}, path, []byte("{}\n")), os.Chtimes(path, at, at)); err != nil {
			t.Fatal(err)
		}
	}
	want := []string{
		"eventlog_v2_app-5", "eventlog_v2_" + deadApp, unlocked, "local-4.zstd.inprogress", "local-8-1", "local-9-1", "notes.txt",
	}
	for _, bytes := range []int64{1 << 20, 1} {
		prune(dir, 2, bytes)
		if left, _ := fs.Glob(os.DirFS(dir), "*"); !slices.Equal(left, want) {
			t.Errorf("left %q", left)
		}
		want = slices.Delete(want, 4, 5)
	}
}

func TestConcludingALogThatWasCutShort(t *testing.T) {
	for _, options := range []WriterOptions{{}, {Compress: true}, {Compress: true, Rolling: true, PartBytes: 1000}} {
		options.Dir = t.TempDir()
		w := startLog(t, options)
		writeQueries(w, 10)
		last := w.current.(*localFile)
		if err := last.handle.Truncate(last.size.Load() - 20); err != nil {
			t.Fatal(err)
		}
		path, err := Conclude(w.Path(), &ScriptFailure{ExitCode: 137, Error: "password=abc"})
		if err != nil {
			t.Fatal(err)
		}
		events, status := readBack(t, options.Dir)
		failure := events[len(events)-1].(*ScriptFailure)
		if len(events) != 12 || status.InProgress || failure.ExitCode != 137 || strings.HasSuffix(path, inProgress) {
			t.Errorf("%s: %d events, %+v, %+v", path, len(events), status, failure)
		}
	}
}

func TestConcludingMasksTheSecretsOfTheFirstPart(t *testing.T) {
	const secret = "correct-horse"
	for _, options := range []WriterOptions{{}, {Rolling: true, PartBytes: 1000}} {
		options.Dir = t.TempDir()
		w := startLog(t, options)
		write(w, &Environment{Spark: map[string]string{"db.password": secret}})
		writeQueries(w, 30)
		if _, err := Conclude(w.Path(), &ScriptFailure{ExitCode: 1, Error: "cannot log in with " + secret}); err != nil {
			t.Fatal(err)
		}

		// The reader masks too, so only the stored text shows what Conclude did.
		logs, err := FindPath(options.Dir)
		if err != nil {
			t.Fatal(err)
		}
		stored, err := fs.ReadFile(logs[0].FS, logs[0].Parts[len(logs[0].Parts)-1].Path)
		if err != nil || !strings.Contains(string(stored), "cannot log in with "+Redacted) {
			t.Errorf("rolling %t: %v\n%s", options.Rolling, err, stored)
		}
	}
}
