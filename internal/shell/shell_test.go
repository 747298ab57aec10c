package shell

import (
	"strings"
	"testing"

	"vonk/internal/engine/run/schedule"
	"vonk/internal/engine/server/application"
	"vonk/internal/engine/server/session"
)

func runScript(t *testing.T, format, script string) (string, error) {
	engine := schedule.NewEngine(schedule.Options{Cores: 1, SpillDir: t.TempDir()})
	host := session.NewHost(&application.Application{Engine: engine})
	defer host.Engine.Close()
	var out strings.Builder
	sh := &Shell{Session: host.NewSession(), Out: &out, Err: &out, MaxRows: 10}
	if err := sh.SetFormat(format); err != nil {
		t.Fatal(err)
	}
	err := sh.RunScript(t.Context(), "report.sql", script)
	return out.String(), err
}

func TestFormats(t *testing.T) {
	for format, want := range map[string]string{
		"tsv":   "a;\"b\\t\tNULL\n",
		"csv":   "s,n\n\"a;\"\"b\t\",\n",
		"json":  `{"s":"a;\"b\t","n":null}` + "\n",
		"table": "+------+----+\n|s     |n   |\n+------+----+\n|a;\"b\\t|NULL|\n+------+----+\n",
	} {
		if got, err := runScript(t, format, `SELECT 'a;"b\t' AS s, CAST(NULL AS INT) AS n; -- done`); got != want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", format, got, err, want)
		}
	}
}

func TestAScriptStopsAtItsFirstError(t *testing.T) {
	got, err := runScript(t, "tsv", "SELECT 1;\n\nSELECT nothing;\nSELECT 2;")
	if got != "1\n" || err == nil || !strings.HasPrefix(err.Error(), "report.sql:3: [UNRESOLVED_COLUMN") {
		t.Errorf("got %q and %v", got, err)
	}
}
