package files

import (
	"errors"
	"io/fs"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/table"
)

// reader reads the splits of one partition in turn, and adds the partition columns.
type reader struct {
	*scan
	task   *table.Task
	splits []Split // those not yet opened

	file           *File
	current        table.Reader
	keys           []*vector.Vector // the file's partition values, as constants
	metadataValues []*vector.Vector // see metadataOf

	rows    int              // of the current batch
	decoded []*vector.Vector // the columns of the current batch, if corrupt files are skipped
}

func (r *reader) Next() (int, error) {
	for r.current != nil || len(r.splits) > 0 {
		err := r.advance()
		if err == nil && r.rows > 0 {
			return r.rows, nil
		}
		closeErr := r.Close()
		if err != nil && !r.ignores(err) {
			return 0, ReadError(r.file, err)
		}
		if closeErr != nil {
			return 0, closeErr
		}
	}
	return 0, nil
}

func (r *reader) advance() (err error) {
	if r.current == nil {
		if err := r.open(); err != nil {
			return err
		}
	}
	r.rows, err = r.current.Next()
	if err != nil || r.rows == 0 || !r.ignoreCorrupt {
		return err
	}
	// A batch can be dropped only before the engine has seen any of it.
	r.decoded = r.decoded[:0]
	for col := range r.read.Schema.Fields {
		values, err := r.current.Column(col, nil)
		if err != nil {
			return err
		}
		r.decoded = append(r.decoded, values)
	}
	return nil
}

func (r *reader) open() error {
	split := r.splits[0]
	r.splits = r.splits[1:]
	r.file = split.File
	r.keys = r.keys[:0]
	if err := r.task.Err(); err != nil {
		return err
	}
	for _, values := range r.table.Partitions.Cols {
		r.keys = append(r.keys, values.Repeat(nil, split.Partition, 1))
	}
	r.task.File = kernel.InputFile{Path: URI(split.Path), Start: split.Start, Length: split.Length}
	if r.metadata != nil {
		r.metadataValues = metadataOf(split, r.metadata)
	}
	r.task.Files++
	current, err := r.table.Format.Open(r.task, split, r.read)
	if err == nil {
		r.current = current
	}
	return err
}

func (r *reader) ignores(err error) bool {
	if errors.Is(err, fs.ErrNotExist) {
		return r.ignoreMissing
	}
	return r.ignoreCorrupt && IsCorrupt(ReadError(r.file, err))
}

func (r *reader) Column(col int, rows []int32) (*vector.Vector, error) {
	source := r.columns[col]
	n := r.rows
	if rows != nil {
		n = len(rows)
	}
	switch {
	case source.key >= 0:
		return r.keys[source.key].Repeat(nil, 0, n), nil
	case source.isMetadata:
		return r.metadataColumn(source, rows, n)
	}
	return r.storedColumn(source.stored, rows)
}

func (r *reader) storedColumn(col int, rows []int32) (*vector.Vector, error) {
	switch {
	case r.ignoreCorrupt && rows == nil:
		return r.decoded[col], nil
	case r.ignoreCorrupt:
		return r.decoded[col].Select(r.task.Arena, rows), nil
	}
	values, err := r.current.Column(col, rows)
	if err != nil {
		return nil, ReadError(r.file, err)
	}
	return values, nil
}

func (r *reader) Close() error {
	current := r.current
	r.current = nil
	if current == nil {
		return nil
	}
	// A format may find damage as it leaves a file that was not read to its end.
	if err := current.Close(); err != nil && !r.ignores(err) {
		return ReadError(r.file, err)
	}
	return nil
}
