package object

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// flakyS3 is a small S3 that refuses some requests, and carries others out and then hangs up.
type flakyS3 struct {
	sync.Mutex
	objects  map[string]stored
	parts    map[string][]byte
	requests int
	clock    time.Time // a second passes with each request
}

type stored struct {
	data    []byte
	etag    string
	written time.Time
}

func (f *flakyS3) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	f.Lock()
	defer f.Unlock()
	f.requests++
	f.clock = f.clock.Add(time.Second)
	w.Header().Set("Date", f.clock.Format(http.TimeFormat))
	switch {
	case !strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/"):
		w.Header().Set("x-amz-bucket-region", "eu-west-1")
		w.WriteHeader(http.StatusMovedPermanently)
	case f.requests%11 == 0:
		http.Error(w, "<Error><Code>SlowDown</Code></Error>", http.StatusServiceUnavailable)
	case f.requests%5 == 0:
		f.serve(httptest.NewRecorder(), r, body)
		panic(http.ErrAbortHandler)
	default:
		f.serve(w, r, body)
	}
}

func (f *flakyS3) serve(w http.ResponseWriter, r *http.Request, body []byte) {
	key := strings.TrimPrefix(r.URL.Path, "/data/")
	query := r.URL.Query()
	o, exists := f.objects[key]
	w.Header().Set("ETag", o.etag)
	switch match := r.Header.Get("If-Match"); {
	case (match != "" && match != o.etag) || (r.Header.Get("If-None-Match") == "*" && exists):
		w.WriteHeader(http.StatusPreconditionFailed)
	case query.Has("list-type"):
		f.list(w, query)
	case query.Has("uploads"):
		_, _ = io.WriteString(w, "<Result><UploadId>1</UploadId></Result>")
	case query.Has("partNumber"):
		f.parts[key+query.Get("partNumber")] = body
		w.Header().Set("ETag", `"part"`)
	case r.Method == http.MethodDelete && !query.Has("uploadId"):
		delete(f.objects, key)
	case r.Method == http.MethodPut || r.Method == http.MethodPost:
		var done struct{ Part []struct{ PartNumber int } }
		if source := r.Header.Get("x-amz-copy-source"); source != "" {
			body = f.objects[strings.TrimPrefix(must(url.PathUnescape(source)), "/data/")].data
		} else if query.Has("uploadId") && xml.Unmarshal(body, &done) == nil {
			body = nil
		}
		for _, part := range done.Part {
			body = append(body, f.parts[key+strconv.Itoa(part.PartNumber)]...)
		}
		f.objects[key] = stored{body, fmt.Sprintf(`"%d"`, f.requests), f.clock}
		w.Header().Set("ETag", f.objects[key].etag)
	case exists:
		http.ServeContent(w, r, "", o.written, bytes.NewReader(o.data))
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}

func (f *flakyS3) list(w io.Writer, query url.Values) {
	var page bytes.Buffer
	count := 0
	last := query.Get("continuation-token")
	prefix := query.Get("prefix")
	more := false
	for _, key := range slices.Sorted(maps.Keys(f.objects)) {
		rest, ok := strings.CutPrefix(key, prefix)
		o := f.objects[key]
		item := "<Contents><Key>%s</Key><Size>" + strconv.Itoa(len(o.data)) + "</Size><ETag>" + o.etag + "</ETag></Contents>"
		if name, _, nested := strings.Cut(rest, "/"); nested && query.Has("delimiter") {
			key = prefix + name + "/"
			item = "<CommonPrefixes><Prefix>%s</Prefix></CommonPrefixes>"
		}
		if !ok || key <= last {
			continue
		}
		more = strconv.Itoa(count) == query.Get("max-keys")
		if more {
			break
		}
		count++
		last = key
		fmt.Fprintf(&page, item, url.QueryEscape(key))
	}
	_, _ = fmt.Fprintf(w, "<Result><EncodingType>url</EncodingType><IsTruncated>%t</IsTruncated>%s<NextContinuationToken>", more, &page)
	_ = xml.EscapeText(w, []byte(last))
	_, _ = io.WriteString(w, "</NextContinuationToken></Result>")
}

// steadyS3 serves a flakyS3 without its failures, after meddle has seen each request.
func steadyS3(t *testing.T, meddle func(*http.Request)) (*flakyS3, string) {
	f := &flakyS3{objects: map[string]stored{}, parts: map[string][]byte{}}
	return f, serve(t, func(w http.ResponseWriter, r *http.Request) {
		f.Lock()
		defer f.Unlock()
		f.requests++
		meddle(r)
		f.serve(w, r, must(io.ReadAll(r.Body)))
	})
}
