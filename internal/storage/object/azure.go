package object

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// container uses the Blob interface of Azure Storage, which accounts with a hierarchical namespace
// have too. There a folder is an empty blob with a mark.
type container struct {
	root, account string

	// One of these is set.
	key       []byte
	signature string
	bearer    bearer
}

func openAzure(ctx context.Context, authority string, s settings) (remoteBucket, error) {
	name, host, ok := strings.Cut(authority, "@")
	if !ok {
		return nil, errors.New("the path must be like abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/folder")
	}
	get := func(key string) string { return s.first("azure."+key+"."+host, "azure."+key) }
	account, _, _ := strings.Cut(host, ".")
	c := &container{account: account, root: withScheme(cmp.Or(get("endpoint"), strings.Replace(host, ".dfs.", ".blob.", 1)), true) + "/" + url.PathEscape(name)}
	key, signature := get("account.key"), get("sas.fixed.token")
	client := clientcredentials.Config{
		ClientID: get("account.oauth2.client.id"), ClientSecret: get("account.oauth2.client.secret"), TokenURL: get("account.oauth2.client.endpoint"),
		AuthStyle: oauth2.AuthStyleInParams,
	}
	if key+signature+client.ClientSecret == "" {
		key = os.Getenv("AZURE_STORAGE_KEY")
		signature = os.Getenv("AZURE_STORAGE_SAS_TOKEN")
		client.ClientID = os.Getenv("AZURE_CLIENT_ID")
		client.ClientSecret = os.Getenv("AZURE_CLIENT_SECRET")
		client.TokenURL = "https://login.microsoftonline.com/" + os.Getenv("AZURE_TENANT_ID") + "/oauth2/v2.0/token"
	}
	var err error
	switch kind := get("account.auth.type"); {
	case key != "" && (kind == "" || kind == "SharedKey"):
		if c.key, err = base64.StdEncoding.DecodeString(key); err != nil {
			err = errors.New("the account's key is not Base64")
		}
	case signature != "" && (kind == "" || kind == "SAS"):
		c.signature = strings.TrimPrefix(signature, "?")
	case client.ClientSecret != "" && (kind == "" || kind == "OAuth"):
		if strings.Contains(client.TokenURL, "/v2.0/") {
			client.Scopes = []string{"https://storage.azure.com/.default"}
		} else {
			client.EndpointParams = url.Values{"resource": {"https://storage.azure.com/"}}
		}
		c.bearer.tokens = client.TokenSource(ctx)
	default:
		err = errors.New("set spark.hadoop.fs.azure.account.key, sas.fixed.token or account.oauth2.client.*; managed identities and custom providers are not supported")
	}
	return c, err
}

func (c *container) address() string { return c.root }

func (c *container) authorize(r *http.Request, body []byte) error {
	r.Header.Set("x-ms-version", "2021-08-06")
	r.Header.Set("x-ms-date", time.Now().UTC().Format(http.TimeFormat))
	switch {
	case c.bearer.tokens != nil:
		return c.bearer.authorize(r)
	case c.signature != "":
		r.URL.RawQuery = strings.TrimPrefix(r.URL.RawQuery+"&"+c.signature, "&")
		return nil
	}
	mac := hmac.New(sha256.New, c.key)
	mac.Write([]byte(c.textToSign(r, len(body))))
	r.Header.Set("Authorization", "SharedKey "+c.account+":"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	return nil
}

// textToSign is the request in the form that Shared Key authorization lays down.
func (c *container) textToSign(r *http.Request, length int) string {
	lines := []string{r.Method, "", "", strings.TrimPrefix(strconv.Itoa(length), "0")}
	for _, name := range strings.Fields("Content-MD5 Content-Type Date If-Modified-Since If-Match If-None-Match If-Unmodified-Since Range") {
		lines = append(lines, r.Header.Get(name))
	}
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		if strings.HasPrefix(name, "X-Ms-") {
			lines = append(lines, strings.ToLower(name)+":"+r.Header.Get(name))
		}
	}
	lines = append(lines, "/"+c.account+r.URL.EscapedPath())
	query := r.URL.Query()
	for _, name := range slices.Sorted(maps.Keys(query)) {
		lines = append(lines, name+":"+query.Get(name))
	}
	return strings.Join(lines, "\n")
}

func (c *container) review(answer *response, failure *statusError) *statusError {
	if failure != nil {
		failure.code = cmp.Or(failure.code, answer.header.Get("x-ms-error-code"))
	}
	return failure
}

func blobPath(key string) string { return "/" + escapeKey(key) }

