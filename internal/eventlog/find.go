package eventlog

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"vonk/internal/storage"
)

// Log is one application's event log, found but not yet read.
type Log struct {
	// FS holds the log. For a log in a zip it is the inside of that zip.
	FS fs.FS
	// Path is the log's file or folder in FS.
	Path string
	// Name is the path in the file system that was searched, through any zip: "runs.zip/app-1".
	Name string
	// Parts are the files to read, in order.
	Parts []Part
	// InProgress says that Spark has not closed the log: the application runs, or its driver was killed.
	InProgress bool
	// Compacted says that a history server has dropped the events of finished jobs.
	Compacted bool
	// Err says why the log cannot be read, such as a missing part.
	Err error

	folder  bool
	marker  string // the file whose name says whether the log is in progress
	stream  io.Reader
	zipSize int64 // the size of the zip around the log
}

// Part is one file of a log.
type Part struct {
	Path     string
	Size     int64
	Modified time.Time
}

// Size is the stored size of the log in bytes.
func (l *Log) Size() (size int64) {
	for _, p := range l.Parts {
		size += p.Size
	}
	return size
}

// Modified is when the log last grew.
func (l *Log) Modified() (last time.Time) {
	for _, p := range l.Parts {
		if p.Modified.After(last) {
			last = p.Modified
		}
	}
	return last
}

// FindPath is Find on the local disk, or in an object store with the credentials of the environment.
// A pipe is read as a stream.
func FindPath(name string) ([]*Log, error) {
	if strings.Contains(name, "://") && !strings.HasPrefix(name, "file:") {
		return findInStore(name)
	}
	abs, err := filepath.Abs(strings.TrimPrefix(name, "file://"))
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(abs)
	switch {
	case err != nil:
		return nil, errors.Unwrap(err) // callers name the path as the user wrote it
	case info.IsDir():
		return Find(os.DirFS(abs), ".")
	case !info.Mode().IsRegular():
		pipe, err := os.Open(abs)
		if err != nil {
			return nil, err
		}
		return FromStream(pipe)
	}
	return Find(os.DirFS(filepath.Dir(abs)), filepath.Base(abs))
}

func findInStore(url string) ([]*Log, error) {
	ctx := context.Background()
	store, url, err := storage.Resolve(ctx, url, nil)
	if err != nil {
		return nil, err
	}
	if folder := storage.Parent(url); folder != url {
		return Find(storage.FS(ctx, store, folder), storage.Base(url))
	}
	return Find(storage.FS(ctx, store, url), ".")
}

// FromStream returns the log that a stream holds, which can be read once, or the logs of a streamed zip.
func FromStream(stream io.Reader) ([]*Log, error) {
	in := bufio.NewReader(stream)
	if !startsWith(in, zipMagic) {
		return []*Log{{Name: "-", Parts: []Part{{}}, stream: in}}, nil
	}
	return findInStreamedZip(in)
}

// Find returns the logs at a path: one for a file or a folder of parts, any number for a zip or a folder of
// applications. In those it looks a few folders deep and leaves out files that are not logs.
func Find(fsys fs.FS, name string) ([]*Log, error) {
	return (&finder{fsys: fsys, sniff: true}).find(name)
}

// List is Find for large or remote folders. It opens only files named *.zip, so reading one of its logs may
// still end in ErrNotALog, and a folder without logs is not an error.
func List(fsys fs.FS, name string) ([]*Log, error) {
	logs, err := (&finder{fsys: fsys}).find(name)
	if errors.Is(err, ErrNotALog) {
		return nil, nil
	}
	return logs, err
}

// Databricks delivers logs to CLUSTER/eventlog/CLUSTER_HOST/CONTEXT.
const maxFolderDepth = 5

type finder struct {
	fsys  fs.FS
	sniff bool // open each file to see whether it is a log
	inZip bool
	logs  []*Log
}

func (f *finder) find(name string) ([]*Log, error) {
	info, err := fs.Stat(f.fsys, name)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		err = f.folder(name, 0)
	} else if isZip, _ := f.classify(name); isZip {
		err = f.zip(name, info.Size())
	} else {
		f.logs = append(f.logs, singleFileLog(f.fsys, name, info))
	}
	if err == nil && len(f.logs) == 0 {
		err = notALog("no file in it holds Spark events")
	}
	return f.logs, err
}

func notALog(why string) error {
	return fmt.Errorf("%w: %s. To get one, run the job with --conf spark.eventLog.enabled=true "+
		"--conf spark.eventLog.dir=DIR, or use Download in Spark's History Server", ErrNotALog, why)
}

// IsLog reports whether a file begins as a log does, or as a zip, which may hold one.
func IsLog(fsys fs.FS, name string) bool {
	isZip, isLog := (&finder{fsys: fsys}).classify(name)
	return isZip || isLog
}

// classify recognises a file's kind by its content.
func (f *finder) classify(name string) (isZip, isLog bool) {
	file, err := f.fsys.Open(name)
	if err != nil {
		return false, true // reading it will report the error
	}
	defer func() { _ = file.Close() }()
	t := openText(file)
	defer t.close()
	if t.plain && startsWith(t.Reader, zipMagic) {
		return !f.inZip, false
	}
	return false, t.holdsEvents()
}

func singleFileLog(fsys fs.FS, name string, info fs.FileInfo) *Log {
	return &Log{
		FS:         fsys,
		Path:       name,
		Name:       name,
		Parts:      []Part{{name, info.Size(), info.ModTime()}},
		InProgress: strings.HasSuffix(name, inProgress),
		Compacted:  strings.HasSuffix(name, compact),
		marker:     name,
	}
}

