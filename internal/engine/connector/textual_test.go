package connector

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/textual"
	"vonk/internal/storage"
)

func stringColumns(names ...string) *types.Type {
	schema := types.Struct()
	for _, name := range names {
		schema.Fields = append(schema.Fields, types.Field{Name: name, Type: types.String, Nullable: true})
	}
	return schema
}

func fileAt(t rapid.TB, path string, data []byte) *files.File {
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return &files.File{Store: storage.Local{}, Entry: storage.Entry{Path: path, Size: int64(len(data))}}
}

func formatOf(t rapid.TB, name string, options option.Map) files.Format {
	format, err := builtin[name].(fileProvider).newFormat(options, conf.Conf{})
	if err != nil {
		t.Fatal(err)
	}
	return format.(files.Format)
}

// readSplits returns the rows of a file that is cut every step bytes, where it can be.
func readSplits(t *testing.T, format files.Format, file *files.File, schema *types.Type, step int64) (rows [][]any, _ error) {
	if !format.Splittable(file) {
		step = file.Size
	}
	task := textual.NewTask(t.Context())
	for start := int64(0); start < file.Size; start += step {
		r, err := format.Open(task, files.Split{
			File:   file,
			Start:  start,
			Length: min(step, file.Size-start),
		}, &files.Read{Stored: schema, Schema: schema})
		if err != nil {
			return nil, err
		}
		for batch := (vector.Batch{Len: 1}); batch.Len > 0; batch.Cols = nil {
			task.Arena.Release(vector.Mark{})
			batch.Len, err = r.Next()
			for col := 0; col < len(schema.Fields) && batch.Len > 0; col++ {
				values, _ := r.Column(col, nil)
				batch.Cols = append(batch.Cols, values)
			}
			for row := range batch.Len {
				rows = append(rows, batch.Row(row))
			}
		}
		if closeErr := r.Close(); err != nil || closeErr != nil {
			return nil, errors.Join(err, closeErr)
		}
	}
	return rows, nil
}

