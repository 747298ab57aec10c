package files

import (
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/sparkerr"
)

// CheckTypes refuses the first column that holds one of the kinds.
func CheckTypes(format string, schema *types.Type, refused ...types.Kind) error {
	for _, field := range schema.Fields {
		for _, kind := range refused {
			if field.Type.Contains(kind) {
				return sparkerr.Analysis.New("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
					"The %s data source does not support the column `%s`, of type %q. Cast it or leave it out.",
					format, field.Name, field.Type.SQL())
			}
		}
	}
	return nil
}

// FieldIndex returns the position of the named field, or -1. It obeys spark.sql.caseSensitive.
func FieldIndex(fields []types.Field, name string, c conf.Conf) int {
	caseSensitive := conf.CaseSensitive.In(c)
	for i, field := range fields {
		if field.Name == name || (!caseSensitive && strings.EqualFold(field.Name, name)) {
			return i
		}
	}
	return -1
}

// CheckDistinctNames refuses two fields with the same name.
func CheckDistinctNames(fields []types.Field, c conf.Conf) error {
	caseSensitive := conf.CaseSensitive.In(c)
	seen := make(map[string]bool, len(fields))
	for _, field := range fields {
		name := field.Name
		if !caseSensitive {
			name = strings.ToLower(name)
		}
		if seen[name] {
			return sparkerr.Analysis.New("COLUMN_ALREADY_EXISTS", "The column `%s` already exists. Rename one of the two.", name)
		}
		seen[name] = true
	}
	return nil
}

// checkNestedNames refuses a struct, at any depth, that has two fields with the same name.
func checkNestedNames(t *types.Type, c conf.Conf) error {
	for _, child := range t.Children() {
		if err := checkNestedNames(child, c); err != nil {
			return err
		}
	}
	if len(t.Fields) < 2 {
		return nil
	}
	return CheckDistinctNames(t.Fields, c)
}
