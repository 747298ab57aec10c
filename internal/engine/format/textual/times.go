package textual

import (
	"cmp"
	"time"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/text"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
)

// Times is how dates and times are formatted. Without a pattern they are read as a cast reads them,
// and written as in ISO 8601.
type Times struct {
	Zone *calendar.Zone
	// PreferNTZ says that inference takes a timestamp without a zone for TIMESTAMP_NTZ.
	PreferNTZ bool
	// Legacy says that dates and timestamps are read as Spark 2 read them.
	Legacy bool
	// RefusesLegacy says that a text which only Spark 2 could read is an error; see CheckMalformed.
	RefusesLegacy bool

	date, timestamp, timestampNTZ, timeOfDay timeFormat
}

// timeFormat is the pattern for one type.
type timeFormat struct {
	given       bool // by the user
	read, write *calendar.Pattern
	readErr     error             // a pattern may be valid only for writing
	writeErr    error             // a reader fails on it only if it reads that type
	lenient     *calendar.Lenient // how Spark 2 read it; nil under the default policy
	fallback    bool              // a text that does not fit the pattern is read as a cast reads it
}

const (
	fallbackOption  = "enableDateTimeParsingFallback"
	isoDatePattern  = "yyyy-MM-dd"
	legacyTimestamp = "yyyy-MM-dd'T'HH:mm:ss.SSSXXX"
	nanosPerMicro   = 1000
)

// NewTimes reads the options timeZone and those that end in Format.
func NewTimes(o *option.Parser) *Times {
	policy := conf.TimeParserPolicy.In(o.Conf)
	t := &Times{
		Zone:          calendar.ZoneOf(option.Parse[*time.Location](o, conf.Zone, conf.TimeZone.In(o.Conf), "timeZone")),
		PreferNTZ:     conf.TimestampType.In(o.Conf) == "TIMESTAMP_NTZ",
		Legacy:        policy == "LEGACY",
		RefusesLegacy: policy == "EXCEPTION",
		timestampNTZ:  newTimeFormat(o, "timestampNTZFormat", "yyyy-MM-dd'T'HH:mm:ss[.SSS]"),
		timeOfDay:     newTimeFormat(o, "timeFormat", "HH:mm:ss"),
	}
	if t.Legacy {
		t.date = newLegacyTimeFormat(o, "dateFormat", isoDatePattern)
		t.timestamp = newLegacyTimeFormat(o, "timestampFormat", legacyTimestamp)
	} else {
		t.date = newTimeFormat(o, "dateFormat", isoDatePattern)
		t.timestamp = newTimeFormat(o, "timestampFormat", "yyyy-MM-dd'T'HH:mm:ss[.SSS][XXXXX]")
	}
	if t.RefusesLegacy {
		// A pattern that Spark 2 did not have read nothing there.
		t.date.lenient, _ = calendar.CompileLenient(o.Text("dateFormat", isoDatePattern))
		t.timestamp.lenient, _ = calendar.CompileLenient(o.Text("timestampFormat", legacyTimestamp))
	}
	t.date.fallback = o.Bool(fallbackOption, t.Legacy || !t.date.given)
	t.timestamp.fallback = o.Bool(fallbackOption, t.Legacy || !t.timestamp.given)
	return t
}

// ObeyFallback applies a format's own setting for the default of the option enableDateTimeParsingFallback.
func (t *Times) ObeyFallback(o *option.Parser, setting conf.Setting[bool]) {
	if setting.IsSet(o.Conf) {
		fallback := o.Bool(fallbackOption, setting.In(o.Conf))
		t.date.fallback = fallback
		t.timestamp.fallback = fallback
	}
}

func newTimeFormat(o *option.Parser, name, standard string) (f timeFormat) {
	pattern, given := o.Get(name)
	f.write, f.writeErr = calendar.Compile(cmp.Or(pattern, standard), calendar.Formatting)
	if given {
		f.given = true
		f.read, f.readErr = calendar.Compile(pattern, calendar.Parsing)
	}
	return f
}

