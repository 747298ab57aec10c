package json

import (
	"testing"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

// The expected texts are those of from_json in Spark 4.1.2.
func TestValuesThatAreReadAsStringsAreWrittenAgain(t *testing.T) {
	f, err := New(option.Map{"allowNumericLeadingZeros": "true"}, conf.Conf{})
	if err != nil {
		t.Fatal(err)
	}
	schema := types.Struct(types.Field{Name: "a", Type: types.String, Nullable: true})
	for _, c := range []struct{ value, want string }{
		{`"😀"`, `😀`},
		{`{"d":"😀é", "😀":-0.0}`, `{"d":"\uD83D\uDE00é","\uD83D\uDE00":-0.0}`},
		{`{"b":1e999,"c":-1e999,"e":-0,"f":1.50,"g":NaN,"h":1E2}`, `{"b":"Infinity","c":"-Infinity","e":0,"f":1.5,"g":"NaN","h":100.0}`},
		{`1e999`, `"Infinity"`},
		{`007`, `7`},
		{`[007,-007,00.5,-00,000, 0012345678901234567890123]`, `[7,-7,0.5,0,0,12345678901234567890123]`},
	} {
		out := vector.New(nil, schema, 1)
		if err := f.ValueParser(schema)(`{"a":`+c.value+`}`, out); err != nil {
			t.Fatal(err)
		}
		if got := out.Children[0].Str(0); got != c.want {
			t.Errorf("%s: got %s, want %s", c.value, got, c.want)
		}
	}
}
