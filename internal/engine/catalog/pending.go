package catalog

import (
	"context"
	"errors"
	"io/fs"

	"vonk/internal/engine/source/files"
)

// Pending is a definition that takes effect when a write to the table's folder commits. The data
// and the catalog cannot change in one step, so the catalog announces what is coming and lets the
// data decide: whenever the process dies, the definition that is read suits the files that are there.
type Pending struct {
	Table *Table `json:"table"`
	// Witness is a path that the commit removes. Without one, the commit makes the table's folder.
	Witness string `json:"witness,omitempty"`
}

// Announce records that next is about to replace old, which is nil for a new table. The caller then
// changes the data, and calls PutTable or, after a failure, Withdraw.
func (e Editor) Announce(ctx context.Context, old, next *Table, witness string) error {
	if err := CheckName(next.Name); err != nil {
		return err
	}
	both := Table{ID: next.ID}
	if old != nil {
		both = *old
	}
	both.Pending = &Pending{Table: e.stored(next), Witness: e.relative(witness)}
	return e.PutTable(ctx, &both)
}

// Withdraw takes back the announcement of next, unless another has taken its place.
func (e Editor) Withdraw(ctx context.Context, next *Table) error {
	t, err := read[Table](ctx, e.Catalog, next.file())
	if t == nil || t.Pending == nil || t.Pending.Table == nil || !t.Pending.Table.Created.Equal(next.Created) {
		return err
	}
	if t.ID, t.Pending = next.ID, nil; t.Kind == "" {
		return e.RemoveTable(ctx, t)
	}
	return e.PutTable(ctx, t)
}

// settle returns the one of a file's definitions that holds now, or nil if the table is yet to be.
func (c *Catalog) settle(ctx context.Context, t *Table) (*Table, error) {
	pending := t.Pending
	if t.Pending = nil; pending == nil || pending.Table == nil {
		return t, nil
	}
	path := pending.Witness
	if path == "" {
		path = pending.Table.Location
	}
	store, path, err := files.Resolve(ctx, c.absolute(path), c.settings)
	if err != nil {
		return nil, err
	}
	_, err = store.Stat(ctx, path)
	switch exists := err == nil; {
	case !exists && !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case exists == (pending.Witness == ""):
		return pending.Table, nil
	case t.Kind == "":
		return nil, nil
	}
	return t, nil
}
