package object

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"vonk/internal/storage"
)

const azureRoot = "abfss://data@account.dfs.core.windows.net"

func serve(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(func() {
		server.Close()
		// A later server may get the same port.
		stores.Clear()
		probes.Clear()
		answered.Clear()
	})
	return server.URL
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

func gcsSettings(endpoint string) map[string]string {
	return map[string]string{"fs.gs.storage.root.url": endpoint, "fs.gs.auth.type": "UNAUTHENTICATED"}
}

// everyService returns a store of each kind at one endpoint.
func everyService(t *testing.T, endpoint string) []*store {
	return []*store{
		open(t, "s3a://data", s3Settings(endpoint)),
		open(t, "gs://data", gcsSettings(endpoint)),
		open(t, azureRoot, map[string]string{"fs.azure.endpoint": endpoint, "fs.azure.sas.fixed.token": "sig=x"}),
	}
}

func TestServiceThatIgnoresAConditionIsRefused(t *testing.T) {
	for _, header := range []string{"If-None-Match", "If-Match"} {
		f, endpoint := steadyS3(t, func(r *http.Request) { r.Header.Del(header) })
		s := open(t, "s3a://data", s3Settings(endpoint))
		check(t, storage.WriteFile(t.Context(), s, "s3a://data/t/plain", []byte("x")))
		_, claimErr := s.Claim(t.Context(), "s3a://data/t")
		putErr := s.PutIfAbsent(t.Context(), "s3a://data/t/0", nil)
		for _, err := range []error{claimErr, putErr, s.CheckCommits(t.Context(), "s3a://data/t")} {
			expect(t, err, errors.ErrUnsupported)
			if !strings.Contains(err.Error(), "("+header+")") {
				t.Errorf("%v does not name %s", err, header)
			}
		}
		if keys := slices.Sorted(maps.Keys(f.objects)); !slices.Equal(keys, []string{"t/plain"}) {
			t.Errorf("the bucket holds %q", keys)
		}
	}
}

func TestEndpointIsProbedOnceAndOnlyForACommit(t *testing.T) {
	var probed atomic.Int32
	f, endpoint := steadyS3(t, func(r *http.Request) {
		if r.Method == http.MethodDelete && strings.HasPrefix(r.URL.Path, "/data/t/.vonk-probe") {
			probed.Add(1)
		}
	})
	f.objects["t/a"] = stored{data: []byte("a"), etag: `"a"`}
	s := open(t, "s3a://data", s3Settings(endpoint))
	must(s.List(t.Context(), "s3a://data/t", ""))
	must(storage.ReadFile(t.Context(), s, "s3a://data/t/a"))
	if probed.Load() != 0 {
		t.Fatal("reading probed the endpoint")
	}
	check(t, s.PutIfAbsent(t.Context(), "s3a://data/t/b", nil))
	check(t, open(t, "s3://data", s3Settings(endpoint)).PutIfAbsent(t.Context(), "s3://data/t/c", nil))
	if probed.Load() != 1 || len(f.objects) != 3 {
		t.Errorf("%d probes left %q", probed.Load(), slices.Sorted(maps.Keys(f.objects)))
	}
}

func TestHowLongFailuresAreRetried(t *testing.T) {
	defer func(short time.Duration) { firstPause = short }(firstPause)
	firstPause = 50 * time.Millisecond
	for _, c := range []struct {
		failure     transientError
		least, most time.Duration
	}{
		{transientError{attempts: attemptsAfter(http.StatusServiceUnavailable)}, 3 * time.Minute, 7 * time.Minute},
		{transientError{attempts: attemptsAfter(http.StatusTooManyRequests), retryAfter: time.Hour}, 10 * time.Minute, 12 * time.Minute},
		{transientError{attempts: attemptsAfter(http.StatusBadGateway)}, 20 * time.Second, time.Minute},
		{transientError{attempts: attemptsIfUnreachable}, 0, time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			c.failure.error = io.ErrUnexpectedEOF
			start := time.Now()
			_, err := retry(t.Context(), func() (any, error) { return nil, c.failure })
			expect(t, err, ErrRetried)
			if took := time.Since(start); took < c.least || took > c.most {
				t.Errorf("%d attempts took %v", c.failure.attempts, took)
			}
		})
	}
}

