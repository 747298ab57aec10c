package parquet

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/s2"
)

func TestUnpackAgreesWithPortable(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for round := range 3200 {
		width, values := round%32+1, make([]int32, 1+r.IntN(200))
		for i := range values {
			values[i] = int32(r.Uint32() >> (33 - min(width, 31) - 1))
		}
		packed := slices.Clip(appendPacked(nil, values, width))
		first := r.IntN(len(values))
		got := make([]int32, len(values)-first)
		if greatest := unpack(got, packed, first, width); !slices.Equal(got, values[first:]) || int32(greatest) != slices.Max(got) {
			t.Fatalf("width %d from %d: got %v and %d, want %v", width, first, got, greatest, values[first:])
		}
		got = make([]int32, len(values))
		n, greatest := unpackGroupsPortable(got, packed, width)
		if !slices.Equal(got[:n], values[:n]) || int32(greatest) != slices.Max(got) {
			t.Fatalf("width %d, portable: got %v and %d, want %v", width, got[:n], greatest, values)
		}
	}
}

// repetitive returns bytes that compress into literals and copies of all sizes and distances.
func repetitive(r *rand.Rand, size int) (data []byte) {
	for len(data) < size {
		distance, literal := 1+r.IntN(1<<r.IntN(18)), r.IntN(2) == 0
		for range r.IntN(1 << r.IntN(9)) {
			if literal || distance > len(data) {
				data = append(data, byte(r.Uint32()))
			} else {
				data = append(data, data[len(data)-distance])
			}
		}
	}
	return data
}

// smallIntegers returns words of which only some low bytes are set.
func smallIntegers(r *rand.Rand, size, usedBytes int) []byte {
	data := make([]byte, size)
	for i := range data {
		if i%8 < usedBytes {
			data[i] = byte(r.Uint32())
		}
	}
	return data
}

// decodeGuarded returns nil for a block that decodeSnappy rejects, and fails if that writes outside its buffer.
func decodeGuarded(t *testing.T, block []byte, size int) []byte {
	guard := bytes.Repeat([]byte{0xa5}, 128)
	memory := slices.Concat(guard, make([]byte, size), guard)
	dst := memory[len(guard):][:size:size]
	isValid := decodeSnappy(dst, block)
	if !bytes.HasPrefix(memory, guard) || !bytes.HasSuffix(memory, guard) {
		t.Fatal("the decoder wrote outside its buffer")
	}
	if !isValid {
		return nil
	}
	return dst
}

// checkAgainstLibrary lets the decoder reject more than the library, which also reads an extension of Snappy.
func checkAgainstLibrary(t *testing.T, block []byte) {
	const maxSize = 1 << 20
	size, err := s2.DecodedLen(block)
	if err != nil || size == 0 || size > maxSize {
		return
	}
	want := make([]byte, size)
	if got := decodeGuarded(t, block, size); got != nil && (!decodeSnappyPortable(want, block) || !bytes.Equal(got, want)) {
		t.Fatal("a corrupt block was misread")
	}
}

func FuzzSnappy(f *testing.F) {
	r := rand.New(rand.NewPCG(5, 6))
	f.Add(s2.EncodeSnappy(nil, repetitive(r, 1000)))
	f.Add(s2.EncodeSnappy(nil, smallIntegers(r, 1000, 2)))
	f.Fuzz(func(t *testing.T, data []byte) {
		checkAgainstLibrary(t, data)
		if got := decodeGuarded(t, s2.EncodeSnappy(nil, data), len(data)); !bytes.Equal(got, data) {
			t.Fatal("a valid block was misread")
		}
	})
}

func BenchmarkSnappy(b *testing.B) {
	const pageSize = 160_000
	r := rand.New(rand.NewPCG(5, 6))
	for _, page := range []struct {
		name string
		data []byte
	}{
		{"integers of 2 bytes", smallIntegers(r, pageSize, 2)},
		{"integers of 3 bytes", smallIntegers(r, pageSize, 3)},
		{"repetitive", repetitive(r, pageSize)},
	} {
		block := s2.EncodeSnappy(nil, page.data)
		run := func(name string, decode func(dst, src []byte) bool) {
			b.Run(page.name+"/"+name, func(b *testing.B) {
				b.SetBytes(int64(len(page.data)))
				for b.Loop() {
					decode(page.data, block)
				}
			})
		}
		run("ours", decodeSnappy)
		run("library", decodeSnappyPortable)
	}
}

func TestSnappyAgreesWithPortable(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for round := range 600 {
		data := repetitive(r, 1+r.IntN(1<<r.IntN(19)))
		if round%2 == 0 {
			data = smallIntegers(r, len(data), 1+round%3)
		}
		block := s2.EncodeSnappy(nil, data)
		if !bytes.Equal(decodeGuarded(t, block, len(data)), data) {
			t.Fatalf("round %d: a valid block was misread", round)
		}
		if len(block) < 8 {
			continue
		}
		block[4+r.IntN(len(block)-4)] = byte(r.Uint32())
		checkAgainstLibrary(t, block)
	}
}
