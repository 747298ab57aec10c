package analyze

import (
	"slices"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

// nameIndex finds the fields of a wide relation, once it has been searched often enough to pay.
type nameIndex struct {
	searches int
	byName   map[string][]field
}

// Indexing a relation costs as much as several searches of it, and each link of a chain of withColumn calls is searched
// only once or twice. BenchmarkChain measures that case.
const (
	minIndexedFields    = 32
	searchesBeforeIndex = 8
)

// maxQualifierParts is the length of catalog.database.table.
const maxQualifierParts = 3

// fieldsNamed returns the fields of r that have a name.
func (a *analyzer) fieldsNamed(r *relation, name string) []field {
	if len(r.fields) < minIndexedFields {
		return a.withName(r.fields, name)
	}
	index := a.indexes[r]
	if index == nil {
		index = &nameIndex{}
		a.indexes[r] = index
	}
	index.searches++
	if index.searches < searchesBeforeIndex {
		return a.withName(r.fields, name)
	}
	if index.byName == nil {
		index.byName = map[string][]field{}
		for _, f := range r.fields {
			index.byName[a.nameKey(f.Name)] = append(index.byName[a.nameKey(f.Name)], f)
		}
	}
	return index.byName[a.nameKey(name)]
}

func (a *analyzer) withName(fields []field, name string) []field {
	var found []field
	for _, f := range fields {
		if a.sameName(f.Name, name) {
			found = append(found, f)
		}
	}
	return found
}

// qualifies reports whether a prefix such as db.t names the relation that a field came from.
func (a *analyzer) qualifies(prefix []string, f field) bool {
	return len(prefix) <= len(f.qualifier) && slices.EqualFunc(prefix, f.qualifier[len(f.qualifier)-len(prefix):], a.sameName)
}

// match is the column that the start of a name stands for.
type match struct {
	field
	name   string   // as it was written
	nested []string // the rest of the name
}

// search resolves a name among candidates, reading as much of it as possible as a qualifier.
func (a *analyzer) search(parts []string, candidates func(name string) []field) (match, bool) {
	for split := min(len(parts)-1, maxQualifierParts); split >= 0; split-- {
		var found []field
		for _, f := range candidates(parts[split]) {
			isSameColumn := func(other field) bool { return other.origin() == f.origin() }
			if a.qualifies(parts[:split], f) && !slices.ContainsFunc(found, isSameColumn) {
				found = append(found, f)
			}
		}
		if len(found) > 1 {
			options := lists.Map(found, func(f field) string { return quote(f.path()...) })
			slices.Sort(options)
			failWith(sparkerr.AmbiguousReference, map[string]string{"name": quote(parts...), "referenceNames": bracket(options)},
				"Reference %s is ambiguous: it could be any of %s.", quote(parts...), bracket(options))
		}
		if len(found) == 1 {
			return match{found[0], parts[split], parts[split+1:]}, true
		}
	}
	return match{}, false
}

// findAmong resolves a name among some fields.
func (a *analyzer) findAmong(parts []string, fields []field) (match, bool) {
	return a.search(parts, func(name string) []field { return a.withName(fields, name) })
}

// findIn resolves a name among the columns of a relation, and then among its hidden ones.
func (a *analyzer) findIn(parts []string, r *relation) (match, bool) {
	if m, ok := a.findVisible(parts, r); ok {
		return m, true
	}
	return a.findHidden(parts, r)
}

// findVisible resolves a name among the columns of some relations.
func (a *analyzer) findVisible(parts []string, relations ...*relation) (match, bool) {
	return a.search(parts, func(name string) (found []field) {
		for _, r := range relations {
			found = append(found, a.fieldsNamed(r, name)...)
		}
		return found
	})
}

// findHidden resolves a name among the hidden columns of some relations.
func (a *analyzer) findHidden(parts []string, relations ...*relation) (match, bool) {
	return a.search(parts, func(name string) (found []field) {
		for _, r := range relations {
			found = append(found, a.withName(r.hidden, name)...)
		}
		return found
	})
}

// column returns the value that a DataFrame method means by a column's name.
func (a *analyzer) column(r *relation, name string) value {
	return a.binder("a column name", r).scalar(ast.NewColumn(must(ast.SplitName(name))...))
}

func (f field) path() []string { return append(slices.Clip(f.qualifier), f.Name) }

// offers reports whether a column is among the fields of r, visible or hidden.
func (r *relation) offers(id plan.ColumnID) bool {
	return indexOf(r.fields, id) >= 0 || indexOf(r.hidden, id) >= 0
}

func indexOf(fields []field, id plan.ColumnID) int {
	return slices.IndexFunc(fields, func(f field) bool { return f.ID == id })
}

// fieldIndex returns the position of a struct's field.
func (a *analyzer) fieldIndex(t *types.Type, name string) int {
	matches := func(f types.Field) bool { return a.sameName(f.Name, name) }
	at := slices.IndexFunc(t.Fields, matches)
	if at < 0 {
		names := strings.Join(lists.Map(t.Fields, func(f types.Field) string { return quote(f.Name) }), ", ")
		params := map[string]string{"fieldName": quote(name), "fields": names}
		failWith("FIELD_NOT_FOUND", params, "No such struct field %s. The fields are %s.", quote(name), names)
	}
	if slices.ContainsFunc(t.Fields[at+1:], matches) {
		fail("AMBIGUOUS_REFERENCE_TO_FIELDS", "The field %s is ambiguous: the struct has more than one field of that name.", quote(name))
	}
	return at
}

func (a *analyzer) requireUnique(names []string) {
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if seen[a.nameKey(name)] {
			fail("COLUMN_ALREADY_EXISTS", "The column %s already exists. Choose another name, or rename the existing column.", quote(name))
		}
		seen[a.nameKey(name)] = true
	}
}
