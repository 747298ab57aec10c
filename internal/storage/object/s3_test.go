package object

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"vonk/internal/storage"
)

func TestS3ThatKeepsFailing(t *testing.T) {
	flaky := &flakyS3{objects: map[string]stored{}, parts: map[string][]byte{}, clock: time.Now().UTC()}
	s := open(t, "s3a://data", s3Settings(serve(t, flaky.ServeHTTP)))
	s.lease = 20 * time.Second
	contract(t, s)
	for i := range 12 {
		check(t, s.PutIfAbsent(t.Context(), fmt.Sprint("s3a://data/log/", i), []byte("mine, though the response may be lost")))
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
		if got := must(bucket.client.Options().Credentials.Retrieve(t.Context())).AccessKeyID; got != want {
			t.Errorf("%q signs in as %q, want %q", provider, got, want)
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
		_, _ = io.WriteString(w, emptyListing)
	})
	rotate("FIRST")
	s := open(t, "s3a://data", map[string]string{"fs.s3a.endpoint": endpoint})
	must(s.List(t.Context(), "s3a://data", ""))
	rotate("SECOND")
	must(s.List(t.Context(), "s3a://data", ""))
}

const emptyListing = "<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>"

func TestMissingKeysAreNotAMissingObject(t *testing.T) {
	t.Setenv("AWS_WEB_IDENTITY_TOKEN_FILE", filepath.Join(t.TempDir(), "absent"))
	t.Setenv("AWS_ROLE_ARN", "arn:aws:iam::1:role/job")
	_, err := open(t, "s3a://data", map[string]string{"fs.s3a.endpoint": closedPort}).Stat(t.Context(), "s3a://data/x")
	expectMessage(t, err, "cannot get AWS credentials")
	if errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%v passes for a missing object", err)
	}
}

func TestAssumedRoleAndAnonymousAccess(t *testing.T) {
	var signature atomic.Value
	endpoint := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("RoleArn") == "arn:aws:iam::1:role/job" {
			_, _ = io.WriteString(w, `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>role</AccessKeyId>
				<SecretAccessKey>x</SecretAccessKey><SessionToken>y</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration>
				</Credentials></AssumeRoleResult></AssumeRoleResponse>`)
			return
		}
		signer, _, _ := strings.Cut(r.Header.Get("Authorization"), "/")
		signature.Store(signer)
		_, _ = io.WriteString(w, emptyListing)
	})
	t.Setenv("AWS_ENDPOINT_URL_STS", endpoint)
	for provider, want := range map[string]string{
		"org.apache.hadoop.fs.s3a.auth.AssumedRoleCredentialProvider": "AWS4-HMAC-SHA256 Credential=role",
		"org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider":    "",
	} {
		given := s3Settings(endpoint)
		given["fs.s3a.aws.credentials.provider"] = provider
		given["fs.s3a.assumed.role.arn"] = "arn:aws:iam::1:role/job"
		must(open(t, "s3a://data", given).List(t.Context(), "s3a://data", ""))
		if signature.Load() != want {
			t.Errorf("%s signed with %q", provider, signature.Load())
		}
	}
}

// recorder stands in for the network, and keeps the last request. It knows the bucket in one region only.
type recorder struct {
	region  string
	request *http.Request
}

func (rec *recorder) Do(r *http.Request) (*http.Response, error) {
	rec.request = r
	w := httptest.NewRecorder()
	if !strings.Contains(r.Header.Get("Authorization"), "/"+rec.region+"/") {
		w.Header().Set("x-amz-bucket-region", rec.region)
		w.WriteHeader(http.StatusMovedPermanently)
	}
	return w.Result(), nil
}

