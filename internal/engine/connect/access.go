package connect

import (
	"context"
	"crypto/subtle"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"
)

// authorize checks the token before a request's body is read. Health checks need none.
func (s *Server) authorize(ctx context.Context, info *tap.Info) (context.Context, error) {
	if s.options.Token == "" || strings.HasPrefix(info.FullMethodName, "/grpc.health.v1.Health/") {
		return ctx, nil
	}
	for _, header := range info.Header.Get("authorization") {
		if subtle.ConstantTimeCompare([]byte(header), []byte("Bearer "+s.options.Token)) == 1 {
			return ctx, nil
		}
	}
	return nil, status.Error(codes.Unauthenticated, "This server needs its token: connect to sc://HOST:PORT/;token=TOKEN")
}
