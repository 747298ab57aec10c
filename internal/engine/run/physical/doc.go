// Package physical decides how a logical plan runs: which joins, which exchanges, how many partitions.
//
//	logical plan ─▶ Query.Plan ─▶ Ready exchanges ─▶ Stage ─▶ (the scheduler runs it) ─▶ Query.Finish ─┐
//	                    ▲──────────────────────────────────────────────────────────────────────────────┘
//
// The whole plan is made again after each stage, with every finished exchange as a leaf whose true size is known.
// That is all there is to adaptive execution.
//
// Vocabulary:
//
//   - A Node is an operator. Its Kind says what it is, and its name is only for display. Opening it gives a pipeline:
//     the code that pushes the rows of one partition through the node and those below it.
//   - An Exchange stores the rows of a node for later stages. It is a shuffle if it moves rows between partitions, and
//     otherwise a broadcast. A reader is one use of it; a reused exchange has several.
//   - A Stage is the nodes between exchanges. It runs as one task for each partition.
//   - A stage has up to three phases. Before the tasks, the tables of its broadcast joins are built. Then come the tasks.
//     After them come the tasks that give the tail of an outer join: the rows of its table that nothing has matched.
//   - A node's distribution is what is known of which rows share a partition. It is how an exchange is saved.
//   - A shuffle group is the shuffles that one stage reads side by side. Their partitions are merged and split together.
//   - A segment is a few of the partitions that were merged for one task, small enough to be hashed or sorted within the
//     processor's cache. The segments of a task share no key.
//   - The build side of a join is the one that becomes a hash table, and the probe side is the other.
//   - A key filter carries the keys of a broadcast table down to the scans of the probe side.
package physical
