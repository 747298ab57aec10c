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
)

// route is where the rows of one folder and bucket go.
type route struct {
	folder    string
	partition []any
	bucket    int32

	files   int
	file    *openFile     // nil unless streaming
	waiting *vector.Batch // nil if no row waits
	held    int64
	rows    []int32 // of the current batch
}

// keyed remembers the route of one combination of key values.
type keyed struct {
	row   int // of writer.keys
	route *route
}

// writer writes the rows of one task.
type writer struct {
	*Output
	task *table.Task

	routes []*route
	byName map[string]*route
	byHash map[uint64][]*keyed
	keys   *vector.Batch

	open   int
	held   int64
	failed bool
}

func (w *writer) Write(b *vector.Batch) error {
	mark := w.task.Arena.Mark()
	defer w.task.Arena.Release(mark)
	w.failed = true // until shown otherwise, in case of a panic
	err := w.write(b)
	if err == nil && !w.task.Memory.Resize(w.held) {
		err = w.relieve()
	}
	w.failed = err != nil
	return w.writeError(err)
}

func pick(b *vector.Batch, cols []int) *vector.Batch {
	out := &vector.Batch{Len: b.Len}
	for _, col := range cols {
		out.Cols = append(out.Cols, b.Cols[col])
	}
	return out
}

func (w *writer) write(b *vector.Batch) error {
	stored := pick(b, w.storedCols)
	if len(w.keyCols) == 0 && len(w.hashed) == 0 {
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
	keys := pick(b, w.keyCols)
	if len(w.hashed) > 0 {
		keys.Cols = append(keys.Cols, vector.Of(types.Int, bucketsOf(w.task.Arena, pick(b, w.hashed), w.buckets)))
	}
	// With one key that is a small dictionary, each entry is looked up once.
	var entries []int32
	var ofEntry []*route
	if key := keys.Cols[0]; len(keys.Cols) == 1 && key.Index != nil && key.Base.Len <= b.Len {
		entries, ofEntry = key.Index, make([]*route, key.Base.Len)
	}
	var touched []*route
	for row, hash := range vector.HashRows(w.task.Arena, keys.Cols, b.Len) {
		var r *route
		if entries == nil {
			r = w.lookup(keys, row, hash)
		} else if r = ofEntry[entries[row]]; r == nil {
			r = w.lookup(keys, row, hash)
			ofEntry[entries[row]] = r
		}
		if len(r.rows) == 0 {
			touched = append(touched, r)
		}
		r.rows = append(r.rows, int32(row))
	}
	return touched
}

func (w *writer) lookup(keys *vector.Batch, row int, hash uint64) *route {
candidates:
	for _, known := range w.byHash[hash] {
		for col, values := range keys.Cols {
			if vector.Compare(values, row, w.keys.Cols[col], known.row) != 0 {
				continue candidates
			}
		}
		return known.route
	}
	if w.keys == nil {
		w.keys = keys.Slice(nil, 0, 0).Clone()
	}
	w.keys.Append(keys.Slice(w.task.Arena, row, row+1))
	values, bucket := keys.Row(row), int32(0)
	if len(w.hashed) > 0 {
		bucket = values[len(w.Keys)].(int32)
	}
	r := w.routeTo(values[:len(w.Keys)], bucket)
	w.byHash[hash] = append(w.byHash[hash], &keyed{w.keys.Len - 1, r})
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

func (w *writer) deliver(r *route, part *vector.Batch) error {
	defer w.account(r)
	streams := r.file != nil || w.open < maxOpenFiles
	if streams && part.Len >= streamRows/4 && (r.waiting == nil || r.waiting.Len == 0) {
		return w.encode(r, part)
	}
	if r.waiting == nil {
		r.waiting = vector.NewBatch(nil, w.Stored.Children(), part.Len)
	}
	r.waiting.Append(part)
	if streams && r.waiting.Len >= streamRows {
		return w.drain(r)
	}
	if r.held > 1<<30 { // Well before one vector is full.
		return w.finish(r)
	}
	return nil
}

func (w *writer) drain(r *route) error {
	for lo := 0; r.waiting != nil && lo < r.waiting.Len; lo += 2 * streamRows {
		mark := w.task.Arena.Mark()
		err := w.encode(r, r.waiting.Slice(w.task.Arena, lo, min(lo+2*streamRows, r.waiting.Len)))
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

// encode writes rows to the route's file, and starts another whenever one has its most rows.
func (w *writer) encode(r *route, b *vector.Batch) (err error) {
	for lo := 0; lo < b.Len; {
		if r.file == nil {
			if r.file, err = w.create(w.task, r); err != nil {
				return err
			}
			w.open++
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
	w.open--
	return file.finish()
}

// finish writes all of a route's rows, and frees what it holds.
func (w *writer) finish(r *route) error {
	defer w.account(r)
	if err := cmp.Or(w.task.Err(), w.drain(r)); err != nil {
		return err
	}
	r.waiting, r.rows = nil, nil
	return w.closeFile(r)
}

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

// relieve frees at least half of the memory held, from the routes that hold most.
func (w *writer) relieve() error {
	routes := slices.SortedFunc(slices.Values(w.routes), func(a, b *route) int { return cmp.Compare(b.held, a.held) })
	goal := w.held / 2
	for _, r := range routes {
		if w.held <= goal && w.task.Memory.Resize(w.held) {
			return nil
		}
		var err error
		if r.file == nil {
			err = w.finish(r)
		} else if err = w.drain(r); err == nil && r.file != nil {
			r.waiting, err = nil, r.file.Flush()
		}
		w.account(r)
		if err != nil {
			return err
		}
	}
	return w.task.Memory.Require(w.held, "Writing files")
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
			err, r.file = errors.Join(err, r.file.out.Close()), nil
		}
	}
	return w.writeError(err)
}
