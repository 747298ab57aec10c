package analyze

import (
	"reflect"
	"slices"

	"vonk/internal/engine/plan"
)

// exprIndex numbers distinct expressions from 0. The order of the operands of an operator that
// commutes does not count. The zero value is empty.
type exprIndex struct {
	heads     map[head]bool // spares most look-ups their digest
	positions map[any]int   // by digest, or by the expression itself if it is volatile
	count     int
}

// head is what an expression shows without its operands.
type head struct {
	kind reflect.Type
	name string
}

func headOf(e plan.Expr) head {
	h := head{kind: reflect.TypeOf(e)}
	if call, ok := e.(*plan.Call); ok {
		h.name = call.Fn.Name
	}
	return h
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
	if x.heads[headOf(e)] {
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
		x.heads, x.positions = map[head]bool{}, map[any]int{}
	}
	x.heads[headOf(e)], x.positions[identityOf(e)] = true, x.count
	if call, ok := e.(*plan.Call); ok && len(call.Args) == 2 && slices.Contains([]string{"+", "*", "=", "<=>"}, call.Fn.Name) {
		x.positions[identityOf(&plan.Call{Fn: call.Fn, Args: []plan.Expr{call.Args[1], call.Args[0]}})] = x.count
	}
	x.count++
	return x.count - 1, true
}
