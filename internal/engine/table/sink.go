package table

import (
	"context"

	"vonk/internal/engine/data/vector"
)

// Sink is somewhere to write. Nothing is visible there before Commit.
type Sink interface {
	Describe() SinkDescription
	// Begin starts the write. It returns nil if there is nothing to do, as in mode ignore.
	Begin(context.Context) (Write, error)
}

// SinkDescription is how explain and the event log show a write. It is for display only.
type SinkDescription struct {
	Command   string // Spark's name for such a write, such as InsertIntoHadoopFsRelationCommand
	Arguments string
}

func (d SinkDescription) String() string { return d.Command + " " + d.Arguments }

// Transactional is a Sink that fails if rows which it would replace have changed since its query read them.
type Transactional interface {
	// Reads names a table that the query reads. It is called before Begin.
	Reads(Table)
}

// Selective is a Transactional sink that can tell which changes to a table matter to its query.
type Selective interface {
	Transactional
	// Scans gives the Filters and Prune of one scan of a table. It is called after Reads and before Begin, either for
	// all of the query's scans or for none. If it is not called, the query may read anything.
	Scans(Table, Request)
}

// Write is a write in progress. It ends with Commit or, if anything failed, Commit included, with Abort.
type Write interface {
	// Open starts the output of the task's partition. Tasks call it concurrently.
	Open(*Task) (Writer, error)
	// Commit makes the rows visible. It does so inside WriteSpec.Commit, so that the catalog changes in the same step.
	Commit(context.Context) error
	Abort()
}

// Writer writes the rows of one task. Close is called even after a failure.
type Writer interface {
	Write(*vector.Batch) error
	Close() error
}
