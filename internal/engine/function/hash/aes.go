package hash

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// aesModes has the padding of each mode, and the size of the vector that comes before the ciphertext.
var aesModes = map[string]struct {
	padding string
	ivSize  int
}{"ECB": {"PKCS", 0}, "CBC": {"PKCS", aes.BlockSize}, "GCM": {"NONE", 12}}

// aesDirection is aes_encrypt or aes_decrypt.
type aesDirection struct{ encrypt bool }

func (d aesDirection) bind(c *function.Call) (plan.Expr, error) {
	empty := function.TextLiteral("")
	defaults := []*plan.Literal{function.TextLiteral("GCM"), function.TextLiteral("DEFAULT"), empty}
	if d.encrypt {
		defaults = append(defaults, empty)
	}
	c.Defaults(2, defaults...)
	if err := c.Expect(types.Binary, types.Binary, types.String, types.String, types.Binary); err != nil {
		return nil, err
	}

	call := c.Stateful(types.Binary, func() function.Body {
		keys := function.Memo(newKey)
		return function.RowAppender(func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
			key, err := keys(args[1].Str(row))
			if err != nil {
				return nil, err
			}
			s := scheme{aesKey: key, mode: strings.ToUpper(args[2].Str(row)), aad: function.BytesOf(args[len(args)-1].Str(row))}
			if err := s.check(strings.ToUpper(args[3].Str(row))); err != nil {
				return nil, err
			}
			if d.encrypt {
				return s.seal(dst, function.BytesOf(args[0].Str(row)), function.BytesOf(args[4].Str(row)))
			}
			if dst, err = s.open(dst, function.BytesOf(args[0].Str(row))); err != nil {
				err = sparkerr.Runtime.New("INVALID_PARAMETER_VALUE.AES_CRYPTO_ERROR",
					"The value cannot be decrypted with this key and mode: %w. Use `try_aes_decrypt` to get NULL instead.", err)
			}
			return dst, err
		})
	}, function.Nullable)
	if c.Def().Try {
		return function.OrNull(call), nil
	}
	return call, nil
}

type aesKey struct {
	block cipher.Block
	gcm   cipher.AEAD
}

func newKey(key string) (k aesKey, err error) {
	if k.block, err = aes.NewCipher([]byte(key)); err != nil {
		return k, sparkerr.Runtime.New("INVALID_PARAMETER_VALUE.AES_KEY_LENGTH",
			"An AES key must have 16, 24 or 32 bytes, but it has %d.", len(key))
	}
	k.gcm, err = cipher.NewGCM(k.block)
	return k, err
}

type scheme struct {
	aesKey
	mode string
	aad  []byte
}

func (s scheme) check(padding string) error {
	switch mode, ok := aesModes[s.mode]; {
	case !ok || (padding != "DEFAULT" && padding != mode.padding):
		return sparkerr.Runtime.New("UNSUPPORTED_FEATURE.AES_MODE",
			"The AES mode %q with padding %q is not supported. Use GCM with NONE, or CBC or ECB with PKCS.", s.mode, padding)
	case len(s.aad) > 0 && s.mode != "GCM":
		return sparkerr.Runtime.New("UNSUPPORTED_FEATURE.AES_MODE_AAD", "AES in %s mode cannot authenticate additional data.", s.mode)
	}
	return nil
}

func (s scheme) seal(dst, plain, iv []byte) ([]byte, error) {
	switch size := aesModes[s.mode].ivSize; {
	case len(iv) == 0:
		iv = make([]byte, size)
		_, _ = rand.Read(iv) // it never fails
	case size == 0:
		return nil, sparkerr.Runtime.New("UNSUPPORTED_FEATURE.AES_MODE_IV",
			"AES in %s mode does not take an initialization vector.", s.mode)
	case len(iv) != size:
		return nil, sparkerr.Runtime.New("INVALID_PARAMETER_VALUE.AES_IV_LENGTH",
			"The initialization vector of %s must have %d bytes, but it has %d.", s.mode, size, len(iv))
	}

	dst = append(dst, iv...)
	if s.mode == "GCM" {
		return s.gcm.Seal(dst, iv, plain, s.aad), nil
	}
	start := len(dst)
	pad := aes.BlockSize - len(plain)%aes.BlockSize
	dst = append(append(dst, plain...), bytes.Repeat([]byte{byte(pad)}, pad)...)
	if s.mode == "CBC" {
		cipher.NewCBCEncrypter(s.block, iv).CryptBlocks(dst[start:], dst[start:])
	} else {
		eachBlock(dst[start:], s.block.Encrypt)
	}
	return dst, nil
}

func (s scheme) open(dst, sealed []byte) ([]byte, error) {
	size := aesModes[s.mode].ivSize
	if len(sealed) < size || (s.mode != "GCM" && len(sealed)%aes.BlockSize != 0) {
		return nil, errors.New("its length is wrong")
	}
	iv := sealed[:size]
	sealed = sealed[size:]
	start := len(dst)
	switch {
	case s.mode == "GCM":
		return s.gcm.Open(dst, iv, sealed, s.aad)
	case len(sealed) == 0:
		return dst, nil
	}

	dst = append(dst, sealed...)
	if s.mode == "CBC" {
		cipher.NewCBCDecrypter(s.block, iv).CryptBlocks(dst[start:], dst[start:])
	} else {
		eachBlock(dst[start:], s.block.Decrypt)
	}
	last := dst[len(dst)-1:]
	if pad := int(last[0]); pad >= 1 && pad <= aes.BlockSize && bytes.Count(dst[len(dst)-pad:], last) == pad {
		return dst[:len(dst)-pad], nil
	}
	return nil, errors.New("its padding is wrong")
}

func eachBlock(data []byte, f func(dst, src []byte)) {
	for ; len(data) > 0; data = data[aes.BlockSize:] {
		f(data, data)
	}
}
