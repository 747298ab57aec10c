package command

import (
	"slices"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/planner/analyze"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

func noVariable(name []string) error {
	return sparkerr.Analysis.New("UNRESOLVED_VARIABLE",
		"The variable %s cannot be resolved in system.session. Declare it with DECLARE VARIABLE.", quoted(name))
}

// variableKeys returns the keys of distinct variables, which need not exist.
func variableKeys(names ...[]string) (keys []string, _ error) {
	for _, name := range names {
		bare := analyze.BareVariableName(name)
		if len(bare) != 1 {
			return nil, noVariable(name)
		}
		key := strings.ToLower(bare[0])
		if slices.Contains(keys, key) {
			return nil, sparkerr.Analysis.New("DUPLICATE_ASSIGNMENTS", "The variable `%s` is assigned twice.", key)
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// checkNotVariable refuses SET name = value where the name is that of a variable, which it would leave unchanged.
func (r runner) checkNotVariable(key string) error {
	name, err := ast.SplitName(key)
	if err != nil {
		return nil //nolint:nilerr // What is not a name is not a variable.
	}
	if bare := analyze.BareVariableName(name); len(bare) == 1 {
		if _, declared := r.Declared().Variables[strings.ToLower(bare[0])]; declared {
			return sparkerr.Analysis.New("UNSUPPORTED_FEATURE.SET_VARIABLE_USING_SET",
				"%s is a variable, and SET changes only settings. Write SET VARIABLE.", quoted(name))
		}
	}
	return nil
}

// castForVariable converts a value to the type of a variable.
func (r runner) castForVariable(value *plan.Literal, t *types.Type) (*plan.Literal, error) {
	converted, err := function.Cast(value, t.AsNullable(), plan.CastANSI, r.Env().Zone())
	if err != nil {
		return nil, err
	}
	return r.Env().Fold(converted)
}

func (r runner) declareVariables(declare *ast.DeclareVariables) error {
	keys, err := variableKeys(declare.Names...)
	value := &plan.Literal{Type: declare.Type}
	if err == nil && declare.Default != nil {
		value, err = r.Constant(r.ctx, declare.Default)
	}
	if err == nil && declare.Type != nil {
		value, err = r.castForVariable(value, declare.Type)
	}
	if err != nil {
		return err
	}
	return r.Declare(func(d session.Declared) error {
		for _, key := range keys {
			if _, exists := d.Variables[key]; exists && !declare.Replace {
				return sparkerr.Analysis.New("VARIABLE_ALREADY_EXISTS", "The variable `%s` already exists. Write DECLARE OR REPLACE.", key)
			}
			d.Variables[key] = session.Variable{Value: value, Default: declare.Default}
		}
		return nil
	})
}

// setVariables changes all of them or none.
func (r runner) setVariables(set *ast.SetVariables) error {
	keys, err := variableKeys(set.Names...)
	if err != nil {
		return err
	}
	old := r.Declared().Variables
	query := set.Query
	values := slices.Clone(set.Values)
	for i, key := range keys {
		variable, exists := old[key]
		switch {
		case !exists:
			return noVariable(set.Names[i])
		case query != nil || values[i] != nil:
		case variable.Default != nil:
			values[i] = variable.Default
		default:
			values[i] = &ast.Literal{Value: &plan.Literal{Type: types.Null}}
		}
	}
	if query == nil {
		query = &ast.Project{Input: &ast.OneRow{}, Exprs: values}
	}
	row, err := r.oneRow(query, len(keys))
	if err != nil {
		return err
	}
	for i, key := range keys {
		if row[i], err = r.castForVariable(row[i], old[key].Value.Type); err != nil {
			return err
		}
	}
	return r.Declare(func(d session.Declared) error {
		for i, key := range keys {
			d.Variables[key] = session.Variable{Value: row[i], Default: old[key].Default}
		}
		return nil
	})
}

// oneRow returns the row of a query, or NULLs if it has none.
func (r runner) oneRow(query ast.Relation, width int) ([]*plan.Literal, error) {
	bound, err := r.Analyze(r.ctx, query)
	if err != nil {
		return nil, err
	}
	row := lists.Map(bound.Plan.Output(), func(col *plan.Column) *plan.Literal { return &plan.Literal{Type: col.Type} })
	if len(row) != width {
		return nil, sparkerr.Analysis.New("ASSIGNMENT_ARITY_MISMATCH",
			"There are %d variables, but the query has %d columns.", width, len(row))
	}
	rows, err := r.Head(r.ctx, bound.Plan, 2) // A second row is enough to refuse it.
	switch {
	case err != nil:
		return nil, err
	case rows.Len > 1:
		return nil, sparkerr.Spark.New("ROW_SUBQUERY_TOO_MANY_ROWS", "The query that gives values to variables has more than one row.")
	case rows.Len == 1:
		for i, value := range rows.Row(0) {
			row[i].Value = value
		}
	}
	return row, nil
}

func (r runner) createFunction(create *ast.CreateFunction) error {
	fn := *create.Function
	fn.Database = r.Database()
	fn.Settings = session.ViewSettings(r.Conf())
	key := strings.ToLower(fn.Name)
	if _, err := r.usage([]string{key}); err == nil && !create.Replace {
		return sparkerr.Analysis.New("ROUTINE_ALREADY_EXISTS", "The function `%s` already exists. Write CREATE OR REPLACE.", fn.Name)
	}
	if err := r.CheckFunction(r.ctx, &fn); err != nil {
		return err
	}
	r.DropFunction(key)
	return r.Declare(func(d session.Declared) error {
		d.Functions[key] = &fn
		return nil
	})
}

func (r runner) dropTemporary(drop *ast.DropTemporary) error {
	key := strings.ToLower(strings.Join(analyze.BareVariableName(drop.Name), "."))
	wasPython := drop.Function && r.DropFunction(key)
	return r.Declare(func(d session.Declared) error {
		if drop.Function {
			if !wasPython && d.Functions[key] == nil && !drop.IfExists {
				return sparkerr.Analysis.New("ROUTINE_NOT_FOUND", "The temporary function %s cannot be found.", quoted(drop.Name))
			}
			delete(d.Functions, key)
			return nil
		}
		if d.Variables[key].Value == nil && !drop.IfExists {
			return sparkerr.Analysis.New("VARIABLE_NOT_FOUND", "The variable %s cannot be found.", quoted(drop.Name))
		}
		delete(d.Variables, key)
		return nil
	})
}
