package files

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/table"
)

const (
	// maxOpenFiles bounds the files that one task streams to. The rows of other routes wait in
	// memory, so that a task with thousands of partitions still writes one file for each.
	maxOpenFiles = 16
	// streamRows is how many rows of a route are gathered before they are encoded.
	streamRows = 4096
	// directRows is the fewest rows that are encoded at once. Fewer are gathered first, since encoders have a cost for each batch.
	directRows = streamRows / 4
	// drainRows is how many waiting rows are encoded at a time, which bounds the encoder's temporary memory.
	drainRows = 2 * streamRows
	// maxRouteBytes ends a route's file well before its waiting rows outgrow the offsets of one vector.
	maxRouteBytes = 1 << 30
)

// route is where the rows of one folder and bucket go. Each batch is divided among the routes:
//
//	day   mon tue mon wed        day=mon/   rows 0, 2   streaming: they are encoded once streamRows wait
//	                             day=tue/   row 1       streaming
//	                             day=wed/   row 3       past maxOpenFiles: they wait until Close, or until memory runs short
type route struct {
	folder    string
	partition []any
	bucket    int32

	files   int           // how many it has started
	file    *openFile     // nil unless streaming
	waiting *vector.Batch // nil if no row waits
	held    int64         // bytes
	rows    []int32       // of the current batch
}

// knownKey remembers the route of one combination of key values.
type knownKey struct {
	row   int // of writer.seenKeys
	route *route
}

// writer writes the rows of one task.
type writer struct {
	*Output
	task *table.Task

	routes   []*route
	byName   map[string]*route
	byHash   map[uint64][]*knownKey
	seenKeys *vector.Batch

	openFiles int
	held      int64 // bytes, in all routes
	failed    bool
}

func (w *writer) Write(b *vector.Batch) error {
	mark := w.task.Arena.Mark()
	defer w.task.Arena.Release(mark)
	w.failed = true // until shown otherwise, in case of a panic
	err := w.write(b)
	if err == nil && !w.task.Memory.Resize(w.held) {
		err = w.freeMemory()
	}
	w.failed = err != nil
	return writeError(err)
}

func pickColumns(b *vector.Batch, cols []int) *vector.Batch {
	out := &vector.Batch{Len: b.Len}
	for _, col := range cols {
		out.Cols = append(out.Cols, b.Cols[col])
	}
	return out
}

func (w *writer) write(b *vector.Batch) error {
	stored := pickColumns(b, w.storedCols)
	if len(w.keyCols) == 0 && len(w.bucketCols) == 0 {
		r := w.routeTo(nil, 0)
		defer w.account(r)
		return w.encode(r, stored)
	}
	for _, r := range w.assign(b) {
		part := stored
		if len(r.rows) < b.Len {
			part = stored.Select(w.task.Arena, r.rows)
		}
		r.rows = r.rows[:0]
		if err := w.deliver(r, part); err != nil {
			return err
		}
	}
	return nil
}

// assign puts each row in the rows of its route, and returns the routes that got any.
func (w *writer) assign(b *vector.Batch) []*route {
	keys := pickColumns(b, w.keyCols)
	if len(w.bucketCols) > 0 {
		keys.Cols = append(keys.Cols, vector.Of(types.Int, bucketsOf(w.task.Arena, pickColumns(b, w.bucketCols), w.buckets)))
	}
	// With one key that is a small dictionary, each entry is looked up once.
	var entries []int32
	var routeOfEntry []*route
	if key := keys.Cols[0]; len(keys.Cols) == 1 && key.Index != nil && key.Base.Len <= b.Len {
		entries = key.Index
		routeOfEntry = make([]*route, key.Base.Len)
	}
	var touched []*route
	for row, hash := range vector.HashRows(w.task.Arena, keys.Cols, b.Len) {
		var r *route
		if entries == nil {
			r = w.lookup(keys, row, hash)
		} else if r = routeOfEntry[entries[row]]; r == nil {
			r = w.lookup(keys, row, hash)
			routeOfEntry[entries[row]] = r
		}
		if len(r.rows) == 0 {
			touched = append(touched, r)
		}
		r.rows = append(r.rows, int32(row))
	}
	return touched
}

// lookup returns the route of a row, and makes one for keys that are new.
func (w *writer) lookup(keys *vector.Batch, row int, hash uint64) *route {
candidates:
	for _, known := range w.byHash[hash] {
		for col, values := range keys.Cols {
			if vector.Compare(values, row, w.seenKeys.Cols[col], known.row) != 0 {
				continue candidates
			}
		}
		return known.route
	}
	if w.seenKeys == nil {
		w.seenKeys = keys.Slice(nil, 0, 0).Clone()
	}
	w.seenKeys.Append(keys.Slice(w.task.Arena, row, row+1))
	values := keys.Row(row)
	var bucket int32
	if len(w.bucketCols) > 0 {
		bucket = values[len(w.keys)].(int32)
	}
	r := w.routeTo(values[:len(w.keys)], bucket)
	w.byHash[hash] = append(w.byHash[hash], &knownKey{row: w.seenKeys.Len - 1, route: r})
	return r
}

