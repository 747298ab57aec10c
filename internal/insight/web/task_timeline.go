package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/units"
)

// phase is a part of a task's time. A task goes through them in this order.
type phase int

const (
	waiting phase = iota
	deserializing
	fetching
	computing
	writing
	sendingResult
	lost
	numPhases

	noPhase phase = -1
)

// phasePath is what a timeline draws for a phase.
type phasePath struct{ Name, Class, Path string }

var phaseStyles = [numPhases]phasePath{
	waiting:       {Name: "Scheduler delay", Class: "delay"},
	deserializing: {Name: "Deserializing", Class: "deserialize"},
	fetching:      {Name: "Shuffle read", Class: "fetch"},
	computing:     {Name: "Computing", Class: "compute"},
	writing:       {Name: "Shuffle write", Class: "write"},
	sendingResult: {Name: "Getting result", Class: "result"},
	lost:          {Name: "Failed or killed", Class: "lost"},
}

// taskTimeline shows a stage's tasks on the cores of each executor.
type taskTimeline struct {
	// Paths are in a box that is timeSlices wide and Lanes high.
	Paths                 []phasePath
	Lanes, Bottom, Height int
	Executors, Tasks      []bar
	Ticks                 []tick
	Note                  string
}

// lane is one core's time, by phase.
type lane [numPhases]occupancy

// timelineTask is a task that has ended or still runs.
type timelineTask struct {
	id, launch, millis int64
	row                int // -1 while it runs
}

// phaseMillis splits the task's time by phase.
func (task timelineTask) phaseMillis(t *app.Tasks) [numPhases]int64 {
	row := task.row
	switch {
	case row < 0:
		return [numPhases]int64{computing: task.millis}
	case t.Outcome(row) != app.TaskSucceeded:
		return [numPhases]int64{lost: task.millis}
	}
	fetch := t.Metric(row, eventlog.FetchWaitTime)
	write := t.Metric(row, eventlog.ShuffleWriteTime) / nanosPerMilli
	return [numPhases]int64{
		waiting:       t.SchedulerDelay(row),
		deserializing: t.Metric(row, eventlog.DeserializeTime),
		fetching:      fetch,
		computing:     max(0, t.Metric(row, eventlog.RunTime)-fetch-write),
		writing:       write,
		sendingResult: t.Metric(row, eventlog.ResultSerializationTime) + t.GettingResult(row),
	}
}

// tasksByExecutor returns the executors, the last to finish first, their tasks in launch order, and the last task's end.
func (p *page) tasksByExecutor(s *app.Stage) (executors []string, tasks map[string][]timelineTask, end int64) {
	t := &s.Tasks
	tasks = map[string][]timelineTask{}
	for row := range t.Len() {
		if !t.IsResubmission(row) {
			id := t.Executor(row).ID
			tasks[id] = append(tasks[id], timelineTask{id: t.ID.At(row), launch: t.Launch.At(row), millis: t.Millis(row), row: row})
		}
	}
	for _, running := range s.RunningTasks() {
		task := timelineTask{id: running.ID, launch: running.Launch, millis: p.Span(running.Launch, s.Completed), row: -1}
		tasks[running.Executor] = append(tasks[running.Executor], task)
	}

	ends := map[string]int64{}
	for id, list := range tasks {
		executors = append(executors, id)
		slices.SortFunc(list, func(x, y timelineTask) int { return cmp.Or(cmp.Compare(x.launch, y.launch), cmp.Compare(x.id, y.id)) })
		for _, task := range list {
			ends[id] = max(ends[id], task.launch+task.millis)
		}
		end = max(end, ends[id])
	}
	slices.SortFunc(executors, func(x, y string) int { return cmp.Or(cmp.Compare(ends[y], ends[x]), cmp.Compare(x, y)) })
	return executors, tasks, end
}

