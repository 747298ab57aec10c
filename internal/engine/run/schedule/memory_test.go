package schedule_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"vonk/internal/engine/sparkerr"
)

// workloads returns queries over sides of so many rows, each of which holds much of them at once.
func workloads(rows int) map[string]string {
	side := func(name string, step int) string {
		return fmt.Sprintf(`(SELECT id, nullif(id * %d %% 100003, 7) AS k, if(id %% 10 < 9, 0, id) AS hot, concat('row ', id) AS s,
			array(id, NULL) AS list FROM range(%d)) %s`, step, rows, name)
	}
	a, b := side("a", 7919), side("b", 31)
	queries := map[string]string{
		"sort":        "SELECT * FROM " + a + " ORDER BY k DESC, s",
		"group":       "SELECT s, count(*), max(list), sum(k) FROM " + a + " GROUP BY s",
		"distinct":    "SELECT count(DISTINCT s), count(DISTINCT k) FROM " + a,
		"collect":     "SELECT k % 5000, sort_array(collect_list(s)) FROM " + a + " GROUP BY 1",
		"window":      "SELECT s, sum(k) OVER (PARTITION BY hot ORDER BY id), lead(s) OVER (PARTITION BY hot ORDER BY id) FROM " + a,
		"repartition": "SELECT /*+ REPARTITION(7) */ * FROM " + a,
		"hot key":     "SELECT a.s, b.s FROM " + a + " JOIN " + b + " ON a.hot = b.id",
		"merge":       "SELECT /*+ MERGE(a) */ a.s, b.s FROM " + a + " FULL JOIN " + b + " ON a.hot = b.k",
		"not in":      "SELECT s FROM " + a + " WHERE k NOT IN (SELECT id * 3 FROM " + b + ")",
		"scalar":      "SELECT s, (SELECT b.s FROM " + b + " WHERE b.id = a.k) FROM " + a,
		"exists":      "SELECT s, EXISTS (SELECT 1 FROM " + b + " WHERE b.k = a.k AND b.s < a.s) FROM " + a,
		"no keys":     "SELECT r.id, b.s FROM range(5) r FULL JOIN " + b + " ON b.k < r.id * 3",
		"one key": "SELECT /*+ SHUFFLE_HASH(b) */ r.id, b.s FROM (SELECT id, id % 2 AS k FROM range(4)) r LEFT JOIN " + b +
			" ON b.hot = r.k AND b.id % 1000 < r.id",
	}
	for _, kind := range []string{"INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"} {
		queries[kind] = "SELECT * FROM " + a + " " + kind + " JOIN " + b + " ON a.k = b.k AND a.s <> b.s AND a.id % 3 <> b.id % 2"
	}
	return queries
}

// same reports whether two answers to a workload agree. Only the sort promises an order.
func same(name string, x, y answer) bool {
	return x.hasRowsOf(y) && (name != "sort" || x.sequence == y.sequence)
}

func TestSpillingChangesNoAnswer(t *testing.T) {
	roomy := newRig(t, ample)
	for name, sql := range workloads(60_000) {
		t.Run(name, func(t *testing.T) {
			want := roomy.must(sql)
			for _, partitions := range []string{"2", "200"} {
				r := newRig(t, tight, "spark.sql.shuffle.partitions="+partitions)
				if got := r.must(sql); !same(name, got, want) {
					t.Errorf("with %s partitions: got %v, want %v", partitions, got, want)
				}
				r.checkNothingLeft()
				if r.disk.calls.Load() == 0 && partitions == "2" && name != "no keys" {
					t.Error("nothing spilled")
				}
			}
		})
	}
	roomy.checkNothingLeft()
	if roomy.disk.calls.Load() > 0 {
		t.Error("a query spilled with ample memory")
	}
}

