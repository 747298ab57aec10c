package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"vonk/internal/insight/units"
)

// Progress is a bar that appears on a terminal once reading has taken a noticeable time.
type Progress struct {
	out   io.Writer // nil when it is not a terminal
	next  time.Time
	shown bool
}

const (
	firstDelay  = 400 * time.Millisecond // a bar for a shorter read would only flicker
	redrawDelay = 100 * time.Millisecond
)

// NewProgress starts the clock of a bar.
func NewProgress(w io.Writer) *Progress {
	if _, isTerminal := terminalWidth(w); !isTerminal {
		return &Progress{}
	}
	return &Progress{out: w, next: time.Now().Add(firstDelay)}
}

// Update draws the bar, ten times a second at most. Total is 0 when it is not known.
func (p *Progress) Update(done, total int64) {
	if p.out == nil || time.Now().Before(p.next) {
		return
	}
	p.next = time.Now().Add(redrawDelay)
	p.shown = true
	const width = 20
	bar := units.Bytes(done)
	if total > 0 {
		full := int(min(done, total) * width / total)
		bar = strings.Repeat("█", full) + strings.Repeat("░", width-full) + " " + units.Percent(min(done, total), total)
	}
	_, _ = fmt.Fprintf(p.out, "\r\x1b[KReading %s", bar) // the report does not depend on the bar
}

// Clear takes the bar off the screen.
func (p *Progress) Clear() {
	if p.shown {
		_, _ = io.WriteString(p.out, "\r\x1b[K")
		p.shown = false
	}
}
