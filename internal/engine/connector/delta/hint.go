package delta

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"

	"vonk/internal/engine/format/files"
	"vonk/internal/storage"
)

const hintName = "_last_checkpoint"

// lastCheckpoint is the file that points to a recent checkpoint, so that a reader need not list the whole log.
type lastCheckpoint struct {
	Version int64  `json:"version"`
	Actions int64  `json:"size"`
	Parts   int    `json:"parts,omitempty"`
	Bytes   int64  `json:"sizeInBytes,omitempty"`
	Files   *int64 `json:"numOfAddFiles,omitempty"`
}

// readHint returns nil if the file is absent or cannot be read, since a listing gives the same facts.
func (l *tableLog) readHint(ctx context.Context) *lastCheckpoint {
	text, err := storage.ReadFile(ctx, l.store, l.path(hintName))
	var hint lastCheckpoint
	if err != nil || json.Unmarshal(text, &hint) != nil {
		return nil
	}
	return &hint
}

func (l *tableLog) writeHint(ctx context.Context, hint lastCheckpoint) error {
	text, err := json.Marshal(hint)
	if err != nil {
		return err
	}
	path := l.path(hintName)
	_, old, err := storage.ReadVersion(ctx, l.store, path)
	if errors.Is(err, fs.ErrNotExist) {
		old = storage.Absent
	} else if err != nil {
		return err
	}
	// Hadoop would check the new file against the checksum that it kept for the old one.
	if !l.isRemote() {
		if err := l.store.Remove(ctx, storage.Entry{Path: files.ChecksumPath(path)}); err != nil {
			return err
		}
	}
	_, err = l.store.Put(ctx, path, text, old)
	return err
}

// describes reports whether the hint, which may be nil, is of this checkpoint.
func (h *lastCheckpoint) describes(c checkpoint) bool {
	return h != nil && h.Version == c.version && max(h.Parts, 1) == len(c.parts)
}

// countsMore reports whether the checkpoint has lost some of the actions or live files that it was written with.
func (h *lastCheckpoint) countsMore(c checkpoint, actions, live int64) bool {
	if h.Files != nil {
		return *h.Files > live
	}
	// Early releases of delta-rs gave the checkpoint's bytes as its size.
	return h.Actions > actions && h.Actions != c.parts[0].Size
}
