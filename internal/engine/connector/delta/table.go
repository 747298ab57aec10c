package delta

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/parquet"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
	"vonk/internal/storage"
)

var versionSuffix = regexp.MustCompile(`^(.+)@[vV](\d+)$`)

var versionInPath = conf.Declare("spark.databricks.delta.timeTravel.resolveOnIdentifier.enabled", "true", conf.Bool,
	"Takes a Delta path that ends in `@v3` for version 3 of the table.")

// Open returns a table at its latest version, or at the one that the options ask for.
func Open(ctx context.Context, spec files.Spec) (table.Table, error) {
	if len(spec.Paths) != 1 {
		return nil, sparkerr.IllegalArgument.New("DELTA_MULTIPLE_LOAD_PATHS", "A Delta table is read from one path, not %d. To read some of its partitions, filter it.", len(spec.Paths))
	}
	for _, name := range []string{"readChangeFeed", "readChangeData"} {
		if feed, _ := spec.Options.Get(name); feed != "" && !strings.EqualFold(feed, "false") {
			return nil, sparkerr.Unsupported("reading the change data feed of a Delta table")
		}
	}
	path := spec.Paths[0]
	spec.Options = maps.Collect(maps.All(spec.Options))
	if match := versionSuffix.FindStringSubmatch(path); match != nil && !spec.Catalog && versionInPath.In(spec.Conf) {
		path, spec.Options["versionAsOf"] = match[1], match[2]
	}
	l, err := listLog(ctx, path, spec.Conf)
	if err != nil {
		return nil, err
	}
	version, err := l.versionFor(ctx, spec.Options)
	if err != nil {
		return nil, err
	}
	s, err := l.load(ctx, version)
	if err != nil {
		return nil, err
	}
	if spec.Schema != nil && !spec.Catalog && !spec.Schema.Equal(s.schema) {
		return nil, sparkerr.Analysis.New("DELTA_UNSUPPORTED_SCHEMA_DURING_READ", "%s has a schema of its own, which the given one differs from: %s.", l.name(), s.schema)
	}
	// The version is part of the table's identity.
	spec.Options["version"] = strconv.FormatInt(version, 10)
	return s.table(ctx, spec)
}

func (l *tableLog) versionFor(ctx context.Context, options files.Options) (int64, error) {
	if l.latest < 0 {
		if _, err := l.store.Stat(ctx, l.root); errors.Is(err, fs.ErrNotExist) {
			return 0, sparkerr.Analysis.New(sparkerr.PathNotFound, "There is nothing at %s.", l.name())
		}
		return 0, sparkerr.Analysis.New("DELTA_MISSING_DELTA_TABLE",
			"%s is not a Delta table: it has no commits in %s.", l.name(), logFolder)
	}
	_, byVersion := options.Get("versionAsOf")
	if text, byTime := options.Get("timestampAsOf"); byTime {
		instant, ok := calendar.ParseTimestamp(text, calendar.ZoneOf(conf.TimeZone.In(l.conf)))
		if !ok || byVersion {
			return 0, sparkerr.Analysis.New("DELTA_TIMESTAMP_INVALID", "timestampAsOf must be a timestamp, and cannot go with versionAsOf; it is %q.", text)
		}
		return l.versionAt(ctx, calendar.FloorDiv(instant, 1000))
	}
	version, err := files.Option(options, "versionAsOf", conf.Int, int(l.latest))
	if err == nil && (version < 0 || int64(version) > l.latest) {
		err = sparkerr.Analysis.New("DELTA_VERSION_NOT_FOUND", "%s has no version %d; its latest is %d.", l.name(), version, l.latest)
	}
	return int64(version), err
}

