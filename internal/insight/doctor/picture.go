package doctor

// Picture is the kind of view that best shows a rule's sign.
type Picture int

// The pictures.
const (
	StagePicture     Picture = iota // the stage as a whole
	HistogramPicture                // its tasks by duration
	TasksPicture                    // its tasks by executor and time
	PlanPicture
	StoragePicture
	ExecutorsPicture
	RunPicture // the timeline of the whole run
)

// Picture says where to look for the rule's sign.
func (r *Rule) Picture() Picture {
	switch r {
	case skewJoin, skewNullKey, skewAggregate, tooManyPartitions:
		return HistogramPicture
	case straggler, tooFewPartitions, singlePartition:
		return TasksPicture
	case cacheUnused, cacheOverflow:
		return StoragePicture
	case gcPressure, executorShape, executorLost:
		return ExecutorsPicture
	case driverIdle, largeCollect, actionsInLoop, longLineage:
		return RunPicture
	case smallFilesRead, smallFilesWrite, redundantShuffle, lateFilter, noPartitionPruning, noFilterPushdown:
		return PlanPicture
	}
	if r.check == checkPlan {
		return PlanPicture
	}
	return StagePicture
}
