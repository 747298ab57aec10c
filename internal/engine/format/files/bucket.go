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
	bucket, _ := strconv.Atoi(match[1]) // A number that is too long gives the greatest int.
	return bucket, bucket < t.buckets
}

// wantedBuckets returns the only buckets that can hold rows which pass the filters, or nil for all.
func (t *Table) wantedBuckets(filters []table.Filter) []int32 {
	if len(t.bucketBy) != 1 {
		return nil
	}
	col := FieldIndex(t.Stored.Fields, t.bucketBy[0], t.Ref.Conf)
	if col < 0 || t.Stored.Fields[col].Type.IsFloating() { // Equal floats can have different hashes.
		return nil
	}
	key := t.Stored.Fields[col]
	for _, f := range filters {
		listsValues := f.Op == table.EqualTo || f.Op == table.In
		if listsValues && slices.Equal(f.Path, []string{key.Name}) && f.Type.Equal(key.Type) {
			values := vector.FromValues(key.Type, f.Values...)
			return bucketsOf(nil, &vector.Batch{Len: values.Len, Cols: []*vector.Vector{values}}, t.buckets)
		}
	}
	return nil
}

// mayBeInBuckets is false if a file's name shows that it belongs to none of the wanted buckets.
func (t *Table) mayBeInBuckets(file *File, wanted []int32) bool {
	if wanted == nil {
		return true
	}
	bucket, known := t.bucketOf(file)
	return !known || slices.Contains(wanted, int32(bucket))
}
