package delta

import (
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"vonk/internal/engine/format/files"
)

// action is a line of a commit or a row of a checkpoint. One field is set.
type action struct {
	CommitInfo *commitInfo `json:"commitInfo,omitempty"`
	Protocol   *protocol   `json:"protocol,omitempty"`
	Metadata   *metadata   `json:"metaData,omitempty"`
	Txn        *txn        `json:"txn,omitempty"`
	Add        *dataFile   `json:"add,omitempty"`
	Remove     *dataFile   `json:"remove,omitempty"`
	Domain     *domain     `json:"domainMetadata,omitempty"`
	Sidecar    *dataFile   `json:"sidecar,omitempty"`
	Change     *struct{}   `json:"cdc,omitempty"` // a file of the change data feed
}

// commitInfo may hold anything, so the fields that only people read take any JSON.
type commitInfo struct {
	InCommitTimestamp   int64 `json:"inCommitTimestamp,omitempty"`
	Timestamp           any   `json:"timestamp"`
	Operation           any   `json:"operation"`
	OperationParameters any   `json:"operationParameters"`
	OperationMetrics    any   `json:"operationMetrics"`
	ReadVersion         any   `json:"readVersion,omitempty"`
	IsBlindAppend       any   `json:"isBlindAppend"`
	UserMetadata        any   `json:"userMetadata,omitempty"`
	Tags                any   `json:"tags,omitempty"`
	EngineInfo          any   `json:"engineInfo"`
	TxnID               any   `json:"txnId"`
}

// infoOf returns a commit's commitInfo, which is empty if it has none.
func infoOf(commit []action) commitInfo {
	for _, a := range commit {
		if a.CommitInfo != nil {
			return *a.CommitInfo
		}
	}
	return commitInfo{}
}

// member returns a member of a value that was decoded from JSON, or nil.
func member(object any, name string) any {
	members, _ := object.(map[string]any)
	return members[name]
}

type protocol struct {
	Reader         int32    `json:"minReaderVersion"`
	Writer         int32    `json:"minWriterVersion"`
	ReaderFeatures []string `json:"readerFeatures,omitzero"`
	WriterFeatures []string `json:"writerFeatures,omitzero"`
}

type metadata struct {
	ID          string `json:"id"`
	Name        string `json:"name,omitempty"`
	Description string `json:"description,omitempty"`
	Format      struct {
		Provider string            `json:"provider"`
		Options  map[string]string `json:"options"`
	} `json:"format"`
	Schema        string            `json:"schemaString"`
	PartitionBy   []string          `json:"partitionColumns"`
	Configuration map[string]string `json:"configuration"`
	Created       int64             `json:"createdTime,omitempty"`
}

// txn records the last version that an application has written, so that it can safely repeat a write.
type txn struct {
	App     string `json:"appId"`
	Version int64  `json:"version"`
	Updated int64  `json:"lastUpdated,omitempty"`
}

type domain struct {
	Name          string `json:"domain"`
	Configuration string `json:"configuration"`
	Removed       bool   `json:"removed"`
}

// dataFile is a file that is added or removed.
type dataFile struct {
	Path       string             `json:"path"` // a URI, usually relative to the table
	Partition  map[string]*string `json:"partitionValues"`
	Size       int64              `json:"size"`
	Modified   *int64             `json:"modificationTime,omitempty"`
	Deleted    *int64             `json:"deletionTimestamp,omitempty"`
	Extended   bool               `json:"extendedFileMetadata,omitempty"`
	DataChange bool               `json:"dataChange"`
	Stats      string             `json:"stats,omitempty"`
	Tags       map[string]*string `json:"tags,omitempty"`
	Deletions  *deletionVector    `json:"deletionVector,omitempty"`
	Clustering string             `json:"clusteringProvider,omitempty"`
}

// escapePath formats a file's path within the table as a relative URI.
func escapePath(path string) string {
	var uri strings.Builder
	for _, r := range files.EscapeURI(path) {
		// A colon in the first part would make it a scheme. Java's URIs take any non-ASCII character but spaces and controls.
		if r == ':' || unicode.In(r, unicode.Z, unicode.Cc) {
			uri.WriteString(url.QueryEscape(string(r)))
		} else {
			uri.WriteRune(r)
		}
	}
	return uri.String()
}

// unescaped returns the file's path, which writers escape in more than one way.
func (f *dataFile) unescaped() string { return unescape(f.Path) }

func unescape(uri string) string {
	if path, err := url.PathUnescape(uri); err == nil {
		return path
	}
	return uri
}

// key is the identity of a file in the log: the same path with other deleted rows is another file.
func (f *dataFile) key() string {
	if v := f.Deletions; v != nil {
		return fmt.Sprintf("%s\x00%s%s@%d", f.unescaped(), v.Storage, v.Place, v.offset())
	}
	return f.unescaped()
}
