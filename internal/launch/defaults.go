package launch

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/server/application"
)

const (
	defaultsName  = "spark-defaults.conf"
	deployModeKey = "spark.submit.deployMode"
)

// settingsFile is the settings that one file of an installation gives.
type settingsFile struct {
	path     string
	settings map[string]string
}

// sparkConfDir returns the folder in which spark-submit would look for its files, or "" if there is no sign of Spark.
func sparkConfDir() string {
	if dir := os.Getenv("SPARK_CONF_DIR"); dir != "" {
		return dir
	}
	if home := os.Getenv("SPARK_HOME"); home != "" {
		return filepath.Join(home, "conf")
	}
	if submit, err := exec.LookPath("spark-submit"); err == nil {
		return filepath.Join(homeOf(submit), "conf")
	}
	return ""
}

// homeOf returns the installation that a spark-submit on the PATH belongs to.
func homeOf(submit string) string {
	if target, err := filepath.EvalSymlinks(submit); err == nil {
		submit = target
	}
	return filepath.Dir(filepath.Dir(submit))
}

// readDefaults reads the spark-defaults.conf in a folder, if there is one. As in Spark, only its keys under "spark." count.
func readDefaults(dir string) (map[string]string, error) {
	if dir == "" {
		return map[string]string{}, nil
	}
	settings, err := readProperties(filepath.Join(dir, defaultsName))
	if errors.Is(err, fs.ErrNotExist) {
		return map[string]string{}, nil
	}
	maps.DeleteFunc(settings, func(key, _ string) bool { return !strings.HasPrefix(key, "spark.") })
	return settings, err
}

// dropClusterDefaults removes the defaults that say where a cluster runs a job and keeps its log, and returns their keys.
// Whoever types vonk run beside such a file means this machine, and none of these changes a job's rows.
func dropClusterDefaults(defaults map[string]string) (dropped []string) {
	if isCluster(defaults[application.Master.Key]) {
		dropped = append(dropped, application.Master.Key)
	}
	if defaults[deployModeKey] == "cluster" {
		dropped = append(dropped, deployModeKey)
	}
	if !conf.HasStore(defaults[logDirKey]) {
		dropped = append(dropped, logDirKey)
	}
	for _, key := range dropped {
		delete(defaults, key)
	}
	return dropped
}

// readSiteFile reads the first file of a name, such as core-site.xml, on what would be Spark's class path.
// It keeps the keys that vonk obeys or refuses. The others are many, and may be other programs' secrets.
func readSiteFile(name string) (settingsFile, error) {
	for _, dir := range []string{sparkConfDir(), os.Getenv("HADOOP_CONF_DIR"), os.Getenv("YARN_CONF_DIR")} {
		if dir == "" {
			continue
		}
		file := settingsFile{path: filepath.Join(dir, name), settings: map[string]string{}}
		data, err := os.ReadFile(file.path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var site struct {
			Properties []struct {
				Name  string `xml:"name"`
				Value string `xml:"value"`
			} `xml:"property"`
		}
		if err == nil {
			err = xml.Unmarshal(data, &site)
		}
		if err != nil {
			return file, fmt.Errorf("reading %s: %w", file.path, err)
		}
		for _, property := range site.Properties {
			key := conf.HadoopPrefix + strings.TrimSpace(property.Name)
			if class := conf.ClassOf(key); class == conf.Obeyed || class == conf.Refused {
				file.settings[key] = strings.TrimSpace(property.Value)
			}
		}
		return file, nil
	}
	return settingsFile{}, nil
}

// addDefaults adds what Spark would take from its installation's files to the settings of a job on vonk's engine.
func (j Job) addDefaults(settings map[string]string) error {
	var files []settingsFile // each wins over the next
	if j.PropertiesFile == "" || j.LoadDefaults {
		dir := sparkConfDir()
		defaults, err := readDefaults(dir)
		if err != nil {
			return err
		}
		maps.DeleteFunc(defaults, func(key, _ string) bool { return has(settings, key) })
		file := settingsFile{filepath.Join(dir, defaultsName), defaults}
		if dropped := dropClusterDefaults(defaults); len(dropped) > 0 {
			say(j.Stderr, "running on this machine, without the cluster's %s in %s", strings.Join(dropped, ", "), file.path)
		}
		files = append(files, file)
	}
	for _, name := range []string{"hive-site.xml", "core-site.xml"} {
		file, err := readSiteFile(name)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	for _, file := range files {
		for _, key := range slices.Sorted(maps.Keys(file.settings)) {
			if has(settings, key) {
				continue
			}
			settings[key] = file.settings[key]
			if _, err := (conf.Conf{}).With(key, settings[key]); err != nil {
				return fmt.Errorf("%w It is set in %s; --conf overrides that", err, file.path)
			}
		}
	}
	return nil
}

func has(settings map[string]string, key string) bool {
	_, ok := settings[key]
	return ok
}
