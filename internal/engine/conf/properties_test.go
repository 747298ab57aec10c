package conf_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	_ "vonk/internal/cli" // Only a package that is linked declares its settings, and the registry's tests need them all.
	"vonk/internal/engine/connector/delta"
)

func TestEveryRecordedTablePropertyHasAClass(t *testing.T) {
	recorded, err := os.ReadFile("recorded/properties.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(recorded)) {
		name, _, _ := strings.Cut(line, "\t")
		if !slices.ContainsFunc(delta.Properties(), func(p delta.Property) bool { return p.Name == name }) {
			t.Errorf("%s has no class in package delta", name)
		}
	}
}
