package parquet

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
)

const (
	// maxGroupRows ends a row group of narrow rows early, so that statistics prune and tasks share a file.
	maxGroupRows = 1 << 20
	// A batch that keeps more than hugeBatch bytes alive is written in slices of hugeSlice rows, to keep pages small.
	hugeBatch = 64 << 20
	hugeSlice = 64
	// outputBufferSize gathers the small writes of indexes and narrow chunks.
	outputBufferSize = 32 << 10
)

type writeOptions struct {
	codec               codec
	groupSize, pageSize int64
	pageRows            int
	dictionary          bool
}

// The defaults are those of parquet-java.
const (
	defaultGroupSize = 128 << 20
	defaultPageSize  = 1 << 20
	defaultPageRows  = 20_000
)

func writeOptionsOf(settings *option.Parser) writeOptions {
	return writeOptions{
		codec:      option.Parse(settings, parseCodecOption, compression.In(settings.Conf), codecKey),
		groupSize:  option.Parse(settings, conf.Size, defaultGroupSize, groupSizeKey),
		pageSize:   option.Parse(settings, conf.Size, defaultPageSize, pageSizeKey),
		pageRows:   option.Parse(settings, conf.Between(1, 1<<30), defaultPageRows, pageRowsKey),
		dictionary: settings.Bool(dictionaryKey, true),
	}
}

func parseCodecOption(name string) (codec, error) {
	found, err := parseCodec(name)
	if err != nil {
		return 0, sparkerr.IllegalArgument.New("CODEC_NOT_AVAILABLE.WITH_AVAILABLE_CODECS_SUGGESTION",
			"The codec %q is not available for Parquet: %w.", name, err)
	}
	return found, nil
}

// Extension implements files.Format.
func (f *Format) Extension() string { return codecExtensions[f.writing.codec] + ".parquet" }

// writer writes one file. It holds a row group's pages, compressed, until the group is full.
type writer struct {
	*Format
	footer
	arena   *vector.Arena
	out     *bufio.Writer
	offset  int64
	schema  *types.Type
	columns []*shredder
	chunks  []*chunkWriter
	rows    int64 // of the row group
	scratch scratch
	indexes [][]pageEntry // of each chunk written
}

// Create implements files.Format. Once closed, the encoder's Summary is a Summary.
func (f *Format) Create(task *table.Task, out io.Writer, schema *types.Type) (files.Encoder, error) {
	if f.writing.codec == lzoCodec {
		return nil, errLZO()
	}
	w := &writer{Format: f, arena: task.Arena, out: bufio.NewWriterSize(out, outputBufferSize), schema: schema.AsNullable()}
	w.root = &node{name: "spark_schema", physical: groupType}
	// The version tells Spark which calendar the dates are in.
	w.values = map[string]string{keyVersion: conf.SparkVersion, keySchema: w.schema.JSON()}
	for key, mode := range map[string]string{keyLegacyDates: writeRebase.In(f.conf), keyLegacyInt96: writeRebase96.In(f.conf)} {
		if mode == rebaseLegacy {
			w.values[key] = ""
			w.values[keyZone], _ = f.conf.Get(conf.TimeZone.Key)
		}
	}

	for _, field := range w.schema.Fields {
		w.columns = append(w.columns, w.declare(w.root, field, optional))
	}
	w.orders = slices.Repeat([]int{typeOrder}, len(w.leaves))
	w.put([]byte(magic))
	return w, nil
}

// put writes data and returns where it is. It leaves any error to the buffer, which keeps it until it is flushed.
func (w *writer) put(data []byte) extent {
	_, _ = w.out.Write(data)
	written := extent{start: w.offset, size: int64(len(data))}
	w.offset = written.end()
	return written
}

func (w *writer) Write(b *vector.Batch) error {
	step := min(vector.BatchSize, w.writing.pageRows)
	if b.Size() > hugeBatch {
		step = min(step, hugeSlice)
	}
	for lo := 0; lo < b.Len; lo += step {
		if err := w.writeRows(b, lo, min(lo+step, b.Len)); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) writeRows(b *vector.Batch, lo, hi int) error {
	mark := w.arena.Mark()
	for col, column := range w.columns {
		err := column.write(w.arena, b.Cols[col].Slice(w.arena, lo, hi))
		w.arena.Release(mark)
		if err != nil {
			return err
		}
	}

	var size int64
	for _, c := range w.chunks {
		size += c.size()
	}
	w.rows += int64(hi - lo)
	if w.rows >= maxGroupRows || size >= w.writing.groupSize {
		return w.endGroup()
	}
	return nil
}

func (w *writer) Buffered() int64 {
	size := int64(w.out.Size() + cap(w.scratch.plain) + cap(w.scratch.compressed))
	for _, c := range w.chunks {
		size += c.memory()
	}
	return size
}

func (w *writer) Flush() error {
	err := w.endGroup()
	for _, c := range w.chunks {
		c.free()
	}
	w.scratch = scratch{}
	return err
}

func (w *writer) endGroup() error {
	if w.rows == 0 {
		return nil
	}
	group := rowGroup{rows: w.rows}
	for _, c := range w.chunks {
		written, pages, err := c.finish()
		if err != nil {
			return err
		}
		group.chunks = append(group.chunks, written)
		w.indexes = append(w.indexes, pages)
	}
	w.groups = append(w.groups, group)
	w.rows = 0
	return w.out.Flush()
}

// writtenChunk returns the chunk of indexes[i].
func (w *writer) writtenChunk(i int) *chunk {
	return &w.groups[i/len(w.leaves)].chunks[i%len(w.leaves)]
}

func (w *writer) Close() error {
	if err := w.Flush(); err != nil {
		return err
	}
	for i, pages := range w.indexes {
		if index := columnIndexOf(pages); index != nil {
			w.writtenChunk(i).columnIndex = w.put(index)
			w.put(indexChecksum(offsetIndexOf(pages), index))
		}
	}
	for i, pages := range w.indexes {
		c := w.writtenChunk(i)
		c.offsetIndex = w.put(offsetIndexOf(pages))
		w.put(c.headerSums)
	}

	meta := w.encodeWithChecksum()
	w.put(append(binary.LittleEndian.AppendUint32(meta, uint32(len(meta))), magic...))
	return w.out.Flush()
}
