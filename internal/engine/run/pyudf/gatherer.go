package pyudf

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
)

// gatherer gathers rows into batches of the size that Spark gives a vectorized function.
type gatherer struct {
	rowLimit  int
	byteLimit int64
	pending   *vector.Batch
	send      kernel.Emit
}

func (f *function) newGatherer(send kernel.Emit) *gatherer {
	pending := vector.NewBatch(nil, f.inputs[0].Children(), 0)
	return &gatherer{rowLimit: f.maxRows, byteLimit: f.maxBytes, pending: pending, send: send}
}

func (g *gatherer) Push(b *vector.Batch) error {
	for lo := 0; lo < b.Len; {
		hi := min(b.Len, lo+g.rowLimit-g.pending.Len)
		g.pending.Append(b.Slice(nil, lo, hi))
		lo = hi
		if g.pending.Len == g.rowLimit || g.pending.Bytes() >= g.byteLimit {
			if err := g.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *gatherer) flush() error {
	if g.pending.Len == 0 {
		return nil
	}
	err := g.send(g.pending)
	g.pending = emptied(g.pending)
	return err
}

// maxPendingBytes bounds the groups that are gathered for one message, and the memory that is kept for the next.
const maxPendingBytes = 32 << 20

// emptied returns b without rows, and without its memory if that alone would count as a full message.
func emptied(b *vector.Batch) *vector.Batch {
	if b.Size() > maxPendingBytes/2 {
		for i, col := range b.Cols {
			b.Cols[i] = vector.New(nil, col.Type, 0)
		}
	}
	b.Reset()
	return b
}
