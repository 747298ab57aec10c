package panics

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestStartGivesTheErrorOrThePanic(t *testing.T) {
	if err := <-Start(func() error { return io.EOF }); !errors.Is(err, io.EOF) {
		t.Errorf("got %v, want the function's error", err)
	}
	if err := <-Start(func() error { panic("a bug") }); err == nil || !strings.Contains(err.Error(), "a bug") {
		t.Errorf("got %v, want the panic", err)
	}
}
