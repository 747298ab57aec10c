package analyze

import (
	"vonk/internal/engine/ast"
	"vonk/internal/engine/plan"
)

type timeWindow struct{}

func (w *timeWindow) over(_ *analyzer, node plan.Node) plan.Node { return node }

func (b *binder) timeWindowCall(name string, _ []ast.Expr) value {
	refuse("the function %s", quote(name))
	return value{}
}
