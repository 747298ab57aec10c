package object

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	azureAPIVersion = "2021-08-06"
	// copyPollInterval is short because a copy within one account is usually done when it is first asked about.
	copyPollInterval = 200 * time.Millisecond
)

// azureHost matches the Blob service of an account in Azure's public, Chinese and US government clouds.
var azureHost = regexp.MustCompile(`\.blob\.(core\.(windows\.net|chinacloudapi\.cn|usgovcloudapi\.net)|storage\.azure\.net)$`)

// container uses the Blob API of Azure Storage, which accounts with a hierarchical namespace have too. There a folder is an empty
// blob with a mark in its metadata. A version is a blob's ETag.
type container struct {
	root       string
	isInAzure  bool // and not in an emulator or behind a gateway
	credential azureCredential
}

func openAzure(ctx context.Context, authority string, s settings) (remoteBucket, error) {
	name, host, ok := strings.Cut(authority, "@")
	if !ok {
		return nil, errors.New("the path must be like abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/folder")
	}
	setting := s.forAzure(host)
	endpoint := withScheme(cmp.Or(setting("endpoint"), strings.Replace(host, ".dfs.", ".blob.", 1)), "https")
	c := &container{root: endpoint + "/" + url.PathEscape(name), isInAzure: azureHost.MatchString(hostOf(endpoint))}

	account, _, _ := strings.Cut(host, ".")
	isTrusted := c.isInAzure || setting("endpoint") != ""
	var err error
	c.credential, err = chooseAzureCredential(ctx, account, isTrusted, setting)
	return c, err
}

func (c *container) address() string { return c.root }

func (c *container) guaranteesConditions() bool { return c.isInAzure }

func (c *container) authorize(r *http.Request) error {
	r.Header.Set("x-ms-version", azureAPIVersion)
	r.Header.Set("x-ms-date", time.Now().UTC().Format(http.TimeFormat))
	return c.credential.authorize(r)
}

func blobPath(key string) string { return "/" + escapeKey(key) }

func (c *container) Head(ctx context.Context, key string) (Object, error) {
	reply, err := send(ctx, c, request{method: http.MethodHead, path: blobPath(key)})
	if err != nil {
		return Object{}, err
	}
	return reply.describe(key, reply.header.Get("x-ms-meta-hdi_isfolder") == "true")
}

func (c *container) Read(ctx context.Context, o Object, p []byte, offset int64) error {
	part := &objectPart{into: p, offset: offset, objectSize: o.Size, etag: o.Version}
	header := map[string]string{"x-ms-range": part.byteRange(), "If-Match": o.Version}
	_, err := send(ctx, c, request{method: http.MethodGet, path: blobPath(o.Key), part: part, header: header})
	return err
}

type blobPage struct {
	XMLName    xml.Name
	Blobs      []listedBlob `xml:"Blobs>Blob"`
	Prefixes   []listedBlob `xml:"Blobs>BlobPrefix"`
	NextMarker string
}

type listedBlob struct {
	Name struct {
		Text    string `xml:",chardata"`
		Encoded bool   `xml:",attr"`
	}
	Size     int64  `xml:"Properties>Content-Length"`
	Modified string `xml:"Properties>Last-Modified"`
	ETag     string `xml:"Properties>Etag"`
	IsFolder string `xml:"Metadata>hdi_isfolder"`
}

func (blob listedBlob) object(isPrefix bool) (o Object, err error) {
	o = Object{Key: blob.Name.Text, Size: blob.Size, Folder: isPrefix || blob.IsFolder == "true"}
	o.Modified, _ = http.ParseTime(blob.Modified)
	if blob.ETag != "" {
		o.Version = `"` + bareETag(blob.ETag) + `"` // A header has it in quotes, and a listing does not.
	}
	if blob.Name.Encoded {
		o.Key, err = url.PathUnescape(o.Key)
	}
	return o, err
}

func (c *container) List(ctx context.Context, q Listing) (objects []Object, next string, err error) {
	query := q.pageQuery("maxresults", "marker")
	query.Set("restype", "container")
	query.Set("comp", "list")
	query.Set("include", "metadata")
	page, _, err := fetch[blobPage](ctx, c, request{method: http.MethodGet, query: query}, xml.Unmarshal)
	if err != nil {
		return nil, "", q.listingError(err)
	}

	for i, blob := range slices.Concat(page.Blobs, page.Prefixes) {
		o, err := blob.object(i >= len(page.Blobs))
		if err != nil {
			return nil, "", err
		}
		objects = append(objects, o)
	}
	return objects, page.NextMarker, q.checkPage(page.XMLName.Local == "EnumerationResults", page.NextMarker)
}

func (c *container) Put(ctx context.Context, key string, data []byte, replacing string) (string, error) {
	header := conditionHeaders(replacing)
	header["x-ms-blob-type"] = "BlockBlob"
	return c.write(ctx, request{method: http.MethodPut, path: blobPath(key), body: data, header: header})
}

// write sends a request that makes a blob appear, and returns its version.
func (c *container) write(ctx context.Context, r request) (string, error) {
	reply, err := send(ctx, c, r)
	if err != nil {
		return "", err
	}
	return reply.writtenVersion()
}

func (c *container) Copy(ctx context.Context, from Object, to string) error {
	source := c.root + blobPath(from.Key)
	if token, ok := c.credential.(sasToken); ok {
		source += "?" + string(token)
	}

	r := request{method: http.MethodPut, path: blobPath(to), header: map[string]string{"x-ms-copy-source": source}}
	for {
		reply, err := send(ctx, c, r)
		if err != nil {
			return err
		}
		switch status := reply.header.Get("x-ms-copy-status"); status {
		case "success":
			return nil
		case "pending":
			time.Sleep(copyPollInterval)
			r = request{method: http.MethodHead, path: r.path}
		default:
			return fmt.Errorf("the copy ended with the status %q", status)
		}
	}
}

func (c *container) Remove(ctx context.Context, key, version string) error {
	_, err := send(ctx, c, request{method: http.MethodDelete, path: blobPath(key), header: conditionHeaders(version)})
	return err
}

// blockUpload stages blocks, and then commits the list of them.
type blockUpload struct {
	container *container
	path      string
	blockIDs  []string
}

type blockList struct {
	XMLName xml.Name `xml:"BlockList"`
	Latest  []string
}

func (c *container) StartUpload(_ context.Context, key string) (Upload, error) {
	return &blockUpload{container: c, path: blobPath(key)}, nil
}

func (u *blockUpload) Add(ctx context.Context, part []byte, last bool) error {
	id := base64.StdEncoding.EncodeToString([]byte(rand.Text()))
	u.blockIDs = append(u.blockIDs, id)
	stage := request{method: http.MethodPut, path: u.path, query: url.Values{"comp": {"block"}, "blockid": {id}}, body: part}
	if _, err := send(ctx, u.container, stage); err != nil || !last {
		return err
	}

	list, err := xml.Marshal(blockList{Latest: u.blockIDs})
	if err != nil {
		return err
	}
	_, err = u.container.write(ctx, request{method: http.MethodPut, path: u.path, query: url.Values{"comp": {"blocklist"}}, body: list})
	return err
}

// Abort leaves the blocks to the service, which drops those that are not committed within a week.
func (*blockUpload) Abort(context.Context) {}
