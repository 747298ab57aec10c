package doctor

import (
	"cmp"
	"slices"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/simulate"
	"vonk/internal/insight/units"
)

var straggler = &Rule{
	ID:     "straggler",
	Sign:   "Tasks on one executor take several times as long as those elsewhere, without more data. The host is slow, not the job.",
	Remedy: "Turn on speculation, so that a slow task is run again elsewhere. Look at the host's disks, load and neighbours.",
	check:  checkTasks, explains: []string{"gc-pressure", "too-few-partitions"},
	find: func(r *run) (found []*Finding) {
		for _, s := range r.ran {
			if s.Succeeded >= 3 && !r.Local() {
				found = append(found, r.stragglersIn(s)...)
			}
		}
		return found
	},
}

// pace is how one executor did in a stage.
type pace struct {
	executor *app.Executor
	// millis has its tasks' times in order, each scaled down to the stage's usual amount of data.
	millis []int64
}

func paces(s *app.Stage) []pace {
	t := &s.Tasks
	rows := func(row int) int64 { return rowsIn(t, row) }
	usualRows := median(t.Sorted(rows))
	usualBytes := median(t.Sorted(t.ShuffleRead))
	var all []pace
	index := map[*app.Executor]int{}
	for row := range t.Len() {
		size := max(1, units.Ratio(rows(row), max(1, usualRows)), units.Ratio(t.ShuffleRead(row), max(1, usualBytes)))
		if t.Outcome(row) != app.TaskSucceeded || rows(row) < usualRows/4 { // an all but empty task shows no pace
			continue
		}
		at, ok := index[t.Executor(row)]
		if !ok {
			at, index[t.Executor(row)] = len(all), len(all)
			all = append(all, pace{executor: t.Executor(row)})
		}
		all[at].millis = append(all[at].millis, int64(float64(t.Millis(row))/size))
	}
	for _, p := range all {
		slices.Sort(p.millis)
	}
	slices.SortStableFunc(all, func(x, y pace) int { return cmp.Compare(median(x.millis), median(y.millis)) })
	return all
}

func (r *run) stragglersIn(s *app.Stage) (found []*Finding) {
	all := paces(s)
	if len(all) < 2 {
		return nil
	}
	normal := all[(len(all)-1)/2]
	usual := max(1, median(normal.millis))
	usualWorst := app.Quantile(normal.millis, 0.95)
	for _, p := range all[(len(all)+1)/2:] {
		// An executor's first tasks are slow everywhere, while code is compiled. So it must be slow throughout,
		// and slower than another executor at its worst.
		fastest := app.Quantile(p.millis, 0.25)
		worst := app.Quantile(p.millis, 1)
		sustained := len(p.millis) > max(1, r.Slots(p.executor)) && 2*worst > 3*usualWorst
		if 2*median(p.millis) < 5*usual || fastest < 2*usual || worst < 1000 || (!sustained && worst < 3*usualWorst) {
			continue
		}
		x := p.executor
		f := r.inStages(s)
		f.subject = x.Host
		f.say("Executor %s on `%s` is %s as slow as the others, on the same amount of data.", x.ID, x.Host, units.Times(median(p.millis), usual))
		f.note("In stage %d it ran %s in a median of %s, against %s on executor %s.", s.ID, units.Of(len(p.millis), "task"),
			units.Millis(median(p.millis)), units.Millis(usual), normal.executor.ID)
		f.note("%s.", r.took(s))
		if here := s.TotalsByExecutor()[x]; 2*here.Sum[eventlog.DeserializeTime] > here.TaskMillis {
			f.say("Executor %s on `%s` takes %s to start its tasks of stage %d, which then run for %s.", x.ID, x.Host,
				units.Millis(here.Sum[eventlog.DeserializeTime]), s.ID, units.Millis(here.Sum[eventlog.RunTime]))
			f.fix("A new executor first fetches the job's jars and files. Put them in its image, or keep executors for longer.")
		}
		if !r.Enabled(nil, "spark.speculation", false) {
			f.set("Have slow tasks run again elsewhere", "spark.speculation", true)
		}
		f.fix("Look at the load, disks and CPU limits of `%s`, or take it out of the cluster.", x.Host)
		speed := float32(units.Ratio(usual, median(p.millis)))
		f.cure.Add(func(tasks []simulate.Task) []simulate.Task {
			for i, task := range tasks {
				if s.Tasks.Executor(int(task.Row)) == x {
					tasks[i].Millis *= speed
				}
			}
			// With no slow task, none would have been copied.
			return slices.DeleteFunc(tasks, func(t simulate.Task) bool {
				return s.Tasks.Speculative(int(t.Row)) && s.Tasks.Outcome(int(t.Row)) == app.TaskKilled
			})
		}, s)
		found = append(found, f)
	}
	return found
}
