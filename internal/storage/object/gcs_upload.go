package object

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
)

// gcsChunkUnit must divide the size of every chunk of an upload but the last.
const gcsChunkUnit = 256 << 10

// gcsUpload is a resumable upload. The service may store only the beginning of a chunk, and the rest must then be sent again:
//
//	Add        sent           stored    unsent
//	512 KiB    0 to 512       100       100 to 512
//	           100 to 356     356       356 to 512, which is less than a unit and waits
//	the last   356 to the end
type gcsUpload struct {
	bucket  *gcsBucket
	session *url.URL
	stored  int64  // how many bytes the service has
	unsent  []byte // those after them that were too few for a chunk
}

func (b *gcsBucket) StartUpload(ctx context.Context, key string) (Upload, error) {
	reply, err := send(ctx, b, request{
		method: http.MethodPost,
		path:   "/upload" + b.objectsPath(),
		query:  url.Values{"uploadType": {"resumable"}, "name": {key}},
		body:   []byte("{}"),
		header: map[string]string{"Content-Type": "application/json"},
	})
	if err != nil {
		return nil, err
	}
	session, err := url.Parse(reply.header.Get("Location"))
	if err != nil || session.Path == "" {
		return nil, errors.New("the service returned no address for the upload")
	}
	return &gcsUpload{bucket: b, session: session}, nil
}

func (u *gcsUpload) Add(ctx context.Context, part []byte, last bool) error {
	if len(u.unsent) > 0 {
		part = append(u.unsent, part...)
	}
	stalls := 0
	for last || len(part) >= gcsChunkUnit {
		chunk := part
		if !last {
			chunk = part[:len(part)-len(part)%gcsChunkUnit]
		}
		stored, done, err := u.sendChunk(ctx, chunk, last)
		if done || err != nil {
			return err
		}

		progress := stored - u.stored
		if progress == 0 {
			stalls++
		}
		if progress < 0 || progress > int64(len(chunk)) || stalls == attemptsIfFailing {
			return errors.New("the service stored only part of the upload")
		}
		part = part[progress:]
		u.stored = stored
	}
	u.unsent = slices.Clone(part)
	return nil
}

// sendChunk sends the bytes after those that the service has. It returns how many it has then, and whether the object is complete.
func (u *gcsUpload) sendChunk(ctx context.Context, chunk []byte, last bool) (stored int64, done bool, err error) {
	end := u.stored + int64(len(chunk))
	span := "*"
	if len(chunk) > 0 {
		span = fmt.Sprintf("%d-%d", u.stored, end-1)
	}
	total := "*"
	if last {
		total = fmt.Sprint(end)
	}

	reply, err := send(ctx, u.bucket, request{
		method:         http.MethodPut,
		path:           u.session.EscapedPath(),
		query:          u.session.Query(),
		body:           chunk,
		header:         map[string]string{"Content-Range": "bytes " + span + "/" + total},
		acceptedStatus: http.StatusPermanentRedirect, // Google uses it for "incomplete".
	})
	if err != nil {
		return 0, false, err
	}
	if reply.status == http.StatusPermanentRedirect {
		lastStored := int64(-1)
		_, _ = fmt.Sscanf(reply.header.Get("Range"), "bytes=0-%d", &lastStored) // Without the header it has nothing.
		return lastStored + 1, false, nil
	}

	var written gcsObject
	if !last || json.Unmarshal(reply.body, &written) != nil || written.Size != end {
		return 0, false, errUnconfirmed
	}
	return end, true, nil
}

func (u *gcsUpload) Abort(ctx context.Context) {
	_, _ = send(ctx, u.bucket, request{method: http.MethodDelete, path: u.session.EscapedPath(), query: u.session.Query()})
}
