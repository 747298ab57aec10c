package sqlparse

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	tokEnd    tokenKind = iota
	tokWord             // a keyword or a plain identifier
	tokQuoted           // an identifier in backticks
	tokString           // with its quotes, and its prefix if it is raw
	tokNumber           // with its suffix
	tokSymbol           // an operator, punctuation, or a character that SQL has no use for
	tokBroken           // a quote or comment that is never closed, up to the end of the text
)

// token is a piece of the text. Its key is what the parser matches: a word in upper case, a symbol
// as it is, and nothing for the other kinds.
type token struct {
	kind       tokenKind
	key        string
	start, end int
}

func (t token) isAny(keys ...string) bool { return slices.Contains(keys, t.key) }

// symbols are the operators of several characters, longest first. The shifts to the right are
// missing because >> also closes two types; the expression parser joins them.
var symbols = []string{"<=>", "<>", "<=", "<<", ">=", "!=", "!<", "!>", "==", "=>", "->", "||", "|>", "::"}

// lexer cuts text into tokens. It never fails: SET takes any text, so only the parser can object.
type lexer struct {
	text   string
	pos    int
	inHint bool
}

func tokenize(text string) []token {
	l := lexer{text: text}
	const bytesPerToken = 4 // a guess, which only saves growing the slice
	tokens := make([]token, 0, len(text)/bytesPerToken+2)
	for {
		t := l.next()
		tokens = append(tokens, t)
		if t.kind == tokEnd {
			return tokens
		}
	}
}

func (l *lexer) next() token {
	if !l.skipBlanks() {
		return l.emit(tokBroken, len(l.text)-l.pos)
	}
	rest := l.text[l.pos:]
	switch {
	case rest == "":
		return l.emit(tokEnd, 0)
	case rest[0] == '`':
		return l.quoted(tokQuoted, 0, false)
	case isQuote(rest[0]):
		return l.quoted(tokString, 0, true)
	case len(rest) > 1 && (rest[0] == 'r' || rest[0] == 'R') && isQuote(rest[1]):
		return l.quoted(tokString, 1, false)
	case strings.HasPrefix(rest, "/*+"):
		l.inHint = true
		return l.emit(tokSymbol, 3)
	case l.inHint && strings.HasPrefix(rest, "*/"):
		l.inHint = false
		return l.emit(tokSymbol, 2)
	}

	// The longer reading wins, so 1e3 is a number and 1e3x a name.
	word, number := wordLength(rest), numberLength(rest)
	if number > 0 && number >= word {
		return l.emit(tokNumber, number)
	}
	if word > 0 {
		return l.emit(tokWord, word)
	}
	for _, symbol := range symbols {
		if strings.HasPrefix(rest, symbol) {
			return l.emit(tokSymbol, len(symbol))
		}
	}
	_, size := utf8.DecodeRuneInString(rest)
	return l.emit(tokSymbol, size)
}

func (l *lexer) emit(kind tokenKind, length int) token {
	t := token{kind: kind, start: l.pos, end: l.pos + length}
	if kind == tokWord || kind == tokSymbol {
		t.key = strings.ToUpper(l.text[t.start:t.end])
	}
	l.pos = t.end
	return t
}

// skipBlanks skips white space and comments. It reports false at a comment that is never closed.
func (l *lexer) skipBlanks() bool {
	for l.pos < len(l.text) {
		rest := l.text[l.pos:]
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case unicode.IsSpace(r) || r == '\uFEFF':
			l.pos += size
		case strings.HasPrefix(rest, "--"):
			l.pos += lineCommentLength(rest)
		case strings.HasPrefix(rest, "/*") && !strings.HasPrefix(rest, "/*+"):
			length := blockCommentLength(rest)
			if length < 0 {
				return false
			}
			l.pos += length
		default:
			return true
		}
	}
	return true
}

// lineCommentLength measures a comment, which a backslash continues on the next line.
func lineCommentLength(s string) int {
	for i := 2; i < len(s); i++ {
		if s[i] == '\r' || (s[i] == '\n' && s[i-1] != '\\') {
			return i
		}
	}
	return len(s)
}

// blockCommentLength measures a comment and those inside it, or returns -1 if it has no end.
func blockCommentLength(s string) int {
	depth := 0
	for i := 0; i+1 < len(s); i++ {
		switch {
		case s[i:i+2] == "/*" && !strings.HasPrefix(s[i+2:], "+"):
			depth++
			i++
		case s[i:i+2] == "*/":
			depth--
			if depth == 0 {
				return i + 2
			}
			i++
		}
	}
	return -1
}

// quoted reads from the quote at offset open to the one that closes it. A doubled quote stands for itself,
// except in a raw string.
func (l *lexer) quoted(kind tokenKind, open int, backslashes bool) token {
	s := l.text[l.pos:]
	for i := open + 1; i < len(s); i++ {
		switch {
		case backslashes && s[i] == '\\':
			i++
		case s[i] != s[open]:
		case open == 0 && i+1 < len(s) && s[i+1] == s[open]:
			i++
		default:
			return l.emit(kind, i+1)
		}
	}
	return l.emit(tokBroken, len(s))
}

func isQuote(c byte) bool { return c == '\'' || c == '"' }
func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func wordLength(s string) int {
	for i, r := range s {
		if r != '_' && !unicode.IsLetter(r) && (r < '0' || r > '9') {
			return i
		}
	}
	return len(s)
}

func digitsEnd(s string, from int) int {
	for from < len(s) && isDigit(s[from]) {
		from++
	}
	return from
}

// numberLength measures the number that s begins with, if any. A fraction that runs into a name is not
// a number: t.1st is a column of t.
func numberLength(s string) int {
	integerEnd := digitsEnd(s, 0)
	end := integerEnd
	if integerEnd < len(s) && s[integerEnd] == '.' {
		end = digitsEnd(s, integerEnd+1)
	}
	if end == 0 || (integerEnd == 0 && end == 1) {
		return 0
	}
	if end < len(s) && (s[end] == 'e' || s[end] == 'E') {
		digits := end + 1
		if digits < len(s) && (s[digits] == '+' || s[digits] == '-') {
			digits++
		}
		if last := digitsEnd(s, digits); last > digits {
			end = last
		}
	}

	suffix := s[end : end+wordLength(s[end:])]
	switch strings.ToUpper(suffix) {
	case "", "D", "F", "BD":
		return end + len(suffix)
	case "L", "S", "Y":
		if end == integerEnd {
			return end + 1
		}
	}
	return integerEnd
}

// endsItem reports whether t can only follow a whole item of a list.
func endsItem(t token) bool { return endsStatement(t) || t.key == "," || t.key == ")" }

func endsStatement(t token) bool { return t.kind == tokEnd || t.key == ";" }

// touches reports whether nothing lies between two tokens.
func touches(first, second token) bool { return first.end == second.start }

func isName(t token) bool { return t.kind == tokWord || t.kind == tokQuoted }
