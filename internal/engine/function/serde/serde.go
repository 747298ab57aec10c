// Package serde is what the functions that parse and print a format share, such as from_json, to_csv and schema_of_xml.
package serde

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/text"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/textual"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/sqlparse"
)

// Options returns the options of a call, which are a constant map if the argument is given.
// It refuses those of the format that vonk would ignore.
func Options(c *function.Call, arg int, format string) (option.Map, error) {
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
		return nil, sparkerr.Analysis.New("INVALID_OPTIONS.NON_MAP_FUNCTION",
			"The options of %s must be a constant map, such as map('name', 'value').", c.Name)
	}

	entries, _ := given.Value.([][2]any)
	if len(entries) > 0 && (t.Key.Kind != types.KindString || t.Elem.Kind != types.KindString) {
		return nil, sparkerr.Analysis.New("INVALID_OPTIONS.NON_STRING_TYPE",
			"The keys and values of the options of %s must be strings, but the map is a %q.", c.Name, t.SQL())
	}
	for _, entry := range entries {
		if value, ok := entry[1].(string); ok {
			options[entry[0].(string)] = value
		}
	}
	return options, conf.CheckOptions(format, options)
}

var listOfFields = regexp.MustCompile(`^[^\s<(]+\s+\w`)

// Schema returns the type that a constant argument gives in DDL or in JSON.
func Schema(c *function.Call, arg int) (*types.Type, error) {
	given, err := c.Fold(c.Args[arg])
	if err != nil {
		return nil, err
	}
	if given == nil || given.Value == nil || given.Type.Kind != types.KindString {
		return nil, sparkerr.Analysis.New("INVALID_SCHEMA.NON_STRING_LITERAL", "The schema of %s must be a constant string.", c.Name)
	}

	schema := strings.TrimSpace(given.Value.(string))
	if t, err := types.ParseJSON(schema); err == nil {
		if what := t.Unsupported(); what != "" {
			return nil, sparkerr.Unsupported("%s in the schema of %s", what, c.Name)
		}
		return t.AsNullable(), nil
	}

	t, err := sqlparse.Schema(schema, c.Conf)
	if err == nil {
		return t.AsNullable(), nil
	}
	// Spark first parses the text as a single type, and reports that error, which for a list of fields is one of syntax.
	if e, ok := errors.AsType[*sparkerr.Error](err); ok && e.Condition == sparkerr.UnsupportedDatatype && listOfFields.MatchString(schema) {
		e.Condition = "PARSE_SYNTAX_ERROR"
	}
	return nil, err
}

// Infer returns what a call such as schema_of_json gives: the schema of its constant example, in DDL.
func Infer(c *function.Call, infer func(example string) (*types.Type, error)) (plan.Expr, error) {
	example, err := c.Constant(0)
	switch {
	case err != nil:
		return nil, err
	case example.Value == nil:
		return nil, c.Mismatch("UNEXPECTED_NULL", "the example must not be NULL")
	case example.Type.Kind != types.KindString:
		return nil, c.WrongType(0, "a STRING")
	}
	t, err := infer(example.Value.(string))
	if err != nil {
		return nil, err
	}
	c.ShowFirst(c.Name, 1)
	return function.TextLiteral(t.SQL()), nil
}

// CheckMode refuses DROPMALFORMED, since a function cannot drop a row.
func CheckMode(c *function.Call, mode textual.Mode) error {
	if mode == textual.DropMalformed {
		return sparkerr.Analysis.New("PARSE_MODE_UNSUPPORTED",
			"%s does not support the mode DROPMALFORMED. Use PERMISSIVE or FAILFAST.", c.Name)
	}
	return nil
}

// Call returns the call of a kernel on the first argument. The other arguments have already decided what it does.
func Call(c *function.Call, options option.Map, result *types.Type, newBody func() function.Body) *plan.Call {
	if c.Display == nil {
		c.ShowFirst(c.Name, 1)
	}
	return &plan.Call{Args: c.Args[:1:1], Fn: &kernel.Scalar{
		Name:     c.Name,
		Variant:  fmt.Sprint(c.Variant(), result, options),
		Type:     result,
		Nullable: true,
		Strict:   true,
		New:      func() kernel.Func { return newBody().Returning(result) },
	}}
}

// Print returns the call of a function such as to_json, which gives the text of each value.
func Print(c *function.Call, options option.Map, format text.Formatter) *plan.Call {
	return Call(c, options, types.String, func() function.Body {
		var buf []byte
		return function.Rows(func(out *vector.Vector, args []*vector.Vector, row int) error {
			buf = format(buf[:0], args[0], row)
			out.AppendBytes(buf)
			return nil
		})
	})
}

// PrintNull returns what a function such as to_json makes of an untyped NULL.
func PrintNull(c *function.Call) plan.Expr {
	c.ShowFirst(c.Name, 1)
	return &plan.Literal{Type: types.String}
}
