package delta

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
)

// reads is what a write's query reads of the table that it writes to. A read of an earlier version, which nothing
// can change, does not count.
type reads []*read

type read struct {
	table table.Table
	scans []table.Request // none if all of the table may be read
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
	// s3 and s3a, or abfs and abfss, reach the same objects. To take two places for one can only add a conflict.
	_, first, _ := strings.Cut(root, "://")
	_, second, isURL := strings.Cut(path, "://")
	return isURL && first == second
}

// earliest returns the first version that was read, or latest.
func (all reads) earliest(latest int64) int64 {
	for _, r := range all {
		latest = min(latest, *r.table.Layout().Latest)
	}
	return latest
}

// wouldRead reports whether the query reads the partition of a file and, with byStats, may read the file too.
func (w *write) wouldRead(file *dataFile, keyNames []string, byStats bool) bool {
	values, err := w.base.partitionOf(file, keyNames)
	selects := func(scan table.Request) bool {
		if scan.Prune != nil && err == nil {
			// A condition that fails on the partition would have failed the query.
			if rows, err := scan.Prune(w.base.partitionRow(values)); err == nil && len(rows) == 0 {
				return false
			}
		}
		return !byStats || w.base.mayMatch(file, scan.Filters)
	}
	return slices.ContainsFunc(w.reads, func(r *read) bool { return len(r.scans) == 0 || slices.ContainsFunc(r.scans, selects) })
}

// follow moves the base past a commit that came first, and fails if the write's outcome could depend on it.
// It reports whether the write has become needless.
func (w *write) follow(won []action) (needless bool, err error) {
	// A remove need not have the partition values or statistics that its add had.
	var removed []*dataFile
	for _, a := range won {
		if a.Remove != nil && w.base.live[a.Remove.key()] != nil {
			file := *w.base.live[a.Remove.key()]
			file.DataChange = a.Remove.DataChange
			removed = append(removed, &file)
		}
	}
	w.base.advance(won)
	if err := w.base.interpret(); err != nil {
		return false, err
	}
	if w.txn != nil && slices.ContainsFunc(won, func(a action) bool { return a.Txn != nil && a.Txn.App == w.txn.App }) {
		return false, w.conflict("DELTA_CONCURRENT_TRANSACTION", "has the same txnAppId")
	}
	if needless, err := w.isNeedless(w.base); needless || err != nil {
		return needless, err
	}
	redefines := func(a action) bool {
		return a.Protocol != nil || a.Metadata != nil || orZero(a.Domain).Name == clusteringDomain
	}
	if slices.ContainsFunc(won, redefines) {
		if err := w.planAgain(); err != nil {
			return false, err
		}
	}
	return false, w.checkFiles(won, removed)
}

func (w *write) conflict(condition, what string) error {
	return sparkerr.Spark.New(condition,
		"Version %d of %s, which another write committed meanwhile, %s. Nothing was changed; run the write again.",
		w.base.version, w.base.name(), what)
}

// planAgain goes on if the table now wants just what the written files hold, as when two writes create it.
func (w *write) planAgain() error {
	changed := w.conflict("DELTA_METADATA_CHANGED", "changed the table's columns or properties")
	// Conditions were bound to the columns as they were.
	if w.where != nil || len(w.reads) > 0 {
		return changed
	}
	target, err := w.plan(w.base)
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

// checkFiles looks for rows that the commit which won has added or removed, and that the write read or would replace.
func (w *write) checkFiles(won []action, removed []*dataFile) error {
	names := w.base.keyNames()
	// Under WriteSerializable a write may count as if it had come before a blind append.
	overtakes := strings.EqualFold(w.base.property(isolationLevel), "WriteSerializable") && infoOf(won).IsBlindAppend == true
	for _, a := range won {
		// A write that only moves rows leaves new ones where they are.
		if a.Add == nil || !a.Add.DataChange || !w.dataChange {
			continue
		}
		replaced, err := w.replaces(a.Add, names)
		if err != nil {
			return err
		}
		if replaced || (!overtakes && w.wouldRead(a.Add, names, false)) {
			return w.conflict("DELTA_CONCURRENT_APPEND", "added rows where this one reads or replaces them")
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
			return w.conflict("DELTA_CONCURRENT_DELETE_READ", "removed rows that this one reads or replaces")
		}
	}
	return nil
}

// replaces reports whether the write takes the place of a file of the base.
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
