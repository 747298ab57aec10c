//go:build !amd64

package parquet

func unpackGroups(dst []int32, src []byte, width int) (n int, greatest uint32) {
	return unpackGroupsPortable(dst, src, width)
}

func decodeSnappy(dst, src []byte) bool { return decodeSnappyPortable(dst, src) }
