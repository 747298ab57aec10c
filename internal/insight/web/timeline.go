package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/doctor"
	"vonk/internal/insight/units"
)

// slices of time that a timeline is cut into. Tasks are summed into them, so that its size does not grow with theirs.
const moments = 1200

// strip sums spans of time by moment.
type strip [moments]float32

// add counts a span, given as shares of the whole, that many times.
func (s *strip) add(from, to float64, times float32) {
	from, to = max(0, from*moments), min(moments, to*moments)
	for at := int(min(from, moments)); float64(at) < to; at++ {
		s[at] += times * float32(max(0, min(to, float64(at+1))-max(from, float64(at))))
	}
}

// area is the SVG path under the values, in a box that is top high.
func (s *strip) area(top float32) string {
	var path strings.Builder
	path.WriteString("M0 100")
	last := 100
	for at, value := range s {
		if y := int(100.99 - 100*min(1, value/top) - min(0.99, value)); y != last {
			fmt.Fprintf(&path, "H%dV%d", at, y)
			last = y
		}
	}
	return path.String() + fmt.Sprintf("H%dV100z", moments)
}

// lanes gives spans, which come in order of their starts, each the first lane that is free.
type lanes []float64

// take returns the lane of a span. With all of the most lanes busy, it shares the one that comes free first.
func (l *lanes) take(from, to float64, most int) int {
	at := slices.IndexFunc(*l, func(free float64) bool { return free <= from })
	if at < 0 && len(*l) < most {
		at, *l = len(*l), append(*l, 0)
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

func (p *page) timeline(millis int64) *runTimeline {
	const mostStages, mostLanes, top, laneHeight, lettersAcross = 500, 10, 124, 24, 200
	at := func(time int64) float64 { return units.Ratio(time-p.Start, millis) }
	end := at(p.Start + p.Millis())
	var busy, available strip
	var ran []*app.Stage
	var used float64
	for _, s := range p.Stages {
		for row := range s.Tasks.Len() {
			if reason := s.Tasks.Reasons[row]; reason == nil || reason.Kind != app.Resubmitted {
				busy.add(at(s.Tasks.Launch.At(row)), at(s.Tasks.Finish.At(row)), 1)
			}
		}
		for _, task := range s.Running {
			busy.add(at(task.Launch), at(task.Launch+p.Span(task.Launch, s.Completed)), 1)
		}
		if s.FirstLaunch > 0 {
			ran = append(ran, s)
		}
	}
	slots := 0
	for _, c := range p.Capacities() {
		available.add(at(c.Time), end, float32(c.Slots-slots))
		slots = c.Slots
	}
	var had float64
	for i := range busy {
		used += float64(busy[i])
		had = had + float64(max(busy[i], available[i]))
	}
	cores := float32(max(1, p.Diagnosis().App.Cores))
	t := &runTimeline{
		Anchor: "timeline-run", Busy: busy.area(cores), Available: available.area(cores), Ticks: timeTicks(millis, 10),
		Cores: fmt.Sprintf("%s, %s busy", units.Of(p.Diagnosis().App.Cores, "core"), units.Percent(used, had)),
	}

	critical := map[*app.Stage]bool{}
	for _, s := range p.Replay().CriticalPath() {
		critical[s] = true
	}
	slices.SortStableFunc(ran, func(x, y *app.Stage) int { return cmp.Compare(p.StageMillis(y), p.StageMillis(x)) })
	ran = ran[:min(mostStages, len(ran))]
	slices.SortStableFunc(ran, func(x, y *app.Stage) int { return cmp.Compare(x.FirstLaunch, y.FirstLaunch) })
	var others lanes
	for _, s := range ran {
		b := bar{X: at(s.FirstLaunch), Y: top, Width: max(0.001, units.Ratio(p.StageMillis(s), millis)), Href: p.stageLink(s, ""), Class: "path"}
		pipeline := doctor.Pipeline(p.Plans(), s)
		b.Title = fmt.Sprintf("Stage %s, %s: %s", stageName(s), units.Millis(p.StageMillis(s)), pipeline)
		if b.Width > 0.02 {
			b.Label = stageName(s)
		}
		// The chart stretches, so this is what fits at its usual width. The bar cuts off any more.
		if room := int(b.Width*lettersAcross) - len(b.Label) - 4; room >= 12 {
			b.Label += "  " + units.Clip(pipeline, room)
		}
		if !critical[s] {
			b.Y = top + float64(laneHeight*(1+others.take(b.X, b.X+b.Width, mostLanes)))
			b.Class = "other"
		}
		if alarms := p.Diagnosis().Alarms(); s.Status == app.Failed || (len(alarms) > 0 && slices.Contains(alarms[0].Stages, s.ID)) {
			b.Class, t.HasCause = b.Class+" faulty", true
		}
		t.Stages = append(t.Stages, b)
	}
	t.Bottom = top + laneHeight*(1+len(others))
	t.Height = t.Bottom + 20
	return t
}

// The phases of a task in their order, by CSS class.
var phases = []tab{
	{"Scheduler delay", "delay"}, {"Deserializing", "deserialize"}, {"Shuffle read", "fetch"}, {"Computing", "compute"},
	{"Shuffle write", "write"}, {"Getting result", "result"}, {"Failed or killed", "lost"},
}

const computing, lost = 3, 6

// phaseMillis splits a task's time by phase.
func phaseMillis(t *app.Tasks, row int) (millis [lost + 1]int64) {
	if t.Outcome(row) != app.TaskSucceeded {
		millis[lost] = t.Millis(row)
		return millis
	}
	fetch := t.Metric(row, eventlog.FetchWaitTime)
	write := t.Metric(row, eventlog.ShuffleWriteTime) / 1e6
	return [...]int64{
		t.SchedulerDelay(row), t.Metric(row, eventlog.DeserializeTime), fetch, max(0, t.Metric(row, eventlog.RunTime)-fetch-write),
		write, t.Metric(row, eventlog.ResultSerializationTime) + t.GettingResult(row), 0,
	}
}

// taskTimeline shows a stage's tasks on the cores of each executor.
type taskTimeline struct {
	// Paths has the SVG path of each phase, in a box that is moments wide and Lanes high.
	Paths                 []fact
	Lanes, Bottom, Height int
	Executors, Tasks      []bar
	Ticks                 []tick
	Note                  string
}

// placed is a task on a timeline.
type placed struct {
	id, launch, millis int64
	row                int // -1 while it runs
}

func (p *page) tasksByExecutor(s *app.Stage) (names []string, tasks map[string][]placed, end int64) {
	t, tasks := &s.Tasks, map[string][]placed{}
	for row := range t.Len() {
		if reason := t.Reasons[row]; reason == nil || reason.Kind != app.Resubmitted {
			tasks[t.Executor(row).ID] = append(tasks[t.Executor(row).ID], placed{t.ID.At(row), t.Launch.At(row), t.Millis(row), row})
		}
	}
	for _, r := range s.RunningTasks() {
		tasks[r.Executor] = append(tasks[r.Executor], placed{r.ID, r.Launch, p.Span(r.Launch, s.Completed), -1})
	}
	ends := map[string]int64{}
	for name, list := range tasks {
		names = append(names, name)
		slices.SortFunc(list, func(x, y placed) int { return cmp.Or(cmp.Compare(x.launch, y.launch), cmp.Compare(x.id, y.id)) })
		for _, task := range list {
			ends[name] = max(ends[name], task.launch+task.millis)
		}
		end = max(end, ends[name])
	}
	slices.SortFunc(names, func(x, y string) int { return cmp.Or(cmp.Compare(ends[y], ends[x]), cmp.Compare(x, y)) })
	return names, tasks, end
}

func (p *page) taskTimeline(s *app.Stage) *taskTimeline {
	const mostExecutors, mostLanes, mostOutlined = 40, 200, 600
	names, tasks, end := p.tasksByExecutor(s)
	if len(names) == 0 {
		return nil
	}
	chart := &taskTimeline{Ticks: timeTicks(end-s.FirstLaunch, 10)}
	if len(names) > mostExecutors {
		chart.Note = fmt.Sprintf("the %d of %d that finished last", mostExecutors, len(names))
		names = names[:mostExecutors]
	}
	slices.SortFunc(names, func(x, y string) int { return cmp.Or(len(x)-len(y), cmp.Compare(x, y)) })
	at := func(time int64) float64 { return units.Ratio(time-s.FirstLaunch, end-s.FirstLaunch) }
	var grid []*[lost + 1]strip
	for _, name := range names {
		var cores lanes
		// The driver learns that a task has ended a little after its core has taken the next, so there are no more lanes than cores.
		first := len(grid)
		most := min(mostLanes/len(names), cmp.Or(max(0, p.Slots(p.Executor(name))), mostLanes))
		for _, task := range tasks[name] {
			lane := first + cores.take(at(task.launch), at(task.launch+task.millis), most)
			if lane == len(grid) {
				grid = append(grid, new([lost + 1]strip))
			}
			split, from := [lost + 1]int64{computing: task.millis}, task.launch
			if task.row >= 0 {
				split = phaseMillis(&s.Tasks, task.row)
			}
			for phase, millis := range split {
				grid[lane][phase].add(at(from), at(from+millis), 1)
				from += millis
			}
			if s.Tasks.Len()+len(s.Running) <= mostOutlined {
				chart.Tasks = append(chart.Tasks, bar{
					X: at(task.launch), Width: at(task.launch+task.millis) - at(task.launch), Y: float64(lane),
					Title: fmt.Sprintf("Task %d: %s", task.id, units.Millis(task.millis)),
				})
			}
		}
		chart.Executors = append(chart.Executors, bar{Y: float64(first), Label: units.Clip(name, 8), Title: p.Executor(name).Host})
		grid = append(grid, new([lost + 1]strip)) // a gap
	}
	chart.paint(grid[:len(grid)-1])
	return chart
}

// paint gives each moment of each lane the colour of a phase, and sets the heights. Where tasks are shorter than a
// moment the phases take turns, each as often as it has a share of the time.
func (c *taskTimeline) paint(grid []*[lost + 1]strip) {
	const shortestRun = 4
	paths := make([]strings.Builder, len(phases))
	for lane, strips := range grid {
		var owed [lost + 1]float32
		current, since := -1, 0
		for at := 0; at <= moments; at++ {
			next := -1
			var busy float32
			for phase := 0; at < moments && phase < len(phases); phase++ {
				owed[phase] += strips[phase][at]
				busy += strips[phase][at]
				if strips[phase][at] > 0 && (next < 0 || owed[phase] > owed[next]) {
					next = phase
				}
			}
			if next >= 0 && current >= 0 && strips[current][at] > 0 && owed[next] < owed[current]+shortestRun*busy {
				next = current
			}
			if next >= 0 {
				owed[next] -= busy
			}
			if next != current && current >= 0 {
				fmt.Fprintf(&paths[current], "M%d %d.5H%d", since, lane, at)
			}
			if next != current {
				current, since = next, at
			}
		}
	}
	for phase := range paths {
		if paths[phase].Len() > 0 {
			c.Paths = append(c.Paths, fact{phases[phase].Name, paths[phase].String(), phases[phase].Href})
		}
	}
	height := max(3, min(20, 520/len(grid)))
	c.Lanes, c.Bottom = len(grid), height*len(grid)
	c.Height = c.Bottom + 20
	for _, bars := range [][]bar{c.Executors, c.Tasks} {
		for i := range bars {
			bars[i].Y, bars[i].Height = bars[i].Y*float64(height), float64(height)
		}
	}
}
