package random

import "math"

// Poisson draws how often a sample with replacement takes each row. Its bits are those of the
// generator WELL19937c, seeded and read as Apache Commons Math does for Spark.
type Poisson struct {
	mean  float64
	pool  [624]uint32
	index int
}

// NewPoisson returns a generator of counts with a mean, for one partition.
func NewPoisson(mean float64, seed int64, partition int) *Poisson {
	seeds := NewJava(seed)
	for range partition + 1 {
		seed = int64(seeds.next(32)<<32) + int64(int32(seeds.next(32)))
	}
	p := &Poisson{mean: mean}
	p.pool[0], p.pool[1] = uint32(seed>>32), uint32(seed)
	for i := 2; i < len(p.pool); i++ {
		earlier := int64(int32(p.pool[i-2]))
		p.pool[i] = uint32(1812433253*(earlier^earlier>>30) + int64(i))
	}
	return p
}

func (p *Poisson) bits26() uint64 {
	const top = 1 << 31
	at := func(offset int) *uint32 { return &p.pool[(p.index+offset)%len(p.pool)] }
	previous, second := at(len(p.pool)-1), at(len(p.pool)-2)
	a := *at(0) ^ *at(0)<<25 ^ *at(70) ^ *at(70)>>27
	b := *at(179)>>9 ^ *at(449) ^ *at(449)>>1
	both := a ^ b
	x := (*previous&top | *second&^top) ^ a ^ a<<9 ^ b ^ b<<21 ^ both ^ both>>21
	*at(0), *previous = both, x
	*second &= top
	p.index = (p.index + len(p.pool) - 1) % len(p.pool)
	x ^= x << 7 & 0xe46e1700
	x ^= x << 15 & 0x9b868000
	return uint64(x >> 6)
}

// Next counts the events of a process of rate 1 that come before the mean. Spark's counts are the
// same for a mean below 40, where it changes its method.
func (p *Poisson) Next() (events int) {
	for left := p.mean; ; events++ {
		uniform := float64(p.bits26()<<26|p.bits26()) / (1 << 52)
		left += math.Log(uniform)
		if left <= 0 {
			return events
		}
	}
}
