package connect

import (
	"fmt"
	"net/http"
	"runtime"
	"sync/atomic"
)

type counters struct{ running, finished, failed, resultBytes atomic.Int64 }

// Metrics serves the server's figures in Prometheus's text format.
func (s *Server) Metrics(w http.ResponseWriter, _ *http.Request) {
	s.mu.Lock()
	sessions := len(s.clients)
	s.mu.Unlock()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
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
		{"go_goroutines", "gauge", "Goroutines.", int64(runtime.NumGoroutine())},
		{"go_memstats_heap_inuse_bytes", "gauge", "Bytes of the heap in use.", int64(memory.HeapInuse)},
	} {
		_, _ = fmt.Fprintf(w, "# HELP %s %s\n# TYPE %[1]s %[3]s\n%[1]s %[4]d\n", m.name, m.help, m.kind, m.value)
	}
}