func TestRetryAfterIsRead(t *testing.T) {
	for _, text := range []string{"30", "Mon, 01 Jan 2024 00:00:30 GMT"} {
		endpoint := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Date", "Mon, 01 Jan 2024 00:00:00 GMT")
			w.Header().Set("Retry-After", text)
			w.WriteHeader(http.StatusTooManyRequests)
		})
		_, err := sendOnce(t.Context(), &gcsBucket{root: endpoint}, request{method: http.MethodGet})
		failure, _ := errors.AsType[transientError](err)
		if failure.retryAfter != 30*time.Second || failure.attempts != attemptsIfThrottled {
			t.Errorf("%q gave %#v", text, err)
		}
	}
}

func TestEndpointThatRefusesConnectionsFailsSoon(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	answered.Clear()
	for _, s := range everyService(t, closed.URL) {
		_, err := s.Stat(t.Context(), s.root+"/x")
		if retried, _ := errors.AsType[retriedError](err); retried.attempts != attemptsIfUnreachable {
			t.Errorf("%s: %v", s.root, err)
		}
	}
}

func TestTokenRequestsAreRetriedAndTimed(t *testing.T) {
	defer func(long time.Duration) { tokenPatience = long }(tokenPatience)
	tokenPatience = 500 * time.Millisecond
	var asked atomic.Int32
	endpoint := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/token" {
			if r.Header.Get("Authorization") != "Bearer good" {
				w.WriteHeader(http.StatusForbidden)
			}
			_, _ = io.WriteString(w, "<EnumerationResults/>")
			return
		}
		secret := r.PostFormValue("client_secret")
		switch attempt := asked.Add(1); {
		case secret != testSecret:
			http.NotFound(w, r)
		case attempt == 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case attempt == 2:
			<-r.Context().Done()
		default:
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, `{"access_token": "good", "expires_in": 3600}`)
		}
	})
	list := func(secret string) error {
		_, err := open(t, azureRoot, map[string]string{
			"fs.azure.endpoint": endpoint, "fs.azure.account.oauth2.client.endpoint": endpoint + "/token",
			"fs.azure.account.oauth2.client.id": "job", "fs.azure.account.oauth2.client.secret": secret,
		}).List(t.Context(), azureRoot, "")
		return err
	}
	check(t, list(testSecret))
	if err := list("wrong"); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a failed sign-in gave %v", err)
	}
}

func TestForeignAnswersAreErrors(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
	}{
		{http.StatusOK, "<html><body>Sign in to continue</body></html>"},
		{http.StatusOK, `<?xml version="1.0"?><html></html>`},
		{http.StatusOK, `{"message": "ok"}`},
		{http.StatusOK, ""},
		{http.StatusOK, "<ListBucketResult><IsTruncated>false</IsTruncated><Contents><Key>t/a</Key></Contents>"},
		{http.StatusOK, `{"kind": "storage#objects", "items": [{"name": "t/a"}`},
		{http.StatusNoContent, ""},
		{http.StatusPermanentRedirect, ""},
		{http.StatusNotFound, "<html>No such route</html>"},
	} {
		endpoint := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		})
		for _, s := range everyService(t, endpoint) {
			ctx, object := t.Context(), Object{Key: "t/a", Size: 5, Version: "1"}
			_, listErr := s.List(ctx, s.root+"/t", "")
			_, statErr := s.Stat(ctx, s.root+"/t/a")
			if listErr == nil || statErr == nil || errors.Is(errors.Join(listErr, statErr), fs.ErrNotExist) {
				t.Errorf("%s, %v: listing gave %v, and stat %v", s.root, c, listErr, statErr)
			}
			for call, err := range map[string]error{
				"read":  s.bucket.Read(ctx, object, make([]byte, 5), 0),
				"write": storage.WriteFile(ctx, s, s.root+"/t/a", []byte("x")),
				"copy":  s.bucket.Copy(ctx, object, "t/b"),
			} {
				if err == nil {
					t.Errorf("%s, %v: the %s succeeded", s.root, c, call)
				}
			}
		}
	}
}

func TestReadTakesOnlyTheBytesThatItAskedFor(t *testing.T) {
	for _, c := range []struct {
		contentRange, etag, body string
		good                     bool
	}{
		{"bytes 2-4/9", `"1"`, "cde", true},
		{"bytes 0-2/9", `"1"`, "abc", false},
		{"bytes 2-3/9", `"1"`, "cd", false},
		{"bytes 2-4/9", `"1"`, "cd", false},
		{"bytes 2-4/7", `"1"`, "cde", false},
		{"bytes 2-4/9", `"2"`, "cde", false},
		{"", `"1"`, "cde", false},
	} {
		endpoint := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Range", c.contentRange)
			w.Header().Set("ETag", c.etag)
			w.WriteHeader(http.StatusPartialContent)
			_, _ = io.WriteString(w, c.body)
		})
		s := open(t, "s3a://data", s3Settings(endpoint))
		err := s.bucket.Read(t.Context(), Object{Key: "a", Size: 9, Version: `"1"`}, make([]byte, 3), 2)
		if (err == nil) != c.good {
			t.Errorf("%v: got %v", c, err)
		}
	}
}

