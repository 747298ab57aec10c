package doctor

import (
	"fmt"
	"regexp"
	"slices"

	"vonk/internal/insight/plan"
)

// joinCode writes a join of the plan as PySpark, for a fix to vary. What it writes gives the rows that the join gave:
// the sides keep their places, and keys are spelt out only when they are the whole condition.
type joinCode struct {
	*plan.Op
	// frames are plausible names for the DataFrames of the left and the right side.
	frames [2]string
	// keys are the columns that both sides have, or nil if the condition is anything but their being equal.
	keys []string
}

// joinTypes has the third argument of DataFrame.join. The plan's other types stand for subqueries.
var joinTypes = map[string]string{
	"Inner": "", "Cross": "", "LeftOuter": `, "left"`, "RightOuter": `, "right"`, "FullOuter": `, "full"`,
	"LeftSemi": `, "semi"`, "LeftAnti": `, "anti"`,
}

func newJoinCode(join *plan.Op, largeSide int) joinCode {
	j := joinCode{Op: join}
	large := variable(join.Inputs[largeSide], "large")
	small := variable(join.Inputs[1-largeSide], "small")
	if large == small {
		large, small = "large", "small"
	}
	j.frames[largeSide], j.frames[1-largeSide] = large, small

	left := plainColumns(join.Keys())
	residual := buildSide.ReplaceAllString(join.Condition(), "")
	if slices.Equal(left, plainColumns(join.RightKeys())) && residual == "" && !nullKeysMatter(join) {
		j.keys = left
	}
	return j
}

var (
	// buildSide matches what a hash join prints between its type and its condition, and the flag after that.
	buildSide   = regexp.MustCompile(`^Build(Left|Right),? ?|(^|, )?\bfalse$`)
	plainColumn = regexp.MustCompile(`^[A-Za-z]\w*#\d+L?$`)
)

// plainColumns returns the names of keys, or nil if any of them is an expression.
func plainColumns(keys []string) (names []string) {
	for _, key := range keys {
		if !plainColumn.MatchString(key) {
			return nil
		}
		names = append(names, plan.Clean(key))
	}
	return names
}

// nullKeysMatter reports whether vonk's engine says that a join is by <=> or NOT IN. Spark shows that in the keys.
func nullKeysMatter(join *plan.Op) bool { return join.Metadata["nullKeys"] != "" }

// isWritable reports whether DataFrame.join can express the join.
func (j joinCode) isWritable() bool {
	_, known := joinTypes[j.JoinType()]
	return known
}

// on is the second argument of DataFrame.join, with some more keys.
func (j joinCode) on(more ...string) string {
	keys := slices.Concat(j.keys, more)
	switch {
	case j.keys == nil:
		return "condition"
	case len(keys) == 1:
		return arguments(keys)
	}
	return "[" + arguments(keys) + "]"
}

// of joins two DataFrames, of which first stands for a side and second for the other, with some more keys.
func (j joinCode) of(side int, first, second string, more ...string) string {
	if side == 1 {
		first, second = second, first
	}
	return fmt.Sprintf("%s.join(%s, %s%s)", first, second, j.on(more...), joinTypes[j.JoinType()])
}

// broadcasting is the fix that broadcasts a side.
func (j joinCode) broadcasting(side int) string {
	if !j.isWritable() {
		return "give the subquery the hint `/*+ BROADCAST(...) */`"
	}
	return "`" + j.of(side, "F.broadcast("+j.frames[side]+")", j.frames[1-side]) + "`"
}

// keepsUnmatched reports whether a side's rows are in the result even when nothing matches them.
func (j joinCode) keepsUnmatched(side int) bool {
	kind := j.JoinType()
	if side == 1 {
		return kind == "FullOuter" || kind == "RightOuter"
	}
	return kind != "Inner" && kind != "Cross" && kind != "RightOuter" && kind != "LeftSemi"
}

// onlyFilters reports whether the right side only decides which rows of the left stay.
func (j joinCode) onlyFilters() bool { return j.JoinType() == "LeftSemi" || j.JoinType() == "LeftAnti" }
