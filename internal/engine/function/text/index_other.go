//go:build !amd64

package text

import "strings"

func index(s, part string) int { return strings.Index(s, part) }
