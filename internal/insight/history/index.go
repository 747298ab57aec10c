package history

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Index is a file that keeps a folder's entries from one start to the next. The zero value keeps nothing.
type Index struct {
	File string
	// Build identifies the program, since another build's rules may find other things.
	Build string
}

// IndexOf returns the index of a folder or bucket, in the user's cache folder.
func IndexOf(location string) (Index, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return Index{}, err
	}
	program, err := os.Executable()
	if err != nil {
		return Index{}, err
	}
	info, err := os.Stat(program)
	if err != nil {
		return Index{}, err
	}
	name := fmt.Sprintf("history-%.8x.json", sha256.Sum256([]byte(location)))
	return Index{File: filepath.Join(dir, "vonk", name), Build: fmt.Sprint(info.Size(), info.ModTime().UnixNano())}, nil
}

type savedIndex struct {
	Build   string
	Entries []Entry
}

// load returns no entries for an index that is missing or damaged: the logs have it all.
func (x Index) load() map[string]Entry {
	known := map[string]Entry{}
	var saved savedIndex
	if text, err := os.ReadFile(x.File); err == nil && json.Unmarshal(text, &saved) == nil && saved.Build == x.Build {
		for _, e := range saved.Entries {
			if e.Error == "" { // the cause may have passed
				known[e.Log] = e
			}
		}
	}
	return known
}

func (x Index) save(entries []Entry) error {
	if x.File == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(x.File), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(x.File), "unfinished-*")
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(file).Encode(savedIndex{x.Build, entries}), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), x.File)
}
