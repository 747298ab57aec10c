package calendar

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"vonk/internal/engine/data/types"
)

func TestCivilAgreesWithTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 20000 {
		date := int32(random.Uint32()) >> (i % 20)
		want := time.Unix(int64(date)*86400, 0).UTC()
		year, month, day := Civil(date)
		weekYear, week := ISOWeek(date)
		wantWeekYear, wantWeek := want.ISOWeek()
		if year != want.Year() || month != int(want.Month()) || day != want.Day() || Days(year, month, day) != int64(date) ||
			weekYear != wantWeekYear || week != wantWeek || DayOfYear(date) != want.YearDay() {
			t.Fatalf("date %d is %d-%d-%d, want %s", date, year, month, day, want)
		}
		if back, ok := ParseDate(string(AppendDate(nil, date))); !ok || back != date {
			t.Fatalf("%s reads back as %d", AppendDate(nil, date), back)
		}
	}
}

func TestZonesAgreeWithTime(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, name := range []string{"America/Los_Angeles", "Australia/Lord_Howe", "Pacific/Apia", "Asia/Tokyo", "+05:30"} {
		zone := NamedZone(name)
		for i := range 5000 {
			instant := int64(random.Uint64()) >> (4 + i%10)
			if _, want := time.UnixMicro(instant).In(zone.Location).Zone(); zone.Offset(instant) != int64(want)*Second {
				t.Fatalf("%s at %d has offset %d, want %d s", name, instant, zone.Offset(instant), want)
			}
			if local := zone.Local(instant); zone.Local(zone.Instant(local)) != local || zone.Instant(local) > instant {
				t.Fatalf("%s: local time %d does not come back", name, local)
			}
		}
	}
}

func TestParseTimestamp(t *testing.T) {
	for text, want := range map[string]string{
		"2021-03-14 02:30:00":             "2021-03-14 10:30:00", // skipped
		"2021-11-07 01:30:00":             "2021-11-07 08:30:00", // shown twice
		"2021-11-07 02:00:00":             "2021-11-07 10:00:00",
		" 2020 ":                          "2020-01-01 08:00:00",
		"2020-1-2T3":                      "2020-01-02 11:00:00",
		"2020-01-02 03:04:05.1234567+1:0": "2020-01-02 02:04:05.123456",
		"-0001-01-02 03:04:05 UTC":        "-0001-01-02 03:04:05",
		"2020-01-02 03:04Z":               "",
		"2020-02-30":                      "",
		"2020-01-02T":                     "",
		"":                                "",
	} {
		got := ""
		if instant, ok := ParseTimestamp(text, NamedZone("America/Los_Angeles")); ok {
			got = string(AppendTimestamp(nil, instant, UTC))
		}
		if got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}

func TestIntervalsReadBack(t *testing.T) {
	for _, c := range []struct {
		value int64
		t     *types.Type
		text  string
	}{
		{-14, types.YearMonth, "INTERVAL '-1-2' YEAR TO MONTH"},
		{math.MinInt64, types.DayTime, "INTERVAL '-106751991 04:00:54.775808' DAY TO SECOND"},
		{Hour + Minute, types.IntervalOf(types.Hour, types.Minute), "INTERVAL '01:01' HOUR TO MINUTE"},
	} {
		value, err := ParseInterval(c.text, c.t)
		if text := string(AppendInterval(nil, c.value, c.t)); text != c.text || value != c.value || err != nil {
			t.Errorf("%s: got %s, %d, %v", c.text, text, value, err)
		}
	}
	value, err := ParseCalendarInterval("interval 14 months - 1 week 61.5 seconds")
	if got := string(AppendCalendarInterval(nil, value)); err != nil || got != "1 years 2 months -7 days 1 minutes 1.5 seconds" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestPatternsReadBack(t *testing.T) {
	zone := NamedZone("America/Los_Angeles")
	instant, _ := ParseTimestamp("2020-07-04 15:06:07", zone)
	for pattern, want := range map[string]string{
		"yyyyMMddHHmmss":                     "20200704150607",
		"yyyy-MM-dd'T'HH:mm:ss[.SSS][XXX]":   "2020-07-04T15:06:07.000-07:00",
		"d MMMM yy, h 'o''clock' m s a z":    "4 July 20, 3 o'clock 6 7 PM PDT",
		"G y DDD kk mm ss VV":                "AD 2020 186 15 06 07 America/Los_Angeles",
		"dd/MMM/yyyy:HH:mm:ss Z O x zzzz[ ]": "04/Jul/2020:15:06:07 -0700 GMT-7 -07 Pacific Daylight Time ",
	} {
		p, err := Compile(pattern, Parsing)
		if err != nil {
			t.Fatal(err)
		}
		stamp, ok := p.Parse(want)
		back, _ := stamp.Instant(zone)
		if got := string(p.Append(nil, instant, zone)); got != want || !ok || back != instant {
			t.Errorf("%s gives %q, and reads back as %d, %v", pattern, got, back, ok)
		}
	}
}
