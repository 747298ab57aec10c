package eventlog

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// Conclude adds an event to the end of a local log whose driver has exited, and marks the log as finished if the
// driver could not. It returns the log's path, which may have changed.
//
// The last file is rewritten, since it may stop inside a line or a compressed block.
func Conclude(location string, event Event) (string, error) {
	logs, err := FindPath(location)
	if err != nil {
		return location, err
	}
	log := logs[0]
	if len(logs) > 1 || len(log.Parts) == 0 || log.zipSize > 0 {
		return location, errors.Join(ErrNotALog, log.Err)
	}
	dir := location
	if !log.folder {
		dir = filepath.Dir(location)
	}
	last := log.Parts[len(log.Parts)-1]
	name := strings.TrimSuffix(plainName(last), inProgress)
	compress := plainName(last) != filepath.Base(last.Path)
	if compress {
		name += ".zstd"
	}
	oldPath := filepath.Join(dir, last.Path)
	newPath := filepath.Join(dir, name)
	err = replaceFile(oldPath, newPath, func(out io.Writer) error { return log.copyWith(out, last, event, compress) })
	switch {
	case err != nil:
		return location, err
	case !log.folder:
		return newPath, nil
	case log.InProgress:
		marker := filepath.Join(dir, log.marker)
		return location, os.Rename(marker, strings.TrimSuffix(marker, inProgress))
	}
	return location, nil
}

// copyWith writes the whole lines of a part, and then an event.
func (l *Log) copyWith(out io.Writer, part Part, event Event, compress bool) (err error) {
	if compress {
		encoder, err := zstd.NewWriter(out, zstd.WithEncoderLevel(zstd.SpeedFastest))
		if err != nil {
			return err
		}
		return errors.Join(l.copyWith(encoder, part, event, false), encoder.Close())
	}
	buffered := bufio.NewWriter(out)

	// The redactor learns from the first part what this log holds secret.
	var redactor logRedactor
	learn := func(line []byte) error {
		redactor.Event(line)
		return nil
	}
	isFirst := part.Path == l.Parts[0].Path
	if !isFirst {
		if err := l.forEachLine(l.Parts[0], learn); err != nil {
			return err
		}
	}

	err = l.forEachLine(part, func(line []byte) (err error) {
		if isFirst {
			redactor.Event(line)
		}
		if bytes.HasSuffix(line, []byte("\n")) {
			_, err = buffered.Write(line)
		}
		return err
	})
	_, _ = buffered.Write(redactor.Event(Append(nil, event))) // Flush reports its error.
	return errors.Join(err, buffered.Flush())
}

// replaceFile replaces a file by what write produces, with the same permissions and perhaps another name.
func replaceFile(oldPath, newPath string, write func(io.Writer) error) error {
	info, err := os.Stat(oldPath)
	if err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(oldPath), ".draft-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	if err := errors.Join(write(draft), draft.Chmod(info.Mode()), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), newPath); err != nil || oldPath == newPath {
		return err
	}
	return os.Remove(oldPath)
}
