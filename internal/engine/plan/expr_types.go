package plan

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/lists"
)

func (e *Column) DataType() *types.Type        { return e.Type }
func (e *Literal) DataType() *types.Type       { return e.Type }
func (e *Call) DataType() *types.Type          { return e.Fn.Type }
func (e *Cast) DataType() *types.Type          { return e.To }
func (e *Field) DataType() *types.Type         { return e.Child.DataType().Fields[e.Ordinal].Type }
func (e *Logical) DataType() *types.Type       { return types.Boolean }
func (e *Case) DataType() *types.Type          { return e.Type }
func (e *Coalesce) DataType() *types.Type      { return e.Type }
func (e *Lambda) DataType() *types.Type        { return e.Body.DataType() }
func (e *AggregateCall) DataType() *types.Type { return e.Fn.Type }
func (e *WindowCall) DataType() *types.Type    { return e.Type }
func (e *GeneratorCall) DataType() *types.Type { return types.Struct(e.Fn.Fields...) }

func (e *Subquery) DataType() *types.Type {
	if e.Kind == ScalarSubquery {
		return e.Plan.Output()[0].Type
	}
	return types.Boolean
}

func (e *Column) IsNullable() bool        { return e.Nullable }
func (e *Literal) IsNullable() bool       { return e.Value == nil }
func (e *Call) IsNullable() bool          { return e.Fn.Nullable }
func (e *Cast) IsNullable() bool          { return e.Nullable }
func (e *Logical) IsNullable() bool       { return AnyNullable(e.Args) }
func (e *Case) IsNullable() bool          { return AnyNullable(e.Then) || e.Else.IsNullable() }
func (e *Lambda) IsNullable() bool        { return e.Body.IsNullable() }
func (e *AggregateCall) IsNullable() bool { return e.Fn.Nullable }
func (e *WindowCall) IsNullable() bool    { return e.Nullable }
func (e *GeneratorCall) IsNullable() bool { return false }

func (e *Field) IsNullable() bool {
	return e.Child.IsNullable() || e.Child.DataType().Fields[e.Ordinal].Nullable
}

func (e *Coalesce) IsNullable() bool {
	return !slices.ContainsFunc(e.Args, func(arg Expr) bool { return !arg.IsNullable() })
}

func (e *Subquery) IsNullable() bool {
	if e.Kind == InSubquery {
		return AnyNullable(e.Values) || AnyNullable(Refs(e.Plan.Output()))
	}
	return e.Kind == ScalarSubquery
}

// AnyNullable reports whether any of the expressions may be NULL.
func AnyNullable(exprs []Expr) bool { return slices.ContainsFunc(exprs, Expr.IsNullable) }

// TypesOf returns the type of each expression or column.
func TypesOf[E Expr](exprs []E) []*types.Type { return lists.Map(exprs, E.DataType) }

// IsVolatile reports whether e may give different values for the same row.
func IsVolatile(e Expr) bool {
	return Any(e, func(e Expr) bool {
		call, ok := e.(*Call)
		return ok && call.Fn.Volatile
	})
}

// IsPythonCall reports whether e itself is a call of a scalar Python function.
func IsPythonCall(e Expr) bool {
	call, ok := e.(*Call)
	return ok && call.Fn.Python != ""
}

// MayFail reports whether evaluating e can raise an error.
func MayFail(e Expr) bool { return Any(e, MayFailItself) }

// MayFailItself reports whether e can raise an error even if its operands do not.
func MayFailItself(e Expr) bool {
	switch e := e.(type) {
	case *Call:
		return !e.Fn.Total
	case *Cast:
		return !e.Total
	}
	return false
}

// OpOf returns which built-in function e calls, or kernel.OpNone.
func OpOf(e Expr) kernel.Op {
	if call, ok := e.(*Call); ok {
		return call.Fn.Op
	}
	return kernel.OpNone
}

// Conjuncts splits a condition at AND. A nil condition has none.
func Conjuncts(e Expr) []Expr {
	if e == nil {
		return nil
	}
	and, ok := e.(*Logical)
	if !ok || and.Or {
		return []Expr{e}
	}
	var parts []Expr
	for _, arg := range and.Args {
		parts = append(parts, Conjuncts(arg)...)
	}
	return parts
}

// And joins conditions. It returns nil for none.
func And(parts ...Expr) Expr {
	switch len(parts) {
	case 0:
		return nil
	case 1:
		return parts[0]
	}
	return &Logical{Args: parts}
}
