package eventlog

func (d *Decoder) jobStart() Event {
	e := &JobStart{}
	for key := range d.fields {
		switch string(key) {
		case "Job ID":
			e.ID = d.int()
		case "Submission Time":
			e.Time = d.int64()
		case "Stage IDs":
			e.StageIDs = d.ints()
		case "Stage Infos":
			for range d.items {
				e.Stages = append(e.Stages, d.stageInfo())
			}
		case "Properties":
			e.Properties = d.stringMap()
		default:
			d.skip()
		}
	}
	return e
}

func (d *Decoder) jobEnd() Event {
	e := &JobEnd{}
	for key := range d.fields {
		switch string(key) {
		case "Job ID":
			e.ID = d.int()
		case "Completion Time":
			e.Time = d.int64()
		case "Job Result":
			d.jobResult(e)
		default:
			d.skip()
		}
	}
	return e
}

func (d *Decoder) jobResult(e *JobEnd) {
	for key := range d.fields {
		switch string(key) {
		case "Result":
			e.Failed = string(d.text()) != "JobSucceeded"
		case "Exception":
			for key := range d.fields {
				if string(key) == "Message" {
					e.Error = d.str()
				} else {
					d.skip()
				}
			}
		default:
			d.skip()
		}
	}
}

func (d *Decoder) stageSubmitted() Event { return &StageSubmitted{StageInfo: d.stageEvent()} }

func (d *Decoder) stageCompleted() Event { return &StageCompleted{StageInfo: d.stageEvent()} }

func (d *Decoder) stageEvent() (s StageInfo) {
	for key := range d.fields {
		if string(key) == "Stage Info" {
			s = d.stageInfo()
		} else {
			d.skip()
		}
	}
	return s
}

func (d *Decoder) stageInfo() (s StageInfo) {
	for key := range d.fields {
		switch string(key) {
		case "Stage ID":
			s.ID = d.int()
		case "Stage Attempt ID":
			s.Attempt = d.int()
		case "Stage Name":
			s.Name = d.word()
		case "Number of Tasks":
			s.NumTasks = d.int()
		case "RDD Info":
			for range d.items {
				s.RDDs = append(s.RDDs, d.rddInfo())
			}
		case "Parent IDs":
			s.Parents = d.ints()
		case "Details":
			s.Details = d.word()
		case "Submission Time":
			s.Submitted = d.int64()
		case "Completion Time":
			s.Completed = d.int64()
		case "Failure Reason":
			s.Failure = d.str()
		case "Resource Profile Id":
			s.Profile = d.int()
		case "Accumulables":
			var totals TaskEnd
			d.accumulables(&totals)
			s.Accumulables = totals.Accumulables
		default:
			d.skip()
		}
	}
	return s
}

func (d *Decoder) rddInfo() (r RDDInfo) {
	for key := range d.fields {
		switch string(key) {
		case "RDD ID":
			r.ID = d.int()
		case "Name":
			r.Name = d.word()
		case "Scope":
			r.Scope = d.word()
		case "Callsite":
			r.CallSite = d.word()
		case "Parent IDs":
			r.Parents = d.ints()
		case "Storage Level":
			r.Level = d.storageLevel()
		case "Number of Partitions":
			r.Partitions = d.int()
		case "Number of Cached Partitions", "Memory Size", "Disk Size":
			d.int() // always 0 in a log
		default:
			d.skip()
		}
	}
	return r
}

func (d *Decoder) stageExecutorMetrics() Event {
	e := &StageExecutorMetrics{}
	for key := range d.fields {
		switch string(key) {
		case "Executor ID":
			e.Executor = d.word()
		case "Stage ID":
			e.Stage = d.int()
		case "Stage Attempt ID":
			e.Attempt = d.int()
		case "Executor Metrics":
			d.numbers(executorMetricKeys[:], e.Peaks[:], 0, 0)
		default:
			d.skip()
		}
	}
	return e
}
