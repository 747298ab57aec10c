package object

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"io/fs"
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

	"vonk/internal/storage"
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
	f.requests, f.clock = f.requests+1, f.clock.Add(time.Second)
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
	key, query := strings.TrimPrefix(r.URL.Path, "/data/"), r.URL.Query()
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
		var done multipart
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
		item := "<Contents><Key>%s</Key><Size>" + strconv.Itoa(len(f.objects[key].data)) + "</Size><ETag>" + f.objects[key].etag + "</ETag></Contents>"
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
		count, last = count+1, key
		fmt.Fprintf(&page, item, url.QueryEscape(key))
	}
	_, _ = fmt.Fprintf(w, "<Result><EncodingType>url</EncodingType><IsTruncated>%t</IsTruncated>%s<NextContinuationToken>", more, &page)
	_ = xml.EscapeText(w, []byte(last))
	_, _ = io.WriteString(w, "</NextContinuationToken></Result>")
}

const testSecret = "wJalrXUtnFEMI"

func s3Settings(endpoint string) map[string]string {
	return map[string]string{"spark.hadoop.fs.s3a.endpoint": endpoint, "spark.hadoop.fs.s3a.access.key": "tester", "fs.s3a.bucket.data.secret.key": testSecret}
}

func TestS3ThatKeepsFailing(t *testing.T) {
	server := httptest.NewServer(&flakyS3{objects: map[string]stored{}, parts: map[string][]byte{}, clock: time.Now().UTC()})
	defer server.Close()
	s := open(t, "s3a://data", s3Settings(server.URL))
	s.lease = 20 * time.Second
	contract(t, s)
	for i := range 12 {
		check(t, s.PutIfAbsent(t.Context(), fmt.Sprint("s3a://data/log/", i), []byte("mine, though the answer may be lost")))
	}
}

func TestErrorsKeepSecrets(t *testing.T) {
	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "<Error><Code>AccessDenied</Code><Message>No.\n"+testSecret+"</Message><Token-0>"+testSecret+"</Token-0></Error>", http.StatusForbidden)
	}))
	defer refusing.Close()
	hangingUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer hangingUp.Close()

	_, refused := open(t, "s3://data", s3Settings(refusing.URL)).List(t.Context(), "s3://data/x", "")
	expect(t, refused, fs.ErrPermission)
	const container = "abfss://data@account.dfs.core.windows.net"
	_, broken := open(t, container, map[string]string{"fs.azure.endpoint": hangingUp.URL, "fs.azure.sas.fixed.token": "sig=" + testSecret}).Stat(t.Context(), container+"/x")
	_, _, inURL := storage.Resolve(t.Context(), "s3a://tester:"+testSecret+"@data/x", s3Settings(refusing.URL))
	for _, err := range []error{refused, broken, inURL} {
		if err == nil || strings.Contains(err.Error(), testSecret) {
			t.Errorf("got %v", err)
		}
	}
}

func TestTheProviderChoosesTheKeys(t *testing.T) {
	const ofKeys = "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider"
	const ofEnvironment = "com.amazonaws.auth.EnvironmentVariableCredentialsProvider"
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	if _, err := openS3(t.Context(), "data", settings{"s3a.aws.credentials.provider": ofKeys}); err == nil {
		t.Error("without keys, their provider signs in as the machine")
	}
	t.Setenv("AWS_ACCESS_KEY_ID", "environment")
	t.Setenv("AWS_SECRET_ACCESS_KEY", testSecret)
	signsInAs := map[string]string{"": "set", ofKeys: "set", ofKeys + "," + ofEnvironment: "set", ofEnvironment: "environment"}
	for provider, want := range signsInAs {
		given := settings{"s3a.aws.credentials.provider": provider, "s3a.access.key": "set", "s3a.secret.key": testSecret}
		bucket := must(openS3(t.Context(), "data", given)).(*s3Bucket)
		if got := must(bucket.credentials.Retrieve(t.Context())).AccessKeyID; got != want {
			t.Errorf("%q signs in as %q, want %q", provider, got, want)
		}
	}
}
