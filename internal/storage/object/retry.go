package object

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// How many times a request is sent before it fails. The times are the sums of the pauses; see TestHowLongFailuresAreRetried.
const (
	attemptsIfUnreachable  = 4  // under a second: the endpoint has never responded, so its address is probably wrong
	attemptsIfDisconnected = 8  // about 10 seconds: it has responded before, and may be restarting
	attemptsIfTimedOut     = 3  // each has already waited for a long time
	attemptsIfFailing      = 10 // about 35 seconds
	attemptsIfThrottled    = 28 // about 5 minutes, in which a service can spread a busy prefix over more servers
	attemptsIfCorrected    = 2  // the next one has another region, or fresh credentials

	// maxPauseFactor is the longest pause as a multiple of firstPause.
	maxPauseFactor = 400
	// maxRetryAfter bounds a pause that a service asks for, and maxRetryTime all attempts together.
	maxRetryAfter = 2 * time.Minute
	maxRetryTime  = 10 * time.Minute
)

// firstPause doubles with each attempt. Tests shorten it.
var firstPause = 50 * time.Millisecond

// transientError is a failure that a retry may overcome.
type transientError struct {
	error
	attempts   int // how many times the request is worth sending; 0 if the failure is final after all
	retryAfter time.Duration
}

func (e transientError) Unwrap() error { return e.error }

// retriedError is the failure of a request that was sent more than once.
type retriedError struct {
	error
	attempts int
}

func (e retriedError) Error() string {
	return fmt.Sprintf("%v (after %d attempts)", e.error, e.attempts)
}

func (e retriedError) Unwrap() error { return e.error }

func (e retriedError) Is(target error) bool { return target == ErrRetried }

// retry calls try until it succeeds, fails for good, or has used up the attempts of a transient failure.
func retry[T any](ctx context.Context, try func() (T, error)) (T, error) {
	start := time.Now()
	pause := firstPause
	// Failures are counted by their limit, so that one broken connection does not end a wait for throttling.
	failures := map[int]int{}
	for attempt := 1; ; attempt++ {
		result, err := try()
		transient, _ := errors.AsType[transientError](err)
		failures[transient.attempts]++
		if failures[transient.attempts] >= transient.attempts || time.Since(start) > maxRetryTime {
			if err != nil && attempt > 1 {
				err = retriedError{err, attempt}
			}
			return result, err
		}

		pause = min(2*pause, maxPauseFactor*firstPause)
		jittered := pause/2 + rand.N(pause/2)
		requested := min(transient.retryAfter, maxRetryAfter)
		select {
		case <-ctx.Done():
			return result, context.Cause(ctx)
		case <-time.After(max(jittered, requested)):
		}
	}
}

// attemptsForStatus returns how many times a request is worth sending if it gets this status, or 0 if its failure is final.
func attemptsForStatus(status int) int {
	switch {
	case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable:
		return attemptsIfThrottled
	case status == http.StatusRequestTimeout, status >= 500 && status != http.StatusNotImplemented:
		return attemptsIfFailing
	}
	return 0
}

// retryAfter returns how long a response asks us to wait, which it gives in seconds or as a time.
func (r *response) retryAfter() time.Duration {
	text := r.header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	until, _ := http.ParseTime(text) // Without a time, since returns 0.
	return -r.since(until)
}

// reachedHosts holds the hosts that have responded to this process.
var reachedHosts sync.Map

// roundTrip sends a request once, and marks a failure of the connection as transient if a retry may overcome it.
func roundTrip(r *http.Request) (*http.Response, error) {
	incoming, err := transport.RoundTrip(r)
	if err == nil {
		reachedHosts.Store(r.URL.Host, true)
		return incoming, nil
	}

	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, isNotTLS := errors.AsType[tls.RecordHeaderError](err)
	if isUntrusted || isNotTLS {
		return nil, err
	}
	op, isNetwork := errors.AsType[*net.OpError](err)
	neverConnected := isNetwork && (op.Op == "dial" || op.Op == "proxyconnect")
	if !neverConnected {
		return nil, brokenConnection(err)
	}
	if _, wasReached := reachedHosts.Load(r.URL.Host); wasReached {
		return nil, transientError{error: err, attempts: attemptsIfDisconnected}
	}
	return nil, transientError{error: err, attempts: attemptsIfUnreachable}
}

// brokenConnection marks the failure of an established connection as transient.
func brokenConnection(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return transientError{error: err, attempts: attemptsIfTimedOut}
	}
	return transientError{error: err, attempts: attemptsIfFailing}
}
