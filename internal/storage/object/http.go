package object

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"vonk/internal/storage"
)

const (
	// An attempt may take baseTimeout, and a second more for every slowestRate bytes that it moves. Both are generous, since they
	// only have to end a connection that has died silently.
	baseTimeout = 3 * time.Minute
	slowestRate = 32 << 10
	// maxResponseSize bounds a response that is not an object's content. A page of the longest keys is a few megabytes.
	maxResponseSize = 64 << 20
)

// transport follows no redirect, and its errors do not quote the URL, which may hold a signature.
var transport = &http.Transport{
	Proxy:               http.ProxyFromEnvironment,
	DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
	TLSHandshakeTimeout: 10 * time.Second,
	IdleConnTimeout:     time.Minute,
	MaxIdleConnsPerHost: 256, // Every task has several requests under way to the one host.
	DisableCompression:  true,
}

// withTransferTimeout returns the context for one attempt that sends or receives size bytes.
func withTransferTimeout(ctx context.Context, size int) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, baseTimeout+time.Duration(size/slowestRate)*time.Second)
}

// restService is a service whose requests are made here, and not by an SDK.
type restService interface {
	// address returns the URL that paths are appended to.
	address() string
	authorize(r *http.Request) error
}

type request struct {
	method string
	path   string // below the service's address, escaped
	query  url.Values
	header map[string]string // an empty value is left out
	body   []byte
	part   *objectPart // set if the response is an object's content
	// acceptedStatus is a status outside the 200s that is not a failure of this request.
	acceptedStatus int
}

type response struct {
	status int
	header http.Header
	body   []byte
}

// send makes a request, and retries it after transient failures.
func send(ctx context.Context, s restService, r request) (*response, error) {
	return retry(ctx, func() (*response, error) { return sendOnce(ctx, s, r) })
}

// fetch is send for a response whose body is decoded.
func fetch[T any](ctx context.Context, s restService, r request, decode func([]byte, any) error) (T, *response, error) {
	var value T
	reply, err := retry(ctx, func() (*response, error) {
		reply, err := sendOnce(ctx, s, r)
		if err != nil {
			return nil, err
		}
		var decoded T
		if decode(reply.body, &decoded) != nil {
			return nil, errMalformed
		}
		value = decoded
		return reply, nil
	})
	return value, reply, err
}

func sendOnce(ctx context.Context, s restService, r request) (*response, error) {
	size := len(r.body)
	if r.part != nil {
		size = len(r.part.into)
	}
	ctx, cancel := withTransferTimeout(ctx, size)
	defer cancel()

	outgoing, err := r.build(ctx, s)
	if err != nil {
		return nil, err
	}
	incoming, err := roundTrip(outgoing)
	if err != nil {
		return nil, err
	}
	defer incoming.Body.Close()

	succeeded := isSuccess(incoming.StatusCode) || incoming.StatusCode == r.acceptedStatus
	if succeeded && r.part != nil {
		return nil, r.part.receive(incoming)
	}
	reply, err := bufferResponse(incoming)
	if err != nil {
		return nil, err
	}
	if !succeeded {
		return nil, reply.failure()
	}
	return reply, nil
}

func (r request) build(ctx context.Context, s restService) (*http.Request, error) {
	built, err := http.NewRequestWithContext(ctx, r.method, s.address()+r.path, bytes.NewReader(r.body))
	if err != nil || !isWebAddress(built.URL) {
		return nil, errors.New("the endpoint is not a valid URL")
	}
	built.URL.RawQuery = encodeQuery(r.query)
	for name, value := range r.header {
		if value != "" {
			built.Header.Set(name, value)
		}
	}
	return built, s.authorize(built)
}

func isWebAddress(u *url.URL) bool {
	return u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

// hostOf returns the host of a URL without its port, or "" if the URL is not valid.
func hostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Hostname()
}

// encodeQuery writes a space as %20, since not every service reads a plus sign as one.
func encodeQuery(query url.Values) string { return strings.ReplaceAll(query.Encode(), "+", "%20") }

func isSuccess(status int) bool { return status >= 200 && status < 300 }

