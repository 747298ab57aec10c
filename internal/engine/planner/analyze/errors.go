package analyze

import (
	"fmt"
	"strings"

	"vonk/internal/engine/sparkerr"
	"vonk/internal/lists"
)

// failure carries an error up to the entry point.
type failure struct{ err error }

func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = cause.err
	default:
		panic(cause)
	}
}

// attempt runs f, and returns the error that ended it.
func (a *analyzer) attempt(f func()) (err error) {
	around := a.surroundings
	depth := a.depth
	defer func() {
		a.surroundings = around
		a.depth = depth
	}()
	defer catch(&err)
	f()
	return nil
}

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](result T, err error) T {
	check(err)
	return result
}

// fail ends the analysis with an AnalysisException.
func fail(condition, format string, args ...any) {
	check(sparkerr.Analysis.New(condition, format, args...))
}

// failWith is fail for the errors whose parameters scripts read.
func failWith(condition string, params map[string]string, format string, args ...any) {
	check(&sparkerr.Error{Class: sparkerr.Analysis, Condition: condition, Message: fmt.Sprintf(format, args...), Params: params})
}

// failMismatch is fail for a DATATYPE_MISMATCH. The subject is what cannot be resolved, and the format says why.
func failMismatch(condition, subject, format string, args ...any) {
	fail(condition, "Cannot resolve %s due to data type mismatch: %s.", subject, fmt.Sprintf(format, args...))
}

// failArgument ends the analysis with an IllegalArgumentException.
func failArgument(format string, args ...any) {
	check(sparkerr.IllegalArgument.New("", format, args...))
}

// refuse ends the analysis for something that Spark can do and vonk cannot.
func refuse(format string, args ...any) { check(sparkerr.Unsupported(format, args...)) }

// kindOf names a node of the ast in a message.
func kindOf(node any) string { return strings.TrimPrefix(fmt.Sprintf("%T", node), "*ast.") }

// quote formats a name for a message.
func quote(parts ...string) string {
	return strings.Join(lists.Map(parts, func(part string) string { return "`" + strings.ReplaceAll(part, "`", "``") + "`" }), ".")
}

func bracket(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

func listFields(fields []field) string {
	return bracket(lists.Map(fields, func(f field) string { return quote(f.Name) }))
}
