package command

import (
	"strings"

	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
)

// loadDefinition gives a table that owns its definition the columns and properties that it has now. Any writer may have changed them.
func (r runner) loadDefinition(t *catalog.Table) error {
	opened, err := r.Providers().Open(r.ctx, t.Ref(r.Conf()))
	if err != nil {
		return err
	}
	layout := opened.Layout()
	t.PartitionBy = layout.PartitionBy
	t.Properties = layout.Properties
	if t.Schema.Type == nil || !t.Schema.Equal(opened.Schema()) {
		t.Schema = catalog.Schema{Type: opened.Schema()}
	}
	return nil
}

// tableAtPath returns the table that a name such as delta.`/data/sales` stands for, without its definition, or else nil.
// Only a table that owns its definition can be written to by such a name.
func (r runner) tableAtPath(name []string) *catalog.Table {
	if len(name) != 2 || !strings.Contains(name[1], "/") {
		return nil
	}
	format, path := strings.ToLower(name[0]), name[1]
	t := &catalog.Table{ID: catalog.ID{Database: format, Name: path}, Kind: catalog.External, Location: path}
	t.SetFormat(format, r.Providers())
	if !t.OwnsDefinition() {
		return nil
	}
	return t
}

// refuseIfSelfDescribing refuses what vonk can do only to a table that the catalog defines.
func refuseIfSelfDescribing(t *catalog.Table, what string) error {
	if provider, ok := t.Provider().(table.SelfDescribing); ok {
		return sparkerr.Unsupported("%s a %s table", what, provider.Title())
	}
	return nil
}
