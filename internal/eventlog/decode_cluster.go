package eventlog

import "strings"

func (d *Decoder) logStart() Event {
	e := &LogStart{Rollover: -1}
	for key := range d.fields {
		switch string(key) {
		case "Spark Version":
			e.SparkVersion = d.str()
		case "Rollover Number":
			e.Rollover = d.int()
		default:
			d.skip()
		}
	}
	return e
}

func (d *Decoder) applicationStart() Event {
	e := &ApplicationStart{}
	for key := range d.fields {
		switch string(key) {
		case "App ID":
			e.ID = d.str()
		case "App Attempt ID":
			e.Attempt = d.str()
		case "App Name":
			e.Name = d.str()
		case "User":
			e.User = d.str()
		case "Timestamp":
			e.Time = d.int64()
		case "Driver Logs":
			e.DriverLogs = d.stringMap()
		case "Driver Attributes":
			e.DriverAttributes = d.stringMap()
		default:
			d.skip()
		}
	}
	return e
}

func (d *Decoder) applicationEnd() Event {
	e := &ApplicationEnd{}
	for key := range d.fields {
		switch string(key) {
		case "Timestamp":
			e.Time = d.int64()
		case "ExitCode":
			e.ExitCode = d.int()
		default:
			d.skip()
		}
	}
	return e
}

func (d *Decoder) environment() Event {
	e := &Environment{}
	for key := range d.fields {
		switch string(key) {
		case "JVM Information":
			e.JVM = d.stringMap()
		case "Spark Properties":
			e.Spark = d.stringMap()
		case "Hadoop Properties":
			e.Hadoop = d.stringMap()
		case "System Properties":
			e.System = d.stringMap()
		case "Metrics Properties":
			e.Metrics = d.stringMap()
		case "Classpath Entries":
			e.Classpath = d.stringMap()
		default:
			d.skip()
		}
	}
	return e
}

func (d *Decoder) executorAdded() Event {
	e := &ExecutorAdded{}
	for key := range d.fields {
		switch string(key) {
		case "Executor ID":
			e.ID = d.word()
		case "Timestamp":
			e.Time = d.int64()
		case "Executor Info":
			d.executorInfo(e)
		default:
			d.skip()
		}
	}
	return e
}

func (d *Decoder) executorInfo(e *ExecutorAdded) {
	for key := range d.fields {
		switch string(key) {
		case "Host":
			e.Host = d.word()
		case "Total Cores":
			e.Cores = d.int()
		case "Resource Profile Id":
			e.Profile = d.int()
		case "Log Urls":
			e.LogURLs = d.stringMap()
		case "Attributes":
			e.Attributes = d.stringMap()
		case "Resources":
			e.Resources = d.resources()
		default:
			d.skip()
		}
	}
}

func (d *Decoder) executorRemoved() Event {
	e := &ExecutorRemoved{}
	for key := range d.fields {
		switch string(key) {
		case "Executor ID":
			e.ID = d.word()
		case "Timestamp":
			e.Time = d.int64()
		case "Removed Reason":
			e.Reason = d.word()
		default:
			d.skip()
		}
	}
	return e
}

func (d *Decoder) exclusion() Event {
	e := &Exclusion{Stage: -1, Lifted: strings.Contains(d.kind, "Un")}
	for key := range d.fields {
		switch string(key) {
		case "executorId":
			e.Executor = d.word()
		case "hostId":
			e.Host = d.word()
		case "stageId":
			e.Stage = d.int()
		case "time":
			e.Time = d.int64()
		default:
			d.skip()
		}
	}
	return e
}

func (d *Decoder) blockManager() (m BlockManagerAdded) {
	for key := range d.fields {
		switch string(key) {
		case "Executor ID":
			m.Executor = d.word()
		case "Host":
			m.Host = d.word()
		case "Port":
			m.Port = d.int()
		default:
			d.skip()
		}
	}
	return m
}

func (d *Decoder) blockManagerAdded() Event {
	e := &BlockManagerAdded{}
	for key := range d.fields {
		switch string(key) {
		case "Block Manager ID":
			id := d.blockManager()
			e.Executor = id.Executor
			e.Host = id.Host
			e.Port = id.Port
		case "Maximum Memory":
			e.MaxMemory = d.int64()
		case "Maximum Onheap Memory":
			e.MaxOnHeap = d.int64()
		case "Maximum Offheap Memory":
			e.MaxOffHeap = d.int64()
		case "Timestamp":
			e.Time = d.int64()
		default:
			d.skip()
		}
	}
	return e
}

func (d *Decoder) blockUpdated() Event {
	e := &BlockUpdated{}
	for key := range d.fields {
		switch string(key) {
		case "Block Updated Info":
			d.blockInfo(e)
		default:
			d.skip()
		}
	}
	return e
}

func (d *Decoder) blockInfo(e *BlockUpdated) {
	for key := range d.fields {
		switch string(key) {
		case "Block Manager ID":
			e.Executor = d.blockManager().Executor
		case "Block ID":
			e.Block = d.str()
		case "Storage Level":
			e.Level = d.storageLevel()
		case "Memory Size":
			e.MemorySize = d.int64()
		case "Disk Size":
			e.DiskSize = d.int64()
		default:
			d.skip()
		}
	}
}

func (d *Decoder) storageLevel() (l StorageLevel) {
	for key := range d.fields {
		switch string(key) {
		case "Use Disk":
			l.Disk = d.bool()
		case "Use Memory":
			l.Memory = d.bool()
		case "Use Off Heap":
			l.OffHeap = d.bool()
		case "Deserialized":
			l.Deserialized = d.bool()
		case "Replication":
			l.Replication = d.int()
		default:
			d.skip()
		}
	}
	return l
}

func (d *Decoder) unpersist() Event {
	e := &Unpersist{}
	for key := range d.fields {
		switch string(key) {
		case "RDD ID":
			e.RDD = d.int()
		default:
			d.skip()
		}
	}
	return e
}

// resources reads the addresses of an executor's devices, by their kind.
func (d *Decoder) resources() (all map[string][]string) {
	for key := range d.fields {
		kind := d.intern(key)
		for key := range d.fields {
			if string(key) != "addresses" {
				d.skip()
				continue
			}
			if all == nil {
				all = map[string][]string{}
			}
			for range d.items {
				all[kind] = append(all[kind], d.word())
			}
		}
	}
	return all
}
