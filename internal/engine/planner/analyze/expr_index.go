package analyze

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
)

// exprIndex numbers distinct expressions from 0. The order of the operands of an operator that
// commutes does not count. The zero value is empty.
type exprIndex struct {
	heads     map[plan.Head]bool // lets most lookups fail without a digest
	positions map[any]int        // by digest, or by the expression itself if it is volatile
	count     int
}

func identityOf(e plan.Expr) any {
	if col, ok := e.(*plan.Column); ok {
		return col.ID
	}
	if plan.IsVolatile(e) {
		return e
	}
	return plan.DigestOf(e)
}

// find returns the number of an expression, or -1.
func (x *exprIndex) find(e plan.Expr) int {
	if x.heads[plan.HeadOf(e)] {
		if at, ok := x.positions[identityOf(e)]; ok {
			return at
		}
	}
	return -1
}

// add returns the number of an expression, and whether it is new.
func (x *exprIndex) add(e plan.Expr) (at int, added bool) {
	if at := x.find(e); at >= 0 {
		return at, false
	}
	if x.count == 0 {
		x.heads = map[plan.Head]bool{}
		x.positions = map[any]int{}
	}
	x.heads[plan.HeadOf(e)] = true
	x.positions[identityOf(e)] = x.count
	if call, ok := e.(*plan.Call); ok && call.Fn.Properties.Has(kernel.Commutative) {
		x.positions[identityOf(&plan.Call{Fn: call.Fn, Args: []plan.Expr{call.Args[1], call.Args[0]}})] = x.count
	}
	x.count++
	return x.count - 1, true
}
