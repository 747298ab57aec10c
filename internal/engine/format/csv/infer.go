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
	"vonk/internal/engine/table"
)

// inReadingOrder orders files as Spark's tasks take them, which decides whose header names the columns.
func (f *Format) inReadingOrder(all []*files.File) []*files.File {
	if f.Whole {
		return slices.SortedFunc(slices.Values(all), func(a, b *files.File) int { return strings.Compare(a.Path, b.Path) })
	}
	return slices.SortedStableFunc(slices.Values(all), func(a, b *files.File) int { return cmp.Compare(b.Size, a.Size) })
}

// Infer implements files.Format.
func (f *Format) Infer(ctx context.Context, all []*files.File) (*types.Type, error) {
	var header string
	var values []string
	for _, file := range f.inReadingOrder(all) {
		in, err := f.Container.Open(textual.NewTask(ctx), files.Split{File: file, Length: file.Size})
		if err == nil {
			header, values, err = (&splitter{Format: f, in: in}).first()
			err = errors.Join(err, in.Close())
		}
		if err := f.ReadError(file, err); err != nil {
			return nil, err
		}
		if values != nil {
			break
		}
	}
	found := make([]*types.Type, len(values))
	if !f.inferTypes || values == nil {
		return f.schemaOf(values, found), nil
	}
	parts, err := textual.Survey(ctx, f.Container, all, func(_ *table.Task, in *textual.Input) ([]*types.Type, error) {
		return f.survey(in, header, len(values))
	})
	for _, part := range parts {
		for col, t := range part {
			found[col] = f.common(found[col], t)
		}
	}
	return f.schemaOf(values, found), errors.Join(err, f.times.CheckInference())
}

// survey returns the type of each column in some lines, or nil for one with no value.
func (f *Format) survey(in *textual.Input, header string, width int) ([]*types.Type, error) {
	s, sampler := &splitter{Format: f, in: in}, f.sampler
	found, cells := make([]*types.Type, width), make([]vector.Span, width)
	for atHeader := f.Whole && in.First; ; {
		if more, err := s.advance(); !more {
			return found, err
		}
		for record, count := s.next(cells); count > 0; record, count = s.next(cells) {
			if (f.header && (atHeader || (!f.Whole && record.In(s.heap) == header))) || !sampler.Picks() {
				atHeader = false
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

// widen returns the type of a column that had one so far, or nil, and has one more value.
func (f *Format) widen(soFar *types.Type, text string) *types.Type {
	if text == "" || text == f.null {
		return soFar
	}
	from := types.KindInt
	if soFar != nil {
		from = soFar.Kind
	}
	if t := f.typeOf(text, from); t != soFar {
		return f.common(soFar, t)
	}
	return soFar
}

// typeOf returns the first type that a text can be, from a kind on in Spark's order of trying.
func (f *Format) typeOf(text string, from types.Kind) *types.Type {
	switch from {
	case types.KindInt, types.KindLong:
		if x, ok := textual.Long(text); ok && from == types.KindInt && int64(int32(x)) == x {
			return types.Int
		} else if ok {
			return types.Long
		}
		fallthrough
	case types.KindDecimal:
		if t := textual.DecimalType(f.locale.Plain(text)); t != nil && t.Scale == 0 {
			return t
		}
		fallthrough
	case types.KindDouble:
		if _, ok := f.parseFloat(text, 64); ok {
			return types.Double
		}
		fallthrough
	case types.KindDate:
		if _, ok := f.times.StrictDate(text); ok && f.preferDate {
			return types.Date
		}
		fallthrough
	case types.KindTimestamp, types.KindTimestampNTZ:
		if t := f.times.InferTimestamp(text); t != nil {
			return t
		}
	}
	if _, ok := parseBool(text); ok {
		return types.Boolean
	}
	return types.String
}

func (f *Format) common(a, b *types.Type) *types.Type {
	if a == nil || b == nil || a == b {
		return cmp.Or(a, b)
	}
	if a.Kind > b.Kind {
		a, b = b, a
	}
	_, patterned := f.options.Get("timestampFormat")
	switch {
	case a.IsNumeric() && b.IsNumeric():
		return textual.WiderNumber(a, b)
	case a.Kind == types.KindTimestamp && b.Kind == types.KindTimestampNTZ:
		return a
	case a.Kind == types.KindDate && b.Kind > a.Kind && !patterned && !f.times.HasDatePattern():
		return b // A date reads as a timestamp only in the default spelling.
	}
	return types.String
}

// schemaOf names columns from the values of the first record. A name that is missing or repeated
// gets the column's number.
func (f *Format) schemaOf(first []string, found []*types.Type) *types.Type {
	key := strings.ToLower
	if conf.CaseSensitive.In(f.options.Conf) {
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
