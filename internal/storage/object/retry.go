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

// How often a request is sent before its failure stands. The times are those of the pauses between the attempts.
const (
	attemptsIfUnreachable = 4  // under a second: the endpoint has never answered, so its address is probably wrong
	attemptsIfGone        = 8  // about 10 seconds: it has, and may be restarting
	attemptsIfStalled     = 3  // each has waited for long already
	attemptsIfFailing     = 10 // about 35 seconds
	attemptsIfThrottled   = 28 // about 5 minutes, in which a service can spread a busy prefix over more servers
	attemptsIfCorrected   = 2  // the next one has another region, or fresh credentials

	// pauseGrowth is the longest pause as a multiple of firstPause.
	pauseGrowth = 400
	// longestRetryAfter bounds a pause that a service asks for, and longestRetrying all attempts together.
	longestRetryAfter = 2 * time.Minute
	longestRetrying   = 10 * time.Minute
)

// firstPause doubles with each attempt. Tests shorten it.
var firstPause = 50 * time.Millisecond

// transientError is a failure that may pass.
type transientError struct {
	error
	attempts   int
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
func (e retriedError) Unwrap() error        { return e.error }
func (e retriedError) Is(target error) bool { return target == ErrRetried }

// retry calls try again and again while it fails in a way that may pass.
func retry[T any](ctx context.Context, try func() (T, error)) (T, error) {
	start, pause := time.Now(), firstPause
	// Each kind of failure has its own count, so that one broken connection does not end a wait for throttling.
	failures := map[int]int{}
	for attempt := 1; ; attempt++ {
		result, err := try()
		transient, _ := errors.AsType[transientError](err)
		failures[transient.attempts]++
		if failures[transient.attempts] >= transient.attempts || time.Since(start) > longestRetrying {
			if err != nil && attempt > 1 {
				err = retriedError{err, attempt}
			}
			return result, err
		}
		pause = min(2*pause, pauseGrowth*firstPause)
		select {
		case <-ctx.Done():
			return result, context.Cause(ctx)
		case <-time.After(max(pause/2+rand.N(pause/2), min(transient.retryAfter, longestRetryAfter))):
		}
	}
}

// attemptsAfter returns how often a request is worth sending if it gets this status, or 0 if its failure is final.
func attemptsAfter(status int) int {
	switch {
	case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable:
		return attemptsIfThrottled
	case status == http.StatusRequestTimeout, status >= 500 && status != http.StatusNotImplemented:
		return attemptsIfFailing
	}
	return 0
}

// retryAfter returns how long an answer asks us to wait, which it gives in seconds or as a time.
func (r *response) retryAfter() time.Duration {
	text := r.header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	until, _ := http.ParseTime(text) // Without one, since gives 0.
	return -r.since(until)
}

// answered has the hosts from which this process has had an answer.
var answered sync.Map

// exchange sends a request once, and says of a failure of the connection whether it may pass.
func exchange(r *http.Request) (*http.Response, error) {
	got, err := transport.RoundTrip(r)
	if err == nil {
		answered.Store(r.URL.Host, true)
		return got, nil
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	if _, notTLS := errors.AsType[tls.RecordHeaderError](err); untrusted || notTLS {
		return nil, err
	}
	op, _ := errors.AsType[*net.OpError](err)
	if op == nil || (op.Op != "dial" && op.Op != "proxyconnect") {
		return nil, broken(err)
	}
	if _, known := answered.Load(r.URL.Host); known {
		return nil, transientError{error: err, attempts: attemptsIfGone}
	}
	return nil, transientError{error: err, attempts: attemptsIfUnreachable}
}

// broken marks the failure of a connection that was made.
func broken(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return transientError{error: err, attempts: attemptsIfStalled}
	}
	return transientError{error: err, attempts: attemptsIfFailing}
}
