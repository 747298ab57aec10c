// Package redaction applies Spark's settings on what is secret, on top of the built-in rules of package eventlog.
package redaction

import (
	"context"
	"time"

	"vonk/internal/engine/conf"
	javaregex "vonk/internal/engine/java/regex"
	"vonk/internal/eventlog"
)

var (
	secretSettings = conf.Declare("spark.redaction.regex", "(?i)secret|password|token|access[.]?key", compile,
		"Masks the settings whose key or value matches, besides those that vonk itself recognizes as secrets.")
	secretOptions = conf.Declare("spark.sql.redaction.options.regex", "(?i)url", compile,
		"Masks the options and properties whose key or value matches, in SET, SHOW and DESCRIBE. If set, it applies to the log too.")
	secretText = conf.Declare("spark.redaction.string.regex", "", compile,
		"Masks what matches in the plans, statements and errors of the event log, and in explain.")
	secretSQLText = conf.Declare("spark.sql.redaction.string.regex", "", compile,
		"If set, it is used instead of spark.redaction.string.regex.")
)

// For returns the redactor of a log or a plan under some settings.
func For(c conf.Conf) *eventlog.Redactor {
	r := &eventlog.Redactor{}
	for _, setting := range []conf.Setting[pattern]{secretSettings, secretOptions} {
		if setting.IsSet(c) { // The built-in rules are far quicker, and find the secrets that the defaults are for.
			r.Settings = append(r.Settings, setting.In(c))
		}
	}
	switch {
	case secretSQLText.IsSet(c):
		r.Texts = append(r.Texts, secretSQLText.In(c))
	case secretText.IsSet(c):
		r.Texts = append(r.Texts, secretText.In(c))
	}
	return r
}

// Option returns the value of a setting, an option or a property as a command may show it.
func Option(c conf.Conf, key, value string) string {
	r := eventlog.Redactor{Settings: []eventlog.Pattern{secretSettings.In(c), secretOptions.In(c)}}
	return r.Setting(key, value)
}

// pattern is a regular expression in Java's dialect.
type pattern struct{ *javaregex.Regexp }

func compile(text string) (pattern, error) {
	compiled, err := javaregex.Compile(text)
	return pattern{compiled}, err
}

// searchTimeout keeps a pattern that backtracks without end from holding up the log, which all queries share.
const searchTimeout = time.Second

// FindAllStringIndex implements eventlog.Pattern. If the search times out, all of the text matches, and so is masked.
func (p pattern) FindAllStringIndex(text string, limit int) (matches [][]int) {
	ctx, cancel := context.WithTimeout(context.Background(), searchTimeout)
	defer cancel()
	matcher := p.Matcher(ctx)
	matcher.Reset(text)
	for len(matches) != limit && matcher.Find() {
		start, end := matcher.Bounds()
		matches = append(matches, []int{start, end})
	}
	if matcher.Err() != nil {
		return [][]int{{0, len(text)}}
	}
	return matches
}
