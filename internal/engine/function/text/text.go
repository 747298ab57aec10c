// Package text has the functions of strings and binaries, except those of regular expressions.
//
// A string is UTF-8 that need not be valid, and positions count characters. A result that is a part
// of its argument, as for substring and trim, shares the argument's bytes.
package text

import (
	"strings"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

// Defs defines the package's functions.
func Defs() []function.Def {
	const total = function.Total
	const nullable = function.Nullable
	str := types.String
	bin := types.Binary
	one := function.Exactly(1)
	two := function.Exactly(2)
	return []function.Def{
		function.Signature("ascii", types.Int, measure(firstCodePoint), total, str),
		{Name: "base64", Args: function.Exactly(1), Bind: bindBase64},
		{Name: "bit_length", Args: one, Bind: bindByteLength(8)},
		{Name: "btrim", Args: function.Between(1, 2), Bind: both.bindTrim},
		function.Signature("char chr", str, function.Appender(appendChar), total, types.Long),
		{Name: "collate", Args: two, Bind: bindCollate},
		{Name: "collation", Args: one, Bind: bindCollation},
		{Name: "concat", Aliases: []string{"||"}, Args: function.AtLeast(0), Op: kernel.OpConcat, Bind: bindConcat},
		{Name: "concat_ws", Args: function.AtLeast(1), Bind: bindConcatWith},
		{Name: "contains", Args: two, Op: kernel.OpContains, Bind: partTest{has: strings.Contains, anyBefore: true, anyAfter: true}.bind},
		{Name: "decode", Args: function.AtLeast(2), Bind: bindDecode},
		{Name: "elt", Args: function.AtLeast(2), Bind: bindElt},
		{Name: "encode", Args: two, Bind: bindEncode},
		{Name: "endswith", Args: two, Op: kernel.OpEndsWith, Bind: partTest{has: strings.HasSuffix, anyBefore: true}.bind},
		function.Signature("find_in_set", types.Int, function.Binary(findInSet), total, str, str),
		function.Signature("initcap", str, initcap, total, str),
		function.Signature("instr", types.Int, function.Binary(instr), total, str, str),
		function.Signature("is_valid_utf8", types.Boolean, function.Unary(isValid), total|nullable, str),
		{Name: "left", Args: two, Bind: bindLeft},
		{Name: "length", Aliases: []string{"len", "char_length", "character_length"}, Args: one, Bind: bindLength},
		{Name: "levenshtein", Args: function.Between(2, 3), Bind: bindLevenshtein},
		{Name: "locate", Aliases: []string{"position"}, Args: function.Between(2, 3), Bind: bindLocate},
		function.Signature("lower lcase", str, lower, total, str),
		{Name: "lpad", Args: function.Between(2, 3), Bind: bindPad(leading)},
		{Name: "ltrim", Args: function.Between(1, 2), Bind: bindSQLTrim(leading, "LEADING")},
		function.Signature("luhn_check", types.Boolean, function.Unary(luhnCheck), total|nullable, str),
		function.Signature("make_valid_utf8", str, function.Appender(AppendValid), total|nullable, str),
		{Name: "mask", Args: function.Between(1, 5), Params: []string{"str", "upperChar", "lowerChar", "digitChar", "otherChar"},
			Bind: bindMask},
		{Name: "octet_length", Args: one, Bind: bindByteLength(1)},
		{Name: "overlay", Args: function.Between(3, 4), Bind: bindOverlay},
		function.Signature("quote", str, function.Appender(appendQuoted), total|nullable, str),
		function.Signature("repeat", str, function.RowAppender(repeat), 0, str, types.Int),
		{Name: "replace", Args: function.Between(2, 3), Bind: bindReplace},
		{Name: "reverse", Args: one, Bind: bindReverse},
		function.Signature("right", str, right, total|nullable, str, types.Int),
		{Name: "rpad", Args: function.Between(2, 3), Bind: bindPad(trailing)},
		{Name: "rtrim", Args: function.Between(1, 2), Bind: bindSQLTrim(trailing, "TRAILING")},
		{Name: "sentences", Args: function.Between(1, 3), Bind: bindSentences},
		{Name: "soundex", Args: function.Exactly(1), Bind: bindSoundex},
		function.Signature("space", str, function.Appender(appendSpaces), 0, types.Int),
		{Name: "split_part", Args: function.Exactly(3), Bind: bindSplitPart},
		{Name: "read_side_padding", Args: function.AtLeast(2), Hidden: true, Bind: bindPadChars},
		{Name: "startswith", Args: two, Op: kernel.OpStartsWith, Bind: partTest{has: strings.HasPrefix, anyAfter: true}.bind},
		{Name: "substring", Aliases: []string{"substr"}, Args: function.Between(2, 3), Bind: bindSubstring},
		function.Signature("substring_index", str, substringIndex, total, str, str, types.Int),
		{Name: "to_binary", Args: function.Between(1, 2), Bind: bindToBinary},
		{Name: "translate", Args: function.Exactly(3), Bind: bindTranslate},
		{Name: "trim", Args: function.Between(1, 2), Bind: bindSQLTrim(both, "BOTH")},
		{Name: "try_to_binary", Args: function.Between(1, 2), Try: true, Bind: bindToBinary},
		function.Signature("try_validate_utf8", str, validate(function.ErrNull), total|nullable, str),
		function.Signature("unbase64", bin, function.Appender(appendUnbase64), 0, str),
		function.Signature("upper ucase", str, upper, total, str),
		function.Signature("validate_utf8", str, validate(errInvalidUTF8), nullable, str),
	}
}

// LikeDefs defines LIKE and its variants.
func LikeDefs() []function.Def {
	return []function.Def{
		{Name: "ilike", Args: function.Between(2, 3), Bind: bindILike},
		{Name: "like", Args: function.Between(2, 3), Op: kernel.OpLike, Bind: bindLike},
	}
}

// measure adapts a function that is safe for any string, so that its loop need not look for NULLs.
func measure(f func(string) int) function.Body {
	return func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		in := args[0].Flat(ctx.Arena)
		out, values := vector.Make[int32](ctx.Arena, result, n)
		for row, span := range vector.Values[vector.Span](in) {
			values[row] = int32(f(span.In(in.Heap)))
		}
		out.Nulls = in.Nulls
		return out, nil
	}
}

// expectText leaves the first argument a binary or makes it a string, and then expects the rest.
func expectText(c *function.Call, rest ...*types.Type) (*types.Type, error) {
	t := types.String
	if c.Type(0).Kind == types.KindBinary {
		t = types.Binary
	}
	return t, c.Expect(append([]*types.Type{t}, rest...)...)
}

// commonText returns binary if all the arguments are, and otherwise string.
func commonText(args ...plan.Expr) *types.Type {
	for _, arg := range args {
		if arg.DataType().Kind != types.KindBinary {
			return types.String
		}
	}
	if len(args) == 0 {
		return types.String
	}
	return types.Binary
}

// constant returns the value of a string vector that is one value, and not NULL.
func constant(v *vector.Vector) (string, bool) {
	if !v.IsConst() || v.IsNull(0) {
		return "", false
	}
	return v.Str(0), true
}
