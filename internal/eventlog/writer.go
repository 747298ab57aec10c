package eventlog

import (
	"bytes"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"

	"vonk/internal/panics"
	"vonk/internal/storage"
)

// WriterOptions say where and how a log is written.
type WriterOptions struct {
	Store      storage.Store
	Dir, AppID string
	// Compress writes the log in zstd.
	Compress bool
	// Rolling makes the log a folder of parts from the start. A part holds about PartBytes of text.
	Rolling   bool
	PartBytes int64
	// KeptParts is how many parts keep their events. The older ones are replaced by one that only describes the application.
	KeptParts int
	// Warn is told, once, that the log cannot be written.
	Warn func(error)
}

// Writer writes a log in the forms that Spark's History Server reads:
//
//	APP.inprogress, then APP                    one file
//	eventlog_v2_APP/appstatus_APP.inprogress    a rolling log: its marker, which also loses that suffix,
//	eventlog_v2_APP/events_1_APP, ...           and its parts
//
// A file holds only whole lines. Events that cannot be written are dropped, and the log says how many.
type Writer struct {
	options WriterOptions
	folder  folder
	warn    func(error)

	mu             sync.Mutex
	marker         file // nil while the log is one file
	current        file
	part           int   // the number of current, from 1
	textBytes      int64 // in current
	rollsWhenLarge bool
	header         []byte // the events up to the application's start
	headerEnded    bool
	pending        []byte
	flusher        *time.Timer // runs while something is pending
	encoder        *zstd.Encoder
	closed         bool

	lost         int
	lostUnlogged int // those of them that no EventsLost has counted yet
	firstFailure error
}

// A compressed log is written a frame at a time: when it has this much, when this time has passed, or when a query ends.
const (
	frameBytes = 256 << 10
	frameDelay = time.Second
)

// NewWriter starts a log.
func NewWriter(options WriterOptions) (_ *Writer, err error) {
	var once sync.Once
	warnOnce := func(err error) { once.Do(func() { options.Warn(err) }) }
	w := &Writer{options: options, part: 1, warn: warnOnce}
	if w.folder, err = openFolder(options.Store, options.Dir, w.warn); err != nil {
		return nil, err
	}
	if options.Compress {
		w.encoder, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
		if err != nil {
			return nil, err
		}
	}
	if w.current, err = w.folder.create(w.singlePath() + inProgress); err != nil {
		return nil, err
	}
	if options.Rolling {
		if err := w.becomeFolder(); err != nil {
			return nil, errors.Join(err, w.current.close())
		}
	}
	return w, nil
}

// RollWhenLarge makes a log that is one file become a rolling one when it outgrows a part.
func (w *Writer) RollWhenLarge() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.rollsWhenLarge = true
}

func (w *Writer) fileName() string {
	if w.options.Compress {
		return w.options.AppID + ".zstd"
	}
	return w.options.AppID
}

func (w *Writer) singlePath() string { return storage.Join(w.options.Dir, w.fileName()) }

func (w *Writer) folderPath() string {
	return storage.Join(w.options.Dir, rollingPrefix+w.options.AppID)
}

func (w *Writer) markerPath() string {
	return storage.Join(w.folderPath(), markerPrefix+w.options.AppID)
}

func (w *Writer) partPath(number int) string {
	return storage.Join(w.folderPath(), fmt.Sprintf("events_%d_%s", number, w.fileName()))
}

// Path returns where the log is now.
func (w *Writer) Path() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.marker != nil:
		return w.folderPath()
	case w.closed:
		return w.singlePath()
	}
	return w.singlePath() + inProgress
}

