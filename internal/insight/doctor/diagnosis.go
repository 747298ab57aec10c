package doctor

import (
	"slices"
)

// Diagnosis is all that the doctor says about an application. Its JSON is the output of `vonk doctor --json`.
type Diagnosis struct {
	App Overview `json:"app"`
	// Findings has failures first, and then the rest by seconds saved.
	Findings []Finding `json:"findings"`
	// BlindSpots says what the log cannot show, and how to reveal it.
	BlindSpots []string `json:"blindSpots"`
	// Warnings are about the input: broken lines in the log, malformed rows in the data.
	Warnings []string `json:"warnings"`
	// Focus is the stage that matters, and nil if no task ran.
	Focus *Focus `json:"focus,omitempty"`
	// WhatIf has the run's duration with half and with twice its cores.
	WhatIf []WhatIf `json:"whatIf"`
}

// Alarms returns the findings above a note.
func (d *Diagnosis) Alarms() []Finding {
	return keepIf(d.Findings, func(f Finding) bool { return f.Severity != Note })
}

// WastedSeconds is the time that fixing all alarms would save. It is at most the whole run.
func (d *Diagnosis) WastedSeconds() (seconds float64) {
	for _, f := range d.Alarms() {
		seconds += f.SavesSeconds
	}
	return min(seconds, d.App.Seconds)
}

// Overview identifies the application. Jobs counts job starts, and Tasks task ends.
type Overview struct {
	ID           string  `json:"id"`
	Name         string  `json:"name"`
	SparkVersion string  `json:"sparkVersion"`
	Engine       string  `json:"engine"` // "spark" or "vonk"
	EngineLabel  string  `json:"-"`
	Seconds      float64 `json:"seconds"`
	Complete     bool    `json:"complete"`
	Failed       bool    `json:"failed"`
	Jobs         int     `json:"jobs"`
	Tasks        int     `json:"tasks"`
	// WorkingSeconds leaves out the long waits of a shell, a notebook or a stream. Savings are measured against it.
	WorkingSeconds float64 `json:"workingSeconds"`
	// Cores is the most task slots that it had at once.
	Cores int `json:"cores"`
}

// Finding is one cause. In its texts, code and names are in backticks.
type Finding struct {
	Rule         string   `json:"rule"`
	Severity     Severity `json:"severity"`
	Stages       []int    `json:"stages"`
	SavesSeconds float64  `json:"savesSeconds"`
	Source       string   `json:"source"`
	Summary      string   `json:"summary"`
	Evidence     []string `json:"evidence"`
	Fixes        []string `json:"fixes"`
	// Failure says that the cause made a job fail.
	Failure bool `json:"failure,omitempty"`
	// Query and Node are the SQL execution and the name of its plan node, when the cause is in a plan.
	Query *int64 `json:"query,omitempty"`
	Node  string `json:"node,omitempty"`
	// Settings are the Spark settings among the fixes, for a program to try.
	Settings map[string]string `json:"settings,omitempty"`
	// Symptoms are the findings that this one explains. Their settings may still be worth trying.
	Symptoms []Finding `json:"-"`

	draft
}

// Severity says how much a finding matters.
type Severity string

// The severities.
const (
	Note     Severity = "note"
	Warning  Severity = "warning"
	Critical Severity = "critical"
)

// AtLeast reports whether s is as severe as another severity.
func (s Severity) AtLeast(other Severity) bool {
	rising := []Severity{Note, Warning, Critical}
	return slices.Index(rising, s) >= slices.Index(rising, other)
}

// Focus is the six checks on the stage that matters: that of the first finding, or else the slowest.
type Focus struct {
	Stage   int     `json:"stage"`
	Attempt int     `json:"attempt"`
	Slowest bool    `json:"slowest"`
	Source  string  `json:"source"`
	Seconds float64 `json:"seconds"`
	Checks  []Check `json:"checks"`
	// Histogram counts its tasks by duration, in bins of one width.
	Histogram []Bin `json:"histogram"`
}

// Check is one of the six. It fails when an alarm on that stage is about what it measures, and the first check also
// when the stage failed.
type Check struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	Text   string `json:"text"`
}

// Bin is a range of task durations.
type Bin struct {
	FromMillis int64 `json:"fromMillis"`
	ToMillis   int64 `json:"toMillis"`
	Tasks      int   `json:"tasks"`
}

// WhatIf is the replayed duration with the cores multiplied by a factor.
type WhatIf struct {
	CoresFactor float64 `json:"coresFactor"`
	Seconds     float64 `json:"seconds"`
}
