package text

import "strings"

// findEnds returns the least i with s[i] == first and s[i+gap] == last, or else where it stopped
// looking, which is less than 16+gap bytes from the end.
//
//go:noescape
func findEnds(s string, first, last byte, gap int) int

// index is strings.Index for a long s. Testing both ends of the part at 16 places at once leaves
// few to compare, where the first byte alone, in ordinary text, leaves one in twenty.
func index(s, part string) int {
	at := 0
	// Text that is made of near matches goes to strings.Index, after more than one miss for each step of findEnds.
	const step = 16 // bytes
	for misses := 0; len(part) > 1 && misses < step+at/step; misses++ {
		at += findEnds(s[at:], part[0], part[len(part)-1], len(part)-1)
		if len(s)-at < len(part)+step {
			break
		}
		if s[at:at+len(part)] == part {
			return at
		}
		at++
	}
	if found := strings.Index(s[at:], part); found >= 0 {
		return at + found
	}
	return -1
}
