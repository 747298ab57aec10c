package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"vonk/internal/insight/simulate"
	"vonk/internal/insight/sizing"
)

var sizeFormats = map[string]func(*sizing.Size) string{"conf": (*sizing.Size).Conf, "k8s": (*sizing.Size).Kubernetes}

func newSize() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "size [LOG]",
		Short: "Size driver and executors from what a run used",
		Long: `Gives the cores, memory, overhead and number of executors that a run needs, each with its reason.
A figure that the log cannot support is marked "not measured". With no LOG, it sizes the newest run of vonk.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			write, ok := sizeFormats[format]
			if !ok {
				return unusable(fmt.Errorf("--format takes conf or k8s, not %q", format))
			}
			a, err := readOneApp(cmd, args)
			if err != nil {
				return err
			}
			_, err = io.WriteString(cmd.OutOrStdout(), write(sizing.Recommend(a, simulate.New(a))))
			return err
		},
	}
	cmd.Flags().StringVar(&format, "format", "conf", "conf for spark-submit flags, or k8s for a SparkApplication of the Spark operator")
	return cmd
}
