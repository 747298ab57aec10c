package physical

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"vonk/internal/engine/plan"
)

const reusedExchange = "ReusedExchange"

func itoa(n int) string { return strconv.Itoa(n) }

func trimComma(text string) string { return strings.TrimSuffix(text, ",") }

func entries(metadata map[string]string) (lines []string) {
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		lines = append(lines, key+": "+metadata[key])
	}
	return lines
}

// Label returns a node that is only ever shown.
func Label(name, text string, children ...*Node) *Node {
	n := &Node{Name: name, Text: func() string { return text }, Children: children}
	if len(children) > 0 {
		n.Columns = children[0].Columns
	}
	return n
}

// Shown returns a plan as explain and the log have it: with Spark's nodes around each exchange, and
// what filled a cache under its scan. The subqueries hang from its root.
func (n *Node) Shown(subqueries ...*Node) *Node {
	if n.reader != nil {
		return n.reader.shown(n.Children[0].Shown(subqueries...))
	}
	shown := *n
	shown.Children = nil
	for _, child := range n.Children {
		shown.Children = append(shown.Children, child.Shown())
	}
	if scan, ok := n.logical.(*plan.Scan); ok && len(n.Children) == 0 {
		if stored, ok := scan.Table.(Stored); ok {
			if _, below := stored.Shown(); below != nil {
				shown.Children = []*Node{below}
			}
		}
	}
	shown.Children = append(shown.Children, subqueries...)
	return &shown
}

// Adaptive returns a shown plan under the node that says whether it may still change, if it can at all.
func (q *Query) Adaptive(shown *Node, final bool) *Node {
	var exchanges func(n *Node) bool
	exchanges = func(n *Node) bool {
		return strings.HasSuffix(n.Name, "Exchange") || n.Name == "Subquery" || slices.ContainsFunc(n.Children, exchanges)
	}
	if !q.adaptive || !exchanges(shown) {
		return shown
	}
	return Label("AdaptiveSparkPlan", fmt.Sprint("AdaptiveSparkPlan isFinalPlan=", final), shown)
}

func drawn(n *Node) []*Node {
	if n.Name == reusedExchange {
		return nil
	}
	return n.Children
}

// Tree draws a shown plan.
func Tree(root *Node) string {
	return plan.DrawTree(root, func(n *Node) string { return n.Text() }, drawn)
}

// Formatted draws a shown plan with numbered names, and then describes each node.
func Formatted(root *Node) string {
	numbers := map[*Node]int{}
	var details strings.Builder
	var describe func(n *Node)
	describe = func(n *Node) {
		for _, child := range drawn(n) {
			describe(child)
		}
		numbers[n] = len(numbers) + 1
		fmt.Fprintf(&details, "\n(%d) %s\nOutput [%d]: [%s]\n", numbers[n], n.Name, len(n.Columns), plan.List(n.Columns))
		var lines []string
		if n.Metadata != nil {
			lines = entries(n.Metadata())
		} else if arguments := strings.TrimSpace(strings.TrimPrefix(n.Text(), n.Name)); arguments != "" {
			lines = []string{"Arguments: " + arguments}
		}
		if n.Source != "" {
			lines = append(lines, "Source: "+n.Source)
		}
		for _, line := range lines {
			details.WriteString(line + "\n")
		}
	}
	describe(root)
	return plan.DrawTree(root, func(n *Node) string { return fmt.Sprintf("%s (%d)", n.Name, numbers[n]) }, drawn) + "\n" + details.String()
}

// Pipelines lists the fused pipelines of a shown plan: each one's operators from the source on, and the
// kernels that they call.
func Pipelines(root *Node) string {
	var pipelines []string
	var fuse func(n *Node) string
	fuse = func(n *Node) (lines string) {
		for _, child := range drawn(n) {
			below := fuse(child)
			if strings.HasSuffix(child.Name, "Exchange") || child.Name == "Subquery" {
				pipelines = append(pipelines, below)
				lines += fmt.Sprintf("read pipeline %d\n", len(pipelines))
			} else {
				lines += below
			}
		}
		if n.logical == nil {
			return lines
		}
		lines += n.Text() + "\n"
		if !strings.HasSuffix(n.Name, "Exchange") && n.Name != "Sort" {
			for _, signature := range kernelsOf(n.logical) {
				lines += "    kernel " + signature + "\n"
			}
		}
		return lines
	}
	last := fuse(root)
	pipelines = append(pipelines, last)
	text := fmt.Sprintf("Found %d fused pipelines. They call precompiled vector kernels; no code is generated.\n", len(pipelines))
	for i, lines := range pipelines {
		text += fmt.Sprintf("== Pipeline %d / %d ==\n%s\n", i+1, len(pipelines), lines)
	}
	return text
}

func kernelsOf(n plan.Node) (signatures []string) {
	for _, e := range plan.Exprs(n) {
		plan.Any(e, func(e plan.Expr) bool {
			var name string
			switch e := e.(type) {
			case *plan.Call:
				name = e.Fn.Name
			case *plan.AggregateCall:
				name = e.Fn.Name
			case *plan.GeneratorCall:
				name = e.Fn.Name
			case *plan.Cast:
				name = "cast"
			default:
				return false
			}
			signatures = append(signatures, fmt.Sprintf("%s(%s): %s", name, plan.List(plan.TypesOf(plan.Exprs(e))), e.DataType()))
			return false
		})
	}
	slices.Sort(signatures)
	return slices.Compact(signatures)
}
