package files

import (
	"cmp"
	"context"
	"slices"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/table"
	"vonk/internal/engine/warning"
	"vonk/internal/storage"
)

// folderTable is a table of the files that were found under some paths.
type folderTable struct {
	*Table
	files     folderIndex
	newFormat func() (ReadFormat, error)
}

var (
	_ table.Refreshable = (*folderTable)(nil)
	_ table.Adviser     = (*folderTable)(nil)
)

// Open lists the files of a Ref from PrepareRead, and finds their schema. It makes a new format for each listing.
func Open(ctx context.Context, ref table.Ref, newFormat func() (ReadFormat, error)) (table.Table, error) {
	return open(ctx, ref, newFormat, nil)
}

// open takes the stored columns of an earlier listing, or nil. The schema alone does not say which keys are also in the files.
func open(ctx context.Context, ref table.Ref, newFormat func() (ReadFormat, error), stored *types.Type) (table.Table, error) {
	format, err := newFormat()
	if err != nil {
		return nil, err
	}
	found, err := list(ctx, ref)
	if err != nil {
		return nil, err
	}

	t := &folderTable{
		Table:     &Table{Ref: ref, Format: format, Stored: stored, Partitions: &vector.Batch{Len: 1}},
		files:     found.files,
		newFormat: newFormat,
	}
	if ref.Catalog != nil {
		t.bucketBy = ref.Catalog.BucketBy
		t.buckets = ref.Catalog.Buckets
	}
	for _, root := range found.roots {
		t.Roots = append(t.Roots, storage.Qualified(root.Path))
	}

	if err := t.keepCommitted(ctx, found); err != nil {
		return nil, err
	}
	if found.recursive {
		t.files = distinct(t.files)
	} else if err := t.discoverPartitions(ctx, found.roots); err != nil {
		return nil, err
	}
	t.files = slices.DeleteFunc(t.files, func(file *File) bool { return file.excluded })
	t.Index = t.files

	if err := t.findSchema(ctx); err != nil {
		return nil, err
	}
	return t, nil
}

// Refresh implements table.Refreshable.
func (t *folderTable) Refresh(ctx context.Context) (table.Table, error) {
	ref := t.Ref
	ref.Schema = t.Columns
	return open(ctx, ref, t.newFormat, t.Stored)
}

func (t *folderTable) inferSchema(ctx context.Context) (*types.Type, error) {
	if format, ok := t.Format.(Fixed); ok && format.FixedSchema() != nil {
		return format.FixedSchema(), nil
	}
	if len(t.files) == 0 {
		return nil, NoSchema(t.Format.Name())
	}
	return t.Format.Infer(ctx, t.files)
}

// findSchema sets Columns and, unless it is known from an earlier listing, Stored.
func (t *folderTable) findSchema(ctx context.Context) (err error) {
	c := t.Ref.Conf
	schema := t.Ref.Schema
	if schema == nil {
		if schema, err = t.inferSchema(ctx); err != nil {
			return err
		}
	}
	if err := checkNestedNames(schema, c); err != nil {
		return err
	}

	// As in Spark, a partition column that is also in the files keeps its place, and takes its value from the path.
	// The other partition columns come last. In a schema that the user gave, none counts as being in the files.
	var stored, all []types.Field
	for _, field := range schema.AsNullable().Fields {
		key := FieldIndex(t.Keys, field.Name, c)
		if key < 0 {
			stored = append(stored, field)
			all = append(all, field)
		} else if t.Ref.Schema == nil {
			stored = append(stored, field)
			all = append(all, t.Keys[key])
		}
	}
	for _, key := range t.Keys {
		if FieldIndex(all, key.Name, c) < 0 {
			all = append(all, key)
		}
	}
	t.Stored = cmp.Or(t.Stored, types.Struct(stored...))
	t.Columns = types.Struct(all...)
	return t.Format.Check(t.Stored, false)
}

// maxAdvice is the most warnings about one table. More would bury the first, which is often the cause of the others.
const maxAdvice = 5

// Advise implements table.Adviser. It looks at the largest file, once in a session.
func (t *folderTable) Advise(ctx context.Context) {
	adviser, ok := t.Format.(Adviser)
	if !ok || len(t.files) == 0 || !warnOfMisreads.In(t.Ref.Conf) {
		return
	}
	if !warning.IsFirst(ctx, t.Identity()) {
		return
	}
	largest := slices.MaxFunc(t.files, func(a, b *File) int { return cmp.Compare(a.Size, b.Size) })
	advice := adviser.Advise(ctx, largest, t.Stored)
	for _, text := range advice[:min(len(advice), maxAdvice)] {
		warning.Issue(ctx, "%q: %s.", largest.Path, text)
	}
}

// folderIndex is the FileIndex of a listing. It knows nothing of the files' rows, except that an empty file has none.
type folderIndex []*File

func (index folderIndex) All() []*File { return index }

func (index folderIndex) Matching(ctx context.Context, _ []table.Filter, isCandidate func(*File) bool) (matching []*File) {
	for _, file := range index {
		if !isCandidate(file) {
			continue
		}
		if file.Size > 0 {
			matching = append(matching, file)
		} else if filled := recheckEmpty(ctx, file); filled != nil {
			matching = append(matching, filled)
		}
	}
	return matching
}

// recheckEmpty takes a file that was listed as empty. It returns nil, unless the file is local and has been written since,
// or its .crc file shows that it had content. In that case its reader reports the loss.
func recheckEmpty(ctx context.Context, file *File) *File {
	if !file.isLocal() {
		return nil
	}
	handle, err := file.Store.Open(ctx, file.Path)
	if err != nil {
		return nil
	}
	checked, mismatch := file.Check(ctx, handle)
	if checked != nil {
		handle = checked
	}
	defer func() { _ = handle.Close() }() // Nothing was written.
	if mismatch == nil && handle.Entry().Size == 0 {
		return nil
	}
	filled := *file
	filled.Size = max(handle.Entry().Size, 1) // A split has at least one byte.
	return &filled
}
