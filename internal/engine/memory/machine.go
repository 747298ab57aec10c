package memory

import (
	"runtime/debug"
	"sync/atomic"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"vonk/internal/engine/sparkerr"
)

// Default returns the bound on the process when the user sets none: most of the machine's memory, or of
// its cgroup's. The rest is for the script and its Python workers.
func Default() int64 {
	bytes, err := memlimit.FromSystem()
	if err != nil {
		bytes = 4 << 30
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		bytes = min(bytes, limit)
	}
	return int64(bytes / 4 * 3)
}

// ballast is never touched, so it takes no memory. It keeps a small heap from being collected every
// few batches.
var ballast []byte

// Bound has Go's collector keep the process within a size. Far from that, garbage may grow to half of
// the live data and the ballast: vectors hold no pointers, so a collection costs little however large they are.
func Bound(bytes int64) {
	bound.Store(bytes)
	ballast = make([]byte, min(bytes/4, 192<<20))
	debug.SetGCPercent(50)
	// The rest is for what the collector does not count, such as the program's own code.
	debug.SetMemoryLimit(bytes/100*95 + int64(len(ballast)))
}

// bound is that of the process, or 0 for none.
var bound atomic.Int64

// CheckValue refuses, before it is made, a result of a function that would by itself break the bound.
func CheckValue(bytes int64) error {
	if limit := bound.Load(); limit > 0 && bytes > limit/2 {
		return sparkerr.Spark.New("UNABLE_TO_ACQUIRE_MEMORY", "A value, or the values of one batch, would take over %d MiB, "+
			"which is half of the engine's memory. Raise --memory, or lower spark.vonk.batchSize.", limit>>21)
	}
	return nil
}
