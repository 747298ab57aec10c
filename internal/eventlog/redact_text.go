package eventlog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// span is a part of a text that is to be masked. The zero value masks nothing.
type span struct{ start, end int }

// Text returns a statement, a plan or an error with its secrets masked. Masking a text again changes nothing.
func (r *Redactor) Text(text string) string {
	spans := r.builtInSpans(text)
	for _, pattern := range r.Settings {
		searched := 0
		for _, match := range pattern.FindAllStringIndex(text, -1) {
			if match[0] >= searched && match[1] > match[0] {
				key := keyAround(text, match[1])
				value := valueOf(text, key)
				spans = append(spans, value)
				searched = max(key.end, value.end)
			}
		}
	}
	for _, pattern := range r.Texts {
		for _, match := range pattern.FindAllStringIndex(text, -1) {
			spans = append(spans, span{match[0], match[1]})
		}
	}
	for _, secret := range r.known {
		spans = append(spans, occurrences(text, secret)...)
	}
	return mask(text, spans)
}

func occurrences(text, part string) (spans []span) {
	for from := 0; ; {
		at := strings.Index(text[from:], part)
		if at < 0 {
			return spans
		}
		spans = append(spans, span{from + at, from + at + len(part)})
		from += at + len(part)
	}
}

func mask(text string, spans []span) string {
	spans = slices.DeleteFunc(spans, func(s span) bool { return s.start >= s.end })
	if len(spans) == 0 {
		return text
	}
	spans = append(spans, occurrences(text, Redacted)...) // A span that touches an earlier mask merges with it.
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	copied := 0
	for i, s := range spans {
		if i == 0 || s.start > copied {
			out.WriteString(text[copied:s.start])
			out.WriteString(Redacted)
		}
		copied = max(copied, s.end)
	}
	return out.String() + text[copied:]
}

func (r *Redactor) builtInSpans(text string) (spans []span) {
	ciphers := cipherCalls{text: text}
	for at, kind := nextHint(text, 0); at >= 0; at, kind = nextHint(text, at) {
		switch kind {
		case hintOfSecret, hintOfName:
			key := keyAround(text, at)
			at = key.end
			if name := text[key.start:key.end]; namesSecret(name) || (isSettingKey(name) && mentionsSecret(name)) {
				value := valueOf(text, key)
				if stored := variableValue(text, key); stored != (span{}) {
					value = stored
					r.remember(strings.Trim(text[value.start:value.end], `'"`)) // Plans have it without the variable's name.
				}
				spans = append(spans, value)
				at = max(at, value.end)
			}
		case hintOfURL:
			spans = append(spans, userOfURL(text, at))
		case hintOfCipher:
			key := ciphers.keyArgument(at)
			spans = append(spans, key)
			if key.end == len(text) {
				return spans
			}
			argument := text[key.start:key.end]
			for _, literal := range slices.Concat(keyLiterals(argument), ciphers.constantsBehind(argument)) {
				r.remember(literal)
			}
		}
	}
	return spans
}

// isSettingKey tells fs.s3a.secret.key from the column users.secret.
func isSettingKey(name string) bool { return strings.Count(name, ".") >= 2 }

// keyAround returns the whole dotted name around a position.
func keyAround(text string, at int) span {
	isKeyByte := func(c byte) bool { return isWordByte(c) || c == '.' || c == '-' }
	key := span{at, at}
	for key.start > 0 && isKeyByte(text[key.start-1]) {
		key.start--
	}
	for key.end < len(text) && isKeyByte(text[key.end]) && !strings.HasPrefix(text[key.end:], "->") {
		key.end++
	}
	return key
}

const quotedText = `'(?:\\.|''|[^'\\])*(?:'|$)|"(?:\\.|[^"\\])*(?:"|$)`

var (
	separator   = regexp.MustCompile(`^((?:\\?['"]\]?|\x60)?)\s*(,Some\(|=>|->|==?|:|,|)\s*`)
	quotedValue = regexp.MustCompile(`(?s)^(?:[rRxXbf]?(?:` + quotedText + `)|\{[^}]*\}|\\"[^"]*")`)
	typeName    = regexp.MustCompile(`^(?i:string|binary|(big|small|tiny)?int(eger)?|long|double|float|boolean|array|map|struct)\b`)

	// What comes before a key says what it is.
	afterCondition = regexp.MustCompile(`(?i)\b(where|and|or|on|when|not|having)\s+$`)
	afterSet       = regexp.MustCompile(`(?i)\bset\s+\x60?$`)
	afterSetter    = regexp.MustCompile(`(?i)(option|set|config|property|map)\(\s*['"]$`)
	afterPairs     = regexp.MustCompile(`(\w\(|\), )\($`)

	// A value without quotes ends where the next thing begins.
	endOfStatement = regexp.MustCompile(`[;\n]`)
	endOfSome      = regexp.MustCompile(`\)\)(\n|$)|\n`)
	endOfPair      = regexp.MustCompile(`\)(, \(|\)|$)|\n`)
	endOfListItem  = regexp.MustCompile(`, [\w.-]+(=| -> )|[\])](,|\s|$)|\n`)
	endOfParameter = regexp.MustCompile(`[,)\]]*([&\s'"\x60]|$)`)
	endOfWord      = regexp.MustCompile(`[,)\]]*([;\s'"\x60]|$)`)
)

