package object

import (
	"bytes"
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go/middleware"
)

// s3Upload is a multipart upload.
type s3Upload struct {
	bucket  *s3Bucket
	key, id string
	parts   []types.CompletedPart
}

func (b *s3Bucket) StartUpload(ctx context.Context, key string) (Upload, error) {
	u, err := b.startUpload(ctx, key)
	if err != nil {
		return nil, err
	}
	return u, nil
}

func (b *s3Bucket) startUpload(ctx context.Context, key string) (*s3Upload, error) {
	input := &s3.CreateMultipartUploadInput{Bucket: &b.name, Key: &key}
	output, err := callS3(ctx, b, b.client.CreateMultipartUpload, input, b.onCreate)
	if err != nil {
		return nil, err
	}
	if aws.ToString(output.UploadId) == "" {
		return nil, errUnconfirmed
	}
	return &s3Upload{bucket: b, key: key, id: *output.UploadId}, nil
}

func (u *s3Upload) Add(ctx context.Context, part []byte, last bool) error {
	b := u.bucket
	output, err := retryS3(ctx, b, len(part), func(ctx context.Context) (*s3.UploadPartOutput, error) {
		input := &s3.UploadPartInput{Bucket: &b.name, Key: &u.key, UploadId: &u.id, PartNumber: u.nextPart(), Body: bytes.NewReader(part)}
		return b.client.UploadPart(ctx, input, b.inRegion, signPayload)
	})
	if err != nil {
		return err
	}
	if err := u.recordPart(output.ETag, output.ResultMetadata); err != nil || !last {
		return err
	}
	return u.complete(ctx)
}

// copyInParts copies an object that is too large for one request.
func (b *s3Bucket) copyInParts(ctx context.Context, source string, size int64, to string) (err error) {
	u, err := b.startUpload(ctx, to)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			u.Abort(context.WithoutCancel(ctx))
		}
	}()
	for offset := int64(0); offset < size; offset += b.copyPartSize {
		if err := u.copyPart(ctx, source, offset, min(b.copyPartSize, size-offset)); err != nil {
			return err
		}
	}
	return u.complete(ctx)
}

func (u *s3Upload) copyPart(ctx context.Context, source string, offset, length int64) error {
	input := &s3.UploadPartCopyInput{
		Bucket:          &u.bucket.name,
		Key:             &u.key,
		UploadId:        &u.id,
		PartNumber:      u.nextPart(),
		CopySource:      &source,
		CopySourceRange: new(byteRange(offset, length)),
	}
	output, err := callS3(ctx, u.bucket, u.bucket.client.UploadPartCopy, input)
	if err != nil {
		return err
	}
	result := cmp.Or(output.CopyPartResult, &types.CopyPartResult{})
	return u.recordPart(result.ETag, output.ResultMetadata)
}

func (u *s3Upload) nextPart() *int32 { return new(int32(len(u.parts) + 1)) }

func (u *s3Upload) recordPart(etag *string, metadata middleware.Metadata) error {
	confirmed, err := confirmedETag(etag, metadata)
	if err != nil {
		return err
	}
	u.parts = append(u.parts, types.CompletedPart{PartNumber: u.nextPart(), ETag: &confirmed})
	return nil
}

func (u *s3Upload) complete(ctx context.Context) error {
	input := &s3.CompleteMultipartUploadInput{
		Bucket:          &u.bucket.name,
		Key:             &u.key,
		UploadId:        &u.id,
		MultipartUpload: &types.CompletedMultipartUpload{Parts: u.parts},
	}
	output, err := callS3(ctx, u.bucket, u.bucket.client.CompleteMultipartUpload, input)
	if err != nil {
		return err
	}
	_, err = confirmedETag(output.ETag, output.ResultMetadata)
	return err
}

func (u *s3Upload) Abort(ctx context.Context) {
	input := &s3.AbortMultipartUploadInput{Bucket: &u.bucket.name, Key: &u.key, UploadId: &u.id}
	_, _ = callS3(ctx, u.bucket, u.bucket.client.AbortMultipartUpload, input) // Parts that stay behind are invisible to readers.
}
