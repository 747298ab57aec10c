package eventlog

import "encoding/json"

func (d *Decoder) sqlStart() Event {
	e := &SQLStart{Root: -1}
	for key := range d.fields {
		switch string(key) {
		case "executionId":
			e.ID = d.int64()
		case "rootExecutionId":
			if d.peek() == 'n' {
				d.skip()
			} else {
				e.Root = d.int64()
			}
		case "description":
			e.Description = d.word()
		case "details":
			e.Details = d.word()
		case "physicalPlanDescription":
			e.PlanText = d.str()
		case "sparkPlanInfo":
			e.Plan = d.planNode(1)
		case "time":
			e.Time = d.int64()
		case "modifiedConfigs":
			e.Conf = d.stringMap()
		default:
			d.skip()
		}
	}
	if e.Root < 0 {
		e.Root = e.ID
	}
	return e
}

func (d *Decoder) sqlUpdate() Event {
	e := &SQLUpdate{}
	for key := range d.fields {
		switch string(key) {
		case "executionId":
			e.ID = d.int64()
		case "physicalPlanDescription":
			e.PlanText = d.str()
		case "sparkPlanInfo":
			e.Plan = d.planNode(1)
		default:
			d.skip()
		}
	}
	return e
}

func (d *Decoder) sqlEnd() Event {
	e := &SQLEnd{}
	for key := range d.fields {
		switch string(key) {
		case "executionId":
			e.ID = d.int64()
		case "time":
			e.Time = d.int64()
		case "errorMessage":
			e.Error = d.str()
		default:
			d.skip()
		}
	}
	return e
}

func (d *Decoder) planNode(depth int) *PlanNode {
	if depth > MaxPlanDepth {
		d.fail(errTooDeep)
	}
	n := &PlanNode{}
	for key := range d.fields {
		switch string(key) {
		case "nodeName":
			n.Name = d.word()
		case "simpleString":
			n.Text = d.word()
		case "metadata":
			n.Metadata = d.stringMap()
		case "children":
			for range d.items {
				n.Children = append(n.Children, d.planNode(depth+1))
			}
		case "metrics":
			for range d.items {
				n.Metrics = append(n.Metrics, d.planMetric())
			}
		default:
			d.skip()
		}
	}
	return n
}

func (d *Decoder) planMetric() (m PlanMetric) {
	for key := range d.fields {
		switch string(key) {
		case "name":
			m.Name = d.word()
		case "accumulatorId":
			m.ID = d.int64()
		case "metricType":
			m.Type = d.word()
		default:
			d.skip()
		}
	}
	return m
}

func (d *Decoder) driverUpdates() Event {
	e := &DriverUpdates{}
	for key := range d.fields {
		switch string(key) {
		case "executionId":
			e.Execution = d.int64()
		case "accumUpdates":
			for range d.items {
				var u Update
				for range d.items { // a pair
					u.ID, u.Value = u.Value, d.int64()
				}
				e.Updates = append(e.Updates, u)
			}
		default:
			d.skip()
		}
	}
	return e
}

func (d *Decoder) streamingQuery() Event {
	d.skip()
	return &StreamingQuery{}
}

// byTags reads an event that is too rare for speed to matter, by its struct's tags.
func (d *Decoder) byTags(e Event) Event {
	if json.Unmarshal(d.raw(), e) != nil {
		d.fail(errSyntax)
	}
	return e
}
