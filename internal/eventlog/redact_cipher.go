package eventlog

import (
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
)

// The key of aes_encrypt, aes_decrypt and try_aes_decrypt is their second argument, in all of these:
//
//	aes_encrypt(name, 'KEY')                          a statement, or code in a traceback
//	aes_encrypt(name, KEY, GCM, DEFAULT, , )#12       the name of the result, in which nothing is quoted
//	aesEncrypt(cast(name#1 as binary), 0x4B4559, GCM  a plan of Spark 4
//	aesEncrypt, cast(name#1 as binary), 0x4B4559, GCM a plan of Spark 3
var (
	cipherName  = regexp.MustCompile(`(?i)aes_?(en|de)crypt$`)
	callOpening = regexp.MustCompile(`^(\)?\s*\(|, )`)
	cipherMode  = regexp.MustCompile(`(?i), (GCM|ECB|CBC), `)
	namedKey    = regexp.MustCompile(`^(?i:key)\s*=>?\s*`)
	planColumn  = regexp.MustCompile(`\w+#\d+`)
	literals    = regexp.MustCompile(`\b0x[0-9A-Fa-f]+|` + quotedText)
)

const (
	// modeWithin is how far after the start of an unquoted key the mode is looked for. A key has at most 32 bytes.
	modeWithin = 128
	// shortestKey is that of AES-128.
	shortestKey = 16
	// maxRescans bounds the work on calls within calls, as a multiple of the text's length.
	maxRescans = 16
)

// cipherCalls finds the keys in one text.
type cipherCalls struct {
	text    string
	scanned int
	// followed has the columns whose definitions have been looked for.
	followed map[string]bool
}

// keyArgument returns the key of the call whose name ends at a position. Where it cannot tell the arguments apart, as
// in a truncated text, it returns all of them.
func (c *cipherCalls) keyArgument(at int) span {
	name := cipherName.FindString(c.text[max(0, at-contextBytes):at])
	opening := callOpening.FindString(c.text[at:])
	if name == "" || opening == "" || (opening == ", " && strings.Contains(name, "_")) {
		return span{}
	}
	start := at + len(opening)
	if c.scanned > maxRescans*len(c.text) {
		return span{start, len(c.text)}
	}
	arguments := splitArguments(c.text, start)
	last := arguments[len(arguments)-1]
	c.scanned += last.end - start
	for _, argument := range arguments {
		if label := namedKey.FindString(c.text[argument.start:argument.end]); label != "" {
			return span{argument.start + len(label), argument.end}
		}
	}
	if len(arguments) == 1 {
		if last.end == len(c.text) {
			return last
		}
		return span{}
	}
	key := arguments[1]
	// An unquoted key may itself hold commas, quotes and brackets. The mode after it is a surer sign of its end.
	if mode := cipherMode.FindStringIndex(c.text[key.start:min(len(c.text), key.start+modeWithin)]); mode != nil {
		key.end = key.start + mode[0]
	}
	return key
}

// splitArguments returns the arguments from a position up to the bracket that closes their list, or the text's end.
func splitArguments(text string, start int) (arguments []span) {
	add := func(end int) {
		trimmed := strings.TrimLeft(text[start:end], " \t\r\n")
		arguments = append(arguments, span{end - len(trimmed), end})
		start = end + 1
	}
	depth := 0
	var quote byte
	for i := start; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '"' || c == '`':
			if opensQuote(text[:i]) {
				quote = c
			}
		case c == '(' || c == '[':
			depth++
		case (c == ')' || c == ']') && depth > 0:
			depth--
		case c == ')':
			add(i)
			return arguments
		case c == ',' && depth == 0:
			add(i)
		}
	}
	add(len(text))
	return arguments
}

// opensQuote tells 'text', r'text' and X'00' from the apostrophe in a word.
func opensQuote(before string) bool {
	if last := len(before) - 1; strings.IndexByte("rRxXbf", before[last]) >= 0 {
		before = before[:last]
	}
	return !isWordByte(before[len(before)-1])
}

// keyLiterals returns the keys that an argument has as literals.
func keyLiterals(argument string) (keys []string) {
	for _, literal := range literals.FindAllString(argument, maxRemembered) {
		if digits, isHex := strings.CutPrefix(literal, "0x"); isHex {
			decoded, _ := hex.DecodeString(digits) // What precedes an odd digit is the key too.
			keys = append(keys, string(decoded))
		} else {
			keys = append(keys, strings.Trim(literal, `'"`))
		}
	}
	return slices.DeleteFunc(keys, func(key string) bool { return len(key) < shortestKey })
}

// constantsBehind returns the constants that a plan gives to the columns in a key's argument. A key that was added with
// withColumn, or in a CTE, stays separate from its call if a shuffle or a join is between them:
//
//	Project [aes_encrypt(name#1, cast(k#2 as binary), GCM ...
//	   Project [name#1, KEY AS k#2]
func (c *cipherCalls) constantsBehind(argument string) (keys []string) {
	for _, column := range planColumn.FindAllString(argument, maxRemembered) {
		if c.followed[column] || len(c.followed) >= maxRemembered {
			continue
		}
		if c.followed == nil {
			c.followed = map[string]bool{}
		}
		c.followed[column] = true
		definition := definitionOf(c.text, column)
		if planColumn.MatchString(definition) {
			keys = append(keys, c.constantsBehind(definition)...)
		} else if len(definition) >= shortestKey && definition != Redacted {
			keys = slices.Concat(keys, []string{definition}, keyLiterals(definition))
		}
	}
	return keys
}

// definitionOf returns the item of a projection that gives a column its value, or "".
func definitionOf(plan, column string) string {
	for _, alias := range occurrences(plan, " AS "+column) {
		if alias.end < len(plan) && isWordByte(plan[alias.end]) {
			continue // k#2 is also how k#21 begins.
		}
		before := plan[max(0, alias.start-modeWithin):alias.start]
		start := strings.LastIndex(before, " [") + len(" [")
		if comma := strings.LastIndex(before, ", "); comma >= start {
			start = comma + len(", ")
		}
		return before[min(start, len(before)):]
	}
	return ""
}
