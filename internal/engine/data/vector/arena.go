package vector

import (
	"unsafe"

	"vonk/internal/invariants"
)

const (
	// arenaPage fits the temporaries of a typical pipeline in the second-level cache. BenchmarkFilterProject in run/exec checks it.
	arenaPage = 512 << 10
	// cacheLine is the alignment of each allocation.
	cacheLine = 64
)

// Arena hands out memory that lives for one batch, so that a pipeline works in the same few cached
// pages and leaves the collector nothing to do. It is a stack: whoever loops over batches takes a
// Mark before and Releases it after each. A nil *Arena allocates on the heap.
//
//	mark := a.Mark()       page 0, used 0
//	Alloc[int32](a, 10)    page 0, used 64
//	Alloc[byte](a, 512Ki)  page 1, used 512Ki: it did not fit in page 0
//	a.Release(mark)        page 0, used 0; both pages are kept for the next batch
type Arena struct {
	pages [][]byte
	top   Mark
}

// Mark is a height of an arena's stack.
type Mark struct{ page, used int }

// Mark returns the current height.
func (a *Arena) Mark() Mark {
	if a == nil {
		return Mark{}
	}
	return a.top
}

// Release frees all that was allocated since the mark was taken.
func (a *Arena) Release(mark Mark) {
	if a == nil {
		return
	}
	if invariants.Enabled {
		a.poisonFrom(mark)
	}
	a.top = mark
}

// poisonFrom overwrites all that was allocated since a mark, so that a vector that outlives its batch gives nonsense
// at once instead of plausible values.
func (a *Arena) poisonFrom(mark Mark) {
	for page := mark.page; page <= a.top.page && page < len(a.pages); page++ {
		lo, hi := 0, arenaPage
		if page == mark.page {
			lo = mark.used
		}
		if page == a.top.page {
			hi = a.top.used
		}
		poison(a.pages[page][lo:max(lo, hi)])
	}
}

// junk makes a negative index, a span that is out of bounds, an invalid boolean, and text that is not UTF-8.
const junk = 0xdb

func poison(memory []byte) {
	if len(memory) == 0 {
		return
	}
	memory[0] = junk
	for filled := 1; filled < len(memory); filled *= 2 {
		copy(memory[filled:], memory[:filled])
	}
}

func (a *Arena) alloc(size int) []byte {
	if a == nil || size > arenaPage {
		// As words, because a small byte slice need not be aligned.
		return BytesOf(make([]uint64, (size+7)/8))[:size]
	}
	if a.top.used+size > arenaPage {
		a.top = Mark{page: a.top.page + 1}
	}
	if a.top.page == len(a.pages) {
		a.pages = append(a.pages, make([]byte, arenaPage))
	}
	start := a.top.used
	a.top.used = (start + size + cacheLine - 1) &^ (cacheLine - 1)
	memory := a.pages[a.top.page][start : start+size : start+size]
	if invariants.Enabled {
		poison(memory) // a new page is zeroed, which nobody may rely on
	}
	return memory
}

// Alloc returns n values of arbitrary content.
func Alloc[T Fixed](a *Arena, n int) []T {
	if n == 0 {
		return []T{}
	}
	var zero T
	return Cast[T](a.alloc(n * int(unsafe.Sizeof(zero))))
}

// Zeroed returns n zero values.
func Zeroed[T Fixed](a *Arena, n int) []T {
	values := Alloc[T](a, n)
	if a != nil {
		clear(values)
	}
	return values
}

// Sequence returns lo, lo+1, ... hi-1.
func Sequence(a *Arena, lo, hi int) []int32 {
	rows := Alloc[int32](a, hi-lo)
	for i := range rows {
		rows[i] = int32(lo + i)
	}
	return rows
}
