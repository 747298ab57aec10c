package textual

import (
	"regexp"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/sparkerr"
)

// Locale is how the option of that name spells decimals. As in Spark, it has no bearing on doubles.
type Locale struct {
	respell *strings.Replacer // nil for English
}

var (
	numberParts = regexp.MustCompile(`^1(\D*)234\D*567(\D)5$`)
	quotedText  = regexp.MustCompile(`'[^']*'`)
	wordField   = regexp.MustCompile(`MMM|LLL|QQQ|qqq|[EaGBzv]`)
)

// NewLocale reads the option. The names of months and days are known only in English.
func NewLocale(o *option.Parser) Locale {
	tag := option.Parse(o, language.Parse, language.AmericanEnglish, "locale")
	base, _ := tag.Base()
	for _, name := range []string{"dateFormat", "timestampFormat", "timestampNTZFormat", "timeFormat"} {
		if base.String() != "en" && wordField.MatchString(quotedText.ReplaceAllString(o.Text(name, ""), "")) {
			o.Fail(sparkerr.Unsupported("words in the pattern of %s under the locale %s", name, tag))
		}
	}
	if tag == language.AmericanEnglish {
		return Locale{}
	}
	parts := numberParts.FindStringSubmatch(message.NewPrinter(tag).Sprintf("%.1f", 1234567.5))
	if parts == nil || parts[1] == "" {
		o.Fail(sparkerr.Unsupported("the numbers of the locale %s", tag))
		return Locale{}
	}
	// The first pair that matches counts, so a comma or a point with no meaning here spoils the number.
	return Locale{strings.NewReplacer(parts[1], "", parts[2], ".", ",", "?", ".", "?")}
}

// Plain returns a decimal without groups, and with a point.
func (l Locale) Plain(text string) string {
	if l.respell == nil {
		return text
	}
	return l.respell.Replace(text)
}
