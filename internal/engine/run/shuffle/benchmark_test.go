package shuffle

import (
	"fmt"
	"math"
	"testing"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/data/vector/vectortest"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec/exectest"
	"vonk/internal/engine/run/spill"
)

// benchmarkRows fill several blocks.
const benchmarkRows = 1 << 19

// benchmarkInput returns rows of a distinct key, a number and a short string.
func benchmarkInput() *vector.Batch {
	payload := vectortest.RandomBatch(vectortest.Rand(1), []*types.Type{types.Double, types.String}, benchmarkRows)
	return vectortest.BatchOf(longs(0, benchmarkRows).Cols[0], payload.Cols[0], payload.Cols[1])
}

func hashedStore(b *testing.B, disk spill.Disk, rows *vector.Batch, partitions int) *Store {
	p, columns := byFirstColumn(ByHash, types.Long, partitions)
	task := exectest.NewTask(b)
	defer task.Close()
	s := NewStore(memory.NewPool(1<<30), disk, vectortest.TypesOf(rows), 1, partitions)
	if _, err := s.Write(task, p.Partitioner(task, columns, p.NewSample()), task.InputOf([]*vector.Batch{rows})); err != nil {
		b.Fatal(err)
	}
	return s
}

func reportPerRow(b *testing.B, rows int) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
}

func BenchmarkPartitioner(b *testing.B) {
	const count = 200
	rows := longs(0, vector.BatchSize)
	task := newTask(b, 0)
	hashed, columns := byFirstColumn(ByHash, types.Long, count)
	murmur3 := hashed
	murmur3.Murmur3 = true
	ranged := Partitioning{Scheme: ByRange, Keys: plan.Ascending(plan.Refs(columns)), Count: count}
	sample := ranged.NewSample()
	sample.Add(nil, 0, 0, rows)

	for _, c := range []struct {
		name        string
		partitioner Partitioner
	}{
		{"hash", hashed.Partitioner(task, columns, hashed.NewSample())},
		{"murmur3", murmur3.Partitioner(task, columns, murmur3.NewSample())},
		{"range", ranged.RangePartitioner(task, columns, sample.Bounds(ranged.Keys, count))},
		{"roundRobin", Partitioning{Scheme: RoundRobin, Count: count}.Partitioner(task, columns, nil)},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				mark := task.Arena.Mark()
				if _, err := c.partitioner(rows); err != nil {
					b.Fatal(err)
				}
				task.Arena.Release(mark)
			}
			reportPerRow(b, rows.Len)
		})
	}
}

// BenchmarkWrite checks blockRows and blockBytes.
func BenchmarkWrite(b *testing.B) {
	rows := benchmarkInput()
	disk := spill.In(b.TempDir())
	for _, partitions := range []int{1, 200, 2000} {
		b.Run(fmt.Sprint("partitions=", partitions), func(b *testing.B) {
			for b.Loop() {
				hashedStore(b, disk, rows, partitions).Close()
			}
			reportPerRow(b, rows.Len)
		})
	}
}

// BenchmarkRead reads the partitions one by one. On disk it checks pieceBytes.
func BenchmarkRead(b *testing.B) {
	const partitions = 200
	s := hashedStore(b, spill.In(b.TempDir()), benchmarkInput(), partitions)
	defer s.Close()
	readAll := func(b *testing.B) {
		task := newTask(b, 0)
		for b.Loop() {
			for partition := range partitions {
				if err := s.Read(task, Range{Lo: partition, Hi: partition + 1}, func(*vector.Batch) error { return nil }); err != nil {
					b.Fatal(err)
				}
			}
		}
		reportPerRow(b, benchmarkRows)
	}
	b.Run("memory", readAll)
	s.Reclaim(math.MaxInt64)
	b.Run("disk", readAll)
}