func (f *finder) folder(dir string, depth int) error {
	entries, err := fs.ReadDir(f.fsys, dir)
	if err != nil {
		return err
	}
	if log := partsOf(f.fsys, dir, entries); log != nil {
		f.logs = append(f.logs, log)
		return nil
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") || entry.Name() == "__MACOSX" {
			continue
		}
		name := path.Join(dir, entry.Name())
		if err := f.entry(name, entry, depth); err != nil {
			f.logs = append(f.logs, &Log{FS: f.fsys, Path: name, Name: name, Err: err})
		}
	}
	return nil
}

func (f *finder) entry(name string, entry fs.DirEntry, depth int) error {
	info, err := entry.Info()
	if entry.Type()&fs.ModeSymlink != 0 {
		info, err = fs.Stat(f.fsys, name)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist): // renamed since the listing, as a log is when it ends
		return nil
	case err != nil:
		return err
	case info.IsDir() && depth < maxFolderDepth:
		return f.folder(name, depth+1)
	case !info.Mode().IsRegular():
		return nil
	}
	isZip := !f.inZip && strings.EqualFold(path.Ext(name), ".zip")
	isLog := true
	if f.sniff {
		isZip, isLog = f.classify(name)
	}
	if isZip {
		return f.zip(name, info.Size())
	}
	if isLog {
		f.logs = append(f.logs, singleFileLog(f.fsys, name, info))
	}
	return nil
}

const (
	inProgress    = ".inprogress"
	compact       = ".compact"
	rollingPrefix = "eventlog_v2_"
	markerPrefix  = "appstatus_"
)

var (
	rollingPart = regexp.MustCompile(`^events_(\d{1,9})_`)
	// The time in the name is UTC and of fixed width, so names sort in order with no parsing.
	databricksPart = regexp.MustCompile(`^eventlog-\d{4}-\d\d-\d\d--\d\d-\d\d(\.gz)?$`)
)

// partsOf returns the log that a folder is, or nil if it is an ordinary folder.
func partsOf(fsys fs.FS, dir string, entries []fs.DirEntry) *Log {
	log := &Log{FS: fsys, Path: dir, Name: dir, folder: true}
	var rolling, dated, current []Part
	for _, entry := range entries {
		name := entry.Name()
		var list *[]Part
		switch {
		case entry.IsDir():
			continue
		case strings.HasPrefix(name, markerPrefix):
			log.marker = path.Join(dir, name)
			log.InProgress = strings.HasSuffix(name, inProgress)
			continue
		case rollingPart.MatchString(name):
			list = &rolling
		case databricksPart.MatchString(name):
			list = &dated
		case name == "eventlog":
			list = &current
		default:
			continue
		}
		info, err := entry.Info()
		if err != nil {
			log.Err = err
			return log
		}
		*list = append(*list, Part{path.Join(dir, name), info.Size(), info.ModTime()})
	}
	switch {
	case len(rolling) > 0:
		log.orderRolling(rolling)
	case log.marker != "":
		log.Err = errors.New("this rolling log has its appstatus marker but no events_N file: " +
			"the application has written nothing yet, or the copy left them out")
	case len(dated) > 0:
		dated = slices.CompactFunc(dated, func(a, b Part) bool { // a part may be there both plain and compressed
			return strings.TrimSuffix(a.Path, ".gz") == strings.TrimSuffix(b.Path, ".gz")
		})
		log.Parts = append(dated, current...)
	default:
		return nil
	}
	return log
}

// partNumber is the N of events_N_app, or 0 for any other file.
func partNumber(p Part) int {
	match := rollingPart.FindStringSubmatch(path.Base(p.Path))
	if match == nil {
		return 0
	}
	n, _ := strconv.Atoi(match[1]) // the pattern allows only digits
	return n
}

func (l *Log) orderRolling(parts []Part) {
	slices.SortStableFunc(parts, func(a, b Part) int { return cmp.Compare(partNumber(a), partNumber(b)) })
	for i, p := range slices.Backward(parts) {
		if strings.HasSuffix(p.Path, compact) {
			parts = parts[i:]
			l.Compacted = true
			break
		}
	}
	l.Parts = slices.CompactFunc(parts, func(a, b Part) bool { return partNumber(a) == partNumber(b) })
	want := 1
	if l.Compacted {
		want = partNumber(l.Parts[0])
	}
	for _, p := range l.Parts {
		if partNumber(p) > want {
			l.Err = fmt.Errorf("this rolling log has a gap: events_%d is missing before %s. "+
				"Copy the whole folder again, or name one part to read it alone", want, path.Base(p.Path))
			return
		}
		want = partNumber(p) + 1
	}
}

// refresh looks again at a log that may have grown, rolled or lost its ".inprogress".
func (l *Log) refresh() (*Log, error) {
	if l.folder {
		entries, err := fs.ReadDir(l.FS, l.Path)
		if err != nil {
			return nil, err
		}
		if log := partsOf(l.FS, l.Path, entries); log != nil {
			return log, nil
		}
		return nil, fs.ErrNotExist
	}
	name := l.Path
	info, err := fs.Stat(l.FS, name)
	if errors.Is(err, fs.ErrNotExist) {
		name = strings.TrimSuffix(name, inProgress)
		info, err = fs.Stat(l.FS, name)
	}
	if err != nil {
		return nil, err
	}
	return singleFileLog(l.FS, name, info), nil
}
