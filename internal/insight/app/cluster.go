package app

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"vonk/internal/eventlog"
)

// Driver is the executor id of the driver. It runs tasks only in local mode.
const Driver = "driver"

// Executor is an executor or the driver.
type Executor struct {
	ID, Host             string
	Port, Cores, Profile int
	Added, Removed       int64
	RemovedReason        string
	// MaxMemory is what the process has for storage and execution together.
	MaxMemory, MaxOnHeap, MaxOffHeap int64
	LogURLs, Attributes              map[string]string
	Resources                        map[string][]string
	Excluded                         bool
	ExcludedInStages                 []int
	// Started counts its tasks, and Running those that have not ended.
	Started, Running int
	Totals
	Peaks eventlog.ExecutorMetrics
	// RDDBlocks, MemoryUsed and DiskUsed are its storage now. They need block updates in the log.
	RDDBlocks            int
	MemoryUsed, DiskUsed int64

	index  int
	blocks map[string]Block
}

// RDD is a persisted RDD, which is also what a cached DataFrame is.
type RDD struct {
	eventlog.RDDInfo
	// Stages are the submitted stages that have it in their lineage.
	Stages []*Stage
	// Unpersisted is the time of the last event before it was dropped.
	Unpersisted int64
	// Blocks has the last known copies of each partition, by partition. Unpersisting leaves them for the record.
	Blocks map[int][]Block
	// Evictions counts the blocks that were pushed out of memory.
	Evictions int
}

// Block is one copy of a cached partition.
type Block struct {
	Executor             *Executor
	Level                eventlog.StorageLevel
	MemorySize, DiskSize int64
}

// Storage says how much of an RDD is cached.
type Storage struct {
	Partitions, InMemory, OnDisk int
	MemorySize, DiskSize         int64
}

// Storage sums the RDD's blocks.
func (r *RDD) Storage() (s Storage) {
	for _, copies := range r.Blocks {
		s.Partitions++
		if slices.ContainsFunc(copies, func(b Block) bool { return b.Level.Memory }) {
			s.InMemory++
		} else {
			s.OnDisk++
		}
		for _, b := range copies {
			s.MemorySize += b.MemorySize
			s.DiskSize += b.DiskSize
		}
	}
	return s
}

// LevelName formats a storage level as Spark does: "Disk Memory Deserialized 1x Replicated".
func LevelName(l eventlog.StorageLevel) string {
	var name string
	if l.Disk {
		name = "Disk "
	}
	if l.OffHeap {
		name += "Memory (off heap) "
	} else if l.Memory {
		name += "Memory "
	}
	if l.Deserialized {
		return name + "Deserialized " + strconv.Itoa(l.Replication) + "x Replicated"
	}
	return name + "Serialized " + strconv.Itoa(l.Replication) + "x Replicated"
}

// Executor returns the executor with that id, or nil.
func (a *App) Executor(id string) *Executor { return a.executors[id] }

// RDD returns the persisted RDD with that id, or nil.
func (a *App) RDD(id int) *RDD { return a.rdds[id] }

func (a *App) executor(id string) *Executor {
	e := a.executors[id]
	if e == nil {
		e = &Executor{ID: id, index: len(a.Executors)}
		a.executors[id] = e
		a.Executors = append(a.Executors, e)
	}
	return e
}

func (a *App) rdd(id int) *RDD {
	r := a.rdds[id]
	if r == nil {
		r = &RDD{RDDInfo: eventlog.RDDInfo{ID: id}, Blocks: map[int][]Block{}}
		a.rdds[id] = r
		a.Cached = append(a.Cached, r)
	}
	return r
}

func (a *App) noteCachedRDDs(s *Stage) {
	for _, info := range s.RDDs {
		if info.Level.Persisted() {
			r := a.rdd(info.ID)
			r.RDDInfo = info
			r.Stages = append(r.Stages, s)
			r.Unpersisted = 0
		}
	}
}

