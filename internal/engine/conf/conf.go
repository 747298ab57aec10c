// Package conf holds a session's settings. A Conf is immutable, so a query keeps the settings that
// it began with.
//
// It is also the registry that keeps a key from being accepted and ignored. Each setting that the engine obeys is declared
// once, with Spark's default. The folder recorded lists all the keys that Spark, Delta and the stores' connectors define,
// and the folder classes says of each undeclared one whether it is obeyed elsewhere, harmless or refused. With, CheckUse and
// CheckOptions do the refusing.
package conf

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Conf is a set of settings. The zero value has none set.
type Conf struct {
	values         map[string]string
	javaProperties map[string]string
}

// Entry describes a declared setting.
type Entry struct {
	Key     string
	Default string // as Spark reports it
	Doc     string // if the default is not what the engine uses, it has a sentence that begins "Unset, "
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

// With returns c with key set, or an error if the value does not suit the setting or vonk refuses it.
func (c Conf) With(key, value string) (Conf, error) {
	if err := check(key, value); err != nil {
		return c, err
	}
	c.values = c.Values()
	c.values[key] = value
	return c, nil
}

// Without returns c with key unset.
func (c Conf) Without(key string) Conf {
	c.values = c.Values()
	delete(c.values, key)
	return c
}

// zoneProperty is the JVM's time zone, which is that of every session that sets none.
const zoneProperty = "user.timezone"

// WithJavaProperties returns c with the system properties that Spark's driver would have.
func (c Conf) WithJavaProperties(properties map[string]string) (Conf, error) {
	if zone, ok := properties[zoneProperty]; ok {
		if _, err := Zone(zone); err != nil {
			return c, invalidValue("-D"+zoneProperty, zone, err)
		}
	}
	c.javaProperties = properties
	return c, nil
}

// Values returns a copy of the settings that are set.
func (c Conf) Values() map[string]string {
	values := make(map[string]string, len(c.values)+1)
	maps.Copy(values, c.values)
	return values
}

// Chosen returns the value that the user gave a key, under that name or under one that stands in for it.
func (c Conf) Chosen(key string) (string, bool) {
	if value, ok := c.values[key]; ok {
		return value, true
	}
	if key == TimeZone.Key {
		zone, ok := c.javaProperties[zoneProperty]
		return zone, ok
	}
	for _, standIn := range settingRegistry().defined[key].standIns {
		if value, ok := c.Chosen(standIn); ok {
			return value, true
		}
	}
	return "", false
}

// Get returns the chosen value of a key, or else its default.
func (c Conf) Get(key string) (string, bool) {
	if value, ok := c.Chosen(key); ok {
		return value, true
	}
	if entry, ok := declared[key]; ok {
		return entry.Default, true
	}
	return sparkDefault(key)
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
	declared[key] = Entry{
		Key:     key,
		Default: fallback,
		Doc:     doc,
		check: func(text string) error {
			_, err := parse(text)
			return err
		},
	}
	return Setting[T]{key, value, parse}
}

// In returns the setting's value in c.
func (s Setting[T]) In(c Conf) T {
	text, ok := c.Chosen(s.Key)
	if !ok {
		return s.fallback
	}
	value, _ := s.parse(text) // With has checked it.
	return value
}

// IsSet reports whether the user chose the value. One left unset may be chosen for this machine.
func (s Setting[T]) IsSet(c Conf) bool {
	_, ok := c.Chosen(s.Key)
	return ok
}