func TestGCSUploadResumes(t *testing.T) {
	var kept []byte
	var chunks int
	endpoint := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			w.Header().Set("Location", "/session?id=1")
			return
		}
		var first, last int
		var total string
		must(fmt.Sscanf(r.Header.Get("Content-Range"), "bytes %d-%d/%s", &first, &last, &total))
		chunk := must(io.ReadAll(r.Body))
		if first != len(kept) || (total == "*" && len(chunk)%chunkUnit != 0) {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		// It keeps nothing, then an odd part, and then all.
		kept = append(kept, chunk[:[]int{0, len(chunk)/3 + 1, len(chunk)}[chunks%3]]...)
		chunks++
		if total == fmt.Sprint(len(kept)) {
			_, _ = fmt.Fprintf(w, `{"size": "%d"}`, len(kept))
			return
		}
		if len(kept) > 0 {
			w.Header().Set("Range", fmt.Sprint("bytes=0-", len(kept)-1))
		}
		w.WriteHeader(http.StatusPermanentRedirect)
	})
	s := open(t, "gs://data", gcsSettings(endpoint))
	s.partSize = 2 * chunkUnit
	data := bytes.Repeat([]byte("0123456789a"), chunkUnit/2)
	check(t, storage.WriteFile(t.Context(), s, "gs://data/a", data))
	if !bytes.Equal(kept, data) {
		t.Errorf("the service has %d bytes, which are not the %d that were written", len(kept), len(data))
	}
}

func TestAmazonsAddresses(t *testing.T) {
	for _, c := range []struct{ key, value, address, region string }{
		{"s3a.endpoint.region", "eu-west-1", "https://data.s3.eu-west-1.amazonaws.com/", "eu-west-1"},
		{"s3a.endpoint.region", "cn-north-1", "https://data.s3.cn-north-1.amazonaws.com.cn/", "cn-north-1"},
		{"s3a.endpoint", "s3.cn-northwest-1.amazonaws.com.cn", "https://data.s3.cn-northwest-1.amazonaws.com.cn/", "cn-northwest-1"},
	} {
		b := must(openS3(context.Background(), "data", settings{c.key: c.value, "s3a.access.key": "tester"})).(*s3Bucket)
		if b.address() != c.address || *b.region.Load() != c.region {
			t.Errorf("%s gave %s in %s", c.value, b.address(), *b.region.Load())
		}
	}
}

func TestRotatedKeysAreReadAgain(t *testing.T) {
	file := filepath.Join(t.TempDir(), "credentials")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", file)
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	var valid atomic.Value
	rotate := func(id string) {
		valid.Store(id)
		check(t, os.WriteFile(file, []byte("[default]\naws_secret_access_key = x\naws_access_key_id = "+id), 0o600))
	}
	endpoint := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Authorization"), valid.Load().(string)) {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = io.WriteString(w, "<ListBucketResult/>")
	})
	rotate("FIRST")
	s := open(t, "s3a://data", map[string]string{"fs.s3a.endpoint": endpoint})
	must(s.List(t.Context(), "s3a://data", ""))
	rotate("SECOND")
	must(s.List(t.Context(), "s3a://data", ""))
}

func TestGooglesOwnPrefix(t *testing.T) {
	given := map[string]string{
		"fs.gs.storage.root.url": "http://127.0.0.1:1",
		"fs.gs.auth.type":        "SERVICE_ACCOUNT_JSON_KEYFILE",
		"spark.hadoop.google.cloud.auth.service.account.json.keyfile": filepath.Join(t.TempDir(), "absent.json"),
	}
	if _, _, err := storage.Resolve(t.Context(), "gs://data", given); err == nil || !strings.Contains(err.Error(), "key file") {
		t.Errorf("the key file was not looked for: %v", err)
	}
}

func TestStoresAreForgotten(t *testing.T) {
	stores.Clear()
	synctest.Test(t, func(t *testing.T) {
		settings := gcsSettings("http://127.0.0.1:1")
		first := open(t, "gs://data", settings)
		if open(t, "gs://data", settings) != first {
			t.Error("the store was not kept")
		}
		time.Sleep(storeLife + time.Second)
		for range stores.Range {
			t.Error("the store is still kept")
		}
	})
}
