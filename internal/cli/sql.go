package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"vonk/internal/launch"
	"vonk/internal/shell"
)

func newSQL() *cobra.Command {
	var engine engineFlags
	var text, file, format string
	var maxRows int
	cmd := &cobra.Command{
		Use:   "sql [-e SQL | -f FILE]",
		Short: "Run Spark SQL without Python; a shell when given neither -e nor -f",
		Example: `  vonk sql -e "SELECT count(*) FROM parquet.` + "\\`sales\\`" + `"
  vonk sql -f report.sql --conf day=2026-01-31 --format csv > report.csv`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			sh := &shell.Shell{Out: cmd.OutOrStdout(), Err: cmd.ErrOrStderr(), MaxRows: maxRows}
			if format == "" {
				format = "tsv"
				if term.IsTerminal(int(os.Stdout.Fd())) {
					format = "table"
				}
			}
			if err := sh.SetFormat(format); err != nil {
				return err
			}
			given := cmd.Flags().Changed("execute")
			interactive := !given && file == "" && term.IsTerminal(int(os.Stdin.Fd()))
			if !given && !interactive {
				if text, err = readScript(file, cmd.InOrStdin()); err != nil {
					return err
				}
			}
			settings, err := engine.settings()
			if err != nil {
				return err
			}
			host, err := launch.StartEngine(cmd.Context(), settings, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, host.Close()) }()
			sh.Session = host.NewSession()
			if interactive {
				return sh.Interact(cmd.Context(), os.Stdin)
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			signal.Ignore(syscall.SIGPIPE) // Under `| head` the write then fails, and the event log is still finished.
			switch err = sh.RunScript(ctx, file, text); {
			case errors.Is(err, syscall.EPIPE):
				return &exitError{code: exitBrokenPipe}
			case err != nil && errors.Is(ctx.Err(), context.Canceled):
				return &exitError{code: exitInterrupted, cause: errors.New("cancelled")}
			}
			return err
		},
	}
	engine.register(cmd)
	cmd.Flags().StringVarP(&text, "execute", "e", "", "the `SQL` to run: statements separated by semicolons")
	cmd.Flags().StringVarP(&file, "file", "f", "", "the `FILE` of statements to run")
	cmd.Flags().StringVar(&format, "format", "", "table, tsv, csv or json (default: table on a terminal, otherwise tsv)")
	cmd.Flags().IntVar(&maxRows, "max-rows", 1000, "the most rows in a table; the other formats print all")
	cmd.MarkFlagsMutuallyExclusive("execute", "file")
	return cmd
}

func readScript(file string, stdin io.Reader) (string, error) {
	var data []byte
	var err error
	if file == "" {
		data, err = io.ReadAll(stdin)
	} else {
		data, err = os.ReadFile(file)
	}
	if err != nil {
		return "", fmt.Errorf("reading the script: %w", err)
	}
	return shell.Decode(data)
}
