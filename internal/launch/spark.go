package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"vonk/internal/engine/server/application"
	"vonk/internal/eventlog"
	"vonk/python"
)

const (
	logEnabledKey = "spark.eventLog.enabled"
	logDirKey     = "spark.eventLog.dir"
	// markerKey tells our log from those of other applications in the same folder.
	markerKey = "spark.vonk.run"
)

// doctorSettings turn on what the doctor reads and Spark leaves out of its log. The user's own choice wins.
var doctorSettings = map[string]string{
	"spark.eventLog.logStageExecutorMetrics":    "true",
	"spark.eventLog.logBlockUpdates.enabled":    "true",
	"spark.executor.metrics.pollingInterval":    "1s",
	"spark.executor.processTreeMetrics.enabled": "true",
}

// runOnSpark hands the job to spark-submit, and then looks for its log.
func runOnSpark(ctx context.Context, job Job, given map[string]string) (Outcome, error) {
	spark, err := findSpark(ctx)
	if err != nil {
		return Outcome{}, err
	}
	settings := map[string]string{}
	if job.PropertiesFile == "" || job.LoadDefaults {
		if settings, err = readDefaults(spark.confDir()); err != nil {
			return Outcome{}, err
		}
	}
	maps.Copy(settings, given)
	if _, bounded := settings[application.Memory.Key]; bounded {
		say(job.Stderr, "--memory has no effect on Apache Spark, which takes --driver-memory and --executor-memory")
	}
	added, err := logSettings(settings)
	if err != nil {
		return Outcome{}, err
	}
	maps.Copy(settings, added)
	logs := watchLogs(settings[logDirKey])

	cmd := job.command(ctx, spark.submit, submitArgs(job, added)...)
	cmd.Env = append(os.Environ(), spark.env...)
	// spark-submit joins the script's stderr to its stdout.
	output := &tail{}
	cmd.Stdout = io.MultiWriter(job.Stdout, output)
	outcome, err := supervise(cmd, func() {})
	if err != nil {
		return outcome, err
	}
	if outcome.ExitCode != 0 {
		outcome.Traceback = output.traceback()
	}
	outcome.LogPath = logs.conclude(added[markerKey], outcome, job.Stderr)
	switch {
	case outcome.LogPath != "" || outcome.ExitCode != 0:
	case settings[logDirKey] == "":
		say(job.Stderr, "no diagnosis: the driver ran on the cluster. Set %s to a folder that it can write to and you can read", logDirKey)
	case logs.dir == "":
		say(job.Stderr, "the event log is in %s. Give it, or a copy, to vonk doctor", settings[logDirKey])
	default:
		say(job.Stderr, "no diagnosis: the run left no event log in %s. If it wrote one elsewhere, give that to vonk doctor", logs.dir)
	}
	return outcome, nil
}

// logSettings returns what must be added to some settings for the run to leave a full log.
func logSettings(settings map[string]string) (map[string]string, error) {
	added := map[string]string{markerKey: uuid.NewString()}
	if settings[logDirKey] == "" {
		if settings[deployModeKey] == "cluster" {
			return added, nil
		}
		dir, err := eventlog.PrepareDefaultDir()
		if err != nil {
			return nil, err
		}
		added[logDirKey] = (&url.URL{Scheme: "file", Path: dir}).String()
	} else if dir := localPath(settings[logDirKey]); dir != "" {
		_ = os.MkdirAll(dir, 0o700) // Spark refuses a folder that is missing, and says so.
	}
	maps.Copy(added, doctorSettings)
	added[logEnabledKey] = "true"
	maps.DeleteFunc(added, func(key, _ string) bool { return key != markerKey && settings[key] != "" })
	return added, nil
}

func submitArgs(job Job, added map[string]string) (args []string) {
	for _, flag := range Flags {
		if value, given := job.Flags[flag.Name]; given {
			args = append(args, "--"+flag.Name, value)
		}
	}
	if job.PropertiesFile != "" {
		args = append(args, "--properties-file", job.PropertiesFile)
	}
	if job.LoadDefaults {
		args = append(args, "--load-spark-defaults")
	}
	if job.Supervise {
		args = append(args, "--supervise")
	}
	if job.Verbose {
		args = append(args, "--verbose")
	}
	for _, settings := range []map[string]string{job.Conf, added} {
		for _, key := range slices.Sorted(maps.Keys(settings)) {
			args = append(args, "--conf", key+"="+settings[key])
		}
	}
	return slices.Concat(args, []string{job.Script}, job.Args)
}

// installation is Apache Spark on this machine.
type installation struct {
	home, submit string
	env          []string
}

const findPySpark = "import importlib.util as u; print(u.find_spec('pyspark').submodule_search_locations[0])"

// findSpark looks in SPARK_HOME, then on the PATH, then in the script's Python.
func findSpark(ctx context.Context) (*installation, error) {
	spark := &installation{home: os.Getenv("SPARK_HOME")}
	if spark.home != "" {
		spark.submit = filepath.Join(spark.home, "bin", "spark-submit")
		if _, err := exec.LookPath(spark.submit); err != nil {
			return nil, fmt.Errorf("SPARK_HOME is %s, which has no bin/spark-submit", spark.home)
		}
	} else if path, err := exec.LookPath("spark-submit"); err == nil {
		spark.submit, spark.home = path, homeOf(path)
	} else {
		found, _ := exec.CommandContext(ctx, python.Interpreter(), "-c", findPySpark).Output()
		spark.home = strings.TrimSpace(string(found))
		if _, err := os.Stat(filepath.Join(spark.home, "jars")); err != nil || spark.home == "" {
			return nil, errors.New("cannot find Apache Spark. Install it with `pip install pyspark` (pyspark-client is not enough), " +
				"or set SPARK_HOME")
		}
		spark.submit = filepath.Join(spark.home, "bin", "spark-submit")
		spark.env = []string{"SPARK_HOME=" + spark.home}
	}
	_, noJava := exec.LookPath("java")
	_, noScript := os.Stat(filepath.Join(spark.confDir(), "spark-env.sh"))
	if noJava != nil && noScript != nil && os.Getenv("JAVA_HOME") == "" {
		return nil, errors.New("cannot find Java, which Apache Spark needs. Install Java 17 or 21 (apt install default-jre-headless, " +
			"brew install openjdk@21), or set JAVA_HOME")
	}
	return spark, nil
}

func (s *installation) confDir() string {
	return cmp.Or(os.Getenv("SPARK_CONF_DIR"), filepath.Join(s.home, "conf"))
}

// tail keeps the end of what is written to it.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.text = append(t.text, p...)
	if len(t.text) > 2*maxLoggedError {
		t.text = t.text[:copy(t.text, t.text[len(t.text)-maxLoggedError:])]
	}
	return len(p), nil
}

func (t *tail) traceback() string {
	const opening = "Traceback (most recent call last):"
	if _, rest, found := strings.Cut(string(t.text), opening); found {
		return opening + rest
	}
	return ""
}
