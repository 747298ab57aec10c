package explain

import (
	"strings"
	"testing"

	"vonk/internal/engine/plan"
)

func node(kind Kind, name string, children ...*Node) *Node {
	return &Node{Kind: kind, Name: name, Text: name, Children: children}
}

func TestFormattedNumbersASharedSubtreeInEachPlace(t *testing.T) {
	cached := node(KindOperator, "Project", node(KindOperator, "Range"))
	const want = `== Physical Plan ==
Union (5)
:- Project (2)
:  +- Range (1)
+- Project (4)
   +- Range (3)
`
	if got := Formatted(node(KindOperator, "Union", cached, cached)); !strings.HasPrefix(got, want) {
		t.Errorf("got:\n%s\nwant it to begin with:\n%s", got, want)
	}
}

func TestDrawingGoesByKindAndNotByName(t *testing.T) {
	scan := node(KindOperator, "Scan StockExchange")
	if got := Adaptive(scan, false); got != scan {
		t.Errorf("a plan of one stage is shown as adaptive:\n%s", Tree(got))
	}
	if got := Adaptive(node(KindExchange, "Move", scan), false); got.Kind != KindAdaptive {
		t.Errorf("a plan with an exchange is not shown as adaptive:\n%s", Tree(got))
	}
	if got := Tree(node(KindReusedExchange, "Again", scan)); strings.Contains(got, scan.Name) {
		t.Errorf("what is under a reused exchange is drawn:\n%s", got)
	}
}

func TestFinalAndInitialKeepsNoExpression(t *testing.T) {
	filter := node(KindOperator, "Filter")
	filter.Exprs = []plan.Expr{plan.True}
	exchange := node(KindExchange, "Exchange", filter)
	if FinalAndInitial(exchange, exchange) != nil {
		t.Error("a query that is not adaptive has two plans")
	}

	for _, heading := range FinalAndInitial(exchange, Adaptive(exchange, false)).Children {
		if kept := heading.Children[0].Children[0]; kept.Text != "Filter" || kept.Exprs != nil {
			t.Errorf("%s has %+v", heading.Name, kept)
		}
	}
	if filter.Exprs == nil {
		t.Error("the original picture was changed")
	}
}
