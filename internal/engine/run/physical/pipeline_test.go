package physical

import (
	"testing"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/run/exec"
	"vonk/internal/invariants"
)

func TestEveryBatchIsValidatedExactlyWithInvariants(t *testing.T) {
	emitsEmptyBatch := func(emit kernel.Emit) error { return emit(&vector.Batch{}) }
	node := &Node{newPipeline: func(*Stage) (*pipeline, error) {
		return &pipeline{
			run:      func(_ *exec.Task, _ int, emit kernel.Emit) error { return emitsEmptyBatch(emit) },
			segments: func(*exec.Task, int) []exec.Input { return []exec.Input{emitsEmptyBatch} },
		}, nil
	}}
	pipe, err := node.open(nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, in := range map[string]exec.Input{"partition": pipe.input(nil, 0), "segment": pipe.inputs(nil, 0)[0]} {
		if err := in(func(*vector.Batch) error { return nil }); (err != nil) != invariants.Enabled {
			t.Errorf("an empty batch in a %s gives %v", name, err)
		}
	}
}
