package object

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"

	"vonk/internal/storage"
)

// statusError is a service's error response.
type statusError struct {
	status        int
	code, message string // empty if the response has none
}

// newStatusError keeps only the first line of the message, because the rest may quote credentials.
func newStatusError(status int, code, message string) *statusError {
	firstLine, _, _ := strings.Cut(message, "\n")
	return &statusError{status: status, code: code, message: firstLine}
}

func (e *statusError) Error() string {
	text := fmt.Sprintf("HTTP %d %s: %.300s", e.status, cmp.Or(e.code, http.StatusText(e.status)), e.message)
	return strings.TrimSuffix(text, ": ")
}

func (e *statusError) Unwrap() error {
	switch {
	case e.status == http.StatusNotFound:
		return fs.ErrNotExist
	case e.status == http.StatusUnauthorized || e.status == http.StatusForbidden:
		return fs.ErrPermission
	case e.status == http.StatusPreconditionFailed || e.code == "BlobAlreadyExists":
		return storage.ErrChanged
	}
	return nil
}

// hasStatus reports whether err is an error response with this status.
func hasStatus(err error, status int) bool {
	failure, ok := errors.AsType[*statusError](err)
	return ok && failure.status == status
}

// failure returns the error in a response of Azure, which writes XML, or of Google, which writes JSON.
func (r *response) failure() transientError {
	var azure struct{ Code, Message string }
	var google struct{ Error struct{ Message string } }
	// At most one of these succeeds.
	_ = xml.Unmarshal(r.body, &azure)
	_ = json.Unmarshal(r.body, &google)

	code := cmp.Or(azure.Code, r.header.Get("x-ms-error-code")) // The response to HEAD has no body.
	return transientError{
		error:      newStatusError(r.status, code, azure.Message+google.Error.Message),
		attempts:   attemptsForStatus(r.status),
		retryAfter: r.retryAfter(),
	}
}

// unexpectedResponse is the error for a response that the service would not have sent.
func unexpectedResponse(fault string) error {
	return fmt.Errorf("the response %s, so it may come from a proxy or from another kind of server; check the endpoint", fault)
}

var (
	errNotAnObject = unexpectedResponse("does not describe an object")
	errUnconfirmed = unexpectedResponse("does not confirm the write")
	// A response that cannot be decoded may have been cut off, so it is requested again.
	errMalformed = transientError{error: unexpectedResponse("is truncated or malformed"), attempts: attemptsIfUnreachable}
)

// listingError returns the error to report for a failed request for a page.
// A missing folder has an empty listing, so "not found" is true only if the service says so of the bucket.
func (q Listing) listingError(err error) error {
	failure, ok := errors.AsType[*statusError](err)
	if !ok || failure.status != http.StatusNotFound {
		return err
	}
	isExplained := failure.code != "" || failure.message != ""
	if isExplained && q.Token == "" {
		return err
	}
	return unexpectedResponse("to a listing is HTTP 404")
}

// checkPage fails if a response is not a listing, or if its token for the next page leads back to itself.
func (q Listing) checkPage(isListing bool, next string) error {
	switch {
	case !isListing:
		return unexpectedResponse("is not a listing")
	case next != "" && next == q.Token:
		return errors.New("the service returned the same page of a listing twice")
	}
	return nil
}
