package hash

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash/crc32"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
)

func checksum(s string) (int64, error) { return int64(crc32.ChecksumIEEE(function.BytesOf(s))), nil }

func appendMD5(dst []byte, s string) ([]byte, error) {
	sum := md5.Sum(function.BytesOf(s))
	return hex.AppendEncode(dst, sum[:]), nil
}

func appendSHA1(dst []byte, s string) ([]byte, error) {
	sum := sha1.Sum(function.BytesOf(s))
	return hex.AppendEncode(dst, sum[:]), nil
}

func appendSHA2(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
	switch data := function.BytesOf(args[0].Str(row)); args[1].Int(row) {
	case 224:
		sum := sha256.Sum224(data)
		return hex.AppendEncode(dst, sum[:]), nil
	case 0, 256:
		sum := sha256.Sum256(data)
		return hex.AppendEncode(dst, sum[:]), nil
	case 384:
		sum := sha512.Sum384(data)
		return hex.AppendEncode(dst, sum[:]), nil
	case 512:
		sum := sha512.Sum512(data)
		return hex.AppendEncode(dst, sum[:]), nil
	}
	return nil, function.ErrNull
}
