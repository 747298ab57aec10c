package plan

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/lists"
)

// maxListed is where Spark cuts the lists in a plan's text.
const maxListed = 25

const secondsPerDay = 24 * 60 * 60

// List formats a list as Spark's plans do, without brackets.
func List[T fmt.Stringer](list []T) string {
	if len(list) > maxListed {
		return fmt.Sprintf("%s, ... %d more fields", List(list[:maxListed-1]), len(list)-maxListed+1)
	}
	return strings.Join(lists.Map(list, T.String), ", ")
}

func (e *Column) String() string {
	text := e.Name + "#" + strconv.FormatInt(int64(e.ID), 10)
	if e.Type.Kind == types.KindLong {
		text += "L"
	}
	return text
}

func (e *Literal) String() string {
	switch value := e.Value.(type) {
	case nil:
		return "null"
	case decimal.Int128:
		return value.Format(e.Type.Scale)
	case float32, float64:
		text := fmt.Sprint(value)
		if !strings.ContainsAny(text, ".eNI") {
			text += ".0"
		}
		return text
	}
	switch e.Type.Kind {
	case types.KindDate:
		return time.Unix(int64(e.Value.(int32))*secondsPerDay, 0).UTC().Format(time.DateOnly)
	case types.KindTimestamp, types.KindTimestampNTZ:
		return time.UnixMicro(e.Value.(int64)).UTC().Format("2006-01-02 15:04:05.999999")
	case types.KindBinary:
		return fmt.Sprintf("0x%X", e.Value)
	default:
		return fmt.Sprint(e.Value)
	}
}

func (e *Call) String() string {
	switch name := e.Fn.Name; {
	case e.Fn.Op == kernel.OpNot:
		return "NOT " + e.Args[0].String()
	case e.Fn.Op == kernel.OpIn:
		return fmt.Sprintf("%s IN (%s)", e.Args[0], List(e.Args[1:]))
	case len(e.Args) == 2 && !strings.ContainsFunc(name, unicode.IsLetter):
		return fmt.Sprintf("(%s %s %s)", e.Args[0], name, e.Args[1])
	}
	return e.Fn.Name + "(" + List(e.Args) + ")"
}

func (e *Cast) String() string {
	if e.Mode == CastTry {
		return fmt.Sprintf("try_cast(%s as %s)", e.Child, e.To)
	}
	return fmt.Sprintf("cast(%s as %s)", e.Child, e.To)
}

func (e *Field) String() string {
	return e.Child.String() + "." + e.Child.DataType().Fields[e.Ordinal].Name
}

func (e *Logical) String() string {
	return "(" + strings.Join(lists.Map(e.Args, Expr.String), choose(e.Or, " OR ", " AND ")) + ")"
}

func (e *Case) String() string {
	var text strings.Builder
	for i, when := range e.When {
		fmt.Fprintf(&text, " WHEN %s THEN %s", when, e.Then[i])
	}
	return fmt.Sprintf("CASE%s ELSE %s END", &text, e.Else)
}

func (e *Coalesce) String() string { return "coalesce(" + List(e.Args) + ")" }
func (e *Lambda) String() string {
	return fmt.Sprintf("lambdafunction(%s, %s)", e.Body, List(e.Params))
}

func (e *Subquery) String() string {
	columns := "[" + List(e.Plan.Output()) + "]"
	switch e.Kind {
	case ExistsSubquery:
		return "exists " + columns
	case InSubquery:
		return fmt.Sprintf("%s IN (list %s)", List(e.Values), columns)
	default:
		return "scalar-subquery " + columns
	}
}

func (e *AggregateCall) String() string {
	text := e.Fn.Name + "(" + choose(e.Distinct, "distinct ", "") + List(e.Args) + ")"
	if e.Filter != nil {
		text += " FILTER (WHERE " + e.Filter.String() + ")"
	}
	return text
}

func (e *GeneratorCall) String() string { return e.Fn.Name + "(" + List(e.Args) + ")" }

func (e *WindowCall) String() string {
	call := e.Name + "(" + List(e.Args) + ")"
	if e.Aggregate != nil {
		call = e.Aggregate.String()
	}
	kind := choose(e.Frame.Range, "RangeFrame", "RowFrame")
	return fmt.Sprintf("%s specifiedwindowframe(%s, %s, %s)", call, kind, e.Frame.Start, e.Frame.End)
}

func (b Bound) String() string {
	if b.Edge != nil {
		return b.Edge.String()
	}
	switch b.Kind {
	case UnboundedPreceding:
		return "unboundedpreceding$()"
	case Preceding:
		return strconv.FormatInt(-b.Rows, 10)
	case Following:
		return strconv.FormatInt(b.Rows, 10)
	case UnboundedFollowing:
		return "unboundedfollowing$()"
	default:
		return "currentrow$()"
	}
}

func (k SortKey) String() string { return k.Expr.String() + k.Direction() }

// Direction returns the text that follows the key's expression, such as " ASC NULLS FIRST".
func (k SortKey) Direction() string {
	return choose(k.Descending, " DESC", " ASC") + choose(k.NullsFirst, " NULLS FIRST", " NULLS LAST")
}

func (item Item) String() string {
	if item.Passes() {
		return item.Column.String()
	}
	return item.Expr.String() + " AS " + item.Column.String()
}

func choose(cond bool, yes, no string) string {
	if cond {
		return yes
	}
	return no
}
