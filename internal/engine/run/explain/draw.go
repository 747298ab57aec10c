package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"vonk/internal/engine/plan"
	"vonk/internal/lists"
)

// Section returns one titled part of explain's text.
func Section(title, body string) string { return "== " + title + " ==\n" + body + "\n" }

// Tree draws a plan with a line for each node.
func Tree(root *Node) string {
	return physicalPlan(plan.DrawTree(root, func(n *Node) string { return n.Text }, (*Node).drawnChildren))
}

// Formatted draws a plan with numbered names, and then describes each node, from the leaves up.
func Formatted(root *Node) string {
	// A subtree that the picture has in two places is numbered twice.
	type numbered struct {
		label    string
		children []numbered
	}
	count := 0
	var details strings.Builder
	var describe func(n *Node) numbered
	describe = func(n *Node) numbered {
		children := lists.Map(n.drawnChildren(), describe)
		count++
		fmt.Fprintf(&details, "\n(%d) %s\nOutput [%d]: [%s]\n", count, n.Name, len(n.Columns), plan.List(n.Columns))
		for _, line := range n.detailLines() {
			details.WriteString(line + "\n")
		}
		return numbered{label: fmt.Sprintf("%s (%d)", n.Name, count), children: children}
	}

	tree := plan.DrawTree(describe(root), func(n numbered) string { return n.label }, func(n numbered) []numbered { return n.children })
	return physicalPlan(tree + "\n" + details.String())
}

func physicalPlan(body string) string { return Section("Physical Plan", body) }

// detailLines returns what the formatted mode lists under a node's name, which the arguments therefore do not repeat.
func (n *Node) detailLines() (lines []string) {
	if n.Metadata != nil {
		lines = Entries(n.Metadata)
	} else if arguments := strings.TrimSpace(strings.TrimPrefix(n.Text, n.Name)); arguments != "" {
		lines = []string{"Arguments: " + arguments}
	}
	if n.Source != "" {
		lines = append(lines, "Source: "+n.Source)
	}
	return lines
}

// Entries formats metadata as "key: value", in the order of the keys.
func Entries(metadata map[string]string) (entries []string) {
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		entries = append(entries, key+": "+metadata[key])
	}
	return entries
}
