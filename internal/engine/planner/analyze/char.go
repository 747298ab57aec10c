package analyze

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

var charType = regexp.MustCompile(`"__CHAR_VARCHAR_TYPE_STRING":\s*"char\((\d+)\)"`)

var (
	readSidePadding = conf.Declare("spark.sql.readSideCharPadding", "true", conf.Bool,
		"The values of a CHAR column are padded to its length when they are read, since not every writer pads them.")

	declaredType = regexp.MustCompile(`"__CHAR_VARCHAR_TYPE_STRING":\s*"((?:[^"\\]|\\.)*)"`)
	// stringType finds each type of string in the text of a type. A colon after it makes it the name of a field instead.
	stringType = regexp.MustCompile(`\b(?:string|char\((\d+)\)|varchar\(\d+\))(?:[,>]|$)`)
)

// scan returns the relation of a table's rows, with the values of its CHAR columns padded.
func (a *analyzer) scan(node plan.Node) *relation {
	if _, ok := node.(*plan.Scan); !ok || !readSidePadding.In(a.env.Conf) || function.CharAsString.In(a.env.Conf) {
		return newRelation(node)
	}
	var items []plan.Item
	for i, col := range node.Output() {
		if lengths := charLengths(col); lengths != nil {
			if items == nil {
				items = plan.Pass(node.Output())
			}
			items[i] = plan.Item{Column: col.Fresh(), Expr: a.apply("read_side_padding", append([]plan.Expr{col}, lengths...)...)}
		}
	}
	if items == nil {
		return newRelation(node)
	}
	return newRelation(&plan.Project{At: a.at, Child: node, Items: items})
}

// charLengths returns the length of each STRING in a column's type, which is 0 unless it was declared as a CHAR, or nil if none was.
func charLengths(col *plan.Column) (lengths []plan.Expr) {
	if !strings.Contains(col.Metadata, "char(") {
		return nil
	}
	declared := declaredType.FindStringSubmatch(col.Metadata)
	if declared == nil {
		return nil
	}
	found := false
	for _, match := range stringType.FindAllStringSubmatch(declared[1], -1) {
		length, _ := strconv.ParseInt(match[1], 10, 32) // 0 without digits
		lengths = append(lengths, function.IntLiteral(int32(length)))
		found = found || length > 0
	}
	if !found {
		return nil
	}
	return lengths
}

// padChars gives the sides of a comparison one length if they are CHAR columns and string literals,
// so that the spaces with which a column was padded are ignored.
func padChars(call *function.Call, args []value) {
	if !call.Def().Compares || len(args) != len(call.Args) || function.CharAsString.In(call.Conf) {
		return
	}
	lengths := make([]int, len(args))
	found := false
	for i, arg := range args {
		literal, _ := arg.expr.(*plan.Literal)
		if match := charType.FindStringSubmatch(arg.metadata); match != nil {
			lengths[i], _ = strconv.Atoi(match[1]) // It is digits.
			found = true
		} else if literal == nil || (literal.Value != nil && literal.Type.Kind != types.KindString) {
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
