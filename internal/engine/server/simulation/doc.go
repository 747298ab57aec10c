// Package simulation tests commits by running the real engine on simulated storage, under a simulated clock.
//
// Each seed makes one history. A few processes run random statements on one table, on a disk or in a
// bucket. Every system call or request waits for the scheduler, which lets one go at a time, and at any
// of them may kill the process, pause it past its leases, fail the call, lose its reply, or cut the power.
// The history is then checked against a model:
//
//   - The statements must have some order that agrees with their times and explains every read. So an
//     acknowledged write is there once, and no reader sees half of one.
//   - A write that failed is absent. If its process died, or its error leaves the outcome open, it may
//     instead have been committed whole by then. No process ever finishes another's write.
//   - Once the faults end, the table can be read, created and written, survives a power cut, and shows
//     other programs the same rows.
//
// A failure prints its seed, and -seed replays it with a trace of every call:
//
//	make test-commits
//	go test ./internal/engine/server/simulation -run TestCommits -seed 1234 -v
//
// To cover another kind of commit, add its statements in workload_test.go.
package simulation
