// Package conf holds a session's settings. A Conf is immutable, so a query keeps the settings that
// it began with. Each setting that the engine obeys is declared once, with Spark's default.
package conf

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"vonk/internal/engine/sparkerr"
)

// Conf is a set of settings. The zero value has none set.
type Conf struct{ values map[string]string }

// Entry describes a declared setting.
type Entry struct {
	Key     string
	Default string // as Spark reports it
	Doc     string
	check   func(string) error
}

var declared = map[string]Entry{}

// Lookup returns the declaration of a key.
func Lookup(key string) (Entry, bool) {
	entry, ok := declared[key]
	return entry, ok
}

// Declared returns every declared setting, sorted by key.
func Declared() []Entry {
	return slices.SortedFunc(maps.Values(declared), func(a, b Entry) int { return strings.Compare(a.Key, b.Key) })
}

// With returns c with key set, or an error if the value does not suit a declared setting.
func (c Conf) With(key, value string) (Conf, error) {
	if entry, ok := declared[key]; ok {
		if err := entry.check(value); err != nil {
			condition := "INVALID_CONF_VALUE.TYPE_MISMATCH"
			if strings.HasSuffix(key, ".timeZone") {
				condition = "INVALID_CONF_VALUE.TIME_ZONE"
			}
			return c, sparkerr.IllegalArgument.New(condition, "%s cannot be %q: %w.", key, value, err)
		}
	}
	values := c.Values()
	values[key] = value
	return Conf{values}, nil
}

// Without returns c with key unset.
func (c Conf) Without(key string) Conf {
	values := c.Values()
	delete(values, key)
	return Conf{values}
}

// Values returns a copy of the settings that are set.
func (c Conf) Values() map[string]string {
	values := make(map[string]string, len(c.values)+1)
	maps.Copy(values, c.values)
	return values
}

// Get returns the text of a key that is set, or else of its declared default.
func (c Conf) Get(key string) (string, bool) {
	if value, ok := c.values[key]; ok {
		return value, true
	}
	entry, ok := declared[key]
	return entry.Default, ok
}

// Setting is a declared setting whose value is a T.
type Setting[T any] struct {
	Key      string
	fallback T
	parse    func(string) (T, error)
}

// Declare declares a setting. Call it from a package-level var in the package that obeys it.
func Declare[T any](key, fallback string, parse func(string) (T, error), doc string) Setting[T] {
	value, err := parse(fallback)
	if _, twice := declared[key]; twice || err != nil {
		panic(fmt.Sprintf("conf: %s is declared twice, or with a bad default: %v", key, err))
	}
	declared[key] = Entry{Key: key, Default: fallback, Doc: doc, check: func(text string) error {
		_, err := parse(text)
		return err
	}}
	return Setting[T]{key, value, parse}
}

// In returns the setting's value in c.
func (s Setting[T]) In(c Conf) T {
	text, ok := c.values[s.Key]
	if !ok {
		return s.fallback
	}
	value, _ := s.parse(text) // With has checked it.
	return value
}

// IsSet reports whether the user chose the value. One left unset may be chosen for this machine.
func (s Setting[T]) IsSet(c Conf) bool {
	_, ok := c.values[s.Key]
	return ok
}
