// Package regex matches regular expressions in the dialect of java.util.regex, on UTF-8.
//
// It backtracks, as Java does, since back references, look-around and the order in which
// alternatives are tried all show in results. What makes it fast is that a repeated class is one
// instruction with a tight loop, and that every choice knows the bytes with which each of its branches can
// continue. So for most patterns nothing is ever pushed to be tried later.
//
// Compile parses a pattern into a tree of nodes, emits a program of instructions, and analyzes it. A Matcher runs the
// program. For (\d+)px|auto:
//
//	0 fork to 6   pushes nothing: a digit can only continue at 1, and an "a" only at 6
//	1 save 2      the start of group 1
//	2 run \d      never gives a digit back, since "p" is not one
//	3 save 3      the end of group 1
//	4 text "px"
//	5 jump to 7
//	6 text "auto"
//	7 match
package regex

import (
	"unicode"
	"unicode/utf8"
)

// maxProgram bounds the instructions of a pattern, in which a counted group is written out.
const maxProgram = 1 << 17

type op uint8

const (
	opText      op = iota // text
	opRun                 // min to max characters of set
	opFork                // go on at the next instruction, or else at to; lazy swaps the two
	opJump                // to
	opSave                // the position, in slot
	opClose               // a group, whose start waits in slot to
	opIfEmpty             // jump to to if slot holds the position
	opAssert              // test
	opReference           // the group of slot
	opAhead               // these three run the next instructions up to opMatch, and go on at to
	opBehind
	opAtomic
	opMatch
)

type instruction struct {
	op       op
	greed    greed
	negated  bool
	flags    flags
	test     rune
	to, slot int
	min, max int
	text     string
	set      *charSet

	// next and other are the starts of the next instruction, and of the one at to.
	next, other starts
}

// charSet is a class made ready for matching.
type charSet struct {
	ascii [256]bool // false from 128 on
	class class
	wide  bool // it has characters beyond ASCII
}

func newCharSet(c class) *charSet {
	set := &charSet{class: c, wide: len(c) > 0 && c[len(c)-1].hi >= utf8.RuneSelf}
	for r := range rune(utf8.RuneSelf) {
		set.ascii[r] = c.has(r)
	}
	return set
}

// Regexp is a compiled pattern. Goroutines may share it.
type Regexp struct {
	program []instruction
	slots   int // two a group, and then what loops need
	groups  int
	names   map[string]int

	references bool
	sets       map[*node]*charSet // while compiling
	search
}

// Compile parses a pattern. Its error is a *SyntaxError.
func Compile(pattern string) (re *Regexp, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *SyntaxError:
			re, err = nil, cause
		default:
			panic(cause)
		}
	}()
	p := &parser{text: unquote(pattern), names: map[string]int{}}
	tree := p.alternatives()
	if p.peek() != end {
		p.fail("unmatched )")
	}

	re = &Regexp{slots: 2 * (p.groups + 1), groups: p.groups, names: p.names, references: p.references, sets: map[*node]*charSet{}}
	re.emit(tree)
	re.add(instruction{op: opMatch})
	re.analyze(tree)
	re.sets = nil
	return re, nil
}

// Groups returns the number of capturing groups.
func (re *Regexp) Groups() int { return re.groups }

// GroupNamed returns the number of a named group, or 0.
func (re *Regexp) GroupNamed(name string) int { return re.names[name] }

// Literal returns the only text that the pattern matches, if it is that plain.
func (re *Regexp) Literal() (string, bool) {
	return re.prefix, len(re.program) == 2 && re.prefix != ""
}

func (re *Regexp) add(in instruction) int {
	if len(re.program) == maxProgram {
		panic(&SyntaxError{Problem: "a pattern this large, with its counted groups written out,", Unsupported: true})
	}
	re.program = append(re.program, in)
	return len(re.program) - 1
}

// jumpHere makes instructions lead to the one that is added next.
func (re *Regexp) jumpHere(from ...int) {
	for _, pc := range from {
		re.program[pc].to = len(re.program)
	}
}

func (re *Regexp) newSlot() int {
	re.slots++
	return re.slots - 1
}

// literal returns the text of the leading nodes that each match one certain character, and how many.
func literal(nodes []*node) (string, int) {
	var text []rune
	for _, n := range nodes {
		isOneCharacter := n.kind == oneOf && len(n.class) == 1 && n.class[0].lo == n.class[0].hi
		// U+FFFD also stands for invalid bytes, and half a surrogate pair has no UTF-8.
		if !isOneCharacter || n.class[0].lo == unicode.ReplacementChar || !utf8.ValidRune(n.class[0].lo) {
			break
		}
		text = append(text, n.class[0].lo)
	}
	return string(text), len(text)
}

