package rest

import (
	"fmt"
	"maps"
	"slices"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
)

func address(x *app.Executor) string {
	if x.Port == 0 {
		return x.Host
	}
	return fmt.Sprintf("%s:%d", x.Host, x.Port)
}

func (r *request) executors(withRemoved bool) []object {
	executors := []object{}
	for _, x := range r.Executors {
		if x.Removed == 0 || withRemoved {
			executors = append(executors, r.executor(x))
		}
	}
	return executors
}

func (r *request) executor(x *app.Executor) object {
	resources := object{}
	for kind, addresses := range x.Resources {
		resources[kind] = object{"name": kind, "addresses": addresses}
	}
	o := object{
		"id":                  x.ID,
		"hostPort":            address(x),
		"isActive":            x.Removed == 0,
		"rddBlocks":           x.RDDBlocks,
		"memoryUsed":          x.MemoryUsed,
		"diskUsed":            x.DiskUsed,
		"totalCores":          x.Cores,
		"maxTasks":            r.Slots(x),
		"activeTasks":         x.Running,
		"failedTasks":         x.Failed,
		"completedTasks":      x.Succeeded,
		"totalTasks":          x.Started,
		"totalDuration":       x.TaskMillis,
		"totalGCTime":         x.Sum[eventlog.GCTime],
		"totalInputBytes":     x.Sum[eventlog.InputBytes],
		"totalShuffleRead":    x.ShuffleRead(),
		"totalShuffleWrite":   x.Sum[eventlog.ShuffleWriteBytes],
		"isBlacklisted":       x.Excluded,
		"isExcluded":          x.Excluded,
		"blacklistedInStages": list(x.ExcludedInStages),
		"excludedInStages":    list(x.ExcludedInStages),
		"maxMemory":           x.MaxMemory,
		"executorLogs":        dictionary(x.LogURLs),
		"attributes":          dictionary(x.Attributes),
		"resources":           resources,
		"resourceProfileId":   x.Profile,
	}
	if x.ID == app.Driver { // Spark gives the driver its process's figures, not its tasks'
		o["totalDuration"] = r.Millis()
		o["totalGCTime"] = x.Peaks[eventlog.TotalGCTime]
	}
	setTime(o, "addTime", x.Added)
	setTime(o, "removeTime", x.Removed)
	setText(o, "removeReason", x.RemovedReason)
	if x.MaxOnHeap > 0 {
		o["memoryMetrics"] = object{
			"usedOnHeapStorageMemory":   x.MemoryUsed,
			"usedOffHeapStorageMemory":  0,
			"totalOnHeapStorageMemory":  x.MaxOnHeap,
			"totalOffHeapStorageMemory": x.MaxOffHeap,
		}
	}
	if x.Succeeded+x.Failed+x.Killed > 0 || x.Peaks != (eventlog.ExecutorMetrics{}) {
		o["peakMemoryMetrics"] = peaks(&x.Peaks)
	}
	return o
}

func (r *request) rdds() (any, error) {
	rdds := []object{}
	for _, rdd := range r.Cached {
		if rdd.Unpersisted == 0 && len(rdd.Blocks) > 0 {
			rdds = append(rdds, storageInfo(rdd))
		}
	}
	return rdds, nil
}

func (r *request) oneRDD() (any, error) {
	if rdd := r.RDD(r.ids[0]); rdd != nil && rdd.Unpersisted == 0 {
		return storageInfo(rdd), nil
	}
	return nil, notFound("no rdd found w/ id %d", r.ids[0])
}

func storageInfo(rdd *app.RDD) object {
	partitions, distribution := []object{}, []object{}
	var holders []*app.Executor
	held := map[*app.Executor]app.Block{}
	for _, partition := range slices.Sorted(maps.Keys(rdd.Blocks)) {
		var memory, disk int64
		var executors []string
		for _, b := range rdd.Blocks[partition] {
			memory += b.MemorySize
			disk += b.DiskSize
			executors = append(executors, b.Executor.ID)
			sum, known := held[b.Executor]
			held[b.Executor] = app.Block{MemorySize: sum.MemorySize + b.MemorySize, DiskSize: sum.DiskSize + b.DiskSize}
			if !known {
				holders = append(holders, b.Executor)
			}
		}
		partitions = append(partitions, object{
			"blockName":    fmt.Sprintf("rdd_%d_%d", rdd.ID, partition),
			"storageLevel": app.LevelName(rdd.Blocks[partition][0].Level),
			"memoryUsed":   memory,
			"diskUsed":     disk,
			"executors":    executors,
		})
	}
	for _, x := range holders {
		distribution = append(distribution, object{
			"address":                address(x),
			"memoryUsed":             held[x].MemorySize,
			"memoryRemaining":        x.MaxMemory - x.MemoryUsed,
			"diskUsed":               held[x].DiskSize,
			"onHeapMemoryUsed":       held[x].MemorySize,
			"offHeapMemoryUsed":      0,
			"onHeapMemoryRemaining":  x.MaxOnHeap - x.MemoryUsed,
			"offHeapMemoryRemaining": x.MaxOffHeap,
		})
	}
	storage := rdd.Storage()
	return object{
		"id":                  rdd.ID,
		"name":                rdd.Name,
		"numPartitions":       rdd.Partitions,
		"numCachedPartitions": storage.Partitions,
		"storageLevel":        app.LevelName(rdd.Level),
		"memoryUsed":          storage.MemorySize,
		"diskUsed":            storage.DiskSize,
		"dataDistribution":    distribution,
		"partitions":          partitions,
	}
}
