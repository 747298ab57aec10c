package doctor

import (
	"fmt"
	"slices"
	"strings"

	lt "vonk/internal/eventlog/logtest"
)

// scenario is a job with a cause, and the same job without it.
type scenario struct {
	rule, name string
	app        lt.App
	job        func(l *lt.Log, faulty bool)
	// says must all be in the finding.
	says []string
	// note says that the rule gives at most a note, and sparkOnly that vonk's engine cannot have the cause.
	note, sparkOnly, endless bool
}

func pick[T any](faulty bool, bad, good T) T {
	if faulty {
		return bad
	}
	return good
}

func stage(count int, millis int64) lt.Stage { return lt.Stage{Tasks: lt.Tasks(count, millis)} }

func uniform(count int, task lt.Task) lt.Stage {
	return lt.Stage{Tasks: slices.Repeat([]lt.Task{task}, count)}
}

// lopsided has one task with most of the data, or the same work shared evenly.
func lopsided(faulty bool) lt.Stage {
	return pick(faulty, lt.Stage{Tasks: append(lt.Tasks(7, 2000), lt.Task{Millis: 60_000, Weight: 30})}, stage(8, 9250))
}

func shuffled(table string, rows int64) *lt.Node {
	return lt.Shuffle(lt.Scan(table, rows), lt.Tasks(8, max(20, rows/4000)))
}

func join(kind string, rows int64, left, right *lt.Node) *lt.Node {
	return lt.Op("SortMergeJoin [key#2L], [key#2L], "+kind, rows, left, right)
}

func totals(child *lt.Node) *lt.Node {
	return lt.Op("HashAggregate (keys=[key#2L], functions=[sum(id#1L)])", 50_000, child)
}

// failing runs a job whose first task fails, and which gives up unless the error is empty.
func failing(reason lt.Object, jobError string) func(*lt.Log, bool) {
	return func(l *lt.Log, faulty bool) {
		s := stage(8, 5000)
		if faulty {
			s.Tasks[0].Reason, s.Error = reason, jobError
		}
		l.Query(totals(shuffled("orders", 4e6)), s)
	}
}

const frames = "Traceback (most recent call last):\n  File \"/jobs/etl.py\", line 12, in parse\n" +
	"  File \"/env/lib/python3.12/site-packages/lib.py\", line 3, in load\n"

func inPython(message string) func(*lt.Log, bool) {
	reason := lt.Exception("org.apache.spark.api.python.PythonException", frames+message)
	return failing(reason, "Job aborted due to stage failure: "+frames+message)
}

func hotKey(key string) func(*lt.Log, bool) {
	return func(l *lt.Log, faulty bool) {
		orders := shuffled("orders", 8e6)
		orders.HeavyKey = pick(faulty, key, "")
		l.Query(join("LeftOuter", 8e6, orders, shuffled("customers", 2e6)), lopsided(faulty))
	}
}

var onVonk = lt.App{Local: true, Cores: 4, Conf: map[string]string{"spark.vonk.version": "1"}}

