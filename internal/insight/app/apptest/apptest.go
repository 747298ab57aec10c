// Package apptest loads made-up event logs for tests.
package apptest

import (
	"bytes"
	"testing"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
)

// Load returns the model of a log, and fails the test if the log cannot be read.
func Load(t testing.TB, log []byte) *app.App {
	t.Helper()
	logs, err := eventlog.FromStream(bytes.NewReader(log))
	if err != nil {
		t.Fatal(err)
	}
	a, err := app.Load(logs[0], nil)
	if err != nil {
		t.Fatal(err)
	}
	return a
}
