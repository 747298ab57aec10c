package memory

import (
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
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
	ballast = make([]byte, min(bytes/4, 192<<20))
	debug.SetGCPercent(50)
	// The rest is for what the collector does not count, such as the program's own code.
	debug.SetMemoryLimit(bytes/100*95 + int64(len(ballast)))
}
