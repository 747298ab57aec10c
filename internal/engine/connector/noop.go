package connector

import (
	"context"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
)

// noop is Spark's format for timing a query: it takes every row and keeps none.
type noop struct{}

func (noop) Open(_ context.Context, ref table.Ref) (table.Table, error) {
	return nil, sparkerr.Spark.New(sparkerr.DataSourceNotFound,
		"Failed to find the data source %q for reading: it can only be written to.", ref.Format)
}

func (noop) Sink(context.Context, table.WriteSpec) (table.Sink, error) { return noopSink{}, nil }

// noopSink is also its own write and writer.
type noopSink struct{}

func (noopSink) Describe() table.SinkDescription {
	return table.SinkDescription{Command: "OverwriteByExpression", Arguments: "NoopWrite"}
}

func (noopSink) Begin(context.Context) (table.Write, error) { return noopSink{}, nil }
func (noopSink) Open(*table.Task) (table.Writer, error)     { return noopSink{}, nil }
func (noopSink) Write(*vector.Batch) error                  { return nil }
func (noopSink) Close() error                               { return nil }
func (noopSink) Commit(context.Context) error               { return nil }
func (noopSink) Abort()                                     {}
