// Package staging commits writes to folders of plain files, all or nothing, and gives readers a view
// in which no commit is half done.
//
// The target is the folder that is written to. A write goes to a staging area, a hidden folder that its process claims.
// Where the store can move folders, a new target is committed by moving the area's data into place, and a replaced one
// by swapping the two. Any other commit takes several steps, under the target's lock:
//
//	sales/.vonk-stage-ID/data/...   the staging area (on a local disk, beside sales if it can be)
//	sales/.vonk-commit/             the lock
//	sales/.vonk-commit/change.json  the record of the commit that is under way
//	sales/.vonk-version-ID          an empty file that each commit replaces
//
//	1. Put the record, in the state moving. It lists the new files, which readers skip.
//	2. Move the new files in, beside the old ones.
//	3. Replace the record by one in the state committed. This is the commit. It lists the old files,
//	   which readers now skip instead.
//	4. Delete the old files, and remove the record.
//
// Whoever finds a record whose lock is free settles it: one that is moving is rolled back, and one that
// is committed is finished. So a write that is killed before step 3 leaves nothing, and can be run again.
//
// In an object store a lock is a lease, and its holder may only have stalled. Safety therefore never
// rests on the lock. Every change of the record is conditional on its version, so that either the writer
// commits or another rolls back. A rollback first deletes the staging area, so that no late move can succeed.
// Files are deleted singly, and only in a version that was seen while the record stood.
//
// A reader notes the record and the version file, lists the folders, and starts again if either has changed.
package staging

import "strings"

const (
	// The names of this package's control files and folders begin with a dot, and contain this.
	controlMark = ".vonk-"

	areaPrefix    = controlMark + "stage-"
	versionPrefix = controlMark + "version-"
	witnessPrefix = controlMark + "witness-"
	lockFolder    = controlMark + "commit"
	recordFile    = "change.json"
	successFile   = "_SUCCESS"
)

// isControlName reports whether a file or folder belongs to the commit protocol, and not to the data.
func isControlName(name string) bool {
	return strings.HasPrefix(name, ".") && strings.Contains(name, controlMark)
}
