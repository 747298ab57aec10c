package files

import (
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/vector"
)

func bucketsOf(*vector.Arena, *vector.Batch, int) []int32 {
	panic(sparkerr.Unsupported("writing buckets"))
}
