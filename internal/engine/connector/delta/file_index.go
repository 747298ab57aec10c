package delta

import (
	"context"
	"fmt"
	"time"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/table"
	"vonk/internal/storage"
)

// fileIndex has the live files of a snapshot, and skips files by the statistics in the log.
type fileIndex struct {
	snapshot   *snapshot
	files      []*files.File
	actions    map[*files.File]*dataFile // the action that added each
	partitions *vector.Batch             // as in files.Table
}

func (s *snapshot) newFileIndex(ctx context.Context, keys []types.Field) (_ *fileIndex, err error) {
	index := &fileIndex{
		snapshot:   s,
		actions:    make(map[*files.File]*dataFile, len(s.live)),
		partitions: vector.NewBatch(nil, types.Struct(keys...).Children(), 0),
	}
	keyNames := s.keyNames()
	rowOf := map[string]int{}
	for _, added := range oldestFirst(s.live) {
		file := &files.File{Entry: storage.Entry{Size: added.Size, Modified: time.UnixMilli(orZero(added.Modified))}}
		if file.Store, file.Path, err = s.locate(ctx, s.root, added.Path); err != nil {
			return nil, err
		}
		if err := s.checkLive(added); err != nil {
			return nil, err
		}
		values, err := s.partitionOf(added, keyNames)
		if err != nil {
			return nil, err
		}

		key := partitionKey(values)
		row, known := rowOf[key]
		if !known {
			row = len(rowOf)
			rowOf[key] = row
			for col, value := range values {
				index.partitions.Cols[col].AppendValue(value)
			}
		}
		file.Partition = row
		index.files = append(index.files, file)
		index.actions[file] = added
	}
	index.partitions.Len = len(rowOf)
	return index, nil
}

func (index *fileIndex) All() []*files.File { return index.files }

func (index *fileIndex) Matching(_ context.Context, filters []table.Filter, isCandidate func(*files.File) bool) (matching []*files.File) {
	for _, file := range index.files {
		if file.Size > 0 && isCandidate(file) && index.snapshot.mayMatch(index.actions[file], filters) {
			matching = append(matching, file)
		}
	}
	return matching
}

func partitionKey(values []any) string { return fmt.Sprintf("%#v", values) }
