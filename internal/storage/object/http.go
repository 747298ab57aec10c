package object

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"vonk/internal/storage"
)

const (
	attempts = 8
	// A request gets this long, and a second more for every slowestRate bytes that it moves.
	patience    = 3 * time.Minute
	slowestRate = 32 << 10
	// maxAnswer bounds an answer that is not an object's content.
	maxAnswer = 64 << 20
)

// firstPause doubles with each attempt. Tests shorten it.
var firstPause = 50 * time.Millisecond

var httpClient = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		IdleConnTimeout:     time.Minute,
		MaxIdleConnsPerHost: 256,
		DisableCompression:  true,
	},
}

type request struct {
	method string
	path   string // below the service's address, escaped
	query  url.Values
	header map[string]string // an empty value is left out
	body   []byte
	into   []byte // the content that is wanted, to the byte
}

type response struct {
	header http.Header
	body   []byte
}

// service is what differs between the services on the level of HTTP.
type service interface {
	// address returns the URL that paths are appended to.
	address() string
	authorize(r *http.Request, body []byte) error
	// review may overrule what the status of an answer says: whether it is a failure, and whether to
	// try again.
	review(answer *response, failure *statusError) *statusError
}

// statusError is a service's refusal.
type statusError struct {
	status        int
	code, message string
	transient     bool
	retried       bool // an earlier attempt may have worked
}

func (e *statusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("HTTP %d %s: %.300s", e.status, cmp.Or(e.code, http.StatusText(e.status)), e.message), ": ")
}

func (e *statusError) Is(target error) bool { return target == ErrRetried && e.retried }

func (e *statusError) Unwrap() error {
	switch {
	case e.status == http.StatusNotFound:
		return fs.ErrNotExist
	case e.status == http.StatusUnauthorized || e.status == http.StatusForbidden:
		return fs.ErrPermission
	case e.status == http.StatusPreconditionFailed || e.code == "BlobAlreadyExists":
		return storage.ErrChanged
	}
	return nil
}

// failureIn reads a refusal. It keeps only the code and the message's first line, since the rest
// may quote credentials.
func failureIn(status int, body []byte) *statusError {
	var inXML struct{ Code, Message string }
	var inJSON struct{ Error struct{ Message string } }
	_, _ = xml.Unmarshal(body, &inXML), json.Unmarshal(body, &inJSON) // It is one of them, or neither.
	message, _, _ := strings.Cut(inXML.Message+inJSON.Error.Message, "\n")
	transient := status >= 500 && status != http.StatusNotImplemented || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
	return &statusError{status: status, code: inXML.Code, message: message, transient: transient}
}

// brokenError is a failure of the connection.
type brokenError struct{ error }

func (e brokenError) Unwrap() error { return e.error }

// send makes a request, again and again while it fails in a way that may pass.
func send(ctx context.Context, s service, r request) (*response, error) {
	for attempt := 1; ; attempt++ {
		answer, err := sendOnce(ctx, s, r)
		_, again := errors.AsType[brokenError](err)
		if refusal, ok := errors.AsType[*statusError](err); ok {
			again, refusal.retried = refusal.transient, attempt > 1
		}
		if !again || attempt == attempts {
			return answer, err
		}
		pause := firstPause << attempt
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pause/2 + rand.N(pause/2)):
		}
	}
}

func sendOnce(ctx context.Context, s service, r request) (*response, error) {
	ctx, cancel := context.WithTimeout(ctx, patience+time.Duration((len(r.body)+len(r.into))/slowestRate)*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, r.method, s.address()+r.path, bytes.NewReader(r.body))
	if err != nil {
		return nil, errors.New("the endpoint is not a valid URL")
	}
	req.URL.RawQuery = strings.ReplaceAll(r.query.Encode(), "+", "%20")
	for name, value := range r.header {
		if value != "" {
			req.Header.Set(name, value)
		}
	}
	if err := s.authorize(req, r.body); err != nil {
		return nil, err
	}
	got, err := httpClient.Do(req)
	if err != nil {
		// The wrapper quotes the URL, which may hold a signature.
		err = errors.Unwrap(err)
		if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || errors.Is(err, http.ErrSchemeMismatch) {
			return nil, err
		}
		return nil, brokenError{err}
	}
	defer func() { _ = got.Body.Close() }()
	return receive(s, got, r.into)
}

func receive(s service, got *http.Response, into []byte) (_ *response, err error) {
	answer, ok := &response{header: got.Header}, got.StatusCode/100 == 2
	switch {
	case !ok || into == nil:
		answer.body, err = io.ReadAll(io.LimitReader(got.Body, maxAnswer))
	case got.StatusCode != http.StatusPartialContent && got.ContentLength != int64(len(into)):
		return nil, errors.New("the service sent the whole object instead of a range of it")
	default:
		_, err = io.ReadFull(got.Body, into)
	}
	if err != nil {
		return nil, brokenError{err}
	}
	var failure *statusError
	if !ok {
		failure = failureIn(got.StatusCode, answer.body)
	}
	if failure = s.review(answer, failure); failure != nil {
		return nil, failure
	}
	return answer, nil
}

// fetch is send for an answer that is decoded.
func fetch[T any](ctx context.Context, s service, r request, decode func([]byte, any) error) (value T, _ *response, _ error) {
	answer, err := send(ctx, s, r)
	if err == nil {
		err = decode(answer.body, &value)
	}
	return value, answer, err
}

// describe reads the headers of an object.
func (r *response) describe(key string) Object {
	o := Object{Key: key, Version: r.header.Get("ETag")}
	o.Size, _ = strconv.ParseInt(r.header.Get("Content-Length"), 10, 64)
	o.Modified, _ = http.ParseTime(r.header.Get("Last-Modified"))
	o.Age = r.since(o.Modified)
	return o
}

// since returns how long ago a time is by the service's clock, or 0 if either is unknown.
func (r *response) since(then time.Time) time.Duration {
	now, err := http.ParseTime(r.header.Get("Date"))
	if err != nil || then.IsZero() {
		return 0
	}
	return now.Sub(then)
}

func byteRange(offset, length int64) string {
	return fmt.Sprintf("bytes=%d-%d", offset, offset+length-1)
}

// conditions returns the headers that make a write replace only what it is told to.
func conditions(replacing string) map[string]string {
	if replacing == storage.Absent {
		return map[string]string{"If-None-Match": "*"}
	}
	return map[string]string{"If-Match": replacing}
}

// escapeKey escapes all but slashes and the characters that RFC 3986 leaves unreserved.
func escapeKey(key string) string {
	return strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(key))
}

// withScheme completes an endpoint that is only a host.
func withScheme(endpoint string, secure bool) string {
	switch endpoint = strings.TrimRight(endpoint, "/"); {
	case strings.Contains(endpoint, "://"):
		return endpoint
	case secure:
		return "https://" + endpoint
	}
	return "http://" + endpoint
}

// pageQuery returns the parameters of a listing, under the names that a service has for two of them.
func (q Listing) pageQuery(limit, token string) url.Values {
	query := url.Values{"prefix": {q.Prefix}, limit: {strconv.Itoa(q.Limit)}}
	if !q.Deep {
		query.Set("delimiter", "/")
	}
	if q.Token != "" {
		query.Set(token, q.Token)
	}
	return query
}
