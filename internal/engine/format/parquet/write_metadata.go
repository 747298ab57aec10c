package parquet

import (
	"maps"
	"slices"
)

const (
	// createdBy numbers the writer's revisions, in the form that readers parse before they trust statistics.
	createdBy  = writerName + "1.0.0 (build vonk)"
	writerName = "vonk version "
)

// encode returns the footer in Thrift. As in the read methods, the numbers are the fields of parquet.thrift.
func (f *footer) encode() []byte {
	t := &thriftWriter{}
	nodes := f.root.appendAll(nil)
	t.object(0, func() {
		t.int(1, 1) // version
		t.list(2, tStruct, len(nodes))
		for _, n := range nodes {
			t.object(0, func() { n.encode(t) })
		}
		t.int64(3, f.countRows())
		t.list(4, tStruct, len(f.groups))
		for _, group := range f.groups {
			t.object(0, func() { group.encode(t, f.leaves) })
		}
		t.list(5, tStruct, len(f.values))
		for _, key := range slices.Sorted(maps.Keys(f.values)) {
			t.object(0, func() {
				t.string(1, key)
				t.string(2, f.values[key])
			})
		}
		t.string(6, createdBy)
		t.list(7, tStruct, len(f.leaves))
		for _, order := range f.orders {
			t.object(0, func() { t.object(order, nil) })
		}
	})
	return t.out
}

func (n *node) appendAll(nodes []*node) []*node {
	nodes = append(nodes, n)
	for _, child := range n.children {
		nodes = child.appendAll(nodes)
	}
	return nodes
}

func (n *node) encode(t *thriftWriter) {
	if n.physical != groupType {
		t.int(1, int(n.physical))
	}
	if n.physical == fixedBytes {
		t.int(2, n.length)
	}
	if n.parent != nil {
		t.int(3, n.repetition)
	}
	t.string(4, n.name)
	if n.physical == groupType {
		t.int(5, len(n.children))
	}
	// Older readers know only the converted type, which cannot say that a time is local.
	withoutLocal := n.annotation
	withoutLocal.local = false
	if converted := slices.Index(convertedTypes[:], withoutLocal); converted >= 0 {
		t.int(6, converted)
	}
	if n.logical == logDecimal {
		t.int(7, n.scale)
		t.int(8, n.precision)
	}
	if n.hasID {
		t.int(9, n.id)
	}
	if n.logical != noLogical {
		t.object(10, func() { t.object(int(n.logical), func() { n.encodeParameters(t) }) })
	}
}

func (n *node) encodeParameters(t *thriftWriter) {
	switch n.logical {
	case logDecimal:
		t.int(1, n.scale)
		t.int(2, n.precision)
	case logInteger:
		t.byte(1, byte(n.bits))
		t.bool(2, !n.unsigned)
	case logTime, logTimestamp:
		t.bool(1, !n.local)
		t.object(2, func() { t.object(n.unit, nil) })
	case logVariant:
		t.byte(1, 1) // specification_version
	default: // The other types have no parameters.
	}
}

func (g rowGroup) encode(t *thriftWriter, leaves []*node) {
	var size, plainSize int64
	t.list(1, tStruct, len(g.chunks))
	for i, c := range g.chunks {
		size += c.size
		plainSize += c.plainSize
		t.object(0, func() {
			t.int64(2, 0) // file_offset, which is deprecated
			t.object(3, func() { c.encode(t, leaves[i]) })
			c.offsetIndex.encode(t, 4, 5)
			c.columnIndex.encode(t, 6, 7)
		})
	}
	t.int64(2, plainSize)
	t.int64(3, g.rows)
	t.int64(5, g.chunks[0].start)
	t.int64(6, size)
}

// encode writes where an index is, if there is one.
func (e extent) encode(t *thriftWriter, startField, sizeField int) {
	if e.size > 0 {
		t.int64(startField, e.start)
		t.int(sizeField, int(e.size))
	}
}

func (c *chunk) encode(t *thriftWriter, leaf *node) {
	// With PLAIN listed, no reader takes the dictionary for all of the chunk's values.
	encodings := []int{encRLE, encPlain}
	if c.start < c.firstData {
		encodings = append(encodings, encPlainDictionary)
	}
	t.int(1, int(leaf.physical))
	t.list(2, tI32, len(encodings))
	for _, encoding := range encodings {
		t.int(0, encoding)
	}
	path := leaf.path()
	t.list(3, tBinary, len(path))
	for _, name := range path {
		t.string(0, name)
	}
	t.int(4, int(c.codec))
	t.int64(5, c.values)
	t.int64(6, c.plainSize)
	t.int64(7, c.size)
	t.int64(9, c.firstData)
	if c.start < c.firstData {
		t.int64(11, c.start)
	}
	t.object(12, func() {
		t.int64(3, c.stats.nulls)
		if c.stats.max != nil {
			t.bytes(5, c.stats.max)
			t.bytes(6, c.stats.min)
			t.bool(7, leaf.physical != byteArray) // is_max_value_exact
			t.bool(8, leaf.physical != byteArray) // is_min_value_exact
		}
		if c.stats.hasNaNCount {
			t.int64(9, c.stats.nans)
		}
	})
}

// encode writes the header of a dictionary page, or of a data page of version 1.
func (h *pageHeader) encode() []byte {
	const maxSize = 48
	t := &thriftWriter{out: make([]byte, 0, maxSize)}
	t.object(0, func() {
		t.int(1, h.kind)
		t.int(2, h.plainSize)
		t.int(3, h.size)
		t.int(4, int(int32(h.crc)))
		field := 5 // data_page_header
		if h.kind == dictionaryPage {
			field = 7 // dictionary_page_header
		}
		t.object(field, func() {
			t.int(1, h.values)
			t.int(2, h.encoding)
			if h.kind == dataPage {
				t.int(3, encRLE)
				t.int(4, encRLE)
			}
		})
	})
	return t.out
}

func offsetIndexOf(pages []pageEntry) []byte {
	t := &thriftWriter{}
	t.object(0, func() {
		t.list(1, tStruct, len(pages))
		for _, page := range pages {
			t.object(0, func() {
				t.int64(1, page.start)
				t.int(2, int(page.size))
				t.int64(3, page.firstRow)
			})
		}
	})
	return t.out
}

// columnIndexOf returns nil unless every page with values has bounds.
func columnIndexOf(pages []pageEntry) []byte {
	if slices.ContainsFunc(pages, func(page pageEntry) bool { return !page.allNull && page.stats.max == nil }) {
		return nil
	}
	t := &thriftWriter{}
	list := func(id int, kind byte, write func(pageEntry)) {
		t.list(id, kind, len(pages))
		for _, page := range pages {
			write(page)
		}
	}
	t.object(0, func() {
		list(indexNullPages, tTrue, func(page pageEntry) { t.bool(0, page.allNull) })
		list(indexMinValues, tBinary, func(page pageEntry) { t.bytes(0, page.stats.min) })
		list(indexMaxValues, tBinary, func(page pageEntry) { t.bytes(0, page.stats.max) })
		t.int(indexBoundaryOrder, 0) // The pages are in no particular order.
		list(indexNullCounts, tI64, func(page pageEntry) { t.int64(0, page.stats.nulls) })
		if pages[0].stats.hasNaNCount {
			list(indexNaNCounts, tI64, func(page pageEntry) { t.int64(0, page.stats.nans) })
		}
	})
	return t.out
}
