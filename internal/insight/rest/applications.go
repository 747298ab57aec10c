package rest

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"vonk/internal/eventlog"
	"vonk/internal/insight/history"
	"vonk/internal/lists"
)

func attemptInfo(e history.Entry) object {
	end, duration := int64(-1), int64(0)
	if e.End > 0 {
		end, duration = e.End, e.End-e.Start
	}
	o := object{
		"startTime":        date(e.Start),
		"endTime":          date(end),
		"lastUpdated":      date(e.Modified),
		"duration":         duration,
		"startTimeEpoch":   e.Start,
		"endTimeEpoch":     end,
		"lastUpdatedEpoch": e.Modified,
		"sparkUser":        e.User,
		"completed":        e.End > 0,
		"appSparkVersion":  e.App.SparkVersion,
	}
	setText(o, "attemptId", e.Attempt)
	return o
}

func applicationInfo(attempts []history.Entry) object {
	distinct := slices.CompactFunc(slices.Clone(attempts), func(x, y history.Entry) bool { return x.Attempt == y.Attempt })
	return object{"id": idOf(attempts[0]), "name": attempts[0].App.Name, "attempts": lists.Map(distinct, attemptInfo)}
}

func idOf(e history.Entry) string {
	if e.App.ID == "" {
		return e.Key
	}
	return e.App.ID
}

func (r *request) applications(entries []history.Entry) []object {
	wanted := r.filter("status", "COMPLETED", "RUNNING")
	minStart := param(r, "minDate", math.MinInt64, parseDate)
	maxStart := param(r, "maxDate", math.MaxInt64, parseDate)
	minEnd := param(r, "minEndDate", math.MinInt64, parseDate)
	maxEnd := param(r, "maxEndDate", math.MaxInt64, parseDate)
	limit := param(r, "limit", math.MaxInt, strconv.Atoi)
	inRange := func(e history.Entry) bool {
		end := e.End
		if end == 0 { // it may yet end at any time from now
			end = max(minEnd, e.Modified)
		}
		return minStart <= e.Start && e.Start <= maxStart && minEnd <= end && end <= maxEnd
	}
	var ids []string
	attempts := map[string][]history.Entry{}
	for _, e := range entries {
		if e.Error != "" {
			continue
		}
		attempts[idOf(e)] = append(attempts[idOf(e)], e)
		if len(attempts[idOf(e)]) == 1 {
			ids = append(ids, idOf(e))
		}
	}
	applications := []object{}
	for _, id := range ids {
		status := "COMPLETED"
		if attempts[id][0].End == 0 {
			status = "RUNNING"
		}
		if len(applications) < limit && wanted(status) && slices.ContainsFunc(attempts[id], inRange) {
			applications = append(applications, applicationInfo(attempts[id]))
		}
	}
	return applications
}

func (r *request) environment() (any, error) {
	pairs := func(values map[string]string) [][2]string {
		all := [][2]string{}
		for _, key := range slices.Sorted(maps.Keys(values)) {
			all = append(all, [2]string{key, eventlog.Redact(key, values[key])})
		}
		return all
	}
	profiles := []object{}
	for _, p := range r.Profiles {
		executor, task := object{}, object{}
		for name, request := range p.Executor {
			executor[name] = object{
				"resourceName":    name,
				"amount":          request.Amount,
				"discoveryScript": request.Script,
				"vendor":          request.Vendor,
			}
		}
		for name, request := range p.Task {
			task[name] = object{"resourceName": name, "amount": request.Amount}
		}
		profiles = append(profiles, object{"id": p.ID, "executorResources": executor, "taskResources": task})
	}
	env := r.Env
	runtime := object{}
	setText(runtime, "javaVersion", env.JVM["Java Version"])
	setText(runtime, "javaHome", env.JVM["Java Home"])
	setText(runtime, "scalaVersion", env.JVM["Scala Version"])
	return object{
		"runtime":           runtime,
		"sparkProperties":   pairs(env.Spark),
		"hadoopProperties":  pairs(env.Hadoop),
		"systemProperties":  pairs(env.System),
		"metricsProperties": pairs(env.Metrics),
		"classpathEntries":  pairs(env.Classpath),
		"resourceProfiles":  profiles,
	}, nil
}