func newLegacyTimeFormat(o *option.Parser, name, standard string) (f timeFormat) {
	f.given = o.Has(name)
	pattern := o.Text(name, standard)
	f.lenient, f.readErr = calendar.CompileLenient(pattern)
	f.write, f.writeErr = calendar.CompileLegacyFormat(pattern)
	// In these files S was always a fraction, as it is today, and not a number of milliseconds.
	if today, _ := calendar.Compile(pattern, calendar.Formatting); today != nil && today.Uses("S") {
		f.write = today
	}
	return f
}

// RequireISODates restricts dates without a pattern to yyyy-MM-dd, unless the fallback is on.
func (t *Times) RequireISODates() {
	if !t.date.given && !t.date.fallback {
		t.date.read = t.date.write
	}
}

// CheckWrite returns the error of any pattern that is not valid. A writer must call it first.
func (t *Times) CheckWrite() error {
	return cmp.Or(t.date.writeErr, t.timestamp.writeErr, t.timestampNTZ.writeErr, t.timeOfDay.writeErr)
}

// CheckRead returns the error of an invalid pattern that is needed to read a type. As in Spark, the others do no harm.
func (t *Times) CheckRead(of *types.Type) error {
	switch of.Kind {
	case types.KindDate:
		return t.date.checkRead()
	case types.KindTimestamp:
		return t.timestamp.checkRead()
	case types.KindTimestampNTZ:
		return t.timestampNTZ.checkRead()
	case types.KindTime:
		return t.timeOfDay.checkRead()
	default:
		for _, child := range of.Children() {
			if err := t.CheckRead(child); err != nil {
				return err
			}
		}
		return nil
	}
}

// CheckInference returns the error of a pattern that inference cannot do without. A bad dateFormat only matches nothing.
func (t *Times) CheckInference() error {
	return cmp.Or(t.timestamp.checkRead(), t.timestampNTZ.checkRead())
}

func (f *timeFormat) checkRead() error { return cmp.Or(f.writeErr, f.readErr) }

// CheckMalformed takes a text that does not fit a type, and returns an error if the policy forbids calling it malformed.
func (t *Times) CheckMalformed(of *types.Type, text string) error {
	var lenient *calendar.Lenient
	switch of.Kind {
	case types.KindDate:
		lenient = t.date.lenient
	case types.KindTimestamp:
		lenient = t.timestamp.lenient
	default: // The policy applies to no other type.
	}
	if !t.RefusesLegacy || lenient == nil {
		return nil
	}
	if _, ok := lenient.Parse(text); !ok {
		return nil
	}
	return sparkerr.Upgrade.New("INCONSISTENT_BEHAVIOR_CROSS_VERSION.PARSE_DATETIME_BY_NEW_PARSER",
		"Failed to parse %q as a %s in the new parser, although Spark 2 could. "+
			"Set %s to LEGACY to read it, or to CORRECTED to treat it as malformed.",
		text, of.SQL(), conf.TimeParserPolicy.Key)
}

// DatesFallBack reports whether a date that does not fit the pattern is tried in other formats.
func (t *Times) DatesFallBack() bool { return t.date.fallback }

// HasDatePattern reports whether the user gave dateFormat.
func (t *Times) HasDatePattern() bool { return t.date.given }

// isoDate reads exactly yyyy-MM-dd.
func isoDate(text string) (int32, bool) {
	if len(text) != 10 || text[4] != '-' || text[7] != '-' {
		return 0, false
	}
	y0, y1, y2, y3 := text[0]-'0', text[1]-'0', text[2]-'0', text[3]-'0'
	m0, m1 := text[5]-'0', text[6]-'0'
	d0, d1 := text[8]-'0', text[9]-'0'
	if max(y0, y1, y2, y3, m0, m1, d0, d1) > 9 {
		return 0, false
	}
	year := int(y0)*1000 + int(y1)*100 + int(y2)*10 + int(y3)
	return calendar.MakeDate(year, int(m0)*10+int(m1), int(d0)*10+int(d1))
}

// StrictDate reads a date in the user's pattern or else as yyyy-MM-dd, as inference does.
func (t *Times) StrictDate(text string) (int32, bool) {
	switch {
	case t.Legacy:
		return t.legacyDate(text)
	case t.date.readErr != nil:
		return 0, false
	case t.date.read == nil:
		return isoDate(text)
	}
	stamp, ok := t.date.read.Parse(text)
	return stamp.Date, ok
}

