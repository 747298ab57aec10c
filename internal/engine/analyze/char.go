package analyze

import (
	"regexp"
	"slices"
	"strconv"
	"unicode/utf8"

	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/types"
)

var charType = regexp.MustCompile(`"__CHAR_VARCHAR_TYPE_STRING":\s*"char\((\d+)\)"`)

// padChars gives the sides of a comparison one length if they are CHAR columns and string literals,
// so that the spaces with which a column was padded count for nothing.
func padChars(call *function.Call, args []value) {
	if !call.Def().Compares || len(args) != len(call.Args) {
		return
	}
	lengths, found := make([]int, len(args)), false
	for i, arg := range args {
		literal, _ := arg.expr.(*plan.Literal)
		if match := charType.FindStringSubmatch(arg.metadata); match != nil {
			lengths[i], _ = strconv.Atoi(match[1]) // It is digits.
			found = true
		} else if literal == nil || literal.Value != nil && literal.Type.Kind != types.KindString {
			return
		} else if text, ok := literal.Value.(string); ok {
			lengths[i] = utf8.RuneCountInString(text)
		}
	}
	longest := slices.Max(append(lengths, 0))
	for i, length := range lengths {
		if found && length < longest {
			call.SetArg(i, must(call.Apply("rpad", call.Args[i], function.IntLiteral(int32(longest)))))
		}
	}
}
