package table

import (
	"context"
	"strings"

	"vonk/internal/storage"
)

// Commit makes a commit, through the coordinator if there is one.
func (spec WriteSpec) Commit(ctx context.Context, folders Folders, commit CommitFunc) error {
	if spec.Coordinate == nil {
		return commit(Terms{})
	}
	return spec.Coordinate(ctx, folders, commit)
}

// Coordinator calls commit, and makes the change of the catalog that goes with it.
type Coordinator func(ctx context.Context, folders Folders, commit CommitFunc) error

// CommitFunc commits a write's data under the catalog's terms.
type CommitFunc func(Terms) error

// Terms tie a commit to a change of the catalog. The zero value asks for nothing.
type Terms struct {
	// Witness, if set, names a file that must appear in the table's folder with the commit. It shows that the commit was made.
	Witness string
	// Check, if set, is called once the commit holds the folder, so that whoever settles the folder later sees its outcome.
	// An error stops the commit.
	Check func(context.Context) error
}

// Folders are the folders of a table that a commit changes, relative to the table. The empty one is the table's own.
type Folders struct{ Written, Replaced []string }

// ReplacedTest returns a function that reports whether a folder is replaced, or is inside one that is.
func (f Folders) ReplacedTest() func(folder string) bool {
	replaced := map[string]bool{}
	for _, folder := range f.Replaced {
		replaced[folder] = true
	}
	return func(folder string) bool {
		for strings.Contains(folder, "/") && !replaced[folder] {
			folder = storage.Parent(folder)
		}
		return replaced[folder] || replaced[""]
	}
}
