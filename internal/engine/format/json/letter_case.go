package json

import (
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/json"
)

// Spark infers a type for each record, and merges those one after another. Two types that differ only by the
// letter case of their names merge into the first; otherwise id and ID stay two fields, which no table can have.
// Inference needs only one shape for all records, so it takes Spark's slower way only after it has met such names.

// needsOrder reports whether the order of the records decides the type of a shape that was found from all at once.
func (f *Format) needsOrder(sh *shape) bool {
	return !conf.CaseSensitive.In(f.Options.Conf) && sh.hasNamesThatDifferByCase()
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

// observeInOrder is observe done Spark's way: it finds the value's own shape, and then merges that.
func (f *Format) observeInOrder(s *scanner, sh *shape) {
	own := &shape{}
	switch s.Peek() {
	case '[':
		own.addContainer(json.Array)
		for more := s.Enter(']'); more; more = s.Next(']') {
			f.observeInOrder(s, own.elem)
		}
	case '{':
		own.addContainer(json.Object)
		for more := s.Enter('}'); more; more = s.Next('}') {
			f.observeInOrder(s, own.field(s.Name()))
		}
	default:
		f.observe(s, own)
	}
	sh.merge(own, true)
}

// resembles reports whether two shapes have the same names apart from letter case, and types that widen into each other.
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
	return a.Equal(b) || (a.IsNumeric() && b.IsNumeric()) || (a.IsTimestamp() && b.IsTimestamp())
}
