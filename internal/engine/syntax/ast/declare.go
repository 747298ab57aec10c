package ast

import "vonk/internal/engine/data/types"

// DeclareVariables is DECLARE VARIABLE. Type or Default may be nil.
type DeclareVariables struct {
	Stmt
	Names   [][]string
	Type    *types.Type
	Default Expr
	Replace bool
}

// SetVariables is SET VARIABLE, with a value for each name or a query whose one row has them all.
type SetVariables struct {
	Stmt
	Names  [][]string
	Values []Expr // nil for DEFAULT
	Query  Relation
}

// DropTemporary is DROP TEMPORARY VARIABLE or FUNCTION.
type DropTemporary struct {
	Stmt
	Name               []string
	Function, IfExists bool
}

// Execute is EXECUTE IMMEDIATE.
type Execute struct {
	Stmt
	Text  Expr
	Into  [][]string
	Using []Expr // an Alias or a Column gives its name to a parameter
}

// CreateFunction is CREATE TEMPORARY FUNCTION ... RETURN.
type CreateFunction struct {
	Stmt
	Function *SQLFunction
	Replace  bool
}

// SQLFunction is a function whose body is an expression, or for a table function a query.
type SQLFunction struct {
	Name    string
	Params  []Param
	Returns *types.Type // nil for that of the body; of a table function, a struct of its columns
	Body    Expr
	Query   Relation

	Database string            // in which the body's names are found
	Settings map[string]string // under which it is bound
}

// Param is a parameter of a SQLFunction.
type Param struct {
	Name    string
	Type    *types.Type
	Default Expr
}
