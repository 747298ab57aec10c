package shell

import (
	"os"
	"path/filepath"
	"strings"

	"vonk/internal/engine/syntax/sqlparse"
	"vonk/internal/eventlog"
)

const keptStatements = 1000

// history is earlier statements, a line each, in a file beside the per-user folder of logs. The
// shell works without that file, so its errors are ignored.
type history struct {
	path  string
	lines []string // oldest first
}

func loadHistory() *history {
	h := &history{}
	if logs, err := eventlog.DefaultDir(); err == nil {
		h.path = filepath.Join(filepath.Dir(logs), "sql_history")
	}
	h.lines = h.saved()
	return h
}

func (h *history) saved() []string {
	data, _ := os.ReadFile(h.path)
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
}

// remember adds a whole statement. It reads the file again, which other shells may have added to.
func (h *history) remember(statement string) {
	line := printable(sqlparse.OneLine(statement), "")
	if len(h.lines) > 0 && h.At(0) == line {
		return
	}
	h.lines = append(h.lines, line)
	saved := append(h.saved(), line)
	_ = os.MkdirAll(filepath.Dir(h.path), 0o700)
	_ = os.WriteFile(h.path, []byte(strings.Join(saved[max(len(saved)-keptStatements, 0):], "\n")+"\n"), 0o600)
}

// Add is the editor's offer of each line, which is declined: a part of a statement is of no use.
func (h *history) Add(string) {}

func (h *history) Len() int { return len(h.lines) }

func (h *history) At(age int) string { return h.lines[len(h.lines)-1-age] }
