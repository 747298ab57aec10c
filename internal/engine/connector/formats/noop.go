package formats

import (
	"context"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/table"
)

// noop is Spark's sink for timing a query: it takes every row and keeps none.
type noop struct{}

func (noop) Describe() string                           { return "OverwriteByExpression NoopWrite" }
func (noop) Begin(context.Context) (table.Write, error) { return noop{}, nil }
func (noop) Open(*table.Task) (table.Writer, error)     { return noop{}, nil }
func (noop) Write(*vector.Batch) error                  { return nil }
func (noop) Close() error                               { return nil }
func (noop) Commit(context.Context) error               { return nil }
func (noop) Abort()                                     {}
