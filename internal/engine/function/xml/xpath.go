package xml

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/antchfx/xpath"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/function/cast"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// query defines a function that appends what a path gives: nodes, a string, a float64 or a bool.
func query(names string, result *types.Type, appendValue func(out *vector.Vector, value any) error) function.Def {
	all := strings.Fields(names)
	return function.Def{Name: all[0], Aliases: all[1:], Args: function.Exactly(2), Bind: func(c *function.Call) (plan.Expr, error) {
		if _, err := c.Constant(1); err != nil {
			return nil, err
		}
		if err := c.ExpectExactly(types.String); err != nil {
			return nil, err
		}
		return c.Stateful(result, func() function.Body {
			paths := function.Memo(xpath.Compile)
			return function.Rows(func(out *vector.Vector, args []*vector.Vector, row int) error {
				text, path := args[0].Str(row), args[1].Str(row)
				if text == "" || path == "" {
					return function.ErrNull
				}
				compiled, err := paths(path)
				if err != nil {
					return invalidPath(path, err)
				}
				root, err := parse(text)
				if err != nil {
					return sparkerr.Runtime.New("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION", "%.200q is not valid XML: %w.", text, err)
				}
				value, err := evaluate(compiled, root)
				if err != nil {
					return err
				}
				return appendValue(out, value)
			})
		}, function.Nullable), nil
	}}
}

func invalidPath(path string, why any) error {
	return sparkerr.Runtime.New("INVALID_PARAMETER_VALUE.PATTERN", "The XPath %q is not valid: %v.", path, why)
}

// evaluate gives nodes once each, in the document's order.
func evaluate(path *xpath.Expr, root *node) (value any, err error) {
	defer func() {
		if cause := recover(); cause != nil { // the library's way to refuse an argument
			err = invalidPath(path.String(), cause)
		}
	}()
	value = path.Evaluate(&cursor{root})
	found, ok := value.(*xpath.NodeIterator)
	if !ok {
		return value, nil
	}
	nodes := []*node{}
	for found.MoveNext() {
		nodes = append(nodes, found.Current().(*cursor).node)
	}
	slices.SortFunc(nodes, func(x, y *node) int { return x.order - y.order })
	return slices.Compact(nodes), nil
}

// appendNodes gives NULL for an element, which has no value of its own.
func appendNodes(out *vector.Vector, value any) error {
	nodes, ok := value.([]*node)
	if !ok {
		return sparkerr.Runtime.New("INVALID_PARAMETER_VALUE.PATTERN",
			"The path of xpath must select nodes. Use xpath_string for a single value.")
	}
	texts := out.Children[0]
	start := texts.Len
	for _, n := range nodes {
		switch n.kind {
		case xpath.ElementNode, xpath.RootNode:
			texts.AppendNull()
		case xpath.TextNode: // Spark reads the first of the DOM nodes that XPath sees as one
			texts.AppendString(n.text[:n.lead])
		default:
			texts.AppendString(n.text)
		}
	}
	out.EndList(start)
	return nil
}

// The conversions below are XPath 1.0's string(), number() and boolean().

func stringOf(value any) string {
	switch x := value.(type) {
	case string:
		return x
	case bool:
		return strconv.FormatBool(x)
	case float64:
		if math.IsInf(x, 0) {
			return decimal.FormatDouble(x)
		}
		return strconv.FormatFloat(x+0, 'f', -1, 64)
	case []*node:
		if len(x) > 0 {
			return string(x[0].appendText(nil))
		}
	}
	return ""
}

var numberSyntax = regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)$`)

func numberOf(value any) float64 {
	switch x := value.(type) {
	case float64:
		return x
	case bool:
		if x {
			return 1
		}
		return 0
	}
	text := strings.TrimSpace(stringOf(value))
	if !numberSyntax.MatchString(text) {
		return math.NaN()
	}
	x, _ := strconv.ParseFloat(text, 64) // out of range, it is an infinity
	return x
}

func truthOf(value any) bool {
	switch x := value.(type) {
	case bool:
		return x
	case float64:
		return x != 0 && !math.IsNaN(x)
	case []*node:
		return len(x) > 0
	}
	return value != ""
}

func intOf(value any) int32 { return int32(min(max(longOf(value), math.MinInt32), math.MaxInt32)) }

func longOf(value any) int64 { return cast.Saturate(numberOf(value)) }

func pushing[T vector.Fixed](convert func(any) T) func(*vector.Vector, any) error {
	return func(out *vector.Vector, value any) error {
		vector.Push(out, convert(value))
		return nil
	}
}
