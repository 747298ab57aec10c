package delta

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
)

// snapshotTable is a snapshot as the engine scans it.
type snapshotTable struct {
	*files.Table
	snapshot   *snapshot
	properties map[string]string
	pinned     bool // it was asked for by version or timestamp, and not as it is now
}

var _ table.Versioned = (*snapshotTable)(nil)

// open takes a Ref that Provider.Open has checked.
func open(ctx context.Context, ref table.Ref) (table.Table, error) {
	ref = withoutVersionSuffix(ref)
	s, err := loadSnapshot(ctx, ref.Paths[0], ref.Options, ref.Conf)
	if err != nil {
		return nil, err
	}
	if ref.Schema != nil && ref.Catalog == nil && !ref.Schema.Equal(s.schema) {
		return nil, sparkerr.Analysis.New("DELTA_UNSUPPORTED_SCHEMA_DURING_READ",
			"The given schema differs from that of the Delta table %s, which is %s. Read it without a schema.", s.name(), s.schema)
	}
	format, err := s.newDataFormat(ref)
	if err != nil {
		return nil, err
	}

	scanned := &files.Table{
		Ref:     ref,
		Format:  format,
		Roots:   []string{s.name()},
		Columns: withoutDeltaMetadata(s.schema).AsNullable(),
		Stored:  types.Struct(),
	}
	for _, key := range s.keys {
		scanned.Keys = append(scanned.Keys, scanned.Columns.Fields[fieldNamed(scanned.Columns, key.Name)])
	}
	for _, field := range scanned.Columns.Fields {
		if !slices.Contains(scanned.Keys, field) {
			scanned.Stored.Fields = append(scanned.Stored.Fields, field)
		}
	}
	if format.index, err = s.newFileIndex(ctx, scanned.Keys); err != nil {
		return nil, err
	}
	scanned.Index = format.index
	scanned.Partitions = format.index.partitions
	return &snapshotTable{
		Table:      scanned,
		snapshot:   s,
		properties: s.shownProperties(),
		pinned:     ref.Options.Has(versionOption, timestampOption),
	}, nil
}

// loadSnapshot returns the version of a table that a reader's options choose.
func loadSnapshot(ctx context.Context, path string, options option.Map, c conf.Conf) (*snapshot, error) {
	l, err := listLog(ctx, path, c)
	if err != nil {
		return nil, err
	}
	version, err := l.chooseVersion(ctx, options)
	if err != nil {
		return nil, err
	}
	return l.load(ctx, version)
}

func (t *snapshotTable) Identity() string {
	return fmt.Sprintf("%s at version %d", t.Table.Identity(), t.snapshot.version)
}

func (t *snapshotTable) Layout() table.Layout {
	layout := t.Table.Layout()
	layout.Properties = t.properties
	if !t.pinned {
		layout.Latest = &t.snapshot.version
	}
	return layout
}

func (t *snapshotTable) Refresh(ctx context.Context) (table.Table, error) { return open(ctx, t.Ref) }

// IsSuperseded is false only if the table is pinned, or the store shows that its version is still the latest.
func (t *snapshotTable) IsSuperseded(ctx context.Context) bool {
	if t.pinned {
		return false
	}
	s := t.snapshot
	if _, err := s.store.Stat(ctx, s.commitPath(s.version+1)); !errors.Is(err, fs.ErrNotExist) {
		return true
	}
	// The next commit may be missing because the log was cleaned up, or the table was created again.
	commit, listed := s.commits[s.version]
	if !listed {
		return false
	}
	now, err := s.store.Stat(ctx, commit.Path)
	return err != nil || now.Size != commit.Size
}
