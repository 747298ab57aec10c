package regex

import (
	"context"
	"strings"
	"unicode/utf8"
)

// backtracksPerCheck is how many times a Matcher backtracks between two checks for cancellation: often enough to stop at
// once, and seldom enough to cost nothing.
const backtracksPerCheck = 1 << 14

// Matcher finds the matches in one text after another. It serves one goroutine.
type Matcher struct {
	*Regexp
	ctx context.Context
	err error

	text     string
	from     int // where the next search begins
	previous int // where the last match ended
	saved    []int
	stack    []choicePoint

	// Once a search has backtracked that often, tried remembers the forks taken at each position. To
	// come to one again is to fail again, which makes nested loops polynomial instead of exponential.
	budget int
	tried  map[[2]int32]struct{}
}

// choicePoint is a branch that is left to try. With a negative pc it restores the slot ^pc to the value at. For a
// run, at is where it now ends, and limit is how far it can shrink, or how often it can grow.
type choicePoint struct{ pc, at, limit int32 }

// Matcher returns a Matcher that gives up when ctx is done.
func (re *Regexp) Matcher(ctx context.Context) *Matcher {
	return &Matcher{Regexp: re, ctx: ctx, saved: make([]int, re.slots)}
}

// Reset starts on a text.
func (m *Matcher) Reset(text string) { m.text, m.from, m.previous = text, 0, 0 }

// Err returns why Find gave up, if it did.
func (m *Matcher) Err() error { return m.err }

// Bounds returns where the last match begins and ends, in bytes.
func (m *Matcher) Bounds() (lo, hi int) { return m.saved[0], m.saved[1] }

// Group returns a group of the last match: all of it for 0, and "" if the group took no part.
func (m *Matcher) Group(group int) string {
	if lo, hi := m.saved[2*group], m.saved[2*group+1]; lo >= 0 && hi > lo {
		return m.text[lo:hi]
	}
	return ""
}

// Find moves to the next match, and reports whether there is one.
func (m *Matcher) Find() bool {
	text, at := m.text, m.from
	if at > len(text) || m.err != nil || (m.required != "" && !strings.Contains(text[at:], m.required)) {
		return false
	}
	m.budget, m.tried = backtracksPerCheck, nil
	for ; at <= len(text) && m.err == nil; at += width(text, at) {
		at = m.candidate(at)
		if at < 0 {
			break
		}
		for slot := 2; slot < len(m.saved); slot++ {
			m.saved[slot] = -1
		}
		m.stack = m.stack[:0]
		if end := m.run(0, at, -1); end >= 0 {
			m.saved[0] = at
			m.saved[1] = end
			m.from = end
			m.previous = end
			if end == at {
				m.from += width(text, at)
			}
			return m.err == nil
		}
		if m.leading != nil {
			at, _ = m.leading.scan(text, at, unbounded)
		}
	}
	m.from = len(text) + 1
	return false
}

// candidate returns the first position from at on where a match may begin, or -1.
func (m *Matcher) candidate(at int) int {
	switch text := m.text; {
	case m.anchored:
		if at == 0 {
			return 0
		}
	case m.prefix != "":
		if skip := strings.Index(text[at:], m.prefix); skip >= 0 {
			return at + skip
		}
	default:
		for ; at <= len(text); at++ {
			if m.first.allows(text, at) {
				return at
			}
		}
	}
	return -1
}

// width returns the bytes of the character at a position, and 1 at the end.
func width(text string, at int) int {
	if at >= len(text) || text[at] < utf8.RuneSelf {
		return 1
	}
	_, size := utf8.DecodeRuneInString(text[at:])
	return size
}

// before returns the position of the character that ends at a position.
func before(text string, at int) int {
	if text[at-1] < utf8.RuneSelf {
		return at - 1
	}
	_, size := utf8.DecodeLastRuneInString(text[:at])
	return at - size
}

