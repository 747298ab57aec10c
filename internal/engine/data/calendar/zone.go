package calendar

import (
	"math"
	"strings"
	"sync"
	"time"

	"vonk/internal/engine/conf"
)

const (
	bucketShift  = 44               // about 200 days of microseconds, so that a bucket spans few changes of offset
	tableStart   = -200 * 365 * Day // no zone changed its offset before this
	tableEnd     = 530 * 365 * Day  // later instants are folded back by whole eras
	microsPerEra = daysPerEra * Day
)

// Zone converts between instants and the local times of a time zone. Tasks may share it.
//
// It is a table of the periods between changes of offset, with an index by time. For Amsterdam in 2024:
//
//	period   p           p+1         p+2
//	offsets  +1h         +2h         +1h
//	ends     31 March    27 October  30 March 2025
//
// An instant in July falls into a bucket that begins in period p or p+1, and a short scan of ends from there finds p+1.
type Zone struct {
	Location *time.Location

	// Period i has offsets[i] and lasts until the instant ends[i]. A zone that never changes has one.
	offsets, ends []int64
	buckets       []uint16 // the period in which each bucket of time begins
}

// UTC is the zone in which a local time is its instant, and so the one to use for TIMESTAMP_NTZ.
var UTC = ZoneOf(time.UTC)

var zones sync.Map // name to *Zone

// ZoneOf returns the Zone of a location. Call it once, and not for each row.
func ZoneOf(location *time.Location) *Zone {
	if known, ok := zones.Load(location.String()); ok {
		return known.(*Zone)
	}
	z := &Zone{Location: location}
	for at := time.UnixMicro(tableStart).In(location); at.UnixMicro() < tableEnd; {
		_, seconds := at.Zone()
		offset := int64(seconds) * Second
		if len(z.offsets) == 0 {
			z.offsets = append(z.offsets, offset)
		} else if offset != z.offsets[len(z.offsets)-1] {
			z.offsets, z.ends = append(z.offsets, offset), append(z.ends, at.UnixMicro())
		}
		_, end := at.ZoneBounds()
		if end.IsZero() {
			break
		}
		if !end.After(at) { // Go ends a leap year's last period a day early.
			end = at.Add(24 * time.Hour)
		}
		at = end
	}

	z.ends = append(z.ends, math.MaxInt64)
	for at, period := int64(tableStart), 0; !z.IsFixed() && at <= tableEnd; at += 1 << bucketShift {
		for z.ends[period] <= at {
			period++
		}
		z.buckets = append(z.buckets, uint16(period))
	}
	zones.Store(location.String(), z)
	return z
}

var namedZones sync.Map // as written, to *Zone

// NamedZone returns the zone of a region, an abbreviation or an offset, or nil if there is none.
func NamedZone(name string) *Zone {
	if name == "Z" {
		return UTC
	}
	if known, ok := namedZones.Load(name); ok {
		return known.(*Zone)
	}
	location, err := conf.Zone(name)
	if err != nil {
		return nil
	}
	z := ZoneOf(location)
	namedZones.Store(strings.Clone(name), z)
	return z
}

// IsFixed reports whether the zone's offset never changes.
func (z *Zone) IsFixed() bool { return len(z.offsets) == 1 }

// foldIntoTable moves a time far from ours into the table, where the same rules hold.
func foldIntoTable(at int64) int64 {
	if limit := int64(tableEnd - 365*Day); at > limit {
		return at - ((at-limit)/microsPerEra+1)*microsPerEra
	}
	return max(at, tableStart+Day)
}

func (z *Zone) period(instant int64) int {
	period := int(z.buckets[(instant-tableStart)>>bucketShift])
	for z.ends[period] <= instant {
		period++
	}
	return period
}

// Offset returns how far the zone's clocks are ahead of UTC at an instant, in microseconds.
func (z *Zone) Offset(instant int64) int64 {
	if z.IsFixed() {
		return z.offsets[0]
	}
	return z.offsets[z.period(foldIntoTable(instant))]
}

// Local returns what the zone's clocks show at an instant.
func (z *Zone) Local(instant int64) int64 { return instant + z.Offset(instant) }

// Date returns the date in the zone at an instant.
func (z *Zone) Date(instant int64) int32 {
	date, clock := Split(instant)
	return date + int32(FloorDiv(clock+z.Offset(instant), Day))
}

// Instant returns when the zone's clocks show a local time. As in Java, a time that they show twice
// is the earlier one, and a time that they skip moves forward by the length of the gap.
func (z *Zone) Instant(local int64) int64 {
	if z.IsFixed() {
		return local - z.offsets[0]
	}
	at := foldIntoTable(local)
	period := z.period(at - Day)
	for period+1 < len(z.offsets) && at >= z.ends[period]+max(z.offsets[period], z.offsets[period+1]) {
		period++
	}
	return local - z.offsets[period]
}

// InstantLike is Instant, except that of two instants it picks the one with the given offset.
func (z *Zone) InstantLike(local, offset int64) int64 {
	if z.Offset(local-offset) == offset {
		return local - offset
	}
	return z.Instant(local)
}

// Midnight returns the first instant of a date, and whether it is in range.
func (z *Zone) Midnight(date int32) (int64, bool) {
	local, ok := Join(int64(date), 0)
	instant := z.Instant(local)
	if !ok || z.IsFixed() || z.Local(instant) == local {
		return instant, ok
	}
	// Midnight was skipped, so the day began when the clocks jumped.
	folded := foldIntoTable(instant)
	return instant - folded + z.ends[z.period(folded)-1], true
}

// Shift moves an instant by months and then days on the zone's calendar, and then by microseconds.
// It reports whether the result is in range.
func (z *Zone) Shift(instant, months, days, micros int64) (int64, bool) {
	type move struct{ months, days int64 }
	for _, by := range [...]move{{months: months}, {days: days}} {
		if by == (move{}) {
			continue
		}
		offset := z.Offset(instant)
		date, clock := splitAt(instant, offset)
		moved := int64(date) + by.days
		if by.months != 0 {
			moved = AddMonths(date, by.months)
		}
		local, ok := Join(moved, clock)
		if !ok {
			return 0, false
		}
		instant = z.InstantLike(local, offset)
	}
	return Add(instant, micros)
}
