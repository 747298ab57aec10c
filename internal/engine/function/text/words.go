package text

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

// minCancellableLength is the length from which one row of the distance matrix costs far more than a check for cancellation.
const minCancellableLength = 1 << 10

func bindLevenshtein(c *function.Call) (plan.Expr, error) {
	return c.Typed(types.Int, func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		var target []rune
		var costs []int32
		return function.Fill(ctx, result, args, n, func(row int) (int32, error) {
			target = target[:0]
			costs = append(costs[:0], 0)
			for _, r := range args[1].Str(row) {
				target, costs = append(target, r), append(costs, int32(len(costs)))
			}
			for _, r := range args[0].Str(row) {
				if len(target) > minCancellableLength && ctx.Err() != nil {
					return 0, ctx.Err()
				}
				diagonal := costs[0]
				costs[0]++
				for i, other := range target {
					if r != other {
						diagonal++
					}
					diagonal, costs[i+1] = costs[i+1], min(diagonal, costs[i]+1, costs[i+1]+1)
				}
			}
			if distance := costs[len(target)]; len(args) == 2 || int64(distance) <= args[2].Int(row) {
				return distance, nil
			}
			return -1, nil
		})
	}, function.Total, types.String, types.String, types.Int)
}

func bindSoundex(c *function.Call) (plan.Expr, error) {
	if err := c.ExpectStrings(0); err != nil {
		return nil, err
	}
	return c.Typed(types.String, function.Appender(appendSoundex), function.Total, types.String)
}

func appendSoundex(dst []byte, s string) ([]byte, error) {
	// The code of each letter from A to Z. A 0 separates two letters of the same code, and a 7 does not.
	const codes = "01230127022455012623017202"
	if s == "" || s[0]|0x20-'a' >= 26 {
		return append(dst, s...), nil
	}
	end := len(dst) + 4
	dst = append(dst, s[0]&^0x20)
	last := codes[s[0]|0x20-'a']
	for i := 1; i < len(s) && len(dst) < end; i++ {
		code := byte('0')
		if letter := s[i] | 0x20 - 'a'; letter < 26 {
			code = codes[letter]
		}
		if code == '7' {
			continue
		}
		if code != '0' && code != last {
			dst = append(dst, code)
		}
		last = code
	}
	return append(dst, "000"[:end-len(dst)]...), nil
}

func luhnCheck(s string) (bool, error) {
	sum := 0
	for i, b := range slices.Backward([]byte(s)) {
		digit := int(b - '0')
		if digit > 9 {
			return false, nil
		}
		if (len(s)-i)%2 == 0 {
			digit = 2*digit%10 + digit/5
		}
		sum += digit
	}
	return s != "" && sum%10 == 0, nil
}

func bindSentences(c *function.Call) (plan.Expr, error) {
	c.Defaults(1, function.TextLiteral(""), function.TextLiteral(""))
	t := types.Array(types.Array(types.String, false), false)
	return c.Typed(t, function.RowsWithNulls(func(out *vector.Vector, args []*vector.Vector, row int) error {
		if args[0].IsNull(row) {
			return function.ErrNull
		}
		sentences := out.Elements()
		words := sentences.Elements()
		first := sentences.Len
		for s := args[0].Str(row); s != ""; {
			end := sentenceEnd(s)
			firstWord := words.Len
			for word, rest := nextWord(s[:end]); word != ""; word, rest = nextWord(rest) {
				words.AppendString(word)
			}
			sentences.EndList(firstWord)
			s = s[end:]
		}
		out.EndList(first)
		return nil
	}), function.Total|function.Nullable|function.SeesNulls, types.String)
}

// sentenceEnd returns where the first sentence and the space after it end. A full stop ends one
// only before a space and something that is not a small letter or a digit.
func sentenceEnd(s string) int {
	for rest := s; ; {
		at := strings.IndexAny(rest, ".!?。！？")
		if at < 0 {
			return len(s)
		}
		closed := strings.TrimLeft(rest[at:], ".!?。！？\"')]}”’")
		onlyStops := !strings.ContainsAny(rest[at:len(rest)-len(closed)], "!?。！？")
		rest = strings.TrimLeftFunc(closed, unicode.IsSpace)
		next, _ := utf8.DecodeRuneInString(rest)
		spaces := len(closed) - len(rest)
		continuesSentence := unicode.IsLower(next) || unicode.IsDigit(next)
		if !onlyStops || spaces > 1 || (spaces == 1 && !continuesSentence) {
			return len(s) - len(rest)
		}
	}
}

// nextWord returns the first run of letters and digits, with any single marks inside it, as in
// "don't" and "3.14".
func nextWord(s string) (word, rest string) {
	for {
		begun := strings.TrimLeftFunc(s, func(r rune) bool { return !inWord(r) })
		before, _ := utf8.DecodeLastRuneInString(s[:len(s)-len(begun)])
		word, s = cutWord(begun)
		// A mark before a number belongs to it, and then the number does not count as a word.
		marked := word != "" && word[0]-'0' < 10 && (strings.ContainsRune(".#", before) || unicode.Is(unicode.Sc, before))
		if !marked {
			return word, s
		}
	}
}

func inWord(r rune) bool { return unicode.In(r, unicode.L, unicode.N, unicode.M) }

// cutWord splits off the word that s begins with.
func cutWord(s string) (word, rest string) {
	for rest = s; ; {
		rest = strings.TrimLeftFunc(rest, inWord)
		word = s[:len(s)-len(rest)]
		before, _ := utf8.DecodeLastRuneInString(word)
		mark, size := utf8.DecodeRuneInString(rest)
		after, _ := utf8.DecodeRuneInString(rest[size:])
		switch {
		case unicode.IsLetter(before) && unicode.IsLetter(after) && strings.ContainsRune(`-_'".`, mark):
		case unicode.IsDigit(before) && unicode.IsDigit(after) && strings.ContainsRune(`'",.`, mark):
		case unicode.IsDigit(before) && (mark == '%' || mark == '&'):
			return s[:len(word)+1], rest[1:]
		default:
			return word, rest
		}
		rest = rest[size:]
	}
}
