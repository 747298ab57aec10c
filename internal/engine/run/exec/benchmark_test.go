package exec_test

import (
	"fmt"
	"testing"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/data/vector/vectortest"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec/exectest"
	"vonk/internal/engine/run/exec/join"
	"vonk/internal/engine/run/exec/keytable"
)

// The comment on a tuned number names the benchmark that checks it. To compare two values of one:
//
//	go test ./internal/engine/run/exec -run '^$' -bench 'Aggregate/partial' -count 10 | benchstat -

const benchmarkRows = 1 << 19

// facts is made once, by the first benchmark that needs it.
var facts exectest.Table

// benchmarkTables returns the table f, with benchmarkRows rows, and its first eighth as d. Their columns are:
//
//	id      0, 1, 2, ...
//	few     one of 50 integers
//	many    a random id of d, or in half of the rows a greater one
//	sparse  many, spread over all 64 bits
//	price   a decimal
//	flag    one of 5 strings, in a dictionary
//	name    many, as a string
func benchmarkTables(b *testing.B) map[string]exectest.Table {
	if facts.Rows == nil {
		facts.Schema = exectest.Schema(b, "id BIGINT, few INT, many BIGINT, sparse BIGINT, price DECIMAL(12, 2), flag STRING, name STRING")
		facts.Rows = factRows(facts.Schema)
	}
	return map[string]exectest.Table{
		"f": facts,
		"d": {Schema: facts.Schema, Rows: facts.Rows.Slice(nil, 0, benchmarkRows/8).Clone()},
	}
}

func factRows(schema *types.Type) *vector.Batch {
	const flagColumn = 5
	r := vectortest.Rand(1)
	flags := vector.FromValues(types.String, "AIR", "MAIL", "RAIL", "SHIP", "TRUCK")
	flags.Stable = true
	flagIndex := make([]int32, benchmarkRows)
	rows := vector.NewBatch(nil, schema.Children(), benchmarkRows)
	for id := range int64(benchmarkRows) {
		many := r.Int64N(benchmarkRows / 4)
		sparse := int64(vector.Mix(0, uint64(many)))
		price := decimal.FromInt64(r.Int64N(10_000_000))
		for col, value := range []any{id, r.Int32N(50), many, sparse, price, nil, fmt.Sprintf("Customer#%09d", many)} {
			rows.Cols[col].AppendValue(value)
		}
		flagIndex[id] = r.Int32N(int32(flags.Len))
	}
	rows.Len = benchmarkRows
	rows.Cols[flagColumn] = flags.Select(nil, flagIndex)
	return rows
}

// workload is a query over benchmarkTables.
type workload struct {
	name, query string
	operator    operator // nil for the usual one
	poolBytes   int64    // 0 for ample memory
	cores       int      // 0 for one
}

// benchmark runs the topmost N of each workload's plan, and flattens what it emits, as the next operator would.
func benchmark[N plan.Node](b *testing.B, workloads ...workload) {
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			root := exectest.Find[N](b, exectest.Bind(b, w.query, benchmarkTables(b)))
			op := w.operator
			if op == nil {
				op = (*runner).run
			}
			task := exectest.NewTask(b)
			task.Cores = max(w.cores, 1)
			if w.poolBytes > 0 {
				task.Pool = memory.NewPool(w.poolBytes)
			}
			for b.Loop() {
				err := op(&runner{task: task}, root, func(batch *vector.Batch) error {
					batch.Cols[len(batch.Cols)-1].Flat(task.Arena)
					return nil
				})
				task.Close()
				if err != nil {
					b.Fatal(err)
				}
			}
			reportPerRow(b)
		})
	}
}

func reportPerRow(b *testing.B) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/benchmarkRows, "ns/row")
}

func BenchmarkFilterProject(b *testing.B) {
	benchmark[*plan.Project](b,
		workload{name: "arithmetic", query: "SELECT price * (1 - price) + many FROM f WHERE few < 25 AND many > 1000"},
		workload{name: "case", query: "SELECT CASE WHEN few < 10 THEN id WHEN few < 30 OR many < 9 THEN many ELSE 0 END FROM f"},
		workload{name: "dictionary", query: "SELECT lower(flag) FROM f WHERE flag LIKE '%AI%'"},
	)
}

func BenchmarkAggregate(b *testing.B) {
	groupBy := func(keys string) string { return "SELECT count(*), sum(price) FROM f GROUP BY " + keys }
	benchmark[*plan.Aggregate](b,
		workload{name: "few groups", query: groupBy("flag, few")},
		workload{name: "many groups", query: groupBy("sparse")},
		workload{name: "partial/repeated keys", query: groupBy("many"), operator: twoPhaseAggregate},
		workload{name: "partial/distinct keys", query: groupBy("id, few"), operator: twoPhaseAggregate},
		workload{name: "spilling", query: groupBy("name"), poolBytes: 12 << 20},
	)
}

func BenchmarkKeyTable(b *testing.B) {
	for _, method := range []struct{ name, keys string }{
		{"direct", "many"}, {"integers", "sparse"}, {"codes", "flag, few"}, {"general", "name"}, {"verified dictionary", "flag, many"},
	} {
		b.Run(method.name, func(b *testing.B) {
			node := exectest.Find[*plan.Project](b, exectest.Bind(b, "SELECT "+method.keys+" FROM f", benchmarkTables(b)))
			task := exectest.NewTask(b)
			defer task.Close()
			for b.Loop() {
				table := keytable.New(plan.TypesOf(node.Output()))
				for _, step := range []func(*vector.Arena, *vector.Batch) []int32{table.Insert, table.Find} {
					err := (&runner{task: task}).run(node, func(keys *vector.Batch) error {
						step(task.Arena, keys)
						return nil
					})
					if err != nil {
						b.Fatal(err)
					}
				}
			}
			reportPerRow(b)
		})
	}
}

