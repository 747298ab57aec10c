package schedule_test

import (
	"math"
	"strings"
	"testing"

	"vonk/internal/eventlog"
)

func TestFinalPlans(t *testing.T) {
	const (
		grouped     = "SELECT id % 1000, count(*) FROM range(50000) GROUP BY 1"
		joined      = "SELECT * FROM range(50000) a JOIN range(40000) b ON a.id = b.id"
		few         = "(SELECT id FROM range(40000) WHERE hash(id) % 1000 IN (1, -1) OR id * id < 9)"
		shrunk      = "SELECT * FROM range(50000) a JOIN " + few + " b ON a.id = b.id"
		placed      = "SELECT id, count(*) FROM (SELECT /*+ REPARTITION(4, id) */ id FROM range(500)) GROUP BY id"
		rebalanced  = "SELECT /*+ REBALANCE(k) */ * FROM (SELECT id % 2 AS k FROM range(90000))"
		skewed      = "SELECT * FROM (SELECT if(id % 10 < 8, 0, id) AS k, id FROM range(400000)) a LEFT JOIN range(50000) b ON k = b.id"
		twice       = "WITH t AS (SELECT id % 100 AS k, max(id) AS m FROM range(5000) GROUP BY 1) SELECT * FROM t UNION ALL SELECT * FROM t"
		noBroadcast = "spark.sql.autoBroadcastJoinThreshold=-1"
		noAdaptive  = "spark.sql.adaptive.enabled=false"
	)
	for _, c := range []struct{ settings, sql, has, lacks string }{
		{"", grouped, "AQEShuffleRead coalesced", "isFinalPlan=false"},
		{"spark.sql.adaptive.coalescePartitions.enabled=false", grouped, "AdaptiveSparkPlan isFinalPlan=true", "AQEShuffleRead"},
		{noAdaptive, grouped, ", 200), ENSURE_REQUIREMENTS", "Adaptive"},
		{"", joined, "BroadcastHashJoin", "hashpartitioning"},
		{noBroadcast, joined, "ShuffledHashJoin", "Broadcast"},
		{noBroadcast + " spark.sql.join.preferSortMergeJoin=true", joined, "SortMergeJoin", "HashJoin"},
		{noBroadcast, strings.Replace(joined, "*", "/*+ BROADCAST(a) */ *", 1), "Inner, BuildLeft", "hashpartitioning"},
		{"", strings.Replace(joined, "*", "/*+ MERGE(a) */ *", 1), "SortMergeJoin", "Broadcast"},
		{"spark.sql.autoBroadcastJoinThreshold=2k", shrunk, "BroadcastHashJoin", "ShuffledHashJoin"},
		{"spark.sql.autoBroadcastJoinThreshold=2k " + noAdaptive, shrunk, "ShuffledHashJoin", "Broadcast"},
		{noBroadcast, skewed, "ShuffledHashJoin(skew=true)", "Broadcast"},
		{noBroadcast + " spark.sql.adaptive.skewJoin.enabled=false", skewed, "ShuffledHashJoin [", "skew"},
		{noBroadcast + " spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes=1g", skewed, "ShuffledHashJoin [", "skew"},
		{"", "SELECT * FROM range(50) a JOIN range(40) b ON a.id < b.id", "BroadcastNestedLoopJoin", "Cartesian"},
		{noBroadcast, "SELECT * FROM range(50) a JOIN range(40) b ON a.id < b.id", "CartesianProduct", "NestedLoop"},
		{"", twice, "ReusedExchange", "Subquery"},
		{"spark.sql.exchange.reuse=false", twice, "Union", "ReusedExchange"},
		{"", placed, "REPARTITION_BY_NUM", "ENSURE_REQUIREMENTS"},
		{"", "SELECT * FROM range(500) ORDER BY -id LIMIT 3", "TakeOrderedAndProject", "rangepartitioning"},
		{"spark.sql.adaptive.advisoryPartitionSizeInBytes=64k", rebalanced, "skewed", "ENSURE_REQUIREMENTS"},
	} {
		r := newRig(t, ample, strings.Fields(c.settings)...)
		if final := r.finalPlan(c.sql); !strings.Contains(final, c.has) || strings.Contains(final, c.lacks) {
			t.Errorf("%s\nunder %q must have %q and not %q:\n%s", c.sql, c.settings, c.has, c.lacks, final)
		}
		if got, want := r.must(c.sql), newRig(t, ample, noAdaptive, noBroadcast).must(c.sql); !got.hasRowsOf(want) {
			t.Errorf("%s\nunder %q: got %v, want %v", c.sql, c.settings, got, want)
		}
	}
}

func TestEqualSubqueriesRunOnce(t *testing.T) {
	const subquery = "(SELECT max(id) FROM range(9))"
	final := newRig(t, ample).finalPlan("SELECT " + subquery + " + id FROM range(5) WHERE id < " + subquery)
	if strings.Count(final, "Subquery") != 1 {
		t.Error(final)
	}
}

func TestALimitStartsFewTasks(t *testing.T) {
	events := newRig(t, ample).events("SELECT 1 / (1000 - id) FROM range(0, 100000, 1, 100) LIMIT 5")
	if tasks := eventsOf[*eventlog.TaskEnd](events); len(tasks) != 1 {
		t.Errorf("%d tasks ran", len(tasks))
	}
}

func TestHeavyKeys(t *testing.T) {
	const sql = "SELECT /*+ REPARTITION(branch) */ * FROM (SELECT if(id % 5 < 3, 'HQ', string(id)) AS branch FROM range(200000))"
	r := newRig(t, ample)
	events := eventsOf[*eventlog.HeavyKeys](r.events(sql))
	if len(events) != 1 || len(events[0].Keys) != 1 {
		t.Fatalf("got %v", events)
	}
	e := events[0]
	if key := e.Keys[0]; e.Columns[0] != "branch" || e.Rows != 200000 || key.Value != "'HQ'" || math.Abs(key.Fraction-0.6) > 0.03 {
		t.Errorf("got %+v", e)
	}
	r.must("SET spark.vonk.eventLog.heavyKeys=false")
	if events := eventsOf[*eventlog.HeavyKeys](r.events(sql)); len(events) > 0 {
		t.Errorf("turned off, got %v", events)
	}
}

func TestTheLogCountsWhatRan(t *testing.T) {
	r := newRig(t, tight, "spark.hadoop.fs.s3a.secret.key=hunter2")
	var total eventlog.TaskMetrics
	for _, task := range eventsOf[*eventlog.TaskEnd](r.events("SELECT /*+ REPARTITION(3) */ id FROM range(500000)")) {
		for i, value := range task.Metrics {
			total[i] += value
		}
	}
	for metric, want := range map[eventlog.Metric]int64{
		eventlog.InputRecords: 500000, eventlog.ShuffleWriteRecords: 500000, eventlog.ShuffleReadRecords: 500000,
		eventlog.ShuffleWriteBytes: 4000000, eventlog.LocalBytes: 4000000, eventlog.ResultSize: 4000000,
	} {
		if total[metric] != want {
			t.Errorf("metric %d is %d, want %d", metric, total[metric], want)
		}
	}
	if total[eventlog.DiskSpilled] == 0 || total[eventlog.MemorySpilled] < total[eventlog.DiskSpilled] {
		t.Errorf("spilled %d as %d", total[eventlog.MemorySpilled], total[eventlog.DiskSpilled])
	}
	for _, line := range r.log {
		if strings.Contains(string(line), "hunter2") {
			t.Errorf("a secret is in %s", line)
		}
	}
}
