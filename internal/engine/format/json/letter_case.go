package json

import (
	"maps"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/types"
)

// Spark infers a type for each record, and merges those one after another. Two types that differ only by the
// letter case of their names merge into the first; otherwise id and ID stay two fields, which no table can have.
// A survey needs only one shape for all records, so it goes Spark's slower way only after it has met such names.

// needsOrder reports whether the order of the records decides the type of a shape that was found from all at once.
func (f *Format) needsOrder(sh *shape) bool {
	return !conf.CaseSensitive.In(f.options.Conf) && sh.hasNamesThatDifferByCase()
}

func (sh *shape) hasNamesThatDifferByCase() bool {
	if sh.elem != nil {
		return sh.elem.hasNamesThatDifferByCase()
	}
	seen := make(map[string]bool, len(sh.fields))
	for name, field := range sh.fields {
		if seen[strings.ToLower(name)] || field.hasNamesThatDifferByCase() {
			return true
		}
		seen[strings.ToLower(name)] = true
	}
	return false
}

// observeInOrder is observe, as Spark goes about it.
func (f *Format) observeInOrder(s *scanner, sh *shape) {
	own := &shape{}
	switch s.peek() {
	case '[':
		own.become(array)
		for more := s.enter(']'); more; more = s.more(']') {
			f.observeInOrder(s, own.elem)
		}
	case '{':
		own.become(object)
		for more := s.enter('}'); more; more = s.more('}') {
			f.observeInOrder(s, own.field(s.name()))
		}
	default:
		f.observe(s, own)
	}
	sh.merge(own, true)
}

func (sh *shape) sortedNames() []string { return slices.Sorted(maps.Keys(sh.fields)) }

// resembles reports whether two shapes have the same names but for letter case, and types that widen into each other.
func (sh *shape) resembles(other *shape) bool {
	switch {
	case sh.isEmpty() || other.isEmpty():
		return true
	case sh.elem != nil && other.elem != nil:
		return sh.elem.resembles(other.elem)
	case sh.fields != nil && other.fields != nil:
		return slices.EqualFunc(sh.sortedNames(), other.sortedNames(), func(a, b string) bool {
			return strings.EqualFold(a, b) && sh.fields[a].resembles(other.fields[b])
		})
	case sh.scalar == nil || other.scalar == nil:
		return false
	}
	a, b := sh.scalar, other.scalar
	return a.Equal(b) || (a.IsNumeric() && b.IsNumeric()) || (a.Kind >= types.KindTimestamp && b.Kind >= types.KindTimestamp)
}
