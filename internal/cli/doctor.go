package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/doctor"
	"vonk/internal/insight/history"
	"vonk/internal/insight/report"
	"vonk/internal/insight/web"
)

type doctorOptions struct {
	json    bool
	html    string
	failOn  string
	explain string
}

func newDoctor() *cobra.Command {
	var options doctorOptions
	cmd := &cobra.Command{
		Use:   "doctor [LOG]",
		Short: "Name the cause of a slow or failed run",
		Long: `Reads a Spark event log and says what made the run slow, what that cost, and how to fix it.

LOG is a file, a rolling or Databricks folder, a zip, a bucket's URL, or - for standard input. A folder of many
applications is ranked by time wasted. With no LOG, the newest run of vonk is diagnosed.

The exit code is 1 if --fail-on is met, and 2 if the log cannot be read.`,
		Args: func(cmd *cobra.Command, args []string) error { return unusable(cobra.MaximumNArgs(1)(cmd, args)) },
		RunE: options.run,
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return unusable(err) })
	cmd.Flags().BoolVar(&options.json, "json", false, "print JSON")
	cmd.Flags().StringVar(&options.html, "html", "", "also write the report as one self-contained `FILE`")
	cmd.Flags().StringVar(&options.failOn, "fail-on", "", "exit 1 on a finding of this `SEVERITY` or above: note, warning or critical")
	cmd.Flags().StringVar(&options.explain, "explain", "", "print the help of a `RULE`")
	return cmd
}

// unusable gives an error the exit code 2, which CI can tell from the 1 of --fail-on.
func unusable(err error) error {
	if err == nil {
		return nil
	}
	return &exitError{code: 2, cause: errors.New(report.Text(err.Error()))}
}

func (o *doctorOptions) run(cmd *cobra.Command, args []string) error {
	if o.explain != "" {
		return explainRule(cmd, o.explain)
	}
	failOn := doctor.Severity(strings.ToLower(o.failOn))
	if !slices.Contains([]doctor.Severity{"", doctor.Note, doctor.Warning, doctor.Critical}, failOn) {
		return unusable(fmt.Errorf("--fail-on takes note, warning or critical, not %q", o.failOn))
	}
	if err := refuseToReplaceLog(o.html); err != nil {
		return unusable(err)
	}
	name, logs, err := findLogs(cmd, args)
	if err != nil {
		return err
	}
	if o.html != "" && len(logs) > 1 {
		return unusable(fmt.Errorf("--html reports on one application, and %s holds %d; vonk ui shows them all", name, len(logs)))
	}
	var findings []doctor.Finding
	if len(logs) == 1 {
		findings, err = o.diagnose(cmd, name, logs[0])
	} else {
		findings, err = o.rank(cmd, logs)
	}
	isFailure := func(f doctor.Finding) bool { return f.Severity.AtLeast(failOn) }
	if err == nil && failOn != "" && slices.ContainsFunc(findings, isFailure) {
		return &exitError{code: 1}
	}
	return err
}

func explainRule(cmd *cobra.Command, id string) error {
	if rule := doctor.Explain(strings.ToLower(id)); rule != nil {
		return report.Rule(cmd.OutOrStdout(), rule)
	}
	var ids []string
	for _, rule := range doctor.Rules {
		ids = append(ids, rule.ID)
	}
	return unusable(fmt.Errorf("there is no rule %q; the rules are %s", id, strings.Join(ids, ", ")))
}

func (o *doctorOptions) diagnose(cmd *cobra.Command, name string, log *eventlog.Log) ([]doctor.Finding, error) {
	a, err := readLog(cmd, name, log)
	if err != nil {
		return nil, err
	}
	view := history.NewView(a)
	d := view.Diagnosis()
	if o.html != "" {
		var page bytes.Buffer
		if err := web.WriteReport(&page, view); err != nil {
			return nil, unusable(err)
		}
		if err := os.WriteFile(o.html, page.Bytes(), 0o666); err != nil {
			return nil, unusable(err)
		}
	}
	if o.json {
		return d.Findings, report.JSON(cmd.OutOrStdout(), d)
	}
	return d.Findings, report.Diagnosis(cmd.OutOrStdout(), d)
}

