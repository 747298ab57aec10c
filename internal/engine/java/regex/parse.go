package regex

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

type flags uint8

// The flags that a pattern can set, as with (?i).
const (
	ignoreCase flags = 1 << iota
	unixLines
	multiline
	dotAll
	unicodeCase
	comments
	unicodeClasses
)

// flagLetters gives the flags that each letter sets.
var flagLetters = map[rune]flags{
	'i': ignoreCase, 'd': unixLines, 'm': multiline, 's': dotAll, 'u': unicodeCase, 'x': comments, 'U': unicodeClasses | unicodeCase,
}

const (
	unbounded  = math.MaxInt32
	maxNesting = 1000 // bounds the recursion of the parser and of the compiler
)

type kind uint8

const (
	sequence kind = iota
	choice
	oneOf
	repeat
	capture
	assertion
	backReference
	lookAhead
	lookBehind
	atomic
)

type greed uint8

const (
	greedy greed = iota
	lazy
	possessive
)

// node is a part of a parsed pattern.
type node struct {
	kind     kind
	parts    []*node
	class    class // oneOf
	min, max int   // repeat
	greed    greed
	group    int  // capture, backReference
	test     rune // assertion: the letter of its escape, or ^ or $
	negated  bool // lookAhead, lookBehind
	flags    flags
}

