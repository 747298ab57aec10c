package parquet

import (
	"errors"
	"slices"

	"vonk/internal/engine/data/vector"
)

// A dictionary within these bounds gets memory of its own and is Stable. A larger one would cost more to allocate,
// and to compute on entry by entry, than that saves.
const (
	stableEntries = 1 << 13
	stableBytes   = 1 << 19
)

// dictionary is a chunk's dictionary, converted once for all of its rows.
type dictionary struct {
	page     page
	entries  *vector.Vector
	withNull *vector.Vector // entries and then a NULL; made when a row needs it
}

func (c *column) loadDictionary() error {
	p := &c.dictionary.page
	if p.kind != dictionaryPage {
		return errors.New("a page refers to a dictionary that is missing")
	}
	_, data, err := c.body(p, &c.dictionaryBuffer)
	if err != nil {
		return err
	}
	if p.values > 8*len(data) { // No value takes less than a bit.
		return errShortPage
	}

	stable := p.values <= stableEntries && len(data) <= stableBytes
	if stable || c.chunk.codec == uncompressed || c.node.physical == boolean {
		data = slices.Clone(data)
	}
	plain, err := c.decodeValues(encPlain, data, p.values)
	if err != nil {
		return err
	}
	entries, err := plain.take(nil, p.values)
	if err != nil {
		return err
	}
	if c.node.physical == boolean {
		entries.data = slices.Clone(entries.data) // They were decoded into a buffer that the next page reuses.
	}
	if c.dictionary.entries, err = c.convert(nil, entries); err != nil {
		return err
	}
	c.dictionary.entries.Stable = stable
	return nil
}

// base returns the vector that a batch's indexes point into.
func (d *dictionary) base(nulls bool) *vector.Vector {
	if !nulls {
		return d.entries
	}
	if d.withNull == nil {
		v := *d.entries
		v.Len++
		v.Data = append(slices.Clip(v.Data), make([]byte, v.Layout.Width())...)
		v.Nulls = vector.NewBitmap(nil, v.Len)
		v.Nulls.Set(v.Len - 1)
		d.withNull = &v
	}
	return d.withNull
}