func joinOn(condition string) string { return "SELECT * FROM f JOIN d ON " + condition }

// buildOnly builds the table of a join's left side.
func buildOnly(r *runner, root plan.Node, _ kernel.Emit) error {
	node := root.(*plan.Join)
	_, err := join.Build(r.task.Context, joinSpec(node, true), node.Left.(*plan.Values).Rows)
	return err
}

func BenchmarkJoinBuild(b *testing.B) {
	benchmark[*plan.Join](b,
		workload{name: "dense", query: joinOn("f.id = d.id"), operator: buildOnly},
		workload{name: "dense with repeated keys", query: joinOn("f.many = d.many"), operator: buildOnly},
		workload{name: "hashed", query: joinOn("f.sparse = d.sparse"), operator: buildOnly},
	)
}

func BenchmarkJoinProbe(b *testing.B) {
	broadcast := broadcastJoin(false)
	benchmark[*plan.Join](b,
		workload{name: "dense", query: joinOn("f.many = d.id"), operator: broadcast},
		workload{name: "dense with gaps", query: joinOn("f.many * 200 = d.id * 200"), operator: broadcast},
		workload{name: "hashed", query: joinOn("f.sparse = d.sparse"), operator: broadcast},
		workload{name: "strings", query: joinOn("f.name = d.name"), operator: broadcast},
		workload{name: "outer", query: "SELECT * FROM f LEFT JOIN d ON f.many = d.id AND f.few < d.few", operator: broadcast},
		workload{name: "semi", query: "SELECT * FROM f LEFT SEMI JOIN d ON f.many = d.id", operator: broadcast},
		workload{name: "range", query: joinOn("f.id BETWEEN d.id * 8 AND d.id * 8 + 3"), operator: broadcast},
		workload{name: "spilling", query: joinOn("f.sparse = d.sparse"), operator: shuffledHashJoin(false), poolBytes: 6 << 20},
		workload{name: "sort-merge", query: joinOn("f.many = d.id"), operator: sortMergeJoin},
	)
}

// BenchmarkJoinFilter times what a scan pays to drop the rows that a join would drop.
func BenchmarkJoinFilter(b *testing.B) {
	filter := func(r *runner, root plan.Node, _ kernel.Emit) error {
		node := root.(*plan.Join)
		spec := joinSpec(node, false)
		table, err := join.Build(r.task.Context, spec, node.Right.(*plan.Values).Rows)
		if err != nil {
			return err
		}
		keys := &plan.Project{Child: node.Left, Items: []plan.Item{plan.Define("key", spec.Left.Keys[0])}}
		return r.run(keys, func(batch *vector.Batch) error {
			table.Filter(0).Select(r.task.Arena, batch.Cols[0])
			return nil
		})
	}
	benchmark[*plan.Join](b,
		workload{name: "dense", query: joinOn("f.many = d.id"), operator: filter},
		workload{name: "bloom", query: joinOn("f.sparse = d.sparse"), operator: filter},
	)
}

func BenchmarkSort(b *testing.B) {
	orderBy := func(keys string) string { return "SELECT * FROM f ORDER BY " + keys }
	benchmark[*plan.Sort](b,
		workload{name: "integers", query: orderBy("sparse")},
		workload{name: "strings", query: orderBy("name")},
		workload{name: "several keys", query: orderBy("flag, few DESC, price")},
		workload{name: "parallel", query: orderBy("sparse"), cores: 4},
		workload{name: "spilling", query: orderBy("sparse"), poolBytes: 24 << 20},
	)
}

func BenchmarkTopK(b *testing.B) {
	benchmark[*plan.Limit](b,
		workload{name: "100", query: "SELECT * FROM f ORDER BY price DESC, id LIMIT 100", operator: topK},
		workload{name: "20000", query: "SELECT * FROM f ORDER BY price DESC, id LIMIT 20000", operator: topK},
	)
}

func BenchmarkWindow(b *testing.B) {
	// The rows are in the order of id already, so that little of the time is the sort's.
	over := func(call, frame string) string {
		return "SELECT " + call + " OVER (PARTITION BY id DIV 5000 ORDER BY id " + frame + ") FROM (SELECT id, price FROM f)"
	}
	benchmark[*plan.Window](b,
		workload{name: "rank", query: over("rank()", "")},
		workload{name: "lag", query: over("lag(price)", "")},
		workload{name: "running sum", query: over("sum(price)", "")},
		workload{name: "narrow frames", query: over("max(price)", "ROWS 40 PRECEDING")},
		workload{name: "wide frames", query: over("max(price)", "ROWS 1000 PRECEDING")},
	)
}

func BenchmarkGroupLimit(b *testing.B) {
	limit := func(r *runner, root plan.Node, emit kernel.Emit) error {
		node := root.(*plan.Window)
		return r.run(&plan.GroupLimit{Child: node.Child, PartitionBy: node.PartitionBy, OrderBy: node.OrderBy, Count: 10}, emit)
	}
	benchmark[*plan.Window](b,
		workload{name: "few groups", query: "SELECT rank() OVER (PARTITION BY few ORDER BY price) FROM f", operator: limit},
		workload{name: "many groups", query: "SELECT rank() OVER (PARTITION BY many ORDER BY price) FROM f", operator: limit},
	)
}
