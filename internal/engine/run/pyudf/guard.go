package pyudf

import (
	"errors"
	"io"
	"io/fs"
	"os/exec"
	"syscall"
)

// guardScript waits for the end of its input, and then kills its process group.
const guardScript = "read -r _; kill -s KILL 0"

// guard leads the process group of a worker, and kills the group when the engine is gone, however it ended.
//
// The worker cannot watch for that itself, since a function may hold Python's global lock forever, and macOS has no
// signal on a parent's death. But the kernel always closes the pipes of a process that dies.
type guard struct {
	command *exec.Cmd
	input   io.Closer
}

// startGuard returns nil on a system without a shell, where workers have to do without.
func startGuard() (*guard, error) {
	command := exec.Command("/bin/sh", "-c", guardScript)
	command.Env = []string{}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	switch err := command.Start(); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return &guard{command: command, input: input}, nil
}

// group returns the id of the guard's process group, or 0 if there is no guard.
func (g *guard) group() int {
	if g == nil {
		return 0
	}
	return g.command.Process.Pid
}

// release kills what is left of the group, the guard included.
func (g *guard) release() {
	if g != nil {
		_ = g.input.Close()
		_ = g.command.Wait() // It always ends by its own signal.
	}
}
