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
		if n, greatest := unpackGroupsPortable(got, packed, width); !slices.Equal(got[:n], values[:n]) || int32(greatest) != slices.Max(got) {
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

func TestSnappyAgreesWithPortable(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for round := range 600 {
		data := repetitive(r, 1+r.IntN(1<<r.IntN(19)))
		if round%2 == 0 {
			for i := range data {
				data[i] = byte(r.Uint32()) * byte(max(min(1+round%3-i%8, 1), 0)) // integers of one to three bytes
			}
		}
		block := s2.EncodeSnappy(nil, data)
		got := append(make([]byte, len(data)), "guard"...)
		if !decodeSnappy(got[:len(data)], block) || !bytes.Equal(got, append(data, "guard"...)) {
			t.Fatalf("round %d: a valid block was misread", round)
		}
		if len(block) < 8 {
			continue
		}
		block[4+r.IntN(len(block)-4)] = byte(r.Uint32())
		want := make([]byte, len(data))
		if (decodeSnappy(got[:len(data)], block) && (!decodeSnappyPortable(want, block) || !bytes.Equal(got[:len(data)], want))) || string(got[len(data):]) != "guard" {
			t.Fatalf("round %d: a damaged block was misread", round)
		}
	}
}
