package files

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"time"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/storage"
)

// maxFolderDepth stops a walk that symbolic links lead in circles.
const maxFolderDepth = 32

// lister finds the files of a table.
type lister struct {
	recursive     bool
	pattern       *regexp.Regexp // of names; nil for all
	after, before time.Time

	roots []storage.Entry // the paths, with globs expanded
	files []*File
}

func newLister(spec Spec) (l *lister, err error) {
	l = &lister{}
	zone, zoneErr := Option(spec.Options, "timeZone", conf.Zone, conf.TimeZone.In(spec.Conf))
	moment := func(text string) (time.Time, error) {
		t, err := time.ParseInLocation("2006-01-02T15:04:05", strings.Replace(text, " ", "T", 1), zone)
		if err != nil {
			return t, errors.New("it must look like 2020-06-01T13:00:00")
		}
		return t, nil
	}
	var errs [4]error
	l.recursive, errs[0] = Option(spec.Options, "recursiveFileLookup", conf.Bool, false)
	l.pattern, errs[1] = Option(spec.Options, "pathGlobFilter", compileGlob, nil)
	l.after, errs[2] = Option(spec.Options, "modifiedAfter", moment, time.Time{})
	l.before, errs[3] = Option(spec.Options, "modifiedBefore", moment, time.Time{})
	return l, errors.Join(zoneErr, errors.Join(errs[:]...))
}

// hidden reports whether Spark passes over a file or folder of this name.
func hidden(name string) bool {
	return strings.HasPrefix(name, "_") && !strings.Contains(name, "=") || strings.HasPrefix(name, ".") || strings.HasSuffix(name, "._COPYING_")
}

// add lists one path of a spec.
func (l *lister) add(ctx context.Context, spec Spec, path string) error {
	store, path, err := Resolve(ctx, path, spec.Conf)
	if err != nil {
		return err
	}
	var roots []storage.Entry
	if !spec.Catalog {
		if roots, err = expandGlob(ctx, store, path); err != nil {
			return err
		}
	}
	if len(roots) == 0 {
		root, err := store.Stat(ctx, path)
		switch {
		case errors.Is(err, fs.ErrNotExist) && spec.Catalog:
			l.roots = append(l.roots, storage.Entry{Path: path, Folder: true})
			return nil
		case errors.Is(err, fs.ErrNotExist):
			return PathNotFound(path)
		case err != nil:
			return err
		}
		roots = append(roots, root)
	}
	l.roots = append(l.roots, roots...)
	return l.walk(ctx, store, roots, 0)
}

// PathNotFound is the error for a path with nothing at it.
func PathNotFound(path string) error {
	path = storage.Qualified(path)
	return &sparkerr.Error{Class: sparkerr.Analysis, Condition: "PATH_NOT_FOUND", Message: "Nothing exists at " + path + ".", Params: map[string]string{"path": path}}
}

// walk adds the files among some entries, and those in the folders among them, in order.
func (l *lister) walk(ctx context.Context, store storage.Store, entries []storage.Entry, depth int) error {
	contents := make([][]storage.Entry, len(entries))
	err := storage.Each(store, len(entries), func(i int) (err error) {
		switch entry := entries[i]; {
		case !entry.Folder || depth > 0 && hidden(entry.Name()):
			return nil
		case depth > maxFolderDepth:
			return sparkerr.Unsupported("folders nested more than %d deep, as at %s", maxFolderDepth, entry.Path)
		}
		contents[i], err = listSettled(ctx, store, entries[i].Path)
		return cmp.Or(err, ctx.Err())
	})
	for i := 0; i < len(entries) && err == nil; i++ {
		if entries[i].Folder {
			err = l.walk(ctx, store, contents[i], depth+1)
		} else {
			l.addFile(store, entries[i], depth > 1)
		}
	}
	return err
}

func (l *lister) addFile(store storage.Store, entry storage.Entry, nested bool) {
	switch {
	case hidden(entry.Name()):
	case l.pattern != nil && !l.pattern.MatchString(entry.Name()):
	case !l.after.IsZero() && !entry.Modified.After(l.after):
	case !l.before.IsZero() && !entry.Modified.Before(l.before):
	default:
		l.files = append(l.files, &File{Entry: entry, Store: store, nested: nested})
	}
}

// distinct drops the second listing of a file that lies under several of the paths.
func distinct(files []*File) []*File {
	seen := map[string]bool{}
	return slices.DeleteFunc(files, func(file *File) bool {
		again := seen[file.Path]
		seen[file.Path] = true
		return again
	})
}
