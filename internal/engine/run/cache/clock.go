package cache

import (
	"context"
	"time"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/eval"
)

// atTime returns a plan in which current_timestamp() and similar functions are constants. As in Spark, a cached plan gives
// the time at which it was cached, whichever query fills it and however often it is evicted.
func atTime(n plan.Node, now time.Time) plan.Node {
	ctx := kernel.WithStartTime(context.Background(), now)
	return plan.ReplaceCalls(n, func(call *plan.Call) plan.Expr {
		if !call.Fn.Properties.Has(kernel.ReadsClock) {
			return call
		}
		literal, err := eval.FoldIn(ctx, call)
		if literal == nil || err != nil {
			return call
		}
		return literal
	})
}
