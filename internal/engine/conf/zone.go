package conf

import (
	"cmp"
	"errors"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Results must not depend on the machine's zone files.
)

var (
	offsetPattern = regexp.MustCompile(`^(?:UTC|GMT|UT)?([+-])(\d\d?)(?::(\d\d?)(?::(\d\d))?|(\d\d)(\d\d)?)?$`)
	zones         sync.Map // name to *time.Location
)

// shortZones are the abbreviations that Java, and so Spark, takes for zones.
var shortZones = map[string]string{
	"Z": "UTC", "UT": "UTC", "EST": "-05:00", "MST": "-07:00", "HST": "-10:00",
	"ACT": "Australia/Darwin", "AET": "Australia/Sydney", "AGT": "America/Argentina/Buenos_Aires",
	"ART": "Africa/Cairo", "AST": "America/Anchorage", "BET": "America/Sao_Paulo", "BST": "Asia/Dhaka",
	"CAT": "Africa/Harare", "CNT": "America/St_Johns", "CST": "America/Chicago", "CTT": "Asia/Shanghai",
	"EAT": "Africa/Addis_Ababa", "ECT": "Europe/Paris", "IET": "America/Indiana/Indianapolis", //nolint:misspell // ECT is a zone
	"IST": "Asia/Kolkata", "JST": "Asia/Tokyo", "MIT": "Pacific/Apia", "NET": "Asia/Yerevan",
	"NST": "Pacific/Auckland", "PLT": "Asia/Karachi", "PNT": "America/Phoenix", "PRT": "America/Puerto_Rico",
	"PST": "America/Los_Angeles", "SST": "Pacific/Guadalcanal", "VST": "Asia/Ho_Chi_Minh",
}

// Zone parses a time zone: a region, an abbreviation or an offset. Every name of UTC gives time.UTC.
func Zone(name string) (*time.Location, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	zone, ok := loadZone(cmp.Or(shortZones[name], name))
	if !ok {
		return nil, errors.New("it must be a time zone such as Europe/Amsterdam or +01:00")
	}
	zones.Store(strings.Clone(name), zone)
	return zone, nil
}

func loadZone(name string) (*time.Location, bool) {
	match := offsetPattern.FindStringSubmatch(name)
	if match == nil {
		if name == "Etc/UTC" || name == "GMT" {
			return time.UTC, true
		}
		zone, err := time.LoadLocation(strings.Clone(name))
		return zone, err == nil && name != "" && name != "Local"
	}
	hours, _ := strconv.Atoi(match[2])
	minutes, _ := strconv.Atoi(match[3] + match[5])
	seconds, _ := strconv.Atoi(match[4] + match[6])
	offset := hours*3600 + minutes*60 + seconds
	valid := minutes < 60 && seconds < 60 && offset <= 18*3600
	if match[1] == "-" {
		offset = -offset
	}
	return time.FixedZone(strings.Clone(name), offset), valid
}

// machineZone names the machine's zone, which Go's time.Local does not.
func machineZone() string {
	name := strings.TrimPrefix(os.Getenv("TZ"), ":")
	if name == "" {
		link, _ := os.Readlink("/etc/localtime")
		_, name, _ = strings.Cut(link, "zoneinfo/")
	}
	if _, err := Zone(name); err != nil {
		return "UTC"
	}
	return name
}
