// Package access decides who may use a server: its owner, and whoever has a token.
//
// The owner is the user that the server runs as. A connection over loopback is the owner's if the operating system
// says that the socket at its other end belongs to that user. Whatever cannot be proved is not the owner's.
package access

import (
	"crypto/subtle"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
)

// Policy says whom a server admits. The zero value admits nobody.
type Policy struct {
	// Tokens admit anyone who sends one of them.
	Tokens []string
	// AdmitsOwner lets the owner's connections in without a token.
	AdmitsOwner bool
}

// AcceptsToken reports whether a client sent one of the policy's tokens.
func (p Policy) AcceptsToken(sent string) bool {
	return sent != "" && slices.ContainsFunc(p.Tokens, func(token string) bool {
		return subtle.ConstantTimeCompare([]byte(sent), []byte(token)) == 1
	})
}

// AcceptsPeer reports whether a connection needs no token, given its remote address as a Listener made it.
func (p Policy) AcceptsPeer(remote net.Addr) bool {
	peer, ok := remote.(*peerAddr)
	return p.AdmitsOwner && ok && peer.isOwner()
}

// IsLoopback reports whether a host name or address can only mean this machine.
func IsLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(strings.Trim(host, "[]")).IsLoopback()
}

// Listener gives each connection a remote address from which a Policy can tell whether it is the owner's.
type Listener struct{ *net.TCPListener }

// Accept implements net.Listener.
func (l Listener) Accept() (net.Conn, error) {
	accepted, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	server := addrPort(accepted.LocalAddr())
	client := addrPort(accepted.RemoteAddr())
	isOwner := sync.OnceValue(func() bool { return client.Addr().IsLoopback() && isOwnSocket(client, server) })
	return &conn{accepted, &peerAddr{accepted.RemoteAddr(), isOwner}}, nil
}

func addrPort(addr net.Addr) netip.AddrPort {
	tcp, _ := addr.(*net.TCPAddr) // Nil gives an invalid address, which is nobody's.
	return unmapped(tcp.AddrPort())
}

// unmapped turns ::ffff:127.0.0.1 into 127.0.0.1. gRPC's clients reach IPv4 addresses through IPv6 sockets.
func unmapped(addr netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(addr.Addr().Unmap(), addr.Port())
}

type conn struct {
	*net.TCPConn
	peer *peerAddr
}

func (c *conn) RemoteAddr() net.Addr { return c.peer }

// peerAddr is the carrier because both gRPC and net/http hand a connection's address to its requests, even under TLS.
type peerAddr struct {
	net.Addr
	isOwner func() bool
}