// SyntaxError says what is wrong with a pattern, or which of its features is not supported.
type SyntaxError struct {
	Problem     string
	Index       int
	Unsupported bool
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%s near index %d", e.Problem, e.Index) }

// parser descends recursively, and leaves by a panic with a *SyntaxError that Compile recovers.
type parser struct {
	text       []rune
	at, depth  int
	flags      flags
	groups     int
	names      map[string]int
	references bool
}

const end rune = -1

func (p *parser) fail(format string, args ...any) {
	panic(&SyntaxError{Problem: fmt.Sprintf(format, args...), Index: p.at})
}

func (p *parser) refuse(format string, args ...any) {
	panic(&SyntaxError{Problem: fmt.Sprintf(format, args...), Index: p.at, Unsupported: true})
}

// unquote rewrites what stands between \Q and \E as escapes.
func unquote(pattern string) []rune {
	var out []rune
	text := []rune(pattern)
	quoting := false
	for i := 0; i < len(text); i++ {
		escape := text[i] == '\\' && i+1 < len(text)
		switch {
		case escape && ((quoting && text[i+1] == 'E') || (!quoting && text[i+1] == 'Q')):
			quoting = !quoting
			i++
		case quoting:
			out = append(out, []rune(fmt.Sprintf(`\x{%x}`, text[i]))...)
		case escape:
			out = append(out, '\\', text[i+1])
			i++
		default:
			out = append(out, text[i])
		}
	}
	return out
}

func (p *parser) raw() rune {
	if p.at >= len(p.text) {
		return end
	}
	return p.text[p.at]
}

// peek returns the next character that is not part of a comment.
func (p *parser) peek() rune {
	for inComment := false; p.flags&comments != 0 && p.raw() != end; p.at++ {
		r := p.raw()
		inComment = r == '#' || (inComment && r != '\n' && r != '\r')
		if !inComment && r != ' ' && (r < '\t' || r > '\r') {
			break
		}
	}
	return p.raw()
}

func (p *parser) next() rune {
	r := p.peek()
	p.at++
	return r
}

func (p *parser) take(r rune) bool {
	if p.peek() != r {
		return false
	}
	p.at++
	return true
}

// until returns the text before a closing character, and moves past that.
func (p *parser) until(closing rune) string {
	rest := p.text[min(p.at, len(p.text)):]
	length := slices.Index(rest, closing)
	if length < 0 {
		p.fail("a %c is missing", closing)
	}
	p.at += length + 1
	return string(rest[:length])
}

func (p *parser) descend() func() {
	p.depth++
	if p.depth > maxNesting {
		p.refuse("more than %d levels of brackets", maxNesting)
	}
	return func() { p.depth-- }
}

func (p *parser) alternatives() *node {
	defer p.descend()()
	all := &node{kind: choice}
	for more := true; more; more = p.take('|') {
		one := &node{kind: sequence}
		for r := p.peek(); r != end && r != '|' && r != ')'; r = p.peek() {
			if atom := p.atom(); atom != nil {
				one.parts = append(one.parts, p.quantified(atom))
			}
		}
		if len(one.parts) == 1 {
			one = one.parts[0]
		}
		all.parts = append(all.parts, one)
	}

	switch {
	case len(all.parts) == 1:
		return all.parts[0]
	case slices.ContainsFunc(all.parts, func(n *node) bool { return n.kind != oneOf }):
		return all
	}
	var classes []class
	for _, part := range all.parts {
		classes = append(classes, part.class)
	}
	return &node{kind: oneOf, class: union(classes...)}
}

func (p *parser) quantified(atom *node) *node {
	n := &node{kind: repeat, parts: []*node{atom}, max: unbounded}
	switch {
	case p.take('?'):
		n.max = 1
	case p.take('*'):
	case p.take('+'):
		n.min = 1
	case p.take('{'):
		n.min = p.count()
		if !p.take(',') {
			n.max = n.min
		} else if p.peek() != '}' {
			n.max = p.count()
		}
		if !p.take('}') || n.max < n.min {
			p.fail("illegal repetition")
		}
	default:
		return atom
	}

	if atom.test == 'R' {
		// Repeated, \R never gives back the second half of \r\n.
		n.parts[0] = &node{kind: atomic, parts: []*node{atom}}
	}
	if p.take('?') {
		n.greed = lazy
	} else if p.take('+') {
		n.greed = possessive
	}
	return n
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func (p *parser) count() int {
	var digits []rune
	for isDigit(p.peek()) {
		digits = append(digits, p.next())
	}
	n, err := strconv.ParseInt(string(digits), 10, 32)
	if err != nil {
		p.fail("illegal repetition")
	}
	return int(n)
}

// textAnchors gives the escape that ^ and $ stand for outside multiline mode.
var textAnchors = map[rune]rune{'^': 'A', '$': 'Z'}

// atom returns nil for a group that only sets flags.
func (p *parser) atom() *node {
	switch r := p.next(); r {
	case '(':
		return p.group()
	case '[':
		return &node{kind: oneOf, class: p.bracket()}
	case '.':
		if p.flags&dotAll != 0 {
			return &node{kind: oneOf, class: class{}.negated()}
		}
		if p.flags&unixLines != 0 {
			return &node{kind: oneOf, class: ranges("\n\n").negated()}
		}
		return &node{kind: oneOf, class: ranges("\n\n\r\r\u0085\u0085\u2028\u2029").negated()}
	case '^', '$':
		if p.flags&multiline == 0 {
			r = textAnchors[r]
		}
		return &node{kind: assertion, test: r, flags: p.flags}
	case '\\':
		return p.escape()
	case '{':
		// Java takes it as a count of nothing.
		p.at--
		return &node{kind: sequence}
	case '*', '+', '?':
		p.fail("dangling %c", r)
		return nil
	default:
		return &node{kind: oneOf, class: p.cased(r, r)}
	}
}

func (p *parser) cased(lo, hi rune) class {
	if p.flags&ignoreCase == 0 {
		return class{{lo, hi}}
	}
	return class{{lo, hi}}.folded(p.flags&unicodeCase != 0)
}

func (p *parser) group() *node {
	n := &node{kind: capture}
	outer := p.flags
	switch {
	case !p.take('?'):
	case p.take('='):
		n.kind = lookAhead
	case p.take('!'):
		n.kind, n.negated = lookAhead, true
	case p.take('>'):
		n.kind = atomic
	case !p.take('<'):
		p.setFlags()
		if p.take(')') {
			return nil
		}
		n.kind = sequence
		if !p.take(':') {
			p.fail("unknown inline modifier")
		}
	case p.take('='):
		n.kind = lookBehind
	case p.take('!'):
		n.kind, n.negated = lookBehind, true
	default:
		name := p.until('>')
		if name == "" || isDigit(rune(name[0])) || strings.ContainsFunc(name, ranges("azAZ09").negated().has) || p.names[name] != 0 {
			p.fail("the group name %q must be unique, start with a letter, and have only letters and digits", name)
		}
		p.names[name] = p.groups + 1
	}

	if n.kind == capture {
		p.groups++
		n.group = p.groups
	}
	n.parts = []*node{p.alternatives()}
	if !p.take(')') {
		p.fail("unclosed group")
	}
	p.flags = outer
	if n.kind == sequence {
		return n.parts[0]
	}
	return n
}

func (p *parser) setFlags() {
	for on := true; ; p.at++ {
		flag, isFlag := flagLetters[p.peek()]
		if !isFlag && on && p.peek() == '-' {
			on = false
			continue
		}
		if !isFlag {
			return
		}
		p.flags &^= flag
		if on {
			p.flags |= flag
		}
	}
}

func (p *parser) escape() *node {
	switch r := p.raw(); {
	case r > '0' && r <= '9':
		group := int(r - '0')
		for p.at++; isDigit(p.raw()) && group*10+int(p.raw()-'0') <= p.groups; p.at++ {
			group = group*10 + int(p.raw()-'0')
		}
		p.references = true
		return &node{kind: backReference, group: group, flags: p.flags}
	case r == 'k':
		group := 0
		p.at++
		if p.take('<') {
			group = p.names[p.until('>')]
		}
		p.references = true
		if group == 0 {
			p.fail(`\k needs the <name> of an earlier group`)
		}
		return &node{kind: backReference, group: group, flags: p.flags}
	case strings.ContainsRune("AbBGZz", r):
		p.at++
		return &node{kind: assertion, test: r, flags: p.flags}
	case r == 'R':
		p.at++
		pair := &node{kind: sequence, parts: []*node{{kind: oneOf, class: ranges("\r\r")}, {kind: oneOf, class: ranges("\n\n")}}}
		return &node{kind: choice, test: r, parts: []*node{pair, {kind: oneOf, class: p.classEscape('v')}}}
	}
	c, _ := p.escapedClass()
	return &node{kind: oneOf, class: c}
}

// escapedClass reads what follows a backslash. It also returns the character, if it is one, or end.
func (p *parser) escapedClass() (class, rune) {
	r := p.raw()
	p.at++
	if c := p.classEscape(unicode.ToLower(r)); c != nil {
		if unicode.IsUpper(r) {
			c = c.negated()
		}
		return c, end
	}
	r = p.escapedRune(r)
	return p.cased(r, r), r
}

func (p *parser) classEscape(letter rune) class {
	switch letter {
	case 'd':
		return property("Digit", p.flags)
	case 's':
		return property("Space", p.flags)
	case 'w':
		return property("Word", p.flags)
	case 'h':
		return ranges("  \t\t\u00a0\u00a0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000")
	case 'v':
		return ranges("\n\r\u0085\u0085\u2028\u2029")
	case 'p':
		name := string(p.next())
		if name == "{" {
			name = p.until('}')
		}
		c := property(name, p.flags)
		if c == nil {
			p.fail("unknown character property {%s}", name)
		}
		return c
	}
	return nil
}

func (p *parser) escapedRune(r rune) rune {
	if i := strings.IndexRune("aefnrt", r); i >= 0 {
		return rune("\a\x1b\f\n\r\t"[i])
	}
	switch {
	case r == '0':
		if first := p.raw(); first > '3' {
			return p.digits(8, 1, 2)
		}
		return p.digits(8, 1, 3)
	case r == 'x' && p.take('{'):
		r = p.digits(16, 1, 7)
		if !p.take('}') || r > unicode.MaxRune {
			p.fail("illegal hexadecimal escape")
		}
	case r == 'x':
		return p.digits(16, 2, 2)
	case r == 'u':
		return p.codeUnits()
	case r == 'c' && p.raw() != end:
		return p.next() ^ 64
	case r == 'X' || r == 'N':
		p.refuse(`\%c`, r)
	case r == end || (r < 0x80 && (unicode.IsLetter(r) || isDigit(r))):
		p.fail("illegal escape")
	}
	return r
}

// codeUnits reads the digits of \u, and of a second \u if the two are a surrogate pair.
func (p *parser) codeUnits() rune {
	r := p.digits(16, 4, 4)
	after := p.at
	if r>>10 == 0xd800>>10 && p.take('\\') {
		if p.take('u') {
			if low := p.digits(16, 4, 4); low>>10 == 0xdc00>>10 {
				return 0x10000 + r&0x3ff<<10 + low&0x3ff
			}
		}
		p.at = after
	}
	return r
}

func (p *parser) digits(base, least, most int) rune {
	var value rune
	for count := range most {
		digit, err := strconv.ParseUint(string(p.raw()), base, 8)
		if err != nil && count < least {
			p.fail("illegal escape")
		}
		if err != nil {
			break
		}
		value, p.at = value*rune(base)+rune(digit), p.at+1
	}
	return value
}

// bracket reads a class after its [. The order of precedence is union, &&, and then ^.
func (p *parser) bracket() class {
	defer p.descend()()
	negated := p.raw() == '^'
	if negated {
		p.at++
	}
	all := class{}.negated()
	var members []class
	for first := true; ; first = false {
		r := p.next()
		closes := r == ']' && !first
		switch {
		case r == end:
			p.fail("unclosed character class")
		case r == '[':
			members = append(members, p.bracket())
		case closes || (r == '&' && p.take('&')):
			if members != nil {
				all = all.intersect(union(members...))
				members = nil
			}
		default:
			members = append(members, p.member(r))
		}
		if closes && negated {
			return all.negated()
		}
		if closes {
			return all
		}
	}
}

// member reads a character, a range or an escaped class that begins with lo.
func (p *parser) member(lo rune) class {
	if lo == '\\' {
		var c class
		if c, lo = p.escapedClass(); lo == end {
			return c
		}
	}
	if p.peek() != '-' || p.at+1 == len(p.text) || p.text[p.at+1] == ']' || p.text[p.at+1] == '[' {
		return p.cased(lo, lo)
	}
	p.at++
	hi := p.next()
	if hi == '\\' {
		_, hi = p.escapedClass()
	}
	if hi < lo {
		p.fail("illegal character range")
	}
	return p.cased(lo, hi)
}
