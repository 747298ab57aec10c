// Package format has the functions that write and read values by a format that the user gives:
// SQL's number formats such as S9,999.00, and Java's DecimalFormat and Formatter.
package format

import (
	"vonk/internal/engine/function"
)

// Defs defines the package's functions.
func Defs() []function.Def {
	two := function.Exactly(2)
	return []function.Def{
		{Name: "format_number", Args: two, Bind: bindFormatNumber},
		{Name: "format_string", Aliases: []string{"printf"}, Args: function.AtLeast(1), Bind: bindFormatString},
		{Name: "to_char", Aliases: []string{"to_varchar"}, Args: two, Bind: bindToChar},
		{Name: "to_number", Args: two, Bind: bindToNumber},
		{Name: "try_to_number", Args: two, Try: true, Bind: bindToNumber},
	}
}