func TestAFailingDiskFailsOnlyItsQuery(t *testing.T) {
	queries := workloads(12_000)
	for _, name := range []string{"sort", "group", "window", "FULL", "one key"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, tight/4, "spark.sql.shuffle.partitions=2")
			want, failures := r.must(queries[name]), 0
			// Each of the first calls fails in turn, and then ever fewer, until the query needs no more.
			for at := int64(1); ; at += 1 + at/8 {
				r.disk.calls.Store(0)
				r.disk.failAt.Store(at)
				got, err := ask(t.Context(), r.Session, queries[name])
				r.checkNothingLeft()
				if err == nil && !same(name, got, want) {
					t.Fatalf("a failure at call %d changed the answer", at)
				}
				if err != nil && (sparkerr.Condition(err) != "SPILL_FAILED" || !errors.Is(err, errDiskFull)) {
					t.Fatalf("a failure at call %d gave %v", at, err)
				}
				if err != nil {
					failures++
				} else if r.disk.calls.Load() < at {
					break
				}
			}
			if failures == 0 {
				t.Error("the query never failed")
			}
		})
	}
}

func TestAPercentileOfAHotKeyNeedsLittleMemory(t *testing.T) {
	const (
		calls = `percentile(x, array(0, 0.37, 1)), median(x::INT), percentile(x, 0.6, id % 3), count(*), max(x),
			percentile_disc(0.3) WITHIN GROUP (ORDER BY x DESC)`
		rows = " FROM (SELECT id, if(id % 100 = 0, id % 700, -1) AS k, nullif(hash(id) % 100000, 5) / 7 AS x FROM range(200000))"
	)
	for _, sql := range []string{"SELECT " + calls + rows, "SELECT k, " + calls + rows + " GROUP BY k"} {
		r := newRig(t, tight)
		if got, want := r.must(sql), newRig(t, ample).must(sql); !got.hasRowsOf(want) {
			t.Errorf("%s: got %v, want %v", sql, got, want)
		}
		r.checkNothingLeft()
	}
}

func TestAValueTooBigNamesTheSetting(t *testing.T) {
	r := newRig(t, tight)
	_, err := ask(t.Context(), r.Session, "SELECT size(collect_list(concat('row ', id))) FROM range(500000)")
	if err == nil || !strings.Contains(err.Error(), "--memory") {
		t.Errorf("got %v", err)
	}
	r.checkNothingLeft()
}

func TestClientsAtOnceWithCancellations(t *testing.T) {
	r, queries := newRig(t, 2*tight), workloads(8_000)
	var names []string
	want := map[string]answer{}
	for name, sql := range queries {
		names, want[name] = append(names, name), r.must(sql)
	}
	r.must("CACHE LAZY TABLE kept AS " + queries["group"])
	queries["cached"] = "SELECT * FROM kept"
	want["cached"] = want["group"]
	names = append(names, "cached")
	before := runtime.NumGoroutine()
	var clients sync.WaitGroup
	for client := range uint64(8) {
		clients.Go(func() {
			s, random := r.Clone(), rand.New(rand.NewPCG(client, 1))
			for range 12 {
				name := names[random.IntN(len(names))]
				ctx, cancel := context.WithCancel(t.Context())
				if random.IntN(2) == 0 {
					time.AfterFunc(time.Duration(random.IntN(30))*time.Millisecond, cancel)
				}
				got, err := ask(ctx, s, queries[name])
				if (err != nil && !errors.Is(err, context.Canceled)) || (err == nil && !same(name, got, want[name])) {
					t.Errorf("%s: got %v, %v; want %v", name, got, err, want[name])
				}
				cancel()
			}
		})
	}
	clients.Wait()
	r.must("CLEAR CACHE")
	r.checkNothingLeft()
	for tries := 0; runtime.NumGoroutine() > before; tries++ {
		time.Sleep(10 * time.Millisecond)
		if tries == 1000 {
			t.Fatalf("%d goroutines are left", runtime.NumGoroutine()-before)
		}
	}
}
