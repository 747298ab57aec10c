package compare

import (
	"bytes"
	"cmp"
	"math"
	"testing"

	lt "vonk/internal/eventlog/logtest"
	"vonk/internal/insight/app"
	"vonk/internal/insight/app/apptest"
)

// night is one run of a job. The zero value is the usual one.
type night struct {
	lt.App
	input, pace           int64
	skewed, extra, warmUp bool
	idle                  int64
}

func (n night) run(t *testing.T) *app.App {
	t.Helper()
	var log bytes.Buffer
	l := lt.Start(&log, n.App)
	input := cmp.Or(n.input, 1)
	pace := cmp.Or(n.pace, 1)
	if n.warmUp { // which shifts every stage's id
		l.Run(lt.Stage{Tasks: lt.Tasks(1, 10)})
	}
	l.Wait(n.idle)
	rows, tasks := 8e6*input, lt.Tasks(8, 5000*input*pace)
	if n.skewed {
		tasks[7] = lt.Task{Millis: 90_000, Weight: 30}
	}
	below := lt.Shuffle(lt.Scan("orders", rows), lt.Tasks(8*int(input), 4000*pace))
	if n.extra {
		below = lt.Exchange("hashpartitioning(at#3, 200)", lt.Op("Window [lag(id#1L)], [key#2L]", rows, below), lt.Tasks(8, 20_000))
	}
	l.Query(lt.Op("HashAggregate (keys=[key#2L])", 1e5, below), lt.Stage{Tasks: tasks})
	l.End()
	return apptest.Load(t, log.Bytes())
}

func TestEachCauseIsNamedAndTheSecondsAddUp(t *testing.T) {
	for rule, after := range map[string]night{
		inputGrowth:      {input: 5, warmUp: true},
		fewerExecutors:   {App: lt.App{Executors: 1}},
		slowerExecutors:  {pace: 3},
		settingChange:    {pace: 3, App: lt.App{Conf: map[string]string{"spark.sql.codegen.wholeStage": "false"}}},
		planChange:       {extra: true},
		"skew-aggregate": {skewed: true},
		driverTime:       {idle: 9000},
	} {
		usual, changed := night{}.run(t), after.run(t)
		for _, c := range []*Comparison{Runs(usual, changed), Runs(changed, usual)} {
			sum := c.OtherSeconds
			for _, cause := range c.Findings {
				sum += cause.DeltaSeconds
			}
			if len(c.Findings) != 1 || c.Findings[0].Rule != rule || math.Abs(sum-c.DeltaSeconds) > 0.01 || math.Abs(c.OtherSeconds) > 0.1 {
				t.Errorf("%s: %s %+v", rule, c.Verdict, c.Findings)
			}
		}
	}
}

func TestTheSameRunDoesNotDiffer(t *testing.T) {
	c := Runs(night{}.run(t), night{warmUp: true, App: lt.App{ID: "app-2"}}.run(t))
	if c.Differs() || len(c.Findings) > 0 || len(c.Settings) > 0 {
		t.Errorf("%+v", c)
	}
}
