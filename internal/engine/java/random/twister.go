package random

const twisterWords = 624

// Twister is the Mersenne Twister MT19937, as Spark seeds it for uuid and shuffle.
type Twister struct {
	state [twisterWords]uint32
	at    int
}

// NewTwister returns the generator whose key is the two halves of the seed.
func NewTwister(seed int64) *Twister {
	r := &Twister{at: twisterWords}
	s := &r.state
	s[0] = 19650218
	for i := 1; i < twisterWords; i++ {
		s[i] = 1812433253*(s[i-1]^s[i-1]>>30) + uint32(i)
	}

	i := 1
	stir := func(factor, addend uint32) {
		s[i] = s[i] ^ (s[i-1]^s[i-1]>>30)*factor + addend
		i++
		if i == twisterWords {
			s[0] = s[i-1]
			i = 1
		}
	}
	key := [2]uint32{uint32(seed >> 32), uint32(seed)}
	for k := range uint32(twisterWords) {
		stir(1664525, key[k%2]+k%2)
	}
	for range twisterWords - 1 {
		stir(1566083941, -uint32(i))
	}
	s[0] = 1 << 31
	return r
}

func (r *Twister) next() uint32 {
	s := &r.state
	i := r.at % twisterWords
	y := s[i]&(1<<31) | s[(i+1)%twisterWords]&(1<<31-1)
	y = s[(i+397)%twisterWords] ^ y>>1 ^ y&1*0x9908b0df
	s[i] = y
	r.at = i + 1
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}

// Uint64 draws any uint64.
func (r *Twister) Uint64() uint64 { return uint64(r.next())<<32 | uint64(r.next()) }

// IntN draws from 0 up to n.
func (r *Twister) IntN(n int32) int32 { return intN(n, func() int32 { return int32(r.next() >> 1) }) }
