package internal_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// styleRule is a house rule that no linter has.
type styleRule struct {
	advice    string
	isBroken  func(ast.Node) bool
	under     string // the folder in which it holds, if not everywhere
	bad, good string // statements that break it and that keep it
}

var styleRules = []styleRule{
	{
		advice:   "an if's first statement must compute what its condition tests; put this one on a line of its own",
		isBroken: hidesStatementInIf,
		bad:      "if seen[key] = true; ready {}",
		good:     "if value, ok := seen[key]; ok {}",
	},
	{
		advice:   "a map is not a conditional; use if or switch",
		isBroken: indexesMapLiteral,
		bad:      `_ = map[bool]string{true: "a"}[ready]`,
		good:     "_ = names[ready]",
	},
	{
		advice:   "the order of kinds means nothing; use a predicate of the type, or list the kinds",
		isBroken: comparesKindsByOrder,
		bad:      "_ = t.Kind >= types.KindDate",
		good:     "_ = t.Kind == types.KindDate",
	},
	{
		advice:   "name or bracket the && inside an ||",
		isBroken: mixesAndWithOr,
		bad:      "_ = a || b && c",
		good:     "_ = a || (b && c)",
	},
	{
		advice:   "a panic here would end the server; use panics.Start, or defer sparkerr.Recover, panics.Recover or panics.Log",
		isBroken: startsGoroutineWithoutRecover,
		bad:      "group.Go(func() { work() })",
		good:     "go func() { defer panics.Log(); work() }()",
	},
	{
		advice:   "an error condition that code tests must be a constant",
		isBroken: testsConditionLiteral,
		bad:      `_ = sparkerr.Condition(err) == "PATH_NOT_FOUND"`,
		good:     "_ = sparkerr.Condition(err) == sparkerr.PathNotFound",
	},
	{
		advice:   "a name is for display; give the function its own binder, a parameter or a property",
		isBroken: testsTextOf("c.Name", "Def().Name"),
		under:    "engine/function/",
		bad:      `_ = c.Name == "try_sum"`,
		good:     "_ = c.Def().Try",
	},
	{
		advice:   "only format and connector know the formats; ask for one of the interfaces of package table",
		isBroken: testsTextOf("Format", "format"),
		under:    "engine/server/",
		bad:      `switch t.Format { case "delta": }`,
		good:     "_ = t.Format == other.Format",
	},
	{
		advice:   "a name is for display; test the node's Kind",
		isBroken: testsTextOf("Name", "name"),
		under:    "engine/run/",
		bad:      `_ = strings.HasPrefix(n.Name, "Broadcast")`,
		good:     "_ = n.Kind == KindExchange",
	},
}

func contains(node ast.Node, matches func(ast.Node) bool) bool {
	return slices.ContainsFunc(slices.Collect(ast.Preorder(node)), matches)
}

// nameOf returns the last name in x or pkg.x, or "" for another expression.
func nameOf(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	case *ast.CallExpr:
		return nameOf(e.Fun)
	}
	return ""
}

func hidesStatementInIf(node ast.Node) bool {
	statement, ok := node.(*ast.IfStmt)
	if !ok || statement.Init == nil {
		return false
	}
	assignment, ok := statement.Init.(*ast.AssignStmt)
	if !ok {
		return true
	}
	isTested := func(target ast.Expr) bool {
		return contains(statement.Cond, func(part ast.Node) bool {
			e, ok := part.(ast.Expr)
			return ok && types.ExprString(e) == types.ExprString(target)
		})
	}
	return !slices.ContainsFunc(assignment.Lhs, isTested)
}

func indexesMapLiteral(node ast.Node) bool {
	index, ok := node.(*ast.IndexExpr)
	if !ok {
		return false
	}
	literal, ok := ast.Unparen(index.X).(*ast.CompositeLit)
	if !ok {
		return false
	}
	_, isMap := literal.Type.(*ast.MapType)
	return isMap
}

