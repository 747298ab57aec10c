package analyze

import (
	"cmp"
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

// named returns the fields of r that have a name.
func (a *analyzer) named(r *relation, name string) []field {
	const wide, often = 32, 8
	if len(r.fields) < wide {
		return a.among(r.fields, name)
	}
	index := a.indexes[r]
	if index == nil {
		index = &nameIndex{}
		a.indexes[r] = index
	}
	index.searches++
	if index.searches < often {
		return a.among(r.fields, name)
	}
	if index.byName == nil {
		index.byName = map[string][]field{}
		for _, f := range r.fields {
			index.byName[a.key(f.Name)] = append(index.byName[a.key(f.Name)], f)
		}
	}
	return index.byName[a.key(name)]
}

func (a *analyzer) among(fields []field, name string) []field {
	var found []field
	for _, f := range fields {
		if a.same(f.Name, name) {
			found = append(found, f)
		}
	}
	return found
}

// qualifies reports whether a prefix such as db.t names the relation that a field came from.
func (a *analyzer) qualifies(prefix []string, f field) bool {
	return len(prefix) <= len(f.qualifier) && slices.EqualFunc(prefix, f.qualifier[len(f.qualifier)-len(prefix):], a.same)
}

// match is the column that the start of a name stands for.
type match struct {
	field
	name   string   // as it was written
	nested []string // the rest of the name
}

// search resolves a name among candidates, reading as much of it as possible as a qualifier.
func (a *analyzer) search(parts []string, candidates func(name string) []field) (match, bool) {
	for split := min(len(parts)-1, 3); split >= 0; split-- {
		var found []field
		for _, f := range candidates(parts[split]) {
			if a.qualifies(parts[:split], f) && !slices.ContainsFunc(found, func(other field) bool { return other.origin() == f.origin() }) {
				found = append(found, f)
			}
		}
		if len(found) > 1 {
			options := lists.Map(found, func(f field) string { return quote(f.path()...) })
			slices.Sort(options)
			failWith(sparkerr.AmbiguousReference, map[string]string{"name": quote(parts...), "referenceNames": bracket(options)},
				"The name %s is ambiguous: it could be %s.", quote(parts...), bracket(options))
		}
		if len(found) == 1 {
			return match{found[0], parts[split], parts[split+1:]}, true
		}
	}
	return match{}, false
}

// visible resolves a name among the columns of some relations.
func (a *analyzer) visible(parts []string, relations ...*relation) (match, bool) {
	return a.search(parts, func(name string) (found []field) {
		for _, r := range relations {
			found = append(found, a.named(r, name)...)
		}
		return found
	})
}

// concealed resolves a name among the hidden columns of some relations.
func (a *analyzer) concealed(parts []string, relations ...*relation) (match, bool) {
	return a.search(parts, func(name string) (found []field) {
		for _, r := range relations {
			found = append(found, a.among(r.hidden, name)...)
		}
		return found
	})
}

// column returns the value that a DataFrame method means by a column's name.
func (a *analyzer) column(r *relation, name string) value {
	return a.binder("a column name", r).scalar(ast.NewColumn(must(ast.SplitName(name))...))
}

func (f field) path() []string { return append(slices.Clip(f.qualifier), f.Name) }

func (r *relation) offers(id plan.ColumnID) bool {
	return indexOf(r.fields, id) >= 0 || indexOf(r.hidden, id) >= 0
}

func indexOf(fields []field, id plan.ColumnID) int {
	return slices.IndexFunc(fields, func(f field) bool { return f.ID == id })
}

// unresolved fails for a name that is none of the fields, and suggests the nearest.
func unresolved(parts []string, fields []field) {
	name := quote(parts...)
	if len(fields) == 0 {
		failWith("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION", map[string]string{"objectName": name}, "There is no column named %s.", name)
	}
	type suggestion struct {
		name     string
		distance int
	}
	oneRelation := !slices.ContainsFunc(fields, func(f field) bool { return !slices.Equal(f.qualifier, fields[0].qualifier) })
	nearest := lists.Map(fields, func(f field) suggestion {
		path := f.path()
		if oneRelation && len(parts) == 1 {
			path = path[len(path)-1:]
		}
		path = path[max(0, len(path)-max(2, len(parts))):]
		return suggestion{quote(path...), editDistance(name, quote(path...))}
	})
	slices.SortStableFunc(nearest, func(x, y suggestion) int { return cmp.Compare(x.distance, y.distance) })
	proposal := strings.Join(lists.Map(nearest[:min(5, len(nearest))], func(s suggestion) string { return s.name }), ", ")
	failWith("UNRESOLVED_COLUMN.WITH_SUGGESTION", map[string]string{"objectName": name, "proposal": proposal},
		"There is no column named %s. Did you mean one of these? [%s]", name, proposal)
}

// editDistance compares the starts of two names.
func editDistance(x, y string) int {
	const longest = 256
	x, y = x[:min(len(x), longest)], y[:min(len(y), longest)]
	row := make([]int, len(y)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(x) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(y) {
			if x[i] != y[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(y)]
}

// failWith is fail for the errors whose parameters scripts read.
func failWith(condition string, params map[string]string, format string, args ...any) {
	err := sparkerr.Analysis.New(condition, format, args...).(*sparkerr.Error) //nolint:errorlint // New returns nothing else
	err.Params = params
	check(err)
}

// quote spells a name in a message.
func quote(parts ...string) string {
	return strings.Join(lists.Map(parts, func(part string) string { return "`" + strings.ReplaceAll(part, "`", "``") + "`" }), ".")
}

func bracket(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

func listFields(fields []field) string {
	return bracket(lists.Map(fields, func(f field) string { return quote(f.Name) }))
}

// fieldIndex returns the position of a struct's field.
func (a *analyzer) fieldIndex(t *types.Type, name string) int {
	matches := func(f types.Field) bool { return a.same(f.Name, name) }
	at := slices.IndexFunc(t.Fields, matches)
	if at < 0 {
		names := strings.Join(lists.Map(t.Fields, func(f types.Field) string { return quote(f.Name) }), ", ")
		failWith("FIELD_NOT_FOUND", map[string]string{"fieldName": quote(name), "fields": names}, "The struct has no field %s, only %s.", quote(name), names)
	}
	if slices.ContainsFunc(t.Fields[at+1:], matches) {
		fail("AMBIGUOUS_REFERENCE_TO_FIELDS", "The struct has more than one field named %s.", quote(name))
	}
	return at
}
