package sqltest

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/server/application"
	"vonk/internal/engine/server/command"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/server/show"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/warning"
)

var rewrite = flag.Bool("rewrite", false, "fill in vonk's answers to the statements that are marked as refused, differs or bug")

// matrix is the settings that must never change an answer.
var matrix = []struct {
	name     string
	settings map[string]string
}{
	{"default", nil},
	{"shuffled", map[string]string{
		conf.BatchSize.Key: "3", conf.ShufflePartitions.Key: "5", conf.Adaptive.Key: "false", conf.BroadcastLimit.Key: "-1",
	}},
	{"tiny", map[string]string{
		conf.BatchSize.Key: "1", conf.ShufflePartitions.Key: "2", conf.BroadcastLimit.Key: "64", conf.MaxPartitionBytes.Key: "40",
	}},
	{"32 cores", map[string]string{
		application.Master.Key: "local[32]", conf.ShufflePartitions.Key: "40", "spark.sql.adaptive.coalescePartitions.enabled": "false",
	}},
}

func TestScripts(t *testing.T) {
	err := fs.WalkDir(os.DirFS("testdata"), ".", func(path string, _ fs.DirEntry, err error) error {
		if name, ok := strings.CutSuffix(path, ".sql"); ok {
			for _, variant := range matrix {
				t.Run(name+"/"+variant.name, func(t *testing.T) {
					if !*rewrite { // which changes the file that the other variants read
						t.Parallel()
					}
					replay(t, filepath.Join("testdata", path), variant.settings)
				})
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func replay(t *testing.T, path string, settings map[string]string) {
	script, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	s, tmp := startSession(t, settings)
	rewriting := *rewrite && settings == nil
	var rewritten []string
	for _, step := range parseScript(string(script)) {
		if step.complete() {
			got, err := answer(t, s, step.sql())
			for i := range got {
				got[i] = strings.ReplaceAll(got[i], tmp, "${tmp}")
			}
			if rewriting {
				step.setVonkAnswer(got)
			}
			// A difference may depend on the size of a batch, so other settings are free to give Spark's answer.
			excused := settings != nil && sameAnswer(step.spark, got)
			if problem := step.check(got); problem != "" && !excused {
				t.Errorf("%s:%d:\n%s\n%s\nerror: %v", path, step.line, step.sql(), problem, err)
			}
		}
		rewritten = append(rewritten, step.lines()...)
	}
	if rewriting {
		if err := os.WriteFile(path, []byte(strings.Join(rewritten, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func startSession(t *testing.T, variant map[string]string) (_ *session.Session, tmp string) {
	tmp = t.TempDir()
	fixed := map[string]string{
		application.Master.Key: "local[2]", conf.TimeZone.Key: "UTC", "spark.eventLog.enabled": "false",
		"spark.sql.warehouse.dir": filepath.Join(tmp, "warehouse"), "tmp": tmp,
	}
	var settings conf.Conf
	var err error
	for key, value := range option.Map(fixed).Merge(variant) {
		if settings, err = settings.With(key, value); err != nil {
			t.Fatal(err)
		}
	}
	memory.Bound(application.MemoryBudget(settings))
	app, err := application.Start(t.Context(), settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = app.Close() })
	return session.NewHost(app).NewSession(), tmp
}

var escaper = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`, "\f", `\f`, "\b", `\b`, "\v", `\v`, "\a", `\a`)

// answer runs a statement, and formats its result or its error as a script does.
func answer(t *testing.T, s *session.Session, text string) (lines []string, err error) {
	defer func() {
		if err != nil {
			lines = []string{"--! " + sparkerr.Condition(err)}
		}
	}()
	ctx := warning.SendTo(t.Context(), func(string) {})
	result, err := command.SQL(ctx, s, text)
	if err != nil {
		return nil, err
	}
	rows, err := s.Collect(ctx, result.Plan)
	columns := result.Plan.Output()
	if err != nil || len(columns) == 0 {
		return nil, err
	}
	cells := show.Cells(columns, rows, rows.Len, s.Conf())
	for col, column := range columns {
		cells[0][col] += fmt.Sprintf(": %s", column.Type)
	}
	lines = []string{"--= " + escaper.Replace(strings.Join(cells[0], " | "))}
	for _, row := range cells[1:] {
		lines = append(lines, "--| "+escaper.Replace(strings.Join(row, " | "))+" |")
	}
	return lines, nil
}
