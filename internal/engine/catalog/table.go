package catalog

import (
	"context"
	"slices"
	"strings"
	"time"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/source/files"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/types"
	"vonk/internal/storage"
)

// Kind is what a Table is, in Spark's words.
type Kind string

// The kinds.
const (
	Managed  Kind = "MANAGED" // dropping it deletes its data
	External Kind = "EXTERNAL"
	View     Kind = "VIEW"
)

// ID names a table or a view.
type ID struct{ Database, Name string }

func (id ID) String() string { return "`" + Name + "`.`" + id.Database + "`.`" + id.Name + "`" }

func (id ID) file() string { return id.Database + "/" + id.Name + ".json" }

// Table is the definition of a table or a view. Its partitions are the folders that exist, but for Unlisted.
type Table struct {
	ID         `json:"-"`
	Kind       Kind              `json:"kind"`
	Created    time.Time         `json:"created"`
	Schema     Schema            `json:"schema,omitzero"` // with the partition columns last
	Comment    string            `json:"comment,omitempty"`
	Properties map[string]string `json:"properties,omitempty"`

	Format      string            `json:"format,omitempty"`
	Location    string            `json:"location,omitempty"`
	Options     map[string]string `json:"options,omitempty"`
	PartitionBy []string          `json:"partitionBy,omitempty"`
	Buckets     int               `json:"buckets,omitempty"`
	BucketBy    []string          `json:"bucketBy,omitempty"`
	SortBy      []string          `json:"sortBy,omitempty"`
	// Unlisted is the folders, sorted, that were there before the table. As in Spark, one becomes a
	// partition when it is recovered, added or written to.
	Unlisted []string `json:"unlisted,omitempty"`
	Stats    *Stats   `json:"stats,omitempty"`

	Query *Query `json:"query,omitempty"` // of a view

	Pending *Pending `json:"pending,omitempty"`
}

// Query is the text of a view, and all else that decides its meaning.
type Query struct {
	Text     string            `json:"text"`
	Database string            `json:"database"`
	Columns  []string          `json:"columns"` // those that it gave when the view was made
	Settings map[string]string `json:"settings,omitempty"`
}

// Stats is what ANALYZE TABLE found.
type Stats struct {
	Bytes   int64                  `json:"bytes"`
	Rows    *int64                 `json:"rows,omitempty"`
	Columns map[string]ColumnStats `json:"columns,omitempty"`
}

// ColumnStats describes the values of a column.
type ColumnStats struct {
	Min       *string `json:"min,omitempty"`
	Max       *string `json:"max,omitempty"`
	Nulls     int64   `json:"nulls"`
	Distinct  int64   `json:"distinct"`
	AvgLength int64   `json:"avgLength"`
	MaxLength int64   `json:"maxLength"`
}

// Schema is a struct type that is stored as Spark's JSON.
type Schema struct{ *types.Type }

// MarshalJSON implements json.Marshaler.
func (s Schema) MarshalJSON() ([]byte, error) { return []byte(s.JSON()), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (s *Schema) UnmarshalJSON(data []byte) (err error) {
	s.Type, err = types.ParseJSON(string(data))
	return err
}

// Spec says how to read a table's files.
func (t *Table) Spec(c conf.Conf) files.Spec {
	return files.Spec{
		Format: t.Format, Paths: []string{t.Location}, Options: t.Options, Schema: t.Schema.Type, Conf: c,
		Catalog: true, PartitionBy: t.PartitionBy, BucketBy: t.BucketBy, Buckets: t.Buckets, Unlisted: t.Unlisted,
	}
}

// NoTable is the error for a table or view that does not exist.
func NoTable(name ...string) error {
	quoted := "`" + strings.Join(name, "`.`") + "`"
	return &sparkerr.Error{
		Class: sparkerr.Analysis, Condition: "TABLE_OR_VIEW_NOT_FOUND", Params: map[string]string{"relationName": quoted},
		Message: "There is no table or view " + quoted + ". SHOW TABLES lists those that exist.",
	}
}

// FindTable returns a table or view, or nil if there is none.
func (c *Catalog) FindTable(ctx context.Context, id ID) (*Table, error) {
	if !validName.MatchString(id.Database) || !validName.MatchString(id.Name) {
		return nil, nil
	}
	t, err := read[Table](ctx, c, id.file())
	if t == nil {
		return nil, err
	}
	if t, err = c.settle(ctx, t); t == nil {
		return nil, err
	}
	if t.Schema.Type == nil || (t.Kind == View) != (t.Query != nil) || t.Query != nil && len(t.Query.Columns) != len(t.Schema.Fields) {
		return nil, sparkerr.Spark.New("CORRUPTED_CATALOG", "The catalog's file %s is incomplete.", storage.Join(c.root, id.file()))
	}
	t.ID, t.Location = id, c.absolute(t.Location)
	return t, nil
}

// relative shortens a path in the warehouse, so that a copy of the warehouse and its catalog has
// nothing to do with the original.
func (c *Catalog) relative(path string) string {
	if rest, ok := strings.CutPrefix(path, c.warehouse+"/"); ok {
		return "./" + rest
	}
	return path
}

func (c *Catalog) absolute(path string) string {
	if rest, ok := strings.CutPrefix(path, "./"); ok {
		return storage.Join(c.warehouse, rest)
	}
	return path
}

// stored returns a table as its file has it.
func (c *Catalog) stored(t *Table) *Table {
	stored := *t
	stored.Location = c.relative(t.Location)
	return &stored
}

// Table returns a table or view that must exist.
func (c *Catalog) Table(ctx context.Context, id ID) (*Table, error) {
	t, err := c.FindTable(ctx, id)
	if t == nil && err == nil {
		err = NoTable(Name, id.Database, id.Name)
	}
	return t, err
}

// Tables returns the tables and views of a database, in order of name.
func (c *Catalog) Tables(ctx context.Context, database string) ([]*Table, error) {
	if _, err := c.Database(ctx, database); err != nil {
		return nil, err
	}
	names, err := c.names(ctx, storage.Join(c.root, database), ".json")
	if err != nil {
		return nil, err
	}
	slices.Sort(names)
	var tables []*Table
	for _, name := range names {
		t, err := c.FindTable(ctx, ID{database, name})
		if err != nil {
			return nil, err
		}
		if t != nil { // or else it has just been dropped
			tables = append(tables, t)
		}
	}
	return tables, nil
}

// PutTable adds or replaces a table or view.
func (e Editor) PutTable(ctx context.Context, t *Table) error {
	if _, err := e.Database(ctx, t.Database); err != nil {
		return err
	}
	if err := CheckName(t.Name); err != nil {
		return err
	}
	return e.write(ctx, t.file(), e.stored(t))
}

// RenameTable gives a table or view a name that is free.
func (e Editor) RenameTable(ctx context.Context, from, to ID) error {
	if err := CheckName(to.Name); err != nil {
		return err
	}
	return e.store.Rename(ctx, storage.Join(e.root, from.file()), storage.Join(e.root, to.file()))
}

// RemoveTable forgets a table or view. It leaves the data.
func (e Editor) RemoveTable(ctx context.Context, t *Table) error {
	return e.store.Delete(ctx, storage.Join(e.root, t.file()))
}
