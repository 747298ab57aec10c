package history

import (
	"bytes"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	lt "vonk/internal/eventlog/logtest"
)

func logOf(id string, jobs int, ends bool) *fstest.MapFile {
	var log bytes.Buffer
	l := lt.Start(&log, lt.App{ID: id})
	for range jobs {
		l.Run(lt.Stage{Tasks: lt.Tasks(4, 100)})
	}
	if ends {
		l.End()
	}
	return &fstest.MapFile{Data: log.Bytes()}
}

func scanned(t *testing.T, f *Folder) string {
	t.Helper()
	if err := f.Scan(t.Context()); err != nil {
		t.Fatal(err)
	}
	return listed(f)
}

func listed(f *Folder) string {
	entries, pending := f.Entries()
	var rows []string
	for _, e := range entries {
		row := fmt.Sprintf("%s:%d", e.Key, e.App.Jobs)
		if e.Error != "" {
			row = e.Log + ":error"
		} else if e.Running {
			row += "…"
		}
		rows = append(rows, row)
	}
	slices.Sort(rows)
	return fmt.Sprintf("%s +%d", strings.Join(rows, " "), pending)
}

func open(t *testing.T, fsys fs.FS, index Index, cacheBytes int64) *Folder {
	t.Helper()
	f, err := Open(fsys, ".", index, cacheBytes)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestFolderFollowsItsLogs(t *testing.T) {
	fsys := fstest.MapFS{"a": logOf("a", 1, true), "bad": {Data: []byte("\x28\xb5\x2f\xfdjunk")}}
	f := open(t, fsys, Index{}, 1<<30)
	for _, step := range []struct {
		change func()
		want   string
	}{
		{func() {}, "a:1 bad:error +0"},
		{func() { fsys["b.inprogress"] = logOf("b", 1, false) }, "a:1 b:1… bad:error +0"},
		{func() { fsys["b.inprogress"] = logOf("b", 3, false) }, "a:1 b:3… bad:error +0"},
		{func() { delete(fsys, "b.inprogress"); fsys["b"] = logOf("b", 4, true) }, "a:1 b:4 bad:error +0"},
		{func() { delete(fsys, "a"); fsys["bad"] = logOf("c", 2, true) }, "b:4 c:2 +0"},
	} {
		step.change()
		if scanned(t, f) != step.want {
			t.Fatalf("got %s, want %s", listed(f), step.want)
		}
	}
	fsys["eventlog_v2_d/events_1_d"] = logOf("d", 1, true)
	fsys["copy"] = logOf("b", 2, true)
	if len(f.Find("d")) != 1 {
		t.Error("a log that is asked for waits for the next scan")
	}
	scanned(t, f)
	if len(f.Find("b")) != 2 || f.Find("b")[0].Key == f.Find("b")[1].Key {
		t.Errorf("two logs with one id: %s", listed(f))
	}
}

func TestIndexSparesTheSecondStartItsReading(t *testing.T) {
	fsys := fstest.MapFS{"a": logOf("a", 1, true), "b": logOf("b", 2, true)}
	index := Index{File: filepath.Join(t.TempDir(), "vonk", "index"), Build: "1"}
	scanned(t, open(t, fsys, index, 1<<30))
	fsys["b"] = logOf("b", 3, true)
	again := open(t, fsys, index, 1<<30)
	if got := listed(again); got != "a:1 b:2 +0" || scanned(t, again) != "a:1 b:3 +0" || len(again.cache.recent) != 1 {
		t.Errorf("%s, then %s after reading %d", got, listed(again), len(again.cache.recent))
	}
	index.Build = "2"
	if listed(open(t, fsys, index, 1<<30)) != " +2" {
		t.Error("another build's findings are trusted")
	}
}

func TestCacheIsBounded(t *testing.T) {
	fsys := fstest.MapFS{}
	for i := range 20 {
		fsys[fmt.Sprint(i)] = logOf(fmt.Sprint(i), i, true)
	}
	f := open(t, fsys, Index{}, 1<<20)
	scanned(t, f)
	for i := range 20 {
		var jobs int
		err := f.View(fmt.Sprint(i), func(v *View) error {
			jobs = len(v.Jobs)
			return nil
		})
		if err != nil || jobs != i || len(f.cache.recent) > 4 {
			t.Fatalf("%d jobs, %v, with %d in the cache", jobs, err, len(f.cache.recent))
		}
	}
}

func TestLiveForgetsOldWork(t *testing.T) {
	live := NewLive()
	l := lt.Start(live, lt.App{
		Conf: map[string]string{"spark.ui.retainedJobs": "20", "spark.ui.retainedStages": "30", "spark.sql.ui.retainedExecutions": "10"},
	})
	for i := range 200 {
		l.Query(lt.Shuffle(lt.Scan("orders", 1e6), lt.Tasks(2, 100)), lt.Stage{Tasks: lt.Tasks(2, 100)})
		if i%7 == 0 {
			live.Entries()
		}
	}
	_ = live.View("", func(v *View) error {
		isBounded := len(v.Jobs) <= 20 && len(v.Stages) <= 30 && len(v.Queries) <= 10
		keepsNewest := v.Job(0) == nil && v.Job(399) != nil && v.Accumulator(1) == nil
		if !isBounded || !keepsNewest || v.Log != nil {
			t.Errorf("%d jobs, %d stages, %d queries", len(v.Jobs), len(v.Stages), len(v.Queries))
		}
		if spots := strings.Join(v.Diagnosis().BlindSpots, ""); !strings.Contains(spots, "retainedJobs") {
			t.Error(spots)
		}
		return nil
	})
}
