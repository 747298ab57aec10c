package doctor

import (
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var largeBroadcast = &Rule{
	ID: "large-broadcast",
	Sign: "A broadcast takes over a quarter of the driver's heap, or over 2 GiB. " +
		"The driver collects and builds it alone, and fails at 8 GiB.",
	Fix:          "Remove the `broadcast` hint or lower the threshold, or broadcast fewer rows and columns.",
	Picture:      PlanPicture,
	DelaysDriver: true,
	check:        checkPlan,
	explains:     []*Rule{driverIdle, gcPressure},
	find:         findLargeBroadcast,
}

func findLargeBroadcast(r *run) (found []*Finding) {
	const (
		sparkLimit    = 8 * gib   // Spark refuses a larger broadcast
		safeThreshold = 100 * mib // fits the default heap many times
	)
	if r.engine.SingleProcess {
		return nil
	}
	room := min(r.DriverHeap(), sparkLimit)
	for _, op := range r.plans.Ops {
		if op.Kind != plan.Broadcast {
			continue
		}
		size := op.Metric(plan.DataSize)
		if size < room/4 {
			continue
		}

		f := r.newFinding(op.Writers()...)
		f.pointAt(op)
		f.subject = op.Table()
		f.minSeverity = Note
		if size > room/2 {
			f.minSeverity = Warning
		}
		f.driverMillis = float64(op.Metric("time to build") + op.Metric("time to broadcast"))
		f.summarize("A broadcast of %s takes %s, and the driver's heap is %s.",
			quoteTable(op, "one side of a join"), units.Bytes(size), units.Bytes(r.DriverHeap()))
		f.addEvidence("It has %s, and the driver spends %s building and sending it.",
			units.Of(op.Rows(), "row"), units.Millis(f.driverMillis))
		f.addFix("Remove the `F.broadcast` hint, or select fewer rows and columns before it.")
		if r.Size(op.Query, broadcastThresholdKey, 1, 0) > safeThreshold {
			f.addSetting("Lower the threshold", broadcastThresholdKey, megabytes(safeThreshold))
		}
		found = append(found, f)
	}
	return found
}
