package textual

import (
	"cmp"
	"strings"
	"time"

	"vonk/internal/engine/calendar"
	"vonk/internal/engine/conf"
	"vonk/internal/engine/function/cast"
	"vonk/internal/engine/types"
	"vonk/internal/engine/vector"
)

// Times is how dates and times are spelled. Without a pattern they are read as a cast reads them,
// and written as in ISO 8601.
type Times struct {
	Zone *calendar.Zone
	// PreferNTZ says that inference takes a timestamp without a zone for TIMESTAMP_NTZ.
	PreferNTZ bool

	date, instant, local, clock spelling
	fallback                    bool // to a cast, when the user's pattern fails
}

type spelling struct {
	given       bool
	read, write *calendar.Pattern
	readErr     error // a pattern may serve only for writing
}

// NewTimes reads the options timeZone and those that end in Format.
func NewTimes(o *Options) *Times {
	policy, _ := o.Conf.Get("spark.sql.legacy.timeParserPolicy")
	legacy := strings.EqualFold(policy, "LEGACY")
	compile := func(option, standard string) (s spelling) {
		pattern, given := o.Get(option)
		var err error
		if s.write, err = calendar.Compile(cmp.Or(pattern, standard), calendar.Formatting); given && legacy {
			s.read, s.readErr = calendar.CompileLegacy(pattern)
			s.write, err = cmp.Or(s.write, s.read), s.readErr
		} else if given {
			s.read, s.readErr = calendar.Compile(pattern, calendar.Parsing)
		}
		o.Fail(err)
		s.given = given
		return s
	}
	return &Times{
		Zone:      calendar.ZoneOf(Parsed[*time.Location](o, conf.Zone, conf.TimeZone.In(o.Conf), "timeZone")),
		PreferNTZ: conf.TimestampType.In(o.Conf) == "TIMESTAMP_NTZ",
		date:      compile("dateFormat", "yyyy-MM-dd"),
		instant:   compile("timestampFormat", "yyyy-MM-dd'T'HH:mm:ss[.SSS][XXXXX]"),
		local:     compile("timestampNTZFormat", "yyyy-MM-dd'T'HH:mm:ss[.SSS]"),
		clock:     compile("timeFormat", "HH:mm:ss"),
		fallback:  o.Flag("enableDateTimeParsingFallback", legacy),
	}
}

// CheckRead returns the fault of a pattern that cannot be used for reading.
func (t *Times) CheckRead() error {
	return cmp.Or(t.date.readErr, t.instant.readErr, t.local.readErr, t.clock.readErr)
}

// HasDatePattern reports whether the user gave dateFormat.
func (t *Times) HasDatePattern() bool { return t.date.given }

// isoDate reads exactly yyyy-MM-dd.
func isoDate(text string) (int32, bool) {
	if len(text) != 10 || text[4] != '-' || text[7] != '-' {
		return 0, false
	}
	y0, y1, y2, y3, m0, m1, d0, d1 := text[0]-'0', text[1]-'0', text[2]-'0', text[3]-'0', text[5]-'0', text[6]-'0', text[8]-'0', text[9]-'0'
	if max(y0, y1, y2, y3, m0, m1, d0, d1) > 9 {
		return 0, false
	}
	return calendar.MakeDate(int(y0)*1000+int(y1)*100+int(y2)*10+int(y3), int(m0)*10+int(m1), int(d0)*10+int(d1))
}

// StrictDate reads a date in the user's pattern or else as yyyy-MM-dd, as inference does.
func (t *Times) StrictDate(text string) (int32, bool) {
	if t.date.read == nil {
		return isoDate(text)
	}
	stamp, ok := t.date.read.Parse(text)
	return stamp.Date, ok
}

// Date reads a date.
func (t *Times) Date(text string) (int32, bool) {
	if date, ok := t.StrictDate(text); ok || t.date.given && !t.fallback {
		return date, ok
	}
	return calendar.ParseDate(text)
}

// Timestamp reads an instant.
func (t *Times) Timestamp(text string) (int64, bool) {
	if t.instant.read != nil {
		if stamp, ok := t.instant.read.Parse(text); ok {
			return stamp.Instant(t.Zone)
		} else if !t.fallback {
			return 0, false
		}
	}
	return calendar.ParseTimestamp(text, t.Zone)
}

// TimestampNTZ reads a local time, which must not name a zone.
func (t *Times) TimestampNTZ(text string) (int64, bool) {
	var stamp calendar.Stamp
	var ok bool
	if t.local.read != nil {
		stamp, ok = t.local.read.Parse(text)
	} else {
		stamp, ok = calendar.ParseStamp(text)
	}
	if !ok || stamp.Zone != nil {
		return 0, false
	}
	return stamp.Local()
}

// InferTimestamp returns the kind of timestamp that a text is, or nil.
func (t *Times) InferTimestamp(text string) *types.Type {
	if t.PreferNTZ {
		if _, ok := t.TimestampNTZ(text); ok {
			return types.TimestampNTZ
		}
	}
	if _, ok := t.Timestamp(text); ok {
		return types.Timestamp
	}
	return nil
}

// Parser returns the reader of a type of date, time or ANSI interval, or nil for another type.
func (t *Times) Parser(of *types.Type) func(string) (int64, bool) {
	switch of.Kind {
	case types.KindDate:
		return func(text string) (int64, bool) {
			date, ok := t.Date(text)
			return int64(date), ok
		}
	case types.KindTimestamp:
		return t.Timestamp
	case types.KindTimestampNTZ:
		return t.TimestampNTZ
	case types.KindTime:
		return func(text string) (int64, bool) {
			if t.clock.read == nil {
				return calendar.ParseTime(text)
			}
			stamp, ok := t.clock.read.Parse(text)
			return stamp.Clock * 1000, ok
		}
	case types.KindYearMonth, types.KindDayTime:
		return func(text string) (int64, bool) {
			value, err := calendar.ParseInterval(text, of)
			return value, err == nil
		}
	}
	return nil
}

// Formatter returns how a value that is not NULL is spelled.
func (t *Times) Formatter(of *types.Type) cast.Formatter {
	pattern, zone := t.instant.write, t.Zone
	switch {
	case of.Kind == types.KindDate && t.date.given:
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return t.date.write.AppendDate(dst, vector.At[int32](v, row))
		}
	case of.Kind == types.KindTime && t.clock.given:
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return t.clock.write.Append(dst, vector.At[int64](v, row)/1000, calendar.UTC)
		}
	case of.Kind == types.KindTimestampNTZ:
		pattern, zone = t.local.write, calendar.UTC
	case of.Kind != types.KindTimestamp:
		return cast.NewFormatter(of, t.Zone.Location, cast.Legacy)
	}
	return func(dst []byte, v *vector.Vector, row int) []byte {
		return pattern.Append(dst, vector.At[int64](v, row), zone)
	}
}
