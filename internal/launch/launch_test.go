package launch

import (
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestPropertiesAreJavas(t *testing.T) {
	text := "# note \\\n! note\r\n\n  a 1\nb=2 \nc : 3\nd\te = f\nlong = x,\\\n    y\n" +
		"empty\npath C:\\\\logs\nk\\ e\\=y \\u00e9\\t\\q\nlast x\\"
	want := map[string]string{
		"a":     "1",
		"b":     "2",
		"c":     "3",
		"d":     "e = f",
		"long":  "x,y",
		"empty": "",
		"path":  `C:\logs`,
		"k e=y": "é\tq",
		"last":  "x",
	}
	if got := parseProperties(text); !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWrittenPropertiesReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	alphabet := []rune("au0é \t\n\r\\=:#!")
	word := func() string {
		chars := make([]rune, 1+random.IntN(6))
		for i := range chars {
			chars[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(chars)
	}
	for range 2000 {
		// Spark trims values.
		settings := map[string]string{word(): strings.Trim(word(), " \t"), word(): ""}
		var text strings.Builder
		if err := WriteProperties(&text, settings); err != nil {
			t.Fatal(err)
		}
		if got := parseProperties(text.String()); !maps.Equal(got, settings) {
			t.Fatalf("%q was written as %q and read as %q", settings, text.String(), got)
		}
	}
}

func TestOnlyAbandonedFoldersAreSwept(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	live, err := NewFolder()
	if err != nil {
		t.Fatal(err)
	}
	defer live.Remove()
	abandoned, err := os.MkdirTemp(filepath.Dir(live.Path), folderPattern)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{live.Path, abandoned} {
		if err := os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	next, err := NewFolder()
	if err != nil {
		t.Fatal(err)
	}
	next.Remove()
	if _, err := os.Stat(live.Path); err != nil {
		t.Errorf("a running script lost its folder: %v", err)
	}
	if _, err := os.Stat(abandoned); err == nil {
		t.Error("the folder of a killed process is still there")
	}
}

func TestTheBarFitsOneLineOfPlainText(t *testing.T) {
	got := barText("show at /home/me/\x1b[2Jjob.py:7", 1, 4, 2500*time.Millisecond, 60)
	if want := "█████░░░░░░░░░░░░░░░ 1/4 tasks, 2s  show at [2Jjob.py:7"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := barText("show at job.py:7", 0, 0, 0, 10); len([]rune(got)) != 9 {
		t.Errorf("%q does not fit 10 columns", got)
	}
}
