package sqltest

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// step is a statement, with the comments before it and the answers after it.
type step struct {
	line  int
	text  []string
	spark []string
	vonk  []string // only of a marked statement, and in the same form as spark
}

// vonkPrefix stands in place of "--" on the lines of vonk's answer.
const vonkPrefix = "--vonk"

var (
	sparkLine = regexp.MustCompile(`^--[=|!]`)
	marker    = regexp.MustCompile(`^-- (refused|bug|differs(?: in error| in form)?): \S`)
	refusals  = []string{"--! UNSUPPORTED_OPERATION", "--! UNRESOLVED_ROUTINE"}
)

func parseScript(text string) []*step {
	steps := []*step{{}}
	for i, line := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
		last := steps[len(steps)-1]
		switch {
		case sparkLine.MatchString(line):
			last.spark = append(last.spark, line)
		case strings.HasPrefix(line, vonkPrefix):
			last.vonk = append(last.vonk, "--"+line[len(vonkPrefix):])
		case last.complete():
			steps = append(steps, &step{line: i + 1, text: []string{line}})
		default:
			last.line = i + 1
			last.text = append(last.text, line)
		}
	}
	return steps
}

// lines is the reverse of parseScript.
func (s *step) lines() []string {
	lines := slices.Concat(s.text, s.spark)
	for _, line := range s.vonk {
		lines = append(lines, vonkPrefix+line[len("--"):])
	}
	return lines
}

func (s *step) complete() bool {
	if len(s.text) == 0 {
		return false
	}
	last := strings.TrimSpace(s.text[len(s.text)-1])
	return strings.HasSuffix(last, ";") && !strings.HasPrefix(last, "--")
}

func (s *step) sql() string {
	return strings.TrimSuffix(strings.TrimSpace(strings.Join(s.text, "\n")), ";")
}

// mark returns the kind of the statement's marker, or "".
func (s *step) mark() string {
	for _, line := range s.text {
		if match := marker.FindStringSubmatch(line); match != nil {
			return match[1]
		}
	}
	return ""
}

func (s *step) setVonkAnswer(got []string) {
	s.vonk = nil
	if s.mark() != "" {
		s.vonk = got
	}
}

// check says what is wrong with vonk's answer, or returns "".
func (s *step) check(got []string) string {
	mark := s.mark()
	want := s.spark
	if mark != "" {
		want = s.vonk
	}
	refused := len(got) == 1 && slices.Contains(refusals, got[0])
	switch {
	case mark == "" && len(s.vonk) > 0:
		return "there is an answer of vonk's, but no marker"
	case mark != "" && sameAnswer(s.spark, got):
		return "vonk gives Spark's answer: remove the marker, and run with -rewrite"
	case !sameAnswer(want, got):
		return fmt.Sprintf("want:\n%s\ngot:\n%s", strings.Join(want, "\n"), strings.Join(got, "\n"))
	case mark != "" && refused != (mark == "refused"):
		return `a refusal, and nothing else, is marked "refused"`
	}
	return ""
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

func TestMarkersAreChecked(t *testing.T) {
	const script = "-- refused: Why.\nSELECT f();\n--! OTHER\n--vonk! UNSUPPORTED_OPERATION"
	for _, c := range []struct{ script, got, want string }{
		{script, "--! UNSUPPORTED_OPERATION", ""},
		{script, "--! OTHER", "remove the marker"},
		{script, "--! THIRD", "want:"},
		{strings.Replace(script, "refused", "bug", 1), "--! UNSUPPORTED_OPERATION", "nothing else"},
		{strings.Replace(script, "refused", "note", 1), "--! OTHER", "no marker"},
	} {
		problem := parseScript(c.script)[0].check([]string{c.got})
		if !strings.Contains(problem, c.want) || (c.want == "" && problem != "") {
			t.Errorf("%s\nwith %s: got %q, want %q", c.script, c.got, problem, c.want)
		}
	}
}
