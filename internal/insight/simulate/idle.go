package simulate

import (
	"cmp"
	"slices"
	"sort"

	"vonk/internal/insight/app"
)

// Span is a stretch of time, in milliseconds since the epoch.
type Span struct{ Start, End int64 }

// Millis is the span's length.
func (s Span) Millis() int64 { return s.End - s.Start }

// Idle is the spans in which no task ran, in order.
type Idle []Span

// FindIdle returns the spans of a run in which no stage had begun to launch tasks and not yet finished them.
func FindIdle(a *app.App) Idle {
	end := a.Start + a.Millis()
	var busy []Span
	for _, s := range a.Stages {
		if len(s.Running) > 0 && s.Status == app.Running {
			busy = append(busy, Span{s.FirstLaunch, end})
		} else if s.FirstLaunch > 0 {
			busy = append(busy, Span{s.FirstLaunch, max(s.FirstLaunch, s.LastFinish)})
		}
	}
	slices.SortFunc(busy, func(x, y Span) int { return cmp.Compare(x.Start, y.Start) })
	var idle Idle
	at := a.Start
	for _, b := range append(busy, Span{end, end}) {
		if until := min(b.Start, end); until > at {
			idle = append(idle, Span{at, until})
		}
		at = max(at, b.End)
	}
	return idle
}

// Within is the idle time between two moments.
func (idle Idle) Within(from, to int64) (millis int64) {
	for _, s := range idle.from(from) {
		if s.Start >= to {
			break
		}
		millis += max(0, min(s.End, to)-max(s.Start, from))
	}
	return millis
}

// Around is the idle span that a moment lies in or at the start of. It is empty if tasks ran then.
func (idle Idle) Around(time int64) Span {
	if rest := idle.from(time); len(rest) > 0 && rest[0].Start <= time {
		return rest[0]
	}
	return Span{time, time}
}

func (idle Idle) from(time int64) Idle {
	return idle[sort.Search(len(idle), func(i int) bool { return idle[i].End > time }):]
}
