package object

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"vonk/internal/storage"
)

const (
	// A request gets this long, and a second more for every slowestRate bytes that it moves.
	patience    = 3 * time.Minute
	slowestRate = 32 << 10
	// maxAnswer bounds an answer that is not an object's content.
	maxAnswer = 64 << 20
)

// transport follows no redirect, and its errors do not quote the URL, which may hold a signature.
var transport = &http.Transport{
	Proxy:               http.ProxyFromEnvironment,
	DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
	TLSHandshakeTimeout: 10 * time.Second,
	IdleConnTimeout:     time.Minute,
	MaxIdleConnsPerHost: 256,
	DisableCompression:  true,
}

type request struct {
	method string
	path   string // below the service's address, escaped
	query  url.Values
	header map[string]string // an empty value is left out
	body   []byte
	part   *objectPart // if the answer is an object's content
	// alsoGood is a status outside the 200s that is not a failure of this request.
	alsoGood int
}

// objectPart is a range of an object that is wanted, to the byte.
type objectPart struct {
	into         []byte
	offset, size int64  // size is that of the whole object
	etag         string // empty if the request itself pins the version
}

func (p *objectPart) byteRange() string { return byteRange(p.offset, int64(len(p.into))) }

type response struct {
	status int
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
	attempts      int // how often the request is worth sending; 0 if the refusal is final
}

func (e *statusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("HTTP %d %s: %.300s", e.status, cmp.Or(e.code, http.StatusText(e.status)), e.message), ": ")
}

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
	return &statusError{status: status, code: inXML.Code, message: message, attempts: attemptsAfter(status)}
}

// foreignAnswer is the error for a success that lacks what the service would have sent.
func foreignAnswer(fault string) error {
	return fmt.Errorf("the answer %s, so it may come from a proxy or from another kind of server; check the endpoint", fault)
}

// send makes a request, again and again while it fails in a way that may pass.
func send(ctx context.Context, s service, r request) (*response, error) {
	return retry(ctx, func() (*response, error) { return sendOnce(ctx, s, r) })
}

func sendOnce(ctx context.Context, s service, r request) (*response, error) {
	moved := len(r.body)
	if r.part != nil {
		moved = len(r.part.into)
	}
	ctx, cancel := context.WithTimeout(ctx, patience+time.Duration(moved/slowestRate)*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, r.method, s.address()+r.path, bytes.NewReader(r.body))
	if err != nil || req.URL.Host == "" || (req.URL.Scheme != "http" && req.URL.Scheme != "https") {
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
	got, err := exchange(req)
	if err != nil {
		return nil, err
	}
	defer func() { _ = got.Body.Close() }()
	good := got.StatusCode/100 == 2 || got.StatusCode == r.alsoGood
	if good && r.part != nil {
		return nil, r.part.receive(got)
	}
	answer, err := readAnswer(got)
	if err != nil {
		return nil, err
	}
	var failure *statusError
	if !good {
		failure = failureIn(got.StatusCode, answer.body)
	} else if strings.HasPrefix(http.DetectContentType(answer.body), "text/html") {
		return nil, foreignAnswer("is a web page")
	}
	failure = s.review(answer, failure)
	if failure != nil {
		return nil, transientError{failure, failure.attempts, answer.retryAfter()}
	}
	return answer, nil
}

func readAnswer(got *http.Response) (*response, error) {
	body, err := io.ReadAll(io.LimitReader(got.Body, maxAnswer))
	if err != nil {
		return nil, broken(err)
	}
	return &response{status: got.StatusCode, header: got.Header, body: body}, nil
}

// receive reads an answer's body, if its headers show that it is the wanted part.
func (p *objectPart) receive(got *http.Response) error {
	first := int64(0)
	last := got.ContentLength - 1
	size := got.ContentLength
	if got.StatusCode == http.StatusPartialContent {
		if _, err := fmt.Sscanf(got.Header.Get("Content-Range"), "bytes %d-%d/%d", &first, &last, &size); err != nil {
			return foreignAnswer("does not say which bytes it holds")
		}
	}
	bare := func(etag string) string { return strings.Trim(strings.TrimPrefix(etag, "W/"), `"`) }
	// The service may ignore If-Match.
	if etag := got.Header.Get("ETag"); p.etag != "" && etag != "" && bare(etag) != bare(p.etag) {
		return storage.ErrChanged
	}
	if first != p.offset || last-first+1 != int64(len(p.into)) || size != p.size {
		return foreignAnswer("holds other bytes than were asked for")
	}
	if _, err := io.ReadFull(got.Body, p.into); err != nil {
		return broken(err)
	}
	return nil
}

// fetch is send for an answer that is decoded. One that cannot be may have been cut off, so it is asked for again.
func fetch[T any](ctx context.Context, s service, r request, decode func([]byte, any) error) (value T, _ *response, _ error) {
	answer, err := retry(ctx, func() (*response, error) {
		answer, err := sendOnce(ctx, s, r)
		if err != nil {
			return nil, err
		}
		var decoded T
		if err := decode(answer.body, &decoded); err != nil {
			return nil, transientError{error: foreignAnswer("is cut off or malformed"), attempts: attemptsIfUnreachable}
		}
		value = decoded
		return answer, nil
	})
	return value, answer, err
}

// describe reads the headers of an object, or of a folder.
func (r *response) describe(key string, folder bool) (o Object, err error) {
	o = Object{Key: key, Version: r.header.Get("ETag"), Folder: folder}
	o.Modified, _ = http.ParseTime(r.header.Get("Last-Modified"))
	o.Age = r.since(o.Modified)
	o.Size, err = strconv.ParseInt(r.header.Get("Content-Length"), 10, 64)
	if !folder && (err != nil || (o.Version == "" && o.Modified.IsZero())) {
		return Object{}, foreignAnswer("does not describe an object")
	}
	return o, nil
}

// writtenVersion takes the outcome of a request that wrote an object, and returns its ETag.
func writtenVersion(answer *response, err error) (string, error) {
	if err != nil {
		return "", err
	}
	if etag := answer.header.Get("ETag"); etag != "" {
		return etag, nil
	}
	return "", errUnconfirmed
}

var errUnconfirmed = foreignAnswer("does not confirm the write")

// checkPage returns the error of a request for a page, or of an answer that is not a listing or leads back to itself.
func (q Listing) checkPage(err error, isListing bool, next string) error {
	// A folder that is not there has an empty listing. So "not found" is of the bucket, if the service says so, or else of nothing.
	refusal, _ := errors.AsType[*statusError](err)
	switch {
	case refusal != nil && refusal.status == http.StatusNotFound && (q.Token != "" || refusal.code+refusal.message == ""):
		return foreignAnswer("to a listing is HTTP 404")
	case err != nil:
		return err
	case !isListing:
		return foreignAnswer("is not a listing")
	case next != "" && next == q.Token:
		return errors.New("the service gave the same page of a listing twice")
	}
	return nil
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
