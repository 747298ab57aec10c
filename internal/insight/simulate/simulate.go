// Package simulate replays an application's tasks on its cores, to tell how long it would have taken had something
// been different.
//
// Stages take free slots in the order that they were submitted. A stage waits for every stage that had ended before
// its submission, and then for as long as the driver really took to submit it. That keeps all real dependencies,
// those hidden in the driver's code included, and lets stages that overlapped overlap again. On two cores:
//
//	                      stage 0       driver   stage 1   run
//	as it ran             1 s, 1 s      0.5 s    1 s, 7 s  8.5 s
//	Spread(2) on stage 1  1 s, 1 s      0.5 s    4 s, 4 s  5.5 s, which saves 3 s
package simulate

import (
	"cmp"
	"slices"
	"sort"

	"vonk/internal/insight/app"
)

// Task is one task to replay.
type Task struct {
	// Row is the task's row in its stage, or -1 for a task that an Edit made up.
	Row    int32
	Millis float32
}

// Edit changes a stage's tasks, which come in launch order. It may modify the slice.
type Edit func([]Task) []Task

// Scenario holds what is different, by stage.
type Scenario map[*app.Stage][]Edit

// Add adds an edit to each of the stages.
func (s Scenario) Add(edit Edit, stages ...*app.Stage) Scenario {
	for _, stage := range stages {
		s[stage] = append(s[stage], edit)
	}
	return s
}

// Scale multiplies each task's time.
func Scale(factor float64) Edit {
	return func(tasks []Task) []Task {
		for i := range tasks {
			tasks[i].Millis *= float32(factor)
		}
		return tasks
	}
}

// Remove leaves out the tasks that match.
func Remove(matches func(Task) bool) Edit {
	return func(tasks []Task) []Task { return slices.DeleteFunc(tasks, matches) }
}

// maxTasks and maxSlots bound the replay of a log with absurd numbers.
const maxTasks, maxSlots = 1 << 16, 1 << 20

// Spread divides the same work evenly over a number of tasks.
func Spread(count int) Edit {
	return func(tasks []Task) []Task {
		var total float64
		for _, t := range tasks {
			total += float64(t.Millis)
		}
		count := max(1, min(count, maxTasks))
		return slices.Repeat([]Task{{Row: -1, Millis: float32(total / float64(count))}}, count)
	}
}

// Replay is an application made ready to run again.
type Replay struct {
	stages   []*stage // by submission
	byEnd    []*stage
	slots    map[*app.Stage]int
	tail     float64 // from the last stage's end to the application's
	actual   float64 // the run's real duration
	baseline float64 // its replay with nothing changed
}

type stage struct {
	*app.Stage
	tasks      []Task
	start, end int64
	// waitsFor counts the stages, in order of their ends, that it comes after; delay is the driver's time since.
	waitsFor int
	delay    float64
	index    int
}

// New prepares the replay of an application.
func New(a *app.App) *Replay {
	r := &Replay{actual: float64(a.Millis()), slots: map[*app.Stage]int{}}
	capacities := a.Capacities()
	for _, s := range a.Stages {
		if st := newStage(s); st != nil {
			r.stages = append(r.stages, st)
			r.slots[s] = slotsDuring(capacities, s)
		}
	}
	slices.SortStableFunc(r.stages, func(x, y *stage) int { return cmp.Compare(x.start, y.start) })
	r.byEnd = slices.Clone(r.stages)
	slices.SortStableFunc(r.byEnd, func(x, y *stage) int { return cmp.Compare(x.end, y.end) })
	lastEnd := a.Start
	for i, s := range r.stages {
		s.index = i
		s.waitsFor = sort.Search(len(r.byEnd), func(i int) bool { return r.byEnd[i].end > s.start })
		since := a.Start
		if s.waitsFor > 0 {
			since = r.byEnd[s.waitsFor-1].end
		}
		s.delay = float64(max(0, s.start-since))
		lastEnd = max(lastEnd, s.end)
	}
	r.tail = max(0, r.actual-float64(lastEnd-a.Start))
	r.baseline = r.run(nil, 1)
	return r
}

