package internal_test

import (
	"os/exec"
	"strings"
	"testing"
)

// mayNotImport maps a prefix of packages to the prefixes that they must not depend on, even indirectly.
var mayNotImport = map[string][]string{
	"engine":                  {"insight", "cli", "launch"},
	"insight":                 {"engine", "cli", "launch"},
	"eventlog":                {"engine", "insight"},
	"storage":                 {"engine", "insight"},
	"engine/data/types":       {"engine/data/vector", "engine/data/kernel"},
	"engine/data/vector":      {"engine/data/kernel", "engine/plan", "engine/conf", "engine/memory"},
	"engine/plan":             {"engine/syntax/ast", "engine/function", "engine/run/exec"},
	"engine/run/exec":         {"engine/syntax/ast", "engine/planner/optimize", "engine/run/shuffle", "engine/run/physical"},
	"engine/planner/optimize": {"engine/syntax/ast", "engine/run/exec", "engine/run/physical"},
	"engine/run/physical":     {"engine/syntax/ast", "engine/run/schedule", "eventlog"},
	"engine/run/schedule":     {"engine/syntax/ast", "engine/server/session", "engine/server/connect"},
}

func TestLayers(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	within := func(path, prefix string) bool { return strings.HasPrefix(path+"/", "vonk/internal/"+prefix+"/") }
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		for layer, banned := range mayNotImport {
			for _, dependency := range paths[1:] {
				for _, prefix := range banned {
					if within(paths[0], layer) && within(dependency, prefix) {
						t.Errorf("%s depends on %s", paths[0], dependency)
					}
				}
			}
		}
	}
}
