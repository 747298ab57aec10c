package main

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// eachFile calls f with the text of each file under a folder that has the suffix.
func eachFile(repository fs.FS, folder, suffix string, f func(path, text string) error) error {
	return fs.WalkDir(repository, folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, suffix) {
			return err
		}
		text, err := fs.ReadFile(repository, path)
		if err != nil {
			return err
		}
		return f(path, string(text))
	})
}

// areas has the heading for the refusals of each package of the engine.
var areas = map[string]string{
	"syntax": "SQL", "server/command": "SQL", "server/catalog": "SQL",
	"server/connect": "The DataFrame API", "run/pyudf": "Python functions", "format": "Files", "connector": "Files",
	"function": "Functions", "data/calendar": "Functions",
}

var (
	// The clauses that give a refusal's particular case, and a format with nothing but that.
	example     = regexp.MustCompile(`, (such as|as|which) [^;:,]*%[a-z][^;:,]*,?`)
	verb        = regexp.MustCompile("`?%[.\\d]*[a-zA-Z]`?")
	contentless = regexp.MustCompile(`^(the \w+ |[A-Z]+ )?…( …)?$`)
)

// findRefusals lists, by area, what the engine passes to sparkerr.Unsupported.
func findRefusals(repository fs.FS) (map[string][]string, error) {
	found := map[string][]string{}
	err := eachFile(repository, "internal/engine", ".go", func(path, text string) error {
		if strings.HasSuffix(path, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, text, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		folders := strings.Split(strings.TrimPrefix(path, "internal/engine/"), "/")
		area := cmp.Or(areas[folders[0]], areas[folders[0]+"/"+folders[1]], "Queries")
		for node := range ast.Preorder(file) {
			what := verb.ReplaceAllString(example.ReplaceAllString(refusalIn(node, file.Name.Name), ""), "…")
			if what != "" && !contentless.MatchString(what) && !slices.Contains(found[area], what) {
				found[area] = append(found[area], what)
			}
		}
		return nil
	})
	return found, err
}

// refusalIn returns the format of a call that refuses something, or "".
func refusalIn(node ast.Node, pkg string) string {
	call, ok := node.(*ast.CallExpr)
	if !ok || len(call.Args) == 0 {
		return ""
	}
	switch f := call.Fun.(type) {
	case *ast.SelectorExpr:
		ok = f.Sel.Name == "Unsupported"
	case *ast.Ident:
		ok = f.Name == "refuse" && pkg == "analyze"
	default:
		ok = false
	}
	literal, constant := call.Args[0].(*ast.BasicLit)
	if !ok || !constant {
		return ""
	}
	format, _ := strconv.Unquote(literal.Value) // a literal that is no string is no format
	return format
}

// scripts is what the SQL tests tell.
type scripts struct {
	Recorded          int                     // answers of Spark's
	Differences       map[string][]difference // by their harm: "" for other rows, "error" or "form"
	Frames, OwnFrames int                     // DataFrame cases with Spark's answer, and with another
}

type difference struct{ Text, Example string }

var (
	answerStart = regexp.MustCompile(`(?m)^--[=!]`)
	ownAnswer   = regexp.MustCompile(`(?m)^-- own\n(?:[^-].*\n)+--[=!]`)
	frameAnswer = regexp.MustCompile(`(?m)^[^#\n].*\n#[=|!]`)
	differs     = regexp.MustCompile(`(?m)^-- differs(?: in (error|form))?: (.*)\n-- own\n(.*);$`)
)

func readScripts(repository fs.FS) (s scripts, err error) {
	s.Differences = map[string][]difference{}
	err = eachFile(repository, "internal/engine/sqltest/testdata", ".sql", func(name, text string) error {
		s.Recorded += len(answerStart.FindAllString(text, -1)) - len(ownAnswer.FindAllString(text, -1))
		for _, match := range differs.FindAllStringSubmatch(text, -1) {
			s.Differences[match[1]] = append(s.Differences[match[1]], difference{match[2], match[3]})
		}
		return nil
	})
	if err != nil {
		return s, err
	}
	err = eachFile(repository, "tests/frames", ".txt", func(_, text string) error {
		own := strings.Count(text, "\n# own\n")
		s.Frames += len(frameAnswer.FindAllString(text, -1)) - own
		s.OwnFrames += own
		return nil
	})
	return s, err
}
