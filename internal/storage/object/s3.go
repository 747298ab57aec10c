package object

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// s3CopyPartSize is the most that one request copies. S3 allows 5 GiB, and a smaller part has more room within baseTimeout.
const s3CopyPartSize = 1 << 30

// s3Bucket is a bucket of Amazon S3, or of a service that imitates it. A version is an object's ETag.
type s3Bucket struct {
	name     string
	client   *s3.Client
	endpoint s3Endpoint
	region   atomic.Pointer[string] // changes if S3 says that the bucket is elsewhere
	// rotatingKeys is set if the credentials come from the machine, where another program may replace them.
	rotatingKeys *aws.CredentialsCache
	onCreate     s3Option // adds the headers of a new object
	copyPartSize int64
}

func openS3(ctx context.Context, name string, s settings) (remoteBucket, error) {
	setting := s.forS3(name)
	headers, err := newObjectHeaders(setting)
	if err != nil {
		return nil, err
	}
	// Any region of the standard partition will do as a default, since S3 names the right one.
	base, err := config.LoadDefaultConfig(ctx, config.WithRegion(setting("endpoint.region")), config.WithDefaultRegion("us-east-1"))
	if err != nil {
		return nil, err
	}

	b := &s3Bucket{name: name, onCreate: withHeaders(headers), copyPartSize: s3CopyPartSize}
	if b.endpoint, err = chooseS3Endpoint(base, name, setting); err != nil {
		return nil, err
	}
	b.region.Store(&b.endpoint.region)
	if base.Credentials, b.rotatingKeys, err = chooseS3Credentials(base, setting); err != nil {
		return nil, err
	}

	options := []s3Option{b.endpoint.apply, useOwnTransport, stayCompatible}
	if isTrue(setting("requester.pays.enabled")) {
		options = append(options, withHeaders(map[string]string{"x-amz-request-payer": string(types.RequestPayerRequester)}))
	}
	b.client = s3.NewFromConfig(base, options...)
	return b, nil
}

// s3Encryptions maps Hadoop's names for server-side encryption to S3's.
var s3Encryptions = map[string]types.ServerSideEncryption{
	"AES256":   types.ServerSideEncryptionAes256,
	"SSE-KMS":  types.ServerSideEncryptionAwsKms,
	"DSSE-KMS": types.ServerSideEncryptionAwsKmsDsse,
}

// newObjectHeaders returns the headers that a put, a copy and the start of an upload share.
func newObjectHeaders(setting lookup) (map[string]string, error) {
	algorithm := cmp.Or(setting("encryption.algorithm"), setting("server-side-encryption-algorithm"))
	encryption, isKnown := s3Encryptions[algorithm]
	if algorithm != "" && !isKnown {
		// The value is cut short, in case it is a key in the wrong setting.
		return nil, fmt.Errorf("the encryption algorithm %.10s is not supported; use AES256, SSE-KMS or DSSE-KMS", algorithm)
	}
	return map[string]string{
		"x-amz-server-side-encryption":                string(encryption),
		"x-amz-server-side-encryption-aws-kms-key-id": cmp.Or(setting("encryption.key"), setting("server-side-encryption.key")),
		"x-amz-storage-class":                         strings.ToUpper(setting("create.storage.class")),
		"x-amz-acl":                                   cannedACL(setting("acl.default")),
	}, nil
}

// cannedACL turns Hadoop's BucketOwnerFullControl into bucket-owner-full-control.
func cannedACL(name string) string {
	var words strings.Builder
	for i, r := range name {
		if i > 0 && 'A' <= r && r <= 'Z' {
			words.WriteByte('-')
		}
		words.WriteRune(r)
	}
	return strings.ToLower(words.String())
}

func (b *s3Bucket) address() string { return b.endpoint.bucketURL }

func (b *s3Bucket) guaranteesConditions() bool { return b.endpoint.isAmazon }

func (b *s3Bucket) Head(ctx context.Context, key string) (Object, error) {
	input := &s3.HeadObjectInput{Bucket: &b.name, Key: &key}
	output, err := callS3(ctx, b, b.client.HeadObject, input)
	if err != nil {
		return Object{}, err
	}
	isFolder := aws.ToInt64(output.ContentLength) == 0 && strings.Contains(aws.ToString(output.ContentType), "directory")
	return responseOf(output.ResultMetadata).describe(key, isFolder)
}

