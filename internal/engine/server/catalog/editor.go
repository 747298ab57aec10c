package catalog

import (
	"context"
	"crypto/rand"
	"errors"

	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/staging"
	"vonk/internal/engine/table"
	"vonk/internal/storage"
)

// Editor changes the table or view of one name, whose lock it holds.
type Editor struct {
	*Catalog
	ID    ID
	Table *Table // the current definition, or nil

	stored  *entry // nil if there is no file
	version string
}

// Edit runs f while no other process or session changes a table or view, or commits to it by its name.
func (c *Catalog) Edit(ctx context.Context, id ID, f func(*Editor) error) error {
	return c.edit(ctx, id, true, f)
}

func (c *Catalog) edit(ctx context.Context, id ID, wait bool, f func(*Editor) error) error {
	if err := errors.Join(CheckName(id.Database), CheckName(id.Name)); err != nil {
		return err
	}
	unlock, err := c.lock(ctx, id.file(), wait)
	if err != nil {
		return err
	}
	defer unlock()
	e := &Editor{Catalog: c, ID: id}
	if err := e.load(ctx); err != nil {
		return err
	}
	return f(e)
}

// load reads the name's file, and settles the definition that an earlier editor left pending.
func (e *Editor) load(ctx context.Context) (err error) {
	if e.stored, e.version, err = e.readEntry(ctx, e.ID); err != nil {
		return err
	}
	if e.Table, err = e.definitionIn(ctx, e.ID, e.stored); err != nil {
		return err
	}
	if e.stored == nil || e.stored.Pending == nil {
		return nil
	}

	p := e.stored.Pending
	if !p.Unfenced {
		// The earlier editor may only have stalled. Once the file has changed its commit cannot begin, and one that has begun is settled.
		if err := e.save(ctx, e.Table, p); err != nil {
			return err
		}
		store, witness, err := e.witnessOf(ctx, e.stored)
		if err == nil {
			err = staging.Settle(ctx, store, storage.Parent(witness))
		}
		if err != nil {
			return files.StorageError(err)
		}
	}
	switch tookEffect, err := e.hasTakenEffect(ctx, e.stored); {
	case err != nil:
		return err
	case tookEffect:
		return e.adopt(ctx)
	case p.Unfenced:
		return nil
	}
	return e.Put(ctx, e.Table)
}

// adopt makes the pending definition, which has taken effect, the only one.
func (e *Editor) adopt(ctx context.Context) error {
	p := e.stored.Pending
	store, witness, err := e.witnessOf(ctx, e.stored)
	if err != nil {
		return err
	}
	// The commit's writer may have died before it made it durable.
	folder := storage.Parent(witness)
	if err := storage.IgnoreMissing(store.Sync(ctx, storage.Parent(folder), folder)); err != nil {
		return files.StorageError(err)
	}
	next, err := e.definitionIn(ctx, e.ID, p.Table)
	if err != nil {
		return err
	}
	if err := e.Put(ctx, next); err != nil {
		return err
	}
	if p.Makes == "" || p.Unfenced {
		return nil // There is no witness, or it is a part of the table.
	}

	// Neither of these holds rows, so it does no harm if they stay.
	_ = store.Remove(ctx, storage.Entry{Path: witness})
	if next == nil {
		_ = store.Remove(ctx, storage.Entry{Path: folder, Folder: true})
	}
	return nil
}

// Put stores a definition or, given nil, removes it. It leaves the data as it is.
func (e *Editor) Put(ctx context.Context, t *Table) error { return e.save(ctx, t, nil) }

func (e *Editor) save(ctx context.Context, t *Table, p *pending) error {
	if t == nil && p == nil {
		if err := e.remove(ctx, e.ID.file(), e.version); err != nil {
			return err
		}
		e.Table = nil
		e.stored = nil
		e.version = storage.Absent
		return nil
	}
	next := &entry{Version: Version}
	if t != nil {
		next = e.entryOf(t)
	}
	next.Nonce = rand.Text()
	next.Pending = p

	write := func() error {
		version, err := e.write(ctx, e.ID.file(), next, e.version)
		if err == nil {
			e.Table = t
			e.stored = next
			e.version = version
		}
		return err
	}
	if e.stored != nil || e.ID.Database == DefaultDatabase {
		return write()
	}
	return e.EditDatabase(ctx, e.ID.Database, func(d *DatabaseEditor) error {
		if d.Database == nil {
			return NoDatabase(e.ID.Database)
		}
		return write()
	})
}

// Terms returns the terms of a commit that leaves the definition as it is. They stop it if the lock has been lost.
func (e *Editor) Terms() table.Terms {
	return table.Terms{Check: func(ctx context.Context) error {
		now, _, err := e.readEntry(ctx, e.ID)
		if err == nil && (now == nil || e.stored == nil || now.Nonce != e.stored.Nonce) {
			return e.changeError(storage.ErrChanged)
		}
		return err
	}}
}

// PutWithCommit stores a definition, or nil, in one step with a staged commit to a folder.
func (e *Editor) PutWithCommit(ctx context.Context, next *Table, folder string, commit table.CommitFunc) error {
	terms := e.Terms()
	terms.Witness = staging.NewWitness()
	p := &pending{Table: e.entryOf(next), Makes: e.relative(storage.Join(folder, terms.Witness))}
	if err := e.save(ctx, e.Table, p); err != nil {
		return err
	}
	err := commit(terms)
	ctx = context.WithoutCancel(ctx)
	// Readers find the right definition either way, and the next editor tries again.
	if err == nil {
		_ = e.adopt(ctx)
	} else {
		_ = e.load(ctx)
	}
	return err
}

// PutWithFirstCommit stores the definition of a self-describing table, in one step with the write that makes its first commit.
func (e *Editor) PutWithFirstCommit(ctx context.Context, next *Table, firstCommit string, write func() error) error {
	p := &pending{Table: e.entryOf(next), Makes: e.relative(firstCommit), Unfenced: true}
	if err := e.save(ctx, e.Table, p); err != nil {
		return err
	}
	err := write()
	ctx = context.WithoutCancel(ctx)
	if err != nil {
		e.withdraw(ctx, next)
		return err
	}
	if err := e.adopt(ctx); !errors.Is(err, storage.ErrChanged) {
		return nil // Readers find the table, and the next editor tries again.
	}
	now, err := e.PeekTable(ctx, e.ID)
	if err == nil && (now == nil || now.Location != next.Location || now.Format != next.Format) {
		return e.changeError(storage.ErrChanged)
	}
	return err
}

// withdraw removes the pending definition of a table whose first write has failed, if that write left no files.
func (e *Editor) withdraw(ctx context.Context, next *Table) {
	store, folder, err := files.Resolve(ctx, next.Location, next.StoreSettings(e.settings))
	if err != nil {
		return
	}
	if left, err := staging.HasData(ctx, store, folder); !left && err == nil {
		_ = e.Put(ctx, e.Table)
	}
}

// WasInterrupted reports whether the first write of a self-describing table was interrupted in a folder, and may have left files there.
func (e *Editor) WasInterrupted(folder string) bool {
	return e.stored != nil && e.stored.Pending != nil && e.absolute(e.stored.Pending.Table.Location) == folder
}