func TestS3Addresses(t *testing.T) {
	for _, c := range []struct {
		given       string // settings without fs.s3a., and variables of the environment
		url, region string
		isAmazon    bool
	}{
		{"", "https://data.s3.us-east-1.amazonaws.com/k", "us-east-1", true},
		{"AWS_REGION=eu-west-1", "https://data.s3.eu-west-1.amazonaws.com/k", "eu-west-1", true},
		{"endpoint.region=cn-north-1", "https://data.s3.cn-north-1.amazonaws.com.cn/k", "cn-north-1", true},
		{"endpoint.region=us-gov-west-1", "https://data.s3.us-gov-west-1.amazonaws.com/k", "us-gov-west-1", true},
		{"endpoint.region=us-iso-east-1", "https://data.s3.us-iso-east-1.c2s.ic.gov/k", "us-iso-east-1", true},
		{"endpoint.region=eusc-de-east-1", "https://data.s3.eusc-de-east-1.amazonaws.eu/k", "eusc-de-east-1", true},
		{"path.style.access=true", "https://s3.us-east-1.amazonaws.com/data/k", "us-east-1", true},

		{"endpoint.fips=true", "https://data.s3-fips.us-east-1.amazonaws.com/k", "us-east-1", true},
		{"AWS_USE_FIPS_ENDPOINT=true", "https://data.s3-fips.us-east-1.amazonaws.com/k", "us-east-1", true},
		{"AWS_USE_FIPS_ENDPOINT=true endpoint.fips=false", "https://data.s3.us-east-1.amazonaws.com/k", "us-east-1", true},
		{"AWS_USE_DUALSTACK_ENDPOINT=true", "https://data.s3.dualstack.us-east-1.amazonaws.com/k", "us-east-1", true},

		// The bucket is in another region than the first request goes to.
		{"endpoint.region=eu-west-1", "https://data.s3.ap-south-1.amazonaws.com/k", "ap-south-1", true},
		{"endpoint=s3.amazonaws.com", "https://data.s3.ap-south-1.amazonaws.com/k", "ap-south-1", true},
		{"endpoint=https://s3.amazonaws.com/ endpoint.fips=true", "https://data.s3-fips.us-west-2.amazonaws.com/k", "us-west-2", true},

		{"endpoint=s3.cn-north-1.amazonaws.com.cn", "https://data.s3.cn-north-1.amazonaws.com.cn/k", "cn-north-1", true},
		{"endpoint=s3.us-west-1.wasabisys.com", "https://data.s3.us-west-1.wasabisys.com/k", "us-east-1", false},
		{"endpoint=store.example/base/ connection.ssl.enabled=false", "http://data.store.example/base/k", "us-east-1", false},
		{"endpoint=store.example endpoint.region=auto path.style.access=true", "https://store.example/data/k", "auto", false},
		{"endpoint=http://localhost:9000 AWS_USE_FIPS_ENDPOINT=true", "http://localhost:9000/data/k", "us-east-1", false},
		{"endpoint=http://[::1]:9000", "http://[::1]:9000/data/k", "us-east-1", false},
		{"endpoint=http://my_store:9000 path.style.access=true", "http://my_store:9000/data/k", "us-east-1", false},
		{"endpoint=http://my_store path.style.access=true", "http://my_store/data/k", "us-east-1", false},
		{"AWS_ENDPOINT_URL=http://a.example AWS_ENDPOINT_URL_S3=http://b.example", "http://data.b.example/k", "us-east-1", false},
	} {
		t.Run(c.given, func(t *testing.T) {
			given := settings{"s3a.access.key": "tester", "s3a.secret.key": testSecret}
			for pair := range strings.FieldsSeq(c.given) {
				key, value, _ := strings.Cut(pair, "=")
				if strings.HasPrefix(key, "AWS_") {
					t.Setenv(key, value)
				} else {
					given["s3a."+key] = value
				}
			}
			b := must(openS3(t.Context(), "data", given)).(*s3Bucket)
			network := &recorder{region: c.region}
			b.client = s3.New(b.client.Options(), func(o *s3.Options) { o.HTTPClient = network })

			check(t, b.Remove(t.Context(), "k", Anything))
			if got := network.request.URL.String(); got != c.url || b.guaranteesConditions() != c.isAmazon {
				t.Errorf("got %s, which is Amazon's: %t", got, b.guaranteesConditions())
			}
		})
	}
}

func TestRegionOfAHost(t *testing.T) {
	for host, want := range map[string]string{
		"s3.eu-west-1.amazonaws.com":                           "eu-west-1",
		"s3-eu-west-1.amazonaws.com":                           "eu-west-1",
		"s3-fips.dualstack.us-gov-east-1.amazonaws.com":        "us-gov-east-1",
		"s3-fips-us-gov-west-1.amazonaws.com":                  "us-gov-west-1",
		"bucket.vpce-1a2b.s3.cn-north-1.vpce.amazonaws.com.cn": "cn-north-1",
		"ec2-1-2-3-4.eu-west-1.compute.amazonaws.com":          "", // Anybody's server may run there.
		"s3.eu-west-1.amazonaws.com.example":                   "",
	} {
		if got := amazonRegionOf(host); got != want {
			t.Errorf("%s: got %q, want %q", host, got, want)
		}
	}
}

func TestS3SettingsThatAreRefused(t *testing.T) {
	for phrase, given := range map[string]settings{
		"cannot be combined":     {"s3a.endpoint": closedPort, "s3a.endpoint.fips": "true"},
		"does not support FIPS":  {"s3a.endpoint.region": "cn-north-1", "s3a.endpoint.fips": "true"},
		"not a valid URL":        {"s3a.endpoint": "ftp://127.0.0.1"},
		"SSE-C is not supported": {"s3a.encryption.algorithm": "SSE-C"},
	} {
		_, err := openS3(t.Context(), "data", given)
		expectMessage(t, err, phrase)
	}
}

