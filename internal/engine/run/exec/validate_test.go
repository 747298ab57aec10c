package exec

import (
	"strings"
	"testing"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/data/vector/vectortest"
	"vonk/internal/engine/plan"
)

func TestValidatingNamesTheOperator(t *testing.T) {
	emit := Validating("Project", []*plan.Column{plan.NewColumn("x", types.Int, true)}, func(*vector.Batch) error { return nil })
	if err := emit(vectortest.BatchOf(vector.Const(types.Int, nil, 3))); err != nil {
		t.Errorf("a valid batch gives %v", err)
	}
	for want, col := range map[string]*vector.Vector{
		"Project emitted an empty batch":   vector.Const(types.Int, nil, 0),
		"Project emitted an invalid batch": vector.Const(types.Long, nil, 3),
	} {
		if err := emit(vectortest.BatchOf(col)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
