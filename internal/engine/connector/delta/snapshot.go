package delta

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/sparkerr"
)

// snapshot is a table at one version.
type snapshot struct {
	*tableLog
	version int64 // -1 before the first commit

	protocol   *protocol
	metadata   *metadata
	live       map[string]*dataFile // by key
	tombstones map[string]*dataFile // the removed files, by key
	txns       map[string]*txn
	domains    map[string]*domain

	schema *types.Type // with the metadata that the log gives its fields
	keys   []types.Field
}

func newSnapshot(l *tableLog) *snapshot {
	return &snapshot{
		tableLog:   l,
		version:    -1,
		live:       map[string]*dataFile{},
		tombstones: map[string]*dataFile{},
		txns:       map[string]*txn{},
		domains:    map[string]*domain{},
	}
}

func (s *snapshot) apply(a action) {
	switch {
	case a.Add != nil:
		s.live[a.Add.key()] = a.Add
		delete(s.tombstones, a.Add.key())
	case a.Remove != nil:
		s.tombstones[a.Remove.key()] = a.Remove
		delete(s.live, a.Remove.key())
	case a.Protocol != nil:
		s.protocol = a.Protocol
	case a.Metadata != nil:
		s.metadata = a.Metadata
	case a.Txn != nil:
		s.txns[a.Txn.App] = a.Txn
	case a.Domain != nil && a.Domain.Removed:
		delete(s.domains, a.Domain.Name)
	case a.Domain != nil:
		s.domains[a.Domain.Name] = a.Domain
	}
}

// advance applies the actions of the next commit.
func (s *snapshot) advance(commit []action) {
	for _, a := range commit {
		s.apply(a)
	}
	s.version++
}

// interpret checks that the table can be read, and parses its columns.
func (s *snapshot) interpret() (err error) {
	if s.protocol == nil || s.metadata == nil {
		return s.damaged("has no protocol or no metadata")
	}
	if err := s.checkReadable(); err != nil {
		return err
	}
	s.schema, err = types.ParseJSON(s.metadata.Schema)
	if err != nil || s.schema.Kind != types.KindStruct {
		return s.damaged("has a schema that cannot be read")
	}
	s.keys = nil
	for _, name := range s.metadata.PartitionBy {
		col := files.FieldIndex(s.schema.Fields, name, s.conf)
		if col < 0 {
			return s.damaged("is partitioned by `" + name + "`, which is not a column")
		}
		s.keys = append(s.keys, s.schema.Fields[col])
	}
	return nil
}

func (s *snapshot) damaged(what string) error {
	return sparkerr.Spark.New("DELTA_STATE_RECOVER_ERROR", "The log of %s, at version %d, %s.", s.name(), s.version, what)
}

// transaction returns an application's last write, or nil if the table has no record of one or the record has expired.
func (s *snapshot) transaction(app string) *txn {
	t := s.txns[app]
	if t == nil || time.Since(time.UnixMilli(t.Updated)) > propertyOr(s, transactionRetention, parseDuration, forever) {
		return nil
	}
	return t
}

func (s *snapshot) property(name string) string {
	if s.metadata == nil {
		return ""
	}
	value, _ := option.Map(s.metadata.Configuration).Get(name)
	return value
}

// oldestFirst returns files from the oldest to the newest, which is the same order for every reader.
func oldestFirst(byKey map[string]*dataFile) []*dataFile {
	return slices.SortedFunc(maps.Values(byKey), func(a, b *dataFile) int {
		return cmp.Or(cmp.Compare(orZero(a.Modified), orZero(b.Modified)), cmp.Compare(a.Path, b.Path))
	})
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

// partitionOf returns the values of a file's partition columns.
func (s *snapshot) partitionOf(f *dataFile, names []string) (values []any, err error) {
	values = make([]any, len(s.keys))
	for i, key := range s.keys {
		text := orZero(f.Partition[names[i]])
		// In a log, as opposed to a folder's name, no string but the empty one stands for NULL.
		if key.Type.Kind == types.KindString && text != "" {
			values[i] = text
		} else if values[i], err = files.ParsePartitionValue(text, key, s.zone()); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// partitionRow returns the values that partitionOf gave as a batch of one row.
func (s *snapshot) partitionRow(values []any) *vector.Batch {
	row := &vector.Batch{Len: 1}
	for i, value := range values {
		row.Cols = append(row.Cols, vector.FromValues(s.keys[i].Type, value))
	}
	return row
}

func (s *snapshot) keyNames() (names []string) {
	for _, key := range s.keys {
		names = append(names, s.storedName(key))
	}
	return names
}