func (c *container) Head(ctx context.Context, key string) (Object, error) {
	answer, err := send(ctx, c, request{method: http.MethodHead, path: blobPath(key)})
	if err != nil {
		return Object{}, err
	}
	return answer.describe(key, answer.header.Get("x-ms-meta-hdi_isfolder") == "true")
}

func (c *container) Read(ctx context.Context, o Object, p []byte, offset int64) error {
	part := &objectPart{into: p, offset: offset, size: o.Size, etag: o.Version}
	header := map[string]string{"x-ms-range": part.byteRange(), "If-Match": o.Version}
	_, err := send(ctx, c, request{method: http.MethodGet, path: blobPath(o.Key), part: part, header: header})
	return err
}

type listedBlob struct {
	Name struct {
		Text    string `xml:",chardata"`
		Encoded bool   `xml:",attr"`
	}
	Size     int64  `xml:"Properties>Content-Length"`
	Modified string `xml:"Properties>Last-Modified"`
	ETag     string `xml:"Properties>Etag"`
	Folder   string `xml:"Metadata>hdi_isfolder"`
}

func (c *container) List(ctx context.Context, q Listing) (objects []Object, next string, err error) {
	query := q.pageQuery("maxresults", "marker")
	maps.Copy(query, url.Values{"restype": {"container"}, "comp": {"list"}, "include": {"metadata"}})
	page, _, err := fetch[struct {
		Blobs      []listedBlob `xml:"Blobs>Blob"`
		Folders    []listedBlob `xml:"Blobs>BlobPrefix"`
		NextMarker string
		XMLName    xml.Name
	}](ctx, c, request{method: http.MethodGet, query: query}, xml.Unmarshal)
	if err := q.checkPage(err, page.XMLName.Local == "EnumerationResults", page.NextMarker); err != nil {
		return nil, "", err
	}
	for i, blob := range slices.Concat(page.Blobs, page.Folders) {
		o := Object{Key: blob.Name.Text, Size: blob.Size, Folder: i >= len(page.Blobs) || blob.Folder == "true"}
		o.Modified, _ = http.ParseTime(blob.Modified)
		if blob.ETag != "" {
			o.Version = `"` + strings.Trim(blob.ETag, `"`) + `"` // A header has it in quotes, and a listing does not.
		}
		if blob.Name.Encoded && err == nil {
			o.Key, err = url.PathUnescape(o.Key)
		}
		objects = append(objects, o)
	}
	return objects, page.NextMarker, err
}

func (c *container) Put(ctx context.Context, key string, data []byte, replacing string) (string, error) {
	header := conditions(replacing)
	header["x-ms-blob-type"] = "BlockBlob"
	return writtenVersion(send(ctx, c, request{method: http.MethodPut, path: blobPath(key), body: data, header: header}))
}

func (c *container) Copy(ctx context.Context, from Object, to string) error {
	source := strings.TrimSuffix(c.root+blobPath(from.Key)+"?"+c.signature, "?")
	for r := (request{method: http.MethodPut, path: blobPath(to), header: map[string]string{"x-ms-copy-source": source}}); ; {
		answer, err := send(ctx, c, r)
		if err != nil {
			return err
		}
		switch status := answer.header.Get("x-ms-copy-status"); status {
		case "success":
			return nil
		case "pending":
			time.Sleep(200 * time.Millisecond)
			r = request{method: http.MethodHead, path: r.path}
		default:
			return fmt.Errorf("the copy ended as %q", status)
		}
	}
}

func (c *container) Remove(ctx context.Context, key, version string) error {
	_, err := send(ctx, c, request{method: http.MethodDelete, path: blobPath(key), header: conditions(version)})
	return err
}

type blockList struct {
	XMLName xml.Name `xml:"BlockList"`
	Latest  []string

	container *container
	path      string
}

func (c *container) StartUpload(_ context.Context, key string) (Upload, error) {
	return &blockList{container: c, path: blobPath(key)}, nil
}

func (u *blockList) Add(ctx context.Context, part []byte, last bool) error {
	id := base64.StdEncoding.EncodeToString([]byte(rand.Text()))
	u.Latest = append(u.Latest, id)
	_, err := send(ctx, u.container, request{method: http.MethodPut, path: u.path, query: url.Values{"comp": {"block"}, "blockid": {id}}, body: part})
	if err != nil || !last {
		return err
	}
	body, err := xml.Marshal(u)
	if err == nil {
		commit := request{method: http.MethodPut, path: u.path, query: url.Values{"comp": {"blocklist"}}, body: body}
		_, err = writtenVersion(send(ctx, u.container, commit))
	}
	return err
}

// Abort leaves the blocks to the service, which drops those that are not committed within a week.
func (*blockList) Abort(context.Context) {}
