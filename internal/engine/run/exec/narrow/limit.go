package narrow

import (
	"errors"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/run/exec"
)

// Limit skips offset rows and then keeps count, or all if count is negative. It stops its input
// as soon as it has them.
func Limit(a *vector.Arena, offset, count int64, in exec.Input, emit kernel.Emit) error {
	if count == 0 {
		return nil
	}
	// Each call has its own error, so that a limit further down does not mistake it for its own.
	enough := errors.New("enough rows")
	err := in(func(batch *vector.Batch) error {
		lo := min(offset, int64(batch.Len))
		hi := int64(batch.Len)
		offset -= lo
		if count >= 0 {
			hi = min(hi, lo+count)
			count -= hi - lo
		}
		if lo < hi {
			if err := emit(batch.Slice(a, int(lo), int(hi))); err != nil {
				return err
			}
		}
		if count == 0 {
			return enough
		}
		return nil
	})
	if errors.Is(err, enough) {
		return nil
	}
	return err
}

// Tail keeps the last count rows.
func Tail(t *exec.Task, count int64, in exec.Input, emit kernel.Emit) error {
	var kept []*vector.Batch
	var rows, bytes int64
	memory := t.Reserve()
	err := in(func(batch *vector.Batch) error {
		batch = batch.Clone()
		kept = append(kept, batch)
		rows += int64(batch.Len)
		bytes += batch.Size()
		for len(kept) > 0 && rows-int64(kept[0].Len) >= count {
			rows -= int64(kept[0].Len)
			bytes -= kept[0].Size()
			kept[0] = nil // so that it can be collected
			kept = kept[1:]
		}
		return memory.Require(bytes, "Keeping the last rows for tail()")
	})
	if err != nil {
		return err
	}
	return Limit(nil, max(rows-count, 0), -1, t.InputOf(kept), emit)
}
