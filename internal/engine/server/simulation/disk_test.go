package simulation

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"vonk/internal/storage"
)

const diskRoot = "sim://disk"

// inode is a file or, if it has entries, a folder.
type inode struct {
	entries       map[string]*inode
	data, durable []byte
	modified      time.Time
	writer        *process
	lockedBy      *process
}

// edit gives a name in a folder to an inode, or with nil takes it away.
type edit struct {
	folder *inode
	name   string
	inode  *inode
}

// change is edits that a power cut keeps or drops together, as those of a rename.
type change struct {
	edits   []edit // the first one's folder is the one whose sync makes the change durable
	subject *inode
	durable bool
}

// disk promises no more than POSIX does. After a power cut a file has what it had when it was last
// synced, and each change of a folder since that folder's last sync may be kept or dropped on its own.
type disk struct {
	root    *inode
	changes []*change
	locked  []*inode

	ignoresSync bool
	ignoresLock func(folder string) bool
	onMove      func(mover, writer *process)
}

func newDisk() *disk { return &disk{root: newFolder()} }

func newFolder() *inode { return &inode{entries: map[string]*inode{}} }

func (d *disk) apply(subject *inode, edits ...edit) {
	d.changes = append(d.changes, &change{edits: edits, subject: subject})
	for _, e := range edits {
		e.apply()
	}
}

func (e edit) apply() {
	if e.inode == nil {
		delete(e.folder.entries, e.name)
	} else {
		e.folder.entries[e.name] = e.inode
	}
}

// keep makes a change durable, and with it the earlier ones that it builds on: those of its inode, and of its names.
func (d *disk) keep(at int) {
	c := d.changes[at]
	if c.durable {
		return
	}
	c.durable = true
	for i, earlier := range d.changes[:at] {
		sharesName := slices.ContainsFunc(earlier.edits, func(a edit) bool {
			return slices.ContainsFunc(c.edits, func(b edit) bool { return a.folder == b.folder && a.name == b.name })
		})
		if earlier.subject == c.subject || sharesName {
			d.keep(i)
		}
	}
}

func (d *disk) cutPower(random *rand.Rand) {
	share := pick(random, 0, 0.3, 0.7, 1)
	for i := range d.changes {
		if random.Float64() < share {
			d.keep(i)
		}
	}
	for _, c := range d.changes {
		for _, e := range c.edits {
			clear(e.folder.entries)
		}
		if file := c.subject; !bytes.Equal(file.data, file.durable) {
			file.data = pick(random, file.durable, file.durable, file.data[:len(file.data)/2], file.data)
			file.durable = file.data
		}
	}
	d.changes = slices.DeleteFunc(d.changes, func(c *change) bool { return !c.durable })
	for _, c := range d.changes {
		for _, e := range c.edits {
			e.apply()
		}
	}
}

func (d *disk) unlockAll(p *process) {
	for _, folder := range d.locked {
		if folder.lockedBy == p {
			folder.lockedBy = nil
		}
	}
}

func (d *disk) find(path string) *inode {
	at := d.root
	for name := range strings.SplitSeq(strings.TrimPrefix(path, diskRoot), "/") {
		if at != nil && name != "" {
			at = at.entries[name]
		}
	}
	return at
}

// slot returns the place of a path in its folder, with what is there now.
func (d *disk) slot(path string) (edit, error) {
	folder := d.find(storage.Parent(path))
	if folder == nil || folder.entries == nil {
		return edit{}, syscall.ENOENT
	}
	name := storage.Base(path)
	return edit{folder, name, folder.entries[name]}, nil
}

// slots returns the places of a path that must exist, and of another.
func (d *disk) slots(from, to string) (source, target edit, err error) {
	if source, err = d.slot(from); err != nil || source.inode == nil {
		return source, target, syscall.ENOENT
	}
	target, err = d.slot(to)
	return source, target, err
}

func (e edit) to(n *inode) edit { return edit{e.folder, e.name, n} }

// files returns the paths of all files.
func (d *disk) files() (paths []string) {
	var walk func(string, *inode)
	walk = func(path string, n *inode) {
		if n.entries == nil {
			paths = append(paths, path)
		}
		for name, child := range n.entries {
			walk(path+"/"+name, child)
		}
	}
	walk(diskRoot, d.root)
	return paths
}

func (n *inode) describe(path string) storage.Entry {
	entry := storage.Entry{Path: path, Size: int64(len(n.data)), Modified: n.modified, Folder: n.entries != nil}
	if !entry.Folder {
		entry.Version = strconv.FormatInt(n.modified.UnixNano(), 36)
	}
	return entry
}

// system is the disk as one process calls it.
type system struct {
	*disk
	process *process
}

// simulatedDisk is not a storage.Local, which the engine would take for this machine's disk.
type simulatedDisk struct{ storage.Local }

func (d *disk) storeOf(p *process) storage.Store {
	return simulatedDisk{storage.Local{System: system{d, p}}}
}

func (s system) call(changes bool, operation, path string, do func() error) error {
	var err error
	switch s.process.await(changes, operation, path) {
	case die:
		err = errDead
	case fail:
		err = errInjected
	default:
		err = do()
	}
	if err != nil {
		return &fs.PathError{Op: operation, Path: path, Err: err}
	}
	return nil
}

