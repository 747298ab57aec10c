// Package optimize rewrites a resolved plan into one that gives the same columns and rows sooner.
package optimize

import (
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

// Optimize returns the plan to execute for n.
func Optimize(n plan.Node, _ *function.Env) (plan.Node, error) { return n, nil }
