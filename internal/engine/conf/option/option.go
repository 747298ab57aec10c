// Package option parses the options of readers, writers, tables and functions such as from_json.
//
// A Parser keeps the first error, so a caller reads all of its options and then checks once:
//
//	o := option.NewParser(given, c)
//	header := o.Bool("header", false)
//	size := option.Parse(o, conf.Size, defaultBlockSize, "parquet.block.size")
//	if err := o.Err(); err != nil {
package option

import (
	"errors"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/sparkerr"
)

// Map holds options as the user gave them. Their names ignore letter case.
type Map map[string]string

// Get returns the first of the named options that is set.
func (m Map) Get(names ...string) (string, bool) {
	for _, name := range names {
		for key, value := range m {
			if strings.EqualFold(key, name) {
				return value, true
			}
		}
	}
	return "", false
}

// Has reports whether any of the named options is set.
func (m Map) Has(names ...string) bool {
	_, ok := m.Get(names...)
	return ok
}

// Text returns an option as it was given, or the fallback.
func (m Map) Text(name, fallback string) string {
	if text, ok := m.Get(name); ok {
		return text
	}
	return fallback
}

// Parser turns options into typed values, and keeps the first error. It is not safe for concurrent parsing.
type Parser struct {
	Map
	// Conf has the settings that give many options their defaults.
	Conf conf.Conf
	// Condition is the error condition of a value that does not parse. NewParser sets it to INVALID_OPTIONS.
	Condition string

	err error
}

// NewParser returns a parser of the given options.
func NewParser(given Map, c conf.Conf) *Parser {
	return &Parser{Map: given, Conf: c, Condition: "INVALID_OPTIONS"}
}

// Parse returns the value of the first of the named options that is set. If none is set, or its value is not valid,
// it returns the fallback. An error from parse that has a Spark condition is kept as it is.
func Parse[T any](p *Parser, parse func(string) (T, error), fallback T, names ...string) T {
	for _, name := range names {
		text, ok := p.Get(name)
		if !ok {
			continue
		}
		value, err := parse(text)
		if err == nil {
			return value
		}
		if _, hasCondition := errors.AsType[*sparkerr.Error](err); !hasCondition {
			err = sparkerr.IllegalArgument.New(p.Condition, "The option %s cannot be %q: %w.", name, text, err)
		}
		p.Fail(err)
		break
	}
	return fallback
}

// Bool returns an option that is true or false.
func (p *Parser) Bool(name string, fallback bool) bool { return Parse(p, conf.Bool, fallback, name) }

// Fail records an error, unless it is nil or there is one already.
func (p *Parser) Fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

// Err returns the first error.
func (p *Parser) Err() error { return p.err }
