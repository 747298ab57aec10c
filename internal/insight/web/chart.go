package web

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"vonk/internal/insight/app"
	"vonk/internal/insight/units"
)

// Charts give horizontal positions as shares of their width, so that they stretch and their text does not.

// tick is a label on an axis. Anchor is its SVG text-anchor.
type tick struct {
	X            float64
	Text, Anchor string
}

var timeUnits = []struct {
	millis int64
	name   string
	steps  []int64
}{
	{1, "ms", []int64{1, 2, 5, 10, 20, 50, 100, 200, 500}},
	{1000, "s", []int64{1, 2, 5, 10, 15, 30}},
	{60_000, "min", []int64{1, 2, 5, 10, 15, 30}},
	{3_600_000, "h", []int64{1, 2, 3, 6, 12}},
}

// timeTicks labels round times from 0 to an end, at most that many.
func timeTicks(end int64, maxTicks int64) []tick {
	const (
		day          = 24 * 3_600_000
		lastPosition = 0.97 // a label further right would be cut off
	)
	step := (end/maxTicks/day + 1) * day
	size := int64(day)
	name := "d"
	for _, unit := range timeUnits {
		for _, count := range unit.steps {
			if round := count * unit.millis; round < step && round*maxTicks >= end {
				step = round
				size = unit.millis
				name = unit.name
			}
		}
	}
	if size == 1 && end > 1000 {
		size, name = 1000, "s"
	}
	ticks := []tick{{0, "0", "start"}}
	for at := step; at > 0 && float64(at) < lastPosition*float64(end); at += step {
		label := strconv.FormatFloat(units.Ratio(at, size), 'f', -1, 64) + " " + name
		ticks = append(ticks, tick{X: units.Ratio(at, end), Text: label, Anchor: "middle"})
	}
	return ticks
}

type bar struct {
	// Height is a share of the tallest until the chart is laid out, and then in pixels.
	X, Y, Width, Height, Middle float64
	Title, Label, Href, Class   string
}

type barChart struct {
	Title string
	Bars  []bar
	Ticks []tick
}

func (c *barChart) laidOut() *barChart {
	const (
		base, tallest, shortest = 250, 230, 3 // in pixels; the template draws the axis at the base
		filledShare, widest     = 0.86, 0.12  // of a bar's slot, and of the chart
	)
	slot := 1 / float64(len(c.Bars))
	for i := range c.Bars {
		b := &c.Bars[i]
		if b.Height > 0 {
			b.Height = math.Round(max(shortest, b.Height*tallest))
		}
		b.Width = min(filledShare*slot, widest)
		b.Middle = (float64(i) + 0.5) * slot
		b.X = b.Middle - b.Width/2
		b.Y = base - b.Height
	}
	return c
}

// outlierThreshold is the value above which a task is marked: three times the median, as in the doctor's skew rules.
// It takes the lower median, so that one of two tasks can stand out.
func outlierThreshold(sorted []int64) int64 {
	const factor, lowerMedian = 3, 0.499
	return factor * app.Quantile(sorted, lowerMedian)
}

// histogram counts the successful tasks by duration. Its axis starts at 0, so that even tasks look even.
func histogram(t *app.Tasks) *barChart {
	const bins = 30
	sorted := t.Sorted(t.Millis)
	if len(sorted) == 0 {
		return nil
	}
	width := sorted[len(sorted)-1]/bins + 1
	threshold := outlierThreshold(sorted)
	var counts [bins]int
	var tallest int
	for _, millis := range sorted {
		counts[millis/width]++
		tallest = max(tallest, counts[millis/width])
	}
	chart := &barChart{Title: "Tasks by duration", Ticks: timeTicks(bins*width, 7)}
	for i, count := range counts {
		from := int64(i) * width
		title := fmt.Sprintf("%s from %s to %s", units.Of(count, "task"), units.Millis(from), units.Millis(from+width))
		b := bar{Height: units.Ratio(count, tallest), Title: title}
		if count > 0 && (count < 100 || i == slices.Index(counts[:], tallest)) { // wider numbers would run into each other
			b.Label = units.Count(count)
		}
		if from > threshold {
			b.Class = "critical"
		}
		chart.Bars = append(chart.Bars, b)
	}
	return chart.laidOut()
}
