package web

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"io/fs"

	"vonk/internal/insight/app"
	"vonk/internal/insight/doctor"
	"vonk/internal/insight/history"
)

// WriteReport writes one HTML file that needs nothing else: the overview, and the stages and plans of the findings.
// It leaves out the environment, since it is made to be shared.
func WriteReport(w io.Writer, v *history.View) error {
	p := &page{View: v, sections: map[string]bool{"timeline": true}}
	sections := []func() (*content, error){p.overview}
	add := func(anchor string, section func() (*content, error)) {
		if !p.sections[anchor] {
			p.sections[anchor] = true
			sections = append(sections, section)
		}
	}
	addStage := func(s *app.Stage) {
		add(stageAnchor(s), func() (*content, error) { return p.stageSection(s), nil })
	}
	if focus := v.Diagnosis().Focus; focus != nil {
		addStage(v.Stage(focus.Stage, focus.Attempt))
	}
	for _, f := range v.Diagnosis().Alarms() {
		if s := p.mainStage(f); s != nil {
			addStage(s)
		}
		if q := p.planOf(f); q != nil {
			add(queryAnchor(q), func() (*content, error) { return p.querySection(q), nil })
		}
		if doctor.Explain(f.Rule).Picture == doctor.StoragePicture {
			add("storage", p.storage)
		}
	}
	add("executors", p.executors)

	f := &frame{content: &content{Title: "Diagnosis"}}
	f.setApp(v)
	for _, section := range sections {
		c, err := section()
		if err != nil {
			return err
		}
		f.HTML += c.HTML
	}
	style, _ := fs.ReadFile(assets, "static/style.css") // both are embedded
	script, _ := fs.ReadFile(assets, "static/ui.js")
	hash := func(text []byte) string {
		sum := sha256.Sum256(text)
		return base64.StdEncoding.EncodeToString(sum[:])
	}
	const reportPolicy = "default-src 'none'; img-src data:; base-uri 'none'; style-src 'sha256-%s'; script-src 'sha256-%s'"
	return templates().ExecuteTemplate(w, "report", map[string]any{
		"Frame":  f,
		"Style":  template.CSS(style),
		"Script": template.JS(script),
		"Policy": fmt.Sprintf(reportPolicy, hash(style), hash(script)),
	})
}