func encode(t rapid.TB, format files.Format, schema *types.Type, rows [][]any) []byte {
	batch := vector.NewBatch(nil, schema.Children(), 0)
	for _, row := range rows {
		for col, value := range row {
			batch.Cols[col].AppendValue(value)
		}
	}
	batch.Len = len(rows)
	var out bytes.Buffer
	encoder, err := format.Create(newTask(), &out, schema)
	if err == nil {
		err = errors.Join(encoder.Write(batch), encoder.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func sameRows(a, b [][]any) bool { return slices.EqualFunc(a, b, slices.Equal) }

func TestEveryLineIsInOneSplit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lines")
	rapid.Check(t, func(rt *rapid.T) {
		data := rapid.StringOf(rapid.RuneFrom([]rune("ab\r\n|"))).Draw(rt, "data")
		sep := rapid.SampledFrom([]string{"", "|", "a|", "||", "\r\n"}).Draw(rt, "sep")
		options := option.Map{"lineSep": sep}
		lines := strings.Split(data, sep)
		if sep == "" {
			options = nil
			lines = strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(data), "\n")
		}
		var want [][]any
		for i, line := range lines {
			if line != "" || i < len(lines)-1 {
				want = append(want, []any{line})
			}
		}
		step := rapid.Int64Range(1, 9).Draw(rt, "step")
		got, err := readSplits(t, formatOf(rt, "text", options), fileAt(rt, path, []byte(data)), stringColumns("value"), step)
		if err != nil || !sameRows(got, want) {
			rt.Fatalf("got %q and %v, want %q", got, err, want)
		}
	})
}

func TestSplitInsideALongSeparator(t *testing.T) {
	file := fileAt(t, filepath.Join(t.TempDir(), "lines"), []byte("a<br>b<br>c"))
	for step := range file.Size {
		rows := must(readSplits(t, formatOf(t, "text", option.Map{"lineSep": "<br>"}), file, stringColumns("value"), step+1))
		expect(t, fmt.Sprint(rows), "[[a] [b] [c]]")
	}
}

// The expected rows are Spark's.
func TestOptions(t *testing.T) {
	for _, c := range []struct{ format, option, value, data, schema, want string }{
		{"csv", "locale", "de-DE", `"1.234,5"`, "a decimal(9,2)", "1234.50"},
		{"csv", "locale", "en-US", `"1,234.5"`, "a decimal(9,2)", "1234.50"},
		{"json", "locale", "de-DE", `{"a":"1,5"}` + "\n" + `{"a":2.5}`, "a decimal(9,2)", "1.50 2.50"},
		{"json", "multiLine", "true", "\xff\xfe{\x00\"\x00a\x00\"\x00:\x007\x00}\x00", "a int", "7"},
		{"json", "singleVariantColumn", "a", "[1.50]\n3\n{\"a\":", "a variant", "[1.5] 3 NULL"},
	} {
		schema := schemaOf(c.schema)
		var got []string
		file := fileAt(t, filepath.Join(t.TempDir(), "data"), []byte(c.data))
		for _, row := range must(readSplits(t, formatOf(t, c.format, option.Map{c.option: c.value}), file, schema, 99)) {
			text := "NULL"
			of := schema.Fields[0].Type
			if row[0] != nil {
				text = files.FormatPartitionValue(row[0], of, calendar.UTC)
			}
			got = append(got, text)
		}
		expect(t, strings.Join(got, " "), c.want)
	}
	ascii := formatOf(t, "json", option.Map{"writeNonAsciiCharacterAsCodePoint": "true"})
	expect(t, string(encode(t, ascii, stringColumns("a"), [][]any{{"é😀"}})), `{"a":"\u00E9\uD83D\uDE00"}`+"\n")
}

func TestWrittenRowsReadBack(t *testing.T) {
	dir, schema := t.TempDir(), stringColumns("a", "b")
	rapid.Check(t, func(rt *rapid.T) {
		choose := func(label string, choices ...string) string { return rapid.SampledFrom(choices).Draw(rt, label) }
		name, letters := choose("format", "csv", "json"), "aé,;\"\\# \t"
		options := option.Map{
			"compression":              choose("codec", "none", "none", "gzip", "zstd", "lz4", "snappy", "deflate"),
			"encoding":                 choose("encoding", "UTF-8", "UTF-16", "latin1"),
			"sep":                      choose("sep", ",", ";;", `\t`),
			"escape":                   choose("escape", `\`, `"`),
			"header":                   choose("header", "true", "false"),
			"ignoreLeadingWhiteSpace":  "false",
			"ignoreTrailingWhiteSpace": "false",
			"nullValue":                "NULL",
			"quoteAll":                 "true",
		}
		if name == "json" || rapid.Bool().Draw(rt, "multiLine") {
			letters += "\n"
			options["multiLine"] = strconv.FormatBool(name == "csv")
		}
		value := rapid.OneOf(rapid.StringOf(rapid.RuneFrom([]rune(letters))).AsAny(), rapid.Just[any](nil))
		want := rapid.SliceOf(rapid.SliceOfN(value, 2, 2)).Draw(rt, "rows")
		format := formatOf(rt, name, options)
		file := fileAt(rt, filepath.Join(dir, "rows"+format.Extension()), encode(rt, format, schema, want))
		got, err := readSplits(t, format, file, schema, rapid.Int64Range(20, 200).Draw(rt, "step"))
		if err != nil || !sameRows(got, want) {
			rt.Fatalf("got %q and %v, want %q", got, err, want)
		}
	})
}

func TestRecordsLongerThanAWindow(t *testing.T) {
	schema := stringColumns("a", "b")
	want := [][]any{{"x", strings.Repeat("a \"line\"\n", 300_000) + "."}}
	for i := range 100_000 {
		want = append(want, []any{strconv.Itoa(i), "two\nlines"})
	}
	for name, options := range map[string]option.Map{"csv": {"multiLine": "true"}, "json": nil} {
		format := formatOf(t, name, options)
		got, err := readSplits(t, format, fileAt(t, filepath.Join(t.TempDir(), name), encode(t, format, schema, want)), schema, 1_500_000)
		if err != nil || !sameRows(got, want) {
			t.Errorf("%s: got %d rows and %v, want %d equal ones", name, len(got), err, len(want))
		}
	}
}

func TestAdvice(t *testing.T) {
	header := option.Map{"header": "true"}
	typed := option.Map{"header": "true", "inferSchema": "true"}
	dates := types.Struct(types.Field{Name: "d", Type: types.Date})
	for _, c := range []struct {
		format, data string
		options      option.Map
		schema       *types.Type
		want         string // empty for no advice
	}{
		{"csv", "a,b\n1,\"x, y\"\n2,\"\"\n3,p;q\n", typed, nil, ""},
		{"csv", "a;b;c\n1;2,5;x\n2;3,5;y\n", header, nil, `by ";"`},
		{"csv", "Sales\na,b,c\n1,2,3\n4,5,6\n", header, nil, "title"},
		{"csv", "Sales,,\na,b,c\n1,2,3\n4,5,6\n", header, nil, "title"},
		{"csv", "\xff\xfea\x00,\x00b\x00\n\x00", header, nil, "UTF-16"},
		{"csv", "a\ncaf\xe9\n", header, nil, "windows-1252"},
		{"csv", "a,b\n1,\"say \"\"hi\"\"\"\n", header, nil, "escape"},
		{"csv", "a,b\n1,\"x\ny\"\n", header, nil, "multiLine"},
		{"csv", "a,b\n1,x\r\n", option.Map{"multiLine": "true"}, nil, "ignoreTrailingWhiteSpace"},
		{"csv", "a,b\n\"C:\\x\\\",1\n\"y\",2\n", header, nil, "ends in a backslash"},
		{"csv", "a,b\n1,\"C:\\x\\\"\n2,\"y\"\n", header, nil, "ends in a backslash"},
		{"csv", "a,b\n\"say \\\"hi\\\", then go\",1\nC:\\x\\,2\n", header, nil, ""},
		{"csv", "zip\n12345\n01234\n", typed, nil, `"01234" and is inferred as INT`},
		{"csv", "zip\n12345\n01234\n", header, nil, ""},
		{"csv", "month,x\n01,0.5\n12,1.5E10\n", typed, nil, ""},
		{"csv", "seat\n12D\n", typed, nil, "drops the letter"},
		{"csv", "part\n12E3\n", typed, nil, "exponent"},
		{"csv", "part\n1234-5\n", typed, nil, "a year and a month"},
		{"csv", "at\n09:30\n", typed, nil, "today's date"},
		{"csv", "a, b\n1, 2\n", header, nil, "ignoreLeadingWhiteSpace"},
		{"csv", "a,b\n1,x\n2,y\n", nil, nil, "header"},
		{"csv", "d\n31/01/2024\n", header, dates, "dateFormat"},
		{"csv", "n\n\"1,5\"\n", header, schemaOf("n decimal(9,2)"), "locale"},
		{"csv", "n\n1\nN/A\n", typed, nil, "nullValue"},
		{"csv", "n\n\"1,250.00\"\n", typed, nil, "numbers"},
		{"csv", "a,b\n1,2\n3,4\nTotal,6\n", header, nil, "total"},
		{"csv", "a,b\n1,2\n,\n", header, nil, "dropna"},
		{"json", "{\"a\":1}\n{\"a\":2,}\n", nil, nil, "line 2"},
		{"json", "[\n{\"a\":1},\n]", option.Map{"multiLine": "true"}, nil, "closing bracket in line 3"},
		{"json", `{"a":1}{"a":2}`, nil, nil, "several records"},
		{"json", `{"d":"2024-01-31"}`, nil, dates, ""},
		{"json", "{\n  \"a\": 1\n}\n", nil, nil, "multiLine to true"},
		{"json", "{\"a\":1}\n{\"a\":2}\n", option.Map{"multiLine": "true"}, nil, "only the first"},
		{"json", `{"d":"31/01/2024"}`, nil, dates, "dateFormat"},
		{"json", `{"D":"2024-01-31"}`, nil, dates, "letter case"},
	} {
		format := formatOf(t, c.format, c.options)
		file := fileAt(t, filepath.Join(t.TempDir(), "data"), []byte(c.data))
		if c.schema == nil {
			var err error
			if c.schema, err = format.Infer(t.Context(), []*files.File{file}); err != nil {
				t.Fatal(err)
			}
		}
		got := strings.Join(format.(files.Adviser).Advise(t.Context(), file, c.schema), "\n")
		if !strings.Contains(got, c.want) || (c.want == "" && got != "") {
			t.Errorf("%q: got %q, want advice on %q", c.data, got, c.want)
		}
	}
}
