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
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"vonk/internal/storage"
)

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
		{transientError{attempts: attemptsForStatus(http.StatusServiceUnavailable)}, 3 * time.Minute, 7 * time.Minute},
		{transientError{attempts: attemptsIfThrottled, retryAfter: time.Hour}, 10 * time.Minute, 12 * time.Minute},
		{transientError{attempts: attemptsForStatus(http.StatusBadGateway)}, 20 * time.Second, time.Minute},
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
	reachedHosts.Clear()
	for _, s := range everyService(t, closed.URL) {
		_, err := s.Stat(t.Context(), s.root+"/x")
		if retried, _ := errors.AsType[retriedError](err); retried.attempts != attemptsIfUnreachable {
			t.Errorf("%s: %v", s.root, err)
		}
	}
}

func TestUnexpectedResponsesAreErrors(t *testing.T) {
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
			ctx := t.Context()
			object := Object{Key: "t/a", Size: 5, Version: "1"}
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
		if first != len(kept) || (total == "*" && len(chunk)%gcsChunkUnit != 0) {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		// It keeps nothing, then an odd part, and then all.
		sizes := []int{0, len(chunk)/3 + 1, len(chunk)}
		kept = append(kept, chunk[:sizes[chunks%len(sizes)]]...)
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
	s.partSize = 2 * gcsChunkUnit
	data := bytes.Repeat([]byte("0123456789a"), gcsChunkUnit/2)
	check(t, storage.WriteFile(t.Context(), s, "gs://data/a", data))
	if !bytes.Equal(kept, data) {
		t.Errorf("the service has %d bytes, which are not the %d that were written", len(kept), len(data))
	}
}

func TestGooglesOwnPrefix(t *testing.T) {
	given := map[string]string{
		"fs.gs.storage.root.url": closedPort,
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
		settings := gcsSettings(closedPort)
		first := open(t, "gs://data", settings)
		if open(t, "gs://data", settings) != first {
			t.Error("the store was not kept")
		}
		time.Sleep(storeLifetime + time.Second)
		for range stores.Range {
			t.Error("the store is still kept")
		}
	})
}

func TestErrorsKeepSecrets(t *testing.T) {
	const refusal = "<Error><Code>AccessDenied</Code><Message>No.\n" + testSecret + "</Message>" +
		"<Token-0>" + testSecret + "</Token-0></Error>"
	refusing := serve(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, refusal, http.StatusForbidden) })
	garbling := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "<"+testSecret+"></x>", http.StatusBadRequest)
	})
	hangingUp := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })

	_, err := open(t, "s3://data", s3Settings(refusing)).List(t.Context(), "s3://data/x", "")
	expect(t, err, fs.ErrPermission)
	expectMessage(t, err, "HTTP 403 AccessDenied: No.")

	_, err = open(t, "s3://data", s3Settings(garbling)).List(t.Context(), "s3://data/x", "")
	expectMessage(t, err, "HTTP 400")

	withToken := map[string]string{"fs.azure.endpoint": hangingUp, "fs.azure.sas.fixed.token": "sig=" + testSecret}
	_, err = open(t, azureRoot, withToken).Stat(t.Context(), azureRoot+"/x")
	expectMessage(t, err, "attempts")

	_, _, err = storage.Resolve(t.Context(), "s3a://tester:"+testSecret+"@data/x", s3Settings(refusing))
	expectMessage(t, err, "no credentials")

	for _, endpoint := range []string{"http://tester:" + testSecret + "@127.0.0.1:1", closedPort + "?sig=" + testSecret} {
		_, _, err = storage.Resolve(t.Context(), "s3a://data/x", s3Settings(endpoint))
		expectMessage(t, err, "not a valid URL")
	}
}

func TestCancellingEndsARequest(t *testing.T) {
	cause := errors.New("the job was cancelled")
	arrived := make(chan struct{})
	endpoint := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		arrived <- struct{}{}
		<-r.Context().Done()
	})
	for _, s := range everyService(t, endpoint) {
		ctx, cancel := context.WithCancelCause(t.Context())
		go func() {
			<-arrived
			cancel(cause)
		}()
		_, err := s.Stat(ctx, s.root+"/x")
		expect(t, err, cause)
	}
}
