package files

import (
	"regexp"
	"slices"
	"strconv"

	"vonk/internal/engine/data/rowhash"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/table"
)

// bucketsOf returns the bucket that Spark puts each row in.
func bucketsOf(a *vector.Arena, keys *vector.Batch, buckets int) []int32 {
	hashes := rowhash.Murmur3(a, keys.Cols, keys.Len)
	for row, h := range hashes {
		hashes[row] = (h%int32(buckets) + int32(buckets)) % int32(buckets)
	}
	return hashes
}

var bucketPattern = regexp.MustCompile(`^.*_(\d+)(?:\..*)?$`)

// bucketOf returns the bucket that a file's name says it holds, or false.
func (t *Table) bucketOf(file *File) (int, bool) {
	match := bucketPattern.FindStringSubmatch(file.Name())
	if match == nil {
		return 0, false
	}
	bucket, _ := strconv.Atoi(match[1]) // The greatest int, if it is too long.
	return bucket, bucket < t.Spec.Buckets
}

// wantedBuckets returns the only buckets that can hold rows which pass the filters, or nil for all.
// Floats are left alone, since equal ones can hash differently.
func (t *Table) wantedBuckets(filters []table.Filter) []int32 {
	if len(t.Spec.BucketBy) != 1 {
		return nil
	}
	col := FieldIndex(t.Stored.Fields, t.Spec.BucketBy[0], t.Spec.Conf)
	for _, f := range filters {
		if col < 0 || (f.Op != table.EqualTo && f.Op != table.In) {
			continue
		}
		if key := t.Stored.Fields[col]; slices.Equal(f.Path, []string{key.Name}) && f.Type.Equal(key.Type) && !key.Type.IsFloating() {
			return bucketsOf(nil, &vector.Batch{Len: len(f.Values), Cols: []*vector.Vector{vector.FromValues(key.Type, f.Values...)}}, t.Spec.Buckets)
		}
	}
	return nil
}

// mayHold reports whether a file is of one of the wanted buckets, or does not say.
func (t *Table) mayHold(file *File, wanted []int32) bool {
	if wanted == nil {
		return true
	}
	bucket, known := t.bucketOf(file)
	return !known || slices.Contains(wanted, int32(bucket))
}
