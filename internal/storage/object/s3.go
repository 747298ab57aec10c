package object

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
)

type s3Bucket struct {
	name        string
	endpoint    *url.URL // nil for Amazon's own
	pathStyle   bool
	region      atomic.Pointer[string]
	credentials aws.CredentialsProvider // nil for none
	found       *aws.CredentialsCache   // behind credentials, unless the settings have keys
	signer      *v4.Signer
	payer       bool
	onWrite     map[string]string // headers for a new object
	copySize    int64             // the most that one request copies
}

func openS3(ctx context.Context, name string, s settings) (remoteBucket, error) {
	get := func(keys ...string) (value string) {
		for _, key := range keys {
			value = cmp.Or(value, s.first("s3a.bucket."+name+"."+key, "s3a."+key))
		}
		return value
	}
	b := &s3Bucket{
		name: name, pathStyle: strings.EqualFold(get("path.style.access"), "true"), payer: strings.EqualFold(get("requester.pays.enabled"), "true"),
		signer: v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true }), copySize: 1 << 30,
	}
	algorithm := get("encryption.algorithm", "server-side-encryption-algorithm")
	encryption, known := map[string]string{"": "", "AES256": "AES256", "SSE-KMS": "aws:kms", "DSSE-KMS": "aws:kms:dsse"}[algorithm]
	if !known {
		return nil, fmt.Errorf("the encryption %.10s is not supported", algorithm)
	}
	b.onWrite = map[string]string{
		"x-amz-server-side-encryption":                encryption,
		"x-amz-server-side-encryption-aws-kms-key-id": get("encryption.key", "server-side-encryption.key"),
		"x-amz-storage-class":                         strings.ToUpper(get("create.storage.class")),
		"x-amz-acl":                                   cannedACL(get("acl.default")),
	}
	c, err := config.LoadDefaultConfig(ctx, config.WithRegion(get("endpoint.region")), config.WithDefaultRegion("us-east-1"))
	if err != nil {
		return nil, err
	}
	b.region.Store(&c.Region)
	if endpoint := cmp.Or(get("endpoint"), os.Getenv("AWS_ENDPOINT_URL_S3"), aws.ToString(c.BaseEndpoint)); endpoint != "" && endpoint != "s3.amazonaws.com" {
		if b.endpoint, err = url.Parse(withScheme(endpoint, !strings.EqualFold(get("connection.ssl.enabled"), "false"))); err != nil {
			return nil, errors.New("fs.s3a.endpoint is not a valid URL")
		}
		if match := regionInHost.FindStringSubmatch(b.endpoint.Hostname()); match != nil && get("endpoint.region") == "" {
			b.region.Store(&match[1])
		}
		b.pathStyle = b.pathStyle || net.ParseIP(b.endpoint.Hostname()) != nil || b.endpoint.Hostname() == "localhost"
	}
	provider := get("aws.credentials.provider")
	takesKeys, takesOthers := credentialSources(provider)
	switch id := get("access.key"); {
	case id != "" && takesKeys:
		c.Credentials = credentials.NewStaticCredentialsProvider(id, get("secret.key"), get("session.token"))
	case takesOthers || os.Getenv("AWS_ACCESS_KEY_ID") != "": // Spark copies the environment's keys into the settings.
		b.found = aws.NewCredentialsCache(defaultCredentials(c.Region))
		c.Credentials = b.found
	default:
		return nil, errors.New("fs.s3a.aws.credentials.provider takes its keys from fs.s3a.access.key and secret.key, which are not set")
	}
	switch {
	case strings.Contains(provider, "Anonymous") && !strings.Contains(provider, ","):
	case strings.Contains(provider, "AssumedRole"):
		b.credentials = aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(c), get("assumed.role.arn")))
	default:
		b.credentials = c.Credentials
	}
	return b, nil
}

