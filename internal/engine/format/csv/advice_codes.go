package csv

import (
	"fmt"
	"regexp"
	"slices"

	"vonk/internal/engine/data/types"
)

// codeShapes are texts that inference, like Spark's, takes for a number or a timestamp, although they are
// more likely codes, whose spelling is then lost.
var codeShapes = []struct {
	shape      *regexp.Regexp
	timestamps bool // rather than numbers
	effect     string
}{
	{regexp.MustCompile(`^0\d{2,}$`), false, "drops the zeros in front"},
	{regexp.MustCompile(`^\+\d{7,}$`), false, "drops the plus"},
	{regexp.MustCompile(`^\d+[dDfF]$`), false, "drops the letter"},
	{regexp.MustCompile(`^\d+[eE]\d+$`), false, "takes the letter for an exponent"},
	{regexp.MustCompile(`^\d{4,6}-\d\d?$`), true, "takes it for a year and a month"},
	{regexp.MustCompile(`^\d\d?:\d\d?(:\d\d?(\.\d*)?)?$`), true, "puts today's date before it"},
}

// adviseCodes says where the inferred type of a column changes what its values mean.
func (f *Format) adviseCodes(field types.Field, values []string) string {
	_, patterned := f.options.Get("timestampFormat", "timestampNTZFormat")
	isTimestamp := !patterned && (field.Type.Kind == types.KindTimestamp || field.Type.Kind == types.KindTimestampNTZ)
	for _, code := range codeShapes {
		applies := f.inferTypes && ((code.timestamps && isTimestamp) || (!code.timestamps && field.Type.IsNumeric()))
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
