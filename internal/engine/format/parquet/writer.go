package parquet

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
)

const (
	// groupRows ends a row group of narrow rows early, so that statistics prune and tasks share a file.
	groupRows = 1 << 20
	// A batch that keeps more than hugeBatch bytes alive is written in slices, to keep pages small.
	hugeBatch, hugeSlice = 64 << 20, 64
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
		return nil, sparkerr.Unsupported("Parquet files compressed with LZO")
	}
	w := &writer{Format: f, arena: task.Arena, out: bufio.NewWriterSize(out, 32<<10), schema: schema.AsNullable()}
	w.root = &node{name: "spark_schema", physical: groupType}
	w.values = map[string]string{keyVersion: sparkVersion, keySchema: w.schema.JSON()}
	for key, mode := range map[string]string{keyLegacyDates: writeRebase.In(f.conf), keyLegacyInt96: writeRebase96.In(f.conf)} {
		if mode == "LEGACY" {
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

// put leaves any error to the buffer, which keeps it until it is flushed.
func (w *writer) put(data []byte) extent {
	_, _ = w.out.Write(data)
	w.offset += int64(len(data))
	return extent{w.offset - int64(len(data)), int64(len(data))}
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
	if w.rows >= groupRows || size >= w.writing.groupSize {
		return w.endGroup()
	}
	return nil
}

func (w *writer) Buffered() int64 {
	size := int64(w.out.Size() + cap(w.scratch.plain) + cap(w.scratch.packed))
	for _, c := range w.chunks {
		size += c.held()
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
	w.groups, w.rows = append(w.groups, group), 0
	return w.out.Flush()
}

func (w *writer) Close() error {
	if err := w.Flush(); err != nil {
		return err
	}
	for i, pages := range w.indexes {
		if index := columnIndexOf(pages); index != nil {
			w.groups[i/len(w.leaves)].chunks[i%len(w.leaves)].columnIndex = w.put(index)
			w.put(indexChecksum(offsetIndexOf(pages), index))
		}
	}
	for i, pages := range w.indexes {
		c := &w.groups[i/len(w.leaves)].chunks[i%len(w.leaves)]
		c.offsetIndex = w.put(offsetIndexOf(pages))
		w.put(c.headerSums)
	}
	meta := w.encodeWithChecksum()
	w.put(append(binary.LittleEndian.AppendUint32(meta, uint32(len(meta))), magic...))
	return w.out.Flush()
}

// Summary has the statistics of a written file's columns and fields of structs that are not nested themselves,
// by SummaryKey. A field is NULL also where a struct around it is. The minimum and maximum of a string
// enclose its values and need not be among them.
type Summary map[string]table.ColumnStats

// SummaryKey returns the key of a column, which is its name, or of a field in it.
func SummaryKey(path []string) string { return strings.Join(path, "\x00") }

func (w *writer) Summary() any {
	summary := Summary{}
	b := &binder{Format: w.Format, file: &file{footer: &w.footer}, calendars: w.calendarsOf(&w.footer)}
	w.summarize(summary, b, w.schema, nil)
	return summary
}

func (w *writer) summarize(summary Summary, b *binder, t *types.Type, path []string) {
	if t.Kind == types.KindStruct {
		for _, field := range t.Fields {
			w.summarize(summary, b, field.Type, append(slices.Clip(path), field.Name))
		}
		return
	}
	g := b.gaugeOf(w.schema, path)
	if g == nil || g.node == nil {
		return
	}
	stats := g.extend(table.ColumnStats{}, w.groups)
	for _, group := range w.groups {
		if s := group.chunks[g.node.leaf].stats; s.max == nil && s.nulls < group.rows {
			stats.Min, stats.Max = nil, nil
		}
	}
	summary[SummaryKey(path)] = stats
}
