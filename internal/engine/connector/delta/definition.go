package delta

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/sparkerr"
)

// planTarget returns a snapshot without files that has the protocol, metadata and domains which the write leaves.
// They are the base's own if they do not change.
func (s *sink) planTarget(base *snapshot) (*snapshot, error) {
	target := &snapshot{tableLog: base.tableLog, protocol: base.protocol, metadata: base.metadata, domains: base.domains}
	var err error
	switch {
	case base.version < 0, s.replacesColumns && s.definition.Replace:
		err = s.define(target)
	case s.replacesColumns:
		err = target.setColumns(base, withoutDeltaMetadata(s.spec.Schema).AsNullable(), s.spec.PartitionBy)
	default:
		err = s.mergeColumns(target, base)
	}
	if err != nil {
		return nil, err
	}
	if err := target.interpret(); err != nil || target.metadata == base.metadata {
		return target, err
	}
	if !s.dataChange {
		return nil, sparkerr.Analysis.New("DELTA_DATA_CHANGE_FALSE",
			"A write with dataChange=false only moves rows, so it cannot create a table or change its columns.")
	}
	if base.mapping() != noMapping {
		return nil, sparkerr.Unsupported("changing the columns of a Delta table with columnMapping")
	}
	return target, target.checkIndexedColumns()
}

// loadModel reads the table that CREATE TABLE ... LIKE names.
func (s *sink) loadModel(ctx context.Context) (err error) {
	like := s.definition.Like
	if like == nil {
		return nil
	}
	if s.model, err = loadSnapshot(ctx, like.Paths[0], nil, like.Conf); err != nil {
		return err
	}
	return s.model.checkWritable() // The new table would have the same rules, such as generated columns.
}

// define gives the target a new ID and the write's whole definition. The target keeps the features that it had.
func (s *sink) define(target *snapshot) error {
	properties, err := s.newProperties()
	if err != nil {
		return err
	}
	schema := withoutDeltaMetadata(s.spec.Schema).AsNullable()
	if s.model != nil {
		schema = withoutDeltaMetadata(s.model.schema)
	}
	for _, name := range s.definition.NotNull {
		schema.Fields[fieldNamed(schema, name)].Nullable = false
	}

	features := slices.Concat(featuresOfTypes(schema), featuresOfDefinition(schema, properties))
	target.protocol = protocolWith(target.protocol, features)
	maps.DeleteFunc(properties, func(name, _ string) bool { return isProtocolProperty(name) })
	if len(target.clusteringColumns()) > 0 {
		target.domains = maps.Clone(target.domains)
		target.domains[clusteringDomain] = &domain{Name: clusteringDomain, Configuration: `{"clusteringColumns":[]}`}
	}

	m := metadata{ID: uuid.NewString(), Description: s.definition.Comment, Configuration: properties, Created: time.Now().UnixMilli()}
	m.Format.Provider = "parquet"
	m.Format.Options = map[string]string{}
	target.metadata, err = m.withColumns(schema, s.spec.PartitionBy)
	return err
}

// mergeColumns checks that the rows fit the table's columns. With mergeSchema it adds those that are missing.
func (s *sink) mergeColumns(target, base *snapshot) error {
	schema, err := evolve(base.schema, s.spec.Schema, "")
	if err != nil {
		return err
	}
	if !s.mergeSchema && !schema.Equal(base.schema) {
		return sparkerr.Analysis.New("DELTA_METADATA_MISMATCH",
			"A schema mismatch was detected: the data, %s, has columns that the table, %s, does not have. "+
				"To add them, set the option mergeSchema.", s.spec.Schema, base.schema)
	}
	keys := base.metadata.PartitionBy
	if len(s.spec.PartitionBy) > 0 && !slices.EqualFunc(keys, s.spec.PartitionBy, strings.EqualFold) {
		return sparkerr.Analysis.New("DELTA_METADATA_MISMATCH",
			"The table is partitioned by %v, not %v. To change that, overwrite it with the option overwriteSchema.",
			keys, s.spec.PartitionBy)
	}
	for _, field := range schema.Fields {
		if _, hasDefault := metadataOf(field)["CURRENT_DEFAULT"]; hasDefault && fieldNamed(s.spec.Schema, field.Name) < 0 {
			return sparkerr.Unsupported("filling in the default of the Delta column `%s`", field.Name)
		}
	}
	if schema.Equal(base.schema) {
		return nil
	}
	return target.setColumns(base, schema, keys)
}

// setColumns gives the snapshot these columns, unless its base already has exactly those. The rest of its metadata stays.
func (s *snapshot) setColumns(base *snapshot, schema *types.Type, keys []string) (err error) {
	if schema.JSON() == withoutDeltaMetadata(base.schema).JSON() && slices.EqualFunc(keys, base.metadata.PartitionBy, strings.EqualFold) {
		return nil
	}
	s.protocol = protocolWith(s.protocol, featuresOfTypes(schema))
	s.metadata, err = s.metadata.withColumns(schema, keys)
	return err
}

func (m metadata) withColumns(schema *types.Type, keys []string) (_ *metadata, err error) {
	mapFields(schema, func(f types.Field) types.Field {
		if strings.ContainsAny(f.Name, " ,;{}()\n\t=") {
			err = sparkerr.Analysis.New("DELTA_INVALID_CHARACTERS_IN_COLUMN_NAMES",
				"The column `%s` has one of the characters \" ,;{}()\\n\\t=\", which a Delta table does not allow. Rename it.", f.Name)
		}
		return f
	})
	m.Schema = schema.JSON()
	m.PartitionBy = []string{}
	if m.Configuration == nil {
		m.Configuration = map[string]string{} // The protocol does not allow null.
	}
	for _, name := range keys {
		at := fieldNamed(schema, name)
		if at < 0 {
			return nil, sparkerr.Analysis.New("DELTA_PARTITION_COLUMN_NOT_FOUND",
				"Partition column `%s` not found in schema %s.", name, schema)
		}
		if schema.Fields[at].Type.Kind == types.KindNull {
			return nil, sparkerr.Analysis.New("DELTA_INVALID_PARTITION_COLUMN_TYPE", "The partition column `%s` is VOID. Cast it.", name)
		}
		m.PartitionBy = append(m.PartitionBy, schema.Fields[at].Name)
	}
	return &m, err
}
