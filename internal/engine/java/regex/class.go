package regex

import (
	"slices"
	"strings"
	"unicode"
)

// class is a set of characters, as ascending ranges that do not touch.
type class []span

type span struct{ lo, hi rune }

// ranges returns the class of the pairs of first and last characters in a string.
func ranges(pairs string) class {
	var c class
	for pair := range slices.Chunk([]rune(pairs), 2) {
		c = append(c, span{pair[0], pair[1]})
	}
	return union(c)
}

func union(classes ...class) class {
	all := slices.Concat(classes...)
	slices.SortFunc(all, func(x, y span) int { return int(x.lo - y.lo) })
	merged := class{}
	for _, s := range all {
		if last := len(merged) - 1; last >= 0 && s.lo <= merged[last].hi+1 {
			merged[last].hi = max(merged[last].hi, s.hi)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

func (c class) negated() class {
	rest := class{}
	next := rune(0)
	for _, s := range c {
		if s.lo > next {
			rest = append(rest, span{next, s.lo - 1})
		}
		next = s.hi + 1
	}
	if next <= unicode.MaxRune {
		rest = append(rest, span{next, unicode.MaxRune})
	}
	return rest
}

func (c class) intersect(other class) class { return union(c.negated(), other.negated()).negated() }

func (c class) has(r rune) bool {
	lo, hi := 0, len(c)
	for lo < hi {
		if mid := (lo + hi) / 2; c[mid].hi < r {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo < len(c) && c[lo].lo <= r
}

// lastCased is above every character that has another case.
const lastCased = 0x1e950

// folded adds the other cases of the letters: of ASCII only, unless unicodeCase is set.
func (c class) folded(unicodeCase bool) class {
	var more class
	for _, s := range c {
		for r := s.lo; r <= min(s.hi, lastCased) && (unicodeCase || r <= 'z'); r++ {
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				if unicodeCase || other <= 'z' {
					more = append(more, span{other, other})
				}
			}
		}
	}
	return union(c, more)
}

func fromTables(tables ...*unicode.RangeTable) class {
	var c class
	add := func(lo, hi, stride rune) {
		if stride == 1 {
			c = append(c, span{lo, hi})
			return
		}
		for r := lo; r <= hi; r += stride {
			c = append(c, span{r, r})
		}
	}
	for _, table := range tables {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return union(c)
}

// asciiClasses are POSIX's, and some others that are short to write.
var asciiClasses = map[string]string{
	"Lower": "az", "Upper": "AZ", "ASCII": "\x00\x7f", "Alpha": "azAZ", "Digit": "09", "Alnum": "azAZ09",
	"Punct": "!/:@[`{~", "Graph": "!~", "Print": " ~", "Blank": "  \t\t", "Cntrl": "\x00\x1f\x7f\x7f",
	"XDigit": "09afAF", "Space": "  \t\r", "Word": "azAZ09__", "L1": "\x00\u00ff", "all": "\x00\U0010ffff",
}

// blocks are the Unicode blocks that patterns most often name.
var blocks = map[string]string{
	"basiclatin": "\x00\x7f", "latin1supplement": "\u0080\u00ff", "latinextendeda": "\u0100\u017f", "latinextendedb": "\u0180\u024f",
	"combiningdiacriticalmarks": "\u0300\u036f", "greek": "\u0370\u03ff", "cyrillic": "\u0400\u04ff", "hebrew": "\u0590\u05ff",
	"arabic": "\u0600\u06ff", "devanagari": "\u0900\u097f", "thai": "\u0e00\u0e7f", "generalpunctuation": "\u2000\u206f",
	"currencysymbols": "\u20a0\u20cf", "cjksymbolsandpunctuation": "\u3000\u303f", "hiragana": "\u3040\u309f",
	"katakana": "\u30a0\u30ff", "cjkunifiedideographs": "\u4e00\u9fff", "hangulsyllables": "\uac00\ud7af",
	"halfwidthandfullwidthforms": "\uff00\uffef", "emoticons": "\U0001f600\U0001f64f",
}

func normalizeName(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "", " ", "").Replace(name))
}

// property returns the class of \p{name}, or nil.
func property(name string, f flags) class {
	if key, value, ok := strings.Cut(name, "="); ok {
		switch strings.ToLower(key) {
		case "sc", "script":
			name = "Is" + value
		case "blk", "block":
			name = "In" + value
		default:
			name = value
		}
	}
	if f&ignoreCase != 0 {
		switch strings.TrimPrefix(name, "Is") {
		case "Lu", "Ll", "Lt", "Lowercase", "Uppercase", "javaLowerCase", "javaUpperCase":
			name = "LC"
		case "Lower", "Upper":
			name = "Alpha"
			if f&unicodeClasses != 0 {
				name = "LC"
			}
		}
	}

	rest, is := strings.CutPrefix(name, "Is")
	switch {
	case strings.HasPrefix(name, "In") && blocks[normalizeName(name[2:])] != "":
		return ranges(blocks[normalizeName(name[2:])])
	case unicode.Categories[rest] != nil:
		return fromTables(unicode.Categories[rest])
	case name == "javaWhitespace":
		return union(fromTables(unicode.Z), ranges("\t\r\x1c\x1f")).intersect(ranges("\u00a0\u00a0\u2007\u2007\u202f\u202f").negated())
	case strings.HasPrefix(name, "java"):
		return unicodeProperty(normalizeName(name[4:]))
	case asciiClasses[rest] != "" && ((!is && f&unicodeClasses == 0) || unicodeProperty(normalizeName(rest)) == nil):
		return ranges(asciiClasses[rest])
	case is || asciiClasses[name] != "":
		return unicodeProperty(normalizeName(rest))
	}
	return nil
}

// unicodeTables are the properties that Go has as one table.
var unicodeTables = map[string]*unicode.RangeTable{
	"letter": unicode.L, "digit": unicode.Nd, "titlecase": unicode.Lt, "punct": unicode.P, "punctuation": unicode.P,
	"cntrl": unicode.Cc, "control": unicode.Cc, "isocontrol": unicode.Cc, "spacechar": unicode.Z, "ideographic": unicode.Ideographic,
	"space": unicode.White_Space, "whitespace": unicode.White_Space, "joincontrol": unicode.Join_Control,
}

func unicodeProperty(name string) class {
	switch name {
	case "alpha", "alphabetic":
		return fromTables(unicode.L, unicode.Nl, unicode.Other_Alphabetic, unicode.Other_Lowercase, unicode.Other_Uppercase)
	case "alnum":
		return union(unicodeProperty("alpha"), fromTables(unicode.Nd))
	case "word":
		return union(unicodeProperty("alnum"), fromTables(unicode.M, unicode.Pc, unicode.Join_Control))
	case "lower", "lowercase":
		return fromTables(unicode.Ll, unicode.Other_Lowercase)
	case "upper", "uppercase":
		return fromTables(unicode.Lu, unicode.Other_Uppercase)
	case "blank":
		return union(fromTables(unicode.Zs), ranges("\t\t"))
	case "graph":
		return fromTables(unicode.L, unicode.M, unicode.N, unicode.P, unicode.S, unicode.Cf, unicode.Co)
	case "print":
		return union(unicodeProperty("graph"), fromTables(unicode.Zs))
	case "xdigit", "hexdigit":
		return fromTables(unicode.Nd, unicode.Hex_Digit)
	case "letterordigit":
		return fromTables(unicode.L, unicode.Nd)
	}

	if table := unicodeTables[name]; table != nil {
		return fromTables(table)
	}
	for script, table := range unicode.Scripts {
		if normalizeName(script) == name {
			return fromTables(table)
		}
	}
	return nil
}
