// Package eventlog reads and writes Spark's event log, the only link between an engine and everything that explains a run.
//
// A [Log] is one application's record: a file, a rolling folder, a Databricks folder, any of those inside a zip,
// or a stream. It has one or more parts, each plain or compressed, that hold one JSON event a line.
//
//	Find ─▶ Log ─▶ Reader ─▶ parts ─▶ decompress ─▶ lines ─▶ Decoder ─▶ Event
//
// Codecs are recognised by their first bytes, never by a name. A [Redactor] masks each line before it is decoded.
//
// An engine turns events into lines with [Append], and stores them with a [Writer].
package eventlog

import (
	"errors"
	"os"
	"path/filepath"
)

// The limits on input, all far above what real applications write.
const (
	// MaxLine is the size of the longest event, in bytes.
	MaxLine = 256 << 20
	// MaxPlanDepth is how deep a plan may nest. Any other JSON may nest twice as deep.
	MaxPlanDepth = 5000
	// MaxExpansion is how many times its stored size a log may grow to, once it is larger than MaxLine.
	// Real logs compress 5 to 150 times.
	MaxExpansion = 500
)

var (
	// ErrNotALog says that the input holds no Spark events.
	ErrNotALog = errors.New("not an event log")
	// ErrLimit says that the input exceeds one of the limits.
	ErrLimit = errors.New("beyond the reader's limits")
)

// DefaultDir is the folder that logs go to when spark.eventLog.dir is unset. It may not exist yet.
func DefaultDir() (string, error) {
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) { // the XDG specification says to ignore a relative path
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "vonk", "logs"), nil
}
