// Package units formats numbers the way every report shows them.
package units

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

type number interface{ ~int | ~int64 | ~float64 }

// Bytes is "1.5 GiB", in Spark's binary units.
func Bytes[N number](n N) string {
	value := float64(n)
	if math.Abs(value) < 1024 {
		return fmt.Sprintf("%.0f B", value)
	}
	unit := -1
	for ; math.Abs(value) >= 1024 && unit < 5; unit++ {
		value /= 1024
	}
	return fmt.Sprintf("%s %ciB", withTenths(value), "KMGTPE"[unit])
}

// Millis is "340 ms", "12.5 s", "4.2 min" or "1.5 h".
func Millis[N number](n N) string {
	switch ms := float64(n); {
	case math.Abs(ms) < 999.5:
		return fmt.Sprintf("%.0f ms", ms)
	case math.Abs(ms) < 100e3:
		return withTenths(ms/1e3) + " s"
	case math.Abs(ms) < 100*60e3:
		return withTenths(ms/60e3) + " min"
	default:
		return withTenths(ms/3600e3) + " h"
	}
}

// Seconds is Millis for a time in seconds.
func Seconds(seconds float64) string { return Millis(seconds * 1000) }

// Change is "+12.5 s" or "-340 ms".
func Change(seconds float64) string {
	if seconds > 0 {
		return "+" + Seconds(seconds)
	}
	return Seconds(seconds)
}

// withTenths has one decimal below 100, and none from there on.
func withTenths(value float64) string {
	if math.Abs(value) >= 99.95 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.1f", value)
}

// Count is "1,234,567".
func Count[N number](n N) string {
	digits, negative := strings.CutPrefix(strconv.FormatFloat(float64(n), 'f', 0, 64), "-")
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	if negative {
		return "-" + digits
	}
	return digits
}

// Of is "1 task" or "2,000 tasks".
func Of[N number](n N, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "ry"):
		return Count(n) + " " + strings.TrimSuffix(noun, "y") + "ies"
	}
	return Count(n) + " " + noun + "s"
}

// Ratio divides, and gives 0 for a divisor of 0.
func Ratio[N, M number](part N, whole M) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// Percent is "60%", "0.2%" or "under 0.1%".
func Percent[N, M number](part N, whole M) string {
	switch p := 100 * Ratio(part, whole); {
	case p > 0 && p < 0.1:
		return "under 0.1%"
	case p > 0 && p < 1:
		return fmt.Sprintf("%.1f%%", p)
	default:
		return fmt.Sprintf("%.0f%%", p)
	}
}

// Times is "2.5×" or "1,200×". A divisor under 1 counts as 1.
func Times[N, M number](large N, small M) string {
	ratio := float64(large) / max(1, float64(small))
	if ratio >= 10 {
		return Count(ratio) + "×"
	}
	return fmt.Sprintf("%.1f×", ratio)
}

// Clip cuts text to a number of characters, and marks the cut.
func Clip(text string, limit int) string {
	for at := range text {
		limit--
		if limit < 0 {
			return text[:at] + "…"
		}
	}
	return text
}

// List is "a, b and c", or "a, b, c and 4 more".
func List(items []string, limit int) string {
	if len(items) > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:limit], ", "), len(items)-limit)
	}
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}
