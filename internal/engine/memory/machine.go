package memory

import (
	"runtime/debug"
	"sync/atomic"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"vonk/internal/engine/sparkerr"
)

// assumedMachineBytes stands in for the machine's memory where that cannot be read.
const assumedMachineBytes = 4 << 30

// Default returns the bound on the process when the user sets none: three quarters of the machine's memory, or of
// its cgroup's. The rest is for the script and its Python workers.
func Default() int64 {
	bytes, err := memlimit.FromSystem()
	if err != nil {
		bytes = assumedMachineBytes
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		bytes = min(bytes, limit)
	}
	return int64(bytes / 4 * 3)
}

const (
	// maxBallast keeps a small heap from being collected every few batches. A small bound gets a quarter of its size.
	maxBallast = 192 << 20
	// garbagePercent is how far garbage may grow, relative to the live data and the ballast. It is below Go's default
	// because vectors hold no pointers, so a collection costs little however large they are.
	garbagePercent = 50
	// heapPercent of the bound is for Go's heap. The rest is for what the collector does not count, such as the code.
	heapPercent = 95
)

// ballast is never touched, so it takes no physical memory.
var ballast atomic.Pointer[[]byte]

// bound is that of the process, or 0 for none.
var bound atomic.Int64

// Bound makes Go's collector keep the process within a size. It is safe for concurrent use.
func Bound(bytes int64) {
	bound.Store(bytes)
	untouched := make([]byte, min(bytes/4, maxBallast))
	ballast.Store(&untouched)
	debug.SetGCPercent(garbagePercent)
	debug.SetMemoryLimit(bytes/100*heapPercent + int64(len(untouched)))
}

// CheckValue refuses a function's result, before it is made, if it alone would take over half of the bound.
func CheckValue(bytes int64) error {
	if limit := bound.Load() / 2; limit > 0 && bytes > limit {
		return sparkerr.Spark.New("UNABLE_TO_ACQUIRE_MEMORY",
			"Unable to acquire memory: one value, or the values of one batch, would take over %d MiB, "+
				"which is half of the engine's memory. Raise --memory, or lower spark.vonk.batchSize.", limit>>20)
	}
	return nil
}
