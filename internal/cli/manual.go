package cli

import (
	_ "embed"
	"slices"
	"strings"
	"text/template"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

//go:embed manual.md.tmpl
var manual string

func newManual() *cobra.Command {
	return &cobra.Command{
		Use:    "manual",
		Short:  "Print docs/commands.md",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			commands := slices.DeleteFunc(slices.Clone(cmd.Root().Commands()), func(c *cobra.Command) bool {
				return !c.IsAvailableCommand() || c.HasSubCommands()
			})
			page := template.Must(template.New("").Funcs(template.FuncMap{"flags": flagRows}).Parse(manual))
			return page.Execute(cmd.OutOrStdout(), commands)
		},
	}
}

// flagRows returns the name and the meaning of each flag that help shows.
func flagRows(cmd *cobra.Command) (rows [][2]string) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		value, usage := pflag.UnquoteUsage(flag)
		name := strings.TrimSpace("--" + flag.Name + " " + value)
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		if !slices.Contains([]string{"", "[]", "false", "0"}, flag.DefValue) {
			usage += " (default: " + flag.DefValue + ")"
		}
		rows = append(rows, [2]string{name, strings.ReplaceAll(usage, "|", `\|`)})
	})
	return rows
}
