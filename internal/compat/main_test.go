package main

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestPageComesFromTheCode(t *testing.T) {
	var page strings.Builder
	err := write(&page, fstest.MapFS{
		"internal/engine/format/a.go": {Data: []byte(`package format
			var a = sparkerr.Unsupported("files of more than %d parts, such as %s", 1, "x")
			var b = sparkerr.Unsupported("the format %s", "x")`)},
		"tests/frames/a.txt":                     {Data: []byte("df = f()\ndf\n#= a: int\n#| [1]\n# own\ndf.odd()\n#! Odd\n")},
		"internal/engine/sqltest/testdata/a.sql": {Data: []byte("SELECT 1;\n--= 1: int\n--| 1 |\n-- differs: It is odd.\n-- own\nSELECT odd();\n--! ODD\n")},
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"| 1 SQL statements", "| 1 cases of", "1 more", "### Other rows or values\n\n- It is odd.\n  `SELECT odd()`", "### Files\n\n- files of more than … parts\n\n", "`xxhash64`"} {
		if !strings.Contains(page.String(), want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if _, missing, _ := strings.Cut(page.String(), "It lacks"); !strings.Contains(missing[:strings.Index(missing, "\n")], "`java_method`") {
		t.Error("java_method is not listed as missing")
	}
}

func TestADefaultThatIsNotUsedIsNotShown(t *testing.T) {
	var page strings.Builder
	if err := writeSettings(&page); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(page.String(), "| `spark.sql.autoBroadcastJoinThreshold` | automatic |") {
		t.Error("the page shows a default that the engine does not use")
	}
}
