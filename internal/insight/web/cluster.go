package web

import (
	"maps"
	"slices"
	"strconv"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/doctor"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

func (p *page) findingsShownBy(picture doctor.Picture) []finding {
	if p.sections != nil { // a standalone report has them at its top
		return nil
	}
	return p.findings(func(f doctor.Finding) bool { return doctor.Explain(f.Rule).Picture == picture })
}

func (p *page) storage() (*content, error) {
	reads := doctor.CacheReads(p.App, p.Plans())
	data := map[string]any{
		"Anchor":   "storage",
		"Title":    units.Of(len(p.Cached), "cache"),
		"Findings": p.findingsShownBy(doctor.StoragePicture),
	}
	if len(p.Cached) > 0 && !p.HasBlockUpdates {
		data["Hint"] = "This log does not say how much is cached. To record that, set `spark.eventLog.logBlockUpdates.enabled=true`."
	}
	data["Table"] = tableOf("caches", p.params, "RDD", p.Cached,
		idColumn("RDD", func(r *app.RDD) int64 { return int64(r.ID) }, nil),
		textColumn("Name", func(r *app.RDD) cell {
			c := cell{Text: oneLine(plan.Clean(units.Clip(r.Name, 600)), 160), Sub: app.LevelName(r.Level), Class: "wide"}
			if len(r.Stages) > 0 {
				c.Href = p.stageLink(r.Stages[0], "")
			}
			if r.Unpersisted > 0 {
				c.Badge, c.Tone = "unpersisted", "skipped"
			}
			return c
		}),
		textColumn("Fraction cached", func(r *app.RDD) cell {
			if !p.HasBlockUpdates {
				return cell{Text: "unknown"}
			}
			cached := r.Storage().Partitions
			return cell{Text: units.Percent(cached, r.Partitions), Class: "bar progress", Bar: min(1, units.Ratio(cached, r.Partitions))}
		}),
		countColumn("Partitions", func(r *app.RDD) int64 { return int64(r.Partitions) }),
		bytesColumn("Memory", func(r *app.RDD) int64 { return r.Storage().MemorySize }),
		bytesColumn("Disk", func(r *app.RDD) int64 { return r.Storage().DiskSize }),
		countColumn("Evictions", func(r *app.RDD) int64 { return int64(r.Evictions) }),
		textColumn("Times read", func(r *app.RDD) cell { return cell{Text: units.Count(reads[r]), Class: "number"} }).
			by(func(r *app.RDD) int64 { return int64(reads[r]) }),
	)
	return draw("Storage", "listing", data), nil
}

func (p *page) executors() (*content, error) {
	type executor = *app.Executor
	sum := func(m eventlog.Metric) func(executor) int64 { return func(x executor) int64 { return x.Sum[m] } }
	gc := millisColumn("GC time", sum(eventlog.GCTime))
	gc.cell = func(x executor) cell {
		c := cell{Class: "number"}
		if millis := x.Sum[eventlog.GCTime]; millis > 0 {
			c.Text = units.Millis(millis) + " (" + units.Percent(millis, x.TaskMillis) + ")"
		}
		const healthyFraction = 10 // Spark's UI also marks over a tenth
		if healthyFraction*x.Sum[eventlog.GCTime] > x.TaskMillis {
			c.Class += " outlier"
		}
		return c
	}
	executors := tableOf("processes", p.params, "Executor", p.Executors,
		textColumn("Executor", func(x executor) cell { return cell{Text: x.ID, Sub: units.Clip(x.Host, 60)} }).by(executorNumber),
		textColumn("Status", p.executorStatus),
		countColumn("Cores", func(x executor) int64 { return int64(x.Cores) }),
		countColumn("Running", func(x executor) int64 { return int64(x.Running) }),
		countColumn("Tasks", func(x executor) int64 { return int64(x.Succeeded) }),
		countColumn("Failed", func(x executor) int64 { return int64(x.Failed) }),
		millisColumn("Task time", func(x executor) int64 { return x.TaskMillis }).withBars(),
		gc,
		bytesColumn("Storage used", func(x executor) int64 { return x.MemoryUsed }),
		bytesColumn("Memory pool", func(x executor) int64 { return x.MaxMemory }),
		bytesColumn("Peak heap", func(x executor) int64 { return x.Peaks[eventlog.JVMHeapMemory] }),
		bytesColumn("Input", sum(eventlog.InputBytes)),
		bytesColumn("Shuffle read", executor.ShuffleRead),
		bytesColumn("Shuffle write", sum(eventlog.ShuffleWriteBytes)),
		bytesColumn("Spill", sum(eventlog.DiskSpilled)),
	)
	return draw("Executors", "listing", map[string]any{
		"Anchor":   "executors",
		"Title":    "Executors",
		"Table":    executors,
		"Findings": p.findingsShownBy(doctor.ExecutorsPicture),
	}), nil
}

func (p *page) executorStatus(x *app.Executor) cell {
	switch {
	case x.Removed > 0:
		c := cell{Badge: "removed", Tone: "skipped", Sub: "at " + units.Millis(x.Removed-p.Start) + ": " + units.Clip(x.RemovedReason, 400)}
		if x.Failed > 0 {
			c.Tone = "failed"
		}
		return c
	case x.Excluded:
		return cell{Badge: "excluded", Tone: "warning"}
	}
	return cell{Badge: "active", Tone: "succeeded"}
}

func executorNumber(x *app.Executor) int64 {
	id, _ := strconv.ParseInt(x.ID, 10, 64) // the driver, which has no number, comes first
	return id
}

func (p *page) environment() (*content, error) {
	inSession := map[string]string{}
	atStart := map[string]string{}
	others := map[string]string{}
	for key, value := range p.Settings() {
		switch was, set := p.Env.Spark[key]; {
		case !set || eventlog.Redact(key, was) != value:
			inSession[key] = value
		case app.Incidental(key):
			others[key] = value
		default:
			atStart[key] = value
		}
	}
	type group struct {
		Title string
		Open  bool
		Pairs []fact
	}
	var groups []group
	add := func(title string, open bool, values map[string]string) {
		g := group{Title: title, Open: open}
		for _, key := range slices.Sorted(maps.Keys(values)) {
			g.Pairs = append(g.Pairs, fact{Name: key, Text: units.Clip(eventlog.Redact(key, values[key]), longestDetail)})
		}
		if len(g.Pairs) > 0 {
			groups = append(groups, g)
		}
	}
	add("Changed in the session", true, inSession)
	add("Set at the start", true, atStart)
	add("Set by Spark or the platform", false, others)
	add("Runtime", false, p.Env.JVM)
	add("Hadoop properties", false, p.Env.Hadoop)
	add("System properties", false, p.Env.System)
	add("Metrics properties", false, p.Env.Metrics)
	add("Classpath", false, p.Env.Classpath)
	return draw("Environment", "environment", groups), nil
}
