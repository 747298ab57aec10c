package session

import (
	"strings"

	"vonk/internal/engine/catalog"
	"vonk/internal/engine/sparkerr"
)

// TableID completes the name of a table or lasting view, which need not exist.
func (s *Session) TableID(name []string) (catalog.ID, error) { return tableID(name, s.Database()) }

func tableID(name []string, current string) (catalog.ID, error) {
	last := len(name) - 1
	database, err := databaseName(name[:last], current)
	return catalog.ID{Database: database, Name: strings.ToLower(name[last])}, err
}

// DatabaseName returns the database of a name, which need not exist; of no name, the current one.
func (s *Session) DatabaseName(name []string) (string, error) {
	return databaseName(name, s.Database())
}

func databaseName(name []string, current string) (string, error) {
	if len(name) > 0 && strings.EqualFold(name[0], catalog.Name) {
		name = name[1:]
	}
	switch len(name) {
	case 0:
		return current, nil
	case 1:
		return strings.ToLower(name[0]), nil
	}
	return "", sparkerr.Analysis.New("REQUIRES_SINGLE_PART_NAMESPACE",
		"`%s` is no database: the name of one has a single part, and %s is the only catalog.", strings.Join(name, "`.`"), catalog.Name)
}