// scan moves over at most limit characters of the set, and returns where it ends and their number.
func (set *charSet) scan(text string, at, limit int) (stop, count int) {
	for {
		rest := text[at:min(len(text), at+limit-count)]
		i := 0
		for i < len(rest) && set.ascii[rest[i]] {
			i++
		}
		at, count = at+i, count+i
		if i == len(rest) || !set.wide || rest[i] < utf8.RuneSelf {
			return at, count
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		if !set.class.has(r) {
			return at, count
		}
		at, count = at+size, count+1
	}
}

func (m *Matcher) push(pc, at, limit int) {
	m.stack = append(m.stack, choicePoint{int32(pc), int32(at), int32(limit)})
}

// save sets a slot, in a way that backtracking undoes.
func (m *Matcher) save(slot, value int) {
	if len(m.stack) > 0 {
		m.push(^slot, m.saved[slot], 0)
	}
	m.saved[slot] = value
}

// run matches from an instruction up to an opMatch, which must be at the position stop unless that is
// negative. It returns where the match ends, or -1, and leaves the branches not tried on the stack.
func (m *Matcher) run(pc, at, stop int) int {
	text := m.text
	program := m.program
	base := len(m.stack)
	for {
		in := &program[pc]
		ok := true
		pc++
		switch in.op {
		case opText:
			ok = len(text)-at >= len(in.text) && text[at] == in.text[0] && (len(in.text) == 1 || text[at:at+len(in.text)] == in.text)
			at += len(in.text)
		case opRun:
			if in.greed != possessive {
				at, ok = m.startRun(in, pc-1, at)
				break
			}
			var count int
			at, count = in.set.scan(text, at, in.max)
			ok = count >= in.min
		case opFork:
			pc, ok = m.fork(in, pc, at, base)
		case opJump:
			pc = in.to
		case opSave:
			m.save(in.slot, at)
		case opClose:
			m.save(in.slot, m.saved[in.to])
			m.save(in.slot+1, at)
		case opIfEmpty:
			if m.saved[in.slot] == at {
				pc = in.to
			}
		case opAssert:
			ok = m.holds(in, at)
		case opReference:
			at, ok = m.reference(in, at)
		case opAhead, opBehind, opAtomic:
			at, ok = m.nested(in, pc, at)
			pc = in.to
		case opMatch:
			ok = stop < 0 || at == stop
			if ok {
				return at
			}
		}
		if !ok {
			if pc, at = m.backtrack(base); pc < 0 {
				return -1
			}
		}
	}
}

// startRun takes the first length of a run that may have to try others.
func (m *Matcher) startRun(in *instruction, pc, at int) (int, bool) {
	shortest, count := in.set.scan(m.text, at, in.min)
	if count < in.min {
		return 0, false
	}
	if in.greed == lazy {
		m.push(pc, shortest, in.max-in.min)
		return shortest, in.next.allows(m.text, shortest)
	}
	longest, _ := in.set.scan(m.text, shortest, in.max-in.min)
	if longest > shortest {
		m.push(pc, longest, shortest)
	}
	return longest, in.next.allows(m.text, longest)
}

func (m *Matcher) fork(in *instruction, next, at, base int) (int, bool) {
	first, second := in.next.allows(m.text, at), in.other.allows(m.text, at)
	if m.tried != nil && base == 0 && !m.firstVisit(next, at) {
		return 0, false
	}
	switch {
	case !first:
		return in.to, second
	case !second:
	case in.greed == lazy:
		m.push(next, at, -1)
		return in.to, true
	default:
		m.push(in.to, at, -1)
	}
	return next, true
}

// maxTried bounds the memory that a Matcher spends on not repeating itself.
const maxTried = 1 << 20

func (m *Matcher) firstVisit(pc, at int) bool {
	// Inside a round that may be empty, where the round began matters too.
	for _, start := range m.saved[2*m.groups+2:] {
		if start == at {
			return true
		}
	}
	key := [2]int32{int32(pc), int32(at)}
	_, again := m.tried[key]
	if !again && len(m.tried) < maxTried {
		m.tried[key] = struct{}{}
	}
	return !again
}

// backtrack returns the latest branch that is left above base, or a negative pc.
func (m *Matcher) backtrack(base int) (pc, at int) {
	for len(m.stack) > base {
		m.budget--
		if m.budget < 0 {
			m.err = m.ctx.Err()
			if m.err != nil {
				break
			}
			m.budget = backtracksPerCheck
			if m.tried == nil && !m.references {
				m.tried = map[[2]int32]struct{}{}
			}
		}
		top := &m.stack[len(m.stack)-1]
		if top.pc >= 0 && top.limit >= 0 && m.resize(top) {
			return int(top.pc) + 1, int(top.at)
		}
		m.stack = m.stack[:len(m.stack)-1]
		if top.pc < 0 {
			m.saved[^top.pc] = int(top.at)
		} else if top.limit < 0 {
			return int(top.pc), int(top.at)
		}
	}
	return -1, 0
}

// resize gives a run its next length after which matching can continue.
func (m *Matcher) resize(r *choicePoint) bool {
	in := &m.program[r.pc]
	text := m.text
	at := int(r.at)
	for {
		if in.greed == lazy {
			if at < len(text) && in.set.ascii[text[at]] {
				at++
			} else if end, count := in.set.scan(text, at, 1); count == 1 {
				at = end
			} else {
				return false
			}
			r.limit--
			if r.limit < 0 {
				r.limit = 0
				return false
			}
		} else if at <= int(r.limit) {
			return false
		} else {
			at = before(text, at)
		}
		if in.next.allows(text, at) {
			r.at = int32(at)
			return true
		}
	}
}

// nested runs a look-around or an atomic group, which is never backtracked into.
func (m *Matcher) nested(in *instruction, pc, at int) (int, bool) {
	// An entry that changes nothing tells save, and fork, that this is not the outermost run.
	base := len(m.stack)
	m.push(^0, m.saved[0], 0)
	end := -1
	if in.op != opBehind {
		end = m.run(pc, at, -1)
	}

	for from, length := at, 0; in.op == opBehind && length <= in.max; length++ {
		if length >= in.min {
			end = m.run(pc, from, at)
		}
		if end >= 0 || from == 0 {
			break
		}
		from = before(m.text, from)
	}

	kept := m.stack[:base]
	for _, r := range m.stack[base+1:] {
		if r.pc < 0 {
			kept = append(kept, r)
		}
	}
	m.stack = kept
	if in.op == opAtomic {
		at = end
	}
	return at, end >= 0 != in.negated
}
