package main

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestPageComesFromTheCode(t *testing.T) {
	var page strings.Builder
	const statements = `SELECT 1;
--= 1: int
--| 1 |
-- differs: It is odd.
SELECT odd(1, 2);
--! EVEN
--vonk! ODD
-- differs: It is odd.
SELECT odd();
--! EVEN
--vonk! ODD
`
	const frames = `df = f()
df
#= a: int
#| [1]
# refused: It is new.
df.new()
#| 1
#vonk! SparkException UNSUPPORTED_OPERATION
`
	err := write(&page, fstest.MapFS{
		"tests/frames/a.txt":                     {Data: []byte(frames)},
		"internal/engine/sqltest/testdata/a.sql": {Data: []byte(statements)},
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"| 1 SQL statements",
		"| 1 cases of",
		"In 3 more",
		"### Other rows or values\n\n- It is odd.\n  `SELECT odd()`\n\n",
		"- It is new.\n  `df.new()`",
		"`xxhash64`",
	} {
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
