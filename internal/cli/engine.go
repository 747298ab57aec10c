package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/server/application"
	"vonk/internal/launch"
)

// settingFlags are the flags of every command that starts an engine.
type settingFlags struct {
	conf               []string
	memory, properties string
}

func (f *settingFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.conf, "conf", "c", nil, "a Spark setting, as `KEY=VALUE`; may be repeated")
	flags.StringVar(&f.properties, "properties-file", "", "a `FILE` of settings, which is read instead of spark-defaults.conf")
	flags.StringVar(&f.memory, "memory", "", "the engine's memory budget, a `SIZE` such as 4g (default: most of the machine's)")
}

// job returns a job that has these settings and no script.
func (f *settingFlags) job(cmd *cobra.Command) (launch.Job, error) {
	job := launch.Job{
		Flags: map[string]string{}, Conf: map[string]string{}, PropertiesFile: f.properties,
		Stdin: cmd.InOrStdin(), Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr(),
	}
	for _, pair := range f.conf {
		key, value, err := splitSetting(pair)
		if err != nil {
			return job, err
		}
		job.Conf[key] = value
	}
	if f.memory != "" {
		job.Conf[application.Memory.Key] = f.memory
	}
	return job, nil
}

func splitSetting(pair string) (key, value string, err error) {
	key, value, ok := strings.Cut(pair, "=")
	if !ok {
		err = fmt.Errorf("--conf takes KEY=VALUE, but %q has no =", pair)
	}
	return strings.TrimSpace(key), value, err
}

// engineFlags are the flags of the commands that start vonk's engine without a script.
type engineFlags struct {
	settingFlags
	master string
	cmd    *cobra.Command
}

func (f *engineFlags) register(cmd *cobra.Command) {
	f.cmd = cmd
	f.settingFlags.register(cmd)
	cmd.Flags().StringVar(&f.master, "master", "", "`local[N]` to use N cores (default: all)")
}

// settings returns the checked settings of the flags and of the installation's files.
func (f *engineFlags) settings() (conf.Conf, error) {
	job, err := f.job(f.cmd)
	if err != nil {
		return conf.Conf{}, err
	}
	if f.master != "" {
		job.Flags["master"] = f.master
	}
	settings, err := job.EngineConf()
	if err == nil && f.cmd.Name() == "serve" {
		err = settings.CheckUse("", conf.Serve)
	}
	return settings, err
}
