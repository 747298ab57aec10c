// Package url has the functions of URLs, which follow java.net.URI and the encoding of HTML forms.
package url

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/function/text"
	javaregex "vonk/internal/engine/java/regex"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// Defs defines the package's functions.
func Defs() []function.Def {
	const total, nullable = function.Total, function.Nullable
	return []function.Def{
		{Name: "parse_url", Args: function.Between(2, 3), Bind: bindParse},
		{Name: "try_parse_url", Args: function.Between(2, 3), Try: true, Bind: bindParse},
		function.Signature("try_url_decode", types.String, decoder(false), total|nullable, types.String),
		function.Signature("url_decode", types.String, decoder(true), nullable, types.String),
		function.Signature("url_encode", types.String, function.Appender(appendEncoded), total|nullable, types.String),
	}
}

func bindParse(c *function.Call) (plan.Expr, error) {
	if err := c.ExpectExactly(types.String); err != nil {
		return nil, err
	}
	strict := c.ANSI() && !c.Def().Try
	return c.Stateful(types.String, func() function.Body {
		var task *kernel.Context
		// Spark puts the key into a regular expression as it is.
		matcher := function.Memo(func(key string) (*javaregex.Matcher, error) {
			re, err := javaregex.Compile("(&|^)" + key + "=([^&]*)")
			if err != nil {
				return nil, sparkerr.IllegalArgument.New("INVALID_PARAMETER_VALUE.PATTERN",
					"The key %q of `parse_url` is not a valid regular expression: %w.", key, err)
			}
			return re.Matcher(task), nil
		})
		return func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
			task = ctx
			return function.FillParts(ctx, result, args, n, func(s string, row int) (string, error) {
				name := args[1].Str(row)
				if len(args) == 3 && name != "QUERY" {
					return "", function.ErrNull
				}
				u, ok := parse(s)
				if !ok && strict {
					return "", sparkerr.IllegalArgument.New("INVALID_URL",
						"%q is not a valid URL. Use `try_parse_url` to get NULL instead.", s)
				}
				part := u.part(name)
				switch {
				case !ok || !part.present:
					return "", function.ErrNull
				case len(args) == 2:
					return part.text, nil
				}
				return parameter(part.text, args[2].Str(row), matcher)
			})
		}
	}, function.Nullable), nil
}

var plainKey = charsOf(alphanumeric + "_-")

func parameter(query, key string, matcher func(string) (*javaregex.Matcher, error)) (string, error) {
	if plainKey.covers(key) {
		for pair := range strings.SplitSeq(query, "&") {
			if name, value, ok := strings.Cut(pair, "="); ok && name == key {
				return value, nil
			}
		}
		return "", function.ErrNull
	}

	m, err := matcher(key)
	if err != nil {
		return "", err
	}
	m.Reset(query)
	if m.Find() {
		return m.Group(2), nil
	}
	if m.Err() != nil {
		return "", m.Err()
	}
	return "", function.ErrNull
}

var unescaped = charsOf(alphanumeric + ".-*_")

func appendEncoded(dst []byte, s string) ([]byte, error) {
	const hex = "0123456789ABCDEF"
	for _, b := range []byte(strings.ToValidUTF8(s, "\ufffd")) {
		switch {
		case unescaped[b]:
			dst = append(dst, b)
		case b == ' ':
			dst = append(dst, '+')
		default:
			dst = append(dst, '%', hex[b>>4], hex[b&15])
		}
	}
	return dst, nil
}

func decoder(strict bool) function.Body {
	return function.Appender(func(dst []byte, s string) ([]byte, error) {
		start := len(dst)
		for i := 0; i < len(s); i++ {
			switch s[i] {
			case '+':
				dst = append(dst, ' ')
			case '%':
				b, err := strconv.ParseInt(s[i+1:min(i+3, len(s))], 16, 16)
				isMalformed := err != nil || b < 0 || i+3 > len(s)
				if isMalformed && strict {
					return nil, sparkerr.IllegalArgument.New("CANNOT_DECODE_URL",
						"%q has a %% without two hexadecimal digits after it. Use `try_url_decode` to get NULL instead.", s)
				}
				if isMalformed {
					return nil, function.ErrNull
				}
				dst = append(dst, byte(b))
				i += 2
			default:
				dst = append(dst, s[i])
			}
		}
		if !utf8.Valid(dst[start:]) {
			return text.AppendValid(dst[:start], string(dst[start:]))
		}
		return dst, nil
	})
}
