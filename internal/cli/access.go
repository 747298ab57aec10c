package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"vonk/internal/access"
	"vonk/internal/engine/conf"
	"vonk/internal/panics"
)

var connectToken = conf.Declare("spark.connect.authenticate.token", "", conf.Text,
	"The token that vonk serve demands of every Spark Connect client. Unset, it is $SPARK_CONNECT_AUTHENTICATE_TOKEN.")

// accessFlags are the flags that say who may reach a server.
type accessFlags struct{ host, token, cert, key string }

func (f *accessFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.host, "host", "127.0.0.1", "the `ADDRESS` to listen on; any but loopback needs a token")
	flags.StringVar(&f.token, "token", "", "the `SECRET` that all clients must send (default: $VONK_TOKEN, which other users cannot see; "+
		"without either, only you need none, and one is made for others)")
	flags.StringVar(&f.cert, "tls-cert", "", "a PEM `FILE` with the server's certificate, to serve TLS")
	flags.StringVar(&f.key, "tls-key", "", "a PEM `FILE` with the certificate's key")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
}

// guard is the checked form of accessFlags.
type guard struct {
	host           string
	tls            *tls.Config
	connect, pages access.Policy
	// The tokens that were made at start, and so have to be printed. They are empty if the user chose one.
	// There are two so that a link to the UI can be shared without the right to run code.
	madeForConnect, madeForPages string
}

// guard takes Spark's own token, if there is one. As on Spark that is demanded on the port of Spark Connect alone.
func (f *accessFlags) guard(sparkToken string) (*guard, error) {
	g := &guard{host: f.host}
	vonkToken := cmp.Or(f.token, os.Getenv("VONK_TOKEN"))
	switch {
	case vonkToken != "" || sparkToken != "":
		tokens := []string{vonkToken, sparkToken}
		g.connect = access.Policy{Tokens: tokens}
		g.pages = access.Policy{Tokens: tokens, AdmitsOwner: vonkToken == ""}
	case access.IsLoopback(f.host):
		g.madeForConnect, g.madeForPages = rand.Text(), rand.Text()
		g.connect = access.Policy{Tokens: []string{g.madeForConnect}, AdmitsOwner: true}
		g.pages = access.Policy{Tokens: []string{g.madeForPages, g.madeForConnect}, AdmitsOwner: true}
	default:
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

func sparkToken(settings conf.Conf) string {
	return cmp.Or(connectToken.In(settings), os.Getenv("SPARK_CONNECT_AUTHENTICATE_TOKEN"))
}

// keepAlive notices within half a minute that a client's machine has gone, so that its query gives up the cores.
var keepAlive = net.KeepAliveConfig{Enable: true, Idle: 10 * time.Second, Interval: 5 * time.Second, Count: 3}

// listen takes the first free port, trying upward from the given one.
func (g *guard) listen(port, tries int) (listener net.Listener, err error) {
	config := net.ListenConfig{KeepAliveConfig: keepAlive}
	for i := range tries {
		listener, err = config.Listen(context.Background(), "tcp", net.JoinHostPort(g.host, strconv.Itoa(port+i)))
		if !errors.Is(err, syscall.EADDRINUSE) {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	return access.Listener{TCPListener: listener.(*net.TCPListener)}, nil
}

// connectAddress returns the URL of Spark Connect, with the token that was made for it.
func (g *guard) connectAddress(listener net.Listener) string {
	address := "sc://" + listener.Addr().String()
	switch {
	case g.madeForConnect == "":
		return address
	case g.tls != nil:
		return address + "/;use_ssl=true;token=" + g.madeForConnect
	}
	// With ";token=" the client insists on TLS, unless the host is written as localhost. But that name also leads to the
	// other loopback address, where another user may be listening. The client sends any other parameter as a header.
	return address + "/;authorization=Bearer%20" + g.madeForConnect
}

// site is a running web server.
type site struct {
	*http.Server
	// address is enough for the owner. printed is the same with the token that was made for it.
	address, printed string
	failed           <-chan error
}

// serve serves pages under the guard's rules.
func (g *guard) serve(listener net.Listener, pages http.Handler) site {
	address := "http://" + listener.Addr().String()
	if g.tls != nil {
		address = "https://" + listener.Addr().String()
		listener = tls.NewListener(listener, g.tls)
	}
	s := site{Server: g.pages.HTTPServer(pages), address: address, printed: address}
	if g.madeForPages != "" {
		s.printed = access.WithToken(address, g.madeForPages)
	}
	s.failed = panics.Start(func() error { return s.Serve(listener) })
	return s
}
