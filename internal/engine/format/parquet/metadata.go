package parquet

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
	rows   int64
	// orders has, for each leaf, the order that its min_value and max_value follow, unless the writer has not said.
	orders []int

	verified bool // vonk wrote the file, and the footer matches its checksum
}

// The members of Parquet's ColumnOrder that are known here.
const (
	typeOrder  = 1
	totalOrder = 2 // of IEEE 754
)

// fieldSet is the numbers of the fields that a struct has had.
type fieldSet uint64

func (s *fieldSet) add(id int) { *s |= 1 << uint(id) }

// require fails unless the struct has had some fields. One wrong bit can renumber all that follow it.
func (s fieldSet) require(t *thriftReader, required fieldSet) {
	if s&required != required {
		t.fail(errBadMetadata)
	}
}

type rowGroup struct {
	rows   int64
	chunks []chunk
}

// chunk is one column of a row group.
type chunk struct {
	physical                 physical
	path                     []byte // the Thrift list of its names, left encoded since it is only compared; kept only in the first row group
	codec                    codec
	values                   int64
	start, size, plainSize   int64
	firstData                int64
	stats                    statistics
	columnIndex, offsetIndex extent
	elsewhere                bool   // in another file, or encrypted
	headerSums               []byte // of a chunk that is being written
}

type extent struct{ start, size int64 }

func (e extent) end() int64 { return e.start + e.size }

type statistics struct {
	min, max        []byte // nil if unknown
	signed          bool   // they are the old fields, found by comparing signed values or bytes
	nulls, distinct int64  // nulls is -1 if unknown
	nans            int64
	hasNaNCount     bool
}

func (f *footer) read(t *thriftReader) (elements []*node) {
	var seen fieldSet
	for id := range t.fields {
		seen.add(id)
		switch id {
		case 2:
			for range t.elements {
				elements = append(elements, readNode(t))
			}
		case 3:
			f.rows = t.int64()
		case 4:
			for range t.elements {
				f.groups = append(f.groups, readRowGroup(t, len(elements), len(f.groups) == 0))
			}
		case 5:
			for range t.elements {
				f.readKeyValue(t)
			}
		case 7:
			for range t.elements {
				order := 0
				for member := range t.fields {
					order = member
				}
				f.orders = append(f.orders, order)
			}
		}
	}
	seen.require(t, 1<<2|1<<3|1<<4)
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

func readRowGroup(t *thriftReader, columns int, withPaths bool) (g rowGroup) {
	var seen fieldSet
	for id := range t.fields {
		seen.add(id)
		switch id {
		case 1:
			for n := range t.elements {
				if g.chunks == nil {
					g.chunks = make([]chunk, 0, min(n, columns))
				}
				g.chunks = append(g.chunks, chunk{stats: statistics{nulls: -1}})
				g.chunks[len(g.chunks)-1].read(t, withPaths)
			}
		case 3:
			g.rows = t.int64()
		}
	}
	seen.require(t, 1<<1|1<<3)
	return g
}

func (c *chunk) read(t *thriftReader, withPath bool) {
	for id := range t.fields {
		switch id {
		case 1:
			c.elsewhere = len(t.bytes()) > 0
		case 3:
			c.readMetadata(t, withPath)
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

func (c *chunk) readMetadata(t *thriftReader, withPath bool) {
	var seen fieldSet
	for id := range t.fields {
		seen.add(id)
		switch id {
		case 1:
			c.physical = physical(t.int())
		case 3:
			if withPath {
				c.path = t.encodedList()
			}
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
	seen.require(t, 1<<1|1<<4|1<<5|1<<7|1<<9)
	// Some writers put 0 for a dictionary, or for data pages, that the chunk does not have.
	if c.start <= 0 || (c.firstData > 0 && c.start > c.firstData) {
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
		case 9:
			s.nans, s.hasNaNCount = t.int64(), true
		}
	}
	if s.min == nil && s.max == nil {
		s.min = oldMin
		s.max = oldMax
		s.signed = true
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
	var seen fieldSet
	for id := range t.fields {
		seen.add(id)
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
	seen.require(t, 1<<1|1<<2|1<<3)
	switch h.kind {
	case dataPage:
		seen.require(t, 1<<5)
	case dictionaryPage:
		seen.require(t, 1<<7)
	case dataPageV2:
		seen.require(t, 1<<8)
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

// readPageStarts returns the first row of each page of an offset index, or nil if they make no sense.
func readPageStarts(offsets []byte, rows int64) (starts []int64) {
	t := &thriftReader{data: offsets, kind: tStruct}
	for id := range t.fields {
		if id != 1 {
			continue
		}
		for range t.elements {
			start := int64(-1)
			for id := range t.fields {
				if id == 3 {
					start = t.int64()
				}
			}
			if start >= rows || (len(starts) == 0 && start != 0) || (len(starts) > 0 && start <= starts[len(starts)-1]) {
				t.fail(errBadMetadata)
			}
			starts = append(starts, start)
		}
	}
	if t.err != nil {
		return nil
	}
	return starts
}

// readPageIndex joins a chunk's offset index and column index. It returns nil if they make no sense.
func readPageIndex(offsets, bounds []byte, rows int64) (pages []pageEntry) {
	for _, start := range readPageStarts(offsets, rows) {
		pages = append(pages, pageEntry{firstRow: start, stats: statistics{nulls: -1}})
	}
	t := &thriftReader{data: bounds, kind: tStruct}
	for id := range t.fields {
		if id > 5 && id != 8 {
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
			case 8:
				page.stats.nans, page.stats.hasNaNCount = t.int64(), true
			}
			i++
		}
	}
	if t.err != nil {
		return nil
	}
	return pages
}
