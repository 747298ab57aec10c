package web

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"

	"vonk/internal/insight/app"
	"vonk/internal/insight/history"
	"vonk/internal/insight/units"
)

//go:embed static templates
var assets embed.FS

// Parsing waits for the first page, so that the other commands do not pay for it.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"spans":   spans,
		"base":    path.Base,
		"seconds": units.Seconds,
		"change":  units.Change,
		"percent": func(share float64) string { return strconv.FormatFloat(100*share, 'f', 2, 64) + "%" },
	}).ParseFS(assets, "templates/*.html"))
})

// The longest texts from a log that a page shows, in characters.
const (
	longestTitle  = 140
	longestDetail = 4000
	longestError  = 20_000
	longestPlan   = 1 << 20
)

// content is what a page has under its header.
type content struct {
	Title string
	HTML  template.HTML
}

// draw fills a template. They are embedded and tested, so one that fails is a bug.
func draw(title, name string, data any) *content {
	var html strings.Builder
	if err := templates().ExecuteTemplate(&html, name, data); err != nil {
		panic(err)
	}
	return &content{title, template.HTML(html.String())} // html/template has just escaped it
}

type tab struct{ Name, Href string }

// frame is what surrounds a page's content.
type frame struct {
	*content
	// Root leads from the page to the top of the UI.
	Root string
	// Refresh makes the page reload its content periodically.
	Refresh bool

	// The rest is for the pages of an application.
	App, Engine, Tab string
	Tabs             []tab
}

func (f *frame) setApp(v *history.View) {
	f.App = titleOf(v.App)
	f.Engine = "on " + v.EngineLabel()
	f.Tabs = []tab{
		{"Overview", "./"}, {"Jobs", "jobs"}, {"Stages", "stages"}, {"SQL", "sql"},
		{"Storage", "storage"}, {"Executors", "executors"}, {"Environment", "environment"},
	}
}

func titleOf(a *app.App) string {
	return units.Clip(cmp.Or(a.Name, a.ID), 80)
}

func respond(w http.ResponseWriter, f *frame, c *content, err error) {
	failure := statusError{status: http.StatusOK}
	if err != nil {
		failure.status = http.StatusInternalServerError
		errors.As(err, &failure)
		c = draw(http.StatusText(failure.status), "problem", strings.ToUpper(err.Error()[:1])+err.Error()[1:]+".")
	}
	f.content = c
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(failure.status)
	_ = templates().ExecuteTemplate(w, "frame", f) // it fails only when the browser has gone
}

// span is a piece of a finding's text: words, or what was in backticks.
type span struct {
	Text string
	// Last marks the code that ends a text after a colon, which is there to be pasted.
	Code, Last bool
}

func spans(text string) (all []span) {
	pieces := strings.Split(text, "`")
	for i, piece := range pieces {
		isCode := i%2 == 1
		endsText := i == len(pieces)-2 && pieces[i+1] == ""
		all = append(all, span{Text: piece, Code: isCode, Last: isCode && endsText && strings.HasSuffix(pieces[i-1], ": ")})
	}
	return all
}

// page is one request for a page of an application.
type page struct {
	*history.View
	params      url.Values
	cancellable bool
	// sections has the anchors of a standalone report, where links lead nowhere else. It is nil on a server.
	sections map[string]bool
}

func (p *page) number(name string) (int, bool) {
	n, err := strconv.Atoi(p.params.Get(name))
	return n, err == nil
}

// link leads to a part of a section, on its own page or in this file. It is empty if the file lacks the section.
func (p *page) link(address, section, part string) string {
	switch {
	case p.sections == nil && part == "":
		return address
	case p.sections == nil:
		return address + "#" + section + part
	case p.sections[section]:
		return "#" + section + part
	}
	return ""
}

func stageAnchor(s *app.Stage) string { return fmt.Sprintf("stage-%d-%d", s.ID, s.Attempt) }

func queryAnchor(q *app.Query) string { return fmt.Sprintf("query-%d", q.ID) }

func (p *page) stageLink(s *app.Stage, part string) string {
	return p.link(fmt.Sprintf("stage?id=%d&attempt=%d", s.ID, s.Attempt), stageAnchor(s), part)
}

func (p *page) queryLink(q *app.Query, part string) string {
	return p.link(fmt.Sprintf("query?id=%d", q.ID), queryAnchor(q), part)
}

func (p *page) jobLink(j *app.Job) string { return p.link(fmt.Sprintf("job?id=%d", j.ID), "", "") }

func stageName(s *app.Stage) string {
	if s.Attempt > 0 {
		return fmt.Sprintf("%d (retry %d)", s.ID, s.Attempt)
	}
	return strconv.Itoa(s.ID)
}

// fact is a figure at the top of a page.
type fact struct{ Name, Text, Href string }

// appendSize adds the fact of a size, unless that is 0.
func appendSize(facts []fact, name string, bytes int64) []fact {
	if bytes == 0 {
		return facts
	}
	return append(facts, fact{Name: name, Text: units.Bytes(bytes)})
}

func formatTime(millis int64) string {
	if millis == 0 {
		return ""
	}
	return time.UnixMilli(millis).UTC().Format(time.DateTime)
}
