package keytable

import (
	"slices"

	"vonk/internal/engine/data/vector"
)

// BenchmarkKeyTable/codes in run/exec checks these.
const (
	// maxCodes keeps the cache within the processor's second-level cache.
	maxCodes = 1 << 17
	// retryBatches is how many batches pass after one that does not suit the cache, so that trying again costs little.
	retryBatches = 16
	// codesClearedPerRow is the most entries that are worth clearing for each row that used the cache.
	codesClearedPerRow = 16
)

// codeCache remembers the numbers of keys whose every column has few possible values: positions in
// a stable dictionary, or integers in a small range. Such a key is neither hashed nor compared.
// Its code counts in a mixed radix. With a dictionary of 3 entries and an integer from 10 to 14:
//
//	(entry 2, 10)   code 2 + 0*3 = 2
//	(entry 0, 13)   code 0 + 3*3 = 9
type codeCache struct {
	domains       []domain // by column
	ids           []int32  // by code, plus one
	rows          int      // seen since ids was cleared
	batchesToSkip int
}

// domain is the possible values of one column. Its size is 0 if they are not known.
type domain struct {
	dictionary *vector.Vector // nil for integers
	lo         int64
	size       int
}

// insert returns nil if the batch does not suit the cache.
func (c *codeCache) insert(a *vector.Arena, keys *vector.Batch, table *generalTable) []int32 {
	c.batchesToSkip--
	if c.batchesToSkip > 0 {
		return nil
	}
	codes := c.encode(a, keys)
	if codes == nil {
		c.domains = nil
		c.batchesToSkip = retryBatches
		return nil
	}

	ids := vector.Alloc[int32](a, len(codes))[:len(codes)]
	cached := c.ids
	var signs int32 // negative if any key is missing
	for row, code := range codes {
		ids[row] = cached[code] - 1
		signs |= ids[row]
	}
	if signs >= 0 {
		return ids
	}

	missing := vector.Alloc[int32](a, len(ids))[:0]
	for row, id := range ids {
		if id < 0 {
			missing = append(missing, int32(row))
		}
	}
	for i, id := range table.insert(a, keys.Select(a, missing)) {
		row := missing[i]
		ids[row] = id
		cached[codes[row]] = id + 1
	}
	return ids
}

// encode returns the code of each row, or nil. It clears the cache if the codes have changed their meaning.
func (c *codeCache) encode(a *vector.Arena, keys *vector.Batch) []int32 {
	codes := vector.Zeroed[int32](a, keys.Len)
	domains := make([]domain, len(keys.Cols))
	total := 1
	for i, col := range keys.Cols {
		domains[i] = c.addDigit(a, codes, i, col, int32(total))
		total *= domains[i].size
		if total == 0 || total > maxCodes {
			return nil
		}
	}

	if !slices.Equal(domains, c.domains) {
		changesTooOften := c.domains != nil && c.rows < len(c.ids)/codesClearedPerRow
		if changesTooOften {
			return nil
		}
		c.domains = domains
		c.rows = 0
		c.ids = slices.Grow(c.ids[:0], total)[:total]
		clear(c.ids)
	}
	c.rows += keys.Len
	return codes
}

// addDigit adds the part of column i to each code, and returns the column's domain.
func (c *codeCache) addDigit(a *vector.Arena, codes []int32, i int, col *vector.Vector, stride int32) domain {
	switch {
	case IsInteger(col.Type) && !col.MayHaveNulls():
		values := Integers(a, col)
		lo, hi := Bounds(values)
		if c.domains != nil && c.domains[i].dictionary == nil {
			previous := c.domains[i]
			lo, hi = min(lo, previous.lo), max(hi, previous.lo+int64(previous.size-1))
		}
		for row, x := range values {
			codes[row] += int32(x-lo) * stride
		}
		return domain{lo: lo, size: int(min(uint64(hi-lo), maxCodes)) + 1}
	case col.Index != nil && col.Base.Stable:
		for row, pos := range col.Index {
			codes[row] += pos * stride
		}
		return domain{dictionary: col.Base, size: col.Base.Len}
	}
	return domain{}
}
