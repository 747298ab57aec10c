package storage

import (
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
)

// Paths are below some folder. They survive JSON even if they are not UTF-8, and cannot lead out of the folder.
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
