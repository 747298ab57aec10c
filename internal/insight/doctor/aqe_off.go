package doctor

import (
	"slices"

	"vonk/internal/insight/app"
	"vonk/internal/insight/units"
)

var aqeOff = &Rule{
	ID: "aqe-off",
	Sign: "Adaptive execution is off, on a Spark that has it, and a shuffle is read in partitions far smaller than it would make. " +
		"This is a note; the problems that it would fix are estimated under their own rules.",
	Fix: "Set `spark.sql.adaptive.enabled`. It coalesces small partitions, splits skewed ones, " +
		"and chooses broadcasts from actual sizes.",
	Picture: StagePicture,
	find:    findAQEOff,
}

func findAQEOff(r *run) []*Finding {
	const (
		minWaves       = 4       // with fewer tasks for each core there is little to coalesce
		smallPartition = 8 * mib // an eighth of the size that adaptive execution aims at
		minShareOfRun  = 0.05    // shorter stages are not worth a note
	)
	stages := keepIf(r.stagesRun, func(s *app.Stage) bool {
		manySmall := s.Succeeded >= minWaves*r.replay.Slots(s) && s.ShuffleRead() <= int64(s.Succeeded)*smallPartition
		return manySmall && slices.ContainsFunc(r.plans.In(s), isRequiredExchange) && !r.isAdaptive(s.Query())
	})
	if len(stages) == 0 || r.Streaming || !r.AtLeast(3, 0) || r.duration(stages...) < minShareOfRun*r.workingMillis {
		return nil
	}

	s := stages[0]
	f := r.newFinding(stages...)
	f.minSeverity = Note
	f.summarize("Adaptive execution is off, so small shuffle partitions are not coalesced.")
	f.addEvidence("Stage %d reads %s in %s.", s.ID, units.Bytes(s.ShuffleRead()), units.Of(s.Succeeded, "task"))
	f.addSetting("Turn it on", adaptiveKey, true)
	return []*Finding{f}
}