// credentialSources says whether a list of Hadoop's providers takes the keys in the settings, and whether it takes any others.
func credentialSources(providers string) (takesKeys, takesOthers bool) {
	if providers == "" || strings.Contains(providers, "AssumedRole") {
		return true, true
	}
	for provider := range strings.SplitSeq(providers, ",") {
		ofKeys := strings.Contains(provider, "SimpleAWSCredentials") || strings.Contains(provider, "TemporaryAWSCredentials")
		takesKeys, takesOthers = takesKeys || ofKeys, takesOthers || !ofKeys
	}
	return takesKeys, takesOthers
}

// credentialsLife is how long keys without an expiry of their own are used before they are looked for again.
const credentialsLife = 5 * time.Minute

// defaultCredentials finds those that the AWS CLI would. The SDK reads their files only once, and other programs rotate the keys in them.
func defaultCredentials(region string) aws.CredentialsProviderFunc {
	return func(ctx context.Context) (aws.Credentials, error) {
		c, err := config.LoadDefaultConfig(ctx, config.WithRegion(region))
		if err != nil {
			return aws.Credentials{}, err
		}
		found, err := c.Credentials.Retrieve(ctx)
		if !found.CanExpire {
			found.CanExpire, found.Expires = true, time.Now().Add(credentialsLife)
		}
		return found, err
	}
}

var regionInHost = regexp.MustCompile(`(?:^|\.)s3[.-](?:dualstack\.)?([a-z]{2}(?:-[a-z]+)+-\d+)\.amazonaws\.com(?:\.cn)?$`)

// regionDomains has the domains of the regions that are not under amazonaws.com, by how their names begin.
var regionDomains = map[string]string{
	"cn-": "amazonaws.com.cn", "eusc-": "amazonaws.eu",
	"us-iso-": "c2s.ic.gov", "us-isob-": "sc2s.sgov.gov", "us-isof-": "csp.hci.ic.gov", "eu-isoe-": "cloud.adc-e.uk",
}

func amazonHost(region string) string {
	for prefix, domain := range regionDomains {
		if strings.HasPrefix(region, prefix) {
			return "s3." + region + "." + domain
		}
	}
	return "s3." + region + ".amazonaws.com"
}

// cannedACL turns Hadoop's BucketOwnerFullControl into bucket-owner-full-control.
func cannedACL(name string) string {
	var b strings.Builder
	for i, r := range name {
		if i > 0 && r < 'a' {
			b.WriteByte('-')
		}
		b.WriteRune(r)
	}
	return strings.ToLower(b.String())
}

func (b *s3Bucket) address() string {
	endpoint := b.endpoint
	if endpoint == nil {
		endpoint = &url.URL{Scheme: "https", Host: amazonHost(*b.region.Load())}
	}
	// A name with a dot would not match the endpoint's certificate.
	if b.pathStyle || strings.Contains(b.name, ".") {
		return endpoint.String() + "/" + b.name + "/"
	}
	return endpoint.Scheme + "://" + b.name + "." + endpoint.Host + endpoint.Path + "/"
}

func (b *s3Bucket) authorize(r *http.Request, body []byte) error {
	if b.credentials == nil {
		return nil
	}
	found, err := b.credentials.Retrieve(r.Context())
	if err != nil {
		// It is not wrapped, or a file of credentials that does not exist would pass for an object that does not.
		return errors.New("there are no AWS credentials; set spark.hadoop.fs.s3a.access.key and secret.key, or those of the AWS CLI: " +
			err.Error())
	}
	if b.payer {
		r.Header.Set("x-amz-request-payer", "requester")
	}
	sum := sha256.Sum256(body)
	digest := hex.EncodeToString(sum[:])
	r.Header.Set("x-amz-content-sha256", digest)
	return b.signer.SignHTTP(r.Context(), found, r, digest, "s3", *b.region.Load(), time.Now())
}

