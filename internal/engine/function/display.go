package function

import (
	"fmt"
	"slices"
	"strings"

	"vonk/internal/lists"
)

// ShowAs names the call's column as if the function were called name, with more arguments.
func (c *Call) ShowAs(name string, more ...string) {
	c.Display = func(args []string) string {
		return name + "(" + strings.Join(slices.Concat(args, more), ", ") + ")"
	}
}

// ShowFirst names the call's column as if the function were called name, with its first n arguments.
func (c *Call) ShowFirst(name string, n int) {
	c.Display = func(args []string) string { return name + "(" + strings.Join(args[:min(n, len(args))], ", ") + ")" }
}

// ShowLike sets Display from a format in which %[1]s is the first argument.
func (c *Call) ShowLike(format string) {
	c.Display = func(args []string) string {
		return fmt.Sprintf(format, lists.Map(args, func(arg string) any { return arg })...)
	}
}
