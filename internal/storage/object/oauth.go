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
)

// tokenPatience is how long one request for a token may take. Tests shorten it.
var tokenPatience = 20 * time.Second

// withTokenClient returns a context under which package oauth2 asks for tokens as patiently as we ask for objects.
func withTokenClient(ctx context.Context) context.Context {
	return context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: tokenTransport{}})
}

type tokenTransport struct{}

func (tokenTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	var body []byte
	if r.Body != nil {
		defer func() { _ = r.Body.Close() }()
		var err error
		if body, err = io.ReadAll(r.Body); err != nil {
			return nil, err
		}
	}
	return retry(r.Context(), func() (*http.Response, error) {
		ctx, cancel := context.WithTimeout(r.Context(), tokenPatience)
		defer cancel()
		attempt := r.Clone(ctx)
		if len(body) > 0 {
			attempt.Body = io.NopCloser(bytes.NewReader(body))
		}
		got, err := exchange(attempt)
		if err != nil {
			return nil, err
		}
		defer func(body io.Closer) { _ = body.Close() }(got.Body)
		answer, err := readAnswer(got)
		if err != nil {
			return nil, err
		}
		if failure := failureIn(got.StatusCode, answer.body); failure.attempts > 0 {
			return nil, transientError{failure, failure.attempts, answer.retryAfter()}
		}
		got.Body = io.NopCloser(bytes.NewReader(answer.body))
		return got, nil
	})
}

// bearer authorizes requests with OAuth.
type bearer struct {
	tokens oauth2.TokenSource
	asking singleflight.Group
}

func (b *bearer) authorize(r *http.Request) error {
	// A token source cannot be cancelled, so a request that is leaves it to finish alone.
	select {
	case <-r.Context().Done():
		return fmt.Errorf("signing in: %w", context.Cause(r.Context()))
	case result := <-b.asking.DoChan("", func() (any, error) { return b.tokens.Token() }):
		if result.Err != nil {
			// It is not wrapped: it has been retried, and what it says of its own request is not true of this one.
			return fmt.Errorf("signing in: %.500s", result.Err.Error())
		}
		result.Val.(*oauth2.Token).SetAuthHeader(r)
		return nil
	}
}
