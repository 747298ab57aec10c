package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"vonk/internal/engine/session"
	"vonk/internal/launch"
)

// jobFlags are the flags of the commands that run a script: spark-submit's, and two of our own.
type jobFlags struct {
	conf                       []string
	engine, memory, properties string
}

func (f *jobFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SetInterspersed(false) // What follows the script is the script's.
	flags.StringArrayVarP(&f.conf, "conf", "c", nil, "a Spark setting, as `KEY=VALUE`; may be repeated")
	flags.StringVar(&f.properties, "properties-file", "", "a `FILE` of settings, as spark-defaults.conf is")
	flags.StringVar(&f.engine, "engine", "", "the `ENGINE`: vonk or spark (default: spark for a cluster's --master, otherwise vonk)")
	flags.StringVar(&f.memory, "memory", "", memoryUsage)
	flags.BoolP("verbose", "v", false, "")
	flags.Bool("load-spark-defaults", false, "")
	flags.Lookup("verbose").Hidden, flags.Lookup("load-spark-defaults").Hidden = true, true
	others := []string{"--verbose", "--load-spark-defaults"}
	for _, flag := range launch.Flags {
		flags.String(flag.Name, "", flag.Usage)
		if flag.Usage == "" {
			flags.Lookup(flag.Name).Hidden = true
			others = append(others, "--"+flag.Name)
		}
	}
	cmd.Long += "\n\nIt takes these flags of spark-submit too:\n" + strings.Join(others, " ")
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("name the script, as in: " + cmd.CommandPath() + " job.py")
		}
		return nil
	}
	_ = cmd.RegisterFlagCompletionFunc("engine", cobra.FixedCompletions([]string{string(launch.Vonk), string(launch.Spark)}, cobra.ShellCompDirectiveNoFileComp))
}

func (f *jobFlags) job(cmd *cobra.Command, args []string) (launch.Job, error) {
	job := launch.Job{
		Script: args[0], Args: args[1:], Engine: launch.Engine(strings.ToLower(f.engine)),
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
		job.Conf[session.Memory.Key] = f.memory
	}
	for _, flag := range launch.Flags {
		if given := cmd.Flags().Lookup(flag.Name); given.Changed {
			job.Flags[flag.Name] = given.Value.String()
		}
	}
	job.Verbose, _ = cmd.Flags().GetBool("verbose")
	job.LoadDefaults, _ = cmd.Flags().GetBool("load-spark-defaults")
	return job, nil
}

func splitSetting(pair string) (key, value string, err error) {
	key, value, ok := strings.Cut(pair, "=")
	if !ok {
		err = fmt.Errorf("--conf takes KEY=VALUE, and %q has no =", pair)
	}
	return strings.TrimSpace(key), value, err
}

func newRun() *cobra.Command {
	var flags jobFlags
	cmd := &cobra.Command{
		Use:   "run [flags] SCRIPT [ARGS...]",
		Short: "Run a PySpark script unchanged, then say where the time went",
		Long: `Runs a PySpark script on vonk's engine, or on Apache Spark, and then diagnoses the run.
The script's output and exit code pass through. All that vonk says goes to stderr.`,
		Example: `  vonk run job.py --day 2026-01-31
  vonk run --memory 4g --py-files lib.zip job.py
  vonk run --master spark://head:7077 --executor-memory 8g job.py`,
		RunE: func(cmd *cobra.Command, args []string) error {
			job, err := flags.job(cmd, args)
			if err != nil {
				return err
			}
			job.NewViewer = newRunUI(job.Stderr)
			outcome, err := launch.Run(cmd.Context(), job)
			if err != nil {
				return err
			}
			if outcome.LogPath != "" && !outcome.Interrupted {
				reportRun(job.Stderr, outcome)
			}
			if outcome.ExitCode != 0 {
				return &exitError{code: outcome.ExitCode}
			}
			return nil
		},
	}
	flags.register(cmd)
	return cmd
}