func (p *page) taskTimeline(s *app.Stage) *taskTimeline {
	const maxExecutors, maxLanes, maxOutlined = 40, 200, 600 // more would not fit a screen
	executors, tasks, end := p.tasksByExecutor(s)
	if len(executors) == 0 {
		return nil
	}
	chart := &taskTimeline{Ticks: timeTicks(end-s.FirstLaunch, 10)}
	if len(executors) > maxExecutors {
		chart.Note = fmt.Sprintf("the %d of %d that finished last", maxExecutors, len(executors))
		executors = executors[:maxExecutors]
	}
	slices.SortFunc(executors, func(x, y string) int { return cmp.Or(len(x)-len(y), cmp.Compare(x, y)) })

	at := func(time int64) float64 { return units.Ratio(time-s.FirstLaunch, end-s.FirstLaunch) }
	outlined := s.Tasks.Len()+len(s.Running) <= maxOutlined
	var grid []*lane
	for _, id := range executors {
		// The driver learns that a task has ended a little after its core has taken the next, so lanes are limited to cores.
		laneLimit := min(maxLanes/len(executors), cmp.Or(max(0, p.Slots(p.Executor(id))), maxLanes))
		firstLane := len(grid)
		var cores lanes
		for _, task := range tasks[id] {
			from, to := at(task.launch), at(task.launch+task.millis)
			y := firstLane + cores.take(from, to, laneLimit)
			if y == len(grid) {
				grid = append(grid, new(lane))
			}
			start := task.launch
			for phase, millis := range task.phaseMillis(&s.Tasks) {
				grid[y][phase].add(at(start), at(start+millis), 1)
				start += millis
			}
			if outlined {
				title := fmt.Sprintf("Task %d: %s", task.id, units.Millis(task.millis))
				chart.Tasks = append(chart.Tasks, bar{X: from, Width: to - from, Y: float64(y), Title: title})
			}
		}
		chart.Executors = append(chart.Executors, bar{Y: float64(firstLane), Label: units.Clip(id, 8), Title: p.Executor(id).Host})
		grid = append(grid, new(lane)) // a gap
	}
	grid = grid[:len(grid)-1]
	chart.paint(grid)
	chart.setHeights(len(grid))
	return chart
}

// paint draws each phase as the horizontal lines that it has in each lane.
func (c *taskTimeline) paint(grid []*lane) {
	var paths [numPhases]strings.Builder
	for y, l := range grid {
		phases := l.phaseOfEachSlice()
		start := 0
		for x := 1; x <= timeSlices; x++ {
			if x < timeSlices && phases[x] == phases[start] {
				continue
			}
			if phases[start] != noPhase {
				fmt.Fprintf(&paths[phases[start]], "M%d %d.5H%d", start, y, x)
			}
			start = x
		}
	}
	for phase, path := range phaseStyles {
		if path.Path = paths[phase].String(); path.Path != "" {
			c.Paths = append(c.Paths, path)
		}
	}
}

// phaseOfEachSlice picks one phase to show in each slice. Where tasks are shorter than a slice, the phases take turns,
// each as often as it has a share of the time: a lane that computes for 75% and waits for 25% shows three slices of
// computing for each of waiting. The phase that is owed the most time goes next.
func (l *lane) phaseOfEachSlice() (shown [timeSlices]phase) {
	const shortestTurn = 4 // slices; shorter turns would make long paths and look like noise
	var owed [numPhases]float32
	current := noPhase
	for x := range shown {
		next := noPhase
		var busy float32
		for p := range numPhases {
			owed[p] += l[p][x]
			busy += l[p][x]
			if l[p][x] > 0 && (next == noPhase || owed[p] > owed[next]) {
				next = p
			}
		}
		if next != noPhase {
			if current != noPhase && l[current][x] > 0 && owed[next] < owed[current]+shortestTurn*busy {
				next = current
			}
			owed[next] -= busy
		}
		shown[x] = next
		current = next
	}
	return shown
}

// setHeights turns the numbers of lanes into pixels.
func (c *taskTimeline) setHeights(laneCount int) {
	const thinnest, thickest, preferredHeight = 3, 20, 520
	height := max(thinnest, min(thickest, preferredHeight/laneCount))
	c.Lanes = laneCount
	c.Bottom = height * laneCount
	c.Height = c.Bottom + axisHeight
	for _, bars := range [][]bar{c.Executors, c.Tasks} {
		for i := range bars {
			bars[i].Y *= float64(height)
			bars[i].Height = float64(height)
		}
	}
}
