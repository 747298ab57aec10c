package sizing

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	lt "vonk/internal/eventlog/logtest"
	"vonk/internal/insight/app"
	"vonk/internal/insight/app/apptest"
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
		c.task.Millis = 60_000
		a := run(t, lt.App{
			Executors: 10,
			Cores:     4,
			Conf:      map[string]string{"spark.executor.memory": "16g"},
		}, slices.Repeat([]lt.Task{c.task}, c.tasks))
		for _, want := range c.want {
			if got := Recommend(a, simulate.New(a)).Conf(); !strings.Contains(got, want) {
				t.Errorf("%s: want %q in\n%s", c.name, want, got)
			}
		}
	}
}

// The fields and the rule for names are those of the operator's SparkApplication, v1beta2.
func TestKubernetes(t *testing.T) {
	for _, c := range []struct {
		app          lt.App
		command      string
		want, absent []string
	}{
		{
			app: lt.App{Name: "2024 Nightly: Sales\n.py", Version: "3.3.0-amzn-0"},
			want: []string{
				`name: "nightly-sales"`, "type: Python", `image: "apache/spark:3.3.0"`, `"local:///opt/spark/work-dir/job.py"`,
				"instances: 2",
			},
			absent: []string{"memoryOverhead:", "sparkConf", "mainClass"},
		},
		{
			app: lt.App{Name: "表", Conf: map[string]string{
				"spark.kubernetes.container.image": "a\"\nb: c",
				"spark.dynamicAllocation.enabled":  "true",
				"spark.executor.memoryOverhead":    "2g",
				"spark.sql.shuffle.partitions":     "40", "spark.master": "yarn", "spark.sql.files.token": "hunter2",
			}},
			command: "SparkSubmit --jars lib.jar --conf x=y.py --class a.Main s3a://code/etl.jar other.py",
			want: []string{
				`name: "job"`, "type: Scala", `image: "a\"\nb: c"`, `mainApplicationFile: "s3a://code/etl.jar"`, `mainClass: "a.Main"`,
				`"spark.sql.shuffle.partitions": "40"`, `memoryOverhead: "2g"`, "maxExecutors: 2",
			},
			absent: []string{"instances", "yarn", "hunter2"},
		},
	} {
		a := run(t, c.app, lt.Tasks(8, 1000))
		a.Env.System = map[string]string{"sun.java.command": c.command}
		got := Recommend(a, simulate.New(a)).Kubernetes()
		for _, text := range slices.Concat(c.want, c.absent) {
			if strings.Contains(got, text) != slices.Contains(c.want, text) {
				t.Errorf("wrong about %q:\n%s", text, got)
			}
		}
	}
}

func run(t *testing.T, on lt.App, tasks []lt.Task) *app.App {
	t.Helper()
	var log bytes.Buffer
	l := lt.Start(&log, on)
	l.Run(lt.Stage{Tasks: tasks})
	l.End()
	return apptest.Load(t, log.Bytes())
}
