package conf

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	durationPattern = regexp.MustCompile(`^(-1|\d{1,9})(ms|s|m|min|h|d|)$`)
	durationUnits   = map[string]time.Duration{
		"ms": time.Millisecond, "s": time.Second, "m": time.Minute, "min": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
	}
)

// Duration parses a time as Spark writes it, where a number alone counts the given unit. One that would overflow is capped.
func Duration(bare time.Duration) func(string) (time.Duration, error) {
	return func(text string) (time.Duration, error) {
		match := durationPattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
		if match == nil {
			return 0, errors.New("it must be a time such as 90s, 30min, 12h or 7d")
		}
		unit, named := durationUnits[match[2]]
		if !named {
			unit = bare
		}
		count, err := strconv.ParseInt(match[1], 10, 64)
		return time.Duration(min(count, math.MaxInt64/int64(unit))) * unit, err
	}
}