// bufferResponse reads a body that is not an object's content, closes it, and leaves a copy in its place.
func bufferResponse(incoming *http.Response) (*response, error) {
	defer incoming.Body.Close()
	body, err := io.ReadAll(io.LimitReader(incoming.Body, maxResponseSize))
	if err != nil {
		return nil, brokenConnection(err)
	}
	if isSuccess(incoming.StatusCode) && strings.HasPrefix(http.DetectContentType(body), "text/html") {
		return nil, unexpectedResponse("is a web page")
	}
	incoming.Body = io.NopCloser(bytes.NewReader(body))
	return &response{status: incoming.StatusCode, header: incoming.Header, body: body}, nil
}

// describe reads the headers of an object, or of a folder's marker.
func (r *response) describe(key string, isFolder bool) (Object, error) {
	version := r.header.Get("ETag")
	modified, _ := http.ParseTime(r.header.Get("Last-Modified"))
	size, sizeErr := strconv.ParseInt(r.header.Get("Content-Length"), 10, 64)

	isObject := sizeErr == nil && (version != "" || !modified.IsZero())
	if !isObject && !isFolder {
		return Object{}, errNotAnObject
	}
	return Object{Key: key, Version: version, Size: size, Modified: modified, Age: r.since(modified), Folder: isFolder}, nil
}

// since returns how long ago a time is by the service's clock, or 0 if either is unknown.
func (r *response) since(then time.Time) time.Duration {
	now, err := http.ParseTime(r.header.Get("Date"))
	if err != nil || then.IsZero() {
		return 0
	}
	return now.Sub(then)
}

// writtenVersion returns the ETag of the object that a request wrote.
func (r *response) writtenVersion() (string, error) {
	if etag := r.header.Get("ETag"); etag != "" {
		return etag, nil
	}
	return "", errUnconfirmed
}

// objectPart is the range of an object that a read asks for.
type objectPart struct {
	into       []byte
	offset     int64
	objectSize int64
	etag       string // empty if the request itself pins the version
}

func (p *objectPart) byteRange() string { return byteRange(p.offset, int64(len(p.into))) }

func byteRange(offset, length int64) string {
	return fmt.Sprintf("bytes=%d-%d", offset, offset+length-1)
}

// receive reads a response's body, if its headers show that it is exactly this part.
func (p *objectPart) receive(incoming *http.Response) error {
	first := int64(0)
	last := incoming.ContentLength - 1
	size := incoming.ContentLength
	if incoming.StatusCode == http.StatusPartialContent {
		if _, err := fmt.Sscanf(incoming.Header.Get("Content-Range"), "bytes %d-%d/%d", &first, &last, &size); err != nil {
			return unexpectedResponse("does not say which bytes it holds")
		}
	}

	// The service may have ignored If-Match.
	if etag := incoming.Header.Get("ETag"); p.etag != "" && etag != "" && bareETag(etag) != bareETag(p.etag) {
		return storage.ErrChanged
	}
	if first != p.offset || last-first+1 != int64(len(p.into)) || size != p.objectSize {
		return unexpectedResponse("does not hold the requested bytes")
	}
	if _, err := io.ReadFull(incoming.Body, p.into); err != nil {
		return brokenConnection(err)
	}
	return nil
}

func bareETag(etag string) string { return strings.Trim(strings.TrimPrefix(etag, "W/"), `"`) }

// conditionHeaders returns the headers that make a write replace only this version.
func conditionHeaders(replacing string) map[string]string {
	if replacing == storage.Absent {
		return map[string]string{"If-None-Match": "*"}
	}
	return map[string]string{"If-Match": replacing}
}

// escapeKey escapes everything but slashes and the characters that RFC 3986 leaves unreserved.
func escapeKey(key string) string {
	return strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(key))
}

// pageQuery returns the parameters of a listing, given a service's names for two of them.
func (q Listing) pageQuery(limitName, tokenName string) url.Values {
	query := url.Values{"prefix": {q.Prefix}, limitName: {strconv.Itoa(q.Limit)}}
	if !q.Deep {
		query.Set("delimiter", "/")
	}
	if q.Token != "" {
		query.Set(tokenName, q.Token)
	}
	return query
}
