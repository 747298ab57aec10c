package object

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"vonk/internal/storage"
)

const (
	gcsHost  = "storage.googleapis.com"
	gcsScope = "https://www.googleapis.com/auth/devstorage.read_write"
)

// gcsBucket uses the JSON API of Google Cloud Storage. A version is an object's generation.
type gcsBucket struct {
	root, name string
	bearer     bearer // has no tokens if requests are anonymous
}

func openGCS(ctx context.Context, name string, s settings) (remoteBucket, error) {
	endpoint := cmp.Or(s.first("gs.storage.root.url"), gcsHost)
	b := &gcsBucket{root: withScheme(endpoint, "https"), name: url.PathEscape(name)}
	if emulator := os.Getenv("STORAGE_EMULATOR_HOST"); emulator != "" {
		b.root = withScheme(emulator, "http")
		return b, nil
	}

	var err error
	authType := s.first("gs.auth.type", "google.cloud.auth.type")
	keyFile := s.first("gs.auth.service.account.json.keyfile", "google.cloud.auth.service.account.json.keyfile")
	switch {
	case authType == "UNAUTHENTICATED": // Requests go without a token.
	case keyFile != "":
		b.bearer.tokens, err = serviceAccountTokens(ctx, keyFile)
	case authType == "" || authType == "APPLICATION_DEFAULT" || authType == "COMPUTE_ENGINE":
		b.bearer.tokens, err = google.DefaultTokenSource(ctx, gcsScope)
	default:
		err = fmt.Errorf("fs.gs.auth.type %s is not supported; use a service account's key file or APPLICATION_DEFAULT", authType)
	}
	return b, err
}

func serviceAccountTokens(ctx context.Context, keyFile string) (oauth2.TokenSource, error) {
	text, err := os.ReadFile(keyFile)
	if err != nil {
		// The error leaves out the path, because people also paste the key itself there.
		return nil, fmt.Errorf("the service account's key file cannot be read: %w", errors.Unwrap(err))
	}
	account, err := google.JWTConfigFromJSON(text, gcsScope)
	if err != nil {
		return nil, err
	}
	return account.TokenSource(ctx), nil
}

func (b *gcsBucket) address() string { return b.root }

func (b *gcsBucket) guaranteesConditions() bool { return hostOf(b.root) == gcsHost }

func (b *gcsBucket) authorize(r *http.Request) error {
	if b.bearer.tokens == nil {
		return nil
	}
	return b.bearer.authorize(r)
}

func (b *gcsBucket) objectsPath() string          { return "/storage/v1/b/" + b.name + "/o" }
func (b *gcsBucket) objectPath(key string) string { return b.objectsPath() + "/" + url.PathEscape(key) }

type gcsObject struct {
	Name, Generation string
	Size             int64 `json:",string"`
	Updated          time.Time
}

func (o gcsObject) object() Object {
	return Object{Key: o.Name, Version: o.Generation, Size: o.Size, Modified: o.Updated}
}

func (b *gcsBucket) Head(ctx context.Context, key string) (Object, error) {
	found, reply, err := fetch[gcsObject](ctx, b, request{method: http.MethodGet, path: b.objectPath(key)}, json.Unmarshal)
	if err != nil {
		return Object{}, err
	}
	if found.Generation == "" {
		return Object{}, errNotAnObject
	}
	o := found.object()
	o.Age = reply.since(o.Modified)
	return o, nil
}

func (b *gcsBucket) Read(ctx context.Context, o Object, p []byte, offset int64) error {
	part := &objectPart{into: p, offset: offset, objectSize: o.Size}
	_, err := send(ctx, b, request{
		method: http.MethodGet,
		path:   b.objectPath(o.Key),
		query:  url.Values{"alt": {"media"}, "generation": {o.Version}},
		part:   part,
		// Accepting gzip gets the bytes as they are stored. Otherwise the service would decompress them.
		header: map[string]string{"Range": part.byteRange(), "Accept-Encoding": "gzip"},
	})
	if errors.Is(err, fs.ErrNotExist) {
		return storage.ErrChanged
	}
	return err
}

type gcsPage struct {
	Items               []gcsObject
	Prefixes            []string
	Kind, NextPageToken string
}

func (b *gcsBucket) List(ctx context.Context, q Listing) (objects []Object, next string, err error) {
	r := request{method: http.MethodGet, path: b.objectsPath(), query: q.pageQuery("maxResults", "pageToken")}
	page, _, err := fetch[gcsPage](ctx, b, r, json.Unmarshal)
	if err != nil {
		return nil, "", q.listingError(err)
	}

	for _, item := range page.Items {
		objects = append(objects, item.object())
	}
	for _, key := range page.Prefixes {
		objects = append(objects, Object{Key: key, Folder: true})
	}
	isListing := page.Kind == "storage#objects" || len(objects) > 0
	return objects, page.NextPageToken, q.checkPage(isListing, page.NextPageToken)
}

// generationCondition returns the parameters that make a write replace only this version.
func generationCondition(replacing string) url.Values {
	switch replacing {
	case Anything:
		return url.Values{}
	case storage.Absent:
		return url.Values{"ifGenerationMatch": {"0"}}
	}
	return url.Values{"ifGenerationMatch": {replacing}}
}

func (b *gcsBucket) Put(ctx context.Context, key string, data []byte, replacing string) (string, error) {
	query := generationCondition(replacing)
	query.Set("uploadType", "media")
	query.Set("name", key)
	written, _, err := fetch[gcsObject](ctx, b, request{
		method: http.MethodPost,
		path:   "/upload" + b.objectsPath(),
		query:  query,
		body:   data,
		header: map[string]string{"Content-Type": "application/octet-stream"},
	}, json.Unmarshal)
	if err == nil && written.Generation == "" {
		err = errUnconfirmed
	}
	return written.Generation, err
}

type rewriteProgress struct {
	Done         bool
	RewriteToken string
}

func (b *gcsBucket) Copy(ctx context.Context, from Object, to string) error {
	r := request{method: http.MethodPost, path: b.objectPath(from.Key) + "/rewriteTo/b/" + b.name + "/o/" + url.PathEscape(to)}
	for {
		progress, _, err := fetch[rewriteProgress](ctx, b, r, json.Unmarshal)
		if err != nil || progress.Done {
			return err
		}
		if progress.RewriteToken == "" {
			return errUnconfirmed
		}
		r.query = url.Values{"rewriteToken": {progress.RewriteToken}}
	}
}

func (b *gcsBucket) Remove(ctx context.Context, key, version string) error {
	_, err := send(ctx, b, request{method: http.MethodDelete, path: b.objectPath(key), query: generationCondition(version)})
	return err
}
