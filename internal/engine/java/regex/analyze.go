package regex

import "unicode/utf8"

// starts is the set of next bytes with which matching can continue. The end of the text counts as a 257th byte.
type starts [5]uint64

const endOfText = 256

var anything = starts{^uint64(0), ^uint64(0), ^uint64(0), ^uint64(0), 1}

func (s *starts) add(b int) { s[b>>6] |= 1 << (b & 63) }

// allows reports whether matching can continue at a position.
func (s *starts) allows(text string, at int) bool {
	if uint(at) >= uint(len(text)) {
		return s[4] != 0
	}
	b := text[at]
	return s[b>>6]>>(b&63)&1 != 0
}

func (s starts) or(other starts) starts {
	for i := range s {
		s[i] |= other[i]
	}
	return s
}

func (s starts) and(other starts) starts {
	for i := range s {
		s[i] &= other[i]
	}
	return s
}

func (set *charSet) starts() (s starts) {
	for b := range utf8.RuneSelf {
		if set.ascii[b] {
			s.add(b)
		}
	}
	if set.wide {
		s[2], s[3] = anything[2], anything[3]
	}
	return s
}

// search is what is known of where a match can begin.
type search struct {
	first    starts
	anchored bool     // only at the start of the text
	prefix   string   // every match begins with it
	required string   // every match has it
	leading  *charSet // a run of it begins the pattern, so where one start fails the rest of the run does
}

// analyze computes the starts of each instruction, and what the search for a match can skip.
func (re *Regexp) analyze(tree *node) {
	// Only a loop's last jump leads backwards. The first pass takes it to allow anything, and the
	// second knows better.
	from := make([]starts, len(re.program)+1)
	for pc := range from {
		from[pc] = anything
	}

	for range 2 {
		for pc := len(re.program) - 1; pc >= 0; pc-- {
			in := &re.program[pc]
			in.next = from[pc+1]
			if in.op != opClose {
				in.other = from[in.to]
			}
			from[pc] = in.starts()
		}
	}

	for pc := range re.program {
		// Giving a character back is useless if nothing after the run can begin with one.
		if in := &re.program[pc]; in.op == opRun && in.set.starts().and(in.next) == (starts{}) {
			in.greed = possessive
		}
	}

	re.first = from[0]
	re.required = tree.required()
	pc := 0
	for re.program[pc].op == opSave && (re.references || re.program[pc].slot <= 2*re.groups+1) {
		pc++
	}

	switch in := re.program[pc]; {
	case in.op == opAssert && in.test == 'A':
		re.anchored, re.required = true, ""
	case in.op == opText:
		re.prefix = in.text
	case in.op == opRun && in.max == unbounded && !re.references:
		re.leading = in.set
	}
	if len(re.required) <= len(re.prefix) {
		re.required = ""
	}
}

func (in *instruction) starts() (s starts) {
	switch in.op {
	case opText:
		s.add(int(in.text[0]))
		return s
	case opRun:
		if in.min == 0 {
			s = in.next
		}
		return s.or(in.set.starts())
	case opFork, opIfEmpty:
		return in.next.or(in.other)
	case opJump, opAhead, opBehind:
		return in.other
	case opAssert:
		if in.test != 'z' && in.test != 'Z' && in.test != '$' {
			return in.next
		}
		for _, b := range []int{endOfText, '\n', '\r', int("\u0085"[0]), int("\u2028"[0])} {
			s.add(b)
		}
		return s.and(in.next)
	case opReference, opMatch:
		return anything
	default:
		return in.next
	}
}

// required returns the longest text that is found to be in every match.
func (n *node) required() (longest string) {
	if n.kind != sequence && n.kind != capture && n.kind != atomic && (n.kind != repeat || n.min == 0) {
		return ""
	}
	for parts := n.parts; len(parts) > 0; {
		text, count := literal(parts)
		if count == 0 {
			text = parts[0].required()
		}
		if len(text) > len(longest) {
			longest = text
		}
		parts = parts[max(count, 1):]
	}
	return longest
}
