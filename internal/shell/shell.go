// Package shell runs SQL scripts and prints their results, for a file or a person at a terminal.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"syscall"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"vonk/internal/engine/run/schedule"
	"vonk/internal/engine/server/command"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/syntax/sqlparse"
	"vonk/internal/engine/warning"
)

// Shell runs statements in a session. Results go to Out, and all else to Err.
type Shell struct {
	Session  *session.Session
	Out, Err io.Writer
	MaxRows  int // of a table
	format   string
	warnings *warning.Recipient
}

// Decode returns the text of a script that is saved as UTF-8 or, with a byte order mark, as UTF-16.
func Decode(data []byte) (string, error) {
	text, _, err := transform.String(unicode.BOMOverride(encoding.Nop.NewDecoder()), string(data))
	if err != nil || !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return "", errors.New("the script is not UTF-8 text; save it as UTF-8")
	}
	return strings.ReplaceAll(text, "\r\n", "\n"), nil
}

// RunScript runs statements until one fails. The name of their file may be empty.
func (sh *Shell) RunScript(ctx context.Context, file, script string) error {
	statements, rest := sqlparse.Split(script)
	if rest.Text != "" {
		statements = append(statements, rest)
	}
	line, counted := 1, 0
	for _, statement := range statements {
		line += strings.Count(script[counted:statement.Offset], "\n")
		counted = statement.Offset
		callSite := "sql"
		if file != "" {
			callSite = fmt.Sprintf("sql at %s:%d", filepath.Base(file), line)
		}
		err := sh.run(ctx, statement.Text, callSite)
		if err != nil && !errors.Is(err, syscall.EPIPE) { // A reader that stops early is not a failure.
			sh.Session.Engine.ScriptFailed(1, err.Error())
		}
		switch {
		case err == nil:
		case file != "":
			return fmt.Errorf("%s:%d: %w", file, line, printableError{err})
		default:
			return printableError{err}
		}
	}
	return nil
}

func (sh *Shell) run(ctx context.Context, text, callSite string) error {
	if sh.warnings == nil {
		sh.warnings = warning.NewRecipient(warning.PrintTo(sh.Err))
	}
	ctx = session.WithAction(sh.warnings.Attach(ctx), session.Action{Query: schedule.Query{Description: text, CallSite: callSite}})
	result, err := command.SQL(ctx, sh.Session, text)
	if err != nil || len(result.Plan.Output()) == 0 {
		return err
	}
	return sh.print(ctx, result.Plan)
}

// printableError is an error whose message, which may quote data, cannot steer a terminal.
type printableError struct{ error }

func (e printableError) Error() string { return printable(e.error.Error(), "\n") }
func (e printableError) Unwrap() error { return e.error }
