package object

import (
	"context"
	"errors"
	"strings"
	"time"
)

// Bucket is what the services have in common. It is safe for concurrent use, and keeps no slice that it is given.
// Errors wrap fs.ErrNotExist, storage.ErrChanged and ErrRetried where those apply.
type Bucket interface {
	Head(ctx context.Context, key string) (Object, error)
	// Read fills p from an offset of the object, unless that has changed since Head.
	Read(ctx context.Context, o Object, p []byte, offset int64) error
	List(ctx context.Context, q Listing) (objects []Object, next string, err error)
	// Put writes an object if the key holds the version replacing, which may be storage.Absent or
	// Anything. It returns the new version.
	Put(ctx context.Context, key string, data []byte, replacing string) (string, error)
	StartUpload(ctx context.Context, key string) (Upload, error)
	Copy(ctx context.Context, from Object, to string) error
	// Remove deletes an object if it has the version, which may be Anything.
	Remove(ctx context.Context, key, version string) error
}

// remoteBucket is a Bucket that is reached over HTTP.
type remoteBucket interface {
	Bucket
	// address returns a URL that identifies the endpoint.
	address() string
	// guaranteesConditions reports whether the endpoint is the vendor's own, whose documentation promises conditional writes.
	guaranteesConditions() bool
}

// Anything is the version that makes a change unconditional.
const Anything = ""

// ErrRetried says that the request was sent more than once, so an earlier attempt may have succeeded.
var ErrRetried = errors.New("the request was sent again")

// Object describes an object or, in a listing, all the keys that continue past a slash.
type Object struct {
	Key, Version string
	Size         int64
	Modified     time.Time
	Age          time.Duration // by the service's clock; from Head only
	Folder       bool
}

// isPrefix reports whether o stands for the keys below it in a listing, and is not an object itself.
func (o Object) isPrefix() bool { return o.Folder && strings.HasSuffix(o.Key, "/") }

// Listing asks for one page of the keys with a prefix.
type Listing struct {
	Prefix string
	Token  string // from the page before; empty for the first
	Deep   bool   // otherwise the keys that continue past a slash are listed as one folder
	Limit  int
}

// Upload is an object being written in parts, one after the other.
type Upload interface {
	// Add sends a part. The last one makes the object appear.
	Add(ctx context.Context, part []byte, last bool) error
	Abort(ctx context.Context)
}
