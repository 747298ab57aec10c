package launch

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"golang.org/x/term"

	"vonk/internal/engine/conf"
	"vonk/internal/panics"
)

var showProgress = conf.Declare("spark.ui.showConsoleProgress", "true", conf.Bool,
	"Under vonk run on a terminal, draws a bar while a long query runs.")

const (
	barDelay  = time.Second            // so that short queries draw nothing
	barPeriod = 200 * time.Millisecond // as on Spark
	barWidth  = 20
	clearLine = "\r\x1b[K"
)

// bar shows on a terminal how far a long action is. Of several at once, it shows the first.
type bar struct {
	terminal *os.File
	hidden   atomic.Bool
	busy     sync.Mutex
}

func newBar(w io.Writer) *bar {
	b := &bar{}
	b.terminal, _ = w.(*os.File)
	b.hidden.Store(b.terminal == nil || !term.IsTerminal(int(b.terminal.Fd())) || os.Getenv("TERM") == "dumb")
	return b
}

func (b *bar) hide() { b.hidden.Store(true) }

// watch follows one action. When stop returns, the line is clear for what the script prints next.
func (b *bar) watch(callSite string) (update func(done, total int), stop func()) {
	if b.hidden.Load() || !b.busy.TryLock() {
		return nil, func() {}
	}
	var tasks atomic.Pointer[[2]int]
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer panics.Log()
		defer close(stopped)
		defer b.busy.Unlock()
		began := time.Now()
		drawn := ""
		for wait := barDelay; ; wait = barPeriod {
			select {
			case <-stopping:
				_, _ = io.WriteString(b.terminal, drawn)
				return
			case <-time.After(wait):
				if counts := tasks.Load(); counts != nil {
					columns, _, _ := term.GetSize(int(b.terminal.Fd()))
					_, _ = io.WriteString(b.terminal, clearLine+barText(callSite, counts[0], counts[1], time.Since(began), columns))
					drawn = clearLine
				}
			}
		}
	}()
	return func(done, total int) { tasks.Store(&[2]int{done, total}) }, sync.OnceFunc(func() {
		close(stopping)
		<-stopped
	})
}

func barText(callSite string, done, total int, elapsed time.Duration, columns int) string {
	if action, place, found := strings.Cut(callSite, " at "); found {
		callSite = action + " at " + filepath.Base(place)
	}
	full := min(done, total) * barWidth / max(total, 1)
	blocks := strings.Repeat("█", full) + strings.Repeat("░", barWidth-full)
	line := fmt.Sprintf("%s %d/%d tasks, %s  %s", blocks, done, total, elapsed.Truncate(time.Second), callSite)
	text := slices.DeleteFunc([]rune(line), unicode.IsControl)
	if columns > 0 && len(text) >= columns { // A line that wraps cannot be cleared.
		text = text[:columns-1]
	}
	return string(text)
}