func newStage(s *app.Stage) *stage {
	st := &stage{Stage: s, start: s.Submitted, end: s.LastFinish, tasks: make([]Task, 0, s.Tasks.Len())}
	for row := range s.Tasks.Len() {
		if !s.Tasks.IsResubmission(row) {
			st.tasks = append(st.tasks, Task{int32(row), float32(s.Tasks.Millis(row))})
		}
	}
	if len(st.tasks) == 0 {
		return nil
	}
	slices.SortFunc(st.tasks, func(x, y Task) int { // ids are given out at launch
		return cmp.Compare(s.Tasks.ID.At(int(x.Row)), s.Tasks.ID.At(int(y.Row)))
	})
	if st.start == 0 || s.FirstLaunch < st.start {
		st.start = s.FirstLaunch
	}
	if s.Completed > 0 {
		st.end = min(st.end, s.Completed)
	}
	st.end = max(st.end, st.start+1)
	return st
}

// slotsDuring is the mean number of slots while the stage ran, and never fewer than it kept busy.
func slotsDuring(capacities []app.Capacity, s *app.Stage) int {
	from, to := s.FirstLaunch, max(s.LastFinish, s.FirstLaunch+1)
	var area float64
	first := sort.Search(len(capacities), func(i int) bool { return capacities[i].Time > from })
	for i := max(0, first-1); i < len(capacities) && capacities[i].Time < to; i++ {
		until := to
		if i+1 < len(capacities) {
			until = min(to, capacities[i+1].Time)
		}
		area += float64(capacities[i].Slots) * float64(until-max(from, capacities[i].Time))
	}
	if area == 0 { // the log announces no executor
		area = float64(s.TaskMillis)
	}
	return int(max(1, min(area/float64(to-from)+0.5, maxSlots)))
}

// Slots is how many tasks could run at once during a stage.
func (r *Replay) Slots(s *app.Stage) int { return max(1, r.slots[s]) }

// CriticalPath lists the stages that the run's end waited for, last first: each is the last to end before the next began.
func (r *Replay) CriticalPath() (path []*app.Stage) {
	for before := len(r.byEnd); before > 0; before = r.byEnd[before-1].waitsFor {
		path = append(path, r.byEnd[before-1].Stage)
	}
	return path
}

// Saves is the time that the scenario takes off the run, in milliseconds.
func (r *Replay) Saves(scenario Scenario) float64 {
	if len(scenario) == 0 || r.baseline == 0 {
		return 0
	}
	return (r.baseline - r.run(scenario, 1)) * min(1, r.actual/r.baseline)
}

// WithCores is the run's duration, in milliseconds, with its cores multiplied by a factor.
func (r *Replay) WithCores(factor float64) float64 {
	if r.baseline == 0 {
		return r.actual
	}
	change := r.run(nil, factor) - r.baseline
	return r.actual + change*min(1, r.actual/r.baseline)
}

func (r *Replay) run(scenario Scenario, cores float64) float64 {
	ends := make([]float64, len(r.stages))
	var free slots
	var awaited int
	var awaitedEnd, end float64
	var edited []Task
	for _, s := range r.stages {
		for ; awaited < s.waitsFor; awaited++ {
			awaitedEnd = max(awaitedEnd, ends[r.byEnd[awaited].index])
		}
		ready := awaitedEnd + s.delay
		tasks := s.tasks
		if edits := scenario[s.Stage]; len(edits) > 0 {
			edited = append(edited[:0], tasks...)
			for _, edit := range edits {
				edited = edit(edited)
			}
			tasks = edited
		}
		free.resize(max(1, int(float64(r.slots[s.Stage])*cores+0.5)))
		ends[s.index] = ready
		for _, t := range tasks {
			ends[s.index] = max(ends[s.index], free.take(ready, float64(t.Millis)))
		}
		end = max(end, ends[s.index])
	}
	return end + r.tail
}

// slots is a min-heap of the times at which each slot comes free.
type slots []float64

func (h *slots) resize(count int) {
	if count == len(*h) {
		return
	}
	*h = append(*h, make([]float64, max(0, count-len(*h)))...)
	slices.Sort(*h) // a sorted list is a heap
	*h = (*h)[:count]
}

// take runs a task on the first free slot and returns its end.
func (h slots) take(ready, millis float64) float64 {
	end := max(h[0], ready) + millis
	at := 0
	for child := 1; child < len(h); child = 2*at + 1 {
		if child+1 < len(h) && h[child+1] < h[child] {
			child++
		}
		if h[child] >= end {
			break
		}
		h[at] = h[child]
		at = child
	}
	h[at] = end
	return end
}
