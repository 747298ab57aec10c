package plan

import (
	"regexp"
	"slices"
	"strings"
)

var (
	column   = regexp.MustCompile(`[\pL\pN_]*#\d+`)
	columnID = regexp.MustCompile(`#\d+L?|, \[(plan_)?id=#?\d+\]`)
)

// Clean takes the ids out of plan text, so that it reads well and is the same from one run to the next.
func Clean(text string) string { return columnID.ReplaceAllString(text, "") }

// References lists the columns that text mentions, with their ids ("price#12"), each once.
func References(text string) []string {
	const maxReferences = 1000 // bounds the work on a generated expression
	references := column.FindAllString(text, maxReferences)
	slices.Sort(references)
	return slices.Compact(references)
}

// Split cuts text at a separator, except inside brackets.
func Split(text, separator string) []string {
	if text == "" {
		return nil
	}
	var parts []string
	depth, start := 0, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case depth == 0 && strings.HasPrefix(text[i:], separator):
			parts = append(parts, text[start:i])
			i += len(separator) - 1
			start = i + 1
		}
	}
	return append(parts, text[start:])
}

// bracketed returns what is inside the first bracket of that kind: the rest of the text, if Spark truncated it.
func bracketed(text string, opener byte) string {
	start := strings.IndexByte(text, opener)
	if start < 0 {
		return ""
	}
	depth := 0
	for i := start; i < len(text); i++ {
		switch text[i] {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
			if depth == 0 {
				return text[start+1 : i]
			}
		}
	}
	return text[start+1:]
}

// Conditions splits a condition at its ANDs. It leaves out the NULL checks and run-time filters that the
// optimizer adds, so what remains is the user's.
func Conditions(condition string) []string {
	const longest = 16 << 10 // splitting costs length times nesting
	if len(condition) > longest {
		return []string{condition}
	}
	if strings.HasPrefix(condition, "(") && len(bracketed(condition, '(')) == len(condition)-2 {
		condition = condition[1 : len(condition)-1]
	}
	parts := Split(condition, " AND ")
	if len(parts) == 1 {
		lower := strings.ToLower(condition)
		isRuntimeFilter := strings.Contains(lower, "might_contain(") || strings.HasPrefix(lower, "dynamicpruning")
		if isRuntimeFilter || strings.HasPrefix(lower, "isnotnull(") {
			return nil
		}
		return parts
	}
	var conditions []string
	for _, part := range parts {
		conditions = append(conditions, Conditions(part)...)
	}
	return conditions
}
