package doctor

import (
	"fmt"
	"regexp"
	"slices"

	"vonk/internal/insight/plan"
)

// joinCode writes a join of the plan as PySpark, for a fix to vary. What it writes gives the rows that the join gave:
// the sides keep their places, and keys are written out only when they are the whole condition.
type joinCode struct {
	*plan.Op
	// frames are plausible names for the DataFrames of the left and the right side.
	frames [2]string
	// keys are the columns that both sides have, or nil if the condition is anything but their being equal.
	keys []string
}

// joinTypes has the third argument of DataFrame.join. The plan's other types stand for subqueries.
var joinTypes = map[plan.JoinType]string{
	plan.Inner:      "",
	plan.Cross:      "",
	plan.LeftOuter:  `, "left"`,
	plan.RightOuter: `, "right"`,
	plan.FullOuter:  `, "full"`,
	plan.LeftSemi:   `, "semi"`,
	plan.LeftAnti:   `, "anti"`,
}

// The sides of a join, as indexes of its inputs.
const leftSide, rightSide = 0, 1

func opposite(side int) int { return 1 - side }

// canBroadcast reports whether a join allows that side to be copied: it cannot be one whose unmatched rows are kept.
func canBroadcast(join *plan.Op, side int) bool {
	switch join.JoinType() {
	case plan.Inner, plan.Cross:
		return true
	case plan.RightOuter:
		return side == leftSide
	case plan.FullOuter, plan.UnknownJoin:
		return false
	default:
		return side == rightSide
	}
}

func newJoinCode(join *plan.Op, largeSide int) joinCode {
	j := joinCode{Op: join}
	large := frameName(join.Inputs[largeSide], "large")
	small := frameName(join.Inputs[opposite(largeSide)], "small")
	if large == small {
		large, small = "large", "small"
	}
	j.frames[largeSide], j.frames[opposite(largeSide)] = large, small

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

// call joins two DataFrames, of which first stands for a side and second for the other, with some more keys.
func (j joinCode) call(side int, first, second string, more ...string) string {
	if side == rightSide {
		first, second = second, first
	}
	return fmt.Sprintf("%s.join(%s, %s%s)", first, second, j.on(more...), joinTypes[j.JoinType()])
}

// withBroadcast is the fix that broadcasts a side.
func (j joinCode) withBroadcast(side int) string {
	if !j.isWritable() {
		return "give the subquery the hint `/*+ BROADCAST(...) */`"
	}
	return "`" + j.call(side, "F.broadcast("+j.frames[side]+")", j.frames[opposite(side)]) + "`"
}

// keepsUnmatched reports whether a side's rows are in the result even when nothing matches them.
func (j joinCode) keepsUnmatched(side int) bool {
	kind := j.JoinType()
	if side == rightSide {
		return kind == plan.FullOuter || kind == plan.RightOuter
	}
	return !kind.IsInner() && kind != plan.RightOuter && kind != plan.LeftSemi
}

// onlyFilters reports whether the right side only decides which rows of the left stay.
func (j joinCode) onlyFilters() bool {
	return j.JoinType() == plan.LeftSemi || j.JoinType() == plan.LeftAnti
}

// distinctKeys is a side reduced to one row for each key.
func (j joinCode) distinctKeys(side int) string {
	return fmt.Sprintf("%s.select(%s).distinct()", j.frames[side], arguments(j.keys))
}
