package sqltest

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/planner/optimize"
	"vonk/internal/engine/run/schedule"
	"vonk/internal/engine/server/application"
	"vonk/internal/engine/server/session"
)

var (
	firstSeed = flag.Int("seed", 0, "the first seed of the property test")
	seeds     = flag.Int("seeds", 16, "how many seeds the property test tries")
)

// TestSettingsNeverChangeRows runs random queries with every optional rule off, and then with random
// rules, batch sizes, partitions, join strategies, adaptive settings and memory.
func TestSettingsNeverChangeRows(t *testing.T) {
	const queries, variants = 8, 3
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), large: seed%8 == 7}
		tables := g.tables()
		plain := sessionWith(t, map[string]string{optimize.ExcludedRules.Key: strings.Join(optimize.OptionalRules(), ",")}, 0, tables)
		others := []*session.Session{sessionWith(t, nil, 0, tables)}
		described := []string{"the defaults"}
		for range variants {
			settings, memory := randomSettings(g), pick[int64](g, 0, scarceMemory)
			others = append(others, sessionWith(t, settings, memory, tables))
			described = append(described, fmt.Sprint(settings, ", memory ", memory))
		}
		for range queries {
			sql := g.query(1 + g.IntN(4)).sql
			if g.large {
				sql = "SELECT count(*), sum(hash(*)) FROM " + g.query(1+g.IntN(2)).from()
			}
			script := strings.Join(tables, ";\n") + ";\n" + sql + ";"
			want, err := answer(t, plain, sql)
			if err != nil {
				t.Errorf("-seed %d: %v\n%s", seed, err, script)
				continue
			}
			for i, s := range others {
				if got, err := answer(t, s, sql); !sameAnswer(want, got) {
					t.Errorf("-seed %d, with %s: %v\n%s\n%s", seed, described[i], err, script, difference(want, got))
					break
				}
			}
		}
	}
}

// scarceMemory makes large tables spill.
const scarceMemory = 1 << 20

func randomSettings(g *generator) map[string]string {
	rules := slices.DeleteFunc(optimize.OptionalRules(), func(string) bool { return g.IntN(6) > 0 })
	choices := map[string][]string{
		optimize.ExcludedRules.Key:        {"", strings.Join(rules, ",")},
		optimize.MinRowsToRestructure.Key: {"0"},
		conf.BatchSize.Key:                {"1", "2", "7", "64", "4096"},
		conf.ShufflePartitions.Key:        {"1", "2", "5", "200"},
		conf.Adaptive.Key:                 {"true", "true", "false"},
		conf.BroadcastLimit.Key:           {"-1", "-1", "300", "10m"},

		"spark.sql.join.preferSortMergeJoin":                          {"true", "false"},
		"spark.sql.adaptive.coalescePartitions.enabled":               {"true", "false"},
		"spark.sql.adaptive.advisoryPartitionSizeInBytes":             {"40", "64m"},
		"spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes": {"50", "256m"},
		"spark.sql.adaptive.skewJoin.skewedPartitionFactor":           {"1", "5"},
		"spark.sql.adaptive.autoBroadcastJoinThreshold":               {"-1", "300", "10m"},
		"spark.sql.exchange.reuse":                                    {"true", "false"},
	}
	if g.large {
		choices[conf.BatchSize.Key] = []string{"64", "500"}
	}
	settings := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(choices)) {
		if g.IntN(4) > 0 {
			settings[key] = pick(g, choices[key]...)
		}
	}
	return settings
}

// sessionWith returns a session on an engine of its own, which has run the statements.
func sessionWith(t *testing.T, given map[string]string, memory int64, statements []string) *session.Session {
	var settings conf.Conf
	var err error
	for key, value := range given {
		if settings, err = settings.With(key, value); err != nil {
			t.Fatal(err)
		}
	}
	engine := schedule.NewEngine(schedule.Options{Cores: 3, MemoryBytes: memory, SpillDir: t.TempDir(), Conf: settings})
	t.Cleanup(engine.Close)
	s := session.NewHost(&application.Application{Engine: engine, Settings: settings}).NewSession()
	for _, statement := range statements {
		if _, err := answer(t, s, statement); err != nil {
			t.Fatal(statement, err)
		}
	}
	return s
}

// difference lists the first lines that one answer has more often than the other.
func difference(want, got []string) string {
	surplus := map[string]int{}
	for _, line := range got {
		surplus[line]++
	}
	for _, line := range want {
		surplus[line]--
	}
	var lines []string
	for _, line := range slices.Sorted(maps.Keys(surplus)) {
		if surplus[line] != 0 && len(lines) < 8 {
			lines = append(lines, fmt.Sprintf("%+d %s", surplus[line], line))
		}
	}
	return strings.Join(lines, "\n")
}
