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
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"vonk/internal/storage"
)

const gcsScope = "https://www.googleapis.com/auth/devstorage.read_write"

// gcsBucket uses the JSON interface of Google Cloud Storage. A version is an object's generation.
type gcsBucket struct {
	root, name string
	tokens     oauth2.TokenSource // nil for none
}

func openGCS(ctx context.Context, name string, s settings) (Bucket, error) {
	b := &gcsBucket{name: url.PathEscape(name), root: withScheme(cmp.Or(s.first("gs.storage.root.url"), "storage.googleapis.com"), true)}
	if emulator := os.Getenv("STORAGE_EMULATOR_HOST"); emulator != "" {
		b.root = withScheme(emulator, false)
		return b, nil
	}
	var err error
	switch kind, keyFile := s.first("gs.auth.type"), s.first("gs.auth.service.account.json.keyfile"); {
	case kind == "UNAUTHENTICATED":
	case keyFile != "":
		b.tokens, err = serviceAccount(ctx, keyFile)
	case kind == "" || kind == "APPLICATION_DEFAULT" || kind == "COMPUTE_ENGINE":
		b.tokens, err = google.DefaultTokenSource(ctx, gcsScope)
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

// bearer authorizes a request with OAuth.
func bearer(r *http.Request, tokens oauth2.TokenSource) error {
	token, err := tokens.Token()
	if err != nil {
		return fmt.Errorf("signing in: %w", err)
	}
	token.SetAuthHeader(r)
	return nil
}

func (b *gcsBucket) address() string { return b.root }

func (b *gcsBucket) authorize(r *http.Request, _ []byte) error {
	if b.tokens == nil {
		return nil
	}
	return bearer(r, b.tokens)
}

func (b *gcsBucket) review(_ *response, failure *statusError) *statusError {
	if failure != nil && failure.status == http.StatusPermanentRedirect {
		return nil // An upload waits for more.
	}
	return failure
}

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
	o := found.object()
	if err == nil {
		o.Age = answer.since(o.Modified)
	}
	return o, err
}

func (b *gcsBucket) Read(ctx context.Context, o Object, p []byte, offset int64) error {
	// To accept gzip is to get the bytes as they are stored.
	_, err := send(ctx, b, request{
		method: http.MethodGet, path: b.path(o.Key), query: url.Values{"alt": {"media"}, "generation": {o.Version}}, into: p,
		header: map[string]string{"Range": byteRange(offset, int64(len(p))), "Accept-Encoding": "gzip"},
	})
	if errors.Is(err, os.ErrNotExist) {
		return storage.ErrChanged
	}
	return err
}

func (b *gcsBucket) List(ctx context.Context, q Listing) (objects []Object, next string, err error) {
	page, _, err := fetch[struct {
		Items         []gcsObject
		Prefixes      []string
		NextPageToken string
	}](ctx, b, request{method: http.MethodGet, path: b.objects(), query: q.pageQuery("maxResults", "pageToken")}, json.Unmarshal)
	for _, item := range page.Items {
		objects = append(objects, item.object())
	}
	for _, key := range page.Prefixes {
		objects = append(objects, Object{Key: key, Folder: true})
	}
	return objects, page.NextPageToken, err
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
	sent    int64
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
	if err != nil {
		return nil, errors.New("the service gave no address for the upload")
	}
	return &resumable{bucket: b, session: session}, nil
}

func (u *resumable) Add(ctx context.Context, part []byte, last bool) error {
	end, total := u.sent+int64(len(part)), "*"
	if last {
		total = fmt.Sprint(end)
	}
	answer, err := send(ctx, u.bucket, request{
		method: http.MethodPut, path: u.session.EscapedPath(), query: u.session.Query(), body: part,
		header: map[string]string{"Content-Range": fmt.Sprintf("bytes %d-%d/%s", u.sent, end-1, total)},
	})
	if u.sent = end; err != nil {
		return err
	}
	var made gcsObject
	if last && (json.Unmarshal(answer.body, &made) != nil || made.Size != end) || !last && !strings.HasSuffix(answer.header.Get("Range"), fmt.Sprint("-", end-1)) {
		return errors.New("the service kept only some of what was sent")
	}
	return nil
}

func (u *resumable) Abort(ctx context.Context) {
	_, _ = send(ctx, u.bucket, request{method: http.MethodDelete, path: u.session.EscapedPath(), query: u.session.Query()})
}
