package app

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"vonk/internal/eventlog"
)

// Local reports whether the driver ran the tasks itself.
func (a *App) Local() bool {
	driver := a.executors[Driver]
	return driver != nil && (driver.Cores > 0 || driver.TaskMillis > 0)
}

var versionNumbers = regexp.MustCompile(`^(\d+)\.(\d+)`)

// AtLeast reports whether Spark's version is that one or later. Only the oldest logs have no version.
func (a *App) AtLeast(major, minor int) bool {
	match := versionNumbers.FindStringSubmatch(a.SparkVersion)
	if match == nil {
		match = versionNumbers.FindStringSubmatch(a.Engine().AssumedVersion)
	}
	if match == nil {
		return false
	}
	hasMajor, _ := strconv.Atoi(match[1]) // the pattern allows only digits
	hasMinor, _ := strconv.Atoi(match[2])
	return hasMajor > major || (hasMajor == major && hasMinor >= minor)
}

// Setting returns the value that was set for a query, or for the application if the query is nil.
// It is empty for a setting left at its default.
func (a *App) Setting(q *Query, key string) string {
	if q != nil {
		if value, ok := q.Conf[key]; ok {
			return value
		}
		if len(q.Jobs) > 0 {
			if value, ok := q.Jobs[0].Properties[key]; ok {
				return value
			}
		}
	}
	return a.Env.Spark[key]
}

// Enabled reads a boolean setting.
func (a *App) Enabled(q *Query, key string, unset bool) bool {
	if on, err := strconv.ParseBool(strings.TrimSpace(a.Setting(q, key))); err == nil {
		return on
	}
	return unset
}

// Number reads a numeric setting.
func (a *App) Number(q *Query, key string, unset float64) float64 {
	if n, err := strconv.ParseFloat(strings.TrimSpace(a.Setting(q, key)), 64); err == nil {
		return n
	}
	return unset
}

var sizeSetting = regexp.MustCompile(`^(-?\d+(?:\.\d+)?)\s*([kmgtp]?)(i?b)?$`)

// Size reads a setting such as "64m" as bytes. A bare number counts in the given unit.
func (a *App) Size(q *Query, key string, unit, unset int64) int64 {
	match := sizeSetting.FindStringSubmatch(strings.ToLower(strings.TrimSpace(a.Setting(q, key))))
	if match == nil {
		return unset
	}
	n, _ := strconv.ParseFloat(match[1], 64) // the pattern allows only a number
	if match[2] != "" {
		unit = 1 << (10 * (1 + strings.Index("kmgtp", match[2])))
	} else if match[3] != "" {
		unit = 1
	}
	return int64(n * float64(unit))
}

const (
	mib         = 1 << 20
	defaultHeap = 1024 * mib
)

// Heap is the heap in bytes of each process that runs tasks.
func (a *App) Heap() int64 {
	if a.Local() {
		return a.DriverHeap()
	}
	return a.Size(nil, "spark.executor.memory", mib, defaultHeap)
}

// DriverHeap is the driver's heap in bytes.
func (a *App) DriverHeap() int64 { return a.Size(nil, "spark.driver.memory", mib, defaultHeap) }

// DefaultOverhead is the memory outside a heap that Spark asks for when that key, the driver's or the executors', is unset.
func (a *App) DefaultOverhead(key string, heap int64) int64 {
	const defaultFactor, smallest = 0.1, 384 * mib
	// Kubernetes writes the factor that it chose into the settings: 0.4 for Python.
	factor := a.Number(nil, key+"Factor", a.Number(nil, "spark.kubernetes.memoryOverheadFactor", defaultFactor))
	return max(smallest, int64(factor*float64(heap)))
}

// Slots is how many tasks an executor runs at once.
func (a *App) Slots(e *Executor) int {
	return e.Cores / max(1, int(a.Number(nil, "spark.task.cpus", 1)))
}

// Capacity is the number of task slots from a time until the next change.
type Capacity struct {
	Time             int64
	Slots, Executors int
}

// Capacities follows the cluster's size through the run. It is empty if the log announces no executor.
func (a *App) Capacities() []Capacity {
	var changes []Capacity
	for _, e := range a.Executors {
		if slots := a.Slots(e); slots > 0 {
			changes = append(changes, Capacity{e.Added, slots, 1})
			if e.Removed > 0 {
				changes = append(changes, Capacity{max(e.Added, e.Removed), -slots, -1})
			}
		}
	}
	slices.SortStableFunc(changes, func(x, y Capacity) int { return cmp.Compare(x.Time, y.Time) })
	for i := 1; i < len(changes); i++ {
		changes[i].Slots += changes[i-1].Slots
		changes[i].Executors += changes[i-1].Executors
	}
	return changes
}

// incidental matches the settings that Spark or the platform sets differently for each run.
var incidental = regexp.MustCompile(`^spark\.(app\.|driver\.(host|port|appUIAddress|bindAddress|extraJavaOptions)|` +
	`executor\.(id|extraJavaOptions)$|eventLog\.dir|history\.|job\.|jobGroup\.|rdd\.scope|repl\.|` +
	`sql\.execution\.(root\.)?id|sql\.warehouse|submit\.|ui\.|yarn\.(app|dist|tags)|` +
	`kubernetes\.(driver\.(pod|label)|executor\.(podName|label))|org\.apache|` +
	`databricks\.(cluster|sparkContextId)|r\.|executorEnv\.)|[dD]irs?$`)

// Incidental reports whether a setting identifies a run and does not shape it.
func Incidental(key string) bool {
	return !strings.HasPrefix(key, "spark.") || incidental.MatchString(key)
}

// Settings has every setting with the last value that it had, changes in the session included. Secrets are masked.
func (a *App) Settings() map[string]string {
	settings := map[string]string{}
	maps.Copy(settings, a.Env.Spark)
	for _, q := range a.Queries {
		maps.Copy(settings, q.Conf)
	}
	for key, value := range settings {
		settings[key] = eventlog.Redact(key, value)
	}
	return settings
}
