package cli

import (
	"os"
	"strings"
	"testing"
)

func TestThePageOfCommandsIsCurrent(t *testing.T) {
	var want strings.Builder
	root := newRoot()
	root.SetArgs([]string{"manual"})
	root.SetOut(&want)
	if err := root.Execute(); err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile("../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	if string(got) != want.String() {
		t.Error("docs/commands.md is not what the code gives: run make docs")
	}
}
