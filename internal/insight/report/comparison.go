package report

import (
	"fmt"
	"io"
	"math"

	"vonk/internal/insight/compare"
	"vonk/internal/insight/units"
)

// Comparison writes the verdict on two runs, the causes of their difference, and the stages and settings that changed.
func Comparison(w io.Writer, c *compare.Comparison) error {
	p := newPage(w)
	verdict := green
	if c.After.Failed || (c.Differs() && c.DeltaSeconds > 0) {
		verdict = red
	}
	p.line(p.paint(verdict, c.Verdict))
	if len(c.Findings) > 0 && (c.Differs() || c.After.Failed) {
		p.prose(bold, "Why: ", c.Findings[0].Summary)
	}
	p.line()
	p.WriteString(p.paint(dim, "Before  "))
	p.heading(c.Before)
	p.WriteString(p.paint(dim, "After   "))
	p.heading(c.After)

	for i, cause := range c.Findings {
		change := units.Change(cause.DeltaSeconds)
		if cause.Failure {
			change = "fails"
		}
		p.finding(i, cause.Finding, []string{change}, true)
	}
	if len(c.Findings) > 0 && c.OtherSeconds != 0 {
		p.line()
		p.line(p.paint(dim, "Everything else: "+units.Change(c.OtherSeconds)))
	}
	p.changedStages(c)
	if len(c.Settings) > 0 {
		p.line()
		p.line(p.paint(bold, "Settings"))
		for _, setting := range c.Settings {
			p.prose(dim, "  - ", setting.String())
		}
	}
	return p.flush(w)
}

func (p *page) changedStages(c *compare.Comparison) {
	const most = 8
	for i, pair := range c.Stages[:min(most, len(c.Stages))] {
		if math.Abs(pair.DeltaSeconds) < 0.01*max(c.Before.Seconds, c.After.Seconds) {
			return
		}
		if i == 0 {
			p.line()
			p.line(p.paint(bold, fmt.Sprintf("%10s %9s %9s  %-11s %s", "Change", "Before", "After", "Stage", "Plan")))
		}
		times := [2]string{"-", "-"}
		ids := [2]string{"-", "-"}
		plan := ""
		for side, step := range []*compare.Step{pair.Before, pair.After} {
			if step != nil {
				times[side] = units.Seconds(step.Seconds)
				ids[side] = fmt.Sprint(step.Stages[0])
				plan = step.Plan
			}
		}
		p.prose(plain, fmt.Sprintf("%10s %9s %9s  %-11s ", units.Change(pair.DeltaSeconds), times[0], times[1], ids[0]+" → "+ids[1]), plan)
	}
}
