package object

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"vonk/internal/storage"
)

const (
	gcsHost  = "storage.googleapis.com"
	gcsScope = "https://www.googleapis.com/auth/devstorage.read_write"
	// chunkUnit divides the size of every chunk of an upload but its last.
	chunkUnit = 256 << 10
)

// gcsBucket uses the JSON interface of Google Cloud Storage. A version is an object's generation.
type gcsBucket struct {
	root, name string
	bearer     bearer // without tokens for no credentials
}

func openGCS(ctx context.Context, name string, s settings) (remoteBucket, error) {
	b := &gcsBucket{name: url.PathEscape(name), root: withScheme(cmp.Or(s.first("gs.storage.root.url"), gcsHost), true)}
	if emulator := os.Getenv("STORAGE_EMULATOR_HOST"); emulator != "" {
		b.root = withScheme(emulator, false)
		return b, nil
	}
	var err error
	kind := s.first("gs.auth.type", "google.cloud.auth.type")
	keyFile := s.first("gs.auth.service.account.json.keyfile", "google.cloud.auth.service.account.json.keyfile")
	switch {
	case kind == "UNAUTHENTICATED":
	case keyFile != "":
		b.bearer.tokens, err = serviceAccount(ctx, keyFile)
	case kind == "" || kind == "APPLICATION_DEFAULT" || kind == "COMPUTE_ENGINE":
		b.bearer.tokens, err = google.DefaultTokenSource(ctx, gcsScope)
	default:
		err = fmt.Errorf("fs.gs.auth.type %s is not supported", kind)
	}
	return b, err
}

func serviceAccount(ctx context.Context, keyFile string) (oauth2.TokenSource, error) {
	text, err := os.ReadFile(keyFile)
	if err != nil {
		// Without the path, where people also paste the key itself.
		return nil, fmt.Errorf("the service account's key file cannot be read: %w", errors.Unwrap(err))
	}
	account, err := google.JWTConfigFromJSON(text, gcsScope)
	if err != nil {
		return nil, err
	}
	return account.TokenSource(ctx), nil
}

func (b *gcsBucket) address() string { return b.root }

func (b *gcsBucket) authorize(r *http.Request, _ []byte) error {
	if b.bearer.tokens == nil {
		return nil
	}
	return b.bearer.authorize(r)
}

func (b *gcsBucket) review(_ *response, failure *statusError) *statusError { return failure }

func (b *gcsBucket) objects() string        { return "/storage/v1/b/" + b.name + "/o" }
func (b *gcsBucket) path(key string) string { return b.objects() + "/" + url.PathEscape(key) }

type gcsObject struct {
	Name, Generation string
	Size             int64 `json:",string"`
	Updated          time.Time
}

func (o gcsObject) object() Object {
	return Object{Key: o.Name, Version: o.Generation, Size: o.Size, Modified: o.Updated}
}

func (b *gcsBucket) Head(ctx context.Context, key string) (Object, error) {
	found, answer, err := fetch[gcsObject](ctx, b, request{method: http.MethodGet, path: b.path(key)}, json.Unmarshal)
	if err != nil {
		return Object{}, err
	}
	if found.Generation == "" {
		return Object{}, foreignAnswer("does not describe an object")
	}
	o := found.object()
	o.Age = answer.since(o.Modified)
	return o, nil
}

func (b *gcsBucket) Read(ctx context.Context, o Object, p []byte, offset int64) error {
	part := &objectPart{into: p, offset: offset, size: o.Size}
	// To accept gzip is to get the bytes as they are stored.
	_, err := send(ctx, b, request{
		method: http.MethodGet, path: b.path(o.Key), query: url.Values{"alt": {"media"}, "generation": {o.Version}}, part: part,
		header: map[string]string{"Range": part.byteRange(), "Accept-Encoding": "gzip"},
	})
	if errors.Is(err, os.ErrNotExist) {
		return storage.ErrChanged
	}
	return err
}

func (b *gcsBucket) List(ctx context.Context, q Listing) (objects []Object, next string, err error) {
	page, _, err := fetch[struct {
		Items               []gcsObject
		Prefixes            []string
		Kind, NextPageToken string
	}](ctx, b, request{method: http.MethodGet, path: b.objects(), query: q.pageQuery("maxResults", "pageToken")}, json.Unmarshal)
	for _, item := range page.Items {
		objects = append(objects, item.object())
	}
	for _, key := range page.Prefixes {
		objects = append(objects, Object{Key: key, Folder: true})
	}
	return objects, page.NextPageToken, q.checkPage(err, page.Kind == "storage#objects" || len(objects) > 0, page.NextPageToken)
}

