package object

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/sync/singleflight"

	"vonk/internal/panics"
)

// tokenTimeout is how long one attempt to get a token may take. Tests shorten it.
var tokenTimeout = 20 * time.Second

// tokenClient retries requests for tokens as requests for objects are retried.
var tokenClient = &http.Client{Transport: tokenTransport{}}

// withTokenClient returns a context under which package oauth2 uses tokenClient.
func withTokenClient(ctx context.Context) context.Context {
	return context.WithValue(ctx, oauth2.HTTPClient, tokenClient)
}

type tokenTransport struct{}

func (tokenTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	var body []byte
	if r.Body != nil {
		defer r.Body.Close()
		var err error
		if body, err = io.ReadAll(r.Body); err != nil {
			return nil, err
		}
	}
	return retry(r.Context(), func() (*http.Response, error) {
		ctx, cancel := context.WithTimeout(r.Context(), tokenTimeout)
		defer cancel()
		attempt := r.Clone(ctx)
		if len(body) > 0 {
			attempt.Body = io.NopCloser(bytes.NewReader(body))
		}

		incoming, err := roundTrip(attempt)
		if err != nil {
			return nil, err
		}
		reply, err := bufferResponse(incoming)
		if err != nil {
			return nil, err
		}
		if attemptsForStatus(reply.status) > 0 {
			return nil, reply.failure()
		}
		return incoming, nil
	})
}

// bearer authorizes requests with OAuth tokens.
type bearer struct {
	tokens   oauth2.TokenSource
	fetching singleflight.Group
}

func (b *bearer) authorize(r *http.Request) error {
	// A token source cannot be cancelled, so a cancelled request leaves it to finish on its own.
	select {
	case <-r.Context().Done():
		return fmt.Errorf("signing in: %w", context.Cause(r.Context()))
	case result := <-b.fetching.DoChan("", b.fetchToken):
		if result.Err != nil {
			// The error is not wrapped: it has been retried already, and its "not found" would pass for a missing object.
			return fmt.Errorf("signing in: %.1000s", result.Err.Error())
		}
		result.Val.(*oauth2.Token).SetAuthHeader(r)
		return nil
	}
}

func (b *bearer) fetchToken() (_ any, err error) {
	defer panics.Recover(&err)
	return b.tokens.Token()
}