func comparesKindsByOrder(node ast.Node) bool {
	comparison, ok := node.(*ast.BinaryExpr)
	if !ok || !slices.Contains([]token.Token{token.LSS, token.LEQ, token.GTR, token.GEQ}, comparison.Op) {
		return false
	}
	return strings.HasPrefix(nameOf(comparison.X), "Kind") || strings.HasPrefix(nameOf(comparison.Y), "Kind")
}

func mixesAndWithOr(node ast.Node) bool {
	isAnd := func(e ast.Expr) bool {
		operation, ok := e.(*ast.BinaryExpr)
		return ok && operation.Op == token.LAND
	}
	or, ok := node.(*ast.BinaryExpr)
	return ok && or.Op == token.LOR && (isAnd(or.X) || isAnd(or.Y))
}

func startsGoroutineWithoutRecover(node ast.Node) bool {
	var started ast.Node
	switch node := node.(type) {
	case *ast.GoStmt:
		started = node.Call.Fun
	case *ast.CallExpr:
		if nameOf(node.Fun) != "Go" || len(node.Args) != 1 {
			return false
		}
		started = node.Args[0]
	default:
		return false
	}
	recoverers := []string{"Recover", "sparkerr.Recover", "panics.Recover", "panics.Log"}
	return !contains(started, func(part ast.Node) bool {
		deferred, ok := part.(*ast.DeferStmt)
		return ok && slices.Contains(recoverers, types.ExprString(deferred.Call.Fun))
	})
}

func testsConditionLiteral(node ast.Node) bool {
	comparison, ok := node.(*ast.BinaryExpr)
	if !ok || !strings.EqualFold(nameOf(comparison.X), "condition") {
		return false
	}
	literal, ok := comparison.Y.(*ast.BasicLit)
	isCondition := ok && strings.Contains(literal.Value, "_") && literal.Value == strings.ToUpper(literal.Value)
	return isCondition && (comparison.Op == token.EQL || comparison.Op == token.NEQ)
}

// testsTextOf returns a test for code that compares an expression with one of the endings to a literal text.
func testsTextOf(endings ...string) func(ast.Node) bool {
	isSubject := func(e ast.Expr) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix("."+types.ExprString(e), "."+ending) })
	}
	isText := func(e ast.Expr) bool {
		literal, ok := e.(*ast.BasicLit)
		return ok && literal.Kind == token.STRING && literal.Value != `""`
	}
	return func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.BinaryExpr:
			return (node.Op == token.EQL || node.Op == token.NEQ) && isSubject(node.X) && isText(node.Y)
		case *ast.SwitchStmt:
			return node.Tag != nil && isSubject(node.Tag)
		case *ast.CallExpr:
			matchers := []string{"strings.HasPrefix", "strings.HasSuffix", "strings.Contains", "strings.EqualFold", "strings.CutSuffix"}
			return slices.Contains(matchers, types.ExprString(node.Fun)) && isSubject(node.Args[0]) && isText(node.Args[1])
		}
		return false
	}
}

func TestStyle(t *testing.T) {
	positions := token.NewFileSet()
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(positions, path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil || ast.IsGenerated(file) {
			return err
		}
		for node := range ast.Preorder(file) {
			for _, rule := range styleRules {
				if strings.HasPrefix(path, rule.under) && rule.isBroken(node) {
					t.Errorf("%s: %s", positions.Position(node.Pos()), rule.advice)
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestStyleRulesTellTheirExamplesApart(t *testing.T) {
	for _, rule := range styleRules {
		for statement, want := range map[string]bool{rule.bad: true, rule.good: false} {
			example, err := parser.ParseExpr("func() {" + statement + "}")
			if err != nil {
				t.Fatal(err)
			}
			if got := contains(example, rule.isBroken); got != want {
				t.Errorf("%s: breaks the rule = %t, want %t", statement, got, want)
			}
		}
	}
}
