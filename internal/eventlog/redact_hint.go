package eventlog

import (
	"slices"
	"strings"
)

// Nearly all of a log holds no secret, and regular expressions are a hundred times slower than the reader. So one quick
// pass looks for hints, the few words that every built-in rule depends on, and the rules run only where it finds one.
// Hints are found in JSON as they are in the text that it stands for.

type hintKind uint8

const (
	hintOfSecret hintKind = iota // a word that marks a setting as secret, wherever in it
	hintOfName                   // one that does so only at the end of a name
	hintOfURL
	hintOfCipher
)

// hint is a word in lower case. If confirm is set, it checks the word by the texts before and after it.
type hint struct {
	word    string
	kind    hintKind
	confirm func(before, after string) bool
}

var hints = []hint{
	{word: "secret"}, {word: "passw"}, {word: "passphrase"}, {word: "token"}, {word: "credential"},
	{word: "key", confirm: func(before, _ string) bool { return followsSecretKind(before) || isVariable(before) }},
	{word: "sas", confirm: isWholeWord},
	{word: "sig", kind: hintOfName, confirm: isWholeWord},
	{word: "pass", kind: hintOfName, confirm: endsName}, {word: "auth.user.info"},
	{word: "pwd", kind: hintOfName}, {word: "authoriz", kind: hintOfName}, {word: "-signature", kind: hintOfName},
	{word: "://", kind: hintOfURL, confirm: mayHaveUser},
	{word: `:\/\/`, kind: hintOfURL},
	{word: ":thin:", kind: hintOfURL},
	{word: "crypt", kind: hintOfCipher},
}

// The kinds of key that are secret, unlike the key of a join or of a map.
var secretKeyKinds = []string{
	"access", "account", "aes", "api", "auth", "crypto", "decrypt", "decryption", "encrypt", "encryption", "hmac", "license",
	"private", "provided", "secret", "signing", "ssh",
}

func followsSecretKind(before string) bool {
	before = strings.TrimRight(before, "._-")
	return slices.ContainsFunc(secretKeyKinds, func(kind string) bool { return hasSuffixFold(before, kind) })
}

// isVariable reports whether a text ends in a part of the name of an environment variable that a setting passes on, as in
// spark.executorEnv.STRIPE_KEY. The kinds of key that services hand out are too many to list.
func isVariable(text string) bool {
	const longestName = 64
	text = text[max(0, len(text)-longestName):]
	return strings.HasSuffix(strings.TrimRight(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"), "Env.")
}

// endsName accepts the last word of DB_PASS and of auth.pass, and not that of "bypass" or "second pass".
func endsName(before, after string) bool {
	return before != "" && strings.ContainsAny(before[len(before)-1:], "._-") && (after == "" || !isWordByte(after[0]))
}

func isWholeWord(before, after string) bool {
	const escapedAmpersand = `\u0026`
	begins := before == "" || !isWordByte(before[len(before)-1]) || strings.HasSuffix(before, escapedAmpersand)
	return begins && (after == "" || !isWordByte(after[0]))
}

// mentionsSecret is the test for a setting, whose key may have the word anywhere: fs.azure.account.key.ACCOUNT.
func mentionsSecret(text string) bool {
	for at, kind := nextHint(text, 0); at >= 0; at, kind = nextHint(text, at) {
		if kind == hintOfSecret {
			return true
		}
	}
	return false
}

// Each of these holds a hint.
var secretEndings = []string{
	"secret", "password", "passwd", "passphrase", "pwd", "token", "credential", "credentials", "authorization", "-signature",
	".pass", "_pass", "-pass", "accesskeyid", "access_key_id", "access-key-id",
}

// namesSecret is the stricter test for a word in any text, which "tokenizer" and "password_length" do not pass.
func namesSecret(name string) bool {
	if hasSuffixFold(name, "key") {
		return followsSecretKind(name[:len(name)-len("key")])
	}
	return strings.EqualFold(name, "sig") ||
		slices.ContainsFunc(secretEndings, func(ending string) bool { return hasSuffixFold(name, ending) })
}

// longestUser bounds the user and password of a URL.
const longestUser = 2048

func mayHaveUser(_, after string) bool {
	after = after[:min(len(after), longestUser)]
	end := strings.IndexAny(after, `@" `)
	return end >= 0 && after[end] == '@'
}

func isWordByte(c byte) bool {
	return c == '_' || ('0' <= c && c <= '9') || ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z')
}

func hasSuffixFold(text, suffix string) bool {
	return len(text) >= len(suffix) && strings.EqualFold(text[len(text)-len(suffix):], suffix)
}

// A trigram is the low five bits of each of three bytes. Those are the same for both cases of a letter.
const trigramMask = 1<<15 - 1

func nextTrigram(trigram uint32, c byte) uint32 { return trigram<<5 | uint32(c&31) }

// hintEnding has the hint that ends in each trigram, as its index plus one. In "MySecret=", the trigrams "MyS" to "cre"
// find 0, and "ret" finds "secret"; only then is the whole word compared.
var hintEnding = func() (table [trigramMask + 1]uint8) {
	for i, h := range hints {
		var trigram uint32
		for _, c := range []byte(h.word) {
			trigram = nextTrigram(trigram, c)
		}
		if table[trigram&trigramMask] != 0 {
			panic("eventlog: two hints have the same ending: " + h.word)
		}
		table[trigram&trigramMask] = uint8(i + 1)
	}
	return table
}()

// nextHint finds the first hint that begins at from or later. It returns where that ends, or -1.
func nextHint(text string, from int) (end int, kind hintKind) {
	var trigram uint32
	for i := from; i < len(text); i++ {
		trigram = nextTrigram(trigram, text[i])
		index := hintEnding[trigram&trigramMask]
		if index == 0 {
			continue
		}
		h, end := &hints[index-1], i+1
		if hasSuffixFold(text[from:end], h.word) && (h.confirm == nil || h.confirm(text[:end-len(h.word)], text[end:])) {
			return end, h.kind
		}
	}
	return -1, 0
}

func hasHint(text string) bool {
	end, _ := nextHint(text, 0)
	return end >= 0
}
