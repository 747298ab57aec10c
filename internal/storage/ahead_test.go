package storage

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"testing"
)

type far struct{ Local }

func (far) Parallelism() int { return 4 }

func TestStreamGivesExactlyItsRange(t *testing.T) {
	path, data := t.TempDir()+"/file", make([]byte, 6*largestBlock+17)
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
	for _, r := range [][2]int64{{0, size}, {5, 5}, {3, firstBlock + 3}, {firstBlock - 1, size - 1}} {
		if got, err := io.ReadAll(Stream(far{}, file, r[0], r[1])); err != nil || !bytes.Equal(got, data[r[0]:r[1]]) {
			t.Errorf("%v: got %d bytes and %v", r, len(got), err)
		}
	}
	if _, err := io.ReadAll(Stream(far{}, file, size-9, size+1)); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("past the end, got %v", err)
	}
}
