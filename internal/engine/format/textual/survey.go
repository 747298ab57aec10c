package textual

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"

	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
)

const (
	surveySplit = 16 << 20
	sampleSize  = 64 << 10
)

// NewTask returns a task for reading while planning.
func NewTask(ctx context.Context) *table.Task {
	return &table.Task{Context: &kernel.Context{Context: ctx, Arena: &vector.Arena{}}, BatchSize: 1024}
}

// Survey reads all of some files on every core, and returns what f makes of each split, in order.
func Survey[T any](ctx context.Context, c Container, all []*files.File, f func(*table.Task, *Input) (T, error)) ([]T, error) {
	var splits []files.Split
	for _, file := range all {
		step := file.Size
		if c.Splittable(file) {
			step = surveySplit
		}
		for start := int64(0); start < file.Size; start += step {
			splits = append(splits, files.Split{File: file, Start: start, Length: min(step, file.Size-start)})
		}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	results := make([]T, len(splits))
	visit := func(task *table.Task, i int) (err error) {
		defer sparkerr.Recover(&err)
		in, err := c.Open(task, splits[i])
		if err == nil {
			results[i], err = f(task, in)
			err = errors.Join(err, in.Close())
		}
		return c.ReadError(splits[i].File, err)
	}
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(splits)) {
		workers.Go(func() {
			task := NewTask(ctx)
			for i := int(next.Add(1)) - 1; i < len(splits) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				if err := visit(task, i); err != nil {
					cancel(err)
				}
			}
		})
	}
	workers.Wait()
	return results, context.Cause(ctx)
}

// ReadError is files.ReadError, but nil for a file that the options say to skip.
func (c Container) ReadError(file *files.File, err error) error {
	err = files.ReadError(file, err)
	if (c.ignoreMissing && errors.Is(err, fs.ErrNotExist)) || (c.ignoreCorrupt && files.IsCorrupt(err)) {
		return nil
	}
	return err
}

// Sampler picks the share of the records that the option samplingRatio asks for, the first included.
type Sampler struct{ ratio, owed float64 }

// NewSampler reads the option.
func NewSampler(o *option.Parser) Sampler {
	return Sampler{ratio: option.Parse(o, func(text string) (float64, error) {
		ratio, err := strconv.ParseFloat(text, 64)
		if err != nil || !(ratio > 0) {
			return 1, errors.New("it is a number above 0")
		}
		return ratio, nil
	}, 1, "samplingRatio")}
}

// Picks reports whether to look at the next record.
func (s *Sampler) Picks() bool {
	picks := s.owed >= 0
	s.owed += s.ratio
	if picks {
		s.owed--
	}
	return picks
}

// Head returns the first lines of a file, and whether they are all.
func (c Container) Head(ctx context.Context, file *files.File) (head []byte, whole bool, _ error) {
	split := files.Split{File: file, Length: file.Size}
	c.Whole, c.DetectsLineSep = false, false
	if c.Splittable(file) {
		split.Length = min(file.Size, sampleSize)
	}
	in, err := c.Open(NewTask(ctx), split)
	if err != nil {
		return nil, false, err
	}
	_, err = in.Fill()
	_, end := in.LineAt(min(in.End, sampleSize))
	head = bytes.Clone(in.Data[:end])
	return head, in.Last && end == in.End && split.Length == file.Size, errors.Join(err, in.Close())
}

// InputOf returns an input of lines that are in memory.
func (c Container) InputOf(lines []byte) *Input {
	return &Input{Data: lines, End: len(lines), First: true, Last: true, lineSep: []byte(c.LineSep), nextCR: -1, nextLF: -1}
}

// Stats implements files.Format from the lengths of the first lines.
func (c Container) Stats(ctx context.Context, all []*files.File, _ *types.Type) table.Stats {
	const expansion = 5 // of a compressed file, typically
	var size int64
	largest := all[0]
	for _, file := range all {
		size += file.Size
		if codecOf(file.Path) != nil {
			size += (expansion - 1) * file.Size
		}
		if file.Size > largest.Size {
			largest = file
		}
	}
	head, _, _ := c.Head(ctx, largest) // The scan will report a failure.
	lines := max(bytes.Count(head, []byte(c.Newline())), 1)
	return table.Stats{Rows: int64(float64(size) * float64(lines) / float64(max(len(head), 1)))}
}
