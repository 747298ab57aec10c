package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	lt "vonk/internal/eventlog/logtest"
	"vonk/internal/insight/doctor"
	"vonk/internal/launch"
)

// nightlyLog is a join whose stage is skewed or even.
func nightlyLog(a lt.App, skewed bool) []byte {
	var log bytes.Buffer
	l, tasks := lt.Start(&log, a), lt.Tasks(8, 2000)
	if skewed {
		tasks[7] = lt.Task{Millis: 60_000, Weight: 30}
	}
	side := func(table string) *lt.Node { return lt.Shuffle(lt.Scan(table, 4e6), lt.Tasks(8, 1000)) }
	l.Query(lt.Op("SortMergeJoin [key#2L], [key#2L], Inner", 4e6, side("orders"), side("customers")), lt.Stage{Tasks: tasks})
	l.End()
	return log.Bytes()
}

func saveLog(t *testing.T, dir, name string, log []byte) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, log, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// insight runs a command, and returns its output followed by its error, and its exit code.
func insight(stdin io.Reader, args ...string) (string, int) {
	var out strings.Builder
	root := newRoot()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(&out)
	err := root.Execute()
	if err == nil {
		return out.String(), 0
	}
	exit := &exitError{code: 1}
	errors.As(err, &exit)
	return out.String() + err.Error(), exit.code
}

func diagnosisOf(t *testing.T, log io.Reader) (d doctor.Diagnosis) {
	t.Helper()
	out, code := insight(log, "doctor", "-", "--json")
	if err := json.Unmarshal([]byte(out), &d); err != nil || code != 0 {
		t.Fatalf("exit code %d: %s", code, out)
	}
	return d
}

func TestInsightCommands(t *testing.T) {
	dir := t.TempDir()
	slow := saveLog(t, dir, "slow", nightlyLog(lt.App{}, true))
	healthy := saveLog(t, dir, "healthy", nightlyLog(lt.App{}, false))
	text := saveLog(t, dir, "stdout", []byte("INFO starting\n"))
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	for _, c := range []struct {
		args []string
		code int
		want string
	}{
		{[]string{"doctor", slow}, 0, `^nightly .*\nSlow: Skewed keys.*\nTo save about 43.5 s (?s:.*)!! 2 tasks(?s:.*)█`},
		{[]string{"doctor", healthy, "--fail-on", "note"}, 0, `\nHealthy: `},
		{[]string{"doctor", slow, "--fail-on", "warning"}, 1, `skew-join`},
		{[]string{"doctor", slow, "--fail-on", "fatal"}, 2, `note, warning or critical`},
		{[]string{"doctor", text}, 2, `not an event log.*spark.eventLog.enabled=true`},
		{[]string{"doctor", dir + "/none"}, 2, `no such file`},
		{[]string{"doctor"}, 2, `there is no event log in`},
		{[]string{"doctor", dir}, 0, `2 applications(?s:.*)skew-join.*slow\n.*healthy`},
		{[]string{"doctor", "--explain", "skew-join"}, 0, `Salt the key`},
		{[]string{"doctor", "--explain", "skew"}, 2, `the rules are skew-join`},
		{[]string{"compare", healthy, slow}, 0, `^8.2× as long.*\nWhy: New: Skewed keys`},
		{[]string{"compare", dir, slow}, 2, `holds 2 applications`},
		{[]string{"size", slow}, 0, `spark.executor.memory: not measured(?s:.*)--conf spark.executor.instances=`},
		{[]string{"size", slow, "--format", "k8s"}, 0, `^apiVersion: sparkoperator.k8s.io/v1beta2\n(?s:.*)instances: \d`},
	} {
		out, code := insight(nil, c.args...)
		if code != c.code || !regexp.MustCompile(c.want).MatchString(out) || strings.Contains(out, "\x1b") {
			t.Errorf("%v: exit code %d\n%s", c.args, code, out)
		}
	}

	var brief strings.Builder
	reportRun(&brief, launch.Outcome{LogPath: healthy})
	if strings.Count(brief.String(), "\n") != 2 {
		t.Errorf("a healthy run ends with:\n%s", brief.String())
	}
}

