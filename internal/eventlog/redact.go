package eventlog

import "regexp"

// Redacted is what Spark writes in place of a secret.
const Redacted = "*********(redacted)"

var secret = regexp.MustCompile(`(?i)secret|passw(or)?d|token|credential|(access|account|api|private)[._-]?key|://[^/\s:@]+:[^/\s@]+@|[?&]sig=|\bsas\b`)

// Redact hides a setting's value if the key or the value looks secret. Spark does the same as it writes a log, but not
// for settings changed in a session, and old versions know fewer patterns.
func Redact(key, value string) string {
	if secret.MatchString(key) || secret.MatchString(value) {
		return Redacted
	}
	return value
}
