package formats

import (
	"context"

	"vonk/internal/engine/source"
	"vonk/internal/engine/vector"
)

// noop is Spark's sink for timing a query: it takes every row and keeps none.
type noop struct{}

func (noop) Describe() string                            { return "OverwriteByExpression NoopWrite" }
func (noop) Begin(context.Context) (source.Write, error) { return noop{}, nil }
func (noop) Open(*source.Task) (source.Writer, error)    { return noop{}, nil }
func (noop) Write(*vector.Batch) error                   { return nil }
func (noop) Close() error                                { return nil }
func (noop) Commit(context.Context) error                { return nil }
func (noop) Abort()                                      {}