func (b *s3Bucket) review(answer *response, failure *statusError) *statusError {
	if failure == nil {
		// A copy or the end of an upload can fail after its status has been sent.
		if bytes.Contains(answer.body[:min(len(answer.body), 4096)], []byte("<Error>")) {
			failure = failureIn(http.StatusInternalServerError, answer.body)
			if failure.code == "SlowDown" {
				failure.attempts = attemptsIfThrottled
			}
			return failure
		}
		return nil
	}
	region := answer.header.Get("x-amz-bucket-region")
	if region != "" && !strings.ContainsAny(region, "./:@#?") && failure.status <= http.StatusBadRequest {
		b.region.Store(&region)
		failure.attempts = attemptsIfCorrected
	}
	// The answer to HEAD has no body, and so no code.
	expired := failure.code == "ExpiredToken" || (failure.code == "" && failure.status == http.StatusBadRequest)
	if b.found != nil && (expired || failure.status == http.StatusForbidden) {
		b.found.Invalidate()
		failure.attempts = attemptsIfCorrected
	}
	if failure.code == "RequestTimeout" || failure.code == "ConditionalRequestConflict" {
		failure.attempts = attemptsIfFailing
	}
	return failure
}

func (b *s3Bucket) Head(ctx context.Context, key string) (Object, error) {
	answer, err := send(ctx, b, request{method: http.MethodHead, path: escapeKey(key)})
	if err != nil {
		return Object{}, err
	}
	isEmpty := cmp.Or(answer.header.Get("Content-Length"), "0") == "0"
	return answer.describe(key, isEmpty && strings.Contains(answer.header.Get("Content-Type"), "directory"))
}

func (b *s3Bucket) Read(ctx context.Context, o Object, p []byte, offset int64) error {
	part := &objectPart{into: p, offset: offset, size: o.Size, etag: o.Version}
	header := map[string]string{"Range": part.byteRange(), "If-Match": o.Version}
	_, err := send(ctx, b, request{method: http.MethodGet, path: escapeKey(o.Key), part: part, header: header})
	return err
}

func (b *s3Bucket) List(ctx context.Context, q Listing) (objects []Object, next string, err error) {
	query := q.pageQuery("max-keys", "continuation-token")
	query.Set("list-type", "2")
	query.Set("encoding-type", "url") // XML cannot hold every key.
	page, _, err := fetch[struct {
		Contents []struct {
			Key, ETag    string
			Size         int64
			LastModified time.Time
		}
		Folders                             []string `xml:"CommonPrefixes>Prefix"`
		EncodingType, NextContinuationToken string
		IsTruncated                         *bool
		XMLName                             xml.Name
	}](ctx, b, request{method: http.MethodGet, query: query}, xml.Unmarshal)
	next = page.NextContinuationToken
	if page.IsTruncated != nil && !*page.IsTruncated {
		next = ""
	}
	if err := q.checkPage(err, page.IsTruncated != nil || page.XMLName.Local == "ListBucketResult", next); err != nil {
		return nil, "", err
	}
	if page.IsTruncated != nil && *page.IsTruncated && next == "" {
		return nil, "", errors.New("the service cut a listing short and gave no way to go on")
	}
	for _, item := range page.Contents {
		objects = append(objects, Object{Key: item.Key, Version: item.ETag, Size: item.Size, Modified: item.LastModified})
	}
	for _, key := range page.Folders {
		objects = append(objects, Object{Key: key, Folder: true})
	}
	for i := 0; i < len(objects) && err == nil && page.EncodingType == "url"; i++ {
		objects[i].Key, err = url.QueryUnescape(objects[i].Key)
	}
	return objects, next, err
}

func (b *s3Bucket) writing(header map[string]string) map[string]string {
	maps.Copy(header, b.onWrite)
	return header
}

func (b *s3Bucket) Put(ctx context.Context, key string, data []byte, replacing string) (string, error) {
	header := b.writing(conditions(replacing))
	return writtenVersion(send(ctx, b, request{method: http.MethodPut, path: escapeKey(key), body: data, header: header}))
}

