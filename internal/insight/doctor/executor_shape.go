package doctor

import (
	"vonk/internal/insight/sizing"
	"vonk/internal/insight/units"
)

var executorShape = &Rule{
	ID: "executor-shape",
	Sign: "In a run of a minute or more, the executors' number or memory is over twice what the run used. " +
		"It is a note: it costs money, not time.",
	Remedy: "Take the settings from `vonk size`.",
	find: func(r *run) []*Finding {
		if r.Local() || r.vonk || r.interactive || len(r.ran) == 0 || r.Millis() < 60e3 || len(r.failures) > 0 {
			return nil
		}
		size := sizing.Recommend(r.App, r.replay)
		f := r.inStages()
		f.floor = Note
		reshaped := size.ExecutorCores.Value != size.ExecutorCores.Current // the figures are then for executors of another size
		for _, figure := range []sizing.Figure{size.Executors, size.ExecutorMemory} {
			if figure.Supported && !reshaped && 2*figure.Value <= figure.Current {
				f.note("%s", figure.Reason)
				f.set("Lower it from "+figure.Format(figure.Current), figure.Key, figure.Format(figure.Value))
			}
		}
		if len(f.Fixes) == 0 {
			return nil
		}
		f.say("The executors have over twice the memory that this run was seen to use.")
		if _, fewer := f.Settings[size.Executors.Key]; fewer {
			f.say("Half of the executors would do: their cores are %s busy.", units.Percent(size.Busy, 1))
		}
		f.fix("`vonk size` gives all the settings.")
		return []*Finding{f}
	},
}
