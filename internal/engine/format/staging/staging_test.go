package staging

// The protocol is tested by package simulation. Here is what only a real disk has.

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vonk/internal/storage"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func begin(t *testing.T, store storage.Store, target string, files ...string) *Area {
	t.Helper()
	stage, err := Begin(t.Context(), store, target, func(*storage.Entry) (bool, error) { return true, nil })
	check(t, err)
	for _, file := range files {
		check(t, storage.WriteFile(t.Context(), store, storage.Join(stage.Folder(), file), []byte(file)))
	}
	return stage
}

func commit(t *testing.T, target string, change Change) {
	t.Helper()
	check(t, begin(t, storage.Local{}, target, change.Add...).Commit(t.Context(), change))
}

// wantFiles checks what any program finds in a folder, apart from hidden files.
func wantFiles(t *testing.T, folder string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	check(t, storage.IgnoreMissing(err))
	var got []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), versionPrefix) {
			got = append(got, entry.Name())
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s has %q, want %q", folder, got, want)
	}
}

func TestReplacingALinkLeavesWhatItLeadsTo(t *testing.T) {
	for _, change := range []Change{
		{Replace: []string{"a=1"}},
		{Replace: []string{"a=1"}, Add: []string{"a=1/b=1/new"}},
	} {
		table, other := t.TempDir(), t.TempDir()
		commit(t, other, Change{Add: []string{"b=1/old", "b=2/old"}})
		check(t, os.Symlink(other, table+"/a=1"))
		commit(t, table, change)
		wantFiles(t, other+"/b=1", "old")
		wantFiles(t, other+"/b=2", "old")
		if change.Add == nil {
			wantFiles(t, table)
			continue
		}
		wantFiles(t, table, "a=1")
		wantFiles(t, table+"/a=1", "b=1")
		wantFiles(t, table+"/a=1/b=1", "new")
	}
}

func TestAppendingToAPartitionOnAnotherFileSystem(t *testing.T) {
	//nolint:usetesting // The test's own temporary folder is on the table's file system.
	other, err := os.MkdirTemp("/dev/shm", "vonk-test-")
	if err != nil {
		t.Skip("there is no second file system:", err)
	}
	t.Cleanup(func() { check(t, os.RemoveAll(other)) })
	table := t.TempDir()
	check(t, os.Symlink(other, table+"/a=1"))
	commit(t, table, Change{Add: []string{"a=1/new"}})
	if text, err := os.ReadFile(other + "/new"); string(text) != "a=1/new" {
		t.Errorf("got %q and %v", text, err)
	}
}

func TestOverwritingTheWorkingDirectory(t *testing.T) {
	table := t.TempDir()
	t.Chdir(table)
	commit(t, table, Change{Add: []string{"old"}})
	commit(t, table, Change{Add: []string{"new"}, Replace: []string{""}})
	wantFiles(t, ".", "new")
}

func TestAPrivateFolderStaysPrivate(t *testing.T) {
	table := filepath.Join(t.TempDir(), "table")
	check(t, os.Mkdir(table, 0o700))
	wantPrivate := func(folder string) {
		t.Helper()
		info, err := os.Stat(folder)
		check(t, err)
		if info.Mode().Perm() != 0o700 {
			t.Errorf("%s has the mode %s", folder, info.Mode())
		}
	}
	stage := begin(t, storage.Local{}, table, "new")
	wantPrivate(storage.Parent(stage.Folder()))
	check(t, stage.Commit(t.Context(), Change{Add: []string{"new"}, Replace: []string{""}}))
	wantPrivate(table)
}

func TestAnOverwriteInAFolderThatCannotBeListed(t *testing.T) {
	parent := t.TempDir()
	check(t, os.Chmod(parent, 0o300)) // This does not hinder root.
	for _, file := range []string{"old", "new"} {
		commit(t, parent+"/table", Change{Add: []string{file}, Replace: []string{""}})
	}
	check(t, os.Chmod(parent, 0o700))
	wantFiles(t, parent, "table")
}

// keepsOld is a store whose user may write, but not delete the files named old.
type keepsOld struct{ storage.Local }

func (s keepsOld) Remove(ctx context.Context, entry storage.Entry) error {
	if entry.Name() == "old" {
		return fs.ErrPermission
	}
	return s.Local.Remove(ctx, entry)
}

func TestReadingWhileACommitCannotBeFinished(t *testing.T) {
	ctx := t.Context()
	store := keepsOld{}
	table := t.TempDir()
	commit(t, table, Change{Add: []string{"a=1/old"}})
	err := begin(t, store, table, "a=1/new").Commit(ctx, Change{Add: []string{"a=1/new"}, Replace: []string{"a=1"}})
	if !errors.Is(err, fs.ErrPermission) || !strings.Contains(err.Error(), "is committed") {
		t.Fatalf("got %v", err)
	}
	var entries []storage.Entry
	listings := 0
	check(t, Read(ctx, func(view *View) error {
		listings++
		if listings > 1 {
			t.Fatal("the reader starts again, though nothing has changed")
		}
		_, err := view.Root(ctx, store, table)
		check(t, err)
		_, err = Exists(ctx, store, table+"/witness") // as the catalog does for a table's partitions
		check(t, err)
		entries, err = view.List(ctx, store, table+"/a=1")
		return err
	}))
	if len(entries) != 1 || entries[0].Name() != "new" {
		t.Errorf("got %v", entries)
	}
}

func TestAListingStartsAgainIfItsTreeWasMovedAndPutBack(t *testing.T) {
	target := filepath.Join(t.TempDir(), "sales")
	commit(t, target, Change{Add: []string{"day=1/a"}})
	var files []storage.Entry
	moves := true
	check(t, Read(t.Context(), func(v *View) error {
		days, err := v.List(t.Context(), storage.Local{}, target)
		check(t, err)
		if moves {
			moves = false
			check(t, os.Rename(target, target+"_old"))
			defer func() { check(t, os.Rename(target+"_old", target)) }()
		}
		files, err = v.List(t.Context(), storage.Local{}, days[0].Path)
		return storage.IgnoreMissing(err)
	}))
	if len(files) != 1 {
		t.Errorf("listed %v, want one file", files)
	}
}
