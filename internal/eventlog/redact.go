package eventlog

import "regexp"

// Redacted is what Spark writes in place of a secret.
const Redacted = "*********(redacted)"

var secret = regexp.MustCompile(`(?i)secret|passw(or)?d|token|credential|(access|account|api|private|encryption)[._-]?key|://[^/\s:@]+:[^/\s@]+@|[?&]sig=|\bsas\b`)

// A switch, and the origin of a class path entry, give nothing away whatever their key.
var harmless = regexp.MustCompile(`^(true|false|System Classpath|Added By User)$`)

// Redact hides a setting's value if the key or the value looks secret. Spark does the same as it writes a log, but not
// for settings changed in a session, and old versions know fewer patterns.
func Redact(key, value string) string {
	if !harmless.MatchString(value) && secret.MatchString(key) || secret.MatchString(value) {
		return Redacted
	}
	return value
}

var (
	storeSetting = regexp.MustCompile(`(\bfs\.[\w.-]+['"\x60]?(?:\s*=\s*|\s+))('(?:\\.|[^'])*'|"(?:\\.|[^"])*"|[^\s;,)]+)`)
	urlUser      = regexp.MustCompile(`(://)[^/\s:@]+:[^\s@]+(@)`)
	urlSignature = regexp.MustCompile(`([?&]sig=)[\w%+/=]+`)
)

// RedactText hides the credentials of object stores in a text such as a SQL statement.
func RedactText(text string) string {
	text = storeSetting.ReplaceAllStringFunc(text, func(setting string) string {
		parts := storeSetting.FindStringSubmatch(setting)
		return parts[1] + Redact(parts[1], parts[2])
	})
	return urlSignature.ReplaceAllString(urlUser.ReplaceAllString(text, "${1}"+Redacted+"${2}"), "${1}"+Redacted)
}