func (s *snapshot) table(ctx context.Context, spec files.Spec) (table.Table, error) {
	format, err := parquet.New(spec.Options, spec.Conf)
	if err != nil {
		return nil, err
	}
	c := &codec{Format: format.(*parquet.Format), snapshot: s, added: make(map[*files.File]*dataFile, len(s.live))}
	c.Locate = func(f types.Field) (types.Field, bool) {
		f.Name = s.storedName(f)
		return numbered(f), s.mapping() == "id"
	}
	t := &files.Table{Spec: spec, Codec: c, Roots: []string{s.name()}, Columns: public(s.schema).AsNullable(), Stored: types.Struct(), Keep: c.keep}
	t.Properties = s.shownProperties()
	if _, pinned := spec.Options.Get("versionAsOf", "timestampAsOf"); !pinned {
		t.Latest, t.Superseded = &s.version, s.isSuperseded
	}
	for _, key := range s.keys {
		t.Keys = append(t.Keys, t.Columns.Fields[fieldNamed(t.Columns, key.Name)])
	}
	for _, field := range t.Columns.Fields {
		if !slices.Contains(t.Keys, field) {
			t.Stored.Fields = append(t.Stored.Fields, field)
		}
	}
	t.Partitions = vector.NewBatch(nil, types.Struct(t.Keys...).Children(), 0)
	rows, names := map[string]int{}, s.keyNames()
	for _, added := range inOrder(s.live) {
		file := &files.File{Entry: storage.Entry{Size: added.Size, Modified: time.UnixMilli(orZero(added.Modified))}}
		if file.Store, file.Path, err = s.locate(ctx, s.root, added.Path); err != nil {
			return nil, err
		}
		if err := s.checkLive(added); err != nil {
			return nil, err
		}
		values, err := s.partitionOf(added, names)
		if err != nil {
			return nil, err
		}
		key := partitionKey(values)
		var known bool
		if file.Partition, known = rows[key]; !known {
			file.Partition, rows[key] = len(rows), len(rows)
			for col, value := range values {
				t.Partitions.Cols[col].AppendValue(value)
			}
		}
		t.Files, c.added[file] = append(t.Files, file), added
	}
	t.Partitions.Len = len(rows)
	return t, nil
}

// isSuperseded is false only if the store shows that this is still the latest version.
func (s *snapshot) isSuperseded(ctx context.Context) bool {
	if _, err := s.store.Stat(ctx, s.commitPath(s.version+1)); !errors.Is(err, fs.ErrNotExist) {
		return true
	}
	// The next commit may be missing because the log was cleaned up, or the table made anew.
	commit, listed := s.commits[s.version]
	if !listed {
		return false
	}
	now, err := s.store.Stat(ctx, commit.Path)
	return err != nil || now.Size != commit.Size
}

func partitionKey(values []any) string { return fmt.Sprintf("%#v", values) }

// codec reads a snapshot's Parquet files, without their deleted rows.
type codec struct {
	*parquet.Format
	snapshot *snapshot
	added    map[*files.File]*dataFile
}

func (c *codec) Name() string { return "delta" }

// NumbersRows implements files.Numbering. As in Delta, only a table that can have deletion vectors shows its rows' positions.
func (c *codec) NumbersRows() bool {
	return slices.Contains(c.snapshot.protocol.ReaderFeatures, "deletionVectors")
}

func (c *codec) Stats(ctx context.Context, all []*files.File, schema *types.Type) table.Stats {
	return c.Format.Stats(ctx, all, annotated(schema, c.snapshot.schema))
}

func (c *codec) Open(task *table.Task, split files.Split, read *files.Read) (table.Reader, error) {
	if c.snapshot.mapping() != "" {
		read = &files.Read{Stored: annotated(read.Stored, c.snapshot.schema), Schema: annotated(read.Schema, c.snapshot.schema), Filters: read.Filters, Conf: read.Conf}
	}
	r, err := c.Format.Open(task, split, read)
	if err != nil {
		return nil, err
	}
	rows, err := c.rowsOf(task, r.(*parquet.Reader), c.added[split.File])
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return rows, nil
}

// rowsOf checks an open file against what the log says of it, and leaves out its deleted rows.
func (c *codec) rowsOf(task *table.Task, r *parquet.Reader, added *dataFile) (table.Reader, error) {
	rows, size := r.FileTotals()
	if size != added.Size {
		return nil, fmt.Errorf("it has %d bytes, and the table's log says %d", size, added.Size)
	}
	if stated, known := added.rows(); known && stated != rows {
		return nil, fmt.Errorf("it has %d rows, and the table's log says %d", rows, stated)
	}
	if added.Deletions == nil {
		return r, nil
	}
	deleted, err := added.Deletions.load(task, c.snapshot.tableLog)
	if err != nil {
		return nil, err
	}
	if !deleted.IsEmpty() && deleted.Maximum() >= uint64(rows) {
		return nil, errBadDeletions
	}
	return &survivors{Reader: r, task: task, deleted: deleted.Iterator()}, nil
}
