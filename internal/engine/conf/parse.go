package conf

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Text accepts any value.
func Text(text string) (string, error) { return text, nil }

// List splits a value that holds several, with commas between them.
func List(text string) []string {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

// Bool parses true or false.
func Bool(text string) (bool, error) {
	value, err := OneOf("TRUE", "FALSE")(text)
	return value == "TRUE", err
}

// Int parses a whole number.
func Int(text string) (int, error) {
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil {
		return 0, errors.New("it must be a whole number")
	}
	return n, nil
}

// Between parses a whole number from lo to hi.
func Between(lo, hi int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := Int(text)
		if err != nil || n < lo || n > hi {
			return 0, fmt.Errorf("it must be a whole number from %d to %d", lo, hi)
		}
		return n, nil
	}
}

// Float parses a number.
func Float(text string) (float64, error) {
	x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		return 0, errors.New("it must be a number")
	}
	return x, nil
}

// OneOf parses one of the upper-case choices, in any letter case.
func OneOf(choices ...string) func(string) (string, error) {
	return func(text string) (string, error) {
		text = strings.ToUpper(strings.TrimSpace(text))
		if !slices.Contains(choices, text) {
			return "", fmt.Errorf("it must be one of %s", strings.Join(choices, ", "))
		}
		return text, nil
	}
}

var sizePattern = regexp.MustCompile(`^(-?\d+)([kmgtp]?)b?$`)

// Size parses bytes as Spark writes them: 512, 64k, 10MB, 2g.
func Size(text string) (int64, error) {
	if match := sizePattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text))); match != nil {
		shift := 10 * strings.Index(" kmgtp", match[2])
		if n, err := strconv.ParseInt(match[1], 10, 64); err == nil && n <= math.MaxInt64>>shift {
			return n << shift, nil
		}
	}
	return 0, errors.New("it must be a size such as 512m or 2g")
}
