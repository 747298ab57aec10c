package shuffle

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/data/vector/vectortest"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/exectest"
	"vonk/internal/engine/run/spill"
)

func newTask(tb testing.TB, partition int) *exec.Task {
	t := exectest.NewTask(tb)
	t.Partition = partition
	tb.Cleanup(t.Close)
	return t
}

func collect(t *testing.T, in exec.Input) (rows []string) {
	t.Helper()
	err := in(func(batch *vector.Batch) error {
		rows = append(rows, vectortest.Rows(batch)...)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func read(t *testing.T, s *Store, r Range) []string {
	t.Helper()
	return collect(t, func(emit kernel.Emit) error { return s.Read(newTask(t, 0), r, emit) })
}

// randomStore has three map tasks put rows of every type in random partitions, and returns the rows of each partition too.
func randomStore(t *testing.T, pool *memory.Pool, partitions int, form vectortest.Form) (*Store, [][]string) {
	const mapTasks = 3
	random := vectortest.Rand(partitions)
	s := NewStore(pool, spill.In(t.TempDir()), vectortest.Types, mapTasks, partitions)
	t.Cleanup(s.Close)
	want := make([][]string, partitions)
	partitioner := func(batch *vector.Batch) (chosen []int32, _ error) {
		for _, row := range vectortest.Rows(batch) {
			partition := random.IntN(partitions)
			want[partition] = append(want[partition], row)
			chosen = append(chosen, int32(partition))
		}
		return chosen, nil
	}

	for mapTask, rows := range [mapTasks]int{ownBlockRows + 100, 0, 30} {
		task := newTask(t, mapTask)
		var batches []*vector.Batch
		if rows > 0 {
			batches = form.Encode(random, vectortest.RandomBatch(random, vectortest.Types, rows))
		}
		if written, err := s.Write(task, partitioner, task.InputOf(batches)); err != nil || written.Rows != int64(rows) {
			t.Fatalf("map task %d wrote %+v: %v", mapTask, written, err)
		}
	}
	return s, want
}

func checkPartitions(t *testing.T, s *Store, want [][]string) {
	t.Helper()
	var bytes int64
	for partition, rows := range want {
		if err := vectortest.Diff(read(t, s, Range{Lo: partition, Hi: partition + 1}), rows); err != nil {
			t.Errorf("partition %d: %v", partition, err)
		}
		if s.PartitionRows[partition] != int64(len(rows)) {
			t.Errorf("partition %d counts %d rows, want %d", partition, s.PartitionRows[partition], len(rows))
		}
		bytes += s.PartitionBytes[partition]
	}
	if bytes != s.Bytes {
		t.Errorf("the partitions have %d bytes, and the store %d", bytes, s.Bytes)
	}
}

func TestEachPartitionHasItsRowsInOrder(t *testing.T) {
	for _, form := range vectortest.Forms {
		for _, partitions := range []int{1, 7} {
			pool := memory.NewPool(1 << 30)
			s, want := randomStore(t, pool, partitions, form)
			checkPartitions(t, s, want)

			reserved := pool.Used()
			if freed := s.Reclaim(math.MaxInt64); freed != reserved || pool.Used() != 0 || s.OnDisk() == 0 {
				t.Errorf("%s: %d of %d bytes were freed, and %d are on disk", form, freed, reserved, s.OnDisk())
			}
			checkPartitions(t, s, want)
		}
	}
}

func TestBlocksGoStraightToDiskWithoutFreeMemory(t *testing.T) {
	pool := memory.NewPool(1)
	s, want := randomStore(t, pool, 7, vectortest.Forms[0])
	checkPartitions(t, s, want)
	if inMemory, onDisk := s.MapSize(0); inMemory != 0 || onDisk == 0 || pool.Used() != 0 {
		t.Errorf("%d bytes are in memory, %d on disk, and %d reserved", inMemory, onDisk, pool.Used())
	}
}

func TestSharesDivideARangeEvenly(t *testing.T) {
	s, _ := randomStore(t, memory.NewPool(1<<30), 7, vectortest.Forms[0])
	want := read(t, s, Range{Lo: 2, Hi: 5})
	for _, shares := range []int{1, 2, 13} {
		var got []string
		for share := range shares {
			rows := read(t, s, Range{Lo: 2, Hi: 5, Share: share, Shares: shares})
			if surplus := len(rows) - len(want)/shares; surplus < 0 || surplus > 1 {
				t.Errorf("share %d of %d has %d of %d rows", share, shares, len(rows), len(want))
			}
			got = append(got, rows...)
		}
		if err := vectortest.Diff(got, want); err != nil {
			t.Errorf("in %d shares: %v", shares, err)
		}
	}
}

func TestConcatAndReadMapGiveAllRows(t *testing.T) {
	for _, poolBytes := range []int64{1, 1 << 30} {
		s, want := randomStore(t, memory.NewPool(poolBytes), 1, vectortest.Forms[0])
		var byMapTask []string
		for mapTask := range s.MapTasks() {
			byMapTask = append(byMapTask, collect(t, func(emit kernel.Emit) error { return s.ReadMap(newTask(t, 0), mapTask, emit) })...)
		}
		all, err := s.Concat(t.Context())
		if err != nil || !slices.Equal(vectortest.Rows(all), want[0]) || !slices.Equal(byMapTask, want[0]) {
			t.Errorf("with a pool of %d bytes, the rows differ: %v", poolBytes, err)
		}

		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := s.Concat(ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("once cancelled, Concat gave %v", err)
		}
	}
}

func TestTheSpaceFreesTheNewestStoreFirst(t *testing.T) {
	pool := memory.NewPool(1 << 30)
	var space Space
	var stores []*Store
	for range 2 {
		s := NewStore(pool, spill.In(t.TempDir()), []*types.Type{types.Long}, 1, 1)
		task := newTask(t, 0)
		if _, err := s.Write(task, nil, task.InputOf([]*vector.Batch{longs(0, 10)})); err != nil {
			t.Fatal(err)
		}
		space.Add(s)
		stores = append(stores, s)
	}
	if space.Reclaim(1) == 0 || stores[0].OnDisk() > 0 || stores[1].OnDisk() == 0 {
		t.Errorf("the older store has %d bytes on disk, and the newer %d", stores[0].OnDisk(), stores[1].OnDisk())
	}
	for _, s := range stores {
		space.Close(s)
	}
	if pool.Used() != 0 {
		t.Errorf("%d bytes are still reserved", pool.Used())
	}
}

// longs returns a batch with one column, which counts from lo up to hi.
func longs(lo, hi int) *vector.Batch {
	values := make([]int64, hi-lo)
	for i := range values {
		values[i] = int64(lo + i)
	}
	return vectortest.BatchOf(vector.Of(types.Long, values))
}
