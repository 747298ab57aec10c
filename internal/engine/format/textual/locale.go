package textual

import (
	"regexp"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/sparkerr"
)

// Locale is how the option of that name formats decimals. As in Spark, it has no effect on doubles.
type Locale struct {
	replacer *strings.Replacer // nil for English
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
		letters := quotedText.ReplaceAllString(o.Text(name, ""), "")
		if base.String() != "en" && wordField.MatchString(letters) {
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
	grouping, point := parts[1], parts[2]
	// The first pair that matches wins, so a comma or a point with no meaning in this locale makes the number invalid.
	return Locale{replacer: strings.NewReplacer(grouping, "", point, ".", ",", "?", ".", "?")}
}

// Normalize returns a decimal without grouping separators, and with a decimal point.
func (l Locale) Normalize(text string) string {
	if l.replacer == nil {
		return text
	}
	return l.replacer.Replace(text)
}
