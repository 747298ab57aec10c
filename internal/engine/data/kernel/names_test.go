package kernel_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// identityFiles may do anything with a function's name: they format it, or make it part of a key.
var identityFiles = []string{
	"../../plan/format.go", "../../plan/format_node.go", "../../plan/attributes.go", "../../run/explain/pipelines.go",
}

// isFunctionName reports whether e is x.Fn.Name, the name of a kernel in a plan.
func isFunctionName(e ast.Node) bool {
	name, ok := e.(*ast.SelectorExpr)
	if !ok || name.Sel.Name != "Name" {
		return false
	}
	fn, ok := name.X.(*ast.SelectorExpr)
	return ok && fn.Sel.Name == "Fn"
}

// onlyShows reports whether a node does no more with a name in it than build a text or pass it to something that names.
func onlyShows(parent ast.Node) bool {
	switch parent := parent.(type) {
	case *ast.BinaryExpr:
		return parent.Op == token.ADD
	case *ast.CallExpr:
		callee := parent.Fun
		if selector, ok := callee.(*ast.SelectorExpr); ok {
			callee = selector.Sel
		}
		name, ok := callee.(*ast.Ident)
		return ok && slices.Contains([]string{"quote", "Sprintf", "Unsupported", "NewColumn", "timeIn"}, name.Name)
	}
	return false
}

// misuses returns where a file does more with a function's name than show it.
func misuses(t *testing.T, path string, source any) (found []token.Position) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, path, source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	ast.PreorderStack(file, nil, func(node ast.Node, stack []ast.Node) bool {
		if isFunctionName(node) && !onlyShows(stack[len(stack)-1]) {
			found = append(found, positions.Position(node.Pos()))
		}
		return true
	})
	return found
}

// A user's function may have any name, such as "count", so code that goes by the name takes it for the built-in one.
func TestNoFunctionIsRecognisedByItsName(t *testing.T) {
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") && !slices.Contains(identityFiles, path) {
			for _, position := range misuses(t, path, nil) {
				t.Errorf("%s: a function's Name is only for display; go by its Op or its Properties", position)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestMisusesOfNamesAreFound(t *testing.T) {
	for statement, want := range map[string]int{
		`_ = call.Fn.Name == "count"`:              1,
		`switch call.Fn.Name {}`:                   1,
		`_ = cheap[call.Fn.Name]`:                  1,
		`name := call.Fn.Name`:                     1,
		`_ = slices.Contains(names, call.Fn.Name)`: 1,
		`_ = "time in " + call.Fn.Name`:            0,
	} {
		if got := len(misuses(t, "example.go", "package p; func f() {"+statement+"}")); got != want {
			t.Errorf("%s: found %d misuses, want %d", statement, got, want)
		}
	}
}
