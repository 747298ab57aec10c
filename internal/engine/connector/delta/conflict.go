package delta

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
)

// reads are the reads that a write's query makes of the table that it writes to. A read of a chosen version, which nothing
// can change, does not count.
type reads []*read

type read struct {
	table table.Table
	scans []table.Request // empty if the whole table may be read
}

// Reads implements table.Transactional.
func (s *sink) Reads(t table.Table) {
	layout := t.Layout()
	if layout.Latest != nil && slices.ContainsFunc(layout.Roots, func(root string) bool { return isSamePlace(root, s.spec.Path) }) {
		s.reads = append(s.reads, &read{table: t})
	}
}

// Scans implements table.Selective.
func (s *sink) Scans(t table.Table, request table.Request) {
	for _, r := range s.reads {
		if r.table == t {
			r.scans = append(r.scans, request)
		}
	}
}

// isSamePlace reports whether a table's root is the path, perhaps under another scheme or through a symbolic link.
func isSamePlace(root, path string) bool {
	if local, ok := strings.CutPrefix(root, "file:"); ok {
		first, firstErr := filepath.EvalSymlinks(local)
		second, secondErr := filepath.EvalSymlinks(path)
		return local == path || (firstErr == nil && secondErr == nil && first == second)
	}
	// s3 and s3a, or abfs and abfss, reach the same objects. Mistaking two places for one can only add a conflict.
	_, first, _ := strings.Cut(root, "://")
	_, second, isURL := strings.Cut(path, "://")
	return isURL && first == second
}

// earliest returns the first version that was read, or latest.
func (rs reads) earliest(latest int64) int64 {
	for _, r := range rs {
		latest = min(latest, *r.table.Layout().Latest)
	}
	return latest
}

// wouldRead reports whether the query reads the partition of a file and, with byStats, may read the file too.
func (w *write) wouldRead(file *dataFile, keyNames []string, byStats bool) bool {
	values, partitionErr := w.base.partitionOf(file, keyNames)
	selects := func(scan table.Request) bool {
		if scan.Prune != nil && partitionErr == nil {
			// A condition that fails on the partition would have failed the query.
			if rows, err := scan.Prune(w.base.partitionRow(values)); err == nil && len(rows) == 0 {
				return false
			}
		}
		return !byStats || w.base.mayMatch(file, scan.Filters)
	}
	return slices.ContainsFunc(w.reads, func(r *read) bool { return len(r.scans) == 0 || slices.ContainsFunc(r.scans, selects) })
}

// rebase advances the base past a commit that came first, and fails if the write's outcome could depend on that commit.
// It reports whether the write now has nothing to do.
func (w *write) rebase(winner []action) (noOp bool, err error) {
	removed := w.base.removedBy(winner)
	w.base.advance(winner)
	if err := w.base.interpret(); err != nil {
		return false, err
	}

	isSameApp := func(a action) bool { return a.Txn != nil && a.Txn.App == w.txn.App }
	if w.txn != nil && slices.ContainsFunc(winner, isSameApp) {
		return false, w.conflict("DELTA_CONCURRENT_TRANSACTION", "has the same txnAppId")
	}
	if noOp, err := w.isNoOp(w.base); noOp || err != nil {
		return noOp, err
	}
	redefines := func(a action) bool {
		return a.Protocol != nil || a.Metadata != nil || orZero(a.Domain).Name == clusteringDomain
	}
	if slices.ContainsFunc(winner, redefines) {
		if err := w.replanTarget(); err != nil {
			return false, err
		}
	}
	return false, w.checkFiles(winner, removed)
}

// removedBy returns the live files that the next commit removes. They come from their add actions, because a remove
// action need not have the partition values or the statistics.
func (s *snapshot) removedBy(commit []action) (removed []*dataFile) {
	for _, a := range commit {
		if a.Remove != nil && s.live[a.Remove.key()] != nil {
			file := *s.live[a.Remove.key()]
			file.DataChange = a.Remove.DataChange
			removed = append(removed, &file)
		}
	}
	return removed
}

func (w *write) conflict(condition, what string) error {
	return sparkerr.Spark.New(condition,
		"A concurrent write committed version %d of %s, which %s. Nothing was changed; run this write again.",
		w.base.version, w.base.name(), what)
}

// replanTarget lets the write continue if the written files still suit the table, as they do when two writes create it.
func (w *write) replanTarget() error {
	changed := w.conflict("DELTA_METADATA_CHANGED", "changed the table's columns or properties")
	// Conditions were bound to the columns as they were.
	if w.where != nil || len(w.reads) > 0 {
		return changed
	}
	target, err := w.planTarget(w.base)
	if err != nil {
		return changed
	}
	old := w.target
	same := maps.Equal(target.metadata.Configuration, old.metadata.Configuration) &&
		target.asStored(target.schema).JSON() == old.asStored(old.schema).JSON() &&
		slices.Equal(target.keyNames(), old.keyNames()) &&
		target.indexedColumns().Equal(old.indexedColumns())
	if !same {
		return changed
	}
	w.target = target
	return nil
}

// checkFiles looks for rows that the winning commit has added or removed, and that the write read or would replace.
func (w *write) checkFiles(winner []action, removed []*dataFile) error {
	names := w.base.keyNames()
	// Under WriteSerializable a write may count as if it had come before a blind append.
	isWriteSerializable := strings.EqualFold(w.base.property(isolationLevel), "WriteSerializable")
	countsAsEarlier := isWriteSerializable && infoOf(winner).IsBlindAppend == true
	for _, a := range winner {
		// A write that only moves rows leaves new ones where they are.
		if a.Add == nil || !a.Add.DataChange || !w.dataChange {
			continue
		}
		replaced, err := w.replaces(a.Add, names)
		if err != nil {
			return err
		}
		if replaced || (!countsAsEarlier && w.wouldRead(a.Add, names, false)) {
			return w.conflict("DELTA_CONCURRENT_APPEND", "added rows to a part of the table that this write reads or replaces")
		}
	}
	for _, file := range removed {
		// Rows that have only moved are still there to be replaced, unless this write moves them too.
		if !file.DataChange && w.dataChange {
			continue
		}
		replaced, err := w.replaces(file, names)
		if err != nil {
			return err
		}
		if replaced || w.wouldRead(file, names, true) {
			return w.conflict("DELTA_CONCURRENT_DELETE_READ", "removed rows that this write reads or replaces")
		}
	}
	return nil
}

// replaces reports whether the write replaces a file of the base.
func (w *write) replaces(file *dataFile, keyNames []string) (bool, error) {
	switch {
	case w.spec.Mode != table.Overwrite:
		return false, nil
	case w.moved != nil:
		return w.moved[file.key()], nil
	case w.replacesColumns, len(w.base.keys) == 0 && w.replaceWhere == nil:
		return true, nil
	}
	values, err := w.base.partitionOf(file, keyNames)
	if err != nil {
		return false, err
	}
	if w.replaceWhere != nil {
		return w.replaceWhere.matches(w.base, values)
	}
	static := w.spec.StaticPartition
	if !w.dynamic {
		return len(static) == 0 || partitionKey(values[:len(static)]) == partitionKey(static), nil
	}
	return w.touched[partitionKey(values)], nil
}
