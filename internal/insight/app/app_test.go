package app

import (
	"bufio"
	"io"
	"runtime"
	"testing"

	"vonk/internal/eventlog"
	lt "vonk/internal/eventlog/logtest"
)

func TestAMillionTasks(t *testing.T) {
	if testing.Short() {
		t.Skip("streams over 1 GB")
	}
	stream, w := io.Pipe()
	go func() {
		buffered := bufio.NewWriterSize(w, 64<<10)
		l := lt.Start(buffered, lt.App{Executors: 10, Cores: 4})
		for range 100 {
			l.Run(lt.Stage{Tasks: lt.Tasks(10_000, 900)})
		}
		l.End()
		w.CloseWithError(buffered.Flush())
	}()
	logs, err := eventlog.FromStream(stream)
	if err != nil {
		t.Fatal(err)
	}
	a, err := Load(logs[0], nil)
	if err != nil {
		t.Fatal(err)
	}
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	// The collector lets the heap grow to twice what is live, and the process has to stay under 300 MB.
	if a.TaskEnds != 1e6 || a.Log.Bytes < 1e9 || !a.Complete() || memory.HeapAlloc > 100<<20 {
		t.Errorf("%d tasks from %d bytes take %d bytes", a.TaskEnds, a.Log.Bytes, memory.HeapAlloc)
	}
}
