package doctor

import (
	"slices"

	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var aqeOff = &Rule{
	ID: "aqe-off",
	Sign: "Adaptive execution is off, on a Spark that has it, and a shuffle is read in partitions far smaller than it would make. " +
		"It is a note; what it would cure is priced under its own rule.",
	Remedy: "Set `spark.sql.adaptive.enabled`. It merges small partitions, splits skewed ones and picks broadcasts from true sizes.",
	find: func(r *run) []*Finding {
		stages := slices.DeleteFunc(slices.Clone(r.ran), func(s *app.Stage) bool {
			needed := slices.ContainsFunc(r.plans.In(s, plan.Exchange), func(op *plan.Op) bool { return !op.Requested() })
			return !needed || r.adaptive(s.Query()) || s.Succeeded < 4*r.replay.Slots(s) || s.ShuffleRead() > int64(s.Succeeded)*8*mib
		})
		if len(stages) == 0 || r.Streaming || !r.AtLeast(3, 0) || r.span(stages...) < 0.05*r.working {
			return nil
		}
		s := stages[0]
		f := r.inStages(stages...)
		f.floor = Note
		f.say("Adaptive execution is off, so small shuffle partitions are not merged.")
		f.note("Stage %d reads %s in %s.", s.ID, units.Bytes(s.ShuffleRead()), units.Of(s.Succeeded, "task"))
		f.set("Turn it on", "spark.sql.adaptive.enabled", true)
		return []*Finding{f}
	},
}