func TestDoctorOnLogsWithLosses(t *testing.T) {
	lines := slices.Collect(bytes.Lines(nightlyLog(lt.App{}, true)))
	without := func(event string) []byte {
		isEvent := func(line []byte) bool { return bytes.Contains(line, []byte(event)) }
		return bytes.Join(slices.DeleteFunc(slices.Clone(lines), isEvent), nil)
	}
	whole := bytes.Join(lines, nil)
	for name, c := range map[string]struct {
		log      []byte
		complete bool
		says     string
	}{
		"no application end":    {without("ApplicationEnd"), false, "no application end"},
		"cut inside a line":     {whole[:len(whole)-9], false, "no application end"},
		"no application start":  {without("ApplicationStart"), true, "no application start"},
		"stage never submitted": {without("StageSubmitted"), true, "does not show the submission"},
		"broken line": {bytes.Replace(whole, []byte("\n"), []byte("\n{\"Event\":\"Spark\n"), 1), true,
			"Skipped 1 broken line in the log, the first at line 2"},
	} {
		d := diagnosisOf(t, bytes.NewReader(c.log))
		if d.App.Complete != c.complete || d.App.Seconds != 66.02 || d.App.Tasks != 24 || d.Findings[0].Rule != "skew-join" ||
			!strings.Contains(strings.Join(append(d.BlindSpots, d.Warnings...), "\n"), c.says) {
			t.Errorf("%s: %+v", name, d)
		}
	}
}

func TestEscapesInALogStayText(t *testing.T) {
	dir := t.TempDir()
	a := lt.App{Name: "\x1b[2Jred\u009b1m\u202e", Conf: map[string]string{"spark.sql.x": "\x1b]0;title\a"}}
	log := saveLog(t, dir, "a\x1b[2J", nightlyLog(a, true))
	other := saveLog(t, dir, "b", nightlyLog(lt.App{}, false))
	for _, args := range [][]string{{"doctor", log}, {"doctor", log, "--json"}, {"doctor", dir}, {"compare", other, log}} {
		if out, _ := insight(nil, args...); strings.ContainsAny(out, "\x1b\a\u009b\u202e") || !strings.Contains(out, "[2Jred") {
			t.Errorf("%v: %q", args, out)
		}
	}
}

func TestDoctorWritesHTML(t *testing.T) {
	dir := t.TempDir()
	log := saveLog(t, dir, "log", nightlyLog(lt.App{}, true))
	page := filepath.Join(dir, "report.html")
	for range 2 {
		out, code := insight(nil, "doctor", log, "--html", page)
		if written, _ := os.ReadFile(page); code != 0 || !bytes.Contains(written, []byte("Skewed keys")) {
			t.Fatal(out)
		}
	}
	if out, code := insight(nil, "doctor", "--html", log); code != 2 || !strings.Contains(out, "is an event log") {
		t.Error(out)
	}
}

func TestUIReadsNothingOutsideItsFolder(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	dir := t.TempDir()
	outside := saveLog(t, t.TempDir(), "log", nightlyLog(lt.App{ID: "outside"}, false))
	saveLog(t, dir, "inside", nightlyLog(lt.App{ID: "inside"}, false))
	if err := os.Symlink(outside, filepath.Join(dir, "outside")); err != nil {
		t.Fatal(err)
	}
	folder, _, err := (&uiOptions{cache: "1g"}).open(t.Context(), []string{dir})
	if err != nil || folder.Scan(t.Context()) != nil {
		t.Fatal(err)
	}
	if len(folder.Find("inside")) != 1 || len(folder.Find("outside")) != 0 {
		t.Error(folder.Entries())
	}
}

func TestUITakesTheNextFreePort(t *testing.T) {
	g := &guard{host: "127.0.0.1"}
	listen := func(port int) int {
		listener, err := g.listen(port, uiPortTries)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = listener.Close() })
		return listener.Addr().(*net.TCPAddr).Port
	}
	taken := listen(0)
	if next := listen(taken); next <= taken || next >= taken+uiPortTries {
		t.Errorf("%d is taken, and it chose %d", taken, next)
	}
}
