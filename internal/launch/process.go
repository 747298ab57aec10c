package launch

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"vonk/internal/panics"
)

// grace is how long a process gets to end by itself, and its children to let go of its output.
const grace = 10 * time.Second

func (j Job) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin = j.Stdin
	cmd.Stdout = j.Stdout
	cmd.Stderr = j.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = grace
	return cmd
}

// supervise runs a process, passes our signals on to it, and calls interrupted after each.
func supervise(cmd *exec.Cmd, interrupted func()) (outcome Outcome, err error) {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		return outcome, err
	}
	ended := panics.Start(cmd.Wait)
	for {
		select {
		case received := <-signals:
			outcome.Interrupted = true
			_ = cmd.Process.Signal(received) // It fails only if the process has ended.
			interrupted()
		case err := <-ended:
			if cmd.ProcessState == nil {
				return outcome, err
			}
			outcome.ExitCode = cmd.ProcessState.ExitCode()
			if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
				outcome.ExitCode = 128 + int(status.Signal())
			}
			outcome.Interrupted = outcome.Interrupted || len(signals) > 0
			return outcome, nil
		}
	}
}

func isMissing(err error) bool {
	return errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist)
}