func (t *Times) legacyDate(text string) (int32, bool) {
	if t.date.lenient == nil {
		return 0, false
	}
	stamp, ok := t.date.lenient.Parse(text)
	if !ok || stamp.Zone == nil {
		return stamp.Date, ok
	}
	instant, ok := t.date.lenient.Instant(text, t.Zone)
	return t.Zone.Date(instant), ok
}

// Date reads a date.
func (t *Times) Date(text string) (int32, bool) {
	if date, ok := t.StrictDate(text); ok {
		return date, true
	}
	hasPattern := t.Legacy || t.date.read != nil
	if hasPattern && !t.date.fallback {
		return 0, false
	}
	return calendar.ParseDate(text)
}

// strictTimestamp reads an instant without the fallback, as inference does.
func (t *Times) strictTimestamp(text string) (int64, bool) {
	switch {
	case t.Legacy && t.timestamp.lenient != nil:
		return t.timestamp.lenient.Instant(text, t.Zone)
	case t.timestamp.read == nil:
		return calendar.ParseTimestamp(text, t.Zone)
	}
	if stamp, ok := t.timestamp.read.Parse(text); ok {
		return stamp.Instant(t.Zone)
	}
	return 0, false
}

// Timestamp reads an instant.
func (t *Times) Timestamp(text string) (int64, bool) {
	hasPattern := t.timestamp.read != nil || (t.Legacy && t.timestamp.lenient != nil)
	if hasPattern {
		if instant, ok := t.strictTimestamp(text); ok || !t.timestamp.fallback {
			return instant, ok
		}
	}
	return calendar.ParseTimestamp(text, t.Zone)
}

// TimestampNTZ reads a local time, which must not name a zone.
func (t *Times) TimestampNTZ(text string) (int64, bool) {
	var stamp calendar.Stamp
	var ok bool
	if t.timestampNTZ.read != nil {
		stamp, ok = t.timestampNTZ.read.Parse(text)
	} else {
		stamp, ok = calendar.ParseStamp(text)
	}
	if !ok || stamp.Zone != nil {
		return 0, false
	}
	return stamp.Local()
}

// InferTimestamp returns the type of timestamp that a text holds, or nil.
func (t *Times) InferTimestamp(text string) *types.Type {
	if t.PreferNTZ {
		if _, ok := t.TimestampNTZ(text); ok {
			return types.TimestampNTZ
		}
	}
	if _, ok := t.strictTimestamp(text); ok {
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
			if t.timeOfDay.read == nil {
				return calendar.ParseTime(text)
			}
			stamp, ok := t.timeOfDay.read.Parse(text)
			return stamp.Clock * nanosPerMicro, ok
		}
	case types.KindYearMonth, types.KindDayTime:
		return func(text string) (int64, bool) {
			value, err := calendar.ParseInterval(text, of)
			return value, err == nil
		}
	default:
		return nil
	}
}

// AppendInterval appends the calendar interval that a text gives, or else NULL.
func AppendInterval(out *vector.Vector, text string) {
	interval, err := calendar.ParseCalendarInterval(text)
	if err != nil {
		out.AppendNull()
		return
	}
	vector.Push(out, interval)
}

// Formatter returns how a value that is not NULL is printed.
func (t *Times) Formatter(of *types.Type) text.Formatter {
	switch {
	case of.Kind == types.KindDate && t.date.given:
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return t.date.write.AppendDate(dst, vector.At[int32](v, row))
		}
	case of.Kind == types.KindTime && t.timeOfDay.given:
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return t.timeOfDay.write.Append(dst, vector.At[int64](v, row)/nanosPerMicro, calendar.UTC)
		}
	case of.Kind == types.KindTimestampNTZ:
		return timestampFormatter(t.timestampNTZ.write, calendar.UTC)
	case of.Kind == types.KindTimestamp:
		return timestampFormatter(t.timestamp.write, t.Zone)
	}
	return text.NewFormatter(of, t.Zone.Location, text.Legacy)
}

func timestampFormatter(pattern *calendar.Pattern, zone *calendar.Zone) text.Formatter {
	return func(dst []byte, v *vector.Vector, row int) []byte {
		return pattern.Append(dst, vector.At[int64](v, row), zone)
	}
}
