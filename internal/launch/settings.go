package launch

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/connect"
	"vonk/internal/engine/session"
)

const useSpark = "To run on Apache Spark, add --engine spark"

// javaKeys load code into a JVM. What builtIn matches, the engine has without it.
var (
	javaKeys = []string{"spark.jars", "spark.jars.packages", "spark.sql.extensions", "spark.plugins", "spark.extraListeners", "spark.sql.queryExecutionListeners"}
	builtIn  = regexp.MustCompile(`io\.delta|delta-(spark|core|storage)|hadoop-(aws|azure|common|client|cloud)|aws-java-sdk|awssdk|gcs-connector|azure-storage`)
)

// engineSettings checks settings, and refuses those that the engine could only ignore to the script's harm.
func engineSettings(values map[string]string) (settings conf.Conf, err error) {
	if master := values[session.Master.Key]; isCluster(master) {
		return settings, fmt.Errorf("the master %s is a cluster, and vonk's engine runs on one machine. %s", master, useSpark)
	}
	if values["spark.submit.deployMode"] == "cluster" {
		return settings, fmt.Errorf("--deploy-mode cluster needs a cluster as --master")
	}
	for _, key := range javaKeys {
		for _, code := range list(values[key]) {
			if !builtIn.MatchString(code) {
				return settings, fmt.Errorf("%s asks for %s, and vonk's engine runs no Java code. %s", key, code, useSpark)
			}
		}
	}
	for _, key := range []string{"spark.submit.pyFiles", "spark.files", "spark.archives"} {
		for _, location := range list(values[key]) {
			name, _, _ := strings.Cut(strings.TrimSpace(location), "#")
			if path := localPath(name); path == "" {
				return settings, fmt.Errorf("%s names %s, and vonk's engine ships only files on this machine", key, name)
			} else if _, err := os.Stat(path); err != nil {
				return settings, fmt.Errorf("%s: %w", key, err)
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if settings, err = settings.With(key, values[key]); err != nil {
			return settings, err
		}
	}
	return settings, nil
}

// StartEngine starts an application, and lists once those of its settings that mean nothing here.
func StartEngine(ctx context.Context, settings conf.Conf, stderr io.Writer, readers ...io.Writer) (*session.Host, error) {
	inert := slices.DeleteFunc(slices.Sorted(maps.Keys(settings.Values())), func(key string) bool { return !connect.HasNoEffect(key) })
	if len(inert) > 0 {
		hint := ""
		if slices.ContainsFunc(inert, func(key string) bool { return strings.HasSuffix(key, ".memory") }) {
			hint = " (--memory bounds its memory)"
		}
		say(stderr, "no effect on vonk's engine%s: %s", hint, strings.Join(inert, ", "))
	}
	return session.Start(ctx, settings, readers...)
}
