package doctor

import (
	"fmt"
	"os"
	"strings"
	"testing"

	lt "vonk/internal/eventlog/logtest"
	"vonk/internal/insight/app/apptest"
)

// skewedJoinFixes returns those of a join of orders, on the left, with customers.
func skewedJoinFixes(t *testing.T, text string, skewedSide int, hotKey string, metadata map[string]string) []string {
	s := scenario{job: func(l *lt.Log, _ bool) {
		rows := [2]int64{2e5, 2e5}
		rows[skewedSide] = 8e6
		sides := []*lt.Node{shuffled("orders", rows[0]), shuffled("customers", rows[1])}
		sides[skewedSide].HeavyKey = hotKey
		joined := lt.Op(text, 8e6, sides...)
		joined.Metadata = metadata
		l.Query(joined, lopsided(true))
	}}
	f := Diagnose(apptest.Load(t, s.log(lt.App{}, true))).Findings[0]
	if !strings.HasPrefix(f.Rule, "skew-") {
		t.Fatalf("%s: %+v", text, f)
	}
	return f.Fixes
}

// tests/test_advice.py runs each of these fixes, and compares its rows with those of the join.
func TestJoinSnippets(t *testing.T) {
	var lines strings.Builder
	for _, kind := range []string{"Inner", "LeftOuter", "RightOuter", "FullOuter", "LeftSemi", "LeftAnti"} {
		seen := map[string]bool{}
		for side := range 2 {
			for _, hotKey := range []string{"", "1", "NULL"} {
				for _, fix := range skewedJoinFixes(t, "SortMergeJoin [key#2L], [key#7L], "+kind, side, hotKey, map[string]string{}) {
					if strings.Contains(fix, ".join(") && !seen[fix] {
						seen[fix] = true
						fmt.Fprintf(&lines, "%s\t%s\n", kind, fix)
					}
				}
			}
		}
	}
	const path = "testdata/join_fixes.tsv"
	if *rewrite {
		if err := os.WriteFile(path, []byte(lines.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if kept, _ := os.ReadFile(path); string(kept) != lines.String() {
		t.Errorf("%s is out of date: go test ./internal/insight/doctor -run JoinSnippets -rewrite", path)
	}
}

func TestKeysAreWrittenOutOnlyWhenTheyAreTheWholeCondition(t *testing.T) {
	for text, isWhole := range map[string]bool{
		"SortMergeJoin(skew=true) [key#2L], [key#7L], Inner":                                                true,
		"ShuffledHashJoin [key#2L], [key#7L], Inner, BuildRight":                                            true,
		"ShuffledHashJoin [key#2L], [key#7L], Inner, BuildRight, false":                                     true,
		"ShuffledHashJoin [key#2L], [key#7L], Inner, BuildRight, (at#3 < at#8)":                             false,
		"SortMergeJoin [key#2L], [id#7L], Inner":                                                            false,
		"SortMergeJoin [key#2L, lower(note#4)], [key#7L, lower(note#9)], Inner":                             false,
		"SortMergeJoin [coalesce(key#2L, 0), isnull(key#2L)], [coalesce(key#7L, 0), isnull(key#7L)], Inner": false,
		"SortMergeJoin [key#2L], [key#7L], ExistenceJoin(exists#9)":                                         false,
	} {
		fixes := strings.Join(skewedJoinFixes(t, text, 0, "1", map[string]string{}), "\n")
		if strings.Contains(fixes, `, "key")`) != isWhole {
			t.Errorf("%s:\n%s", text, fixes)
		}
	}
	nullSafe := skewedJoinFixes(t, "SortMergeJoin [key#2L], [key#7L], Inner", 0, "NULL", map[string]string{"nullKeys": "matter"})
	if fixes := strings.Join(nullSafe, "\n"); strings.Contains(fixes, `"key"`) || strings.Contains(fixes, "IS NULL") {
		t.Errorf("a join by <=> gets:\n%s", fixes)
	}
}
