package main

import (
	"errors"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

// eachFile calls f with the text of each file under a folder that has the suffix.
func eachFile(repository fs.FS, folder, suffix string, f func(text string)) error {
	return fs.WalkDir(repository, folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, suffix) {
			return err
		}
		text, err := fs.ReadFile(repository, path)
		if err != nil {
			return err
		}
		f(string(text))
		return nil
	})
}

// answers is what the tests with recorded answers tell.
type answers struct {
	Statements, Frames int // how many SQL statements and DataFrame cases have Spark's answer on vonk
	MarkedCount        int // how many have another

	// Marked has the distinct reasons for another answer, by their kind: see package sqltest.
	Marked map[string][]reason
}

type reason struct{ Text, Example string }

// longestExample leaves out the statements that would fill several lines of the page.
const longestExample = 120

var (
	statementEnd = regexp.MustCompile(`(?m)^[^-\n].*;\n--(?:vonk)?[=!]`)
	frameEnd     = regexp.MustCompile(`(?m)^[^#\n].*\n#[=|!]`)
	marker       = regexp.MustCompile(`(?m)^(?:--|#) (refused|bug|differs(?: in error| in form)?): (.*)\n(.*)$`)
)

func readAnswers(repository fs.FS) (answers, error) {
	found := answers{Marked: map[string][]reason{}}
	sqlErr := eachFile(repository, "internal/engine/sqltest/testdata", ".sql", func(text string) {
		found.Statements += len(statementEnd.FindAllString(text, -1)) - found.addMarkers(text)
	})
	framesErr := eachFile(repository, "tests/frames", ".txt", func(text string) {
		found.Frames += len(frameEnd.FindAllString(text, -1)) - found.addMarkers(text)
	})
	return found, errors.Join(sqlErr, framesErr)
}

// addMarkers notes the markers of one file, and returns their number. A reason gets its shortest example.
func (a *answers) addMarkers(text string) int {
	matches := marker.FindAllStringSubmatch(text, -1)
	for _, match := range matches {
		kind := match[1]
		next := reason{Text: match[2], Example: strings.TrimSuffix(match[3], ";")}
		if len(next.Example) > longestExample {
			next.Example = ""
		}
		known := a.Marked[kind]
		at := slices.IndexFunc(known, func(r reason) bool { return r.Text == next.Text })
		switch {
		case at < 0:
			a.Marked[kind] = append(known, next)
		case known[at].Example == "", next.Example != "" && len(next.Example) < len(known[at].Example):
			known[at] = next
		}
	}
	a.MarkedCount += len(matches)
	return len(matches)
}
