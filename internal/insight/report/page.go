// Package report writes diagnoses for a terminal. All text from a log passes through [Text], so it stays text.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"

	"vonk/internal/terminal"
)

// Text makes a string safe to print: control characters, and those that reorder text, are escaped.
func Text(s string) string { return terminal.Escape(s) }

// JSON writes a value as indented JSON.
func JSON(w io.Writer, value any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// JSON allows the controls above ASCII as they are, and a terminal would obey them.
	var safe strings.Builder
	for _, r := range text.String() {
		if r >= 0x7f && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err := io.WriteString(w, safe.String())
	return err
}

// style is the parameter of an ANSI colour sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "1;31"
	green  style = "32"
	yellow style = "1;33"
	cyan   style = "36"
)

// page gathers output. On a terminal it has colour, and wraps prose to the window.
type page struct {
	strings.Builder
	colour bool
	width  int // 0 for no wrapping
}

func terminalWidth(w io.Writer) (int, bool) {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return 0, false
	}
	const narrowest, usual = 40, 80
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil || width < narrowest {
		return usual, true
	}
	return width, true
}

func newPage(w io.Writer) *page {
	const widest = 120 // longer lines are hard to read
	width, isTerminal := terminalWidth(w)
	return &page{colour: isTerminal && os.Getenv("NO_COLOR") == "", width: min(width, widest)}
}

func (p *page) flush(w io.Writer) error {
	_, err := io.WriteString(w, p.String())
	return err
}

func (p *page) paint(s style, text string) string {
	text = Text(text)
	if !p.colour || s == plain {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// line writes parts that have been painted.
func (p *page) line(parts ...string) { p.WriteString(strings.Join(parts, "") + "\n") }

// prose writes a label and text that wraps under itself. Code in backticks is never broken, so that it can be copied.
func (p *page) prose(labelStyle style, label, text string) {
	p.WriteString(p.paint(labelStyle, label))
	indent := utf8.RuneCountInString(label)
	column := indent
	for i, word := range words(Text(text)) {
		length := utf8.RuneCountInString(word)
		if i > 0 && p.width > 0 && column+1+length > p.width {
			p.WriteString("\n" + strings.Repeat(" ", indent))
			column = indent
		} else if i > 0 {
			p.WriteString(" ")
			column++
		}
		for j, piece := range strings.Split(word, "`") {
			switch {
			case j%2 == 0:
				p.WriteString(piece)
			case p.colour:
				p.WriteString(p.paint(cyan, piece))
			default:
				p.WriteString("`" + piece + "`")
			}
		}
		column += length
	}
	p.WriteString("\n")
}

// words splits text at the spaces outside backticks.
func words(text string) []string {
	var all []string
	var start int
	var inCode bool
	for i, r := range text {
		inCode = inCode != (r == '`')
		if r == ' ' && !inCode {
			all = append(all, text[start:i])
			start = i + 1
		}
	}
	return append(all, text[start:])
}
