package doctor

import (
	"bytes"
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"vonk/internal/eventlog"
	lt "vonk/internal/eventlog/logtest"
	"vonk/internal/insight/app"
	"vonk/internal/insight/app/apptest"
)

var rewrite = flag.Bool("rewrite", false, "rewrite docs/rules.md and testdata")

func (s scenario) log(on lt.App, faulty bool) []byte {
	var log bytes.Buffer
	l := lt.Start(&log, on)
	s.job(l, faulty)
	if !s.endless {
		l.End()
	}
	return log.Bytes()
}

func text(f Finding) string {
	return strings.Join(slices.Concat([]string{f.Rule, f.Source, f.Summary}, f.Evidence, f.Fixes), "\n")
}

func TestRules(t *testing.T) {
	for _, s := range scenarios {
		t.Run(strings.TrimSpace(s.rule+" "+s.name), func(t *testing.T) {
			d := Diagnose(apptest.Load(t, s.log(s.app, true)))
			if len(d.Findings) == 0 || d.Findings[0].Rule != s.rule || (d.Findings[0].Severity == Note) != s.note {
				t.Fatalf("want it first, got %+v", d.Findings)
			}
			if alarms := d.Alarms(); len(alarms) > 1 {
				t.Errorf("one cause gave another alarm: %s", text(alarms[1]))
			}
			for _, want := range s.says {
				if got := text(d.Findings[0]); !strings.Contains(got, want) || strings.Contains(got, "%!") {
					t.Errorf("want %q in:\n%s", want, got)
				}
			}
			for _, f := range Diagnose(apptest.Load(t, s.log(s.app, false))).Findings {
				if f.Rule == s.rule || f.Severity != Note {
					t.Errorf("the fixed job has: %s", text(f))
				}
			}
		})
	}
}

func TestEveryRuleHasAScenario(t *testing.T) {
	for _, rule := range Rules {
		if rule != InputGrowth && !slices.ContainsFunc(scenarios, func(s scenario) bool { return s.rule == rule.ID }) {
			t.Errorf("%s has no scenario", rule.ID)
		}
	}
}

func TestRulesAreListed(t *testing.T) {
	for _, rule := range Rules {
		if hasPattern := rule.errorPattern != nil; hasPattern != slices.Contains(errorRules, rule) {
			t.Errorf("%s must be in errorRules exactly if it has an errorPattern", rule.ID)
		}
		if Explain(rule.ID) != rule {
			t.Errorf("two rules have the id %s", rule.ID)
		}
		for _, symptom := range rule.explains {
			if !slices.Contains(Rules, symptom) {
				t.Errorf("%s explains %s, which is not in Rules", rule.ID, symptom.ID)
			}
		}
	}
}

func TestAdviceOnVonkNamesNoJVM(t *testing.T) {
	foreign := regexp.MustCompile(`(?i)JVM|heap|executor|speculation|driver-memory|spark\.memory|spark\.driver\.memory`)
	for _, s := range scenarios {
		d := Diagnose(apptest.Load(t, s.log(onVonk, true)))
		if !s.sparkOnly && (len(d.Findings) == 0 || d.Findings[0].Rule != s.rule) {
			t.Errorf("%s: got %+v", s.rule, d.Findings)
		}
		for _, f := range d.Findings {
			quotesSparksError := s.rule == "executor-oom" || s.rule == "executor-lost"
			inText := !quotesSparksError && foreign.MatchString(text(f))
			inFixes := !s.sparkOnly && foreign.MatchString(strings.Join(f.Fixes, ""))
			if inText || inFixes {
				t.Errorf("%s:\n%s", s.rule, text(f))
			}
		}
	}
}

func TestNoAdviceThatIsOnOrMissing(t *testing.T) {
	fixes := func(rule string, on lt.App) string {
		s := scenarios[slices.IndexFunc(scenarios, func(s scenario) bool { return s.rule == rule })]
		return text(Diagnose(apptest.Load(t, s.log(on, true))).Findings[0])
	}
	if got := fixes("skew-join", lt.App{Version: "2.4.8"}); strings.Contains(got, "adaptive") {
		t.Errorf("Spark 2.4 has no adaptive skew join:\n%s", got)
	}
	if got := fixes("skew-join", lt.App{Version: "3.0.1"}); !strings.Contains(got, "spark.sql.adaptive.enabled=true") {
		t.Errorf("Spark 3.0 has it off:\n%s", got)
	}
	speculating := lt.App{Executors: 3, Conf: map[string]string{"spark.speculation": "true"}}
	if got := fixes("straggler", speculating); strings.Contains(got, "speculation") {
		t.Errorf("speculation is on:\n%s", got)
	}
}

