package url

import (
	"net/netip"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// chars is a set of ASCII characters. With %, it also has escapes and the visible ones beyond ASCII.
type chars [256]bool

func charsOf(list string) *chars {
	var set chars
	for i := range len(list) {
		set[list[i]] = true
	}
	return &set
}

// The characters of RFC 2396, as amended by RFC 2732.
const (
	digits       = "0123456789"
	letters      = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	alphanumeric = letters + digits
	unreserved   = alphanumeric + "_-!.~'()*%"
)

var (
	digitChars    = charsOf(digits)
	letterChars   = charsOf(letters)
	hexChars      = charsOf(digits + "abcdefABCDEF")
	schemeChars   = charsOf(alphanumeric + "+-.")
	labelChars    = charsOf(alphanumeric + "-")
	userChars     = charsOf(unreserved + ";:&=+$,")
	registryChars = charsOf(unreserved + ";:&=+$,@")
	pathChars     = charsOf(unreserved + ";:&=+$,@/")
	queryChars    = charsOf(unreserved + ";:&=+$,@/?[]")
)

func (set *chars) covers(s string) bool {
	for i := 0; i < len(s); i++ {
		switch b := s[i]; {
		case b == '%' && set[b]:
			if i+2 >= len(s) || !hexChars[s[i+1]] || !hexChars[s[i+2]] {
				return false
			}
		case set[b]:
		case b < utf8.RuneSelf || !set['%']:
			return false
		default:
			r, size := utf8.DecodeRuneInString(s[i:])
			i += size - 1
			if unicode.In(r, unicode.Z, unicode.Cc) {
				return false
			}
		}
	}
	return true
}

// part is a part of a URI, which may be there and empty.
type part struct {
	text    string
	present bool
}

type uri struct{ scheme, authority, user, host, path, query, file, fragment part }

func (u *uri) part(name string) part {
	switch name {
	case "PROTOCOL":
		return u.scheme
	case "AUTHORITY":
		return u.authority
	case "USERINFO":
		return u.user
	case "HOST":
		return u.host
	case "PATH":
		return u.path
	case "QUERY":
		return u.query
	case "FILE":
		return u.file
	case "REF":
		return u.fragment
	}
	return part{}
}

func parse(s string) (u uri, ok bool) {
	s, u.fragment.text, u.fragment.present = strings.Cut(s, "#")
	if !queryChars.covers(u.fragment.text) {
		return u, false
	}
	if colon := strings.IndexAny(s, ":/?"); colon >= 0 && s[colon] == ':' {
		if !letterChars[s[0]] || !schemeChars.covers(s[:colon]) {
			return u, false
		}
		u.scheme = part{text: s[:colon], present: true}
		s = s[colon+1:]
		if !strings.HasPrefix(s, "/") {
			return u, s != "" && queryChars.covers(s)
		}
	}
	if rest, found := strings.CutPrefix(s, "//"); found {
		length := strings.IndexAny(rest, "/?")
		if length < 0 {
			length = len(rest)
		}
		if (rest == "" && !u.fragment.present) || (length > 0 && !u.parseAuthority(rest[:length])) {
			return u, false
		}
		s = rest[length:]
	}
	u.file = part{text: s, present: true}
	u.path.present = true
	u.path.text, u.query.text, u.query.present = strings.Cut(s, "?")
	return u, pathChars.covers(u.path.text) && queryChars.covers(u.query.text)
}

// parseAuthority leaves out the host and the user if they are not a server's, as with an underscore.
func (u *uri) parseAuthority(s string) bool {
	u.authority = part{s, true}
	user, server, hasUser := strings.Cut(s, "@")
	if !hasUser {
		user, server = "", s
	}
	host, port := server, ""
	if colon := strings.LastIndexByte(server, ':'); colon > strings.LastIndexByte(server, ']') {
		host, port = server[:colon], server[colon+1:]
	}
	if userChars.covers(user) && isPort(port) && isHost(host) {
		u.user, u.host = part{user, hasUser}, part{host, true}
		return true
	}
	return registryChars.covers(s)
}

func isPort(s string) bool {
	const digitsOfInt = 10 // A port may be any Java int.
	if len(s) < digitsOfInt {
		return digitChars.covers(s)
	}
	_, err := strconv.ParseUint(s, 10, 31)
	return err == nil
}

func isHost(s string) bool {
	if inner, ok := strings.CutPrefix(s, "["); ok {
		inner, ok = strings.CutSuffix(inner, "]")
		address, err := netip.ParseAddr(inner)
		return ok && err == nil && address.Is6()
	}
	labels, octets, last := 0, 0, ""
	for last = range strings.SplitSeq(strings.TrimSuffix(s, "."), ".") {
		labels++
		if last == "" || !labelChars.covers(last) || last[0] == '-' || last[len(last)-1] == '-' {
			return false
		}
		if digitChars.covers(last) {
			if _, err := strconv.ParseUint(last, 10, 8); err == nil {
				octets++
			}
		}
	}
	isIPv4 := labels == 4 && octets == 4 && !strings.HasSuffix(s, ".")
	return labels == 1 || letterChars[last[0]] || isIPv4
}
