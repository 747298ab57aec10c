package shuffle

import (
	"math"
	"slices"
	"testing"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/data/vector/vectortest"
	"vonk/internal/engine/plan"
)

// byFirstColumn returns a partitioning whose key is the one column of its rows, and that column.
func byFirstColumn(scheme Scheme, key *types.Type, count int) (Partitioning, []*plan.Column) {
	columns := []*plan.Column{plan.NewColumn("key", key, true)}
	return Partitioning{Scheme: scheme, Keys: plan.Ascending(plan.Refs(columns)), Count: count}, columns
}

func partitionsOf(t *testing.T, partitioner Partitioner, batches ...*vector.Batch) (all []int32) {
	t.Helper()
	for _, batch := range batches {
		partitions, err := partitioner(batch)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, partitions...)
	}
	return all
}

// checkEven fails unless each partition has its share of the rows, give or take a fraction of that.
func checkEven(t *testing.T, partitions []int32, count int, tolerance float64) {
	t.Helper()
	rows := make([]float64, count)
	for _, partition := range partitions {
		rows[partition]++
	}
	share := float64(len(partitions)) / float64(count)
	if slices.Min(rows) < share*(1-tolerance) || slices.Max(rows) > share*(1+tolerance) {
		t.Errorf("the partitions have %v rows", rows)
	}
}

func TestMurmur3PlacesRowsAsSparkDoes(t *testing.T) {
	p, columns := byFirstColumn(ByHash, types.Long, 7)
	p.Murmur3 = true
	want := []int32{4, 5, 5, 5, 4, 4, 6, 0, 5, 1, 4, 4} // Spark's spark_partition_id() for range(12).repartition(7, "id")
	if got := partitionsOf(t, p.Partitioner(newTask(t, 0), columns, nil), longs(0, 12)); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEqualKeysShareAPartitionInEveryForm(t *testing.T) {
	random := vectortest.Rand(1)
	for _, key := range vectortest.Types {
		for _, murmur3 := range []bool{false, true} {
			p, columns := byFirstColumn(ByHash, key, 11)
			p.Murmur3 = murmur3
			batch := vectortest.RandomBatch(random, []*types.Type{key}, 100)
			rows := vectortest.Rows(batch)
			placed := map[string]int32{}
			for mapTask, form := range vectortest.Forms {
				partitioner := p.Partitioner(newTask(t, mapTask), columns, p.NewSample())
				for row, partition := range partitionsOf(t, partitioner, form.Encode(random, batch)...) {
					if before, seen := placed[rows[row]]; (seen && before != partition) || partition < 0 || partition >= 11 {
						t.Fatalf("%s, %s: %s is in the partitions %d and %d", key, form, rows[row], before, partition)
					}
					placed[rows[row]] = partition
				}
			}
		}
	}
}

func TestTheFastHashSpreadsConsecutiveKeys(t *testing.T) {
	p, columns := byFirstColumn(ByHash, types.Long, 8)
	checkEven(t, partitionsOf(t, p.Partitioner(newTask(t, 0), columns, nil), longs(0, 8000)), p.Count, 0.15)
}

func TestRoundRobinGoesOnFromBatchToBatch(t *testing.T) {
	p := Partitioning{Scheme: RoundRobin, Count: 4}
	checkEven(t, partitionsOf(t, p.Partitioner(newTask(t, 0), nil, nil), longs(0, 3), longs(0, 3), longs(0, 2)), p.Count, 0)
}

func TestAnIDWrapsAroundAndNULLIsZero(t *testing.T) {
	p, columns := byFirstColumn(ByID, types.Int, 3)
	ids := vectortest.BatchOf(vector.Of(types.Int, []int32{0, 2, 4, -1, math.MinInt32}))
	null := vectortest.BatchOf(vector.Const(types.Int, nil, 1))
	if got := partitionsOf(t, p.Partitioner(newTask(t, 0), columns, nil), ids, null); !slices.Equal(got, []int32{0, 2, 1, 2, 1, 0}) {
		t.Errorf("got %v", got)
	}
}

func TestRangesAreOrderedAndEven(t *testing.T) {
	p, columns := byFirstColumn(ByRange, types.Long, 5)
	rows := longs(0, 10*SampleRows)
	sample := p.NewSample()
	if first := partitionsOf(t, p.Partitioner(newTask(t, 0), columns, sample), rows); first != nil {
		t.Fatal("the first pass divides the rows")
	}
	partitions := partitionsOf(t, p.RangePartitioner(newTask(t, 0), columns, sample.Bounds(p.Keys, p.Count)), rows)
	if !slices.IsSorted(partitions) {
		t.Error("ascending keys are not in ascending partitions")
	}
	checkEven(t, partitions, p.Count, 0.05)
}

func TestASampleIsTheSameWhicheverTaskRunsFirst(t *testing.T) {
	sampled := func(mapTasks ...int) []string {
		sample := newSample([]*types.Type{types.Long}, 50)
		for _, mapTask := range mapTasks {
			for seen := 0; seen < 1000; seen += 100 {
				sample.Add(nil, mapTask, uint64(seen), longs(1000*mapTask+seen, 1000*mapTask+seen+100))
			}
		}
		return slices.Sorted(slices.Values(vectortest.Rows(sample.keys)))
	}
	if x, y := sampled(0, 1, 2), sampled(2, 0, 1); !slices.Equal(x, y) || len(x) > 50 || len(x) < 20 {
		t.Errorf("the samples are %v and %v", x, y)
	}
}

func TestASampleFindsAHeavyKeyThatHasAPeriod(t *testing.T) {
	rows := longs(0, 32*SampleRows)
	values := vector.Values[int64](rows.Cols[0])
	for row := 0; row < len(values); row += 4 {
		values[row] = -1
	}
	sample := newSample([]*types.Type{types.Long}, SampleRows)
	sample.Add(nil, 0, 0, rows)
	if keys, shares := sample.Heaviest(0.05); len(shares) != 1 || keys.Cols[0].Int(0) != -1 || math.Abs(shares[0]-0.25) > 0.03 {
		t.Errorf("got %v with the shares %v, want -1 with a quarter", vectortest.Rows(keys), shares)
	}
}
