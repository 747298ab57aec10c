package catalog

import (
	"maps"
	"strings"
	"time"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/connector"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/table"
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

// Table is the definition of a table or a view.
type Table struct {
	ID         `json:"-"`
	Kind       Kind              `json:"kind,omitempty"`
	Created    time.Time         `json:"created,omitzero"`
	Schema     Schema            `json:"schema,omitzero"` // with the partition columns last
	Comment    string            `json:"comment,omitempty"`
	Properties map[string]string `json:"properties,omitempty"`

	Format      string     `json:"format,omitempty"` // set with SetFormat
	Hive        bool       `json:"hive,omitempty"`   // made with STORED AS
	Location    string     `json:"location,omitempty"`
	Options     option.Map `json:"options,omitempty"`
	PartitionBy []string   `json:"partitionBy,omitempty"`
	Buckets     int        `json:"buckets,omitempty"`
	BucketBy    []string   `json:"bucketBy,omitempty"`
	SortBy      []string   `json:"sortBy,omitempty"`
	// Partitions is the sorted folders, such as year=2020/month=1, that have been written, added or recovered.
	Partitions storage.Paths `json:"partitions,omitempty"`
	// Discovers says that the table was declared without partition columns, and discovers them from its folders.
	Discovers bool `json:"discovers,omitempty"`
	// OnlyRoot marks a table of format 1 that has files beside folders named like partitions. It still shows those files.
	OnlyRoot bool   `json:"onlyRoot,omitempty"`
	Stats    *Stats `json:"stats,omitempty"`
	// Moves counts the renames that have moved its folder. It tells a reader that the folder was away while it was listed.
	Moves int `json:"moves,omitempty"`

	Query *Query `json:"query,omitempty"` // of a view

	provider   table.Provider // of Format; nil if the session has none
	unmigrated *unmigrated
}

// OwnsDefinition reports whether the table's provider is table.SelfDescribing, so that the catalog only names the table.
// Otherwise the catalog defines it, and its rows are the files in its folder.
func (t *Table) OwnsDefinition() bool {
	_, ok := t.provider.(table.SelfDescribing)
	return ok
}

// Ref says how to read the table.
func (t *Table) Ref(c conf.Conf) table.Ref {
	return table.Ref{
		Format:  t.Format,
		Paths:   []string{t.Location},
		Options: t.PersistentOptions(),
		Schema:  t.Schema.Type,
		Conf:    c,
		Catalog: &table.CatalogLayout{PartitionBy: t.PartitionBy, BucketBy: t.BucketBy, Buckets: t.Buckets},
	}
}

// Is reports whether another definition is of the same table, which has not been replaced or moved.
func (t *Table) Is(other *Table) bool {
	return other != nil && t.Created.Equal(other.Created) && t.Location == other.Location
}

// PersistentOptions returns the options that apply to every read and write of the table. For a table that owns its
// definition these are only the ones that say how to reach its store: the others were for the write that created it.
func (t *Table) PersistentOptions() option.Map {
	if t.OwnsDefinition() {
		return StoreOptions(t.Options)
	}
	options := maps.Collect(maps.All(t.Options))
	for key, value := range t.Properties {
		// Hive keeps a format's options among the table's properties, as in parquet.compression.
		if t.Hive && strings.HasPrefix(key, t.Format+".") {
			options[key] = value
		}
	}
	return options
}

// StoreOptions returns the options that say how to reach a store.
func StoreOptions(all option.Map) option.Map {
	options := maps.Clone(all)
	maps.DeleteFunc(options, func(key, _ string) bool { return !files.IsStoreOption(key) })
	return options
}

// StoreSettings returns the settings with which to reach the table's files.
func (t *Table) StoreSettings(c conf.Conf) conf.Conf {
	for key, value := range StoreOptions(t.Options) {
		c, _ = c.With(key, value) // One that is refused kept the table from being made.
	}
	return c
}

// Query is the text of a view, and everything else that decides its meaning.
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

// SetFormat gives the table a format, and the provider that the registry has for it.
func (t *Table) SetFormat(format string, providers connector.Registry) {
	t.Format = format
	t.provider = providers.Find(format)
}

// Provider returns the provider of the table's format, or nil.
func (t *Table) Provider() table.Provider { return t.provider }
