package optimize

import (
	"strings"
	"testing"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	"vonk/internal/invariants"
)

func TestABrokenRuleIsNamed(t *testing.T) {
	if !invariants.Enabled {
		t.Skip("rules are checked only under -tags invariants")
	}
	rows := &plan.Range{Column: plan.NewColumn("id", types.Long, false)}
	unknown := plan.NewColumn("unknown", types.Boolean, false)
	o := &optimizer{}
	o.run([]rule{
		{name: "Sound", apply: func(_ *optimizer, n plan.Node) plan.Node { return filter(n, plan.True) }},
		{name: "Broken", apply: func(_ *optimizer, n plan.Node) plan.Node { return filter(n, unknown) }},
	}, rows)
	if o.err == nil || !strings.Contains(o.err.Error(), "the rule Broken is not a valid plan: in Filter unknown") {
		t.Errorf("got %v", o.err)
	}
}

func TestWhatRequiredRulesRemoveIsNotExecutable(t *testing.T) {
	rows := func() plan.Node { return &plan.Range{Column: plan.NewColumn("id", types.Long, false)} }
	for _, n := range []plan.Node{
		&plan.Hint{Child: rows()},
		&plan.SetOp{Left: rows(), Right: rows()},
		&plan.Join{Left: rows(), Right: rows(), Lateral: true},
		filter(rows(), &plan.Subquery{Kind: plan.ExistsSubquery, Plan: rows()}),
	} {
		if checkExecutable(&plan.Limit{Child: n}) == nil {
			t.Errorf("%s counts as executable", n)
		}
	}
	if err := checkExecutable(join(plan.Inner, rows(), rows())); err != nil {
		t.Error(err)
	}
}
