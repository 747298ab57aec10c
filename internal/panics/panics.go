// Package panics keeps a fault in one goroutine from ending the process, and with it every user's job.
// The engine has sparkerr.Recover for this, which gives the error a condition.
package panics

import (
	"fmt"
	"log"
	"runtime/debug"
)

// Recover, when deferred, turns a panic into *err.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = describe(cause)
	}
}

// Log, when deferred, ends a panic and prints it. It is for a goroutine whose result nobody waits for.
func Log() {
	if cause := recover(); cause != nil {
		log.Print(describe(cause))
	}
}

// Start runs f in a goroutine, and returns a channel that gets its error or its panic. Nobody has to receive it.
func Start(f func() error) <-chan error {
	result := make(chan error, 1)
	go func() {
		var err error
		defer func() { result <- err }()
		defer Recover(&err)
		err = f()
	}()
	return result
}

func describe(cause any) error {
	return fmt.Errorf("internal error in vonk: %v\n%s", cause, debug.Stack())
}
