package connector

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/table"
)

// fuzzText reads any bytes under any of some options, with an inferred schema and with a given one.
// Nothing may panic, and the rows must not depend on where the file is split.
func fuzzText(f *testing.F, name string, choices []string, given *types.Type, seeds ...string) {
	for i, seed := range seeds {
		f.Add([]byte(seed), uint16(0), uint8(i))
		f.Add([]byte(seed), uint16(0b111<<i), uint8(i))
	}
	path := filepath.Join(f.TempDir(), "data")
	f.Fuzz(func(t *testing.T, data []byte, chosen uint16, step uint8) {
		options := option.Map{}
		for i, choice := range choices {
			option, value, _ := strings.Cut(choice, "=")
			if chosen>>i&1 == 1 {
				options[option] = value
			}
		}
		format, file := formatOf(t, name, options), fileAt(t, path, data)
		inferred, err := format.Infer(t.Context(), []*files.File{file})
		if err != nil && strings.Contains(err.Error(), "INTERNAL_ERROR") {
			t.Fatal(err)
		}
		for _, schema := range []*types.Type{given, inferred} {
			if schema == nil || format.Check(schema, false) != nil {
				continue
			}
			format.(files.Adviser).Advise(t.Context(), file, schema)
			whole, wholeErr := readSplits(t, format, file, schema, file.Size)
			if options["header"] != "" { // As in Spark, only a file's first split looks for it.
				continue
			}
			cut, cutErr := readSplits(t, format, file, schema, file.Size/4+int64(step)+1)
			if (wholeErr == nil) != (cutErr == nil) || fmt.Sprint(whole) != fmt.Sprint(cut) {
				t.Fatalf("whole, it reads as %v and %v; split, as %v and %v", whole, wholeErr, cut, cutErr)
			}
		}
	})
}

func FuzzCSV(f *testing.F) {
	fuzzText(f, "csv", []string{
		"inferSchema=true", "multiLine=true", "header=true", `escape="`, "sep=;;", "comment=#",
		"ignoreLeadingWhiteSpace=true", "ignoreTrailingWhiteSpace=true", "mode=DROPMALFORMED",
		"unescapedQuoteHandling=STOP_AT_CLOSING_QUOTE", "emptyValue=-", "lineSep=|",
		"encoding=latin1", "enforceSchema=false", "maxCharsPerColumn=20", "dateFormat=d/M/y",
	}, schemaOf("i int, s string, d decimal(9,2), f double, day date, at timestamp, gap interval day to second, _corrupt_record string"),
		"i,s,d\r\n1,\"a,\"\"b\\\"\n\",2.5\n#x\n\n",
		"1,é,-1e3,NaN,2024-02-29,2024-01-01T10:00:00.5+02:00,INTERVAL '1 02:03:04' DAY TO SECOND\n2;; \"b\" c|3")
}

func FuzzJSON(f *testing.F) {
	fuzzText(f, "json", []string{
		"multiLine=true", "allowComments=true", "allowUnquotedFieldNames=true", "allowNumericLeadingZeros=true",
		"allowBackslashEscapingAnyCharacter=true", "allowUnquotedControlChars=true", "prefersDecimal=true", "inferTimestamp=true",
		"mode=DROPMALFORMED", "dropFieldIfAllNull=true", "primitivesAsString=true", "lineSep=|",
	}, schemaOf("i tinyint, s string, d decimal(30,2), f float, t timestamp, b binary, a array<struct<x:int,y:array<date>>>, m "+
		"map<string,struct<x:boolean>>, v variant, _corrupt_record string"),
		`{"i":1,"s":"\ud83d\ude00\n","d":1e3,"f":NaN,"t":"2024-01-01 10:00","b":"YQ==","v":{"k":[1.5,null]}}`+"\n{'s':[1, 2]} /* c */",
		`[{"a":[{"x":1,"y":["2024-01-01",3]},null],"m":{"k":{"x":true},"k":1},"a":[]},{i:01}]`)
}

// FuzzDeltaLog damages one file of the log or a deletion vector of a table that delta-spark wrote.
func FuzzDeltaLog(f *testing.F) {
	p := place{format: "delta", path: f.TempDir()}
	if err := os.CopyFS(p.path, os.DirFS("testdata/delta-spark")); err != nil {
		f.Fatal(err)
	}
	paths := append(must(filepath.Glob(p.path+"/_delta_log/0*")), must(filepath.Glob(p.path+"/*.bin"))...)
	for i, path := range paths {
		f.Add(uint8(i), must(os.ReadFile(path)))
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		path := paths[int(which)%len(paths)]
		whole := must(os.ReadFile(path))
		defer func() { check(t, os.WriteFile(path, whole, 0o600)) }()
		check(t, os.WriteFile(path, data, 0o600))
		filter := table.Filter{Op: table.GreaterThan, Path: []string{"id"}, Type: types.Int, Values: []any{int32(2)}}
		for _, got := range []string{p.read(filter), p.with("versionAsOf", "1").read(filter)} {
			if got == "INTERNAL_ERROR" {
				t.Fatal(got)
			}
		}
	})
}
