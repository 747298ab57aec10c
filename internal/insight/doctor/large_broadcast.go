package doctor

import (
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var largeBroadcast = &Rule{
	ID:     "large-broadcast",
	Sign:   "A broadcast takes over a quarter of the driver's heap, or over 2 GiB. The driver collects and builds it alone, and fails at 8 GiB.",
	Remedy: "Drop the `broadcast` hint or lower the threshold, or broadcast fewer rows and columns.",
	check:  checkPlan, explains: []string{"driver-idle", "gc-pressure"},
	find: func(r *run) (found []*Finding) {
		for _, op := range r.plans.Ops {
			if op.Kind != plan.Broadcast || r.vonk {
				continue
			}
			size := op.Metric(plan.DataSize)
			if size < min(r.DriverHeap()/4, 2<<30) {
				continue
			}
			f := r.inStages(op.Writers()...).at(op)
			f.subject, f.floor = op.Table(), Note
			if size > min(r.DriverHeap()/2, 4<<30) {
				f.floor = Warning
			}
			f.driver = float64(op.Metric("time to build") + op.Metric("time to broadcast"))
			f.say("A broadcast of %s takes %s, and the driver's heap is %s.", named(op, "one side of a join"), units.Bytes(size), units.Bytes(r.DriverHeap()))
			f.note("It has %s, and the driver spends %s building and sending it.", units.Of(op.Rows(), "row"), units.Millis(f.driver))
			f.fix("Drop the `F.broadcast` hint, or select fewer rows and columns before it.")
			if r.Size(op.Query, broadcastThreshold, 1, 0) > 100*mib {
				f.set("Lower the threshold", broadcastThreshold, "100m")
			}
			found = append(found, f)
		}
		return found
	},
}
