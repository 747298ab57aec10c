package calendar

import (
	"regexp"

	"vonk/internal/engine/sparkerr"
)

// CompileLegacy compiles a pattern as Spark 2 read it: a number may have any width unless another
// follows at once, names may be short or full, and text after the last field is ignored. Letters
// whose meaning has changed are refused.
func CompileLegacy(pattern string) (*Pattern, error) { return compileLegacy(pattern, "") }

// CompileLegacyFormat is CompileLegacy for formatting only, which also has the letters of weeks.
func CompileLegacyFormat(pattern string) (*Pattern, error) { return compileLegacy(pattern, "YwWu") }

// appendWeek formats a letter of weeks. They begin on Sunday, and a year's or month's first has its first day.
func (s *step) appendWeek(dst []byte, date int32) []byte {
	sinceSunday := (Weekday(date) + 1) % 7
	saturday := date + int32(6-sinceSunday)
	var number int
	switch _, _, day := Civil(date); s.letter {
	case 'u':
		number = Weekday(date) + 1
	case 'W':
		number = (day-sinceSunday+5)/7 + 1
	case 'w':
		number = (DayOfYear(saturday) + 6) / 7
	default:
		if number = Year(saturday); s.count == 2 {
			number %= 100
		}
	}
	return appendPadded(dst, int64(number), s.count)
}

// loose finds quoted text, and then what Spark 2 let be spelled in more ways than Spark does now.
var loose = regexp.MustCompile(`'[^']*'|a+|G+|Z+|M{5,}|E{5,}|z{5,}`)

func tightened(part string) string {
	switch part[0] {
	case '\'':
		return part
	case 'a', 'G', 'Z':
		return part[:1]
	}
	return part[:4]
}

func compileLegacy(pattern, also string) (*Pattern, error) {
	p, err := compile(loose.ReplaceAllStringFunc(pattern, tightened), Formatting, also)
	if err != nil {
		return nil, sparkerr.Unsupported("the pattern %q with spark.sql.legacy.timeParserPolicy=LEGACY", pattern)
	}
	p.legacy = true
	for i := range p.steps {
		s := &p.steps[i]
		if s.letter == '[' || s.letter == 'F' {
			return nil, sparkerr.Unsupported("the pattern %q with spark.sql.legacy.timeParserPolicy=LEGACY", pattern)
		}
		s.legacy, s.reserved = true, 0
		if s.minDigits > 0 {
			s.minDigits, s.maxDigits = 1, 9
			if i+1 < len(p.steps) && p.steps[i+1].minDigits > 0 {
				s.maxDigits = s.count
			}
		}
	}
	return p, nil
}
