package sparkerr_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Scripts catch errors by their condition, so a misspelled one is a bug that no other test sees unless it raises that error.
func TestEveryConditionIsKnown(t *testing.T) {
	recorded := readConditions(t, "spark.txt", "delta.txt")
	own := readConditions(t, "vonk.txt")
	raised := parseSource(t, "..", nil).conditions()

	for _, condition := range slices.Sorted(maps.Keys(raised)) {
		if !recorded[condition] && !own[condition] {
			t.Errorf("%s: %s is not Spark's or Delta's; correct it, or add it to testdata/vonk.txt", raised[condition], condition)
		}
	}
	for condition := range own {
		if _, isRaised := raised[condition]; recorded[condition] || !isRaised {
			t.Errorf("testdata/vonk.txt has %s, which is Spark's or is never raised", condition)
		}
	}
}

func TestConditionsAreTracedToTheirLiterals(t *testing.T) {
	const example = `package p
		const named = "CONSTANT"
		func wrap(kind string) error { return sparkerr.Analysis.New("MAIN."+kind, "") }
		func f() {
			sparkerr.Runtime.New(named, "")
			sparkerr.Runtime.New("", "no condition")
			kind := "FIRST"
			kind = "SECOND"
			wrap(kind)
			_ = sparkerr.Error{Condition: "FIELD"}
			sparkerr.Runtime.New(compute(), "")
		}`
	got := slices.Sorted(maps.Keys(parseSource(t, "conditions_test.go", example).conditions()))
	if want := []string{"<compute()>", "CONSTANT", "FIELD", "MAIN.FIRST", "MAIN.SECOND"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// readConditions reads files whose lines each have a condition and then its subconditions.
func readConditions(t *testing.T, files ...string) map[string]bool {
	conditions := map[string]bool{}
	for _, file := range files {
		text, err := os.ReadFile(filepath.Join("testdata", file))
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			line, _, _ = strings.Cut(line, "#")
			names := strings.Fields(line)
			for i, name := range names {
				if i > 0 {
					name = names[0] + "." + name
				}
				conditions[name] = true
			}
		}
	}
	return conditions
}

// site is an expression, and what is needed to look up the names in it.
type site struct {
	expr        ast.Expr
	folder      string
	declaration ast.Decl // the top-level one around it
}

func (s site) with(e ast.Expr) site {
	s.expr = e
	return s
}

// source is an index of Go files, by names alone. That is enough to trace a condition back through constants, local
// variables, maps, concatenation, and the parameters and results of helpers.
type source struct {
	positions *token.FileSet
	raises    []site            // the conditions that errors are made with
	calls     map[string][]site // by the name of the function
	results   map[string][]site // likewise
	constants map[string][]site // the values, by name
}

// parseSource indexes the files under a path, other than tests, or else the given text.
func parseSource(t *testing.T, root string, text any) *source {
	s := &source{positions: token.NewFileSet(), calls: map[string][]site{}, results: map[string][]site{}, constants: map[string][]site{}}
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		isProduct := strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") && !strings.HasSuffix(path, ".pb.go")
		if err != nil || (text == nil && !isProduct) {
			return err
		}
		file, err := parser.ParseFile(s.positions, path, text, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, declaration := range file.Decls {
			s.index(site{folder: filepath.Dir(path), declaration: declaration})
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *source) index(at site) {
	for node := range ast.Preorder(at.declaration) {
		switch node := node.(type) {
		case *ast.CallExpr:
			s.calls[lastName(node.Fun)] = append(s.calls[lastName(node.Fun)], at.with(node))
			if isClassNew(node, at.folder) {
				s.raises = append(s.raises, at.with(node.Args[0]))
			}
		case *ast.ReturnStmt:
			if function, ok := at.declaration.(*ast.FuncDecl); ok && len(node.Results) == 1 {
				s.results[function.Name.Name] = append(s.results[function.Name.Name], at.with(node.Results[0]))
			}
		case *ast.CompositeLit:
			for _, element := range node.Elts {
				field, ok := element.(*ast.KeyValueExpr)
				if ok && lastName(field.Key) == "Condition" && types.ExprString(node.Type) == "sparkerr.Error" {
					s.raises = append(s.raises, at.with(field.Value))
				}
			}
		case *ast.ValueSpec:
			for i, value := range node.Values {
				s.constants[node.Names[i].Name] = append(s.constants[node.Names[i].Name], at.with(value))
				if at.folder == "../sparkerr" && node.Type == nil {
					s.raises = append(s.raises, at.with(value))
				}
			}
		}
	}
}

func isClassNew(call *ast.CallExpr, folder string) bool {
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || method.Sel.Name != "New" || len(call.Args) < 2 {
		return false
	}
	class := types.ExprString(method.X)
	return folder == "../sparkerr" || strings.HasPrefix(class, "sparkerr.") || strings.EqualFold(lastName(method.X), "class")
}

func lastName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}

// conditions returns each condition that may be raised, and one place that raises it.
func (s *source) conditions() map[string]token.Position {
	found := map[string]token.Position{}
	for _, raise := range s.raises {
		for _, condition := range s.valuesOf(raise, map[ast.Expr]bool{}) {
			condition, _, _ = strings.Cut(condition, ".<") // Only the main condition is checked if the rest is computed.
			found[condition] = s.positions.Position(raise.expr.Pos())
		}
	}
	delete(found, "") // Spark has errors without a condition too.
	return found
}

// valuesOf returns the strings that an expression may be. One that cannot be traced is returned as its text, in angle brackets.
func (s *source) valuesOf(at site, inProgress map[ast.Expr]bool) (values []string) {
	if inProgress[at.expr] {
		return nil
	}
	inProgress[at.expr] = true
	defer delete(inProgress, at.expr)

	switch e := at.expr.(type) {
	case *ast.BasicLit:
		value, _ := strconv.Unquote(e.Value)
		return []string{value}
	case *ast.BinaryExpr:
		for _, prefix := range s.valuesOf(at.with(e.X), inProgress) {
			for _, suffix := range s.valuesOf(at.with(e.Y), inProgress) {
				values = append(values, prefix+suffix)
			}
		}
		return values
	}
	if lastName(at.expr) == "Condition" { // that of another error, which is checked where it is raised
		return nil
	}
	origins := s.originsOf(at)
	if len(origins) == 0 {
		return []string{"<" + types.ExprString(at.expr) + ">"}
	}
	for _, origin := range origins {
		values = append(values, s.valuesOf(origin, inProgress)...)
	}
	return values
}

// originsOf returns the expressions that give a name, a call or a look-up in a map its value.
func (s *source) originsOf(at site) (origins []site) {
	switch e := at.expr.(type) {
	case *ast.CallExpr:
		return visibleFrom(at, lastName(e.Fun), s.results[lastName(e.Fun)])
	case *ast.IndexExpr:
		_, values := s.entriesOf(at.with(e.X))
		return values
	}

	name := lastName(at.expr)
	for node := range ast.Preorder(at.declaration) {
		switch node := node.(type) {
		case *ast.FuncDecl:
			origins = append(origins, s.argumentsFor(name, node.Name.Name, node.Type, at)...)
		case *ast.RangeStmt:
			if lastName(node.Key) == name {
				keys, _ := s.entriesOf(at.with(node.X))
				origins = append(origins, keys...)
			}
		case *ast.AssignStmt:
			for i, value := range node.Rhs {
				if closure, ok := value.(*ast.FuncLit); ok {
					origins = append(origins, s.argumentsFor(name, lastName(node.Lhs[i]), closure.Type, at)...)
				} else if lastName(node.Lhs[i]) == name {
					origins = append(origins, at.with(value))
				}
			}
		}
	}
	if len(origins) > 0 {
		return origins
	}
	return visibleFrom(at, name, s.constants[name])
}

// entriesOf returns the keys and values of a map that is declared with a literal.
func (s *source) entriesOf(at site) (keys, values []site) {
	for _, origin := range s.originsOf(at) {
		for node := range ast.Preorder(origin.expr) {
			if entry, ok := node.(*ast.KeyValueExpr); ok {
				keys = append(keys, origin.with(entry.Key))
				values = append(values, origin.with(entry.Value))
			}
		}
	}
	return keys, values
}

// argumentsFor returns what the calls of a function pass for a parameter, if it has one of that name.
func (s *source) argumentsFor(parameter, function string, signature *ast.FuncType, at site) (arguments []site) {
	var names []string
	for _, field := range signature.Params.List {
		for _, name := range field.Names {
			names = append(names, name.Name)
		}
	}
	position := slices.Index(names, parameter)
	if position < 0 {
		return nil
	}
	for _, call := range visibleFrom(at, function, s.calls[function]) {
		// A call with fewer arguments is of another function of the same name.
		if args := call.expr.(*ast.CallExpr).Args; position < len(args) && len(args) >= len(names)-1 {
			arguments = append(arguments, call.with(args[position]))
		}
	}
	return arguments
}

// visibleFrom keeps the sites in the same package, or all of them if the name is exported.
func visibleFrom(at site, name string, sites []site) []site {
	return slices.DeleteFunc(slices.Clone(sites), func(other site) bool { return other.folder != at.folder && !token.IsExported(name) })
}
