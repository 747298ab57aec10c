package access

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// The token in an address is the first step of its path. Pages link to each other relatively, so it stays with a
// browser. A cookie would too, but a browser sends that to every port of the host, other users' servers included.
const tokenStep = "/token="

// WithToken returns the address under which a server's pages need no other credentials.
func WithToken(address, token string) string {
	return address + tokenStep + url.PathEscape(token) + "/"
}

type remoteAddrKey struct{}

// HTTPServer returns a server that shows pages to those whom the policy admits. Have it serve a Listener.
func (p Policy) HTTPServer(pages http.Handler) *http.Server {
	return &http.Server{
		Handler:           http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { p.serveHTTP(w, r, pages) }),
		ReadHeaderTimeout: time.Minute,
		ConnContext: func(ctx context.Context, c net.Conn) context.Context {
			return context.WithValue(ctx, remoteAddrKey{}, c.RemoteAddr())
		},
	}
}

func (p Policy) serveHTTP(w http.ResponseWriter, r *http.Request, pages http.Handler) {
	w.Header().Set("Referrer-Policy", "same-origin") // The address may hold a token.
	token := tokenInHeader(r)
	if rest, inPath := strings.CutPrefix(r.URL.Path, tokenStep); inPath {
		pathToken, _, hasSlash := strings.Cut(rest, "/")
		if !hasSlash { // Without it, relative links would lose the token.
			http.Redirect(w, r, WithToken("", pathToken), http.StatusSeeOther)
			return
		}
		pages = http.StripPrefix(tokenStep+pathToken, pages)
		if !p.AcceptsToken(token) {
			token = pathToken
		}
	}
	remote, _ := r.Context().Value(remoteAddrKey{}).(net.Addr)
	switch {
	case p.AcceptsToken(token):
		pages.ServeHTTP(w, r)
	case !p.AcceptsPeer(remote):
		w.Header().Set("WWW-Authenticate", `Basic realm="vonk: the password is the token"`)
		http.Error(w, "This server needs its token. Use the address that it printed when it started, or send the token that it was given.",
			http.StatusUnauthorized)
	// The owner's browser also makes requests for any site that it visits, which may point a name of its own at loopback.
	case !IsLoopback((&url.URL{Host: r.Host}).Hostname()):
		http.Error(w, "Without a token this server answers only to localhost.", http.StatusForbidden)
	case isFromAnotherSite(r):
		http.Error(w, "This server does not answer to pages of other origins.", http.StatusForbidden)
	default:
		pages.ServeHTTP(w, r)
	}
}

// tokenInHeader returns a bearer token, or the password of any user.
func tokenInHeader(r *http.Request) string {
	if _, password, isBasic := r.BasicAuth(); isBasic {
		return password
	}
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

// isFromAnotherSite reports whether a browser sent the request for a page that is not ours. Following a link is
// allowed, since only the user sees where it leads.
func isFromAnotherSite(r *http.Request) bool {
	switch r.Header.Get("Sec-Fetch-Site") {
	case "", "none", "same-origin":
		return false
	}
	return r.Method != http.MethodGet || r.Header.Get("Sec-Fetch-Dest") != "document"
}
