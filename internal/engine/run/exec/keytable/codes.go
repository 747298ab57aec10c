package keytable

import (
	"slices"

	"vonk/internal/engine/data/vector"
)

// maxCodes keeps the cache within the processor's second level.
const maxCodes = 1 << 17

// codeCache remembers the numbers of keys whose every column has few possible values: positions in
// a stable dictionary, or integers in a small range. Such a key is neither hashed nor compared.
type codeCache struct {
	domains []domain
	ids     []int32 // by code, plus one
	rows    int     // seen since ids was cleared
	rest    int     // batches to let pass before trying again
}

type domain struct {
	dictionary *vector.Vector // nil for integers
	lo         int64
	size       int
}

// insert returns nil if the batch does not suit the cache.
func (c *codeCache) insert(a *vector.Arena, keys *vector.Batch, table *generalTable) []int32 {
	c.rest--
	if c.rest > 0 {
		return nil
	}
	codes := c.encode(a, keys)
	if codes == nil {
		c.rest = 16
		return nil
	}
	ids, cached := vector.Alloc[int32](a, len(codes))[:len(codes)], c.ids
	var signs int32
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
		ids[missing[i]], cached[codes[missing[i]]] = id, id+1
	}
	return ids
}

func (c *codeCache) encode(a *vector.Arena, keys *vector.Batch) []int32 {
	codes := vector.Zeroed[int32](a, keys.Len)
	domains, total := make([]domain, len(keys.Cols)), 1
	for i, col := range keys.Cols {
		stride := int32(total)
		if IsInteger(col.Type) && !col.MayHaveNulls() {
			values := Integers(a, col)
			lo, hi := Bounds(values)
			if c.domains != nil && c.domains[i].dictionary == nil {
				lo, hi = min(lo, c.domains[i].lo), max(hi, c.domains[i].lo+int64(c.domains[i].size-1))
			}
			domains[i] = domain{lo: lo, size: int(min(uint64(hi-lo), maxCodes)) + 1}
			for row, x := range values {
				codes[row] += int32(x-lo) * stride
			}
		} else if col.Index != nil && col.Base.Stable {
			domains[i] = domain{dictionary: col.Base, size: col.Base.Len}
			for row, pos := range col.Index {
				codes[row] += pos * stride
			}
		}
		total *= domains[i].size
		if total == 0 || total > maxCodes {
			c.domains = nil
			return nil
		}
	}
	if !slices.Equal(domains, c.domains) {
		if c.domains != nil && c.rows < len(c.ids)/16 {
			c.domains = nil // They change faster than clearing pays.
			return nil
		}
		c.domains, c.rows, c.ids = domains, 0, slices.Grow(c.ids[:0], total)[:total]
		clear(c.ids)
	}
	c.rows += keys.Len
	return codes
}
