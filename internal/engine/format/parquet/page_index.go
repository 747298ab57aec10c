package parquet

// pageEntry is what the page index says about a page. A chunk's page index has two parts: the offset index locates
// its pages, and the column index has their statistics.
type pageEntry struct {
	extent
	firstRow int64
	stats    statistics
	allNull  bool
}

// The fields of a ColumnIndex. All but the order are lists with an element for each page.
const (
	indexNullPages     = 1
	indexMinValues     = 2
	indexMaxValues     = 3
	indexBoundaryOrder = 4
	indexNullCounts    = 5
	indexNaNCounts     = 8
)

// readPageStarts returns the first row of each page of an offset index, or nil if they make no sense.
func readPageStarts(offsetIndex []byte, rows int64) (starts []int64) {
	t := &thriftReader{data: offsetIndex, kind: tStruct}
	for id := range t.fields {
		if id != 1 { // page_locations
			continue
		}
		for range t.elements {
			start := readFirstRow(t)
			isInOrder := start == 0
			if len(starts) > 0 {
				isInOrder = start > starts[len(starts)-1]
			}
			if !isInOrder || start >= rows {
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

// readFirstRow reads a PageLocation. It returns -1 if that lacks the row.
func readFirstRow(t *thriftReader) int64 {
	row := int64(-1)
	for id := range t.fields {
		if id == 3 { // first_row_index
			row = t.int64()
		}
	}
	return row
}

// readPageIndex joins a chunk's offset index and column index. It returns nil if they make no sense.
func readPageIndex(offsetIndex, columnIndex []byte, rows int64) (pages []pageEntry) {
	for _, start := range readPageStarts(offsetIndex, rows) {
		pages = append(pages, pageEntry{firstRow: start, stats: statistics{nulls: -1}})
	}
	t := &thriftReader{data: columnIndex, kind: tStruct}
	for id := range t.fields {
		switch id {
		case indexNullPages, indexMinValues, indexMaxValues, indexNullCounts, indexNaNCounts:
			readIndexList(t, id, pages)
		}
	}
	if t.err != nil {
		return nil
	}
	return pages
}

func readIndexList(t *thriftReader, id int, pages []pageEntry) {
	next := 0
	for length := range t.elements {
		if length != len(pages) {
			t.fail(errBadMetadata)
			continue
		}
		page := &pages[next]
		next++
		switch id {
		case indexNullPages:
			page.allNull = t.int() == tTrue
		case indexMinValues:
			page.stats.min = t.bytes()
		case indexMaxValues:
			page.stats.max = t.bytes()
		case indexNullCounts:
			page.stats.nulls = t.int64()
		case indexNaNCounts:
			page.stats.nans = t.int64()
			page.stats.hasNaNCount = true
		}
	}
}
