package plan

import (
	"strings"
	"testing"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
)

func wantError(t *testing.T, err error, phrase string) {
	t.Helper()
	switch {
	case phrase == "" && err != nil:
		t.Errorf("got %v, want no error", err)
	case phrase != "" && (err == nil || !strings.Contains(err.Error(), phrase)):
		t.Errorf("got %v, want an error with %q", err, phrase)
	}
}

func retyped(col *Column, t *types.Type) *Column {
	return &Column{ID: col.ID, Name: col.Name, Type: t}
}

func TestCheck(t *testing.T) {
	x := NewColumn("x", types.Long, false)
	y := NewColumn("y", types.Long, false)
	flag := NewColumn("flag", types.Boolean, false)
	xs, ys := &Range{Column: x}, &Range{Column: y}
	test := func(args ...Expr) Expr {
		return &Call{Fn: &kernel.Scalar{Name: "test", Type: types.Boolean}, Args: args}
	}
	overXs := func(e Expr) Node { return &Project{Child: xs, Items: []Item{Define("e", e)}} }
	correlated := &Filter{Child: ys, Cond: test(x, y)}
	sum := Define("sum", &AggregateCall{Fn: &kernel.Aggregate{Name: "sum", Type: types.Long}, Args: []Expr{x}})

	const missing = "nothing below gives the column"
	const notBoolean = "should be BOOLEAN, but it is BIGINT"
	for name, c := range map[string]struct {
		plan Node
		want string // part of the error, or "" for a valid plan
	}{
		"column of the input":      {overXs(x), ""},
		"column of no input":       {overXs(y), missing + " y"},
		"error further down":       {&Limit{Child: overXs(y)}, "in Project"},
		"column that was dropped":  {&Filter{Child: overXs(True), Cond: test(x)}, missing + " x"},
		"column of another type":   {overXs(retyped(x, types.Int)), "should be BIGINT, but it is INT"},
		"nullable column":          {overXs(x.AsNullable()), ""},
		"parameter of a lambda":    {overXs(test(&Lambda{Params: []*Column{y}, Body: test(x, y)})), ""},
		"parameter outside":        {overXs(test(&Lambda{Params: []*Column{y}, Body: y}, y)), missing + " y"},
		"correlated subquery":      {overXs(&Subquery{Kind: ExistsSubquery, Plan: correlated}), ""},
		"error in a subquery":      {overXs(&Subquery{Plan: &Filter{Child: ys, Cond: flag}}), missing + " flag"},
		"IN of another type":       {overXs(&Subquery{Kind: InSubquery, Plan: ys, Values: []Expr{True}}), "should be BIGINT"},
		"lateral join":             {&Join{Left: xs, Right: correlated, Lateral: true}, ""},
		"correlated plain join":    {&Join{Left: xs, Right: correlated}, missing + " x"},
		"column on both sides":     {&Join{Left: xs, Right: xs}, "both sides have the column x"},
		"right side of semi join":  {&Filter{Child: &Join{Left: xs, Right: ys, Type: LeftSemi}, Cond: test(y)}, missing + " y"},
		"join on a number":         {&Join{Left: xs, Right: ys, Cond: x}, notBoolean},
		"filter on a number":       {&Filter{Child: xs, Cond: x}, notBoolean},
		"AND of a number":          {overXs(And(True, x)), notBoolean},
		"branch of another type":   {overXs(&Case{When: []Expr{True}, Then: []Expr{True}, Else: x, Type: types.Boolean}), notBoolean},
		"coalesce of another type": {overXs(&Coalesce{Args: []Expr{True, x}, Type: types.Boolean}), notBoolean},
		"item of another type":     {&Project{Child: xs, Items: []Item{{flag, x}}}, notBoolean},
		"input's column redefined": {&Project{Child: xs, Items: []Item{{x, &Literal{Type: types.Long}}}}, "is defined again"},
		"union of another type":    {&Union{Inputs: []Node{xs, ys}, Columns: []*Column{flag}}, notBoolean},
		"short row":                {&Expand{Child: xs, Columns: []*Column{y, flag}, Rows: [][]Expr{{x}}}, "different length"},
		"aggregate":                {&Aggregate{Child: xs, Calls: []Item{sum}}, ""},
		"aggregate in a project":   {overXs(sum.Expr), "outside the node that computes it"},
		"scalar among the calls":   {&Aggregate{Child: xs, Calls: []Item{Define("e", x)}}, "is not a *plan.AggregateCall"},
		"metric of the calls":      {&Observe{Child: xs, Calls: []Item{sum}, Metrics: []Item{Define("m", sum.Column)}}, ""},
		"metric of the rows":       {&Observe{Child: xs, Calls: []Item{sum}, Metrics: []Item{Define("m", x)}}, missing + " x"},
		"placeholder":              {overXs(&Call{Fn: &kernel.Scalar{Name: "over", Marker: 1, Type: types.Long}}), "placeholder"},
	} {
		t.Run(name, func(t *testing.T) { wantError(t, Check(c.plan, nil), c.want) })
	}
}

func TestCheckRewrite(t *testing.T) {
	x := NewColumn("x", types.Long, false)
	y := NewColumn("y", types.Long, false)
	outer := NewColumn("outer", types.Boolean, false)
	rows := func(columns ...*Column) Node { return &Previous{Columns: columns} }
	before := &Filter{Child: rows(x, y), Cond: outer}

	const changed = "the output changed"
	for name, c := range map[string]struct {
		after Node
		want  string
	}{
		"same outer reference": {&Filter{Child: rows(x, y), Cond: And(outer, True)}, ""},
		"new outer reference":  {&Filter{Child: rows(x, y), Cond: outer.Fresh()}, "nothing below gives"},
		"nullable":             {rows(x, y.AsNullable()), ""},
		"dropped":              {rows(x), changed},
		"reordered":            {rows(y, x), changed},
		"other id":             {rows(x, y.Fresh()), changed},
		"other name":           {rows(x, &Column{ID: y.ID, Name: "z", Type: y.Type}), changed},
		"other type":           {rows(x, retyped(y, types.Int)), changed},
	} {
		t.Run(name, func(t *testing.T) { wantError(t, CheckRewrite(before, c.after), c.want) })
	}
}
