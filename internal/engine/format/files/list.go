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
	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/format/staging"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/warning"
	"vonk/internal/storage"
)

// maxFolderDepth stops a walk that symbolic links lead in circles.
const maxFolderDepth = 32

// lister finds the files of a table.
type lister struct {
	recursive     bool
	pattern       *regexp.Regexp // of names; nil for all
	after, before time.Time

	view *staging.View
	// partitions has, for a table that shows only its registered partitions, true for the path of each
	// and false for those of the folders above them.
	partitions map[string]bool

	roots []storage.Entry // the paths, with globs expanded
	files []*File
	// unregistered is a folder that is named like a partition, and is left out.
	unregistered string
}

// list finds the files of a spec, as they are between two commits.
func list(ctx context.Context, spec Spec) (*lister, error) {
	l, err := newLister(spec)
	if err != nil {
		return nil, err
	}
	err = staging.Read(ctx, func(view *staging.View) error {
		l.view = view
		l.roots = nil
		l.files = nil
		l.unregistered = ""
		for _, path := range spec.Paths {
			if err := l.add(ctx, spec, path); err != nil {
				return err
			}
		}
		return nil
	})
	if l.unregistered != "" && len(spec.PartitionBy) > 0 && err == nil && warning.IsFirst(ctx, "unregistered "+spec.Paths[0]) {
		warning.Hint(ctx, "as in Spark, a table leaves out folders that are not registered as its partitions, such as %q. "+
			"MSCK REPAIR TABLE or ALTER TABLE ... ADD PARTITION registers them.", l.unregistered)
	}
	return l, StorageError(err)
}

func newLister(spec Spec) (l *lister, err error) {
	l = &lister{}
	zone, zoneErr := Option(spec.Options, "timeZone", conf.Zone, conf.TimeZone.In(spec.Conf))
	moment := func(text string) (time.Time, error) {
		micros, ok := calendar.ParseTimestamp(text, calendar.ZoneOf(zone))
		if !ok {
			return time.Time{}, errors.New("it must be a timestamp, such as 2020-06-01T13:00:00")
		}
		return time.UnixMicro(micros), nil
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
	return (strings.HasPrefix(name, "_") && !strings.Contains(name, "=")) || strings.HasPrefix(name, ".") || strings.HasSuffix(name, "._COPYING_")
}

// add lists one path of a spec.
func (l *lister) add(ctx context.Context, spec Spec, path string) error {
	store, path, err := Resolve(ctx, path, spec.Conf)
	if err != nil {
		return err
	}
	var roots []storage.Entry
	if !spec.Catalog || isGlobLocation(ctx, store, path) {
		if roots, err = expandGlob(ctx, l.view, store, path); err != nil {
			return err
		}
	}
	if len(roots) == 0 {
		root, err := l.view.Root(ctx, store, path)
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
	if err := l.notePartitions(ctx, spec, path); err != nil {
		return err
	}
	l.roots = append(l.roots, roots...)
	return l.walk(ctx, store, roots, 0)
}

// isGlobLocation reports whether a table's location is a glob. One that exists is only a folder with an odd name.
func isGlobLocation(ctx context.Context, store storage.Store, path string) bool {
	if !strings.ContainsAny(path, globCharacters) {
		return false
	}
	_, err := store.Stat(ctx, path)
	return errors.Is(err, fs.ErrNotExist)
}

// MatchesAsGlob reports whether a table at a location reads other paths, which the location matches.
func MatchesAsGlob(ctx context.Context, store storage.Store, location string) (matches bool, err error) {
	if !isGlobLocation(ctx, store, location) {
		return false, nil
	}
	err = staging.Read(ctx, func(view *staging.View) error {
		found, err := expandGlob(ctx, view, store, location)
		matches = len(found) > 0
		return err
	})
	return matches, StorageError(err)
}

func (l *lister) notePartitions(ctx context.Context, spec Spec, root string) error {
	if spec.Registered == nil {
		return nil
	}
	folders, err := spec.Registered(ctx)
	if folders == nil {
		return err
	}
	l.partitions = map[string]bool{root: false}
	for _, folder := range folders {
		path := storage.Join(root, folder)
		l.partitions[path] = true
		for path = storage.Parent(path); len(path) > len(root); path = storage.Parent(path) {
			if _, known := l.partitions[path]; !known {
				l.partitions[path] = false
			}
		}
	}
	return nil
}

// enters reports whether the walk goes into a folder.
func (l *lister) enters(folder storage.Entry, depth int) bool {
	if l.partitions != nil {
		_, onTheWay := l.partitions[folder.Path]
		return onTheWay
	}
	return depth == 0 || !hidden(folder.Name())
}

// PathNotFound is the error for a path with nothing at it.
func PathNotFound(path string) error {
	path = storage.Qualified(path)
	return &sparkerr.Error{Class: sparkerr.Analysis, Condition: sparkerr.PathNotFound, Message: "Nothing exists at " + path + ".", Params: map[string]string{"path": path}}
}

// walk adds the files among some entries, and those in the folders among them, in order.
func (l *lister) walk(ctx context.Context, store storage.Store, entries []storage.Entry, depth int) error {
	contents := make([][]storage.Entry, len(entries))
	err := storage.Each(store, len(entries), func(i int) (err error) {
		switch entry := entries[i]; {
		case !entry.Folder || !l.enters(entry, depth):
			return nil
		case depth > maxFolderDepth:
			return sparkerr.Unsupported("folders nested more than %d deep, as at %s", maxFolderDepth, entry.Path)
		}
		contents[i], err = l.view.List(ctx, store, entries[i].Path)
		if depth > 0 && errors.Is(err, fs.ErrNotExist) {
			return nil // A write that was rolled back has removed its folder.
		}
		return cmp.Or(err, ctx.Err())
	})
	checksums := map[string]bool{}
	for _, entry := range entries {
		if strings.HasSuffix(entry.Path, ".crc") {
			checksums[entry.Path] = true
		}
	}
	for i := 0; i < len(entries) && err == nil; i++ {
		switch entry := entries[i]; {
		case !entry.Folder:
			unchecked := depth > 0 && (len(checksums) == 0 || !checksums[ChecksumPath(entry.Path)])
			l.addFile(&File{Entry: entry, Store: store, NoChecksums: unchecked, nested: depth > 1})
		case l.enters(entry, depth):
			err = l.walk(ctx, store, contents[i], depth+1)
		case strings.Contains(entry.Name(), "=") && !hidden(entry.Name()):
			l.unregistered = entry.Path
		}
	}
	return err
}

func (l *lister) addFile(file *File) {
	if hidden(file.Name()) || (l.partitions != nil && !l.partitions[storage.Parent(file.Path)]) {
		return
	}
	tooOld := !l.after.IsZero() && !file.Modified.After(l.after)
	tooNew := !l.before.IsZero() && !file.Modified.Before(l.before)
	file.excluded = tooOld || tooNew || (l.pattern != nil && !l.pattern.MatchString(file.Name()))
	l.files = append(l.files, file)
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
