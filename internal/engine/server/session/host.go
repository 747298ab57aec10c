package session

import "vonk/internal/engine/server/application"

// Host is what the sessions of one application share.
type Host struct {
	*application.Application
	GlobalViews Views
	// Script says that the application is one run of a script, as under vonk run and vonk.session().
	// It is set before the first session is made.
	Script bool

	changes      changes
	catalogState catalogState
	persisted    persisted
}

// NewHost returns the host of an application's sessions.
func NewHost(app *application.Application) *Host {
	return &Host{Application: app}
}
