package storage

import (
	"bytes"
	"errors"
	"io"

	"vonk/internal/panics"
)

// An object store sends tens of megabytes a second on one connection, and a core parses hundreds, so several blocks are fetched at once.
const (
	firstBlockSize = 1 << 20 // small, since some readers want only the first lines
	blockSize      = 4 << 20
	maxBlocksAhead = 4
)

// Stream reads a file from start up to end, in order. From a Remote store it fetches blocks ahead of the reader.
func Stream(store Store, file File, start, end int64) io.Reader {
	if _, remote := store.(Remote); !remote {
		return io.NewSectionReader(file, start, max(end-start, 0))
	}
	return &readAhead{file: file, next: start, end: end}
}

// readAhead fetches more blocks at once the further the reader gets:
//
//	the reader needs    being fetched
//	block 0             0
//	block 1             1 2
//	block 2             2 3 4
//	block 3             3 4 5 6
//	block 4             4 5 6 7
type readAhead struct {
	file       File
	next, end  int64 // the range that has not been requested yet
	blocksRead int
	pending    []block
	current    bytes.Reader
	err        error
}

type block struct {
	data []byte // valid once done has delivered nil
	done <-chan error
}

func (r *readAhead) Read(p []byte) (int, error) {
	for r.current.Len() == 0 && r.err == nil {
		for r.next < r.end && len(r.pending) < min(r.blocksRead+1, maxBlocksAhead) {
			r.fetchNext()
		}
		if len(r.pending) == 0 {
			return 0, io.EOF
		}
		r.err = <-r.pending[0].done
		r.current.Reset(r.pending[0].data)
		r.pending[0] = block{} // The queue must not keep its data alive.
		r.pending = r.pending[1:]
		r.blocksRead++
	}
	if r.err != nil {
		return 0, r.err
	}
	return r.current.Read(p)
}

func (r *readAhead) fetchNext() {
	size := int64(blockSize)
	if r.blocksRead == 0 {
		size = firstBlockSize
	}
	start := r.next
	data := make([]byte, min(size, r.end-start))
	r.next += int64(len(data))

	done := panics.Start(func() error {
		n, err := r.file.ReadAt(data, start)
		switch {
		case n == len(data):
			return nil
		case errors.Is(err, io.EOF):
			return io.ErrUnexpectedEOF
		}
		return err
	})
	r.pending = append(r.pending, block{data: data, done: done})
}
