package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/server/connect"
	"vonk/internal/insight/history"
	"vonk/internal/launch"
	"vonk/internal/panics"
)

// uiPortTries is how many ports from the default one the UI tries, as Spark's does.
const uiPortTries = 16

var connectPort = conf.Declare("spark.connect.grpc.binding.port", "15002", conf.Between(0, math.MaxUint16),
	"The port of vonk serve, unless --port gives one.")

func newServe() *cobra.Command {
	var engine engineFlags
	var access accessFlags
	var port, webPort int
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve Spark Connect to any number of PySpark clients",
		Example: `  vonk serve --memory 16g
  SPARK_REMOTE=sc://localhost:15002 python job.py`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGINT, syscall.SIGTERM)
			defer stop()
			settings, err := engine.settings()
			if err != nil {
				return err
			}
			guard, err := access.guard(sparkToken(settings))
			if err != nil {
				return err
			}
			if !cmd.Flags().Changed("port") {
				port = connectPort.In(settings)
			}
			if !cmd.Flags().Changed("ui-port") {
				webPort = uiPort.In(settings)
			}
			listener, err := guard.listen(port, 1)
			if err != nil {
				return fmt.Errorf("%w. Choose another --port", err)
			}
			tries := uiPortTries
			if cmd.Flags().Changed("ui-port") {
				tries = 1
			}
			uiListener, err := guard.listen(webPort, tries)
			if err != nil {
				return fmt.Errorf("%w. Choose another --ui-port", err)
			}
			folder, err := launch.NewFolder()
			if err != nil {
				return err
			}
			defer folder.Remove()
			live := history.NewLive()
			var readers []io.Writer
			if uiEnabled.In(settings) {
				readers = append(readers, live)
			}
			host, err := launch.StartEngine(ctx, settings, cmd.ErrOrStderr(), readers...)
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, host.Close()) }()
			host.RollLogWhenLarge()

			server := connect.NewServer(connect.Options{Dir: folder.Path, Host: host, Access: guard.connect, TLS: guard.tls})
			defer server.Close()
			pages := http.NewServeMux()
			pages.HandleFunc("GET /metrics", server.Metrics)
			if uiEnabled.In(settings) {
				pages.Handle("/", livePages(live, host))
			}
			web := guard.serve(uiListener, pages)
			defer func() { _ = web.Close() }()

			failed := panics.Start(func() error { return server.Serve(listener) })
			cmd.PrintErrf("vonk: serving Spark Connect at %s and its UI at %s\n", guard.connectAddress(listener), web.printed)
			select {
			case <-ctx.Done():
				stop() // A second signal ends the process at once.
				return nil
			case err := <-failed:
				return err
			case err := <-web.failed:
				return err
			}
		},
	}
	engine.register(cmd)
	access.register(cmd)
	cmd.Flags().IntVar(&port, "port", 15002, "the port of Spark Connect; 0 for any that is free")
	cmd.Flags().IntVar(&webPort, "ui-port", 4040, "the port of the UI and of /metrics; 0 for any that is free")
	return cmd
}
