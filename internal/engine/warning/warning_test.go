package warning

import (
	"slices"
	"sync"
	"testing"
)

func recorder() (*Recipient, *[]string) {
	var got []string
	return NewRecipient(func(text string) { got = append(got, text) }), &got
}

func TestARecipientIsToldOnce(t *testing.T) {
	first, toFirst := recorder()
	second, toSecond := recorder()
	for _, recipient := range []*Recipient{first, first, second} {
		ctx := recipient.Attach(t.Context())
		var tasks sync.WaitGroup
		for range 8 {
			tasks.Go(func() { Issue(ctx, "file %d is odd", 1) })
		}
		tasks.Wait()
	}
	if want := []string{"file 1 is odd"}; !slices.Equal(*toFirst, want) || !slices.Equal(*toSecond, want) {
		t.Errorf("got %q and %q", *toFirst, *toSecond)
	}
}

func TestAWarningCannotDriveATerminal(t *testing.T) {
	recipient, got := recorder()
	Issue(recipient.Attach(t.Context()), "%s", "a\x1b[2J\r\n\u009b\u202e\xff")
	if want := `a\x1b[2J\r\n\u009b\u202e` + "\uFFFD"; (*got)[0] != want {
		t.Errorf("got %q", *got)
	}
}

func TestAFloodIsCutShortForOneRequestOnly(t *testing.T) {
	recipient, got := recorder()
	ctx := recipient.Attach(t.Context())
	for file := range 1000 {
		Issue(ctx, "file %d", file)
	}
	Issue(recipient.Attach(t.Context()), "file 999")
	want := []string{"there are more warnings; only the first 50 are shown.", "file 999"}
	if !slices.Equal((*got)[maxPerRequest:], want) {
		t.Errorf("got %q", (*got)[maxPerRequest:])
	}
}

func TestAHintGoesWithTheWarningsUnlessItHasAPlaceOfItsOwn(t *testing.T) {
	recipient, warnings := recorder()
	Hint(recipient.Attach(t.Context()), "first")
	var hints []string
	recipient.ReceiveHint = func(text string) { hints = append(hints, text) }
	Hint(recipient.Attach(t.Context()), "second")
	if !slices.Equal(*warnings, []string{"first"}) || !slices.Equal(hints, []string{"second"}) {
		t.Errorf("got %q and %q", *warnings, hints)
	}
}