func (b *s3Bucket) Read(ctx context.Context, o Object, p []byte, offset int64) error {
	part := &objectPart{into: p, offset: offset, objectSize: o.Size, etag: o.Version}
	input := &s3.GetObjectInput{Bucket: &b.name, Key: &o.Key, Range: new(part.byteRange()), IfMatch: optional(o.Version)}
	// The body is read within the attempt, so that a connection that breaks halfway is retried too.
	_, err := retryS3(ctx, b, len(p), func(ctx context.Context) (any, error) {
		output, err := b.client.GetObject(ctx, input, b.inRegion, streamResponse)
		if err != nil {
			return nil, err
		}
		defer output.Body.Close()
		return nil, part.receive(rawResponseOf(output.ResultMetadata).Response)
	})
	return err
}

func (b *s3Bucket) List(ctx context.Context, q Listing) (objects []Object, next string, err error) {
	input := &s3.ListObjectsV2Input{
		Bucket:            &b.name,
		Prefix:            &q.Prefix,
		MaxKeys:           new(int32(q.Limit)),
		ContinuationToken: optional(q.Token),
		EncodingType:      types.EncodingTypeUrl, // XML cannot hold every key.
	}
	if !q.Deep {
		input.Delimiter = new("/")
	}
	page, err := callS3(ctx, b, b.client.ListObjectsV2, input)
	if err != nil {
		return nil, "", q.listingError(err)
	}

	if objects, err = listedObjects(page); err != nil {
		return nil, "", err
	}
	next = aws.ToString(page.NextContinuationToken)
	if page.IsTruncated != nil && !*page.IsTruncated {
		next = ""
	}
	if aws.ToBool(page.IsTruncated) && next == "" {
		return nil, "", errors.New("the service truncated a listing and gave no token to continue it")
	}
	// The SDK takes any XML document, and an empty body, for an empty page.
	isListing := page.IsTruncated != nil || page.Name != nil || page.KeyCount != nil || len(objects) > 0
	return objects, next, q.checkPage(isListing, next)
}

func listedObjects(page *s3.ListObjectsV2Output) (objects []Object, err error) {
	for _, item := range page.Contents {
		objects = append(objects, Object{
			Key:      aws.ToString(item.Key),
			Version:  aws.ToString(item.ETag),
			Size:     aws.ToInt64(item.Size),
			Modified: aws.ToTime(item.LastModified),
		})
	}
	for _, folder := range page.CommonPrefixes {
		objects = append(objects, Object{Key: aws.ToString(folder.Prefix), Folder: true})
	}
	if page.EncodingType != types.EncodingTypeUrl {
		return objects, nil
	}
	for i := range objects {
		if objects[i].Key, err = url.QueryUnescape(objects[i].Key); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func (b *s3Bucket) Put(ctx context.Context, key string, data []byte, replacing string) (string, error) {
	conditions := withHeaders(conditionHeaders(replacing))
	output, err := retryS3(ctx, b, len(data), func(ctx context.Context) (*s3.PutObjectOutput, error) {
		input := &s3.PutObjectInput{Bucket: &b.name, Key: &key, Body: bytes.NewReader(data)}
		return b.client.PutObject(ctx, input, b.inRegion, b.onCreate, conditions, signPayload)
	})
	if err != nil {
		return "", err
	}
	return confirmedETag(output.ETag, output.ResultMetadata)
}

func (b *s3Bucket) Copy(ctx context.Context, from Object, to string) error {
	source := "/" + b.name + "/" + escapeKey(from.Key)
	if from.Size > b.copyPartSize {
		return b.copyInParts(ctx, source, from.Size, to)
	}

	input := &s3.CopyObjectInput{Bucket: &b.name, Key: &to, CopySource: &source}
	output, err := callS3(ctx, b, b.client.CopyObject, input, b.onCreate)
	if err != nil {
		return err
	}
	result := cmp.Or(output.CopyObjectResult, &types.CopyObjectResult{})
	_, err = confirmedETag(result.ETag, output.ResultMetadata)
	return err
}

func (b *s3Bucket) Remove(ctx context.Context, key, version string) error {
	input := &s3.DeleteObjectInput{Bucket: &b.name, Key: &key, IfMatch: optional(version)}
	_, err := callS3(ctx, b, b.client.DeleteObject, input)
	if version == Anything || !hasStatus(err, http.StatusNotImplemented) {
		return err
	}
	// The service has no conditional deletes, so the comparison is a request of its own.
	if err := checkVersion(ctx, b, key, version); err != nil {
		return err
	}
	return b.Remove(ctx, key, Anything)
}

// optional returns nil for an empty text, so that the SDK leaves it out of the request.
func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
