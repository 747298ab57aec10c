package pyudf

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"vonk/internal/engine/sparkerr"
	"vonk/python"
)

// The tags of messages; see the package's comment.
const (
	tagDefine    = 'F'
	tagCall      = 'C'
	tagStream    = 'S'
	tagAnalyze   = 'A'
	tagTerminate = 'T'
	tagEnd       = 'E'
	tagBatch     = 'B'
	tagNoMore    = 'Z'
	tagQuit      = 'Q'
	tagNeed      = 'N'
	tagDone      = 'D'
	tagFailed    = 'X'
)

// maxPart bounds one part of a message. Arrow's offsets end there too.
const maxPart = 1<<31 - 1

// cancelGrace lets a worker finish its batch. Every show() cancels tasks, and a new worker takes longer than this.
const cancelGrace = 100 * time.Millisecond

const bootstrap = "import sys; sys.path[0] = sys.argv.pop(); from vonk.worker import main; main()"

// workerDefaults are the environment variables that a worker has unless it is told otherwise.
var workerDefaults = []string{
	"OMP_NUM_THREADS=1", // Tasks fill the cores already.
	"PYTHONHASHSEED=0",  // The hash of a string, and so the order of a set, must be the same in every worker.
}

// worker is a Python process. One goroutine talks to it at a time.
type worker struct {
	command  *exec.Cmd
	group    int      // the id of its process group
	env      []string // what it has besides its runtime's environment
	exited   chan struct{}
	to, from *os.File
	reader   *bufio.Reader
	writer   *bufio.Writer

	ctx       context.Context // of the task that has it
	timeout   time.Duration   // how long that task lets it be silent, or 0
	timedOut  atomic.Bool
	busy      bool // a request has not been answered in full
	functions uint32
	expiry    *time.Timer
}

func startWorker(environment Environment, env []string, artifacts string) (*worker, error) {
	files := filepath.Join(artifacts, "files")
	if err := os.MkdirAll(files, 0o700); err != nil {
		return nil, err
	}
	home, err := python.Install(artifacts)
	if err != nil {
		return nil, err
	}
	command := exec.Command(cmp.Or(environment.Python, python.Interpreter()), "-c", bootstrap, home)
	command.Dir = cmp.Or(environment.Dir, files)
	command.Stdout, command.Stderr = os.Stderr, os.Stderr
	command.Env = environment.Env
	path, _ := json.Marshal(append([]string{command.Dir}, environment.Path...)) // Strings always marshal.
	command.Env = slices.Concat(workerDefaults, command.Environ(), env, []string{"VONK_ARTIFACTS=" + artifacts, "VONK_PATH=" + string(path)})

	childIn, to, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	from, childOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, childIn.Close(), to.Close())
	}
	command.ExtraFiles = []*os.File{childIn, childOut}
	guard, err := startGuard()
	if err == nil {
		// In a group of its own, it does not hear the terminal's Ctrl-C, and its children can be stopped with it.
		command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: guard.group()}
		err = command.Start()
	}
	_, _ = childIn.Close(), childOut.Close()
	if err != nil {
		_, _ = to.Close(), from.Close()
		guard.release()
		return nil, sparkerr.Spark.New("PYTHON_WORKER_NOT_STARTED", "Cannot start Python for a UDF: %w. PYSPARK_PYTHON says which one to use.", err)
	}
	w := &worker{command: command, group: cmp.Or(guard.group(), command.Process.Pid), env: env, exited: make(chan struct{}),
		to: to, from: from, reader: bufio.NewReaderSize(from, 1<<16), writer: bufio.NewWriterSize(to, 1<<16)}
	go func() {
		_ = command.Wait() // died reports how it ended.
		// A child that the function forked may still hold the pipes.
		_, _ = to.Close(), from.SetReadDeadline(time.Now().Add(time.Second))
		close(w.exited)
		guard.release()
	}()
	return w, nil
}

func (w *worker) isAlive() bool {
	select {
	case <-w.exited:
		return false
	default:
		return true
	}
}

func (w *worker) kill() {
	if w.isAlive() {
		_ = syscall.Kill(-w.group, syscall.SIGKILL) // It may have just exited.
	}
}

func (w *worker) stop() {
	w.kill()
	<-w.exited
	_ = w.from.Close()
}

