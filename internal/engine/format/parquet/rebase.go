package parquet

import (
	"slices"
	"time"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
)

// Spark 2 and Hive count in a calendar that is Julian before 15 October 1582, and in zones that have
// today's standard offset before 1900. Rebasing keeps the date and time that a value displays as.
const year1900 = -2_208_988_800_000_000

// The rebase modes.
const (
	rebaseException = "EXCEPTION" // an ancient value is an error
	rebaseCorrected = "CORRECTED" // values stay as they are
	rebaseLegacy    = "LEGACY"    // the file has the old calendar
)

var rebaseModes = conf.OneOf(rebaseException, rebaseCorrected, rebaseLegacy)

type direction bool

const (
	forReading direction = false
	forWriting direction = true
)

// calendars says how a file counts dates and timestamps, and INT96 timestamps.
type calendars struct{ dates, int96 rebase }

type rebase struct {
	mode    string // one of rebaseModes
	setting string // that chose it
	zone    *time.Location
}

func rebaseOf(setting conf.Setting[string], c conf.Conf) rebase {
	return rebase{mode: setting.In(c), setting: setting.Key, zone: conf.TimeZone.In(c)}
}

// calendarsOf goes by the footer of a file that Spark wrote, and otherwise by the settings.
func (f *Format) calendarsOf(meta *footer) calendars {
	cal := f.readCalendars
	version, bySpark := meta.values[keyVersion]
	if !bySpark {
		return cal
	}
	modeOf := func(since, key string) string {
		if _, legacy := meta.values[key]; legacy || version < since {
			return rebaseLegacy
		}
		return rebaseCorrected
	}
	cal.dates.mode = modeOf("3.0.0", keyLegacyDates)
	cal.int96.mode = modeOf("3.1.0", keyLegacyInt96)
	if name, ok := meta.values[keyZone]; ok {
		if zone, err := conf.Zone(name); err == nil {
			cal.dates.zone, cal.int96.zone = zone, zone
		}
	}
	return cal
}

// rebaser returns a flat vector's values in the other calendar.
type rebaser func(*vector.Arena, *vector.Vector) (*vector.Vector, error)

func rebased(convert converter, rebase rebaser) converter {
	if rebase == nil {
		return convert
	}
	return func(a *vector.Arena, r raw) (*vector.Vector, error) {
		v, err := convert(a, r)
		if err != nil {
			return nil, err
		}
		return rebase(a, v)
	}
}

func (r rebase) days(dir direction) rebaser {
	if dir == forWriting {
		return rebaseBelow(r, dir, calendar.FirstGregorianDay, calendar.ToJulian)
	}
	return rebaseBelow(r, dir, calendar.FirstGregorianDay, calendar.FromJulian)
}

func (r rebase) timestamps(dir direction) rebaser {
	if r.mode != rebaseLegacy {
		return rebaseBelow[int64](r, dir, year1900, nil)
	}
	zone := calendar.ZoneOf(r.zone)
	now := time.Now()
	_, winter := time.Date(now.Year(), 1, 1, 0, 0, 0, 0, r.zone).Zone()
	_, summer := time.Date(now.Year(), 7, 1, 0, 0, 0, 0, r.zone).Zone()
	standard := int64(min(winter, summer)) * calendar.Second
	return rebaseBelow(r, dir, year1900, func(instant int64) int64 {
		if dir == forWriting {
			day, clock := calendar.Split(zone.Local(instant))
			return int64(calendar.ToJulian(day))*microsPerDay + clock - standard
		}
		day, clock := calendar.Split(instant + standard)
		return zone.Instant(int64(calendar.FromJulian(day))*microsPerDay + clock)
	})
}

// rebaseBelow returns what moves the values below a limit, or nil if all values stay as they are.
func rebaseBelow[T int32 | int64](r rebase, dir direction, limit T, move func(T) T) rebaser {
	if r.mode == rebaseCorrected {
		return nil
	}
	return func(a *vector.Arena, v *vector.Vector) (*vector.Vector, error) {
		if v.Len == 0 || slices.Min(vector.Values[T](v)) >= limit {
			return v, nil
		}
		if r.mode == rebaseException {
			condition := "INCONSISTENT_BEHAVIOR_CROSS_VERSION.READ_ANCIENT_DATETIME"
			if dir == forWriting {
				condition = "INCONSISTENT_BEHAVIOR_CROSS_VERSION.WRITE_ANCIENT_DATETIME"
			}
			return nil, sparkerr.Upgrade.New(condition,
				"A date before 1582-10-15, or a timestamp before 1900, is ambiguous: Spark 2 and Hive use an older calendar for it. "+
					"Set %s to LEGACY for their calendar, or to CORRECTED for today's.", r.setting)
		}
		moved, out := vector.Make[T](a, v.Type, v.Len)
		for i, x := range vector.Values[T](v) {
			out[i] = x
			if x < limit {
				out[i] = move(x)
			}
		}
		return moved, nil
	}
}
