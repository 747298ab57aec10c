package schedule_test

import (
	"fmt"
	"testing"
)

func TestARangeJoinGivesWhatTestingEveryPairDoes(t *testing.T) {
	side := func(name string, rows int) string {
		return fmt.Sprintf(`(SELECT *, nullif(lo + hash(id, 2) %% 30, lo) AS hi FROM (
			SELECT id, nullif(id %% 3, 2) AS k, if(id %% 41 = 0, NULL, hash(id, '%s') %% 200) AS lo FROM range(%d))) %[1]s`, name, rows)
	}
	r := newRig(t, ample, "spark.vonk.batchSize=100")
	for _, cond := range []string{
		"a.lo BETWEEN b.lo AND b.hi",
		"a.k = b.k AND b.lo > a.lo AND b.lo < a.hi",
		"a.k <=> b.k AND a.lo <= b.hi AND b.lo <= a.hi AND a.id <> b.id",
		"string(a.lo) >= string(b.lo) AND string(a.lo) < string(b.hi)",
		"sqrt(a.lo) >= sqrt(b.lo) AND sqrt(a.lo) <= sqrt(b.hi)",
		"a.lo * b.lo <> 0 AND 900 / a.lo >= 900 / b.lo AND 900 / a.lo <= b.hi",
	} {
		for _, kind := range []string{"INNER", "LEFT", "FULL", "SEMI", "ANTI"} {
			for _, hint := range []string{"BROADCAST(a)", "BROADCAST(b)", "SHUFFLE_HASH(b)"} {
				query := fmt.Sprintf("SELECT /*+ %s */ * FROM %s %s JOIN %s ON ", hint, side("a", 330), kind, side("b", 300))
				want := r.must(query + "hash(if(" + cond + ", 1, 2)) = hash(1)")
				if got := r.must(query + cond); want.rows == 0 || !got.hasRowsOf(want) {
					t.Errorf("%s: got %v, want %v", query+cond, got, want)
				}
			}
		}
	}
}
