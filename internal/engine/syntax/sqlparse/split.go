package sqlparse

import "strings"

// Piece is one statement of a script.
type Piece struct {
	Text   string
	Offset int // in the script
}

// Split cuts a script at the semicolons that are outside quotes and comments, and drops pieces with
// no statement. rest is a last statement that no semicolon ends; its Text may be empty.
func Split(script string) (statements []Piece, rest Piece) {
	l := lexer{text: script}
	start := -1
	for t := l.next(); t.kind != tokEnd; t = l.next() {
		switch {
		case t.key != ";" && start < 0:
			start = t.start
		case t.key == ";" && start >= 0:
			statements = append(statements, Piece{strings.TrimSpace(script[start:t.start]), start})
			start = -1
		}
	}
	if start >= 0 {
		rest = Piece{script[start:], start}
	}
	return statements, rest
}

// OneLine returns a statement with one space in place of each run of blanks and comments.
func OneLine(statement string) string {
	l := lexer{text: statement}
	var out strings.Builder
	end := 0
	for t := l.next(); t.kind != tokEnd; t = l.next() {
		if t.start > end && end > 0 {
			out.WriteByte(' ')
		}
		out.WriteString(statement[t.start:t.end])
		end = t.end
	}
	return out.String()
}
