package storage

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"testing"
)

type remoteDisk struct{ Local }

func (remoteDisk) Parallelism() int { return 4 }

func TestStreamGivesExactlyItsRange(t *testing.T) {
	path := t.TempDir() + "/file"
	data := make([]byte, 6*blockSize+17)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	if err := WriteFile(t.Context(), Local{}, path, data); err != nil {
		t.Fatal(err)
	}
	file, err := Local{}.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	size := int64(len(data))
	for _, r := range [][2]int64{{0, size}, {5, 5}, {3, firstBlockSize + 3}, {firstBlockSize - 1, size - 1}} {
		if got, err := io.ReadAll(Stream(remoteDisk{}, file, r[0], r[1])); err != nil || !bytes.Equal(got, data[r[0]:r[1]]) {
			t.Errorf("%v: got %d bytes and %v", r, len(got), err)
		}
	}
	if _, err := io.ReadAll(Stream(remoteDisk{}, file, size-9, size+1)); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("past the end, got %v", err)
	}
}
