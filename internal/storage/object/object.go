// Package object serves s3://, s3a://, gs:// and abfss:// paths. Import it for that effect.
//
// A bucket (on Azure, a container) maps keys to objects. An object's version, which is its ETag or generation, changes whenever it is
// replaced, and a conditional write names the version that it expects. A folder is a prefix of keys, and exists while some key has it.
//
//	storage.Store    folders, files and claims                       store.go, reader.go, writer.go, claim.go
//	      ↓
//	Bucket           the seven calls that the services share         bucket.go, probe.go
//	      ↓
//	each service     its requests, settings and credentials          s3*.go, gcs.go, azure*.go
//	      ↓
//	HTTP             one transport, and one policy for retries       http.go, errors.go, retry.go
//
// S3 goes through AWS's SDK, which knows the address of every region. Google and Azure have one address for a bucket, so their few
// requests are made here, with tokens from the vendors' libraries. Settings are Hadoop's, with or without "spark.hadoop.".
package object

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"vonk/internal/storage"
)

// opener returns the bucket that a URL's authority names. It sends no request to the bucket.
type opener func(ctx context.Context, authority string, s settings) (remoteBucket, error)

var openers = map[string]opener{"s3": openS3, "s3a": openS3, "gs": openGCS, "abfs": openAzure, "abfss": openAzure}

func init() {
	for scheme, open := range openers {
		storage.Register(scheme, open.driver)
	}
}

// storeLifetime is how long a store is reused, which saves each query a sign-in. After that it is dropped with its credentials, so
// that rotating tokens do not pile up, and the files that credentials came from are read again.
const storeLifetime = 10 * time.Minute

// stores caches a store for each bucket and set of settings. Its keys are digests, because settings hold secrets.
var stores sync.Map

func (open opener) driver(_ context.Context, url string, sessionSettings map[string]string) (storage.Store, error) {
	scheme, rest, _ := strings.Cut(url, "://")
	authority, _, _ := strings.Cut(rest, "/")
	// The error does not quote the URL, because what is wrong with it may be a secret.
	if authority == "" || strings.ContainsAny(authority, ":?# ") {
		return nil, errors.New("the path must have a bucket name after ://, and no credentials; give those as settings")
	}
	root := strings.ToLower(scheme) + "://" + authority

	own := storeSettings(sessionSettings)
	id := sha256.Sum256(fmt.Appendf(nil, "%s %q", root, own))
	if cached, ok := stores.Load(id); ok {
		return cached.(storage.Store), nil
	}

	// The store outlives this call, and its token source keeps the context.
	bucket, err := open(withTokenClient(context.Background()), authority, own)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", root, err)
	}
	cached, existed := stores.LoadOrStore(id, NewStore(root, withProbe(bucket)))
	if !existed {
		time.AfterFunc(storeLifetime, func() { stores.Delete(id) })
	}
	return cached.(storage.Store), nil
}
