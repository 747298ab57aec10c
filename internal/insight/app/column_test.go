package app

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestColumnKeepsItsValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOf(rapid.Int64()).Draw(t, "values")
		var c Column
		for _, value := range values {
			c.add(value)
		}
		if !slices.Equal(c.Values(), values) {
			t.Fatalf("got %v", c.Values())
		}
	})
}
