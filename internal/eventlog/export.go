package eventlog

import (
	"errors"
	"io"
	"path"
	"regexp"
)

var codecExtension = regexp.MustCompile(`\.(zstd|zst|lz4|lzf|snappy|gz)((?:\.compact|\.inprogress)?)$`)

// plainName returns the name of a part once it is not compressed. Spark recognises the codec by the name.
func plainName(part Part) string { return codecExtension.ReplaceAllString(path.Base(part.Path), "$2") }

// Export writes each part of the log as plain text with its secrets masked, to the writer that create gives for its name.
// A damaged part ends where the damage begins.
func (l *Log) Export(create func(name string, part Part) (io.Writer, error)) error {
	var redactor logRedactor
	for _, part := range l.Parts {
		out, err := create(plainName(part), part)
		if err != nil {
			return err
		}
		err = l.forEachLine(part, func(line []byte) error {
			_, err := out.Write(redactor.Event(line))
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// forEachLine hands over the lines of a part as far as they can be decompressed. The last may lack its end.
func (l *Log) forEachLine(part Part, use func(line []byte) error) error {
	file, err := l.FS.Open(part.Path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	source := &countingReader{from: file, reader: NewReader(l)}
	t := openText(source)
	defer t.close()
	for lines := (lineReader{in: t.Reader}); ; {
		line, end := lines.next()
		if err := use(line); err != nil {
			return err
		}
		if errors.Is(end, ErrLimit) {
			return end
		}
		if end != nil {
			return source.err
		}
	}
}
