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

// Times is how dates and times are spelled. Without a pattern they are read as a cast reads them,
// and written as in ISO 8601.
type Times struct {
	Zone *calendar.Zone
	// PreferNTZ says that inference takes a timestamp without a zone for TIMESTAMP_NTZ.
	PreferNTZ bool
	// Legacy says that dates and timestamps are read as Spark 2 read them.
	Legacy bool
	// RefusesLegacy says that a text which only Spark 2 could read is an error; see CheckMalformed.
	RefusesLegacy bool

	date, instant, local, clock spelling
}

type spelling struct {
	given       bool
	read, write *calendar.Pattern
	readErr     error             // a pattern may serve only for writing
	writeErr    error             // a reader fails on it only if it reads that type
	lenient     *calendar.Lenient // how Spark 2 read it; nil under the default policy
	fallback    bool              // to a cast, when the pattern fails
}

const (
	fallbackOption  = "enableDateTimeParsingFallback"
	isoDatePattern  = "yyyy-MM-dd"
	legacyTimestamp = "yyyy-MM-dd'T'HH:mm:ss.SSSXXX"
)

// NewTimes reads the options timeZone and those that end in Format.
func NewTimes(o *option.Parser) *Times {
	policy := conf.TimeParserPolicy.In(o.Conf)
	t := &Times{
		Zone:          calendar.ZoneOf(option.Parse[*time.Location](o, conf.Zone, conf.TimeZone.In(o.Conf), "timeZone")),
		PreferNTZ:     conf.TimestampType.In(o.Conf) == "TIMESTAMP_NTZ",
		Legacy:        policy == "LEGACY",
		RefusesLegacy: policy == "EXCEPTION",
		local:         newSpelling(o, "timestampNTZFormat", "yyyy-MM-dd'T'HH:mm:ss[.SSS]"),
		clock:         newSpelling(o, "timeFormat", "HH:mm:ss"),
	}
	if t.Legacy {
		t.date = newLegacySpelling(o, "dateFormat", isoDatePattern)
		t.instant = newLegacySpelling(o, "timestampFormat", legacyTimestamp)
	} else {
		t.date = newSpelling(o, "dateFormat", isoDatePattern)
		t.instant = newSpelling(o, "timestampFormat", "yyyy-MM-dd'T'HH:mm:ss[.SSS][XXXXX]")
	}
	if t.RefusesLegacy {
		// A pattern that Spark 2 did not have read nothing there.
		t.date.lenient, _ = calendar.CompileLenient(o.Text("dateFormat", isoDatePattern))
		t.instant.lenient, _ = calendar.CompileLenient(o.Text("timestampFormat", legacyTimestamp))
	}
	t.date.fallback = o.Bool(fallbackOption, t.Legacy || !t.date.given)
	t.instant.fallback = o.Bool(fallbackOption, t.Legacy || !t.instant.given)
	return t
}

// ObeyFallback applies a format's own setting for the default of the option enableDateTimeParsingFallback.
func (t *Times) ObeyFallback(o *option.Parser, setting conf.Setting[bool]) {
	if setting.IsSet(o.Conf) {
		fallback := o.Bool(fallbackOption, setting.In(o.Conf))
		t.date.fallback, t.instant.fallback = fallback, fallback
	}
}

func newSpelling(o *option.Parser, name, standard string) (s spelling) {
	pattern, given := o.Get(name)
	s.write, s.writeErr = calendar.Compile(cmp.Or(pattern, standard), calendar.Formatting)
	if given {
		s.given = true
		s.read, s.readErr = calendar.Compile(pattern, calendar.Parsing)
	}
	return s
}

func newLegacySpelling(o *option.Parser, name, standard string) (s spelling) {
	_, s.given = o.Get(name)
	pattern := o.Text(name, standard)
	s.lenient, s.readErr = calendar.CompileLenient(pattern)
	s.write, s.writeErr = calendar.CompileLegacyFormat(pattern)
	// In these files S was always a fraction, as it is today, and not a number of milliseconds.
	if today, _ := calendar.Compile(pattern, calendar.Formatting); today != nil && today.Uses("S") {
		s.write = today
	}
	return s
}

// RequireISODates has dates without a pattern read only as yyyy-MM-dd, unless the fallback is on.
func (t *Times) RequireISODates() {
	if !t.date.given && !t.date.fallback {
		t.date.read = t.date.write
	}
}

// CheckPatterns returns the fault of any pattern that is not valid. Whatever writes must ask first.
func (t *Times) CheckPatterns() error {
	return cmp.Or(t.date.writeErr, t.instant.writeErr, t.local.writeErr, t.clock.writeErr)
}