// confirmed takes the outcome of a copy, a part or the end of an upload, whose ETag may be in the body, and returns that.
func confirmed(answer *response, err error) (etag string, _ error) {
	var result struct{ ETag string }
	if err == nil && xml.Unmarshal(answer.body, &result) == nil && result.ETag != "" {
		return result.ETag, nil
	}
	return writtenVersion(answer, err)
}

func (b *s3Bucket) Copy(ctx context.Context, from Object, to string) error {
	header := map[string]string{"x-amz-copy-source": "/" + b.name + "/" + escapeKey(from.Key)}
	if from.Size <= b.copySize {
		_, err := confirmed(send(ctx, b, request{method: http.MethodPut, path: escapeKey(to), header: b.writing(header)}))
		return err
	}
	u, err := b.startMultipart(ctx, to)
	if err != nil {
		return err
	}
	for at := int64(0); at < from.Size && err == nil; at += b.copySize {
		header["x-amz-copy-source-range"] = byteRange(at, min(b.copySize, from.Size-at))
		err = u.send(ctx, request{header: header}, at+b.copySize >= from.Size)
	}
	if err != nil {
		u.Abort(context.WithoutCancel(ctx))
	}
	return err
}

func (b *s3Bucket) Remove(ctx context.Context, key, version string) error {
	_, err := send(ctx, b, request{method: http.MethodDelete, path: escapeKey(key), header: conditions(version)})
	if refusal, ok := errors.AsType[*statusError](err); !ok || refusal.status != http.StatusNotImplemented || version == Anything {
		return err
	}
	// The service has no conditional deletes, so the comparison is a request of its own.
	if err := checkVersion(ctx, b, key, version); err != nil {
		return err
	}
	return b.Remove(ctx, key, Anything)
}

type multipart struct {
	XMLName xml.Name `xml:"CompleteMultipartUpload"`
	Part    []sentPart

	bucket   *s3Bucket
	path, id string
}

type sentPart struct {
	PartNumber int
	ETag       string
}

func (b *s3Bucket) StartUpload(ctx context.Context, key string) (Upload, error) {
	u, err := b.startMultipart(ctx, key)
	if err != nil {
		return nil, err
	}
	return u, nil
}

func (b *s3Bucket) startMultipart(ctx context.Context, key string) (*multipart, error) {
	started, _, err := fetch[struct {
		ID string `xml:"UploadId"`
	}](ctx, b, request{method: http.MethodPost, path: escapeKey(key), query: url.Values{"uploads": {""}}, header: b.onWrite}, xml.Unmarshal)
	if err == nil && started.ID == "" {
		err = errUnconfirmed
	}
	return &multipart{bucket: b, path: escapeKey(key), id: started.ID}, err
}

func (u *multipart) Add(ctx context.Context, part []byte, last bool) error {
	return u.send(ctx, request{body: part}, last)
}

func (u *multipart) send(ctx context.Context, r request, last bool) error {
	part := sentPart{PartNumber: len(u.Part) + 1}
	r.method = http.MethodPut
	r.path = u.path
	r.query = url.Values{"uploadId": {u.id}, "partNumber": {strconv.Itoa(part.PartNumber)}}
	var err error
	part.ETag, err = confirmed(send(ctx, u.bucket, r))
	u.Part = append(u.Part, part)
	if err != nil || !last {
		return err
	}
	body, err := xml.Marshal(u)
	if err == nil {
		complete := request{method: http.MethodPost, path: u.path, query: url.Values{"uploadId": {u.id}}, body: body}
		_, err = confirmed(send(ctx, u.bucket, complete))
	}
	return err
}

func (u *multipart) Abort(ctx context.Context) {
	_, _ = send(ctx, u.bucket, request{method: http.MethodDelete, path: u.path, query: url.Values{"uploadId": {u.id}}})
}
