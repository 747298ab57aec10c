package sizing

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"vonk/internal/eventlog"
	lt "vonk/internal/eventlog/logtest"
	"vonk/internal/insight/app"
	"vonk/internal/insight/simulate"
)

func TestRecommend(t *testing.T) {
	for _, c := range []struct {
		name  string
		tasks int
		task  lt.Task
		want  []string
	}{
		{"idle executors", 8, lt.Task{PeakHeap: 5 * gib}, []string{"instances=2\n", "executor.memory=7g"}},
		{"busy executors", 400, lt.Task{}, []string{"instances=10\n", "executor.memory: not measured", "executor.memory=16g"}},
		{"GC", 400, lt.Task{GC: 20_000}, []string{"executor.memory=32g", "executor.memoryOverhead=3277m"}},
		{"spill", 400, lt.Task{Spilled: gib, PeakHeap: gib}, []string{"executor.memory=16g", "More partitions"}},
	} {
		var log bytes.Buffer
		l := lt.Start(&log, lt.App{Executors: 10, Cores: 4, Conf: map[string]string{"spark.executor.memory": "16g"}})
		c.task.Millis = 60_000
		l.Run(lt.Stage{Tasks: slices.Repeat([]lt.Task{c.task}, c.tasks)})
		l.End()
		logs, err := eventlog.FromStream(&log)
		if err != nil {
			t.Fatal(err)
		}
		a, err := app.Load(logs[0], nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, want := range c.want {
			if got := Recommend(a, simulate.New(a)).Conf(); !strings.Contains(got, want) {
				t.Errorf("%s: want %q in\n%s", c.name, want, got)
			}
		}
	}
}
