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

var physicalWidths = [...]int{boolean: 1, int32Type: 4, int64Type: 8, int96Type: int96Size, floatType: 4, doubleType: 8, byteArray: 8}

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

	lastKnownEncoding = encStreamSplit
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

// countRows sums the row groups. The footer's own total may be 0.
func (f *footer) countRows() (rows int64) {
	for i := range f.groups {
		rows += f.groups[i].rows
	}
	return rows
}

// The members of Parquet's ColumnOrder that are known here.
const (
	typeOrder  = 1
	totalOrder = 2 // of IEEE 754
)

// fieldSet is the numbers of the fields that a struct has had.
type fieldSet uint64

func (s *fieldSet) add(id int) { *s |= 1 << uint(id) }

// require fails unless the struct has had some fields. One flipped bit can renumber all the fields after it.
func (s fieldSet) require(t *thriftReader, ids ...int) {
	for _, id := range ids {
		if s&(1<<id) == 0 {
			t.fail(errBadMetadata)
		}
	}
}

type rowGroup struct {
	rows   int64
	chunks []chunk
}

// chunk is one column of a row group.
type chunk struct {
	physical                 physical
	path                     []byte // its names, left as a Thrift list since they are only compared; set in the first row group
	codec                    codec
	values                   int64
	start, size, plainSize   int64
	firstData                int64
	stats                    statistics
	columnIndex, offsetIndex extent
	isExternal               bool   // in another file, or encrypted
	headerSums               []byte // of a chunk that is being written
}

func (c *chunk) extent() extent { return extent{start: c.start, size: c.size} }
func (c *chunk) end() int64     { return c.start + c.size }

// extent is a range of the bytes of a file.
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
		case 2: // schema
			for range t.elements {
				elements = append(elements, readNode(t))
			}
		case 3: // num_rows
			f.rows = t.int64()
		case 4: // row_groups
			for range t.elements {
				f.groups = append(f.groups, readRowGroup(t, len(elements), len(f.groups) == 0))
			}
		case 5: // key_value_metadata
			for range t.elements {
				f.readKeyValue(t)
			}
		case 7: // column_orders
			for range t.elements {
				order := 0
				for member := range t.fields {
					order = member
				}
				f.orders = append(f.orders, order)
			}
		}
	}
	seen.require(t, 2, 3, 4)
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
		case 1: // columns
			for n := range t.elements {
				if g.chunks == nil {
					g.chunks = make([]chunk, 0, min(n, columns))
				}
				g.chunks = append(g.chunks, chunk{stats: statistics{nulls: -1}})
				g.chunks[len(g.chunks)-1].read(t, withPaths)
			}
		case 3: // num_rows
			g.rows = t.int64()
		}
	}
	seen.require(t, 1, 3)
	return g
}

func (c *chunk) read(t *thriftReader, withPath bool) {
	for id := range t.fields {
		switch id {
		case 1: // file_path
			c.isExternal = len(t.bytes()) > 0
		case 3: // meta_data
			c.readMetadata(t, withPath)
		case 4:
			c.offsetIndex.start = t.int64()
		case 5:
			c.offsetIndex.size = t.int64()
		case 6:
			c.columnIndex.start = t.int64()
		case 7:
			c.columnIndex.size = t.int64()
		case 8: // crypto_metadata
			c.isExternal = true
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
		case 3: // path_in_schema
			if withPath {
				c.path = t.encodedList()
			}
		case 4:
			c.codec = codec(t.int())
		case 5: // num_values
			c.values = t.int64()
		case 6: // total_uncompressed_size
			c.plainSize = t.int64()
		case 7: // total_compressed_size
			c.size = t.int64()
		case 9: // data_page_offset
			c.firstData = t.int64()
		case 11: // dictionary_page_offset
			c.start = t.int64()
		case 12:
			c.stats.read(t)
		}
	}
	seen.require(t, 1, 4, 5, 7, 9)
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
			s.nans = t.int64()
			s.hasNaNCount = true
		}
	}
	if s.min == nil && s.max == nil {
		s.min = oldMin
		s.max = oldMax
		s.signed = true
	}
}

// pageHeader describes a page. size is what it takes in the file, and plainSize what it takes once decompressed.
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
			h.crc = uint32(t.int())
			h.hasCRC = true
		case 5, 7: // data_page_header, dictionary_page_header
			h.readV1(t)
		case 8: // data_page_header_v2
			h.readV2(t)
		}
	}
	seen.require(t, 1, 2, 3)
	switch h.kind {
	case dataPage:
		seen.require(t, 5)
	case dictionaryPage:
		seen.require(t, 7)
	case dataPageV2:
		seen.require(t, 8)
	}
}

// isPlausible reports whether the sizes and counts make sense by themselves.
func (h *pageHeader) isPlausible() bool {
	return min(h.size, h.plainSize, h.values, h.defSize, h.repSize) >= 0 && h.defSize+h.repSize <= min(h.size, h.plainSize)
}

// readV1 also reads the header of a dictionary, which begins with the same two fields.
func (h *pageHeader) readV1(t *thriftReader) {
	for id := range t.fields {
		switch id {
		case 1:
			h.values = t.int()
		case 2:
			h.encoding = t.int()
		case 3:
			h.defEncoding = t.int()
		case 4:
			h.repEncoding = t.int()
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
