package ast

import (
	"strings"

	"vonk/internal/engine/sparkerr"
)

// SplitName splits a column name of the DataFrame API at the dots that are outside backticks.
func SplitName(name string) ([]string, error) {
	malformed := func() error {
		return sparkerr.Analysis.New("INVALID_ATTRIBUTE_NAME_SYNTAX",
			"Syntax error in the attribute name %q. Put backticks around a whole part that contains a dot, "+
				"and double any backtick inside it.", name)
	}
	var parts []string
	var part strings.Builder
	quoted := false
	for i := 0; i < len(name); i++ {
		c := name[i]
		last := i == len(name)-1
		switch {
		case quoted && c == '`' && !last && name[i+1] == '`':
			part.WriteByte(c)
			i++
		case quoted && c == '`':
			quoted = false
			if !last && name[i+1] != '.' {
				return nil, malformed()
			}
		case !quoted && c == '`':
			quoted = true
			if part.Len() > 0 {
				return nil, malformed()
			}
		case !quoted && c == '.':
			if i == 0 || last || name[i-1] == '.' {
				return nil, malformed()
			}
			parts = append(parts, part.String())
			part.Reset()
		default:
			part.WriteByte(c)
		}
	}
	if quoted {
		return nil, malformed()
	}
	return append(parts, part.String()), nil
}
