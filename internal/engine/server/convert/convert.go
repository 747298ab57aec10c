// Package convert turns Spark Connect's protobuf plans into syntax trees, and types and values back into protobuf.
//
// A plan can hold a SQL command, a call of the catalog or a show(), and converting it runs those.
//
// Like a parser, a conversion leaves its recursion by panicking with an error. No such panic leaves the package:
// each exported function catches it and returns the error.
package convert

import (
	"context"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	pb "vonk/internal/engine/server/connect/sparkpb"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

// Client is what a plan can refer to besides its session.
type Client interface {
	// Handle returns a plan that was bound earlier.
	Handle(id string) (*ast.Resolved, error)
	// Frame returns the bound plan of a script's DataFrame, or nil if the script no longer has it.
	Frame(planID int64) *ast.Resolved
	// CachedArtifact returns the part of a local relation that was uploaded under a hash.
	CachedArtifact(hash string) ([]byte, error)
	// WarningsBelowTable returns what to add to the text of show().
	WarningsBelowTable() string
}

// Converter converts the plans of one request.
type Converter struct {
	ctx     context.Context
	session *session.Session
	client  Client
	conf    conf.Conf
	classic bool // follows classic Spark where Spark Connect differs
	// narrowsDecimals ignores the type that the client sends with a decimal literal.
	narrowsDecimals bool

	references map[int64]ast.Relation // the DataFrames that subqueries name
}

// New returns the converter of a request.
func New(ctx context.Context, s *session.Session, client Client, classic bool) *Converter {
	return &Converter{ctx: ctx, session: s, client: client, conf: s.Conf(), classic: classic, references: map[int64]ast.Relation{}}
}

// Bind converts and analyzes a DataFrame.
func (c *Converter) Bind(r *pb.Relation) (_ *ast.Resolved, err error) {
	defer catch(&err)
	return c.bind(r), nil
}

func (c *Converter) bind(r *pb.Relation) *ast.Resolved {
	return must(c.session.Analyze(c.ctx, c.relation(c.pin(r))))
}

// BindAs binds a finished plan as the DataFrame that the client knows as r.
func (c *Converter) BindAs(r *pb.Relation, n plan.Node) (*ast.Resolved, error) {
	return c.session.Analyze(c.ctx, mark(&ast.Resolved{Plan: n}, r.GetCommon()))
}

// SQL binds the query of spark.sql, or runs its command and returns the rows.
func (c *Converter) SQL(r *pb.Relation) (_ *ast.Resolved, isQuery bool, err error) {
	defer catch(&err)
	rows, isQuery := c.sql(r)
	return rows, isQuery, nil
}

// Statement converts a command that makes a view or writes, and refuses any other.
func (c *Converter) Statement(command *pb.Command) (_ ast.Statement, err error) {
	defer catch(&err)
	switch x := command.GetCommandType().(type) {
	case *pb.Command_CreateDataframeView:
		return c.createView(x.CreateDataframeView), nil
	case *pb.Command_WriteOperation:
		return c.write(x.WriteOperation), nil
	case *pb.Command_WriteOperationV2:
		return c.writeTo(x.WriteOperationV2), nil
	}
	return nil, Refusal(command, "command_type")
}

// Function converts the user's function that a command registers.
func (c *Converter) Function(command *pb.Command) (_ *ast.PythonFunction, err error) {
	defer catch(&err)
	if tableFunction := command.GetRegisterTableFunction(); tableFunction != nil {
		return c.tableFunction(tableFunction), nil
	}
	return c.function(command.GetRegisterFunction()), nil
}

// Schema parses a relation's schema, which is written as JSON or as DDL.
func (c *Converter) Schema(text string) (_ *types.Type, err error) {
	defer catch(&err)
	return structType(c.schemaText(text)), nil
}

func lookup[K comparable, V any](table map[K]V, key K) V {
	value, ok := table[key]
	if !ok {
		panic(InvalidPlan("%v is not one of the choices", key))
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

// convertAll converts a repeated field. An empty one gives nil, which the syntax tree takes for a clause that is absent.
func convertAll[T, R any](list []T, convert func(T) R) []R {
	if len(list) == 0 {
		return nil
	}
	return lists.Map(list, convert)
}
