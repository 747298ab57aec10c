package csv

import (
	"fmt"
	"regexp"
	"slices"

	"vonk/internal/engine/data/types"
)

// codeShapes are texts that inference, like Spark's, takes for a number or a timestamp, although they are
// more likely codes, whose exact text is then lost.
var codeShapes = []struct {
	shape      *regexp.Regexp
	timestamps bool // rather than numbers
	effect     string
}{
	{regexp.MustCompile(`^0\d{2,}$`), false, "drops the leading zeros"},
	{regexp.MustCompile(`^\+\d{7,}$`), false, "drops the plus sign"},
	{regexp.MustCompile(`^\d+[dDfF]$`), false, "drops the letter"},
	{regexp.MustCompile(`^\d+[eE]\d+$`), false, "takes the letter for an exponent"},
	{regexp.MustCompile(`^\d{4,6}-\d\d?$`), true, "takes it for a year and a month"},
	{regexp.MustCompile(`^\d\d?:\d\d?(:\d\d?(\.\d*)?)?$`), true, "puts today's date before it"},
}

// adviseCodes says where the inferred type of a column changes what its values mean.
func (f *Format) adviseCodes(field types.Field, values []string) string {
	if !f.inferTypes {
		return ""
	}
	isTimestamp := field.Type.IsTimestamp() && !f.Options.Has("timestampFormat", "timestampNTZFormat")
	for _, code := range codeShapes {
		applies := field.Type.IsNumeric()
		if code.timestamps {
			applies = isTimestamp
		}
		if !applies {
			continue
		}
		if at := slices.IndexFunc(values, code.shape.MatchString); at >= 0 {
			return fmt.Sprintf("the column %q has values such as %.40q and is inferred as %s, which %s; "+
				"to keep them as they are, give a schema with the column as STRING", field.Name, values[at], field.Type.SQL(), code.effect)
		}
	}
	return ""
}