// watch kills the worker soon after ctx ends, unless unwatch comes first and so returns true.
func (w *worker) watch(ctx context.Context) (unwatch func() bool) {
	w.ctx, w.functions = ctx, 0
	var settled atomic.Bool
	stop := context.AfterFunc(ctx, func() {
		time.Sleep(cancelGrace)
		if settled.CompareAndSwap(false, true) {
			w.kill()
		}
	})
	return func() bool {
		stop()
		return settled.CompareAndSwap(false, true)
	}
}

// died explains why the pipes broke.
func (w *worker) died() error {
	select {
	case <-w.exited:
	case <-time.After(time.Second):
	}
	w.stop()
	if w.ctx.Err() != nil {
		return context.Cause(w.ctx)
	}
	if w.timedOut.Load() {
		return sparkerr.Spark.New("PYTHON_WORKER_CRASHED", "The Python worker was killed after it had been silent for %s, as %s asks.",
			w.timeout, killWorker.Key)
	}
	return sparkerr.Spark.New("PYTHON_WORKER_CRASHED", "The Python worker died while it ran a UDF (%s). "+
		"Signal killed usually means that the machine ran out of memory; a segmentation fault, a fault in a native library. "+
		"Anything that it printed is on vonk's stderr.", w.command.ProcessState)
}

func (w *worker) send(tag byte, function uint32, parts ...[]byte) error {
	w.busy = true
	head := binary.LittleEndian.AppendUint32([]byte{tag}, function)
	head = binary.LittleEndian.AppendUint32(head, uint32(len(parts)))
	for _, part := range parts {
		head = binary.LittleEndian.AppendUint64(head, uint64(len(part)))
	}
	for _, part := range append([][]byte{head}, parts...) {
		_, _ = w.writer.Write(part) // Flush returns the first error.
	}
	if w.writer.Flush() != nil {
		return w.died()
	}
	return nil
}

func (w *worker) receive() (tag byte, parts [][]byte, err error) {
	if w.timeout > 0 {
		defer time.AfterFunc(w.timeout, func() {
			w.timedOut.Store(true)
			w.kill()
		}).Stop()
	}
	var head struct {
		Tag             byte
		Function, Parts uint32
	}
	if binary.Read(w.reader, binary.LittleEndian, &head) != nil || head.Parts > 8 {
		return 0, nil, w.died()
	}
	sizes := make([]uint64, head.Parts)
	if binary.Read(w.reader, binary.LittleEndian, sizes) != nil {
		return 0, nil, w.died()
	}
	for _, size := range sizes {
		if size > maxPart {
			return 0, nil, sparkerr.Unsupported("a result of over 2 GiB from one call of a Python function")
		}
		part := make([]byte, size)
		if _, err := io.ReadFull(w.reader, part); err != nil {
			return 0, nil, w.died()
		}
		parts = append(parts, part)
	}
	return head.Tag, parts, nil
}

// await hands batches to emit until the worker is done, or needs input.
func (w *worker) await(emit func(parts [][]byte) error) (done bool, err error) {
	for {
		tag, parts, err := w.receive()
		switch {
		case err != nil:
			return true, err
		case tag == tagNeed:
			return false, nil
		case tag == tagDone:
			w.busy = false
			return true, nil
		case tag == tagFailed && len(parts) == 1:
			w.busy = false
			return true, failure(string(parts[0]))
		case tag != tagBatch || emit == nil || len(parts) == 0:
			return true, sparkerr.Internal("a Python worker sent the unexpected message %q", tag)
		}
		if err := emit(parts); err != nil {
			return true, err
		}
	}
}

// badResults has the class of each error that Spark raises itself, for a result that does not fit its type.
var badResults = map[string]sparkerr.Class{
	"NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION": sparkerr.Arithmetic,
	"STRUCT_ARRAY_LENGTH_MISMATCH":                  sparkerr.IllegalArgument,
}

// failure returns the error for what a worker sent instead of a result.
func failure(text string) error {
	for condition, class := range badResults {
		if message, ok := strings.CutPrefix(text, "["+condition+"] "); ok {
			return class.New(condition, "A Python function returned a bad value: %s", message)
		}
	}
	return &sparkerr.Error{Class: sparkerr.Python, Message: text}
}

// request sends a message and takes the whole answer.
func (w *worker) request(emit func(parts [][]byte) error, tag byte, function uint32, parts ...[]byte) error {
	if err := w.send(tag, function, parts...); err != nil {
		return err
	}
	_, err := w.await(emit)
	return err
}