func (b *gcsBucket) Put(ctx context.Context, key string, data []byte, replacing string) (string, error) {
	query := url.Values{"uploadType": {"media"}, "name": {key}}
	if replacing == storage.Absent {
		replacing = "0"
	}
	if replacing != Anything {
		query.Set("ifGenerationMatch", replacing)
	}
	made, _, err := fetch[gcsObject](ctx, b, request{
		method: http.MethodPost, path: "/upload" + b.objects(), query: query, body: data, header: map[string]string{"Content-Type": "application/octet-stream"},
	}, json.Unmarshal)
	if err == nil && made.Generation == "" {
		err = errUnconfirmed
	}
	return made.Generation, err
}

func (b *gcsBucket) Copy(ctx context.Context, from Object, to string) error {
	r := request{method: http.MethodPost, path: b.path(from.Key) + "/rewriteTo/b/" + b.name + "/o/" + url.PathEscape(to)}
	for {
		progress, _, err := fetch[struct {
			Done         bool
			RewriteToken string
		}](ctx, b, r, json.Unmarshal)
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
	query := url.Values{}
	if version != Anything {
		query.Set("ifGenerationMatch", version)
	}
	_, err := send(ctx, b, request{method: http.MethodDelete, path: b.path(key), query: query})
	return err
}

type resumable struct {
	bucket  *gcsBucket
	session *url.URL
	kept    int64  // the bytes that the service has
	unsent  []byte // those after them that were too few for a chunk
}

func (b *gcsBucket) StartUpload(ctx context.Context, key string) (Upload, error) {
	answer, err := send(ctx, b, request{
		method: http.MethodPost, path: "/upload" + b.objects(), query: url.Values{"uploadType": {"resumable"}, "name": {key}},
		body: []byte("{}"), header: map[string]string{"Content-Type": "application/json"},
	})
	if err != nil {
		return nil, err
	}
	session, err := url.Parse(answer.header.Get("Location"))
	if err != nil || session.Path == "" {
		return nil, errors.New("the service gave no address for the upload")
	}
	return &resumable{bucket: b, session: session}, nil
}

// Add sends again what the service does not keep, which may be any end of a chunk.
func (u *resumable) Add(ctx context.Context, part []byte, last bool) error {
	if len(u.unsent) > 0 {
		part = append(u.unsent, part...)
	}
	for stalls := 0; last || len(part) >= chunkUnit; {
		chunk := part
		if !last {
			chunk = part[:len(part)-len(part)%chunkUnit]
		}
		kept, done, err := u.send(ctx, chunk, last)
		if done || err != nil {
			return err
		}
		if kept == u.kept {
			stalls++
		}
		if kept < u.kept || kept > u.kept+int64(len(chunk)) || stalls == attemptsIfFailing {
			return errors.New("the service kept only some of what was sent")
		}
		part, u.kept = part[kept-u.kept:], kept
	}
	u.unsent = slices.Clone(part)
	return nil
}

// send sends the bytes after those that the service has, and returns how many it has then or that the object is whole.
func (u *resumable) send(ctx context.Context, chunk []byte, last bool) (kept int64, done bool, err error) {
	end := u.kept + int64(len(chunk))
	span := "*"
	total := "*"
	if len(chunk) > 0 {
		span = fmt.Sprintf("%d-%d", u.kept, end-1)
	}
	if last {
		total = fmt.Sprint(end)
	}
	answer, err := send(ctx, u.bucket, request{
		method: http.MethodPut, path: u.session.EscapedPath(), query: u.session.Query(), body: chunk,
		header: map[string]string{"Content-Range": "bytes " + span + "/" + total}, alsoGood: http.StatusPermanentRedirect,
	})
	if err != nil {
		return 0, false, err
	}
	if answer.status == http.StatusPermanentRedirect {
		lastKept := int64(-1)
		_, _ = fmt.Sscanf(answer.header.Get("Range"), "bytes=0-%d", &lastKept) // Without the header it has none.
		return lastKept + 1, false, nil
	}
	var made gcsObject
	if !last || json.Unmarshal(answer.body, &made) != nil || made.Size != end {
		return 0, false, errUnconfirmed
	}
	return end, true, nil
}

func (u *resumable) Abort(ctx context.Context) {
	_, _ = send(ctx, u.bucket, request{method: http.MethodDelete, path: u.session.EscapedPath(), query: u.session.Query()})
}
