package json

import (
	stdjson "encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func accepts(text string) bool {
	var s Scanner
	s.ResetString(text)
	s.Skip()
	return s.Peek() == 0 && !s.Failed()
}

func TestScannerAcceptsExactlyJSON(t *testing.T) {
	pieces := []string{
		"{", "}", "[", "]", ",", ":", " ", `"`, `"a"`, `"a long enough é text"`,
		`\`, `\u00e9`, `\n`, "\t", "0", "1", "-", ".", "e", "null", "true", `{"a":`, "[1,",
	}
	rapid.Check(t, func(t *rapid.T) {
		for _, parts := range rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6), 100, 100).Draw(t, "texts") {
			if text := strings.Join(parts, ""); accepts(text) != stdjson.Valid([]byte(text)) {
				t.Fatalf("%q: accepted is %v", text, accepts(text))
			}
		}
	})
}

func TestDeepNestingIsMalformed(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	if !accepts(nested(MaxDepth)) || accepts(nested(MaxDepth+1)) || accepts(strings.Repeat(`{"a":`, 1_000_000)) {
		t.Error("the limit on nesting is not at MaxDepth")
	}
}