// routeTo goes by the folder's name, which NULL and the empty string share.
func (w *writer) routeTo(partition []any, bucket int32) *route {
	folder := w.folderOf(partition)
	name := folder + strconv.Itoa(int(bucket))
	if w.byName[name] == nil {
		w.byName[name] = &route{folder: folder, partition: partition, bucket: bucket}
		w.routes = append(w.routes, w.byName[name])
	}
	return w.byName[name]
}

// deliver encodes a route's share of a batch, or leaves it waiting.
func (w *writer) deliver(r *route, part *vector.Batch) error {
	defer w.account(r)
	streams := r.file != nil || w.openFiles < maxOpenFiles
	nothingWaits := r.waiting == nil || r.waiting.Len == 0
	if streams && nothingWaits && part.Len >= directRows {
		return w.encode(r, part)
	}
	if r.waiting == nil {
		r.waiting = vector.NewBatch(nil, w.stored.Children(), part.Len)
	}
	r.waiting.Append(part)
	if streams && r.waiting.Len >= streamRows {
		return w.drain(r)
	}
	if r.held > maxRouteBytes {
		return w.finish(r)
	}
	return nil
}

// drain encodes the rows that wait.
func (w *writer) drain(r *route) error {
	for lo := 0; r.waiting != nil && lo < r.waiting.Len; lo += drainRows {
		mark := w.task.Arena.Mark()
		err := w.encode(r, r.waiting.Slice(w.task.Arena, lo, min(lo+drainRows, r.waiting.Len)))
		w.task.Arena.Release(mark)
		if err != nil {
			return err
		}
	}
	if r.waiting != nil {
		r.waiting.Reset()
	}
	return nil
}

// encode writes rows to the route's file, and starts another whenever one reaches maxRecordsPerFile.
func (w *writer) encode(r *route, b *vector.Batch) (err error) {
	for lo := 0; lo < b.Len; {
		if r.file == nil {
			if r.file, err = w.create(w.task, r); err != nil {
				return err
			}
			w.openFiles++
		}
		n := b.Len - lo
		if w.maxRecords > 0 {
			n = int(min(int64(n), w.maxRecords-r.file.Rows))
		}
		if err := r.file.Write(b.Slice(w.task.Arena, lo, lo+n)); err != nil {
			return err
		}
		lo += n
		r.file.Rows += int64(n)
		if r.file.Rows == w.maxRecords {
			if err := w.closeFile(r); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *writer) closeFile(r *route) error {
	file := r.file
	if file == nil {
		return nil
	}
	r.file = nil
	w.openFiles--
	return file.finish()
}

// finish writes all of a route's rows, and frees what it holds.
func (w *writer) finish(r *route) error {
	defer w.account(r)
	if err := cmp.Or(w.task.Err(), w.drain(r)); err != nil {
		return err
	}
	r.waiting = nil
	r.rows = nil
	return w.closeFile(r)
}

// account brings the bytes that a route holds up to date.
func (w *writer) account(r *route) {
	w.held -= r.held
	r.held = 0
	if r.waiting != nil {
		r.held += r.waiting.Size()
	}
	if r.file != nil {
		r.held += r.file.Buffered()
	}
	w.held += r.held
}

// freeMemory frees at least half of the memory held, from the routes that hold most.
func (w *writer) freeMemory() error {
	routes := slices.SortedFunc(slices.Values(w.routes), func(a, b *route) int { return cmp.Compare(b.held, a.held) })
	goal := w.held / 2
	for _, r := range routes {
		if w.held <= goal && w.task.Memory.Resize(w.held) {
			return nil
		}
		if err := w.flush(r); err != nil {
			return err
		}
	}
	return w.task.Memory.Require(w.held, "Writing files")
}

// flush writes out what a route holds. Its file stays open only if it was streaming.
func (w *writer) flush(r *route) error {
	if r.file == nil {
		return w.finish(r)
	}
	defer w.account(r)
	if err := w.drain(r); err != nil || r.file == nil {
		return err
	}
	r.waiting = nil
	return r.file.Flush()
}

func (w *writer) Close() error {
	defer w.task.Memory.Release()
	var err error
	for _, r := range w.routes {
		if !w.failed {
			err = w.finish(r)
			w.failed = err != nil
		}
		if r.file != nil {
			err = errors.Join(err, r.file.out.Close())
			r.file = nil
		}
	}
	return writeError(err)
}
