package eventlog

import (
	"slices"
	"strings"
)

// Redacted is what Spark writes in place of a secret.
const Redacted = "*********(redacted)"

// Pattern is a compiled regular expression of the user's. A *regexp.Regexp is one.
type Pattern interface {
	FindAllStringIndex(text string, limit int) [][]int
}

// Redactor masks secrets: in settings (here), in statements, plans and errors (redact_text.go), and so in whole events
// (redact_event.go). A secret that it has once recognised it also masks where nothing marks it as one.
//
// The zero value follows the built-in rules alone. A Redactor is not safe for concurrent use.
type Redactor struct {
	// Settings match the keys or values of settings and options that are secret, as spark.redaction.regex does.
	Settings []Pattern
	// Texts match the secret parts of plans and other texts, as spark.redaction.string.regex does.
	Texts []Pattern

	known   []string // the oldest first
	learned int      // how many have been added to known
}

// A boolean, and the origin of a class path entry, reveal nothing whatever their key.
var harmlessValues = []string{"", "true", "false", "System Classpath", "Added By User", Redacted}

// Redact hides a setting's value if the key or the value looks secret by the built-in rules.
func Redact(key, value string) string { return new(Redactor).Setting(key, value) }

// RedactText hides what the built-in rules find in a statement, a plan or an error.
func RedactText(text string) string { return new(Redactor).Text(text) }

// Setting returns the value of a setting or an option, or Redacted if its key or the value itself looks secret.
func (r *Redactor) Setting(key, value string) string {
	if slices.Contains(harmlessValues, value) {
		return value
	}
	if namesSecret(key) {
		r.remember(value)
		return Redacted
	}
	looksSecret := func(text string) bool { return mentionsSecret(text) || matchesAny(r.Settings, text) }
	if looksSecret(key) || looksSecret(value) || r.Text(value) != value {
		return Redacted
	}
	return value
}

func matchesAny(patterns []Pattern, text string) bool {
	return slices.ContainsFunc(patterns, func(p Pattern) bool { return len(p.FindAllStringIndex(text, 1)) > 0 })
}

const (
	// A shorter secret would be found by chance in ordinary text.
	shortestRemembered = 8
	// Every later event is searched for each secret that is remembered.
	maxRemembered = 32
)

func (r *Redactor) remember(secret string) {
	isPath := strings.HasPrefix(secret, "/") // It says where the secret is kept.
	if len(secret) < shortestRemembered || isPath || slices.Contains(r.known, secret) {
		return
	}
	if len(r.known) == maxRemembered { // A server keeps meeting new ones, and the latest is the one that its next events repeat.
		r.known = slices.Delete(r.known, 0, 1)
	}
	r.known = append(r.known, secret)
	r.learned++
}
