package schedule_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/server/command"
	"vonk/internal/eventlog"
)

// computes reports whether reading a table ran the plan behind it.
func (r *rig) computes(name string) bool {
	r.t.Helper()
	return len(eventsOf[*eventlog.JobStart](r.events("SELECT * FROM "+name))) > 1
}

func TestCacheIsLazyAndMatchedByPlan(t *testing.T) {
	r := newRig(t, ample)
	const sql = "SELECT id % 7 AS k, named_struct('a', id, 'b', -id) AS s FROM range(1000)"
	want := r.must("SELECT s.b FROM (" + sql + ") WHERE k = 3")
	r.must("CACHE LAZY TABLE t AS " + sql)
	if r.host.Engine.Reserved() != 0 || !r.computes("t") || r.computes("t") {
		t.Error("a lazy cache must fill at its first use, and only then")
	}
	if final := r.finalPlan("SELECT s.b FROM (" + sql + ") WHERE k = 3"); !strings.Contains(final, "InMemoryTableScan") {
		t.Error(final)
	}
	if got := r.must("SELECT s.b FROM t WHERE k = 3"); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	r.must("UNCACHE TABLE t")
	r.checkNothingLeft()
	if strings.Contains(r.finalPlan(sql), "InMemory") {
		t.Error("it is still cached")
	}
}

func TestExecutionEvictsWhatWasUsedLongestAgo(t *testing.T) {
	r := newRig(t, 16<<20)
	for i, name := range []string{"older", "newer"} {
		r.must(fmt.Sprintf("CACHE TABLE %s OPTIONS ('storageLevel' = 'MEMORY_ONLY') AS SELECT id + %d FROM range(500000)", name, i))
	}
	r.must("SELECT /*+ COALESCE(1) */ * FROM range(0, 60000, 1, 1) SORT BY -id")
	if r.computes("newer") || !r.computes("older") {
		t.Error("only the older table must have been evicted")
	}
}

func TestLevelsOfACacheThatDoesNotFit(t *testing.T) {
	for level, kept := range map[string]bool{"MEMORY_ONLY": false, "MEMORY_AND_DISK": true, "DISK_ONLY": true} {
		r := newRig(t, tight)
		r.must("CACHE TABLE t OPTIONS ('storageLevel' = '" + level + "') AS SELECT id FROM range(500000)")
		if r.computes("t") == kept || r.must("SELECT * FROM t") != r.must("SELECT id + 0 FROM range(0, 500000, 1, 3)") {
			t.Errorf("%s: the rows must be right, and kept: %t", level, kept)
		}
		if level == "DISK_ONLY" && r.host.Engine.Reserved() > 0 {
			t.Error("DISK_ONLY takes memory")
		}
		r.must("CLEAR CACHE")
		r.checkNothingLeft()
	}
}

func TestAWriteInvalidatesTheCache(t *testing.T) {
	r := newRig(t, ample)
	r.must("CREATE TABLE t USING parquet AS SELECT id FROM range(3)")
	r.must("CACHE TABLE t")
	r.must("INSERT INTO t VALUES (7)")
	got := r.must("SELECT * FROM t")
	if got.rows != 4 || r.computes("t") || !strings.Contains(r.finalPlan("SELECT * FROM t"), "InMemoryTableScan") {
		t.Errorf("got %d rows, which must be 4 and cached again", got.rows)
	}
}

func TestACheckpointLastsAsLongAsItsPlan(t *testing.T) {
	r := newRig(t, ample)
	func() {
		query, err := command.SQL(t.Context(), r.Session, "SELECT id, id FROM range(9000)")
		if err != nil {
			t.Fatal(err)
		}
		cut, err := r.host.Engine.Checkpoint(t.Context(), r.Query(t.Context(), query.Plan), "", true)
		if err != nil {
			t.Fatal(err)
		}
		rows := 0
		_, err = r.Run(t.Context(), cut, func(batch *vector.Batch) error { rows += batch.Len; return nil })
		text, _ := r.host.Engine.Explain(t.Context(), r.Query(t.Context(), cut), "extended")
		if err != nil || rows != 9000 || strings.Contains(text, "Range") || r.host.Engine.Reserved() == 0 {
			t.Errorf("%d rows, %v:\n%s", rows, err, text)
		}
		runtime.KeepAlive(cut)
	}()
	for tries := 0; r.host.Engine.Reserved() > 0 && tries < 1000; tries++ {
		runtime.GC()
		time.Sleep(10 * time.Millisecond)
	}
	r.checkNothingLeft()
}
