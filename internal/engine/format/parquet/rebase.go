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
// today's standard offset before 1900. Rebasing keeps what a value reads as on the wall.
const year1900 = -2_208_988_800_000_000

// calendars says how a file counts dates and timestamps, and INT96 timestamps.
type calendars struct{ dates, int96 rebase }

type rebase struct {
	mode    string // one of rebaseModes
	setting string // that chose it
	zone    *time.Location
}

// calendarsOf believes a file that Spark wrote, and otherwise the settings.
func (f *Format) calendarsOf(meta *footer) calendars {
	cal := f.readCalendars
	version, bySpark := meta.values[keyVersion]
	if !bySpark {
		return cal
	}
	modeOf := func(since, key string) string {
		if _, legacy := meta.values[key]; legacy || version < since {
			return "LEGACY"
		}
		return "CORRECTED"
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

func (r rebase) days(writing bool) rebaser {
	if writing {
		return rebaseBelow(r, writing, calendar.FirstGregorianDay, calendar.ToJulian)
	}
	return rebaseBelow(r, writing, calendar.FirstGregorianDay, calendar.FromJulian)
}

func (r rebase) timestamps(writing bool) rebaser {
	if r.mode != "LEGACY" {
		return rebaseBelow[int64](r, writing, year1900, nil)
	}
	zone, now := calendar.ZoneOf(r.zone), time.Now()
	_, winter := time.Date(now.Year(), 1, 1, 0, 0, 0, 0, r.zone).Zone()
	_, summer := time.Date(now.Year(), 7, 1, 0, 0, 0, 0, r.zone).Zone()
	standard := int64(min(winter, summer)) * 1e6
	return rebaseBelow(r, writing, year1900, func(instant int64) int64 {
		if writing {
			day, clock := calendar.Split(zone.Local(instant))
			return int64(calendar.ToJulian(day))*microsPerDay + clock - standard
		}
		day, clock := calendar.Split(instant + standard)
		return zone.Instant(int64(calendar.FromJulian(day))*microsPerDay + clock)
	})
}

// rebaseBelow returns nil if values stay as they are.
func rebaseBelow[T int32 | int64](r rebase, writing bool, limit T, move func(T) T) rebaser {
	if r.mode == "CORRECTED" {
		return nil
	}
	return func(a *vector.Arena, v *vector.Vector) (*vector.Vector, error) {
		if v.Len == 0 || slices.Min(vector.Values[T](v)) >= limit {
			return v, nil
		}
		if r.mode == "EXCEPTION" {
			condition := "INCONSISTENT_BEHAVIOR_CROSS_VERSION.READ_ANCIENT_DATETIME"
			if writing {
				condition = "INCONSISTENT_BEHAVIOR_CROSS_VERSION.WRITE_ANCIENT_DATETIME"
			}
			return nil, sparkerr.Upgrade.New(condition, "A date before 1582-10-15, or a timestamp before 1900, means another day to Spark 2 and Hive than to later programs. Set %s to LEGACY for their calendar, or to CORRECTED for today's.", r.setting)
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
