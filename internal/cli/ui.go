package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"vonk/internal/engine/conf"
	"vonk/internal/eventlog"
	"vonk/internal/insight/history"
	"vonk/internal/insight/report"
	"vonk/internal/insight/web"
	"vonk/internal/panics"
	"vonk/internal/storage"
)

type uiOptions struct {
	access accessFlags
	port   int
	cache  string
	conf   []string
}

func newUI() *cobra.Command {
	var o uiOptions
	cmd := &cobra.Command{
		Use:   "ui [DIR]",
		Short: "Browse the event logs of any Spark, each with its diagnosis",
		Long: `Serves the web UI and Spark's /api/v1 over a folder or bucket of event logs, or over one log.
With no DIR, it shows the runs of vonk. New and running logs appear by themselves.`,
		Example: `  vonk ui /var/log/spark
  vonk ui s3://logs/spark --port 8080`,
		Args: cobra.MaximumNArgs(1),
		RunE: o.run,
	}
	o.access.register(cmd)
	cmd.Flags().IntVar(&o.port, "port", 18080, "the port to serve on; 0 for any that is free")
	cmd.Flags().StringVar(&o.cache, "cache", "256m", "the `SIZE` of the memory for opened applications")
	cmd.Flags().StringArrayVarP(&o.conf, "conf", "c", nil, "a setting of the object store, as `KEY=VALUE`; may be repeated")
	return cmd
}

func (o *uiOptions) run(cmd *cobra.Command, args []string) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	guard, err := o.access.guard("")
	if err != nil {
		return err
	}
	folder, location, err := o.open(ctx, args)
	if err != nil {
		return err
	}
	tries := uiPortTries
	if cmd.Flags().Changed("port") {
		tries = 1
	}
	listener, err := guard.listen(o.port, tries)
	if err != nil {
		return fmt.Errorf("%w. Choose another --port", err)
	}
	server := guard.serve(listener, web.Handler(web.Options{Source: folder, Location: location}))
	defer func() { _ = server.Close() }()
	cmd.PrintErrf("vonk: showing %s at %s\n", report.Text(location), server.printed)

	watched := panics.Start(func() error {
		folder.Watch(ctx, func(err error) { cmd.PrintErrln("vonk:", report.Text(err.Error())) })
		return nil
	})
	select {
	case <-ctx.Done():
		stop() // A second signal ends the process without waiting for the index to be saved.
		return <-watched
	case err := <-server.failed:
		return err
	}
}

func (o *uiOptions) open(ctx context.Context, args []string) (folder *history.Folder, location string, err error) {
	cacheBytes, err := conf.Size(o.cache)
	if err != nil {
		return nil, "", fmt.Errorf("--cache: %w", err)
	}
	settings, err := settingsOf(o.conf)
	if err != nil {
		return nil, "", err
	}
	if len(args) > 0 {
		location = args[0]
	} else if location, err = eventlog.DefaultDir(); err != nil {
		return nil, "", err
	} else if err := os.MkdirAll(location, 0o700); err != nil {
		return nil, "", err
	}
	fsys, name, location, err := logsAt(ctx, location, settings)
	if err != nil {
		return nil, "", err
	}
	index, _ := history.IndexOf(location) // With no home folder there is no index, and every start reads the logs.
	folder, err = history.Open(fsys, name, index, cacheBytes)
	return folder, location, err
}

func settingsOf(pairs []string) (map[string]string, error) {
	settings := map[string]string{}
	for _, pair := range pairs {
		key, value, err := splitSetting(pair)
		if err != nil {
			return nil, err
		}
		settings[key] = value
	}
	return settings, nil
}

// logsAt returns a file system that holds a path or URL, the name of that in it, and its canonical form.
// No name in a local file system leads outside it, not even through a link.
func logsAt(ctx context.Context, location string, settings map[string]string) (fsys fs.FS, name, canonical string, err error) {
	store, canonical, err := storage.Resolve(ctx, location, settings)
	if err != nil {
		return nil, "", "", err
	}
	entry, err := store.Stat(ctx, canonical)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, "", "", fmt.Errorf("%s: %w", location, fs.ErrNotExist)
	} else if err != nil {
		return nil, "", "", err
	}
	dir, name := canonical, "."
	if !entry.Folder {
		dir, name = storage.Parent(canonical), entry.Name()
	}
	if !filepath.IsAbs(dir) {
		return storage.FS(ctx, store, dir), name, canonical, nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, "", "", err
	}
	return root.FS(), name, canonical, nil
}