func (re *Regexp) emit(n *node) {
	switch n.kind {
	case oneOf:
		re.emitSequence([]*node{n})
	case sequence:
		re.emitSequence(n.parts)
	case choice:
		var exits []int
		for _, part := range n.parts[:len(n.parts)-1] {
			fork := re.add(instruction{op: opFork})
			re.emit(part)
			exits = append(exits, re.add(instruction{op: opJump}))
			re.jumpHere(fork)
		}
		re.emit(n.parts[len(n.parts)-1])
		re.jumpHere(exits...)
	case repeat:
		re.emitRepeat(n)
	case capture:
		open := instruction{op: opSave, slot: 2 * n.group}
		closing := instruction{op: opSave, slot: 2*n.group + 1}
		if re.references {
			// A reference from inside the group must still see its last whole match.
			open.slot = re.newSlot()
			closing = instruction{op: opClose, slot: 2 * n.group, to: open.slot}
		}
		re.add(open)
		re.emit(n.parts[0])
		re.add(closing)
	case assertion:
		re.add(instruction{op: opAssert, test: n.test, flags: n.flags})
	case backReference:
		re.add(instruction{op: opReference, slot: 2 * n.group, flags: n.flags})
	case lookAhead:
		re.emitNested(opAhead, n)
	case lookBehind:
		re.emitNested(opBehind, n)
	case atomic:
		re.emitNested(opAtomic, n)
	}
}

// emitNested adds a look-around or an atomic group, whose body is a program of its own.
func (re *Regexp) emitNested(op op, n *node) {
	minLength, maxLength := n.parts[0].length()
	pc := re.add(instruction{op: op, negated: n.negated, min: minLength, max: maxLength})
	re.emit(n.parts[0])
	re.add(instruction{op: opMatch})
	re.jumpHere(pc)
}

func (re *Regexp) emitSequence(parts []*node) {
	for len(parts) > 0 {
		text, count := literal(parts)
		switch {
		case count > 0:
			re.add(instruction{op: opText, text: text})
		case parts[0].kind == oneOf:
			re.emitRun(parts[0], 1, 1, possessive)
		default:
			re.emit(parts[0])
		}
		parts = parts[max(count, 1):]
	}
}

func (re *Regexp) emitRun(of *node, minLength, maxLength int, g greed) {
	if re.sets[of] == nil {
		re.sets[of] = newCharSet(of.class)
	}
	if minLength == maxLength {
		g = possessive
	}
	re.add(instruction{op: opRun, set: re.sets[of], min: minLength, max: maxLength, greed: g})
}

func (re *Regexp) emitRepeat(n *node) {
	body := n.parts[0]
	switch {
	case body.kind == oneOf:
		re.emitRun(body, n.min, n.max, n.greed)
		return
	case n.greed == possessive:
		re.emit(&node{kind: atomic, parts: []*node{{kind: repeat, parts: n.parts, min: n.min, max: n.max}}})
		return
	}

	var exits []int
	minLength, _ := body.length()
	for count := range n.max {
		start := len(re.program)
		if count >= n.min {
			exits = append(exits, re.add(instruction{op: opFork, greed: n.greed}))
		}
		if minLength > 0 {
			re.emit(body)
		} else {
			// A round that matches nothing counts, and is the last even if more were due.
			slot := re.newSlot()
			re.add(instruction{op: opSave, slot: slot})
			re.emit(body)
			exits = append(exits, re.add(instruction{op: opIfEmpty, slot: slot}))
		}
		if count >= n.min && n.max == unbounded {
			re.add(instruction{op: opJump, to: start})
			break
		}
	}
	re.jumpHere(exits...)
}

// length returns the fewest and the most characters that a node matches.
func (n *node) length() (minLength, maxLength int) {
	switch n.kind {
	case oneOf:
		return 1, 1
	case assertion, lookAhead, lookBehind:
		return 0, 0
	case backReference:
		return 0, unbounded
	case repeat:
		minLength, maxLength = n.parts[0].length()
		return min(minLength*n.min, unbounded), min(maxLength*n.max, unbounded)
	case choice:
		minLength = unbounded
		for _, part := range n.parts {
			lo, hi := part.length()
			minLength = min(minLength, lo)
			maxLength = max(maxLength, hi)
		}
	case sequence, capture, atomic:
		for _, part := range n.parts {
			lo, hi := part.length()
			minLength, maxLength = min(minLength+lo, unbounded), min(maxLength+hi, unbounded)
		}
	}
	return minLength, maxLength
}
