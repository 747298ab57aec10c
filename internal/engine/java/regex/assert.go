package regex

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// holds reports whether an assertion is true at a position.
func (m *Matcher) holds(in *instruction, at int) bool {
	done := m.text[:at]
	rest := m.text[at:]
	unix := in.flags&unixLines != 0
	switch in.test {
	case 'A':
		return at == 0
	case 'G':
		return at == m.previous
	case 'z':
		return rest == ""
	case 'b', 'B':
		left := at > 0 && isWord(m.text, before(m.text, at), in.flags)
		return left != (rest != "" && isWord(m.text, at, in.flags)) == (in.test == 'b')
	}

	if !unix && strings.HasPrefix(rest, "\n") && strings.HasSuffix(done, "\r") {
		return false
	}
	switch in.test {
	case '^':
		return rest != "" && (at == 0 || lineBreak(m.text[before(m.text, at):at], unix) > 0)
	case '$':
		return rest == "" || lineBreak(rest, unix) > 0
	}
	return lineBreak(rest, unix) == len(rest)
}

// lineBreak returns the length of the line terminator that s begins with, or 0.
func lineBreak(s string, unix bool) int {
	switch r, size := utf8.DecodeRuneInString(s); {
	case r == '\n':
		return 1
	case unix:
	case strings.HasPrefix(s, "\r\n"):
		return 2
	case r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029':
		return size
	}
	return 0
}

var unicodeWord = sync.OnceValue(func() class { return unicodeProperty("word") })

// isWord reports whether \b takes the character at a position for part of a word. As in Java 17,
// letters and digits of every script are, and so are the marks on them.
func isWord(text string, at int, f flags) bool {
	if b := text[at]; b < utf8.RuneSelf {
		return b|0x20-'a' < 26 || b-'0' < 10 || b == '_'
	}
	r, _ := utf8.DecodeRuneInString(text[at:])
	if f&unicodeClasses != 0 {
		return unicodeWord().has(r)
	}
	for unicode.Is(unicode.Mn, r) && at > 0 {
		at = before(text, at)
		r, _ = utf8.DecodeRuneInString(text[at:])
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r)
}

// reference matches what a group has matched.
func (m *Matcher) reference(in *instruction, at int) (int, bool) {
	if in.slot > 2*m.groups || m.saved[in.slot] < 0 {
		return 0, false
	}
	wanted := m.Group(in.slot / 2)
	if in.flags&ignoreCase == 0 {
		return at + len(wanted), strings.HasPrefix(m.text[at:], wanted)
	}
	for _, x := range wanted {
		y, size := utf8.DecodeRuneInString(m.text[at:])
		folds := in.flags&unicodeCase != 0 || max(x, y) < utf8.RuneSelf
		isEqual := x == y || (folds && unicode.ToLower(unicode.ToUpper(x)) == unicode.ToLower(unicode.ToUpper(y)))
		if size == 0 || !isEqual {
			return 0, false
		}
		at += size
	}
	return at, true
}
