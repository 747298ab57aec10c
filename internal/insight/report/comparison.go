package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strconv"

	"vonk/internal/insight/compare"
	"vonk/internal/insight/units"
)

// Comparison writes the verdict on two runs, the causes of their difference, and the stages and settings that changed.
func Comparison(w io.Writer, c *compare.Comparison) error {
	p := newPage(w)
	verdict := green
	if c.IsWorse() {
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
		p.finding(i, cause.Finding, []string{cause.ChangeText()}, true)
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
	const (
		maxRows  = 8
		minShare = 0.01 // of the longer run; a smaller change is noise
		columns  = "%10s %9s %9s  %-11s "
	)
	for i, pair := range c.Stages[:min(maxRows, len(c.Stages))] {
		if math.Abs(pair.DeltaSeconds) < minShare*max(c.Before.Seconds, c.After.Seconds) {
			return
		}
		if i == 0 {
			p.line()
			p.line(p.paint(bold, fmt.Sprintf(columns, "Change", "Before", "After", "Stage")+"Plan"))
		}
		timeBefore, idBefore := timeAndID(pair.Before)
		timeAfter, idAfter := timeAndID(pair.After)
		row := fmt.Sprintf(columns, units.Change(pair.DeltaSeconds), timeBefore, timeAfter, idBefore+" → "+idAfter)
		p.prose(plain, row, cmp.Or(pair.After, pair.Before).Plan)
	}
}

func timeAndID(step *compare.Step) (time, id string) {
	if step == nil {
		return "-", "-"
	}
	return units.Seconds(step.Seconds), strconv.Itoa(step.Stages[0])
}
