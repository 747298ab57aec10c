package connect

import (
	"fmt"
	"net/http"
	"os"
	"runtime"
	"runtime/metrics"
	"sync/atomic"
)

type counters struct{ running, finished, failed, resultBytes atomic.Int64 }

// Metrics serves the server's figures in Prometheus's text format.
func (s *Server) Metrics(w http.ResponseWriter, _ *http.Request) {
	s.mu.Lock()
	sessions := len(s.clients)
	s.mu.Unlock()
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	files, _ := os.ReadDir("/dev/fd") // Linux and macOS both have it.
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	for _, m := range []struct {
		name, kind, help string
		value            int64
	}{
		{"vonk_sessions", "gauge", "Open sessions.", int64(sessions)},
		{"vonk_queries_running", "gauge", "Queries and commands that are running.", s.counts.running.Load()},
		{"vonk_queries_total", "counter", "Queries and commands that have ended.", s.counts.finished.Load()},
		{"vonk_queries_failed_total", "counter", "Those that failed or were cancelled.", s.counts.failed.Load()},
		{"vonk_result_bytes_total", "counter", "Bytes of Arrow batches made for clients.", s.counts.resultBytes.Load()},
		{"vonk_memory_reserved_bytes", "gauge", "Bytes of the pool that queries and the cache hold.", s.options.Host.Engine.Reserved()},
		{"go_goroutines", "gauge", "Goroutines.", int64(runtime.NumGoroutine())},
		{"go_gc_heap_live_bytes", "gauge", "Bytes of the heap that the last collection found alive.", int64(heap[0].Value.Uint64())},
		{"process_open_fds", "gauge", "Open files and sockets.", int64(len(files))},
	} {
		_, _ = fmt.Fprintf(w, "# HELP %s %s\n# TYPE %[1]s %[3]s\n%[1]s %[4]d\n", m.name, m.help, m.kind, m.value)
	}
}
