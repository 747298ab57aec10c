// Package object serves s3://, s3a://, gs:// and abfss:// paths. Import it for that effect.
//
// It speaks the three REST interfaces itself, since it needs seven calls of each and their SDKs would
// double the binary; finding credentials is left to the vendors' libraries. A folder is a prefix of
// keys, and exists while some key has it. Settings are Hadoop's, with or without "spark.hadoop.".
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

func init() {
	for scheme, open := range map[string]opener{"s3": openS3, "s3a": openS3, "gs": openGCS, "abfs": openAzure, "abfss": openAzure} {
		storage.Register(scheme, open.driver)
	}
}

// settings are the ones that begin with "fs.", which is left off, or with "google.cloud.".
type settings map[string]string

// settingsIn picks them out. One without "spark.hadoop." wins.
func settingsIn(all map[string]string) settings {
	own := settings{}
	for _, prefix := range []string{"spark.hadoop.", ""} {
		for key, value := range all {
			name, ok := strings.CutPrefix(key, prefix)
			if ok && (strings.HasPrefix(name, "fs.") || strings.HasPrefix(name, "google.cloud.")) {
				own[strings.TrimPrefix(name, "fs.")] = value
			}
		}
	}
	return own
}

// first returns the value of the first of the keys that has one.
func (s settings) first(keys ...string) string {
	for _, key := range keys {
		if value := strings.TrimSpace(s[key]); value != "" {
			return value
		}
	}
	return ""
}

// remoteBucket is a bucket that is reached over HTTP.
type remoteBucket interface {
	Bucket
	service
}

type opener func(ctx context.Context, authority string, s settings) (remoteBucket, error)

// storeLife is how long a store is handed out again, which spares each query a sign-in. After that its
// credentials are dropped, and the files that they came from are read anew.
const storeLife = 10 * time.Minute

// stores has a store for each bucket and set of settings that was asked for lately. Its keys are digests, as settings hold secrets.
var stores sync.Map

func (open opener) driver(_ context.Context, url string, all map[string]string) (storage.Store, error) {
	scheme, rest, _ := strings.Cut(url, "://")
	authority, _, _ := strings.Cut(rest, "/")
	// The URL is not repeated, as what is wrong with it may be a secret.
	if authority == "" || strings.ContainsAny(authority, ":?# ") {
		return nil, errors.New("the name of a bucket must follow ://, and credentials belong in settings")
	}
	own := settingsIn(all)
	root := strings.ToLower(scheme) + "://" + authority
	id := sha256.Sum256(fmt.Appendf(nil, "%s %q", root, own))
	if known, ok := stores.Load(id); ok {
		return known.(storage.Store), nil
	}
	b, err := open(withTokenClient(context.Background()), authority, own)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", root, err)
	}
	known, existed := stores.LoadOrStore(id, NewStore(root, withProbe(b)))
	if !existed {
		time.AfterFunc(storeLife, func() { stores.Delete(id) })
	}
	return known.(storage.Store), nil
}