// Over HTTPS the SDK has other defaults than over HTTP.
func TestS3RequestHeaders(t *testing.T) {
	onCreate := map[string]string{
		"x-amz-server-side-encryption":                "aws:kms",
		"x-amz-server-side-encryption-aws-kms-key-id": "alias/sales",
		"x-amz-storage-class":                         "STANDARD_IA",
		"x-amz-acl":                                   "bucket-owner-full-control",
	}
	f := &flakyS3{objects: map[string]stored{}, parts: map[string][]byte{}}
	given := s3Settings(serveTLS(t, func(w http.ResponseWriter, r *http.Request) {
		body := must(io.ReadAll(r.Body))
		query := r.URL.Query()
		createsObject := query.Has("uploads") || (r.Method == http.MethodPut && !query.Has("uploadId"))
		for name, want := range onCreate {
			if (r.Header.Get(name) == want) != createsObject {
				t.Errorf("%s %s has %s: %q", r.Method, r.URL, name, r.Header.Get(name))
			}
		}
		isHashed := r.Header.Get("x-amz-content-sha256") == fmt.Sprintf("%x", sha256.Sum256(body))
		if !isHashed || r.Header.Get("x-amz-request-payer") != "requester" {
			t.Errorf("%s %s has only %v", r.Method, r.URL, r.Header)
		}
		if extra := sdkExtras.FindString(fmt.Sprint(r.URL, r.Header)); extra != "" {
			t.Errorf("%s %s has %s", r.Method, r.URL, extra)
		}
		f.Lock()
		defer f.Unlock()
		f.serve(w, r, body)
	}))
	maps.Copy(given, map[string]string{
		"fs.s3a.encryption.algorithm":                   "SSE-KMS",
		"fs.s3a.bucket.data.server-side-encryption.key": "alias/sales",
		"fs.s3a.create.storage.class":                   "standard_ia",
		"fs.s3a.acl.default":                            "BucketOwnerFullControl",
		"fs.s3a.requester.pays.enabled":                 "true",
	})

	s := open(t, "s3a://data", given)
	s.partSize = 3 << 20 // The SDK asks for "100 Continue" from 2 MiB on.
	for _, size := range []int{0, 5, s.partSize + 5} {
		check(t, storage.WriteFile(t.Context(), s, "s3a://data/a", make([]byte, size)))
		check(t, s.Rename(t.Context(), "s3a://data/a", "s3a://data/b"))
		if got := len(must(storage.ReadFile(t.Context(), s, "s3a://data/b"))); got != size {
			t.Errorf("wrote %d bytes, and read %d", size, got)
		}
	}
}

var sdkExtras = regexp.MustCompile(`(?i)checksum|trailer|aws-chunked|expect|accept-encoding|amz-sdk|x-id=`)

func TestHowOftenS3IsAsked(t *testing.T) {
	defer func(usual time.Duration) { firstPause = usual }(firstPause)
	firstPause = time.Microsecond
	t.Setenv("AWS_MAX_ATTEMPTS", "5") // The SDK must not retry on its own.
	for _, c := range []struct {
		status   int
		code     string
		attempts int32
	}{
		{http.StatusInternalServerError, "InternalError", attemptsIfFailing},
		{http.StatusOK, "InternalError", attemptsIfFailing},
		{http.StatusOK, "SlowDown", attemptsIfThrottled},
		{http.StatusBadRequest, "RequestTimeout", attemptsIfFailing},
		{http.StatusConflict, "ConditionalRequestConflict", attemptsIfFailing},
		{http.StatusForbidden, "AccessDenied", 1},
	} {
		var attempts atomic.Int32
		endpoint := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			attempts.Add(1)
			w.WriteHeader(c.status)
			_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", c.code)
		})
		s := open(t, "s3a://data", s3Settings(endpoint))
		expectMessage(t, s.bucket.Copy(t.Context(), Object{Key: "a"}, "b"), c.code)
		if attempts.Load() != c.attempts {
			t.Errorf("%v: got %d attempts", c, attempts.Load())
		}
	}
}

func TestS3ReadThatBreaksHalfwayIsRetried(t *testing.T) {
	var attempts atomic.Int32
	endpoint := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("If-Match") != `"1"` {
			t.Error("the read is not pinned to its version")
		}
		w.Header().Set("Content-Length", "6")
		_, _ = io.WriteString(w, "abc")
		if attempts.Add(1) > 1 {
			_, _ = io.WriteString(w, "def")
		}
	})
	got := make([]byte, 6)
	check(t, open(t, "s3a://data", s3Settings(endpoint)).bucket.Read(t.Context(), Object{Key: "a", Size: 6, Version: `"1"`}, got, 0))
	if string(got) != "abcdef" {
		t.Errorf("read %q", got)
	}
}
