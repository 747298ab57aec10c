package cli

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"vonk/internal/launch"
)

// submitArgs holds the flags that PySpark gives spark-submit when Python itself starts the session, as in a notebook.
const submitArgs = "PYSPARK_SUBMIT_ARGS"

func newAttend() *cobra.Command {
	var flags jobFlags
	cmd := &cobra.Command{
		Use:    "attend NAME",
		Short:  "Run the engine of vonk.session()",
		Hidden: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			words, err := launch.SplitWords(os.Getenv(submitArgs))
			if err == nil {
				err = cmd.Flags().Parse(words)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", submitArgs, err)
			}
			job, err := flags.job(cmd, args)
			if err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGINT, syscall.SIGTERM)
			defer stop()
			return launch.Attend(ctx, job)
		},
	}
	flags.register(cmd)
	return cmd
}
