package cli

import (
	"cmp"
	"crypto/subtle"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

// accessFlags are the flags that say who may reach a server.
type accessFlags struct{ host, token, cert, key string }

func (f *accessFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.host, "host", "127.0.0.1", "the `ADDRESS` to listen on; any but loopback needs a token")
	flags.StringVar(&f.token, "token", "", "the `SECRET` that clients must send (default: $VONK_TOKEN, which other users cannot see)")
	flags.StringVar(&f.cert, "tls-cert", "", "a PEM `FILE` with the server's certificate, to serve TLS")
	flags.StringVar(&f.key, "tls-key", "", "a PEM `FILE` with the certificate's key")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
}

// guard is the checked form of accessFlags.
type guard struct {
	host, token string
	tls         *tls.Config
}

func (f *accessFlags) guard() (*guard, error) {
	g := &guard{host: f.host, token: cmp.Or(f.token, os.Getenv("VONK_TOKEN"))}
	if g.token == "" && !isLoopback(f.host) {
		return nil, fmt.Errorf("other machines can reach --host %q, so the server needs a token: set VONK_TOKEN, or give --token", f.host)
	}
	if f.cert != "" {
		certificate, err := tls.LoadX509KeyPair(f.cert, f.key)
		if err != nil {
			return nil, fmt.Errorf("reading --tls-cert and --tls-key: %w", err)
		}
		g.tls = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	}
	return g, nil
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(strings.Trim(host, "[]")).IsLoopback()
}

// protect demands the token, as a bearer token or as the password of any user. Without one it serves only
// requests that name loopback, so that a web page cannot reach the server under a name of its own.
func (g *guard) protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, sent, isBasic := r.BasicAuth()
		if !isBasic {
			sent = strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		}
		host, _, _ := net.SplitHostPort(r.Host)
		switch {
		case g.token == "" && !isLoopback(cmp.Or(host, r.Host)):
			http.Error(w, "Without a token this server answers only to localhost.", http.StatusForbidden)
		case g.token != "" && subtle.ConstantTimeCompare([]byte(sent), []byte(g.token)) != 1:
			w.Header().Set("WWW-Authenticate", `Basic realm="vonk: the password is the token"`)
			http.Error(w, "This server needs its token.", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}
