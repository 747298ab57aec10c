package session

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/table"
)

var globalDatabase = conf.Declare("spark.sql.globalTempDatabase", "global_temp", conf.Text,
	"The database in which global temporary views appear.")

// View is a query with a name.
type View struct {
	Name    string
	Comment string
	// Query is bound already if it came from a DataFrame. One from SQL is bound at each use, so that
	// it follows the tables and views under it.
	Query    ast.Relation
	Schema   *types.Type       // the view's columns
	Columns  []string          // the column of Query that gives each
	Database string            // in which Query's names are found
	Settings map[string]string // under which Query is bound
}

// Table returns the table of the catalog if the view is of a DataFrame that only reads it, and otherwise nil.
func (v *View) Table() *catalog.Table {
	if t := v.scannedTable(); t != nil {
		return t.definition
	}
	return nil
}

// Source returns a table and how it was asked for, if the view is of a DataFrame that only reads it. Otherwise the table is nil.
func (v *View) Source() (table.Table, table.Ref) {
	if t := v.scannedTable(); t != nil {
		return t, t.ref
	}
	return nil, table.Ref{}
}

func (v *View) scannedTable() *openTable {
	bound, ok := v.Query.(*ast.Resolved)
	if !ok {
		return nil
	}
	scan, ok := bound.Plan.(*plan.Scan)
	if !ok {
		return nil
	}
	t, _ := scan.Table.(*openTable)
	return t
}

// Views is a set of temporary views. It is safe for concurrent use.
type Views struct {
	mu    sync.Mutex
	views map[string]*View
}

// Get returns the view of a name, or nil.
func (v *Views) Get(name string) *View {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.views[strings.ToLower(name)]
}

// Put adds a view. Unless replace is set it returns false, and does nothing, if the name is taken.
func (v *Views) Put(view *View, replace bool) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	key := strings.ToLower(view.Name)
	if v.views == nil {
		v.views = map[string]*View{}
	} else if v.views[key] != nil && !replace {
		return false
	}
	v.views[key] = view
	return true
}

// Remove forgets a view.
func (v *Views) Remove(name string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	delete(v.views, strings.ToLower(name))
}

// Names returns the views' names, in lower case and in order.
func (v *Views) Names() []string { return slices.Sorted(maps.Keys(v.snapshot())) }

func (v *Views) snapshot() map[string]*View {
	v.mu.Lock()
	defer v.mu.Unlock()
	return maps.Clone(v.views)
}

// GlobalDatabase returns the database in which global temporary views appear.
func (s *Session) GlobalDatabase() string { return strings.ToLower(globalDatabase.In(s.Conf())) }

// FindView returns the temporary view that a name stands for and the set that holds it, or nils.
func (s *Session) FindView(name []string) (*View, *Views) {
	views := &s.TempViews
	if len(name) == 2 && strings.EqualFold(name[0], s.GlobalDatabase()) {
		views = &s.GlobalViews
		name = name[1:]
	}
	if view := views.Get(name[0]); view != nil && len(name) == 1 {
		return view, views
	}
	return nil, nil
}
