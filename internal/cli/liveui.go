package cli

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"

	"golang.org/x/term"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/server/session"
	"vonk/internal/insight/history"
	"vonk/internal/insight/web"
	"vonk/internal/launch"
)

var (
	uiEnabled = conf.Declare("spark.ui.enabled", "true", conf.Bool, "Shows the running application in the web UI.")
	uiPort    = conf.Declare("spark.ui.port", "4040", strconv.Atoi, "The first port that the UI tries; 0 for any that is free.")
	uiCancels = conf.Declare("spark.ui.killEnabled", "true", conf.Bool, "Lets the UI cancel jobs.")
)

func livePages(live *history.Live, host *session.Host) http.Handler {
	options := web.Options{Source: live}
	if uiCancels.In(host.Settings) {
		options.Cancel = host.Engine.CancelJob
	}
	return web.Handler(options)
}

// runUI is the UI of vonk run. It serves until the process ends.
type runUI struct {
	*history.Live
	stderr io.Writer
}

func (u runUI) Show(host *session.Host) string {
	guard, err := (&accessFlags{host: "127.0.0.1"}).guard("")
	if err != nil {
		return "" // Loopback without TLS has nothing to refuse.
	}
	listener, err := guard.listen(uiPort.In(host.Settings), uiPortTries)
	if err != nil {
		_, _ = fmt.Fprintf(u.stderr, "vonk: this run has no UI (%v); %s chooses its port\n", err, uiPort.Key)
		return ""
	}
	pages := guard.serve(listener, livePages(u.Live, host)) // The script matters more than its UI.
	_, asked := host.Settings.Values()[uiPort.Key]
	if file, ok := u.stderr.(*os.File); asked || (ok && term.IsTerminal(int(file.Fd()))) {
		_, _ = fmt.Fprintln(u.stderr, "vonk: the UI is at", pages.printed)
	}
	return pages.address
}

func newRunUI(stderr io.Writer) func(conf.Conf) launch.Viewer {
	return func(settings conf.Conf) launch.Viewer {
		if !uiEnabled.In(settings) {
			return nil
		}
		return runUI{history.NewLive(), stderr}
	}
}
