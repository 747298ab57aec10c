package plan

import (
	"slices"
	"strings"
	"testing"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
)

func TestConditionsAreTheUsers(t *testing.T) {
	for condition, want := range map[string][]string{
		"((isnotnull(a#1) AND (a#1 > 3)) AND (f(b#2) OR (c#3 AND d#4)))": {"a#1 > 3", "f(b#2) OR (c#3 AND d#4)"},
		"isnotnull(a#1)":     nil,
		"(a#1 IN (1,2, 3...": {"(a#1 IN (1,2, 3..."},
	} {
		if got := Conditions(condition); !slices.Equal(got, want) {
			t.Errorf("%s: %q", condition, got)
		}
	}
}

func TestRulesSeeOnlyTheStartOfAHugeText(t *testing.T) {
	a := app.New()
	node := &eventlog.PlanNode{Name: "Filter", Text: "Filter a#1 IN (" + strings.Repeat("1,", 1<<20) + "2)"}
	a.Apply(&eventlog.SQLStart{Plan: node})
	if got := Read(a).Ops[0].Condition(); !strings.HasPrefix(got, "a#1 IN (1,") || len(got) > 1<<20 {
		t.Errorf("%d bytes", len(got))
	}
}
