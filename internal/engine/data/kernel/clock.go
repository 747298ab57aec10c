package kernel

import (
	"context"
	"time"
)

type startTimeKey struct{}

// WithStartTime returns the context of a query that began at a time.
func WithStartTime(ctx context.Context, start time.Time) context.Context {
	return context.WithValue(ctx, startTimeKey{}, start)
}

// Started returns the context of a query that begins now, unless ctx is that of one that has begun already.
func Started(ctx context.Context) context.Context {
	if ctx.Value(startTimeKey{}) != nil {
		return ctx
	}
	return WithStartTime(ctx, time.Now())
}

// StartTime returns when the query began, which is what current_timestamp() gives in all of its tasks.
// Outside a query it is the present.
func (c *Context) StartTime() time.Time {
	if start, ok := c.Value(startTimeKey{}).(time.Time); ok {
		return start
	}
	return time.Now()
}
