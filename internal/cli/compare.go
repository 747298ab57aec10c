package cli

import (
	"github.com/spf13/cobra"

	"vonk/internal/insight/compare"
	"vonk/internal/insight/report"
)

func newCompare() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "compare BEFORE AFTER",
		Short: "Say what changed between two runs, and why",
		Long: `Matches the stages of two event logs by their plans, and accounts for the difference in time:
more input, a changed plan or setting, new skew, fewer or slower executors.`,
		Args: func(cmd *cobra.Command, args []string) error { return unusable(cobra.ExactArgs(2)(cmd, args)) },
		RunE: func(cmd *cobra.Command, args []string) error {
			before, err := readOneApp(cmd, args[:1])
			if err != nil {
				return err
			}
			after, err := readOneApp(cmd, args[1:])
			if err != nil {
				return err
			}
			comparison := compare.Runs(before, after)
			if asJSON {
				return report.JSON(cmd.OutOrStdout(), comparison)
			}
			return report.Comparison(cmd.OutOrStdout(), comparison)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
