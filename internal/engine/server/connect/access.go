package connect

import (
	"context"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"
)

// authorize checks who is asking before a request's body is read. Anyone may ask for a health check. A script's server
// needs no check, since its socket is in a folder that only the owner can enter.
func (s *Server) authorize(ctx context.Context, info *tap.Info) (context.Context, error) {
	if s.options.Script != nil || strings.HasPrefix(info.FullMethodName, "/grpc.health.v1.Health/") {
		return ctx, nil
	}
	for _, header := range info.Header.Get("authorization") {
		if token, isBearer := strings.CutPrefix(header, "Bearer "); isBearer && s.options.Access.AcceptsToken(token) {
			return ctx, nil
		}
	}
	fromWebPage := len(info.Header.Get("origin")) > 0 // The owner's browser speaks for any site that it visits.
	if client, ok := peer.FromContext(ctx); ok && !fromWebPage && s.options.Access.AcceptsPeer(client.Addr) {
		return ctx, nil
	}
	return nil, status.Error(codes.Unauthenticated, "This server needs its token. Connect to the address that it printed when it started "+
		"or, if it was given a token, to sc://HOST:PORT/;token=TOKEN")
}