// refuseToReplaceLog guards against `vonk doctor --html LOG`, in which the log is taken for the flag's value.
func refuseToReplaceLog(name string) error {
	info, err := os.Stat(name)
	isFile := err == nil && info.Mode().IsRegular()
	if isFile && eventlog.IsLog(os.DirFS(filepath.Dir(name)), filepath.Base(name)) {
		return fmt.Errorf("--html names the file to write, and %s is an event log", name)
	}
	return nil
}

func (o *doctorOptions) rank(cmd *cobra.Command, logs []*eventlog.Log) ([]doctor.Finding, error) {
	var before, total int64
	for _, log := range logs {
		total += log.Size()
	}
	progress := report.NewProgress(cmd.ErrOrStderr())
	var findings []doctor.Finding
	apps := make([]report.Ranked, len(logs))
	for i, log := range logs {
		apps[i].Log = log.Name
		if a, err := app.Load(log, func(done, _ int64) { progress.Update(before+done, total) }); err != nil {
			apps[i].Error = err.Error()
		} else {
			apps[i].Diagnosis = doctor.Diagnose(a)
			findings = append(findings, apps[i].Findings...)
		}
		before += log.Size()
	}
	progress.Clear()
	if !slices.ContainsFunc(apps, func(a report.Ranked) bool { return a.Error == "" }) {
		return nil, unusable(fmt.Errorf("none of the %d logs can be read; %s: %s", len(apps), apps[0].Log, apps[0].Error))
	}
	report.Rank(apps)
	if o.json {
		return findings, report.JSON(cmd.OutOrStdout(), map[string][]report.Ranked{"apps": apps})
	}
	return findings, report.Ranking(cmd.OutOrStdout(), apps)
}

// findLogs returns the logs that the argument names or, with no argument, the newest in the default folder.
// The name is for messages.
func findLogs(cmd *cobra.Command, args []string) (name string, logs []*eventlog.Log, err error) {
	switch {
	case len(args) == 0:
		return newestLog()
	case args[0] == "-":
		name = "standard input"
		logs, err = eventlog.FromStream(cmd.InOrStdin())
	default:
		name = args[0]
		logs, err = eventlog.FindPath(name)
	}
	if err != nil {
		return name, nil, unusable(fmt.Errorf("%s: %w", name, err))
	}
	return name, logs, nil
}

func newestLog() (string, []*eventlog.Log, error) {
	dir, err := eventlog.DefaultDir()
	if err != nil {
		return "", nil, unusable(err)
	}
	logs, err := eventlog.FindPath(dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, eventlog.ErrNotALog) {
		return dir, nil, unusable(fmt.Errorf("there is no event log in %s yet. Name one, or create one with vonk run", dir))
	} else if err != nil {
		return dir, nil, unusable(fmt.Errorf("%s: %w", dir, err))
	}
	newest := slices.MaxFunc(logs, func(x, y *eventlog.Log) int { return x.Modified().Compare(y.Modified()) })
	return dir + "/" + newest.Name, []*eventlog.Log{newest}, nil
}

func readLog(cmd *cobra.Command, name string, log *eventlog.Log) (*app.App, error) {
	progress := report.NewProgress(cmd.ErrOrStderr())
	defer progress.Clear()
	a, err := app.Load(log, progress.Update)
	if err != nil {
		return nil, unusable(fmt.Errorf("%s: %w", name, err))
	}
	return a, nil
}

// readOneApp reads the application that an argument names, for the commands that cannot take many.
func readOneApp(cmd *cobra.Command, args []string) (*app.App, error) {
	name, logs, err := findLogs(cmd, args)
	if err != nil {
		return nil, err
	}
	if len(logs) > 1 {
		return nil, unusable(fmt.Errorf("%s holds %d applications; name one, such as %s", name, len(logs), logs[0].Name))
	}
	return readLog(cmd, name, logs[0])
}
