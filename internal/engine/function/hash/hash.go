// Package hash holds Spark's hashes of rows, and the digests and ciphers of binary values.
package hash

import (
	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/rowhash"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

var hashMaps = conf.Declare("spark.sql.legacy.allowHashOnMapType", "false", conf.Bool,
	"hash and xxhash64 take maps, whose hash depends on the order of their entries.")

// Defs defines the package's functions.
func Defs() []function.Def {
	return []function.Def{
		function.Signature("crc32", types.Long, function.Unary(checksum), function.Total, types.Binary),
		function.Signature("md5", types.String, function.Appender(appendMD5), function.Total, types.Binary),
		function.Signature("sha1 sha", types.String, function.Appender(appendSHA1), function.Total, types.Binary),
		function.Signature("sha2", types.String, function.RowAppender(appendSHA2), function.Total|function.Nullable,
			types.Binary, types.Int),
		{Name: "hash", Args: function.AtLeast(1), Bind: ofRows(types.Int, rowhash.Murmur3)},
		{Name: "xxhash64", Args: function.AtLeast(1), Bind: ofRows(types.Long, rowhash.XXHash64)},
	}
}

// AESDefs defines the functions that encrypt and decrypt.
func AESDefs() []function.Def {
	return []function.Def{
		{Name: "aes_decrypt", Args: function.Between(2, 5), Bind: aesDirection{}.bind},
		{Name: "aes_encrypt", Args: function.Between(2, 6), Bind: aesDirection{encrypt: true}.bind},
		{Name: "try_aes_decrypt", Args: function.Between(2, 5), Try: true, Bind: aesDirection{}.bind},
	}
}

func ofRows[H int32 | int64](result *types.Type, hash func(*vector.Arena, []*vector.Vector, int) []H) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		for arg := range c.Args {
			if c.Type(arg).Contains(types.KindMap) && !hashMaps.In(c.Conf) {
				return nil, c.Mismatch("HASH_MAP_TYPE", "equal maps may hash differently; set %s to hash them anyway", hashMaps.Key)
			}
			if c.Type(arg).Contains(types.KindVariant) {
				return nil, c.Mismatch("HASH_VARIANT_TYPE", "a VARIANT cannot be hashed")
			}
		}
		return c.Scalar(result, func(ctx *kernel.Context, _ *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
			return vector.Of(result, hash(ctx.Arena, args, n)), nil
		}, function.Total, function.NeverNull), nil
	}
}
