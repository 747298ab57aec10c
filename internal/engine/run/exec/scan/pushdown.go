package scan

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/eval"
	"vonk/internal/engine/table"
)

// Pushdown is a scan's conditions, as a table can use them.
type Pushdown struct {
	Partition, Data []plan.Expr // those that read only partition columns, and the others
	Filters         []table.Filter

	partitionBy []*plan.Column
}

// Push divides the conditions of a scan into those that prune partitions and those that filter rows.
func Push(node *plan.Scan, conditions []plan.Expr) *Pushdown {
	p := &Pushdown{}
	for _, name := range node.Table.Layout().PartitionBy {
		col := plan.NewColumn(name, types.Null, true)
		if i := slices.IndexFunc(node.Columns, func(c *plan.Column) bool { return c.Name == name }); i >= 0 {
			col = node.Columns[i]
		}
		p.partitionBy = append(p.partitionBy, col)
	}
	for _, cond := range conditions {
		if p.Prunes(cond) {
			p.Partition = append(p.Partition, cond)
			continue
		}
		p.Data = append(p.Data, cond)
		if filter, ok := translate(cond); ok && node.Table.Pushes(filter) {
			p.Filters = append(p.Filters, filter)
		}
	}
	return p
}

// Prunes reports whether an expression has one value for each partition.
func (p *Pushdown) Prunes(e plan.Expr) bool {
	return len(p.partitionBy) > 0 && plan.SetOf(p.partitionBy).Covers(e)
}

// Request returns what to ask of the table, with what the joins have learned.
func (p *Pushdown) Request(node *plan.Scan, joins []JoinFilter) table.Request {
	request := table.Request{Schema: plan.SchemaOf(node.Columns), Filters: slices.Clone(p.Filters)}
	var pruning []JoinFilter
	for _, j := range joins {
		if p.Prunes(j.Key) {
			pruning = append(pruning, j)
			continue
		}
		for _, filter := range j.rangeFilters() {
			if node.Table.Pushes(filter) {
				request.Filters = append(request.Filters, filter)
			}
		}
	}
	if len(p.Partition)+len(pruning) > 0 {
		request.Prune = func(values *vector.Batch) ([]int32, error) { return p.prune(values, pruning) }
	}
	return request
}

// rangeFilters returns the least and the greatest key as filters, if the key is an integer column.
func (j JoinFilter) rangeFilters() []table.Filter {
	col, ok := j.Key.(*plan.Column)
	if !ok || j.Min == nil {
		return nil
	}
	bound := func(op table.Op, value any) table.Filter {
		return table.Filter{Op: op, Path: []string{col.Name}, Type: col.Type, Values: []any{value}, FromJoin: true}
	}
	return []table.Filter{bound(table.GreaterThanOrEqual, j.Min), bound(table.LessThanOrEqual, j.Max)}
}

// prune returns the partitions that may have matching rows, given a row of values for each.
func (p *Pushdown) prune(values *vector.Batch, joins []JoinFilter) (rows []int32, err error) {
	ctx := kernel.Background()
	defer ctx.Close()
	rows = vector.Sequence(nil, 0, values.Len)
	if len(rows) > 0 && len(p.Partition) > 0 {
		if rows, err = eval.Compile([]plan.Expr{plan.And(p.Partition...)}, p.partitionBy).Select(ctx, values); err != nil {
			return nil, err
		}
	}
	for i := 0; i < len(joins) && len(rows) > 0; i++ {
		keys, err := eval.Compile([]plan.Expr{joins[i].Key}, p.partitionBy).Eval(ctx, values.Select(nil, rows))
		if err != nil {
			return nil, err
		}
		rows = vector.Gather(nil, rows, joins[i].Select(nil, keys[0]))
	}
	return rows, nil
}

var filterOps = map[kernel.Op]table.Op{
	kernel.OpEqual:          table.EqualTo,
	kernel.OpNullSafeEqual:  table.EqualTo,
	kernel.OpIn:             table.In,
	kernel.OpLess:           table.LessThan,
	kernel.OpLessOrEqual:    table.LessThanOrEqual,
	kernel.OpGreater:        table.GreaterThan,
	kernel.OpGreaterOrEqual: table.GreaterThanOrEqual,
	kernel.OpIsNull:         table.IsNull,
	kernel.OpIsNotNull:      table.IsNotNull,
	kernel.OpStartsWith:     table.StringStartsWith,
	kernel.OpEndsWith:       table.StringEndsWith,
	kernel.OpContains:       table.StringContains,
}

// negatable are the functions that a filter may have under Not.
var negatable = []kernel.Op{kernel.OpEqual, kernel.OpIn, kernel.OpStartsWith, kernel.OpEndsWith, kernel.OpContains}

// translate returns a filter that holds wherever a condition is true.
func translate(cond plan.Expr) (table.Filter, bool) {
	switch cond := cond.(type) {
	case *plan.Logical:
		filter := table.Filter{Op: table.And}
		if cond.Or {
			filter.Op = table.Or
		}
		for _, arg := range cond.Args {
			if operand, ok := translate(arg); ok {
				filter.Operands = append(filter.Operands, operand)
			} else if cond.Or {
				return filter, false
			}
		}
		return filter, len(filter.Operands) > 0
	case *plan.Call:
		return translateCall(cond.Fn.Op, cond.Args)
	case *plan.Column, *plan.Field:
		return translateCall(kernel.OpEqual, []plan.Expr{cond, plan.True})
	}
	return table.Filter{}, false
}

func translateCall(op kernel.Op, args []plan.Expr) (filter table.Filter, ok bool) {
	if op == kernel.OpNot {
		if !slices.Contains(negatable, plan.OpOf(args[0])) {
			return filter, false
		}
		operand, ok := translate(args[0])
		return table.Filter{Op: table.Not, Operands: []table.Filter{operand}}, ok
	}
	filter.Op = filterOps[op]
	if filter.Op == "" {
		return filter, false
	}
	if _, literalIsFirst := args[0].(*plan.Literal); literalIsFirst && op.IsComparison() {
		filter.Op = filterOps[op.Mirrored()]
		args = []plan.Expr{args[1], args[0]}
	}

	filter.Path = pathOf(args[0])
	filter.Type = args[0].DataType()
	for _, arg := range args[1:] {
		literal, ok := arg.(*plan.Literal)
		if !ok || literal.Value == nil {
			return filter, false
		}
		filter.Values = append(filter.Values, literal.Value)
	}
	return filter, filter.Path != nil
}

// pathOf returns the names that lead to a column or to a field inside it, or nil for any other expression.
func pathOf(e plan.Expr) []string {
	switch e := e.(type) {
	case *plan.Column:
		return []string{e.Name}
	case *plan.Field:
		if path := pathOf(e.Child); path != nil {
			return append(path, e.Child.DataType().Fields[e.Ordinal].Name)
		}
	}
	return nil
}
