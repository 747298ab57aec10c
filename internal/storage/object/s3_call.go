package object

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// The SDK addresses, signs, encodes and decodes each attempt, but it does not retry. This package does, because a conditional write
// must know whether it was sent twice (see ErrRetried), and the SDK neither follows a bucket to its region nor retries reading a body.

// s3Option changes the client, or one call.
type s3Option = func(*s3.Options)

// callS3 calls an operation that moves no object's content, with retries.
func callS3[In, Out any](
	ctx context.Context, b *s3Bucket, operation func(context.Context, In, ...s3Option) (Out, error), input In, options ...s3Option,
) (Out, error) {
	options = append(options, b.inRegion)
	return retryS3(ctx, b, 0, func(ctx context.Context) (Out, error) { return operation(ctx, input, options...) })
}

// retryS3 retries an attempt that sends or receives size bytes.
func retryS3[Out any](ctx context.Context, b *s3Bucket, size int, attempt func(context.Context) (Out, error)) (Out, error) {
	return retry(ctx, func() (Out, error) {
		ctx, cancel := withTransferTimeout(ctx, size)
		defer cancel()
		output, err := attempt(ctx)
		if failed, ok := errors.AsType[*smithy.OperationError](err); ok {
			err = b.translateError(failed.Err)
		}
		return output, err
	})
}

func (b *s3Bucket) inRegion(o *s3.Options) { o.Region = *b.region.Load() }

// translateError turns an error of the SDK into one of this package. It passes on nothing that could quote a response's body.
func (b *s3Bucket) translateError(err error) error {
	if cancelled, ok := errors.AsType[*smithy.CanceledError](err); ok {
		return brokenConnection(cancelled.Err) // If the caller cancelled, and not the timeout, retry sees that.
	}
	if unsent, ok := errors.AsType[*smithyhttp.RequestSendError](err); ok {
		return unsent.Err
	}
	if missing, ok := errors.AsType[credentialsError](err); ok {
		return missing
	}
	failed, hasResponse := errors.AsType[*smithyhttp.ResponseError](err)
	switch {
	case !hasResponse:
		return err
	case isSuccess(failed.HTTPStatusCode()):
		return errMalformed
	}

	reply := &response{status: failed.HTTPStatusCode(), header: failed.Response.Header}
	failure := newStatusError(reply.status, "", "")
	// For a response without a code, such as that to HEAD, the SDK makes one up from the status.
	madeUpCode := strings.ReplaceAll(http.StatusText(reply.status), " ", "")
	if coded, ok := errors.AsType[smithy.APIError](err); ok && coded.ErrorCode() != madeUpCode {
		failure = newStatusError(reply.status, coded.ErrorCode(), coded.ErrorMessage())
	}

	attempts := s3AttemptsFor(failure)
	if b.correctRequest(failure, reply.header) {
		attempts = attemptsIfCorrected
	}
	return transientError{error: failure, attempts: attempts, retryAfter: reply.retryAfter()}
}

func s3AttemptsFor(failure *statusError) int {
	switch failure.code {
	case "SlowDown": // It may come in the body of a 200, which the SDK reports as a 500.
		return attemptsIfThrottled
	case "RequestTimeout", "ConditionalRequestConflict":
		return attemptsIfFailing
	}
	return attemptsForStatus(failure.status)
}

// correctRequest switches to the bucket's own region or to fresh credentials, if a failure calls for it, and reports whether it did.
func (b *s3Bucket) correctRequest(failure *statusError, header http.Header) (corrected bool) {
	// The region becomes part of a host's name, so it must not be able to lead elsewhere.
	region := header.Get("x-amz-bucket-region")
	if failure.status <= http.StatusBadRequest && smithyhttp.ValidHostLabel(region) {
		b.region.Store(&region)
		corrected = true
	}

	isUnexplained := failure.code == "" && failure.status == http.StatusBadRequest
	mayHaveExpired := failure.code == "ExpiredToken" || isUnexplained || failure.status == http.StatusForbidden
	if b.rotatingKeys != nil && mayHaveExpired {
		b.rotatingKeys.Invalidate()
		corrected = true
	}
	return corrected
}

func rawResponseOf(metadata middleware.Metadata) *smithyhttp.Response {
	return awsmiddleware.GetRawResponse(metadata).(*smithyhttp.Response)
}

func responseOf(metadata middleware.Metadata) *response {
	return &response{header: rawResponseOf(metadata).Header}
}

// confirmedETag returns the ETag of a write. Some services put it in a header where S3 has it in the body.
func confirmedETag(decoded *string, metadata middleware.Metadata) (string, error) {
	if etag := aws.ToString(decoded); etag != "" {
		return etag, nil
	}
	return responseOf(metadata).writtenVersion()
}

// s3Transport sends the SDK's requests through this package's transport.
type s3Transport struct {
	streams bool // the body of a success is an object's content, and is left for the caller to read
}

func (t s3Transport) Do(r *http.Request) (*http.Response, error) {
	incoming, err := roundTrip(r)
	if err != nil || (t.streams && isSuccess(incoming.StatusCode)) {
		return incoming, err
	}
	if _, err := bufferResponse(incoming); err != nil {
		return nil, err
	}
	return incoming, nil
}

func useOwnTransport(o *s3.Options) {
	o.HTTPClient = s3Transport{}
	o.Retryer = aws.NopRetryer{}
	o.RetryMaxAttempts = 0 // AWS_MAX_ATTEMPTS would turn the SDK's retries on again.
	o.Logger = logging.Nop{}
}

func streamResponse(o *s3.Options) { o.HTTPClient = s3Transport{streams: true} }

// stayCompatible turns off what the SDK adds by default, which S3 does not need and its imitations often reject.
func stayCompatible(o *s3.Options) {
	// Some services store the framing of a trailing checksum as part of the object. signPayload protects the content instead.
	o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
	o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
	o.ContinueHeaderThresholdBytes = -1
	o.APIOptions = append(o.APIOptions, func(stack *middleware.Stack) error {
		return stack.Finalize.Insert(middleware.FinalizeMiddlewareFunc("DropExtras", dropExtras), "Signing", middleware.Before)
	})
}

// dropExtras removes what breaks the signature at Google Cloud Storage, and behind proxies that rewrite Accept-Encoding.
func dropExtras(
	ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler,
) (middleware.FinalizeOutput, middleware.Metadata, error) {
	r := in.Request.(*smithyhttp.Request)
	for _, name := range []string{"Accept-Encoding", "Amz-Sdk-Invocation-Id", "Amz-Sdk-Request"} {
		r.Header.Del(name)
	}
	query := r.URL.Query()
	query.Del("x-id")
	r.URL.RawQuery = encodeQuery(query)
	return next.HandleFinalize(ctx, in)
}

// signPayload has the service check the SHA-256 of the content, which over HTTPS the SDK would leave out.
func signPayload(o *s3.Options) {
	o.APIOptions = append(o.APIOptions, func(stack *middleware.Stack) error {
		hasher := &v4.ComputePayloadSHA256{}
		_, err := stack.Finalize.Swap(hasher.ID(), hasher)
		return err
	})
}

// withHeaders adds the headers that have a value.
func withHeaders(headers map[string]string) s3Option {
	return func(o *s3.Options) {
		for name, value := range headers {
			if value != "" {
				o.APIOptions = append(o.APIOptions, smithyhttp.AddHeaderValue(name, value))
			}
		}
	}
}
