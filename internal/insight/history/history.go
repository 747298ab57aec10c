// Package history holds the applications that a server shows: those of a [Folder] of logs, or the one that is [Live].
//
// An [Entry] is the little that a list needs, and is kept for every log. A [View] is a whole application, and only
// the recently used ones are kept.
package history

import (
	"errors"
	"sync"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/doctor"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/simulate"
)

// ErrNotFound says that a source has no such application.
var ErrNotFound = errors.New("there is no such application")

// Source is a set of applications. It is safe for concurrent use.
type Source interface {
	// Entries lists them, newest first, and counts the logs that are still to be read. Callers do not change the list.
	Entries() (entries []Entry, pending int)
	// Find returns the attempts of the application that has a key or an id, newest first.
	Find(name string) []Entry
	// View lends an application to a function. It does not change during the call, and must not be kept after it.
	View(key string, use func(*View) error) error
}

// Entry summarizes one log.
type Entry struct {
	// Key names it in URLs. It is the application's id, unless several logs have that.
	Key string `json:"-"`
	// Log is the log's path in its folder. Size and Modified tell whether it has changed.
	Log            string
	Size, Modified int64
	Running        bool
	// Error says why the log cannot be read. All that follows is then empty.
	Error string `json:",omitempty"`

	App           doctor.Overview
	Attempt, User string
	Start, End    int64
	InputBytes    int64
	WastedSeconds float64
	// Main is the first finding above a note, without its evidence and fixes.
	Main *doctor.Finding `json:",omitempty"`
}

// View is an application with what is derived from it, each part when it is first asked for.
type View struct {
	*app.App
	// Log is nil for a live application.
	Log *eventlog.Log
	// Running says that more events may come.
	Running bool

	Plans     func() *plan.Plans
	Replay    func() *simulate.Replay
	Diagnosis func() *doctor.Diagnosis
}

// NewView returns the view of an application as it is now.
func NewView(a *app.App) *View {
	return &View{
		App: a, Running: a.Log.InProgress && !a.Log.Abandoned && a.End == 0,
		Plans:     sync.OnceValue(func() *plan.Plans { return plan.Read(a) }),
		Replay:    sync.OnceValue(func() *simulate.Replay { return simulate.New(a) }),
		Diagnosis: sync.OnceValue(func() *doctor.Diagnosis { return doctor.Diagnose(a) }),
	}
}

func (v *View) summarize(e *Entry) {
	d := v.Diagnosis()
	e.App = d.App
	e.Attempt = v.Attempt
	e.User = v.User
	e.Start = v.Start
	e.End = v.End
	e.Running = v.Running
	e.WastedSeconds = d.WastedSeconds()
	for _, s := range v.Stages {
		e.InputBytes += doctor.InputBytes(v.Plans(), s)
	}
	if alarms := d.Alarms(); len(alarms) > 0 {
		f := alarms[0]
		e.Main = &doctor.Finding{Rule: f.Rule, Severity: f.Severity, Summary: f.Summary, SavesSeconds: f.SavesSeconds, Failure: f.Failure}
	}
}
