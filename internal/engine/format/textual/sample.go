package textual

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"runtime"
	"strconv"

	"golang.org/x/sync/errgroup"

	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
)

// This file reads while a query is planned: to infer a schema, to estimate rows and to give advice.

const (
	// inferenceSplitSize is large enough to hide the cost of opening a split, and small enough to share a large file between cores.
	inferenceSplitSize = 16 << 20
	// headSize is how much of a file estimates and advice look at.
	headSize = 64 << 10
	// typicalCompression is a guess at how much larger a compressed file's text is.
	typicalCompression = 5
)

// NewTask returns a task for reading while planning.
func NewTask(ctx context.Context) *table.Task {
	return &table.Task{Context: &kernel.Context{Context: ctx, Arena: &vector.Arena{}}, BatchSize: vector.BatchSize}
}

// ReadSplits reads all of some files on every core, and returns what read makes of each split, in order.
func ReadSplits[T any](ctx context.Context, c Container, all []*files.File, read func(*Input) (T, error)) ([]T, error) {
	splits := c.inferenceSplits(all)
	results := make([]T, len(splits))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, split := range splits {
		group.Go(func() (err error) {
			defer sparkerr.Recover(&err)
			if err := context.Cause(ctx); err != nil {
				return err
			}
			in, err := c.Open(NewTask(ctx), split)
			if err == nil {
				results[i], err = read(in)
				err = errors.Join(err, in.Close())
			}
			return c.ReadError(split.File, err)
		})
	}
	return results, group.Wait()
}

func (c Container) inferenceSplits(all []*files.File) (splits []files.Split) {
	for _, file := range all {
		step := file.Size
		if c.Splittable(file) {
			step = inferenceSplitSize
		}
		for start := int64(0); start < file.Size; start += step {
			splits = append(splits, files.Split{File: file, Start: start, Length: min(step, file.Size-start)})
		}
	}
	return splits
}

// ReadError is files.ReadError, but nil for a file that the options say to skip.
func (c Container) ReadError(file *files.File, err error) error {
	err = files.ReadError(file, err)
	if (c.ignoreMissing && errors.Is(err, fs.ErrNotExist)) || (c.ignoreCorrupt && files.IsCorrupt(err)) {
		return nil
	}
	return err
}

// Sampler picks the share of the records that the option samplingRatio asks for, starting with the first.
type Sampler struct {
	ratio float64
	owed  float64 // the records that are due, less those that were picked
}

// NewSampler reads the option.
func NewSampler(o *option.Parser) Sampler {
	return Sampler{ratio: option.Parse(o, parseRatio, 1, "samplingRatio")}
}

func parseRatio(text string) (float64, error) {
	if ratio, err := strconv.ParseFloat(text, 64); err == nil && ratio > 0 {
		return ratio, nil
	}
	return 0, errors.New("it must be a number above 0")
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

// Head returns the first lines of a file, and whether they are all of it.
func (c Container) Head(ctx context.Context, file *files.File) (head []byte, isComplete bool, _ error) {
	split := files.Split{File: file, Length: file.Size}
	c.WholeFile = false
	c.DetectsLineSep = false
	if c.Splittable(file) {
		split.Length = min(file.Size, headSize)
	}
	in, err := c.Open(NewTask(ctx), split)
	if err != nil {
		return nil, false, err
	}
	_, err = in.Fill()
	_, end := in.LineAt(min(in.End, headSize))
	head = bytes.Clone(in.Data[:end])
	isComplete = in.Last && end == in.End && split.Length == file.Size
	return head, isComplete, errors.Join(err, in.Close())
}

// Stats implements files.Format from the lengths of the first lines.
func (c Container) Stats(ctx context.Context, all []*files.File, _ *types.Type) table.Stats {
	var size int64
	largest := all[0]
	for _, file := range all {
		if IsCompressed(file) {
			size += typicalCompression * file.Size
		} else {
			size += file.Size
		}
		if file.Size > largest.Size {
			largest = file
		}
	}

	head, _, _ := c.Head(ctx, largest) // The scan will report a failure.
	lines := max(bytes.Count(head, []byte(c.Newline())), 1)
	return table.Stats{Rows: int64(float64(size) * float64(lines) / float64(max(len(head), 1)))}
}