// contextBytes is enough of what comes before a key to hold the word before it.
const contextBytes = 24

// valueOf returns the value that a text gives to a key, in any of these ways:
//
//	OPTIONS (password 'V', 'fs.s3a.secret.key' = "V")    SQL
//	SET password = V
//	[path=/a, password=V]    Map(password -> V)          Spark's plans
//	(password,Some(V))    List((password,V))
//	jdbc:x://host?password=V&a=b    ;password=V;a=b      URLs
//	.option("password", "V")    {"password": "V"}        code in a traceback
//	env["PASSWORD"] = "V"    {\"password\":\"V\"}
//	--password V    -Dpassword=V    Authorization: V     command lines and headers
//
// A comparison with a column, as in WHERE token = 'a', gives none.
func valueOf(text string, key span) span {
	name := text[key.start:key.end]
	before := text[max(0, key.start-contextBytes):key.start]
	match := separator.FindStringSubmatch(text[key.end:])
	if match[0] == "" {
		return span{}
	}
	start := key.end + len(match[0])
	rest := text[start:]
	isQuoted := match[1] != ""
	sign := match[2]
	isSpaced := len(match[0]) > len(match[1])+len(match[2])
	quoted := quotedValue.FindString(rest)
	isSet := afterSet.MatchString(before)
	isFlag := strings.HasPrefix(name, "--")

	var assigns bool
	switch sign {
	case "=":
		looksLikeSQL := isSpaced || strings.Contains(name, ".") // unlike the prose "failed on password=V"
		compares := (looksLikeSQL && afterCondition.MatchString(before)) || (isSpaced && quoted == "" && !isSet)
		assigns = isSettingKey(name) || !compares
	case ",Some(", "=>", "->":
		assigns = true
	case ":": // A schema has "token: string", and a parser's error "unexpected token: x".
		assigns = isQuoted || (isSpaced && !strings.EqualFold(name, "token") && !typeName.MatchString(rest))
	case ",":
		isPair := !isQuoted && !isSpaced && afterPairs.MatchString(before)
		assigns = isPair || (isQuoted && afterSetter.MatchString(before))
	case "":
		assigns = isSpaced && (quoted != "" || isFlag)
	}
	if !assigns || strings.HasPrefix(rest, Redacted) {
		return span{}
	}

	end := endOfWord
	switch {
	case sign == ",Some(":
		end = endOfSome
	case quoted != "":
		return unlessHarmless(text, span{start, start + len(quoted)})
	case sign == "," && !isQuoted:
		end = endOfPair
	case isSet || (sign == ":" && !isQuoted):
		end = endOfStatement
	case sign == "->" || strings.HasSuffix(before, "[") || strings.HasSuffix(before, ", "):
		end = endOfListItem
	case strings.HasSuffix(before, "?") || strings.HasSuffix(before, "&"):
		end = endOfParameter
	}
	if found := end.FindStringIndex(rest); found != nil {
		return unlessHarmless(text, span{start, start + found[0]})
	}
	return unlessHarmless(text, span{start, len(text)})
}

var (
	beforeVariable = regexp.MustCompile(`(?i)\b(declare|replace|var|variable)\s+$`)
	afterVariable  = regexp.MustCompile(`(?is)^\s*(?:\w+\s*)?(?:=|default)\s*(` + quotedText + `)`)
)

// variableValue returns the constant in DECLARE password STRING DEFAULT 'V', or in SET VARIABLE password = 'V'.
func variableValue(text string, name span) span {
	if !beforeVariable.MatchString(text[max(0, name.start-contextBytes):name.start]) {
		return span{}
	}
	match := afterVariable.FindStringSubmatchIndex(text[name.end:])
	if match == nil {
		return span{}
	}
	return span{name.end + match[2], name.end + match[3]}
}

func unlessHarmless(text string, value span) span {
	if slices.Contains(harmlessValues, strings.Trim(text[value.start:value.end], `'"`)) {
		return span{}
	}
	return value
}

var (
	// A password may hold a slash, as S3's keys do, or an @.
	userAndPassword = regexp.MustCompile(`^([^/\s:@'"]*:[^\s@'"]+(?:@[^/\s@'",]+)*)@`)
	hostAndPath     = regexp.MustCompile(`^[^/\s:@]*:\d+/`)
	// A web address may have a token for a user. That of Azure's storage has a container there.
	userAlone  = regexp.MustCompile(`^([^/\s:@'"]+)@`)
	oracleUser = regexp.MustCompile(`^([^/\s@]+/[^\s@]+)@`)
)

// userOfURL returns the credentials that follow a scheme, which ends at a position.
func userOfURL(text string, at int) span {
	scheme, rest := text[:at], text[at:min(len(text), at+longestUser)]
	var match []string
	switch {
	case hasSuffixFold(scheme, ":thin:"):
		match = oracleUser.FindStringSubmatch(rest)
	case !hostAndPath.MatchString(rest):
		match = userAndPassword.FindStringSubmatch(rest)
	}
	if match == nil && (hasSuffixFold(scheme, "http://") || hasSuffixFold(scheme, "https://")) {
		match = userAlone.FindStringSubmatch(rest)
	}
	if match == nil {
		return span{}
	}
	return span{at, at + len(match[1])}
}
