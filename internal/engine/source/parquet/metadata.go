package parquet

import "strings"

// physical is how a column stores its values.
type physical int

const (
	boolean physical = iota
	int32Type
	int64Type
	int96Type
	floatType
	doubleType
	byteArray
	fixedBytes
	groupType physical = -1
)

var physicalNames = [...]string{"BOOLEAN", "INT32", "INT64", "INT96", "FLOAT", "DOUBLE", "BINARY", "FIXED_LEN_BYTE_ARRAY"}

// How often a field occurs in its parent.
const (
	required = iota
	optional
	repeated
)

// The encodings of values and levels.
const (
	encPlain           = 0
	encPlainDictionary = 2
	encRLE             = 3
	encBitPacked       = 4
	encDelta           = 5
	encDeltaLength     = 6
	encDeltaBytes      = 7
	encDictionary      = 8
	encStreamSplit     = 9
)

// The kinds of page.
const (
	dataPage       = 0
	dictionaryPage = 2
	dataPageV2     = 3
)

// footer is a file's metadata. The numbers in the read methods are the fields of parquet.thrift.
type footer struct {
	root   *node
	leaves []*node
	groups []rowGroup
	values map[string]string
	// ordered says that the writer has declared the order that its min_value and max_value follow.
	ordered bool
	ours    bool // vonk wrote the file
}

type rowGroup struct {
	rows   int64
	chunks []chunk
}

// chunk is one column of a row group.
type chunk struct {
	codec                    codec
	values                   int64
	start, size, plainSize   int64
	firstData                int64
	stats                    statistics
	columnIndex, offsetIndex extent
	elsewhere                bool // in another file, or encrypted
}

type extent struct{ start, size int64 }

type statistics struct {
	min, max        []byte // nil if unknown
	signed          bool   // they are the old fields, found by comparing signed values or bytes
	nulls, distinct int64  // nulls is -1 if unknown
}

func (f *footer) read(t *thriftReader) (elements []*node) {
	for id := range t.fields {
		switch id {
		case 2:
			for range t.elements {
				elements = append(elements, readNode(t))
			}
		case 4:
			for range t.elements {
				f.groups = append(f.groups, readRowGroup(t, len(elements)))
			}
		case 5:
			for range t.elements {
				f.readKeyValue(t)
			}
		case 6:
			f.ours = strings.HasPrefix(string(t.bytes()), "vonk ")
		case 7:
			f.ordered = true
		}
	}
	return elements
}

func (f *footer) readKeyValue(t *thriftReader) {
	var key, value []byte
	for id := range t.fields {
		switch id {
		case 1:
			key = t.bytes()
		case 2:
			value = t.bytes()
		}
	}
	f.values[string(key)] = string(value)
}

func readRowGroup(t *thriftReader, columns int) (g rowGroup) {
	for id := range t.fields {
		switch id {
		case 1:
			for n := range t.elements {
				if g.chunks == nil {
					g.chunks = make([]chunk, 0, min(n, columns))
				}
				g.chunks = append(g.chunks, chunk{stats: statistics{nulls: -1}})
				g.chunks[len(g.chunks)-1].read(t)
			}
		case 3:
			g.rows = t.int64()
		}
	}
	return g
}

func (c *chunk) read(t *thriftReader) {
	for id := range t.fields {
		switch id {
		case 1:
			c.elsewhere = len(t.bytes()) > 0
		case 3:
			c.readMetadata(t)
		case 4:
			c.offsetIndex.start = t.int64()
		case 5:
			c.offsetIndex.size = t.int64()
		case 6:
			c.columnIndex.start = t.int64()
		case 7:
			c.columnIndex.size = t.int64()
		case 8:
			c.elsewhere = true
		}
	}
}

func (c *chunk) readMetadata(t *thriftReader) {
	for id := range t.fields {
		switch id {
		case 4:
			c.codec = codec(t.int())
		case 5:
			c.values = t.int64()
		case 6:
			c.plainSize = t.int64()
		case 7:
			c.size = t.int64()
		case 9:
			c.firstData = t.int64()
		case 11:
			c.start = t.int64()
		case 12:
			c.stats.read(t)
		}
	}
	// Some writers put 0 for a dictionary, or for data pages, that the chunk does not have.
	if c.start <= 0 || c.firstData > 0 && c.start > c.firstData {
		c.start = c.firstData
	}
}

func (s *statistics) read(t *thriftReader) {
	var oldMin, oldMax []byte
	for id := range t.fields {
		switch id {
		case 1:
			oldMax = t.bytes()
		case 2:
			oldMin = t.bytes()
		case 3:
			s.nulls = t.int64()
		case 4:
			s.distinct = t.int64()
		case 5:
			s.max = t.bytes()
		case 6:
			s.min = t.bytes()
		}
	}
	if s.min == nil && s.max == nil {
		s.min, s.max, s.signed = oldMin, oldMax, true
	}
}

type pageHeader struct {
	kind, size, plainSize    int
	values, encoding         int
	defEncoding, repEncoding int
	defSize, repSize         int // in version 2, where levels are never compressed
	uncompressed             bool
	crc                      uint32
	hasCRC                   bool
}

func (h *pageHeader) read(t *thriftReader) {
	for id := range t.fields {
		switch id {
		case 1:
			h.kind = t.int()
		case 2:
			h.plainSize = t.int()
		case 3:
			h.size = t.int()
		case 4:
			h.crc, h.hasCRC = uint32(t.int()), true
		case 5, 7:
			for id := range t.fields {
				if id >= 1 && id <= 4 {
					*[...]*int{&h.values, &h.encoding, &h.defEncoding, &h.repEncoding}[id-1] = t.int()
				}
			}
		case 8:
			h.readV2(t)
		}
	}
}

func (h *pageHeader) readV2(t *thriftReader) {
	for id := range t.fields {
		switch id {
		case 1:
			h.values = t.int()
		case 4:
			h.encoding = t.int()
		case 5:
			h.defSize = t.int()
		case 6:
			h.repSize = t.int()
		case 7:
			h.uncompressed = !t.bool()
		}
	}
}

// pageEntry is what the page index says of a page.
type pageEntry struct {
	extent
	firstRow int64
	stats    statistics
	allNull  bool
}

// readPageIndex joins a chunk's offset index and column index. It returns nil if they are damaged.
func readPageIndex(offsets, bounds []byte) (pages []pageEntry) {
	t := &thriftReader{data: offsets, kind: tStruct}
	for id := range t.fields {
		if id != 1 {
			continue
		}
		for range t.elements {
			page := pageEntry{stats: statistics{nulls: -1}}
			for id := range t.fields {
				if id == 3 {
					page.firstRow = t.int64()
				}
			}
			pages = append(pages, page)
		}
	}
	t = &thriftReader{data: bounds, kind: tStruct, err: t.err}
	for id := range t.fields {
		if id > 5 {
			continue
		}
		i := 0
		for n := range t.elements {
			if n != len(pages) {
				t.fail(errBadMetadata)
				continue
			}
			switch page := &pages[i]; id {
			case 1:
				page.allNull = t.int() == tTrue
			case 2:
				page.stats.min = t.bytes()
			case 3:
				page.stats.max = t.bytes()
			case 5:
				page.stats.nulls = t.int64()
			}
			i++
		}
	}
	if t.err != nil {
		return nil
	}
	return pages
}
