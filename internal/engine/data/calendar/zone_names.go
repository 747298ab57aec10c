package calendar

import (
	_ "embed" // for the abbreviations
	"regexp"
	"strings"
	"sync"
	"time"

	"vonk/internal/engine/sparkerr"
)

//go:embed zone_abbreviations.txt
var abbreviationTable string

// season is the part of the year that an abbreviation is for. Its values are the columns of the table.
type season int

const (
	standardTime season = iota
	summerTime
	anySeason
)

type abbreviation struct {
	region string
	season season
}

var abbreviations = sync.OnceValue(func() map[string]abbreviation {
	all := map[string]abbreviation{}
	for line := range strings.Lines(abbreviationTable) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		columns := strings.Fields(line)
		for column, names := range columns[1:] {
			for name := range strings.SplitSeq(names, ",") {
				all[name] = abbreviation{columns[0], season(column)}
			}
		}
	}
	delete(all, "-")
	return all
})

// abbreviationAt returns in capitals the longest abbreviation of a zone that a text begins with, or "".
func abbreviationAt(text string) string {
	const longest = 5
	letters := 0
	for letters < min(len(text), longest) && isLetter(text[letters]) {
		letters++
	}
	name := strings.ToUpper(text[:letters])
	for name != "" && abbreviations()[name].region == "" {
		name = name[:len(name)-1]
	}
	return name
}

var longZoneName = regexp.MustCompile(`^[A-Z][a-z][\pL .&'-]{1,40}? Time\b`)

// longZoneName reads a name such as Pacific Standard Time, or returns nil. One that vonk lacks is refused, not malformed.
func (r *parseState) longZoneName() *zoneName {
	if !strings.Contains(r.rest, " ") {
		return nil
	}
	for i := range zoneNames {
		if r.take(zoneNames[i].long) {
			return &zoneNames[i]
		}
	}
	if name := longZoneName.FindString(r.rest); name != "" {
		panic(sparkerr.Unsupported("reading the time zone name %q; use an abbreviation, a region or an offset", name))
	}
	return nil
}

// zoneName is what a zone is called at some time of year, and a region that is called so.
type zoneName struct {
	short, long, region string
	offset              int64
}

var zoneNames = []zoneName{
	{"UTC", "Coordinated Universal Time", "UTC", 0},
	{"GMT", "Greenwich Mean Time", "UTC", 0},
	{"BST", "British Summer Time", "Europe/London", Hour},
	{"WET", "Western European Standard Time", "Europe/Lisbon", 0},
	{"WEST", "Western European Summer Time", "Europe/Lisbon", Hour},
	{"CET", "Central European Standard Time", "Europe/Paris", Hour},
	{"CEST", "Central European Summer Time", "Europe/Paris", 2 * Hour},
	{"EET", "Eastern European Standard Time", "Europe/Bucharest", 2 * Hour},
	{"EEST", "Eastern European Summer Time", "Europe/Bucharest", 3 * Hour},
	{"MSK", "Moscow Standard Time", "Europe/Moscow", 3 * Hour},
	{"IST", "India Standard Time", "Asia/Kolkata", 5*Hour + 30*Minute},
	{"JST", "Japan Standard Time", "Asia/Tokyo", 9 * Hour},
	{"KST", "Korean Standard Time", "Asia/Seoul", 9 * Hour},
	{"HKT", "Hong Kong Standard Time", "Asia/Hong_Kong", 8 * Hour},
	{"AEST", "Australian Eastern Standard Time", "Australia/Sydney", 10 * Hour},
	{"AEDT", "Australian Eastern Daylight Time", "Australia/Sydney", 11 * Hour},
	{"NZST", "New Zealand Standard Time", "Pacific/Auckland", 12 * Hour},
	{"NZDT", "New Zealand Daylight Time", "Pacific/Auckland", 13 * Hour},
	{"EST", "Eastern Standard Time", "America/New_York", -5 * Hour},
	{"EDT", "Eastern Daylight Time", "America/New_York", -4 * Hour},
	{"CST", "Central Standard Time", "America/Chicago", -6 * Hour},
	{"CDT", "Central Daylight Time", "America/Chicago", -5 * Hour},
	{"CST", "China Standard Time", "Asia/Shanghai", 8 * Hour},
	{"MST", "Mountain Standard Time", "America/Denver", -7 * Hour},
	{"MDT", "Mountain Daylight Time", "America/Denver", -6 * Hour},
	{"PST", "Pacific Standard Time", "America/Los_Angeles", -8 * Hour},
	{"PDT", "Pacific Daylight Time", "America/Los_Angeles", -7 * Hour},
}

func (s *step) appendZoneName(dst []byte, instant int64, zone *Zone) []byte {
	short, seconds := time.UnixMicro(instant).In(zone.Location).Zone()
	numeric := strings.ContainsAny(short, "+-")
	switch {
	case numeric && short == zone.Location.String():
		return zone.AppendID(dst)
	case s.letter == 'z' && s.count < 4 && !numeric && short != "LMT":
		return append(dst, short...)
	}
	for _, name := range zoneNames {
		if s.letter == 'z' && name.short == short && name.offset == int64(seconds)*Second {
			return append(dst, name.long...)
		}
	}
	// The names are Java's locale data, of which only the most common are here.
	panic(sparkerr.Unsupported("the pattern %s for the time zone %s; use VV or XXX",
		strings.Repeat(string(s.letter), s.count), zone.Location))
}
