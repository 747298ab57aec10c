package parquet

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"testing"
	"time"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/variant"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
)

// readFixture reads a file that testdata/make.py wrote, under the schema inferred from it.
func readFixture(t *testing.T, name string) (*types.Type, [][]any) {
	format, file := formatOf(), fileAt("testdata/"+name+".parquet")
	schema := must(format.Infer(t.Context(), []*files.File{file}))
	return schema, must(readAll(format, file, schema))
}

func encodedRow(i int) []any {
	row := []any{
		i%3 == 0, int32(i*i - 500), int64(1-i%2*2) * int64(i) << 54, float64(i) / 4,
		fmt.Sprint("key", i/3), decimal.FromInt64(int64(i - 150)), []any{"e0", "e1", "e2"}[:i%4],
	}
	if i%7 == 0 {
		row[0] = nil
		row[1] = nil
		row[4] = nil
	}
	return row
}

func TestEncodings(t *testing.T) {
	for _, name := range []string{"delta", "split", "fallback"} {
		schema, rows := readFixture(t, name)
		if !schema.Equal(schemaOf("b boolean, i int, l bigint, f double, s string, d decimal(22,2), a array<string>")) || len(rows) != 300 {
			t.Fatalf("%s has %d rows of %s", name, len(rows), schema)
		}
		for i, row := range rows {
			if !reflect.DeepEqual(row, encodedRow(i)) {
				t.Fatalf("%s, row %d: got %v, want %v", name, i, row, encodedRow(i))
			}
		}
	}
}

func TestShreddedVariants(t *testing.T) {
	_, rows := readFixture(t, "shredded")
	for i, want := range []string{`{"a":1,"l":[{"k":true},3]}`, "", `{"A":2.5,"a":"x"}`, `{"a":3,"l":[{"k":false}]}`} {
		var got []byte
		if rows[i][0] != nil {
			got = variant.At(vector.FromValues(types.Variant, rows[i][0]), 0).AppendJSON(nil, calendar.ZoneOf(time.UTC))
		}
		if string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestJulianCalendar(t *testing.T) {
	schema, rows := readFixture(t, "julian")
	for i, day := range []string{"0001-01-02", "1500-03-01", "1582-10-04", "1850-06-01", "2020-02-29"} {
		at := must(time.Parse(time.DateTime, day+" 01:02:03"))
		if want := []any{int32(calendar.FloorDiv(at.Unix(), 86400)), at.UnixMicro()}; !reflect.DeepEqual(rows[i], want) {
			t.Errorf("%s: got %v, want %v", day, rows[i], want)
		}
	}
	legacy := formatOf(writeRebase.Key, "LEGACY", writeRebase96.Key, "LEGACY", "spark.sql.session.timeZone", "America/Los_Angeles")
	ours := save(t, encode(t, legacy, schema, rows))
	if got := must(readAll(formatOf(), ours, schema)); !reflect.DeepEqual(got, rows) {
		t.Errorf("written in the Julian calendar, %v reads as %v", rows, got)
	}
}

// The forms of list from before the standard's three levels, with the types that the format gives them.
func TestLegacyLists(t *testing.T) {
	group := func(name string, repetition int, l logical, children ...*node) *node {
		return &node{name: name, repetition: repetition, physical: groupType, annotation: annotation{logical: l}, children: children}
	}
	leaf := func(name string, repetition int) *node {
		return &node{name: name, repetition: repetition, physical: int32Type}
	}
	pair := group("element", repeated, 0, leaf("a", required), leaf("b", optional))
	for want, field := range map[string]*node{
		"array<int>":                  group("x", optional, logList, leaf("element", repeated)),
		"array<struct<a:int,b:int>>":  group("x", optional, logList, pair),
		"array<struct<a:int>>":        group("x", optional, logList, group("array", repeated, 0, leaf("a", required))),
		"array<struct<t:int>>":        group("x", optional, logList, group("x_tuple", repeated, 0, leaf("t", required))),
		"array<array<int>>":           group("x", optional, logList, group("array", repeated, logList, leaf("array", repeated))),
		"array<struct<r:array<int>>>": group("x", repeated, 0, leaf("r", repeated)),
	} {
		if got, err := formatOf().(*Format).fieldType(field); err != nil || got.String() != want {
			t.Errorf("got %v and %v, want %s", got, err, want)
		}
	}
}

func TestLevelsPackedFromTheHighestBit(t *testing.T) {
	// The example of Parquet's specification: 0 to 7 in three bits each.
	levels, got := hybrid{width: 3}, make([]int32, 8)
	must(cutLevels(&levels, binary.BigEndian.AppendUint32(nil, 0b00000101_00111001_01110111<<8), encBitPacked, 8))
	must(levels.read(got))
	if !reflect.DeepEqual(got, vector.Sequence(nil, 0, 8)) {
		t.Errorf("got %v", got)
	}
}
