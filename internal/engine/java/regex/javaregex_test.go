package regex

import (
	"context"
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func mustCompile(t testing.TB, pattern string) *Regexp {
	t.Helper()
	re, err := Compile(pattern)
	if err != nil {
		t.Fatalf("%s: %v", pattern, err)
	}
	return re
}

// randomPattern writes a pattern that means the same to Java and to Go: what it repeats is never empty.
func randomPattern(r *rand.Rand, depth int) string {
	var b strings.Builder
	for i := range 1 + r.IntN(3) {
		atom := []string{"a", "b", "é", "ab", "[ab]", "[^a]", ".", `\d`, `\w`, "1"}[r.IntN(10)]
		if depth > 0 && r.IntN(3) == 0 {
			atom = "(" + randomPattern(r, depth-1) + []string{"", "|" + randomPattern(r, depth-1)}[r.IntN(2)] + ")"
		}
		counts := []string{"", "", "+", "+?", "{2}", "{1,2}", "{1,3}?", "*", "*?", "?", "??"}
		if i == 0 && depth < 2 {
			counts = counts[:7]
		}
		b.WriteString(atom + counts[r.IntN(len(counts))])
	}
	return b.String()
}

func TestAgreesWithGoOnTheCommonDialect(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		pattern := []string{"", "", "^"}[r.IntN(3)] + randomPattern(r, 2) + []string{"", "", "$"}[r.IntN(3)]
		m := mustCompile(t, pattern).Matcher(t.Context())
		other := regexp.MustCompile(pattern)
		for range 10 {
			var text string
			for range r.IntN(12) {
				text += []string{"a", "a", "b", "é", "1", " "}[r.IntN(6)]
			}
			var got []int
			m.Reset(text)
			if m.Find() {
				got = m.saved[:2*m.groups+2]
			}
			if want := other.FindStringSubmatchIndex(text); !slices.Equal(got, want) {
				t.Fatalf("%s in %q: got %v, want %v", pattern, text, got, want)
			}
		}
	}
}

func TestNestedLoopsEnd(t *testing.T) {
	for _, pattern := range []string{`^(a+)+$`, `(a|aa)*\d`, `^(\w*\s?)*$`} {
		m := mustCompile(t, pattern).Matcher(t.Context())
		m.Reset(strings.Repeat("a", 200) + "!")
		if m.Find() || m.Err() != nil {
			t.Errorf("%s matched or failed: %v", pattern, m.Err())
		}
	}
}

func TestEndlessBacktrackingIsCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	m := mustCompile(t, `^(a+)+\1$`).Matcher(ctx)
	m.Reset(strings.Repeat("a", 200) + "!")
	if m.Find() || !errors.Is(m.Err(), context.Canceled) {
		t.Errorf("got %v", m.Err())
	}
}

func TestHugePatternsAreRefused(t *testing.T) {
	for _, pattern := range []string{strings.Repeat("(", 100000), strings.Repeat("[", 100000), `((ab){9999}){9999}`} {
		if _, err := Compile(pattern); err == nil || !strings.Contains(err.Error(), "near") {
			t.Errorf("%.20s: got %v", pattern, err)
		}
	}
}

func TestNoPatternPanics(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	pieces := strings.Fields(`( ) [ ] { } \ ? * + | ^ $ . - & a 1 , < > = ! : x u p Q E k c 0 é (?x) (?i) # \1 \b (?<=`)
	for range 50000 {
		var pattern string
		for range r.IntN(8) {
			pattern += pieces[r.IntN(len(pieces))]
		}
		if re, err := Compile(pattern); err == nil {
			m := re.Matcher(t.Context())
			for m.Reset("a1\xffé\r\na"); m.Find(); {
				if lo, hi := m.Bounds(); lo > hi {
					t.Fatalf("%s matched from %d to %d", pattern, lo, hi)
				}
			}
		}
	}
}

func BenchmarkLogLine(b *testing.B) {
	const line = `203.0.113.9 - frank [10/Oct/2024:13:55:36 -0700] "GET /shop/item/42?ref=mail HTTP/1.1" 200 2326`
	patterns := []string{
		`^(\S+) \S+ (\S+) \[([^\]]+)\] "(\w+) (.*?) HTTP/[\d.]+" (\d{3}) (\d+)$`,
		`/item/(\d+)`, `(\w+)=(\w+)`, `(?i)post|put`,
	}
	for _, pattern := range patterns {
		b.Run(pattern, func(b *testing.B) {
			m := mustCompile(b, pattern).Matcher(b.Context())
			for b.Loop() {
				m.Reset(line)
				m.Find()
			}
		})
	}
}
