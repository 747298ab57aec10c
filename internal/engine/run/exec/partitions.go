package exec

import (
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/run/spill"
	"vonk/internal/invariants"
)

const (
	// spillPartitions is the number of parts into which one pass divides what does not fit in memory. More would save
	// passes, but each has a write buffer. BenchmarkAggregate/spilling and BenchmarkJoinProbe/spilling check it.
	spillPartitions = 16

	// MaxSpillLevels is the number of passes after which dividing stops. Six give 16 million partitions, so what is
	// still too large then belongs to a single key.
	MaxSpillLevels = 6
)

// partitionBufferBytes bounds the write buffer of one partition, which no reservation covers.
var partitionBufferBytes = int64(invariants.Threshold(128<<10, 256))

// SpillPartitions divides rows among runs on disk by the hash of their keys. At one level a key always goes to the same
// run, so the two sides of a join meet. The next level hashes differently, and so divides that run again:
//
//	level 0   a b c d e f  ─▶  run 3: a c f    run 9: b d e
//	level 1   a c f        ─▶  run 1: c        run 6: a f
type SpillPartitions struct {
	Runs [spillPartitions]*Run

	task    *Task
	file    *spill.File
	level   uint64
	buffers [spillPartitions]*vector.Batch
}

// NewSpillPartitions returns empty partitions for rows with the given columns.
func NewSpillPartitions(t *Task, columns []*types.Type, level int) *SpillPartitions {
	p := &SpillPartitions{task: t, file: t.NewFile(columns), level: uint64(level)}
	for i := range p.Runs {
		p.Runs[i] = NewRun(t, p.file)
		p.buffers[i] = vector.NewBatch(nil, columns, 0)
	}
	return p
}

// Add divides a batch, given its keys.
func (p *SpillPartitions) Add(batch *vector.Batch, keys []*vector.Vector) error {
	a := p.task.Arena
	var rows [spillPartitions][]int32
	for i := range rows {
		rows[i] = vector.Alloc[int32](a, batch.Len)[:0]
	}
	for row, hash := range vector.HashRows(a, keys, batch.Len) {
		partition := vector.Mix(hash, p.level) % spillPartitions
		rows[partition] = append(rows[partition], int32(row))
	}

	for i, buffer := range p.buffers {
		if buffer.Len+len(rows[i]) > p.task.BatchSize || buffer.Bytes() > partitionBufferBytes {
			if err := p.flush(i); err != nil {
				return err
			}
		}
		buffer.Append(batch.Select(a, rows[i]))
	}
	return nil
}

func (p *SpillPartitions) flush(partition int) error {
	buffer := p.buffers[partition]
	if buffer.Len == 0 {
		return nil
	}
	defer buffer.Reset()
	return p.Runs[partition].Add(buffer)
}

// Finish writes what is still buffered. The runs may be read after it.
func (p *SpillPartitions) Finish() error {
	for i := range p.buffers {
		if err := p.flush(i); err != nil {
			return err
		}
		p.buffers[i] = nil
	}
	return nil
}

// Close frees the disk space.
func (p *SpillPartitions) Close() { p.file.Close() }
