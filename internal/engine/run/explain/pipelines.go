package explain

import (
	"fmt"
	"slices"
	"strings"

	"vonk/internal/engine/plan"
)

// Pipelines lists the fused pipelines of a plan, which is our answer to the codegen mode: the operators of each from its
// source on, and the kernels that they call.
func Pipelines(root *Node) string {
	var pipelines []string
	var fuse func(n *Node) string
	fuse = func(n *Node) (lines string) {
		for _, child := range n.drawnChildren() {
			below := fuse(child)
			if child.endsPipeline() {
				pipelines = append(pipelines, below)
				below = fmt.Sprintf("read pipeline %d\n", len(pipelines))
			}
			lines += below
		}
		if n.Kind != KindOperator && n.Kind != KindExchange {
			return lines
		}

		lines += n.Text + "\n"
		for _, signature := range kernelSignatures(n.Exprs) {
			lines += "    kernel " + signature + "\n"
		}
		return lines
	}
	last := fuse(root)
	pipelines = append(pipelines, last)

	var text strings.Builder
	fmt.Fprintf(&text, "Found %d fused pipelines. They call precompiled vector kernels; no code is generated.\n", len(pipelines))
	for i, lines := range pipelines {
		text.WriteString(Section(fmt.Sprintf("Pipeline %d / %d", i+1, len(pipelines)), lines))
	}
	return text.String()
}

// kernelSignatures returns the distinct kernels that some expressions call, such as "+(bigint, bigint): bigint", sorted.
func kernelSignatures(exprs []plan.Expr) (signatures []string) {
	for _, root := range exprs {
		plan.Any(root, func(e plan.Expr) bool {
			if name := kernelName(e); name != "" {
				arguments := plan.List(plan.TypesOf(plan.Exprs(e)))
				signatures = append(signatures, fmt.Sprintf("%s(%s): %s", name, arguments, e.DataType()))
			}
			return false
		})
	}
	slices.Sort(signatures)
	return slices.Compact(signatures)
}

// kernelName returns "" for an expression that calls no kernel.
func kernelName(e plan.Expr) string {
	switch e := e.(type) {
	case *plan.Call:
		return e.Fn.Name
	case *plan.AggregateCall:
		return e.Fn.Name
	case *plan.GeneratorCall:
		return e.Fn.Name
	case *plan.Cast:
		return "cast"
	}
	return ""
}
