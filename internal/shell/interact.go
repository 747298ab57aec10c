package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"time"

	"golang.org/x/term"

	"vonk/internal/engine/syntax/sqlparse"
)

var errInterrupted = errors.New("interrupted")

// Interact reads statements from a terminal and runs them, until the user leaves.
func (sh *Shell) Interact(ctx context.Context, terminal *os.File) error {
	history := loadHistory()
	keys := &keyboard{File: terminal}
	_, _ = fmt.Fprintln(sh.Err, "End a statement with a semicolon. Ctrl-C cancels it, and Ctrl-D exits.")
	editor := keys.newEditor(sh.Err, history)
	pending := ""
	for {
		prompt := fmt.Sprintf("vonk (%s)> ", sh.Session.Database())
		if pending != "" {
			prompt = strings.Repeat(" ", len(prompt)-2) + "> "
		}
		line, err := keys.readLine(editor, prompt)
		word := strings.ToLower(strings.Trim(line, "; "))
		switch {
		case errors.Is(err, errInterrupted):
			_, _ = fmt.Fprintln(sh.Err)
			editor = keys.newEditor(sh.Err, history)
			pending = ""
			continue
		case errors.Is(err, io.EOF), pending == "" && (word == "exit" || word == "quit"):
			_, _ = fmt.Fprintln(sh.Err)
			return nil
		case err != nil:
			return err
		}
		statements, rest := sqlparse.Split(pending + line + "\n")
		pending = rest.Text
		for _, statement := range statements {
			history.remember(statement.Text + ";")
			if !sh.attempt(ctx, statement.Text) {
				pending = ""
				break
			}
		}
	}
}

// attempt runs a statement that Ctrl-C may cancel, and reports how it went.
func (sh *Shell) attempt(ctx context.Context, text string) bool {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	start := time.Now()
	err := sh.run(ctx, text, "sql")
	switch {
	case err == nil:
		_, _ = fmt.Fprintf(sh.Err, "Took %.3f s.\n", time.Since(start).Seconds())
	case ctx.Err() != nil:
		_, _ = fmt.Fprintln(sh.Err, "\nCancelled.")
	default:
		_, _ = fmt.Fprintln(sh.Err, printableError{err})
	}
	return err == nil
}

// keyboard notes Ctrl-C, which the line editor does not tell from Ctrl-D.
type keyboard struct {
	*os.File
	interrupted bool
}

func (k *keyboard) Read(p []byte) (int, error) {
	n, err := k.File.Read(p)
	k.interrupted = k.interrupted || bytes.IndexByte(p[:n], 'C'-'@') >= 0
	return n, err
}

func (k *keyboard) newEditor(screen io.Writer, history term.History) *term.Terminal {
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{k, screen}, "")
	editor.History = history
	k.interrupted = false
	return editor
}

func (k *keyboard) readLine(editor *term.Terminal, prompt string) (string, error) {
	fd := int(k.Fd())
	before, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(fd, before) }()
	if width, height, err := term.GetSize(fd); err == nil && width > 0 {
		_ = editor.SetSize(width, height)
	}
	editor.SetPrompt(prompt)
	line, err := editor.ReadLine()
	if err != nil && k.interrupted {
		err = errInterrupted
	}
	return line, err
}
