package vector

import "unsafe"

// ViewString returns bytes as a string, without copying. The string is valid while the bytes stay unchanged.
func ViewString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// ViewBytes returns a string as bytes, without copying. They must not be written to.
func ViewBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
