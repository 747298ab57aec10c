package memory

import (
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"vonk/internal/engine/sparkerr"
)

func TestResizeKeepsToTheShareAndThePool(t *testing.T) {
	pool := NewPool(100)
	first, second := pool.Reserve(60), pool.Reserve(60)
	steps := []struct {
		reservation *Reservation
		size        int64
		granted     bool
		used        int64
	}{
		{first, 61, false, 0},
		{first, 60, true, 60},
		{second, 41, false, 60},
		{second, 40, true, 100},
		{first, 10, true, 50},
		{second, 60, true, 70},
	}
	for i, step := range steps {
		if granted := step.reservation.Resize(step.size); granted != step.granted || pool.Used() != step.used {
			t.Fatalf("step %d: granted is %t with %d bytes used, want %t with %d", i, granted, pool.Used(), step.granted, step.used)
		}
	}
	first.Release()
	if first.Size() != 0 || first.Peak() != 60 || pool.Used() != 60 {
		t.Errorf("after Release the size is %d, the peak %d, and %d bytes are used", first.Size(), first.Peak(), pool.Used())
	}
}

func TestReclaimersAreAskedInOrderAndOnlyForWhatIsMissing(t *testing.T) {
	pool := NewPool(100)
	var asked []int64
	for range 2 {
		cached := pool.Reserve(0)
		if !cached.ResizeIfFree(50) {
			t.Fatal("free memory was refused")
		}
		pool.OnPressure(func(bytes int64) int64 {
			freed := min(bytes, cached.Size())
			asked = append(asked, bytes)
			cached.Resize(cached.Size() - freed)
			return freed
		})
	}
	if pool.Reserve(0).ResizeIfFree(1) || len(asked) > 0 {
		t.Error("ResizeIfFree took memory from a reclaimer")
	}
	if granted := pool.Reserve(100).Resize(70); !granted || !slices.Equal(asked, []int64{70, 20, 20}) || pool.Used() != 100 {
		t.Errorf("granted is %t after the requests %v, with %d bytes used", granted, asked, pool.Used())
	}
}

func TestRequireOverdrawsButNotByMoreThanThePool(t *testing.T) {
	pool := NewPool(100)
	spillable, fixed := pool.Reserve(100), pool.Reserve(10)
	spillable.Resize(80)
	if err := fixed.Require(100, "A table"); err != nil || pool.Used() != 180 {
		t.Fatalf("got %v with %d bytes used", err, pool.Used())
	}
	if spillable.Resize(81) || !spillable.Resize(79) {
		t.Error("in an overdrawn pool a reservation must be able to shrink, and not to grow")
	}
	if err := fixed.Require(101, "A table"); sparkerr.Condition(err) != "UNABLE_TO_ACQUIRE_MEMORY" || fixed.Size() != 100 {
		t.Errorf("got %v, and a size of %d", err, fixed.Size())
	}
}

func TestNilReservationGrantsEverything(t *testing.T) {
	var r *Reservation
	if !r.Resize(1<<60) || r.Require(1<<60, "A table") != nil || r.Size() != 0 {
		t.Error("a nil reservation refused or counted memory")
	}
}

func TestConcurrentOwnersNeverExceedThePool(t *testing.T) {
	pool := NewPool(1000)
	var owners sync.WaitGroup
	for seed := range uint64(8) {
		owners.Go(func() {
			r := rand.New(rand.NewPCG(seed, 0))
			reservation := pool.Reserve(400)
			defer reservation.Release()
			for range 2000 {
				reservation.Resize(r.Int64N(500))
				if used := pool.Used(); used > pool.Limit() || reservation.Size() > 400 {
					t.Errorf("%d bytes are used, %d of them by one owner", used, reservation.Size())
					return
				}
			}
		})
	}
	owners.Wait()
	if pool.Used() != 0 {
		t.Errorf("%d bytes are used after every owner has released its own", pool.Used())
	}
}
