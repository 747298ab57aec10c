package physical

import (
	"slices"
	"testing"

	"vonk/internal/engine/run/shuffle"
	"vonk/internal/lists"
)

func TestMergeNeighbors(t *testing.T) {
	const target, minimum = 10, 4
	for _, c := range []struct {
		sizes []int64
		ends  []int
	}{
		{[]int64{5, 4, 3, 9, 8, 1}, []int{2, 4, 6}},
		{[]int64{0, 0, 0}, []int{3}},
		{[]int64{0, 50, 0, 50}, []int{3, 4}}, // An empty partition gets no task of its own.
		{[]int64{10, 3}, []int{2}},           // Nor does a small one at the end.
	} {
		ranges := mergeNeighbors(c.sizes, span{hi: len(c.sizes)}, target, minimum)
		if ends := lists.Map(ranges, func(r shuffle.Range) int { return r.Hi }); !slices.Equal(ends, c.ends) {
			t.Errorf("%v is merged into ranges that end at %v, want %v", c.sizes, ends, c.ends)
		}
	}
}

func TestCoalescingFindsTheOutputOfEachInput(t *testing.T) {
	for inputs := range 20 {
		for asked := 1; asked < 25; asked++ {
			c := newCoalescing(inputs, asked)
			for input := range inputs {
				if output := c.outputOf(input); input < c.firstInput(output) || input >= c.firstInput(output+1) {
					t.Errorf("%+v: input %d is not in output %d", c, input, output)
				}
			}
		}
	}
}
