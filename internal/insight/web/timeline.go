package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"vonk/internal/insight/app"
	"vonk/internal/insight/doctor"
	"vonk/internal/insight/units"
)

// timeSlices is how many pieces a timeline is cut into. Tasks are summed into them, so that the picture does not grow with their number.
const timeSlices = 1200

// axisHeight is the room for the labels under a timeline, in pixels.
const axisHeight = 20

// occupancy sums spans of time by slice. Spans from 0 to 1.5 slices and from 1 to 3 give 1, 1.5, 1, 0, 0...
type occupancy [timeSlices]float32

// add counts a span, given as shares of the whole, that many times.
func (o *occupancy) add(from, to float64, times float32) {
	from = max(0, from*timeSlices)
	to = min(timeSlices, to*timeSlices)
	for at := int(min(from, timeSlices)); float64(at) < to; at++ {
		covered := min(to, float64(at+1)) - max(from, float64(at))
		o[at] += times * float32(max(0, covered))
	}
}

// area is the SVG path under the values, in a box that is 100 high and whose top is that value.
func (o *occupancy) area(top float32) string {
	const (
		height   = 100
		roundsUp = 0.99 // so that one busy core of thousands still shows
	)
	var path strings.Builder
	fmt.Fprintf(&path, "M0 %d", height)
	last := height
	for at, value := range o {
		if y := int(height + roundsUp - height*min(1, value/top) - min(roundsUp, value)); y != last {
			fmt.Fprintf(&path, "H%dV%d", at, y)
			last = y
		}
	}
	fmt.Fprintf(&path, "H%dV%dz", timeSlices, height)
	return path.String()
}

// lanes has the time at which each lane comes free. Spans take lanes in order of their starts.
type lanes []float64

// take returns the first free lane for a span. When there can be no more lanes, it shares the one that comes free first.
func (l *lanes) take(from, to float64, maxLanes int) int {
	at := slices.IndexFunc(*l, func(free float64) bool { return free <= from })
	if at < 0 && len(*l) < maxLanes {
		at = len(*l)
		*l = append(*l, 0)
	} else if at < 0 {
		at = slices.Index(*l, slices.Min(*l))
	}
	(*l)[at] = max((*l)[at], to)
	return at
}

// runTimeline shows the busy and idle cores over the run, above its stages.
type runTimeline struct {
	Anchor, Cores, Busy, Available string
	Ticks                          []tick
	Stages                         []bar
	Height, Bottom                 int
	HasCause                       bool
}

// timeline draws the run on an axis of that length.
func (p *page) timeline(axisMillis int64) *runTimeline {
	const (
		maxStages, maxLanes = 500, 10 // more could not be told apart
		top, laneHeight     = 124, 24 // in pixels; the cores are drawn above
	)
	t := &runTimeline{Anchor: "timeline-run", Ticks: timeTicks(axisMillis, 10)}
	p.drawCores(t, axisMillis)

	isCritical := map[*app.Stage]bool{}
	for _, s := range p.Replay().CriticalPath() {
		isCritical[s] = true
	}
	alarms := p.Diagnosis().Alarms()
	var others lanes
	for _, s := range p.longestStages(maxStages) {
		b := p.stageBar(s, axisMillis)
		b.Y = top
		b.Class = "path"
		if !isCritical[s] {
			b.Y += float64(laneHeight * (1 + others.take(b.X, b.X+b.Width, maxLanes)))
			b.Class = "other"
		}
		if s.Status == app.Failed || (len(alarms) > 0 && slices.Contains(alarms[0].Stages, s.ID)) {
			b.Class += " faulty"
			t.HasCause = true
		}
		t.Stages = append(t.Stages, b)
	}
	t.Bottom = top + laneHeight*(1+len(others))
	t.Height = t.Bottom + axisHeight
	return t
}

func (p *page) drawCores(t *runTimeline, axisMillis int64) {
	at := func(time int64) float64 { return units.Ratio(time-p.Start, axisMillis) }
	var busy, available occupancy
	for _, s := range p.Stages {
		for row := range s.Tasks.Len() {
			if !s.Tasks.IsResubmission(row) {
				busy.add(at(s.Tasks.Launch.At(row)), at(s.Tasks.Finish.At(row)), 1)
			}
		}
		for _, task := range s.Running {
			busy.add(at(task.Launch), at(task.Launch+p.Span(task.Launch, s.Completed)), 1)
		}
	}
	slots := 0
	for _, c := range p.Capacities() {
		available.add(at(c.Time), at(p.Start+p.Millis()), float32(c.Slots-slots))
		slots = c.Slots
	}

	var used, total float64
	for i := range busy {
		used += float64(busy[i])
		total += float64(max(busy[i], available[i]))
	}
	cores := p.Diagnosis().App.Cores
	t.Busy = busy.area(float32(max(1, cores)))
	t.Available = available.area(float32(max(1, cores)))
	t.Cores = fmt.Sprintf("%s, %s busy", units.Of(cores, "core"), units.Percent(used, total))
}

// longestStages returns up to that many of the stages that ran, in order of their starts.
func (p *page) longestStages(count int) []*app.Stage {
	stages := slices.DeleteFunc(slices.Clone(p.Stages), func(s *app.Stage) bool { return s.FirstLaunch <= 0 })
	slices.SortStableFunc(stages, func(x, y *app.Stage) int { return cmp.Compare(p.StageMillis(y), p.StageMillis(x)) })
	stages = stages[:min(count, len(stages))]
	slices.SortStableFunc(stages, func(x, y *app.Stage) int { return cmp.Compare(x.FirstLaunch, y.FirstLaunch) })
	return stages
}

func (p *page) stageBar(s *app.Stage, axisMillis int64) bar {
	const (
		thinnest, widthForID = 0.001, 0.02 // shares of the chart's width
		// The chart stretches, so these letters are what fits at its usual width. The bar cuts off any more.
		lettersAcross, padding, shortestPipeline = 200, 4, 12
	)
	pipeline := doctor.Pipeline(p.Plans(), s)
	b := bar{
		X:     units.Ratio(s.FirstLaunch-p.Start, axisMillis),
		Width: max(thinnest, units.Ratio(p.StageMillis(s), axisMillis)),
		Href:  p.stageLink(s, ""),
		Title: fmt.Sprintf("Stage %s, %s: %s", stageName(s), units.Millis(p.StageMillis(s)), pipeline),
	}
	if b.Width > widthForID {
		b.Label = stageName(s)
	}
	if room := int(b.Width*lettersAcross) - len(b.Label) - padding; room >= shortestPipeline {
		b.Label += "  " + units.Clip(pipeline, room)
	}
	return b
}
