package storage

import (
	"bytes"
	"errors"
	"io"
)

// A store far away sends tens of megabytes a second on one connection, and a core parses hundreds.
const (
	firstBlock, largestBlock = 1 << 20, 4 << 20
	blocksAhead              = 4
)

// Stream reads a file from start up to end, in order. From a Remote store it fetches several blocks
// at once, ahead of the reader; more of them as the reader goes on, since some want only the first lines.
func Stream(store Store, file File, start, end int64) io.Reader {
	if _, remote := store.(Remote); !remote {
		return io.NewSectionReader(file, start, max(end-start, 0))
	}
	return &ahead{file: file, next: start, end: end}
}

type ahead struct {
	file      File
	next, end int64
	taken     int
	pending   []chan block
	current   bytes.Reader
	err       error
}

type block struct {
	data []byte
	err  error
}

func (a *ahead) Read(p []byte) (int, error) {
	for a.current.Len() == 0 && a.err == nil {
		for a.next < a.end && len(a.pending) <= min(a.taken, blocksAhead-1) {
			a.fetch()
		}
		if len(a.pending) == 0 {
			return 0, io.EOF
		}
		b := <-a.pending[0]
		a.current.Reset(b.data)
		a.pending = a.pending[1:]
		a.taken++
		a.err = b.err
	}
	if a.err != nil {
		return 0, a.err
	}
	return a.current.Read(p)
}

func (a *ahead) fetch() {
	size := int64(largestBlock)
	if a.taken == 0 {
		size = firstBlock
	}
	start := a.next
	data := make([]byte, min(size, a.end-a.next))
	done := make(chan block, 1)
	a.next, a.pending = start+int64(len(data)), append(a.pending, done)
	go func() {
		n, err := a.file.ReadAt(data, start)
		if n == len(data) {
			err = nil
		} else if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		done <- block{data, err}
	}()
}
