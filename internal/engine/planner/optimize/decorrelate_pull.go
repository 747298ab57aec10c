package optimize

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/lists"
)

// unnest returns a plan that reads nothing of outer, and conditions, such that the plan's rows which
// meet them for an outer row are sub's rows for it. The plan has sub's columns, and more. If grouped
// is not nil it is an aggregate without keys, which is allowed to lose its row for no input.
//
// Usually the correlated conditions can be pulled up to the top. An equality passes an aggregate as one more key,
// because it then selects whole groups:
//
//	SELECT max(y) FROM u WHERE u.k = t.k  =>  SELECT k, max(y) FROM u GROUP BY k    on u.k = t.k
//
// Otherwise the subquery is evaluated once for all distinct outer values; see unnestOverDomain.
func (o *optimizer) unnest(outer, sub plan.Node, grouped *plan.Aggregate) (plan.Node, []plan.Expr) {
	p := puller{optimizer: o, outer: outputSet(outer), grouped: grouped}
	n, conds := p.pull(sub)
	if !p.stuck {
		return n, conds
	}
	return o.unnestOverDomain(outer, sub, grouped)
}

// puller moves conditions that read outer columns upwards.
type puller struct {
	*optimizer
	outer   plan.ColumnSet
	grouped *plan.Aggregate // see unnest
	stuck   bool            // it met an outer reference that cannot move
}

func (p *puller) isCorrelated(e plan.Expr) bool { return reads(e, p.outer) }

func (p *puller) pull(n plan.Node) (plan.Node, []plan.Expr) {
	if p.stuck || !reads(n, p.outer) {
		return n, nil
	}
	switch n := n.(type) {
	case *plan.Filter:
		child, conds := p.pull(n.Child)
		pulled, rest := p.splitConditions(n.Cond, len(conds) > 0)
		return filter(child, rest...), append(conds, pulled...)
	case *plan.Join:
		return p.pullThroughJoin(n)
	}
	inputs := plan.Inputs(n)
	if len(inputs) != 1 || slices.ContainsFunc(plan.Exprs(n), p.isCorrelated) || isVolatile(n) {
		p.stuck = true
		return n, nil
	}
	switch n := n.(type) {
	case *plan.Project:
		child, conds := p.pull(n.Child)
		items := slices.Clone(n.Items)
		for _, col := range columnsIn(plan.Free(conds...), outputSet(child)) {
			if !hasColumn(n.Output(), col) {
				items = append(items, plan.PassOne(col))
			}
		}
		return &plan.Project{At: n.At, Child: child, Items: items}, conds
	case *plan.Sort, *plan.Repartition:
		return p.pull(inputs[0])
	case *plan.Generate:
		child, conds := p.pull(n.Child)
		return plan.WithInput(n, child), conds
	case *plan.Aggregate:
		child, conds := p.pull(n.Child)
		keys := itemList(slices.Clone(n.Keys))
		conds = p.onKeys(conds, func(e plan.Expr) plan.Expr { return keys.column(e) })
		// An aggregate left without keys would give its row whether or not the conditions hold.
		p.stuck = p.stuck || (len(n.Keys) == 0 && n != p.grouped)
		return &plan.Aggregate{At: n.At, Child: child, Keys: keys, Calls: n.Calls}, conds
	case *plan.Window:
		child, conds := p.pull(n.Child)
		window := plan.WithInput(copyOf(n), child).(*plan.Window)
		window.PartitionBy = slices.Concat(n.PartitionBy, p.keysOf(conds))
		return window, conds
	case *plan.Limit:
		input, order := orderOf(n.Child)
		child, conds := p.pull(input)
		p.stuck = p.stuck || n.Tail
		return p.limitPerKey(n, child, p.keysOf(conds), order), conds
	}
	p.stuck = true
	return n, nil
}

// splitConditions returns the conjuncts that move up and those that stay. One that can fail follows
// any correlated one before it, which may be its guard.
func (p *puller) splitConditions(cond plan.Expr, guarded bool) (pulled, rest []plan.Expr) {
	pulled, rest = split(plan.Conjuncts(cond), func(e plan.Expr) bool {
		if p.isCorrelated(e) {
			_, isKey := argsOf(e, kernel.OpEqual)
			guarded = guarded || !isKey
			return true
		}
		return guarded && plan.MayFail(e)
	})
	p.stuck = p.stuck || (cond != nil && plan.IsVolatile(cond))
	return pulled, rest
}

func (p *puller) pullThroughJoin(n *plan.Join) (plan.Node, []plan.Expr) {
	j := copyOf(n)
	var left, right, own []plan.Expr
	padsLeft, _ := n.Type.PadsWithNulls()
	if !padsLeft {
		j.Left, left = p.pull(n.Left)
	}
	if n.Type == plan.Inner {
		var rest []plan.Expr
		j.Right, right = p.pull(n.Right)
		own, rest = p.splitConditions(n.Cond, false)
		j.Cond = plan.And(rest...)
	}
	p.stuck = p.stuck || reads(j, p.outer)
	return j, slices.Concat(left, right, own)
}

// onKeys checks that each condition picks whole groups: it equates an inner expression with an outer
// one, or reads nothing inner. It returns the conditions with the inner expressions mapped by key.
func (p *puller) onKeys(conds []plan.Expr, key func(plan.Expr) plan.Expr) []plan.Expr {
	return lists.Map(conds, func(cond plan.Expr) plan.Expr {
		if p.outer.Covers(cond) {
			return cond
		}
		if args, ok := argsOf(cond, kernel.OpEqual, kernel.OpNullSafeEqual); ok {
			for inner := range args {
				if !p.isCorrelated(args[inner]) && p.outer.Covers(args[1-inner]) {
					args = slices.Clone(args)
					args[inner] = key(args[inner])
					return &plan.Call{Fn: cond.(*plan.Call).Fn, Args: args}
				}
			}
		}
		p.stuck = true
		return cond
	})
}

func (p *puller) keysOf(conds []plan.Expr) (keys []plan.Expr) {
	p.onKeys(conds, func(e plan.Expr) plan.Expr { keys = append(keys, e); return e })
	return keys
}

// orderOf takes the Sort out from under a Limit's Projects, which then also give what it reads.
func orderOf(n plan.Node) (plan.Node, []plan.SortKey) {
	switch n := n.(type) {
	case *plan.Sort:
		var keys itemList
		order := lists.Map(n.Keys, func(key plan.SortKey) plan.SortKey {
			key.Expr = keys.column(key.Expr)
			return key
		})
		return extendWith(n.Child, keys), order
	case *plan.Project:
		if child, order := orderOf(n.Child); order != nil {
			return extendWith(child, n.Items), order
		}
	}
	return n, nil
}

// limitPerKey applies a limit separately to the rows of each value of the keys.
func (o *optimizer) limitPerKey(limit *plan.Limit, n plan.Node, keys []plan.Expr, order []plan.SortKey) plan.Node {
	n, number := o.withRowNumbers(n, keys, order)
	conds := []plan.Expr{o.call(">", number, longLiteral(limit.Offset))}
	if limit.Count >= 0 {
		conds = append(conds, o.call("<=", number, longLiteral(limit.Offset+limit.Count)))
	}
	return filter(n, conds...)
}
