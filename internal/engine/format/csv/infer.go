package csv

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/textual"
)

// inReadingOrder orders files as Spark's tasks take them, which decides whose header names the columns.
func (f *Format) inReadingOrder(all []*files.File) []*files.File {
	if f.WholeFile {
		return slices.SortedFunc(slices.Values(all), func(a, b *files.File) int { return strings.Compare(a.Path, b.Path) })
	}
	return slices.SortedStableFunc(slices.Values(all), func(a, b *files.File) int { return cmp.Compare(b.Size, a.Size) })
}

// firstRecord returns the text and the values of the record that gives the number of columns, and perhaps their names.
func (f *Format) firstRecord(ctx context.Context, all []*files.File) (text string, values []string, _ error) {
	for _, file := range f.inReadingOrder(all) {
		in, err := f.Container.Open(textual.NewTask(ctx), files.Split{File: file, Length: file.Size})
		if err == nil {
			text, values, err = (&splitter{Format: f, in: in}).readRecord()
			err = errors.Join(err, in.Close())
		}
		if err := f.ReadError(file, err); err != nil || values != nil {
			return text, values, err
		}
	}
	return "", nil, nil
}

// Infer implements files.Format.
func (f *Format) Infer(ctx context.Context, all []*files.File) (*types.Type, error) {
	header, values, err := f.firstRecord(ctx, all)
	if err != nil {
		return nil, err
	}
	found := make([]*types.Type, len(values))
	if !f.inferTypes || values == nil {
		return f.schemaOf(values, found), nil
	}
	parts, err := textual.ReadSplits(ctx, f.Container, all, func(in *textual.Input) ([]*types.Type, error) {
		return f.inferTypesIn(in, header, len(values))
	})
	for _, part := range parts {
		for col, t := range part {
			found[col] = f.commonType(found[col], t)
		}
	}
	return f.schemaOf(values, found), errors.Join(err, f.Times.CheckInference())
}

// inferTypesIn returns the type of each column in some lines, or nil for one with no value.
func (f *Format) inferTypesIn(in *textual.Input, header string, width int) ([]*types.Type, error) {
	s := &splitter{Format: f, in: in}
	sampler := f.sampler
	found := make([]*types.Type, width)
	cells := make([]vector.Span, width)
	atFileStart := in.First
	for {
		if more, err := s.advance(); !more {
			return found, err
		}
		for record, count := s.next(cells); count > 0; record, count = s.next(cells) {
			// Without multiLine, Spark leaves out every line that equals the header.
			isHeader := f.header && atFileStart
			if !f.WholeFile {
				isHeader = f.header && record.In(s.heap) == header
			}
			atFileStart = false
			if isHeader || !sampler.Picks() {
				continue
			}
			for col, cell := range cells {
				if t := found[col]; t != types.String {
					found[col] = f.widen(t, cell.In(s.heap))
				}
			}
		}
	}
}

// widen returns the type of a column after one more value. soFar is nil if it has had none.
func (f *Format) widen(soFar *types.Type, text string) *types.Type {
	if text == "" || text == f.null {
		return soFar
	}
	from := types.KindInt
	if soFar != nil {
		from = soFar.Kind
	}
	if t := f.typeOf(text, from); t != soFar {
		return f.commonType(soFar, t)
	}
	return soFar
}

// typeOf returns the first type that a text can be, trying them in Spark's order from a kind on.
func (f *Format) typeOf(text string, from types.Kind) *types.Type {
	switch from {
	case types.KindInt, types.KindLong:
		if x, ok := textual.ParseLong(text); ok {
			if from == types.KindInt && int64(int32(x)) == x {
				return types.Int
			}
			return types.Long
		}
		fallthrough
	case types.KindDecimal:
		if t := textual.DecimalType(f.locale.Normalize(text)); t != nil && t.Scale == 0 {
			return t
		}
		fallthrough
	case types.KindDouble:
		if _, ok := f.parseFloat(text, 64); ok {
			return types.Double
		}
		fallthrough
	case types.KindDate:
		if _, ok := f.Times.StrictDate(text); ok && f.preferDate {
			return types.Date
		}
		fallthrough
	case types.KindTimestamp, types.KindTimestampNTZ:
		if t := f.Times.InferTimestamp(text); t != nil {
			return t
		}
		fallthrough
	default:
		if _, ok := parseBool(text); ok {
			return types.Boolean
		}
		return types.String
	}
}

// commonType returns the type that has the values of both. Either may be nil.
func (f *Format) commonType(a, b *types.Type) *types.Type {
	switch {
	case a == nil || b == nil || a == b:
		return cmp.Or(a, b)
	case a.IsNumeric() && b.IsNumeric():
		return textual.WiderNumber(a, b)
	case a.IsTimestamp() && b.IsTimestamp():
		return types.Timestamp
	case !a.IsDatetime() || !b.IsDatetime():
		return types.String
	case f.Options.Has("timestampFormat") || f.Times.HasDatePattern():
		return types.String // A date reads as a timestamp only in the default formats.
	case a.Kind == types.KindDate:
		return b
	}
	return a
}

// schemaOf names columns from the values of the first record. A name that is missing or repeated
// gets the column's number.
func (f *Format) schemaOf(first []string, found []*types.Type) *types.Type {
	key := strings.ToLower
	if conf.CaseSensitive.In(f.Options.Conf) {
		key = strings.Clone
	}
	uses := map[string]int{}
	for _, name := range first {
		uses[key(name)]++
	}
	fields := make([]types.Field, len(first))
	for col, name := range first {
		if !f.header || name == "" || name == f.null {
			name = "_c" + strconv.Itoa(col)
		} else if uses[key(name)] > 1 {
			name += strconv.Itoa(col)
		}
		fields[col] = types.Field{Name: name, Type: cmp.Or(found[col], types.String), Nullable: true}
	}
	return types.Struct(fields...)
}
