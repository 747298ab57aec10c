package sizing

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
)

// Kubernetes writes a SparkApplication of the Spark operator that runs the application at this size.
// Comments mark what the log cannot tell.
func (s *Size) Kubernetes() string {
	a := s.app
	m := &manifest{}
	m.line("apiVersion: sparkoperator.k8s.io/v1beta2\nkind: SparkApplication\nmetadata:")
	m.text("  name", resourceName(a.Name))
	if namespace := a.Env.Spark["spark.kubernetes.namespace"]; namespace != "" {
		m.text("  namespace", namespace)
	}
	m.line("spec:")
	m.program(a)
	m.settings(a)

	m.line("  driver:")
	if account := a.Env.Spark["spark.kubernetes.authenticate.driver.serviceAccountName"]; account != "" {
		m.text("    serviceAccount", account)
	} else {
		m.line("    # To check: an account that may create pods. The operator's chart makes this one.")
		m.text("    serviceAccount", "spark-operator-spark")
	}
	m.resources(a, s.DriverCores, s.DriverMemory, s.DriverOverhead)
	m.line("  executor:")
	m.resources(a, s.ExecutorCores, s.ExecutorMemory, s.ExecutorOverhead)
	if strings.HasSuffix(s.Executors.Key, "maxExecutors") {
		m.line("  dynamicAllocation:\n    enabled: true")
		m.figure("maxExecutors", s.Executors)
	} else {
		m.figure("instances", s.Executors)
	}
	return m.String()
}

// manifest is YAML that is being written.
type manifest struct{ strings.Builder }

func (m *manifest) line(text string) { m.WriteString(text + "\n") }

// text writes a field whose value comes from the log. YAML's double quotes have all of Go's escapes.
func (m *manifest) text(field, value string) { m.line(field + ": " + strconv.QuoteToASCII(value)) }

func (m *manifest) figure(field string, f Figure) {
	m.line("    # " + f.comment())
	value := f.Format(max(1, f.Value))
	if strings.HasPrefix(field, "memory") {
		m.text("    "+field, value)
	} else {
		m.line("    " + field + ": " + value)
	}
}

func (m *manifest) resources(a *app.App, cores, memory, overhead Figure) {
	m.figure("cores", cores)
	m.figure("memory", memory)
	if overhead.Supported || a.Setting(nil, overhead.Key) != "" {
		m.figure("memoryOverhead", overhead)
	} else { // Kubernetes gives Python four times the overhead that it gives a JVM, and a guess would undercut that
		m.line("    # memoryOverhead is left to its default: " + overhead.comment())
	}
}

func languageOf(file string) string {
	switch path.Ext(file) {
	case ".jar":
		return "Scala"
	case ".R":
		return "R"
	}
	return "Python"
}

var release = regexp.MustCompile(`^\d+\.\d+\.\d+`)

func (m *manifest) program(a *app.App) {
	file, class := submitted(a)
	language := languageOf(file)
	version := cmp.Or(release.FindString(a.SparkVersion), "4.1.2")
	m.line("  type: " + language + "\n  mode: cluster")
	m.text("  sparkVersion", version)

	image := a.Env.Spark["spark.kubernetes.container.image"]
	if image == "" {
		m.line("  # To check: an image that has the job and its packages.")
	}
	m.text("  image", cmp.Or(image, "apache/spark:"+version))
	if !strings.Contains(file, "://") || strings.HasPrefix(file, "file:") {
		m.line("  # To check: where the job is in that image, or its URL.")
		file = "local:///opt/spark/work-dir/" + path.Base(file)
	}
	m.text("  mainApplicationFile", file)
	if language == "Scala" && class != "" {
		m.text("  mainClass", class)
	}
}

var (
	programFile = regexp.MustCompile(`^[^=,]+\.(py|jar|R)$`)
	scriptLine  = regexp.MustCompile(` at (\S+\.py):\d+$`)

	flagsBeforeProgram = []string{"--jar", "--primary-py-file", "--primary-r-file", "--verbose"}
)

// submitted returns the application's file and its class, from the JVM's command line or else from its call sites.
func submitted(a *app.App) (file, class string) {
	words := strings.Fields(a.Env.System["sun.java.command"])
	for i := 1; i < len(words) && file == ""; i++ {
		switch flag := words[i-1]; {
		case flag == "--class":
			class = words[i]
		case strings.HasPrefix(flag, "--") && !slices.Contains(flagsBeforeProgram, flag): // the word is that flag's value
		case programFile.MatchString(words[i]):
			file = words[i]
		}
	}
	for _, j := range a.Jobs {
		if match := scriptLine.FindStringSubmatch(cmp.Or(j.Properties["callSite.short"], j.Name)); file == "" && match != nil {
			file = match[1]
		}
	}
	return cmp.Or(file, "job.py"), class
}

// The settings that shape the work, and that name no host or path of the place where the run was.
var portable = regexp.MustCompile(`^spark\.(task\.cpus|speculation|serializer|default\.parallelism|driver\.maxResultSize|memory\.[\w.]+|` +
	`sql\.((adaptive|ansi|files|shuffle|execution\.arrow)\.[\w.]+|autoBroadcastJoinThreshold|session\.timeZone))$`)

func (m *manifest) settings(a *app.App) {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(a.Env.Spark)), func(key string) bool {
		return !portable.MatchString(key) || eventlog.Redact(key, a.Env.Spark[key]) == eventlog.Redacted
	})
	if len(keys) > 0 {
		m.line("  sparkConf:")
	}
	for _, key := range keys {
		m.text(fmt.Sprintf("    %q", key), a.Env.Spark[key])
	}
}

var unfitForName = regexp.MustCompile(`[^a-z0-9]+`)

// resourceName makes a DNS-1035 label, which the operator requires, with room for the suffixes of its pods and services.
func resourceName(name string) string {
	const longest = 40
	name = strings.TrimLeft(unfitForName.ReplaceAllString(strings.ToLower(strings.TrimSuffix(name, ".py")), "-"), "-0123456789")
	return cmp.Or(strings.TrimRight(name[:min(longest, len(name))], "-"), "job")
}
