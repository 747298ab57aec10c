package sqltest

import (
	"flag"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/server/application"
	"vonk/internal/engine/server/command"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/server/show"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/warning"
)

var rewrite = flag.Bool("rewrite", false, `fill in the answers of statements marked "-- own"`)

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

// step is a statement, with the comments before it and the answer after it.
type step struct {
	line         int
	text, answer []string
}

func isAnswer(line string) bool {
	return strings.HasPrefix(line, "--=") || strings.HasPrefix(line, "--|") || strings.HasPrefix(line, "--!")
}

func (s *step) complete() bool {
	if len(s.text) == 0 {
		return false
	}
	last := strings.TrimSpace(s.text[len(s.text)-1])
	return strings.HasSuffix(last, ";") && !strings.HasPrefix(last, "--")
}

func parseScript(text string) []*step {
	steps := []*step{{}}
	for i, line := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
		last := steps[len(steps)-1]
		switch {
		case isAnswer(line):
			last.answer = append(last.answer, line)
		case last.complete():
			steps = append(steps, &step{line: i + 1, text: []string{line}})
		default:
			last.line, last.text = i+1, append(last.text, line)
		}
	}
	return steps
}

func replay(t *testing.T, path string, settings map[string]string) {
	script, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	s, tmp := startSession(t, settings)
	var rewritten []string
	for _, step := range parseScript(string(script)) {
		if step.complete() {
			text, own := strings.Join(step.text, "\n"), slices.Contains(step.text, "-- own")
			got, err := answer(t, s, strings.TrimSuffix(strings.TrimSpace(text), ";"), own)
			for i := range got {
				got[i] = strings.ReplaceAll(got[i], tmp, "${tmp}")
			}
			switch {
			case own && *rewrite:
				step.answer = got
			case own && settings != nil:
			case !sameAnswer(step.answer, got):
				if err != nil {
					got = []string{err.Error()}
				}
				t.Errorf("%s:%d:\n%s\nwant:\n%s\ngot:\n%s", path, step.line, strings.TrimSpace(text), strings.Join(step.answer, "\n"), strings.Join(got, "\n"))
			}
		}
		rewritten = slices.Concat(rewritten, step.text, step.answer)
	}
	if *rewrite && settings == nil {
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
	for key, value := range session.MergeOptions(fixed, variant) {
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

var (
	columnID = regexp.MustCompile(`#\d+`)
	escaper  = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`, "\f", `\f`, "\b", `\b`, "\v", `\v`, "\a", `\a`)
)

// answer runs a statement, and spells its result or its error as a script does.
func answer(t *testing.T, s *session.Session, text string, own bool) (lines []string, err error) {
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
		line := strings.Join(row, " | ")
		if !own || !strings.Contains(line, "\n") {
			lines = append(lines, "--| "+escaper.Replace(line)+" |")
			continue
		}
		for part := range strings.Lines(columnID.ReplaceAllString(strings.TrimSpace(line), "")) { // a plan
			lines = append(lines, strings.TrimSpace("--| "+part))
		}
	}
	return lines, nil
}

func sameAnswer(want, got []string) bool {
	if len(want) != len(got) || len(want) == 0 {
		return len(want) == len(got)
	}
	header, ordered := strings.CutSuffix(want[0], " (ordered)")
	wantRows, gotRows := want[1:], got[1:]
	if !ordered {
		wantRows = slices.Sorted(slices.Values(wantRows))
		gotRows = slices.Sorted(slices.Values(gotRows))
	}
	return header == got[0] && slices.EqualFunc(wantRows, gotRows, func(x, y string) bool { return sameRow(header, x, y) })
}

// sameRow lets doubles differ in their last digits, which depend on the order of a sum.
func sameRow(header, want, got string) bool {
	split := func(line string) []string { return strings.Split(strings.TrimSuffix(line[len("--| "):], " |"), " | ") }
	if want == got {
		return true
	}
	columns := split(header)
	wantCells := split(want)
	gotCells := split(got)
	if len(wantCells) != len(columns) || len(gotCells) != len(columns) {
		return false
	}
	for col, column := range columns {
		x, _ := strconv.ParseFloat(wantCells[col], 64)
		y, _ := strconv.ParseFloat(gotCells[col], 64)
		near := strings.HasSuffix(column, ": double") && x != y && math.Abs(x-y) < 1e-12*math.Abs(x)
		if wantCells[col] != gotCells[col] && !near {
			return false
		}
	}
	return true
}
