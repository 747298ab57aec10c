package calendar

import "vonk/internal/engine/sparkerr"

// CompileLegacy compiles a pattern as Spark 2 read it: a number may have any width unless another
// follows at once, names may be short or full, and text after the last field is ignored. Letters
// whose meaning has changed are refused.
func CompileLegacy(pattern string) (*Pattern, error) {
	p, err := Compile(pattern, Formatting)
	if err != nil {
		return nil, sparkerr.Unsupported("the pattern %q with spark.sql.legacy.timeParserPolicy=LEGACY", pattern)
	}
	p.legacy = true
	for i := range p.steps {
		s := &p.steps[i]
		if s.letter == '[' || s.letter == 'F' || s.letter == 'S' && s.count != 3 {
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
