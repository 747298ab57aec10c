package storage

import (
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
)

// Join appends a relative path to a folder.
func Join(folder, name string) string {
	if name == "" {
		return folder
	}
	return strings.TrimSuffix(folder, "/") + "/" + name
}

// Base returns what follows the last slash.
func Base(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// Parent returns the folder that holds a path. The top folder is its own parent.
func Parent(path string) string {
	slash := strings.LastIndexByte(path, '/')
	switch {
	case slash == 0:
		return "/"
	case slash < 0 || path[slash-1] == '/':
		return path
	}
	return path[:slash]
}

// Qualified returns a canonical path with its scheme, as Hadoop does: file:/data/sales.
func Qualified(path string) string {
	if strings.HasPrefix(path, "/") {
		return "file:" + path
	}
	return path
}

// Paths are relative to some folder. They survive JSON even if they are not UTF-8, and decoding rejects one that leaves the folder.
type Paths []string

// MarshalJSON implements json.Marshaler.
func (p Paths) MarshalJSON() ([]byte, error) {
	escaped := make([]string, len(p))
	for i, path := range p {
		escaped[i] = (&url.URL{Path: path}).EscapedPath()
	}
	return json.Marshal(escaped)
}

// UnmarshalJSON implements json.Unmarshaler.
func (p *Paths) UnmarshalJSON(text []byte) (err error) {
	var escaped []string
	if err := json.Unmarshal(text, &escaped); err != nil {
		return err
	}
	*p = make(Paths, len(escaped))
	for i, path := range escaped {
		if (*p)[i], err = url.PathUnescape(path); err != nil {
			return err
		}
		if !filepath.IsLocal((*p)[i]) {
			return fmt.Errorf("the path %q is outside its table", path)
		}
	}
	return nil
}
