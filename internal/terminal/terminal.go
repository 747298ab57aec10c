// Package terminal makes text that comes from data or logs safe to print.
package terminal

import (
	"strconv"
	"strings"
	"unicode"
)

// Escape spells out control characters and those that reorder text, so that the result is one line that a
// terminal only displays. A byte that is not UTF-8 becomes U+FFFD.
func Escape(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}