func (a *App) applyToCluster(event eventlog.Event) {
	switch e := event.(type) {
	case *eventlog.ExecutorAdded:
		x := a.executor(e.ID)
		x.Host = e.Host
		x.Cores = e.Cores
		x.Profile = e.Profile
		x.LogURLs = e.LogURLs
		x.Attributes = e.Attributes
		x.Resources = e.Resources
		x.Added = a.observe(e.Time)
		x.Removed = 0
		x.RemovedReason = ""
	case *eventlog.ExecutorRemoved:
		x := a.executor(e.ID)
		if x.Removed == 0 {
			x.Removed = a.observe(e.Time)
			x.RemovedReason = e.Reason
		}
		for name := range x.blocks {
			a.setBlock(name, Block{Executor: x})
		}
	case *eventlog.BlockManagerAdded:
		x := a.executor(e.Executor)
		x.Host = e.Host
		x.Port = e.Port
		x.Added = cmp.Or(x.Added, a.observe(e.Time))
		x.MaxMemory = e.MaxMemory
		x.MaxOnHeap = e.MaxOnHeap
		x.MaxOffHeap = e.MaxOffHeap
	case *eventlog.ResourceProfile:
		a.Profiles = append(a.Profiles, e)
	case *eventlog.Exclusion:
		a.exclude(e)
	case *eventlog.StageExecutorMetrics:
		a.stage(e.Stage, e.Attempt).notePeaks(a.executor(e.Executor), &e.Peaks)
	case *eventlog.BlockUpdated:
		a.updateBlock(e)
	case *eventlog.Unpersist:
		a.unpersist(e.RDD)
	}
}

func (a *App) exclude(e *eventlog.Exclusion) {
	for _, x := range a.Executors {
		onHost := e.Host != "" && x.Host == e.Host && x.ID != Driver
		if x.ID != e.Executor && !onHost {
			continue
		}
		if e.Stage < 0 {
			x.Excluded = !e.Lifted
		} else if !slices.Contains(x.ExcludedInStages, e.Stage) {
			x.ExcludedInStages = append(x.ExcludedInStages, e.Stage)
		}
	}
}

// cachedPartition reads a block name such as "rdd_4_17".
func cachedPartition(block string) (rdd, partition int, ok bool) {
	numbers, isRDD := strings.CutPrefix(block, "rdd_")
	if !isRDD {
		return 0, 0, false
	}
	first, second, _ := strings.Cut(numbers, "_")
	rdd, rddErr := strconv.Atoi(first)
	partition, partitionErr := strconv.Atoi(second)
	return rdd, partition, rddErr == nil && partitionErr == nil
}

func (a *App) updateBlock(e *eventlog.BlockUpdated) {
	a.HasBlockUpdates = true
	block := Block{Executor: a.executor(e.Executor), Level: e.Level}
	// The event for a dropped block still carries the size that it had.
	block.MemorySize = e.MemorySize * oneIf(e.Level.Memory)
	block.DiskSize = e.DiskSize * oneIf(e.Level.Disk)
	if id, _, ok := cachedPartition(e.Block); ok && block.Executor.blocks[e.Block].Level.Memory && !e.Level.Memory {
		a.rdd(id).Evictions++
	}
	a.setBlock(e.Block, block)
}

// setBlock records a block's new state, in which it may be gone.
func (a *App) setBlock(name string, block Block) {
	block.Executor.store(name, block)
	id, partition, ok := cachedPartition(name)
	if !ok || a.rdd(id).Unpersisted > 0 {
		return
	}
	blocks := a.rdd(id).Blocks
	blocks[partition] = slices.DeleteFunc(blocks[partition], func(b Block) bool { return b.Executor == block.Executor })
	if block.Level.Persisted() {
		blocks[partition] = append(blocks[partition], block)
	} else if len(blocks[partition]) == 0 {
		delete(blocks, partition)
	}
}

func (x *Executor) store(name string, block Block) {
	old := x.blocks[name]
	x.MemoryUsed += block.MemorySize - old.MemorySize
	x.DiskUsed += block.DiskSize - old.DiskSize
	if strings.HasPrefix(name, "rdd_") {
		x.RDDBlocks += int(oneIf(block.Level.Persisted()) - oneIf(old.Level.Persisted()))
	}
	if !block.Level.Persisted() {
		delete(x.blocks, name)
		return
	}
	if x.blocks == nil {
		x.blocks = map[string]Block{}
	}
	x.blocks[name] = block
}

func (a *App) unpersist(id int) {
	r := a.rdds[id]
	if r == nil {
		return
	}
	r.Unpersisted = a.Last
	for partition, copies := range r.Blocks {
		for _, b := range copies {
			b.Executor.store("rdd_"+strconv.Itoa(id)+"_"+strconv.Itoa(partition), Block{})
		}
	}
}