// CheckRead returns the fault of a pattern that reading a type needs and cannot use. As in Spark, the others do no harm.
func (t *Times) CheckRead(of *types.Type) error {
	switch of.Kind {
	case types.KindDate:
		return t.date.faultInReading()
	case types.KindTimestamp:
		return t.instant.faultInReading()
	case types.KindTimestampNTZ:
		return t.local.faultInReading()
	case types.KindTime:
		return t.clock.faultInReading()
	}
	for _, child := range of.Children() {
		if err := t.CheckRead(child); err != nil {
			return err
		}
	}
	return nil
}

// CheckInference returns the fault of a pattern that inference cannot do without. A bad dateFormat only matches nothing.
func (t *Times) CheckInference() error {
	return cmp.Or(t.instant.faultInReading(), t.local.faultInReading())
}

func (s *spelling) faultInReading() error { return cmp.Or(s.writeErr, s.readErr) }

// CheckMalformed takes a text that does not fit a type, and returns an error if the policy forbids calling it malformed.
func (t *Times) CheckMalformed(of *types.Type, text string) error {
	lenient := t.date.lenient
	if of.Kind == types.KindTimestamp {
		lenient = t.instant.lenient
	}
	if !t.RefusesLegacy || lenient == nil || (of.Kind != types.KindDate && of.Kind != types.KindTimestamp) {
		return nil
	}
	if _, ok := lenient.Parse(text); !ok {
		return nil
	}
	return sparkerr.Upgrade.New("INCONSISTENT_BEHAVIOR_CROSS_VERSION.PARSE_DATETIME_BY_NEW_PARSER",
		"Only Spark 2 read %q as a %s. Set %s to LEGACY to read it, or to CORRECTED to call it malformed.", text, of.SQL(), conf.TimeParserPolicy.Key)
}

// DatesFallBack reports whether a date that does not fit the pattern is tried in other spellings.
func (t *Times) DatesFallBack() bool { return t.date.fallback }

// HasDatePattern reports whether the user gave dateFormat.
func (t *Times) HasDatePattern() bool { return t.date.given }

// isoDate reads exactly yyyy-MM-dd.
func isoDate(text string) (int32, bool) {
	if len(text) != 10 || text[4] != '-' || text[7] != '-' {
		return 0, false
	}
	y0 := text[0] - '0'
	y1 := text[1] - '0'
	y2 := text[2] - '0'
	y3 := text[3] - '0'
	m0 := text[5] - '0'
	m1 := text[6] - '0'
	d0 := text[8] - '0'
	d1 := text[9] - '0'
	if max(y0, y1, y2, y3, m0, m1, d0, d1) > 9 {
		return 0, false
	}
	return calendar.MakeDate(int(y0)*1000+int(y1)*100+int(y2)*10+int(y3), int(m0)*10+int(m1), int(d0)*10+int(d1))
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
	if date, ok := t.StrictDate(text); ok || (!t.date.fallback && (t.Legacy || t.date.read != nil)) {
		return date, ok
	}
	return calendar.ParseDate(text)
}

// strictTimestamp reads an instant without the fallback, as inference does.
func (t *Times) strictTimestamp(text string) (int64, bool) {
	switch {
	case t.Legacy && t.instant.lenient != nil:
		return t.instant.lenient.Instant(text, t.Zone)
	case t.instant.read == nil:
		return calendar.ParseTimestamp(text, t.Zone)
	default:
		if stamp, ok := t.instant.read.Parse(text); ok {
			return stamp.Instant(t.Zone)
		}
	}
	return 0, false
}

// Timestamp reads an instant.
func (t *Times) Timestamp(text string) (int64, bool) {
	hasPattern := t.instant.read != nil || (t.Legacy && t.instant.lenient != nil)
	if hasPattern {
		if instant, ok := t.strictTimestamp(text); ok || !t.instant.fallback {
			return instant, ok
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

// AppendInterval appends the calendar interval that a text spells, or else NULL.
func AppendInterval(out *vector.Vector, text string) {
	interval, err := calendar.ParseCalendarInterval(text)
	if err != nil {
		out.AppendNull()
		return
	}
	vector.Push(out, interval)
}

// Formatter returns how a value that is not NULL is spelled.
func (t *Times) Formatter(of *types.Type) text.Formatter {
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
		return text.NewFormatter(of, t.Zone.Location, text.Legacy)
	}
	return func(dst []byte, v *vector.Vector, row int) []byte {
		return pattern.Append(dst, vector.At[int64](v, row), zone)
	}
}