// Write takes one event's line. It never fails, since a query must not fail because of its log.
func (w *Writer) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.headerEnded {
		w.header = append(w.header, line...)
		w.headerEnded = isEventOf(line, "SparkListenerApplicationStart")
	}
	mayRoll := w.marker != nil || w.rollsWhenLarge
	if mayRoll && w.textBytes > 0 && w.textBytes+int64(len(line)) > w.options.PartBytes {
		w.flush()
		if err := w.roll(); err != nil {
			w.warn(err) // The current part continues, and the next event tries again.
		}
	}
	w.pending = append(w.pending, line...)
	w.textBytes += int64(len(line))
	switch {
	case w.encoder == nil || len(w.pending) >= frameBytes || isEventOf(line, sqlEvents+"SQLExecutionEnd"):
		w.flush()
	case w.flusher == nil:
		w.flusher = time.AfterFunc(frameDelay, func() {
			defer panics.Log()
			w.mu.Lock()
			defer w.mu.Unlock()
			w.flush()
		})
	}
	return len(line), nil
}

// isEventOf tells an event's type without decoding it. Spark and vonk both write the type first.
func isEventOf(line []byte, kind string) bool {
	rest, ok := bytes.CutPrefix(line, []byte(`{"Event":"`))
	return ok && len(rest) > len(kind) && string(rest[:len(kind)]) == kind && rest[len(kind)] == '"'
}

func (w *Writer) flush() {
	if w.flusher != nil {
		w.flusher.Stop()
		w.flusher = nil
	}
	if len(w.pending) == 0 {
		return
	}
	text := w.pending
	if w.lostUnlogged > 0 {
		text = append(Append(nil, &EventsLost{Count: w.lostUnlogged}), text...)
	}
	if err := w.current.append(w.compress(text)); err != nil {
		events := bytes.Count(w.pending, []byte("\n"))
		w.lost += events
		w.lostUnlogged += events
		w.textBytes -= int64(len(w.pending))
		if w.firstFailure == nil {
			w.firstFailure = err
		}
		w.warn(err)
	} else {
		w.lostUnlogged = 0
	}
	w.pending = w.pending[:0]
}

func (w *Writer) compress(text []byte) []byte {
	if w.encoder == nil {
		return text
	}
	return w.encoder.EncodeAll(text, nil)
}

func (w *Writer) becomeFolder() error {
	marker, err := w.folder.create(w.markerPath() + inProgress)
	if err != nil {
		return err
	}
	if err := w.current.moveTo(w.partPath(1)); err != nil {
		return errors.Join(err, marker.close(), w.folder.remove(w.folderPath()))
	}
	w.marker = marker
	return nil
}

func (w *Writer) roll() error {
	if w.marker == nil {
		if err := w.becomeFolder(); err != nil {
			return err
		}
	}
	// A reader that sees the next part must find this one complete.
	if err := w.current.moveTo(w.partPath(w.part)); err != nil {
		return err
	}
	next, err := w.folder.create(w.partPath(w.part + 1))
	if err != nil {
		return err
	}
	err = w.current.close()
	w.current = next
	w.textBytes = 0
	w.part++
	if oldest := w.part - w.options.KeptParts; oldest > 0 {
		err = errors.Join(err, w.compact(oldest))
	}
	return err
}

// compact replaces the parts up to a number by the header, under the name that a history server gives to what it compacts.
func (w *Writer) compact(number int) error {
	draftPath := storage.Join(w.folderPath(), ".compacting")
	draft, err := w.folder.create(draftPath)
	if err != nil {
		return err
	}
	if err = draft.append(w.compress(w.header)); err == nil {
		err = draft.moveTo(w.partPath(number) + compact)
	}
	if err = errors.Join(err, draft.close()); err != nil {
		return errors.Join(err, w.folder.remove(draftPath))
	}
	return errors.Join(w.folder.remove(w.partPath(number)), w.folder.remove(w.partPath(number-1)+compact))
}

// Close marks the log as finished. Its error says if events were lost.
func (w *Writer) Close() (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.flush()
	w.closed = true
	if w.lost > 0 {
		err = fmt.Errorf("%d events could not be written: %w", w.lost, w.firstFailure)
	}
	if w.marker == nil {
		return errors.Join(err, w.current.moveTo(w.singlePath()), w.current.close())
	}
	return errors.Join(err, w.current.moveTo(w.partPath(w.part)), w.current.close(), w.marker.moveTo(w.markerPath()), w.marker.close())
}
