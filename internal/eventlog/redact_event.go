package eventlog

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unsafe"

	"github.com/go-faster/jx"
)

// The JSON objects whose members are settings.
var settingsObjects = []string{
	"Spark Properties", "Hadoop Properties", "System Properties", "Metrics Properties", "Properties", "modifiedConfigs",
}

// The members that hold statements, plans, errors and data. The user's patterns apply to these alone, since one such as
// \d+ would also match the ids and names by which a log is read.
var proseMembers = []string{
	"description", "details", "physicalPlanDescription", "simpleString", "errorMessage", "error", "value", "columns",
	"Description", "Details", "Message", "Full Stack Trace", "Failure Reason", "Kill Reason", "Name", "Stage Name",
	"spark.job.description", "callSite.short", "callSite.long", "spark.rdd.scope", "sun.java.command",
}

// Event returns one line of a log with its secrets masked, which is the same slice if it has none.
// The line is not decoded, so events of any type and broken ones are masked too.
func (r *Redactor) Event(line []byte) []byte {
	if isRoutineTaskEvent(line) {
		return line
	}
	learned := r.learned
	line = r.maskStrings(line)
	if r.learned > learned { // A statement comes before the plan that shows which of its literals is a key.
		line = r.maskStrings(line)
	}
	return line
}

// isRoutineTaskEvent picks out the events that are most of a log, and hold only numbers and names.
func isRoutineTaskEvent(line []byte) bool {
	const reasonWithin = 200 // Spark writes the reason fourth, after three short fields
	rest, isTask := bytes.CutPrefix(line, []byte(`{"Event":"SparkListenerTask`))
	if !isTask {
		return false
	}
	head := rest[:min(len(rest), reasonWithin)]
	return bytes.HasPrefix(head, []byte(`Start"`)) || bytes.Contains(head, []byte(`"Task End Reason":{"Reason":"Success"}`))
}

// mayMask reports whether any rule could apply to some JSON.
func (r *Redactor) mayMask(json string) bool {
	if len(r.Settings) > 0 || len(r.Texts) > 0 {
		return true
	}
	return hasHint(json) || slices.ContainsFunc(r.known, func(secret string) bool {
		isEscaped := strings.ContainsAny(secret, "\"\\\n\r\t")
		return isEscaped || strings.Contains(json, secret)
	})
}

func (r *Redactor) maskStrings(line []byte) []byte {
	// A copy of each line would cost as much as the search. No part of this string outlives the call.
	json := unsafe.String(unsafe.SliceData(line), len(line))
	if !r.mayMask(json) {
		return line
	}
	if !strings.HasPrefix(strings.TrimSpace(json), "{") {
		text := strings.TrimRight(string(line), "\r\n")
		return append([]byte(r.Text(text)), line[len(text):]...)
	}
	var out jx.Writer
	var object, member string // those that the next string is in
	copied := 0
	for end := 0; ; {
		gap := strings.IndexByte(json[end:], '"')
		if gap < 0 {
			break
		}
		if brace := strings.LastIndexAny(json[end:end+gap], "{}"); brace >= 0 && json[end+brace] == '{' {
			object = member
		} else if brace >= 0 {
			object = ""
		}
		start := end + gap
		end = endOfString(json, start)
		quoted := json[start:end]
		isName := strings.HasPrefix(strings.TrimLeft(json[end:], " "), ":")
		if isName {
			member = strings.Trim(quoted, `"`)
		}
		if !r.mayMask(quoted) && (isName || !hasHint(member)) {
			continue
		}
		text := unquote(quoted)
		var masked string
		if isName {
			masked = mask(text, r.builtInSpans(text))
		} else {
			masked = r.maskMember(object, member, text)
		}
		if masked != text {
			out.RawStr(json[copied:start])
			out.StrEscape(masked)
			copied = end
		}
	}
	if copied == 0 {
		return line
	}
	return append(out.Buf, line[copied:]...)
}

func (r *Redactor) maskMember(object, member, text string) string {
	switch {
	case slices.Contains(proseMembers, member) || object == "metadata":
		return r.Text(text)
	case slices.Contains(idProperties, member):
		return text
	case slices.Contains(settingsObjects, object) || namesSecret(member):
		return r.Setting(member, text)
	}
	return mask(text, r.builtInSpans(text))
}

// idProperties tie a job to its query, and tell which engine wrote a log.
var idProperties = []string{
	"spark.sql.execution.id", "spark.sql.execution.root.id", "spark.app.id", "spark.vonk.version", "spark.vonk.run",
}

// endOfString returns the position after the quote that closes the one at start or, if none does, the line's end.
func endOfString(json string, start int) int {
	for end := start + 1; ; {
		quote := strings.IndexByte(json[end:], '"')
		if quote < 0 {
			return max(end, len(strings.TrimRight(json, "\r\n")))
		}
		before := json[:end+quote]
		end += quote + 1
		if backslashes := len(before) - len(strings.TrimRight(before, `\`)); backslashes%2 == 0 {
			return end
		}
	}
}

// unquote returns a copy of a JSON string's text. That of a broken string is all after its first quote.
func unquote(quoted string) string {
	text, err := jx.DecodeStr(quoted).Str()
	if err != nil {
		return strings.Clone(quoted[1:])
	}
	return text
}

// logRedactor masks a stored log, by the built-in rules and by the patterns in the log's own settings.
type logRedactor struct {
	Redactor
	hasSettings bool
}

func (r *logRedactor) Event(line []byte) []byte {
	if !r.hasSettings && isEventOf(line, "SparkListenerEnvironmentUpdate") && bytes.Contains(line, []byte(".redaction.")) {
		event, _ := new(Decoder).Decode(line) // A broken line has no settings.
		if environment, ok := event.(*Environment); ok {
			r.hasSettings = true
			r.Settings = patternsIn(environment.Spark, "spark.redaction.regex", "spark.sql.redaction.options.regex")
			r.Texts = patternsIn(environment.Spark, "spark.redaction.string.regex", "spark.sql.redaction.string.regex")
		}
	}
	return r.Redactor.Event(line)
}

// patternsIn leaves out a pattern that has masked itself, or that only Java can read. Its engine has applied it.
func patternsIn(settings map[string]string, keys ...string) (patterns []Pattern) {
	for _, key := range keys {
		if pattern, err := regexp.Compile(settings[key]); err == nil && settings[key] != "" && settings[key] != Redacted {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}