func (s system) callOn(changes bool, operation, path string, do func(*inode) error) error {
	return s.call(changes, operation, path, func() error {
		if found := s.find(path); found != nil {
			return do(found)
		}
		return syscall.ENOENT
	})
}

type openFile struct {
	*bytes.Reader
	entry storage.Entry
}

func (f openFile) Entry() storage.Entry { return f.entry }
func (openFile) Close() error           { return nil }

func (s system) Open(path string) (file storage.File, err error) {
	err = s.callOn(false, "open", path, func(n *inode) error {
		file = openFile{bytes.NewReader(n.data), n.describe(path)}
		return nil
	})
	return file, err
}

func (s system) Stat(path string) (entry storage.Entry, err error) {
	err = s.callOn(false, "stat", path, func(n *inode) error {
		entry = n.describe(path)
		return nil
	})
	return entry, err
}

func (s system) ReadDir(folder string) (names []storage.Name, err error) {
	err = s.callOn(false, "readdir", folder, func(n *inode) error {
		for _, name := range slices.Sorted(maps.Keys(n.entries)) {
			names = append(names, storage.Name{Text: name})
		}
		return nil
	})
	return names, err
}

func (s system) Mkdir(folder string, _ fs.FileMode) error {
	return s.call(true, "mkdir", folder, func() error {
		slot, err := s.slot(folder)
		switch {
		case s.find(folder) != nil:
			return syscall.EEXIST
		case err == nil:
			made := newFolder()
			s.apply(made, slot.to(made))
		}
		return err
	})
}

type writtenFile struct {
	system
	path string
	file *inode
}

func (s system) Create(path string, _ fs.FileMode) (io.WriteCloser, error) {
	file := &inode{writer: s.process}
	err := s.call(true, "create", path, func() error {
		slot, err := s.slot(path)
		if slot.inode != nil {
			file = slot.inode
		} else if err == nil {
			s.apply(file, slot.to(file))
		}
		file.data, file.modified = nil, time.Now()
		return err
	})
	if err != nil {
		return nil, err
	}
	return writtenFile{s, path, file}, nil
}

func (w writtenFile) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	err := w.call(false, "write", w.path, func() error {
		w.file.data, w.file.modified = slices.Concat(w.file.data, p), time.Now()
		return nil
	})
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

func (writtenFile) Close() error { return nil }

func (s system) Link(from, to string) error {
	return s.call(true, "link", to, func() error {
		source, target, err := s.slots(from, to)
		if target.inode != nil {
			return syscall.EEXIST
		}
		if err == nil {
			s.apply(source.inode, target.to(source.inode))
		}
		return err
	})
}

func (s system) Rename(from, to string) error {
	return s.call(true, "rename "+from+" to", to, func() error {
		source, target, err := s.slots(from, to)
		switch {
		case err != nil:
			return err
		case target.inode != nil && len(target.inode.entries) > 0:
			return syscall.ENOTEMPTY
		case isDataFile(from):
			s.onMove(s.process, source.inode.writer)
		}
		s.apply(source.inode, target.to(source.inode), source.to(nil))
		return nil
	})
}

func (s system) Exchange(a, b string) error {
	return s.call(true, "exchange "+a+" with", b, func() error {
		first, second, err := s.slots(a, b)
		if err != nil || second.inode == nil {
			return syscall.ENOENT
		}
		s.apply(first.inode, second.to(first.inode), first.to(second.inode))
		return nil
	})
}

func (s system) Remove(path string) error {
	return s.callOn(true, "remove", path, func(n *inode) error {
		if len(n.entries) > 0 {
			return syscall.ENOTEMPTY
		}
		slot, err := s.slot(path)
		s.apply(n, slot.to(nil))
		return err
	})
}

func (s system) RemoveFolder(empty string) error { return s.Remove(empty) }

func (s system) RemoveAll(path string) error {
	names, err := s.ReadDir(path)
	for i := 0; i < len(names) && err == nil; i++ {
		err = s.RemoveAll(storage.Join(path, names[i].Text))
	}
	if err == nil {
		err = s.Remove(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (s system) Sync(paths []string) error {
	for _, path := range paths {
		err := s.callOn(true, "sync", path, func(n *inode) error {
			if s.ignoresSync {
				return nil
			}
			n.durable = n.data
			for i, c := range s.changes {
				if c.edits[0].folder == n {
					s.keep(i)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s system) Lock(folder string) (release func(), err error) {
	err = s.callOn(true, "lock", folder, func(n *inode) error {
		switch {
		case s.ignoresLock != nil && s.ignoresLock(folder):
			release = func() {}
			return nil
		case n.lockedBy != nil:
			return storage.ErrClaimed
		}
		n.lockedBy = s.process
		s.locked = append(s.locked, n)
		release = func() {
			// Nothing can keep a live process from unlocking, and a dead one has lost its locks already.
			if s.process.await(false, "unlock", folder) != die {
				n.lockedBy = nil
			}
		}
		return nil
	})
	return release, err
}
