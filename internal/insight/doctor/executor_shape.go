package doctor

import (
	"vonk/internal/insight/sizing"
	"vonk/internal/insight/units"
)

var executorShape = &Rule{
	ID: "executor-shape",
	Sign: "In a run of a minute or more, the number of executors or their memory is over twice what the run used. " +
		"This is a note: it costs money, not time.",
	Fix:     "Take the settings from `vonk size`.",
	Picture: ExecutorsPicture,
	find:    findExecutorShape,
}

func findExecutorShape(r *run) []*Finding {
	const minRunMillis = 60_000 // a shorter run is mostly start-up, and costs little
	isRepresentative := !r.interactive && len(r.stagesRun) > 0 && r.Millis() >= minRunMillis && len(r.failures) == 0
	if !r.OnCluster() || !isRepresentative {
		return nil
	}
	size := sizing.Recommend(r.App, r.replay)
	if size.ExecutorCores.Value != size.ExecutorCores.Current { // the other figures are then for executors of another size
		return nil
	}

	f := r.newFinding()
	f.minSeverity = Note
	for _, figure := range []sizing.Figure{size.Executors, size.ExecutorMemory} {
		if figure.Supported && 2*figure.Value <= figure.Current {
			f.addEvidence("%s", figure.Reason)
			f.addSetting("Lower it from "+figure.Format(figure.Current), figure.Key, figure.Format(figure.Value))
		}
	}
	if len(f.Fixes) == 0 {
		return nil
	}
	if _, needsFewer := f.Settings[size.Executors.Key]; needsFewer {
		f.summarize("Half of the executors would be enough: their cores are %s busy.", units.Percent(size.Busy, 1))
	} else {
		f.summarize("The executors have over twice the memory that this run was seen to use.")
	}
	f.addFix("`vonk size` gives all the settings.")
	return []*Finding{f}
}
