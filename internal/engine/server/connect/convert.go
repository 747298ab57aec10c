package connect

import (
	"context"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

// converter turns the plans of one request into those of package ast. Like a parser, it leaves its
// recursion by panicking with a *sparkerr.Error, which the request's handler recovers.
type converter struct {
	ctx     context.Context
	client  *client
	conf    conf.Conf
	classic bool // follows classic Spark where Spark Connect differs
	// narrowsDecimals ignores the type that the client sends with a decimal literal.
	narrowsDecimals bool

	references map[int64]ast.Relation // the DataFrames that subqueries name
}

func (c *client) converter(ctx context.Context) *converter {
	return &converter{ctx: ctx, client: c, conf: c.session.Conf(), classic: c.server.options.Script != nil, references: map[int64]ast.Relation{}}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(asSparkError(err))
	}
}

func lookup[K comparable, V any](table map[K]V, key K) V {
	value, ok := table[key]
	if !ok {
		panic(invalidPlan("%v is not one of the choices", key))
	}
	return value
}

func valueOr[T any](value *T, fallback T) T {
	if value == nil {
		return fallback
	}
	return *value
}

func optionalInt(n *int32) *int {
	if n == nil {
		return nil
	}
	return new(int(*n))
}

// chosen returns the name of the field that is set in a oneof.
func chosen(m proto.Message, oneof protoreflect.Name) string {
	message := m.ProtoReflect()
	if field := message.WhichOneof(message.Descriptor().Oneofs().ByName(oneof)); field != nil {
		return string(field.Name())
	}
	if len(message.GetUnknown()) > 0 {
		panic(sparkerr.Unsupported("a kind of %s that is newer than Spark %s", message.Descriptor().Name(), sparkVersion))
	}
	panic(invalidPlan("a %s is missing", message.Descriptor().Name()))
}

func invalidPlan(format string, args ...any) error {
	return sparkerr.IllegalArgument.New("INVALID_PLAN_INPUT", "The client sent a plan that is not valid: "+format+".", args...)
}

// refusal names the feature to which a relation or command of the protocol belongs.
func refusal(kind string) error {
	switch {
	case strings.Contains(kind, "stream"), strings.Contains(kind, "with_state"):
		return sparkerr.Unsupported("Structured Streaming (%s)", kind)
	case strings.HasPrefix(kind, "ml_"):
		return sparkerr.Unsupported("MLlib")
	case strings.Contains(kind, "data_source"):
		return sparkerr.Unsupported("data sources written in Python")
	}
	return sparkerr.Unsupported("the operation %s", kind)
}

// convertAll converts a repeated field. An empty one gives nil, which the syntax tree takes for a clause that is absent.
func convertAll[T, R any](list []T, convert func(T) R) []R {
	if len(list) == 0 {
		return nil
	}
	return lists.Map(list, convert)
}