// The fixed version of a skewed stage does the same work evenly, so the replay can know the gain.
func TestEstimateIsTheGain(t *testing.T) {
	s := scenarios[0]
	slow := Diagnose(apptest.Load(t, s.log(s.app, true)))
	fixed := Diagnose(apptest.Load(t, s.log(s.app, false)))
	gain := slow.App.Seconds - fixed.App.Seconds
	if estimate := slow.Findings[0].SavesSeconds; estimate < 0.99*gain || estimate > 1.01*gain {
		t.Errorf("estimated %v s, but the gain is %v s", estimate, gain)
	}
	if half, twice := fixed.WhatIf[0].Seconds, fixed.WhatIf[1].Seconds; half < 1.99*fixed.App.Seconds || twice > 0.51*fixed.App.Seconds {
		t.Errorf("%v s of even tasks take %v s on half the cores and %v s on twice", fixed.App.Seconds, half, twice)
	}
}

func TestScriptThatDiesInTheDriver(t *testing.T) {
	s := scenarios[0]
	d := DiagnoseScript(apptest.Load(t, s.log(onVonk, false)), Ending{Traceback: frames + "KeyError: 'day'\n"})
	if f := d.Findings[0]; !d.App.Failed || f.Source != "/jobs/etl.py:12" || f.Summary != "The script fails: KeyError: 'day'" {
		t.Errorf("got %+v", f)
	}
}

func TestScriptThatCatchesItsErrorHasNotFailed(t *testing.T) {
	s := scenario{job: inPython("ValueError: bad date")}
	d := DiagnoseScript(apptest.Load(t, s.log(onVonk, true)), Ending{Succeeded: true})
	if d.App.Failed || !strings.Contains(text(d.Findings[0]), "caught") {
		t.Errorf("got %+v", d.Findings)
	}
}

func TestApplicationThatOutlivesAFailedJobHasNotFailed(t *testing.T) {
	s := scenario{job: func(l *lt.Log, goesOn bool) {
		inPython("ValueError: bad date")(l, true)
		if goesOn {
			l.Query(lt.Scan("returns", 8e6), stage(8, 5000))
		}
	}}
	for goesOn, want := range map[bool]string{false: "Failed", true: "A job failed"} {
		if d := Diagnose(apptest.Load(t, s.log(lt.App{}, goesOn))); d.Verdict() != want || d.Findings[0].Rule != "task-failure" {
			t.Errorf("want %s, got %+v", want, d)
		}
	}
}

// Spark drops events when its queue is full, so any of them may be missing.
func TestAnyEventMayBeLost(t *testing.T) {
	for _, s := range scenarios {
		lines := bytes.SplitAfter(s.log(s.app, true), []byte("\n"))
		for lost := 0; lost < len(lines); lost += 1 + len(lines)/20 {
			withoutOne := slices.Delete(slices.Clone(lines), lost, lost+1)
			for _, log := range [][][]byte{withoutOne, lines[:lost+1], lines[min(lost, len(lines)-2):]} {
				d := Diagnose(apptest.Load(t, bytes.Join(log, nil)))
				for _, f := range d.Findings {
					if !(f.SavesSeconds >= 0 && f.SavesSeconds <= d.App.Seconds) {
						t.Fatalf("%s without line %d: %s saves %v s of %v s", s.rule, lost, f.Rule, f.SavesSeconds, d.App.Seconds)
					}
				}
			}
		}
	}
}

func FuzzDiagnose(f *testing.F) {
	for _, s := range scenarios {
		if log := s.log(s.app, true); len(log) < 80_000 {
			f.Add(log)
		}
	}
	f.Fuzz(func(t *testing.T, log []byte) {
		logs, err := eventlog.FromStream(bytes.NewReader(log))
		if err != nil {
			return
		}
		if a, err := app.Load(logs[0], nil); err == nil && Diagnose(a).App.Tasks != a.TaskEnds {
			t.Error("the tasks are miscounted")
		}
	})
}

func TestRulesPage(t *testing.T) {
	const page = "../../../docs/rules.md"
	if *rewrite {
		if err := os.WriteFile(page, []byte(RulesPage()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(page); err != nil || string(got) != RulesPage() {
		t.Errorf("docs/rules.md is out of date; run this test with -rewrite (%v)", err)
	}
}
