package app

import "encoding/binary"

// Column is a list of integers, stored as their distance from the first in as few bytes as the farthest needs.
// Most of a task's fifty numbers are constant or small within its stage, so a task costs some 50 bytes, not 400:
//
//	values  5000 5000   first 5000, width 0, no data
//	add     5003        width 1, data 0 0 3
//	add     4000        width 2, data 0 0 3 -1000
type Column struct {
	data  []byte
	first int64
	count int32
	width int32 // 0, 1, 2, 4 or 8
}

// Len is the number of values.
func (c *Column) Len() int { return int(c.count) }

// At returns one value.
func (c *Column) At(row int) int64 {
	switch c.width {
	case 0:
		return c.first
	case 1:
		return c.first + int64(int8(c.data[row]))
	case 2:
		return c.first + int64(int16(binary.LittleEndian.Uint16(c.data[2*row:])))
	case 4:
		return c.first + int64(int32(binary.LittleEndian.Uint32(c.data[4*row:])))
	}
	return c.first + int64(binary.LittleEndian.Uint64(c.data[8*row:]))
}

// Values returns a copy of all values.
func (c *Column) Values() []int64 {
	values := make([]int64, c.count)
	for row := range values {
		values[row] = c.At(row)
	}
	return values
}

func (c *Column) add(value int64) {
	if c.count == 0 {
		c.first = value
	}
	delta := value - c.first
	if delta == 0 && c.width == 0 {
		c.count++
		return
	}
	if width := widthOf(delta); width > c.width {
		wider := Column{data: make([]byte, 0, (int(c.count)+8)*int(width)), first: c.first, width: width}
		for row := range c.Len() {
			wider.put(c.At(row) - c.first)
		}
		*c = wider
	}
	c.put(delta)
}

func (c *Column) put(delta int64) {
	switch c.width {
	case 1:
		c.data = append(c.data, byte(delta))
	case 2:
		c.data = binary.LittleEndian.AppendUint16(c.data, uint16(delta))
	case 4:
		c.data = binary.LittleEndian.AppendUint32(c.data, uint32(delta))
	default:
		c.data = binary.LittleEndian.AppendUint64(c.data, uint64(delta))
	}
	c.count++
}

func widthOf(delta int64) int32 {
	switch delta {
	case int64(int8(delta)):
		return 1
	case int64(int16(delta)):
		return 2
	case int64(int32(delta)):
		return 4
	}
	return 8
}

// Quantile picks from sorted values as Spark does, with no interpolation. It is 0 for no values.
func Quantile(sorted []int64, q float64) int64 {
	if len(sorted) == 0 {
		return 0
	}
	return sorted[max(0, min(int(q*float64(len(sorted))), len(sorted)-1))]
}

// indexSet is a set of task indexes, a bit each.
type indexSet map[int]uint64

// add reports whether the index is new.
func (s indexSet) add(index int) bool {
	word, bit := s[index>>6], uint64(1)<<(index&63)
	s[index>>6] = word | bit
	return word&bit == 0
}
