// Package application starts and ends one Spark application: an engine of the size that the settings give, and its event log.
package application

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/run/schedule"
	"vonk/internal/engine/warning"
	"vonk/internal/eventlog"
	"vonk/python"
)

// The settings that size the engine.
var (
	Master = conf.Declare("spark.master", "local[*]", parseMaster, "How many cores to use: local[N], or local[*] for all.")
	Memory = conf.Declare("spark.vonk.memory", "0", conf.Size,
		"The engine's memory budget, as --memory gives it; 0 for most of the machine's.")
	localDir = conf.Declare("spark.local.dir", "", conf.Text,
		"The folder for what does not fit in memory. Unset, it is the system's temporary folder.")
	appName = conf.Declare("spark.app.name", "vonk", conf.Text, "The application's name in its event log.")
)

// StartKeys are the settings that cannot change once the engine runs.
var StartKeys = []string{Master.Key, Memory.Key, localDir.Key}

var masterPattern = regexp.MustCompile(`^local(?:\[(\*|[1-9]\d{0,3})(?:\s*,\s*\d+)?\])?$`)

// parseMaster returns the number of cores, or 0 for all.
func parseMaster(text string) (int, error) {
	match := masterPattern.FindStringSubmatch(strings.TrimSpace(text))
	switch {
	case match == nil:
		return 0, errors.New("the engine runs on one machine, as local, local[N] or local[*]")
	case match[1] == "":
		return 1, nil
	case match[1] == "*":
		return 0, nil
	}
	return strconv.Atoi(match[1])
}

// Application is a running engine with its event log.
type Application struct {
	Engine   *schedule.Engine
	Settings conf.Conf // those that a new session starts with
	Warnings io.Writer // nil for standard error

	log *eventlog.Writer

	cleanUpMu sync.Mutex
	cleanUps  []func() error
}

// MemoryBudget returns the bytes that the settings allow the engine.
func MemoryBudget(settings conf.Conf) int64 {
	return cmp.Or(Memory.In(settings), memory.Default())
}

// Start starts an engine and its event log, as the settings say. The readers get the events too, with or without a log.
func Start(ctx context.Context, settings conf.Conf, readers ...io.Writer) (*Application, error) {
	id := fmt.Sprintf("local-%d-%d", time.Now().UnixMilli(), os.Getpid())
	settings, err := settings.With("spark.app.id", id)
	if err != nil {
		return nil, err
	}
	spillDir, _, _ := strings.Cut(localDir.In(settings), ",")
	options := schedule.Options{
		Cores: Master.In(settings), MemoryBytes: MemoryBudget(settings), SpillDir: spillDir,
		AppID: id, Version: python.Version(), AppName: appName.In(settings), Conf: settings,
	}
	app := &Application{Settings: settings}
	if logEnabled.In(settings) {
		if app.log, err = app.createLog(ctx, id); err != nil {
			return nil, fmt.Errorf("starting the event log (%s chooses its folder): %w", logDir.Key, err)
		}
		readers = append(readers, app.log)
	}
	if len(readers) > 0 {
		options.Log = io.MultiWriter(readers...)
	}
	app.Engine = schedule.NewEngine(options)
	return app, nil
}

// PrintWarning writes a warning where the application's owner sees it.
func (a *Application) PrintWarning(text string) {
	warning.PrintTo(cmp.Or[io.Writer](a.Warnings, os.Stderr))(text)
}

// OnClose has Close call cleanUp, while the engine still runs. The last that was added runs first.
func (a *Application) OnClose(cleanUp func() error) {
	a.cleanUpMu.Lock()
	defer a.cleanUpMu.Unlock()
	a.cleanUps = append(a.cleanUps, cleanUp)
}

// Close runs the clean-ups, ends the application, and finishes its event log.
func (a *Application) Close() (err error) {
	a.cleanUpMu.Lock()
	cleanUps := a.cleanUps
	a.cleanUps = nil
	a.cleanUpMu.Unlock()
	for _, cleanUp := range slices.Backward(cleanUps) {
		err = errors.Join(err, cleanUp())
	}
	a.Engine.Close()
	return errors.Join(err, a.closeLog())
}
