package textual

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/sqlparse"
)

// CheckedOptionsArg is OptionsArg that refuses the options of a format which would be ignored.
func CheckedOptionsArg(c *function.Call, arg int, format string) (option.Map, error) {
	options, err := OptionsArg(c, arg)
	if err != nil {
		return nil, err
	}
	return options, conf.CheckOptions(format, options)
}

// OptionsArg returns the options of a call such as from_json, which are a constant map if given.
func OptionsArg(c *function.Call, arg int) (option.Map, error) {
	options := option.Map{}
	if arg >= len(c.Args) {
		return options, nil
	}
	t := c.Type(arg)
	given, err := c.Fold(c.Args[arg])
	if err != nil {
		return nil, err
	}
	if t.Kind != types.KindMap || given == nil {
		return nil, sparkerr.Analysis.New("INVALID_OPTIONS.NON_MAP_FUNCTION", "The options of %s are given as map('name', 'value').", c.Name)
	}
	entries, _ := given.Value.([][2]any)
	if len(entries) > 0 && (t.Key.Kind != types.KindString || t.Elem.Kind != types.KindString) {
		return nil, sparkerr.Analysis.New("INVALID_OPTIONS.NON_STRING_TYPE", "The options of %s are a map of strings, not %q.", c.Name, t.SQL())
	}
	for _, entry := range entries {
		if value, ok := entry[1].(string); ok {
			options[entry[0].(string)] = value
		}
	}
	return options, nil
}

var listOfFields = regexp.MustCompile(`^[^\s<(]+\s+\w`)

// SchemaArg returns the type that an argument spells in SQL or in JSON.
func SchemaArg(c *function.Call, arg int) (*types.Type, error) {
	given, err := c.Fold(c.Args[arg])
	if err != nil {
		return nil, err
	}
	if given == nil || given.Value == nil || given.Type.Kind != types.KindString {
		return nil, sparkerr.Analysis.New("INVALID_SCHEMA.NON_STRING_LITERAL", "The schema of %s is a constant string.", c.Name)
	}
	text := strings.TrimSpace(given.Value.(string))
	if t, err := types.ParseJSON(text); err == nil {
		if what := t.Unsupported(); what != "" {
			return nil, sparkerr.Unsupported("%s in the schema of %s", what, c.Name)
		}
		return t.AsNullable(), nil
	}
	t, err := sqlparse.Schema(text, c.Conf)
	if fault, ok := errors.AsType[*sparkerr.Error](err); ok && fault.Condition == sparkerr.UnsupportedDatatype && listOfFields.MatchString(text) {
		fault.Condition = "PARSE_SYNTAX_ERROR" // Spark says why it is no single type
	}
	if err != nil {
		return nil, err
	}
	return t.AsNullable(), nil
}

// ExampleArg returns the constant text from which a call such as schema_of_json infers.
func ExampleArg(c *function.Call) (string, error) {
	example, err := c.Constant(0)
	switch {
	case err != nil:
		return "", err
	case example.Value == nil:
		return "", c.Mismatch("UNEXPECTED_NULL", "the example must not be NULL")
	case example.Type.Kind != types.KindString:
		return "", c.WrongType(0, "a STRING")
	}
	c.ShowFirst(c.Name, 1)
	return example.Value.(string), nil
}

// CheckFunction refuses the mode that has no meaning in a function.
func (l Leniency) CheckFunction(c *function.Call) error {
	if l.Mode == DropMalformed {
		return sparkerr.Analysis.New("PARSE_MODE_UNSUPPORTED", "%s has the modes PERMISSIVE and FAILFAST.", c.Name)
	}
	return nil
}

// Call returns the call of a kernel on the first argument; the others have decided what it does.
func Call(c *function.Call, o *option.Parser, result *types.Type, newBody func() function.Body) *plan.Call {
	if c.Display == nil {
		c.ShowFirst(c.Name, 1)
	}
	return &plan.Call{Args: c.Args[:1:1], Fn: &kernel.Scalar{
		Name: c.Name, Variant: fmt.Sprint(c.Variant(), result, o.Map), Type: result, Nullable: true, Strict: true,
		New: func() kernel.Func { return newBody().Returning(result) },
	}}
}

// NullText returns what a call such as to_json makes of a NULL without a type.
func NullText(c *function.Call) plan.Expr {
	c.ShowFirst(c.Name, 1)
	return &plan.Literal{Type: types.String}
}

// Spelling returns the body of a function that gives the text of each value.
func Spelling(format func(dst []byte, v *vector.Vector, row int) []byte) func() function.Body {
	return func() function.Body {
		var buf []byte
		return function.Rows(func(out *vector.Vector, args []*vector.Vector, row int) error {
			buf = format(buf[:0], args[0], row)
			out.AppendBytes(buf)
			return nil
		})
	}
}
