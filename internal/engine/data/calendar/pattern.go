package calendar

import (
	"strings"

	"vonk/internal/engine/sparkerr"
)

// Pattern is a compiled datetime pattern, such as yyyy-MM-dd'T'HH:mm[:ss]. Tasks may share it.
type Pattern struct {
	steps  []step
	era    bool // it has an era, and so counts years from 1 in both directions
	legacy bool // see pattern_legacy.go
}

// step is a run of one pattern letter, a bracket, or with letter 0 some literal text.
type step struct {
	letter        byte
	count         int
	text          string
	adjoinsNumber bool // in a legacy pattern: another number follows this one at once

	minDigits, maxDigits int // of a number; 0 for other steps
	reserved             int // digits that a number leaves for the fixed-width ones right after it
	end                  int // for '[': the step after its section
}

// Names in English, which is the only locale of Spark's functions.
var (
	MonthNames = []string{
		"January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November", "December",
	}
	WeekdayNames = []string{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"}

	halfDayNames = []string{"AM", "PM"}
	eraNames     = []string{"BC", "AD"}
	longEraNames = []string{"Before Christ", "Anno Domini"}
	quarterNames = []string{"1st quarter", "2nd quarter", "3rd quarter", "4th quarter"}
)

// longestRun is how often each pattern letter may repeat.
var longestRun = map[byte]int{
	'G': 4, 'y': 6, 'D': 3, 'M': 4, 'L': 4, 'd': 2, 'Q': 4, 'q': 4, 'E': 4, 'F': 1, 'a': 1, 'h': 2, 'K': 2, 'k': 2,
	'H': 2, 'm': 2, 's': 2, 'S': 9, 'V': 2, 'z': 4, 'v': 4, 'O': 4, 'X': 5, 'x': 5, 'Z': 5,
}

// Use is what a pattern is compiled for. A few letters can only be formatted.
type Use bool

// The uses of a pattern.
const (
	Formatting Use = false
	Parsing    Use = true
)

// maxBracketDepth bounds the recursion that parses optional sections.
const maxBracketDepth = 100

// Compile checks and compiles a pattern.
func Compile(pattern string, use Use) (*Pattern, error) {
	if err := checkLetters(pattern, use); err != nil {
		return nil, err
	}
	p := &Pattern{}
	var open []int
	for rest := pattern; rest != ""; {
		s := step{letter: rest[0], count: 1}
		switch letter := s.letter; {
		case isLetter(letter):
			s.count = len(rest) - len(strings.TrimLeft(rest, rest[:1]))
			if err := s.check(pattern); err != nil {
				return nil, err
			}
			s.setDigits()
			p.era = p.era || letter == 'G'
		case letter == '\'':
			if s.text, s.count = quotedText(rest); s.count == 0 {
				return nil, badPattern(pattern, "a quote is not closed")
			}
			s.letter = 0
		case letter == '[':
			open = append(open, len(p.steps))
		case letter == ']' && len(open) > 0:
			p.steps[open[len(open)-1]].end = len(p.steps)
			open = open[:len(open)-1]
		case strings.IndexByte("]{}#", letter) >= 0:
			return nil, badPattern(pattern, rest[:1]+" must be in quotes")
		default:
			s.letter = 0
			s.text = rest[:1]
		}
		if len(open) > maxBracketDepth {
			return nil, badPattern(pattern, "its brackets are nested too deeply")
		}
		p.steps = append(p.steps, s)
		rest = rest[s.count:]
	}

	for _, start := range open {
		p.steps[start].end = len(p.steps)
	}
	for i := len(p.steps) - 2; i >= 0; i-- {
		if next := p.steps[i+1]; next.minDigits > 0 && next.minDigits == next.maxDigits {
			p.steps[i].reserved = next.maxDigits + next.reserved
		}
	}
	return p, nil
}

func isLetter(b byte) bool { return b|0x20 >= 'a' && b|0x20 <= 'z' }

// quotedText returns the text in the quotes that s begins with, and their length, or 0 if unclosed.
func quotedText(s string) (string, int) {
	for i := 1; i < len(s); i++ {
		switch {
		case s[i] != '\'':
		case i+1 < len(s) && s[i+1] == '\'':
			i++
		case i == 1:
			return "'", 2
		default:
			return strings.ReplaceAll(s[1:i], "''", "'"), i + 1
		}
	}
	return "", 0
}

// checkLetters rejects the letters that Java has and Spark forbids, which it looks for before other faults.
func checkLetters(pattern string, use Use) error {
	forbidden := "ABnNp"
	if use == Parsing {
		forbidden += "EFqQ"
	}
	for i, part := range strings.Split(pattern, "'") {
		if i%2 == 1 {
			continue
		}
		if at := strings.IndexAny(part, "YWwuec"); at >= 0 {
			why := "the letter " + part[at:at+1] + " is week-based; write y for the year, or use extract for weeks"
			return patternError(pattern, sparkerr.IllegalArgument, weekBased, why)
		}
		if at := strings.IndexAny(part, forbidden); at >= 0 {
			return patternError(pattern, sparkerr.IllegalArgument, illegalCharacter, "the letter "+part[at:at+1]+" cannot be used here")
		}
	}
	return nil
}

func (s step) check(pattern string) error {
	letter := string(s.letter)
	longest, known := longestRun[s.letter]
	switch {
	case !known:
		return badPattern(pattern, "the letter "+letter+" is not a pattern letter; put it in quotes")
	case s.count > longest && strings.Contains("GyMLEQq", letter):
		return patternError(pattern, sparkerr.IllegalArgument, tooLong, "the letter "+letter+" is repeated too often")
	case s.count > longest, s.letter == 'V' && s.count != 2, (s.letter == 'O' || s.letter == 'v') && s.count%3 != 1:
		return badPattern(pattern, "the letter "+letter+" is repeated the wrong number of times")
	}
	return nil
}

const (
	weekBased        = "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN"
	illegalCharacter = "INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER"
	tooLong          = "INVALID_DATETIME_PATTERN.LENGTH"
)

func badPattern(pattern, why string) error {
	return patternError(pattern, sparkerr.Runtime, "INVALID_DATETIME_PATTERN.WITH_SUGGESTION", why)
}

// patternError blames the change of formatter in Spark 3.0 if the older one accepted the pattern.
func patternError(pattern string, class sparkerr.Class, condition, why string) error {
	legacy := strings.Count(pattern, "'")%2 == 0
	for i, part := range strings.Split(pattern, "'") {
		isQuoted := i%2 == 1
		isNewSyntax := strings.ContainsAny(part, "ABCIJNOPQRTUVbcefgijlnopqrtvx") || strings.Contains(part, "XXXX")
		legacy = legacy && (isQuoted || !isNewSyntax)
	}
	if legacy {
		class = sparkerr.Upgrade
		condition = "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION"
	}
	return class.New(condition, "%q is not a valid datetime pattern: %s.", pattern, why)
}

func (s *step) setDigits() {
	switch {
	case s.letter == 'S':
		s.minDigits = 1
		s.maxDigits = s.count
	case s.letter == 'D' && s.count > 1:
		s.minDigits = s.count
		s.maxDigits = 3
	case s.letter == 'y' && s.count != 2, s.count == 1 && strings.IndexByte("MLDdhKkHms", s.letter) >= 0:
		s.minDigits = s.count
		s.maxDigits = 18
	case s.count == 2 && strings.IndexByte("yMLdhKkHms", s.letter) >= 0:
		s.minDigits, s.maxDigits = 2, 2
	}
}

// name gives a month or weekday in full for four letters, and otherwise abbreviated.
func (s *step) name(full string) string {
	if s.count >= 4 {
		return full
	}
	return full[:3]
}

// Uses reports whether the pattern has any of the letters outside quotes and brackets.
func (p *Pattern) Uses(letters string) bool {
	for i := 0; i < len(p.steps); i++ {
		if s := p.steps[i]; s.letter == '[' {
			i = s.end
		} else if strings.IndexByte(letters, s.letter) >= 0 {
			return true
		}
	}
	return false
}
