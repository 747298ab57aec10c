package session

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
)

// The settings that size the engine.
var (
	Master   = conf.Declare("spark.master", "local[*]", parseMaster, "How many cores to use: local[N], or local[*] for all.")
	Memory   = conf.Declare("spark.vonk.memory", "0", conf.Size, "The engine's memory budget, as --memory gives it; 0 for most of the machine's.")
	localDir = conf.Declare("spark.local.dir", "", conf.Text, "The folder for what does not fit in memory. Unset, it is the system's temporary folder.")
	appName  = conf.Declare("spark.app.name", "vonk", conf.Text, "The application's name in its event log.")
)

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

// Host is an application: what all its sessions share.
type Host struct {
	Engine      *schedule.Engine
	Settings    conf.Conf // those that a new session starts with
	GlobalViews Views
	Warnings    io.Writer // nil for standard error
	// Script says that the application is one run of a script, as under vonk run and vonk.session().
	// It is set before the first session is made.
	Script bool

	log        *eventlog.Writer
	changes    changes
	catalogUse catalogUse
	persisted  persisted

	cleanUpMu sync.Mutex
	cleanUps  []func() error
}

// NewHost returns the host of an engine that the caller has started.
func NewHost(engine *schedule.Engine, settings conf.Conf) *Host {
	return &Host{Engine: engine, Settings: settings}
}

// Start starts an engine and its event log, as the settings say. The readers get the events too, with or without a log.
func Start(ctx context.Context, settings conf.Conf, readers ...io.Writer) (*Host, error) {
	id := fmt.Sprintf("local-%d-%d", time.Now().UnixMilli(), os.Getpid())
	settings, err := settings.With("spark.app.id", id)
	if err != nil {
		return nil, err
	}
	spillDir, _, _ := strings.Cut(localDir.In(settings), ",")
	options := schedule.Options{
		Cores: Master.In(settings), MemoryBytes: Memory.In(settings), SpillDir: spillDir,
		AppID: id, AppName: appName.In(settings), Conf: settings,
	}
	options.MemoryBytes = cmp.Or(options.MemoryBytes, memory.Default())
	memory.Bound(options.MemoryBytes)
	host := &Host{Settings: settings}
	if logEnabled.In(settings) {
		if host.log, err = host.createLog(ctx, id); err != nil {
			return nil, fmt.Errorf("starting the event log (%s chooses its folder): %w", logDir.Key, err)
		}
		readers = append(readers, host.log)
	}
	if len(readers) > 0 {
		options.Log = io.MultiWriter(readers...)
	}
	host.Engine = schedule.NewEngine(options)
	return host, nil
}

// PrintWarning writes a warning where the application's owner sees it.
func (h *Host) PrintWarning(text string) {
	warning.PrintTo(cmp.Or[io.Writer](h.Warnings, os.Stderr))(text)
}

// OnClose has Close call cleanUp, while the engine still runs. The last that was added runs first.
func (h *Host) OnClose(cleanUp func() error) {
	h.cleanUpMu.Lock()
	defer h.cleanUpMu.Unlock()
	h.cleanUps = append(h.cleanUps, cleanUp)
}

// Close runs the clean-ups, ends the application, and finishes its event log.
func (h *Host) Close() (err error) {
	h.cleanUpMu.Lock()
	cleanUps := h.cleanUps
	h.cleanUps = nil
	h.cleanUpMu.Unlock()
	for _, cleanUp := range slices.Backward(cleanUps) {
		err = errors.Join(err, cleanUp())
	}
	h.Engine.Close()
	return errors.Join(err, h.closeLog())
}
