package delta

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
	"vonk/internal/lists"
	"vonk/internal/storage"
)

var skipEmptyCommits = conf.Declare("spark.databricks.delta.skipRecordingEmptyCommits", "true", conf.Bool,
	"Leaves a Delta table at its version if a write changes nothing.")

// lastCommitVersion is the setting in which a session finds the version of its last commit.
const lastCommitVersion = "spark.databricks.delta.lastCommitVersionInSession"

// write is a transaction. It expects to commit the version after base, and advances base when others commit first.
type write struct {
	*sink
	base, target *snapshot
	output       *files.Output
	createsRoot  bool // the table's folder did not exist before

	stored     *types.Type // the target's columns that files hold, and its partition columns
	constraint *constraint
	checks     []check

	replaceWhere *partitionFilter // nil without that option
	touched      map[string]bool  // the partitions that got rows
	moved        map[string]bool  // with dataChange=false, the keys of the files whose rows were written again

	// inDoubt says that a commit may refer to the written files, which must then stay.
	inDoubt bool
}

func (w *write) Open(task *table.Task) (table.Writer, error) {
	out, err := w.output.Open(task)
	if err != nil {
		return nil, err
	}
	return rowWriter{
		Writer:     out,
		task:       task,
		from:       w.spec.Schema,
		into:       w.target.schema,
		stored:     w.stored,
		constraint: w.constraint,
		checks:     w.checks,
		selectors:  lists.Map(w.checks, func(c check) table.RowSelector { return c.predicate.Compile() }),
	}, nil
}

// Abort removes the written files, and the folders that this leaves empty. No reader sees what it fails to remove.
func (w *write) Abort() {
	if w.inDoubt {
		return
	}
	ctx := context.Background()
	store := w.base.store
	root := w.base.root
	paths := w.writtenPaths()
	_ = storage.Each(store, len(paths), func(i int) error {
		_ = store.Remove(ctx, storage.Entry{Path: paths[i]})
		return nil
	})
	if w.base.isRemote() {
		return
	}
	folders := map[string]bool{}
	for _, path := range paths {
		for folder := storage.Parent(path); len(folder) > len(root); folder = storage.Parent(folder) {
			folders[folder] = true
		}
	}
	if w.createsRoot {
		folders[w.base.path("")] = true
		folders[root] = true
	}
	// In reverse order, a folder comes before its parent.
	for _, folder := range slices.Backward(slices.Sorted(maps.Keys(folders))) {
		_ = store.Remove(ctx, storage.Entry{Path: folder, Folder: true})
	}
}

func (w *write) writtenPaths() (paths []string) {
	for _, file := range w.output.Written() {
		paths = append(paths, storage.Join(w.base.root, file.Path))
	}
	return paths
}

func (w *write) Commit(ctx context.Context) error {
	if w.replaceWhere != nil {
		defer w.replaceWhere.ctx.Close()
	}
	added, err := w.additions()
	if err != nil {
		return err
	}
	if err := w.base.store.Sync(ctx, w.writtenPaths()...); err != nil {
		return files.StorageError(err)
	}
	return w.spec.Commit(ctx, table.Folders{}, func(table.Terms) error { return w.commit(ctx, added) })
}

// commit tries for the next version until it gets one, or meets a commit that it conflicts with.
func (w *write) commit(ctx context.Context, added []action) error {
	id := uuid.NewString()
	for {
		actions, err := w.compose(added)
		if err != nil {
			return err
		}
		if len(actions) == 0 && skipEmptyCommits.In(w.spec.Conf) {
			return nil
		}

		text, err := w.encode(ctx, id, actions)
		if err != nil {
			return err
		}
		winner, err := w.put(ctx, id, text)
		if err != nil {
			return err
		}
		if winner == nil {
			w.afterCommit(ctx, actions)
			return nil
		}

		noOp, err := w.rebase(winner)
		if noOp {
			w.Abort()
		}
		if noOp || err != nil {
			return err
		}
	}
}

func (w *write) afterCommit(ctx context.Context, actions []action) {
	w.base.advance(actions)
	w.spec.Session.Report(lastCommitVersion, strconv.FormatInt(w.base.version, 10))
	if w.base.checkpointIsDue() {
		_ = w.base.writeCheckpoint(ctx) // The commit stands either way, and the next checkpoint that is due tries again.
	}
}

// put stores the text, whose txnId is id, as the commit after the base. If another commit has that version, it returns its actions.
func (w *write) put(ctx context.Context, id string, text []byte) (winner []action, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// From here on a cancelled query still has to find out whether it committed.
	ctx = context.WithoutCancel(ctx)
	store := w.base.store
	path := w.base.commitPath(w.base.version + 1)
	w.inDoubt = true
	putErr := store.PutIfAbsent(ctx, path, text)
	if putErr == nil {
		return nil, nil
	}
	// The reply may have been lost, or a request that was sent again may have found its own first attempt.
	found, err := w.base.readJSON(ctx, path)
	switch {
	case err == nil && infoOf(found).TxnID != id:
		w.inDoubt = false
		return found, nil
	case err == nil:
		err = store.Sync(ctx, path)
	case errors.Is(err, fs.ErrNotExist) && !w.base.isRemote():
		w.inDoubt = false // Only a request to a service can still arrive.
		return nil, files.StorageError(putErr)
	case !errors.Is(putErr, fs.ErrExist):
		err = putErr
	}
	if err != nil {
		return nil, sparkerr.Spark.New("FAILED_FILE_OPERATION",
			"The write may or may not have been committed as version %d of %s: %w. Check the table before you run it again.",
			w.base.version+1, w.base.name(), err)
	}
	return nil, nil
}
