package schedule_test

import (
	"fmt"
	"testing"

	"vonk/internal/eventlog"
)

// outerJoin has 6 tasks that probe, and 2 more for the unmatched rows of a.
const outerJoin = "(SELECT /*+ BROADCAST(a) */ a.id, b.id AS x FROM range(9000) a LEFT JOIN range(0, 6000, 2, 6) b ON a.id = b.id)"

func TestTheTailOfAnOuterJoinStartsAfterItsProbes(t *testing.T) {
	events := newRig(t, ample).events("SELECT * FROM " + outerJoin)
	const probes = 6
	endedProbes, tails := 0, 0
	for _, event := range events {
		switch e := event.(type) {
		case *eventlog.JobStart:
			endedProbes = 0
		case *eventlog.TaskEnd:
			if e.Partition < probes {
				endedProbes++
			}
		case *eventlog.TaskStart:
			if e.Partition < probes {
				continue
			}
			tails++
			if endedProbes < probes {
				t.Errorf("task %d started when %d probes had ended", e.Partition, endedProbes)
			}
		}
	}
	if tails != 2 {
		t.Errorf("the tail has %d tasks, want 2", tails)
	}
}

func TestACoalesceKeepsTheOrderOfOuterJoins(t *testing.T) {
	r := newRig(t, ample, "spark.vonk.batchSize=10") // Small batches fill the outboxes, so that tasks wait for the client.
	const union = "(SELECT * FROM " + outerJoin + " UNION ALL SELECT id, id FROM range(50) UNION ALL SELECT * FROM " + outerJoin + ")"
	want := r.must("SELECT * FROM " + union)
	if want.rows != 2*9000+50 {
		t.Fatalf("got %d rows", want.rows)
	}
	for _, partitions := range []int{1, 2, 3, 5, 11} {
		if got := r.must(fmt.Sprintf("SELECT /*+ COALESCE(%d) */ * FROM %s", partitions, union)); got != want {
			t.Errorf("in %d partitions: got %v, want %v", partitions, got, want)
		}
	}
}

func TestACoalesceUnderALimitRunsOnlyThePartitionsThatItNeeds(t *testing.T) {
	r := newRig(t, ample)
	var read int64
	const sql = "SELECT sum(id) FROM (SELECT * FROM (SELECT /*+ COALESCE(2) */ * FROM range(0, 80, 1, 8)) LIMIT 1)"
	for _, task := range eventsOf[*eventlog.TaskEnd](r.events(sql)) {
		read += task.Metrics[eventlog.InputRecords]
	}
	if read != 20 {
		t.Errorf("%d rows were read, want the 10 of one partition for each of 2 tasks", read)
	}

	// The first task stops before its last probes, and the second must not wait for them.
	for _, limit := range []uint64{1, 1200, 2500, 8000} {
		limited := fmt.Sprintf("(SELECT * FROM (SELECT /*+ COALESCE(2) */ * FROM %s) LIMIT %d)", outerJoin, limit)
		if got := r.must("SELECT * FROM " + limited + " WHERE x IS NOT NULL OR id % 2 = 1 OR id >= 6000"); got.rows != limit {
			t.Errorf("got %d right rows, want %d", got.rows, limit)
		}
	}
	r.checkNothingLeft()
}

func TestAFailedProbeFailsTheQuery(t *testing.T) {
	r := newRig(t, ample)
	for _, hint := range []string{"", "/*+ COALESCE(2) */"} {
		if _, err := ask(t.Context(), r.Session, "SELECT "+hint+" 1 / (x - 1000) FROM "+outerJoin); err == nil {
			t.Errorf("%q: the division by zero went unnoticed", hint)
		}
		r.checkNothingLeft()
	}
}
