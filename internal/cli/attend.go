package cli

import (
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"vonk/internal/launch"
)

func newAttend() *cobra.Command {
	return &cobra.Command{
		Use:    "attend NAME",
		Short:  "Run the engine of vonk.session()",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGINT, syscall.SIGTERM)
			defer stop()
			return launch.Attend(ctx, launch.Job{Script: args[0], Stdin: cmd.InOrStdin(), Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr()})
		},
	}
}