var scenarios = []scenario{
	{
		rule: "skew-join",
		says: []string{"on `key`", `orders.groupBy("key")`, "job.py:10"},
		job: func(l *lt.Log, faulty bool) {
			l.Query(join("Inner", 8e6, shuffled("orders", 8e6), shuffled("customers", 2e6)), lopsided(faulty))
		},
	},
	{
		rule: "skew-join",
		name: "hot task starts last",
		job: func(l *lt.Log, faulty bool) {
			last := pick(faulty, lt.Task{Millis: 20_000, Weight: 10}, lt.Task{Millis: 2000})
			joined := join("Inner", 8e6, shuffled("orders", 4e6), shuffled("customers", 2e6))
			l.Query(joined, lt.Stage{Tasks: append(lt.Tasks(48, 2000), last)})
		},
	},
	{
		rule: "skew-join",
		name: "heavy key",
		app:  onVonk,
		job:  hotKey("42"),
		says: []string{"`key = 42` is 60% of the rows", "job.py:5"},
	},
	{
		rule: "skew-null-key",
		app:  onVonk,
		job:  hotKey("NULL"),
		says: []string{"`key IS NULL` is 60%", `orders.dropna(subset=["key"])`},
	},
	{
		rule: "skew-aggregate",
		says: []string{`Window.partitionBy("key", "day")`},
		job: func(l *lt.Log, faulty bool) {
			l.Query(lt.Op("Window [rank(at#3)], [key#2L]", 8e6, shuffled("orders", 8e6)), lopsided(faulty))
		},
	},
	{
		rule:      "straggler",
		sparkOnly: true,
		app:       lt.App{Executors: 3},
		says:      []string{"`host-2`", "spark.speculation=true"},
		job: func(l *lt.Log, faulty bool) {
			l.Query(lt.Scan("orders", 8e6), lt.Stage{Tasks: lt.Tasks(18, 3000), Pace: map[string]int64{"2": pick[int64](faulty, 8, 1)}})
		},
	},
	{
		rule:      "gc-pressure",
		sparkOnly: true,
		says:      []string{"40%", "spark.executor.memory=2g"},
		job: func(l *lt.Log, faulty bool) {
			l.Query(lt.Scan("orders", 8e6), uniform(8, lt.Task{Millis: 10_000, GC: pick[int64](faulty, 4000, 600)}))
		},
	},
	{
		rule:      "too-many-partitions",
		sparkOnly: true,
		says:      []string{"4,000 tasks", "spark.sql.shuffle.partitions=8"},
		job: func(l *lt.Log, faulty bool) {
			l.Query(totals(shuffled("orders", 1e5)), pick(faulty, stage(4000, 15), stage(8, 200)))
		},
	},
	{
		rule: "too-few-partitions",
		says: []string{"2 tasks for 4 cores", "maxPartitionBytes"},
		job: func(l *lt.Log, faulty bool) {
			l.Query(lt.Scan("orders", 2e6), pick(faulty, stage(2, 40_000), stage(8, 10_000)))
		},
	},
	{
		rule: "too-few-partitions",
		name: "spill",
		says: []string{"8 of the 8 tasks of stage 1 spill"},
		job: func(l *lt.Log, faulty bool) {
			l.Query(totals(shuffled("orders", 8e6)), uniform(8, lt.Task{Millis: 20_000, Spilled: pick[int64](faulty, 4<<30, 0)}))
		},
	},
	{
		rule: "single-partition",
		says: []string{"`coalesce(1)`", "3 other cores wait"},
		job: func(l *lt.Log, faulty bool) {
			coalesce := lt.Op(pick(faulty, "Coalesce 1", "Coalesce 4"), 8e6, lt.Scan("orders", 8e6))
			l.Query(coalesce, pick(faulty, stage(1, 40_000), stage(4, 10_000)))
		},
	},
	{
		rule: "single-partition",
		name: "limit",
		says: []string{"`limit` puts", "df.limit(n).repartition(8)"},
		job: func(l *lt.Log, faulty bool) {
			gathered := lt.Exchange("SinglePartition, ENSURE_REQUIREMENTS",
				lt.Scan("orders", pick[int64](faulty, 1e6, 20)), lt.Tasks(4, 500))
			l.Query(lt.Op("GlobalLimit 1000000", gathered.Rows, gathered), stage(1, pick[int64](faulty, 40_000, 30)))
		},
	},
	{
		rule: "skew-join",
		name: "line of the join",
		app:  onVonk,
		says: []string{"job.py:8"},
		job: func(l *lt.Log, faulty bool) {
			orders := shuffled("orders", 8e6)
			joined := join("Inner", 8e6, orders, shuffled("customers", 2e6))
			orders.HeavyKey = pick(faulty, "42", "")
			joined.Metadata["source"] = "job.py:8"
			l.Query(joined, lopsided(faulty))
		},
	},
	{
		rule: "small-files-read",
		says: []string{"`orders` is read from 20,000 files", "s3://lake/orders"},
		job: func(l *lt.Log, faulty bool) {
			l.Query(lt.Scan("orders", 1e6).With("number of files read", pick[int64](faulty, 20_000, 8)), stage(40, 3000))
		},
	},
	{
		rule: "small-files-write",
		says: []string{`df.repartition("day").write.partitionBy("day")`},
		job: func(l *lt.Log, faulty bool) {
			write := lt.Op("Execute InsertIntoHadoopFsRelationCommand s3://lake/out, false, [day#9], Parquet", 1e6, lt.Scan("orders", 1e6))
			write.Name = "Execute InsertIntoHadoopFsRelationCommand"
			write.With("number of written files", pick[int64](faulty, 12_000, 320))
			write.With("number of dynamic part", 320).With("written output", 1e8)
			l.Query(write, stage(40, 3000))
		},
	},
	{
		rule:      "missed-broadcast",
		sparkOnly: true,
		says:      []string{`orders.join(F.broadcast(shops), "key")`},
		job: func(l *lt.Log, faulty bool) {
			l.Query(join("Inner", 8e6, shuffled("orders", 8e6), shuffled("shops", pick[int64](faulty, 2e5, 4e6))), stage(8, 3000))
		},
	},
	{
		rule:      "large-broadcast",
		sparkOnly: true,
		says:      []string{"`customers`", "1.0 GiB"},
		job: func(l *lt.Log, faulty bool) {
			small := lt.Broadcast(lt.Scan("customers", pick[int64](faulty, 7e6, 1e5)))
			l.Query(lt.Op("BroadcastHashJoin [key#2L], [key#2L], Inner, BuildRight", 8e6, lt.Scan("orders", 8e6), small), stage(8, 3000))
		},
	},
	{
		rule: "nested-loop-join",
		says: []string{"(at >= since)", "bucket"},
		job: func(l *lt.Log, faulty bool) {
			ranges := lt.Broadcast(lt.Scan("ranges", pick[int64](faulty, 5000, 3)))
			l.Query(lt.Op("BroadcastNestedLoopJoin BuildRight, Inner, (at#3 >= since#7)",
				1e6, lt.Scan("orders", 1e6), ranges), stage(8, 30_000))
		},
	},
	{
		rule: "nested-loop-join",
		name: "costly condition",
		job: func(l *lt.Log, faulty bool) {
			condition := pick(faulty, "(levenshtein(note#4, name#7) < 3)", "(at#3 >= since#7)")
			names := lt.Broadcast(lt.Scan("names", 1000))
			l.Query(lt.Op("BroadcastNestedLoopJoin BuildRight, Inner, "+condition, 100, lt.Scan("orders", 2000), names), stage(8, 3000))
		},
	},
	{
		rule: "join-key-mismatch",
		note: true,
		says: []string{"`note` to double"},
		job: func(l *lt.Log, faulty bool) {
			key := pick(faulty, "cast(note#4 as double)", "cast(note#4 as bigint)")
			joined := lt.Op("SortMergeJoin ["+key+"], [key#2L], Inner", 8e6, shuffled("orders", 8e6), shuffled("customers", 4e6))
			l.Query(joined, stage(8, 3000))
		},
	},
	{
		rule: "row-explosion",
		says: []string{"into 400,000,000", `rates.dropDuplicates(["key"])`},
		job: func(l *lt.Log, faulty bool) {
			l.Query(join("Inner", pick[int64](faulty, 4e8, 4e6), shuffled("orders", 4e6), shuffled("rates", 1e6)), stage(8, 30_000))
		},
	},
	{
		rule:      "redundant-shuffle",
		sparkOnly: true,
		says:      []string{"Remove the `repartition`"},
		job: func(l *lt.Log, faulty bool) {
			// Spreading the rows of a single task is what repartition is for.
			spread := lt.Exchange("RoundRobinPartitioning(8), REPARTITION_BY_NUM",
				lt.Scan("orders", 8e6), pick(faulty, lt.Tasks(8, 2000), lt.Tasks(1, 900)))
			l.Query(totals(lt.Shuffle(lt.Op("Project [key#2L]", 8e6, spread), lt.Tasks(8, 2000))), stage(8, 500))
		},
	},
	{
		rule: "late-filter",
		says: []string{"`id < 9000`", "before the Window"},
		job: func(l *lt.Log, faulty bool) {
			ranked := lt.Op("Window [rank(at#3) AS n#8], [key#2L]", 8e6, shuffled("orders", 8e6))
			l.Query(lt.Op(pick(faulty, "Filter (id#1L < 9000)", "Filter (n#8 = 1)"), 9000, ranked), stage(8, 8000))
		},
	},
	{
		rule: "no-partition-pruning",
		says: []string{"All 366 partitions of `orders`", `F.col("day")`},
		job: func(l *lt.Log, faulty bool) {
			scan := lt.Scan("orders", 8e6).With("number of partitions read", pick[int64](faulty, 366, 8))
			scan.Text = "FileScan parquet [id#1L,at#3,day#9]"
			scan.Metadata["PartitionFilters"] = pick(faulty, "[]", "[(day#9 >= 2024-12-24)]")
			l.Query(lt.Op("Filter (at#3 >= 2024-12-24 00:00:00)", 2e5, scan), stage(3, 20_000))
		},
	},
	{
		rule: "no-filter-pushdown",
		says: []string{"`lower(note) = x`", `sortWithinPartitions("note")`},
		job: func(l *lt.Log, faulty bool) {
			filter := pick(faulty, "Filter (lower(note#4) = x)", "Filter (note#4 = x)")
			l.Query(lt.Op(filter, 1000, lt.Scan("orders", 8e6)), stage(4, 10_000))
		},
	},
	{
		rule: "no-filter-pushdown",
		name: "a tenth, in one task",
		job: func(l *lt.Log, faulty bool) {
			s := stage(4, 10_000)
			s.Tasks[0].Weight = pick[int64](faulty, 1e7, 1)
			l.Query(lt.Op("Filter (month(at#3) = 3)", 8e5, lt.Scan("orders", 8e6)), s)
		},
	},
	{
		rule: "python-udf",
		says: []string{"`clean`", "pandas_udf"},
		job: func(l *lt.Log, faulty bool) {
			udf := lt.Op("BatchEvalPython [clean(note#4)#6], [pythonUDF0#7]", pick[int64](faulty, 8e6, 40), lt.Scan("orders", 8e6))
			udf.With("time in clean", pick[int64](faulty, 64e9, 1e9)) // as vonk's engine measures it
			l.Query(udf, uniform(8, lt.Task{Millis: 10_000, OffCPU: pick[int64](faulty, 8000, 200)}))
		},
	},
	{
		rule:      "python-udf",
		name:      "over Arrow",
		sparkOnly: true,
		says:      []string{"pandas_udf"},
		job: func(l *lt.Log, faulty bool) {
			udf := lt.Op("ArrowEvalPython [clean(note#4)#6], [pythonUDF0#7], 101", 8e6, lt.Scan("orders", 8e6))
			l.Query(pick(faulty, udf, udf.Children[0]), uniform(8, lt.Task{Millis: 10_000, OffCPU: 8000}))
		},
	},
	{
		rule: "skew-join",
		name: "coalesced",
		job: func(l *lt.Log, faulty bool) {
			tasks := []lt.Task{{Millis: 8000}, {Millis: 12_000, Weight: 3}, {Millis: 33_000, Weight: 12}}
			joined := join("Inner", 8e6, shuffled("orders", 8e6), shuffled("customers", 2e6))
			l.Query(joined, lt.Stage{Tasks: pick(faulty, tasks, lt.Tasks(4, 13_000))})
		},
	},
	{
		rule:      "cache-unused",
		sparkOnly: true,
		says:      []string{"`orders` is cached, but only one query reads it"},
		job: func(l *lt.Log, faulty bool) {
			cache := &lt.Cache{Plan: lt.Scan("orders", 8e6)}
			l.Query(cache.Scan("key#2L"), stage(8, 5000))
			for range pick(faulty, 0, 2) {
				l.Query(cache.Scan("id#1L"), stage(8, 200))
			}
		},
	},
	{
		rule: "cache-missing",
		says: []string{"computed 4 times", ".cache()"},
		job: func(l *lt.Log, faulty bool) {
			for i := range 4 {
				l.Query(totals(shuffled(pick(faulty, "orders", fmt.Sprint("orders", i)), 8e6)), stage(8, 2000))
			}
		},
	},
	{
		rule: "cache-missing",
		name: "twice",
		says: []string{"`sha2` over `orders` is computed 2 times"},
		job: func(l *lt.Log, faulty bool) {
			const hashing = "Filter (sha2(note#4, 256) < 8)"
			for _, text := range []string{hashing, pick(faulty, hashing, "Filter (id#1L > 0)")} {
				l.Query(lt.Op(text, 6e6, lt.Scan("orders", 8e6)), stage(8, 8000))
			}
		},
	},
	{
		rule: "cache-missing",
		name: "long expression",
		says: []string{"`score` over `orders`"},
		job: func(l *lt.Log, faulty bool) {
			steps := pick(faulty, 12, 2)
			for range 3 {
				score := strings.Repeat("EXP(", steps) + "id#1L" + strings.Repeat(")", steps)
				l.Query(lt.Op("Project [key#2L, "+score+" AS score#9]", 8e6, lt.Scan("orders", 8e6)), stage(8, 8000))
			}
		},
	},
	{
		rule: "cache-missing",
		name: "grouping expression",
		job: func(l *lt.Log, faulty bool) {
			for i := range 4 {
				key := lt.Op(fmt.Sprintf(
					"Project [id#1L, (key#2L %% %d) AS _groupingexpression#9]", pick(faulty, 7, 7+i)), 8e6, lt.Scan("orders", 8e6))
				l.Query(lt.Op("HashAggregate (keys=[_groupingexpression#9])", 56, key), stage(8, 2000))
			}
		},
	},
	{
		rule: "cache-overflow",
		says: []string{"75% of it is read from disk", `.select("key").cache()`},
		job: func(l *lt.Log, faulty bool) {
			cache := &lt.Cache{Plan: lt.Scan("orders", 8e6), OnDisk: pick(faulty, 6, 0)}
			for range 4 {
				l.Query(cache.Scan("key#2L"), stage(8, 4000))
			}
		},
	},
	{
		rule: "large-collect",
		says: []string{"160 MiB of results", "toLocalIterator"},
		job: func(l *lt.Log, faulty bool) {
			l.Query(lt.Scan("orders", 2e6), uniform(8, lt.Task{Millis: 2000, Result: pick[int64](faulty, 20<<20, 4000)}))
			l.Wait(12_000)
		},
	},
	{
		rule: "actions-in-loop",
		says: []string{"30 similar queries", `df.groupBy("key")`},
		job: func(l *lt.Log, faulty bool) {
			for i := range pick(faulty, 30, 3) {
				l.Query(lt.Op(fmt.Sprintf("Filter (key#2L = %d)", i), 3e4, lt.Scan("orders", 1e6)), lt.Stage{
					Name:  "count at job.py:21",
					Tasks: lt.Tasks(4, 800),
				})
			}
		},
	},
	{
		rule: "long-lineage",
		says: []string{"grows from 11 to 81 nodes", "localCheckpoint"},
		job: func(l *lt.Log, faulty bool) {
			for round := 1; round <= 8; round++ {
				top := lt.Op("Range (0, 1000)", 1000)
				for range pick(faulty, 10*round, 10) {
					top = lt.Op("Project [id#1L]", 1000, top)
				}
				l.Wait(int64(pick(faulty, 100*round*round, 100)))
				l.Query(top, lt.Stage{Name: pick(faulty, "count", "localCheckpoint") + " at job.py:21", Tasks: lt.Tasks(4, 300)})
			}
		},
	},
	{
		rule: "driver-idle",
		says: []string{"between stage 0 (job.py:10) and stage 1 (job.py:11)"},
		job: func(l *lt.Log, faulty bool) {
			l.Query(lt.Scan("orders", 8e6), stage(8, 5000))
			l.Wait(pick[int64](faulty, 90_000, 400))
			l.Query(lt.Scan("returns", 8e6), stage(8, 5000))
		},
	},
	{
		rule:      "aqe-off",
		note:      true,
		sparkOnly: true,
		app:       lt.App{Version: "3.1.2"},
		says:      []string{"spark.sql.adaptive.enabled=true"},
		job: func(l *lt.Log, faulty bool) {
			l.Query(totals(shuffled("orders", pick[int64](faulty, 1e6, 4e7))), stage(100, 400))
		},
	},
	{
		rule:      "executor-shape",
		note:      true,
		sparkOnly: true,
		app:       lt.App{Conf: map[string]string{"spark.executor.memory": "32g"}},
		says:      []string{"spark.executor.memory=8g"},
		job: func(l *lt.Log, faulty bool) {
			l.Query(lt.Scan("orders", 8e6), uniform(8, lt.Task{Millis: 60_000, PeakHeap: pick[int64](faulty, 2<<30, 24<<30)}))
		},
	},
	{
		rule: "max-result-size",
		says: []string{"1.0 GiB allowed"},
		job: failing(lt.Object{"Reason": "TaskKilled"},
			"Total size of serialized results of 6 tasks is bigger than spark.driver.maxResultSize (1024.0 MiB)"),
	},
	{
		rule:      "driver-oom",
		endless:   true,
		sparkOnly: true,
		says:      []string{"ends abruptly", "--driver-memory 4096m"},
		job: func(l *lt.Log, faulty bool) {
			l.Query(lt.Scan("orders", 8e6), uniform(8, lt.Task{Millis: 2000, Result: pick[int64](faulty, 90<<20, 4000)}))
		},
	},
	{
		rule: "executor-oom",
		name: "heap",
		says: []string{"OutOfMemoryError", "repartition(32)"},
		job: failing(lt.Exception("java.lang.OutOfMemoryError", "Java heap space"),
			"Job aborted due to stage failure: ExecutorLostFailure"),
	},
	{
		rule:      "executor-oom",
		name:      "overhead",
		sparkOnly: true,
		says:      []string{"outside the heap", "spark.executor.memoryOverhead=1024m"},
		job: failing(lt.Object{
			"Reason":      "ExecutorLostFailure",
			"Executor ID": "1",
			"Loss Reason": "Container killed by YARN for exceeding physical memory limits.",
		},
			"Job aborted due to stage failure: FetchFailed"),
	},
	{
		rule:      "executor-lost",
		note:      true,
		sparkOnly: true,
		says:      []string{"`host-1` was lost", "decommission"},
		job: func(l *lt.Log, faulty bool) {
			failing(pick(faulty, lt.Object{
				"Reason":      "ExecutorLostFailure",
				"Executor ID": "1",
				"Loss Reason": "preempted",
			}, nil), "")(l, faulty)
			l.Lose("1", pick(faulty, "preempted", "Executor killed by driver."))
		},
	},
	{
		rule:      "executor-lost",
		name:      "never replaced",
		sparkOnly: true,
		says:      []string{"fewer than the 4 cores"},
		job: func(l *lt.Log, faulty bool) {
			failing(lt.Object{"Reason": "ExecutorLostFailure", "Executor ID": "2", "Loss Reason": "preempted"}, "")(l, faulty)
			if faulty {
				l.Lose("2", "preempted")
			}
			l.Query(lt.Scan("returns", 8e6), stage(40, 5000))
		},
	},
	{
		rule: "missing-module",
		job:  inPython("ModuleNotFoundError: No module named 'shapely'"),
		says: []string{"`shapely`", "--py-files"},
	},
	{
		rule: "not-serializable",
		job:  inPython("TypeError: cannot pickle '_thread.lock' object"),
		says: []string{"_thread.lock", "inside the function"},
	},
	{
		rule: "task-failure",
		job:  inPython("ValueError: bad date"),
		says: []string{"ValueError: bad date", "/jobs/etl.py:12"},
	},
	{
		rule: "script-exit",
		says: []string{"exited with code 3"},
		job: func(l *lt.Log, faulty bool) {
			l.Query(lt.Scan("orders", 8e6), stage(8, 5000))
			l.Event("vonk.ScriptFailure", lt.Object{"exitCode": pick(faulty, 3, 0)})
		},
	},
}
