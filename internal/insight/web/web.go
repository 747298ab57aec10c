// Package web serves the pages of the UI, and the REST API beside them.
//
// Pages and their pictures are drawn on the server, as HTML and SVG; the one script only pans, copies and refreshes.
// Every link is relative, so the UI works under any path prefix of a proxy.
package web

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"vonk/internal/insight/history"
	"vonk/internal/insight/rest"
)

// Options says what to serve.
type Options struct {
	Source history.Source
	// Location is the folder or bucket of the logs. Without one, the source is one live application.
	Location string
	// Cancel stops a job of the live application, and reports whether it was running.
	Cancel func(job int) bool
}

const policy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'self'"

// The pages of an application, by the last part of their path.
var appPages = map[string]struct {
	tab  string
	draw func(*page) (*content, error)
}{
	"":            {"Overview", (*page).overview},
	"jobs":        {"Jobs", (*page).jobs},
	"job":         {"Jobs", (*page).job},
	"stages":      {"Stages", (*page).stages},
	"stage":       {"Stages", (*page).stage},
	"sql":         {"SQL", (*page).queries},
	"query":       {"SQL", (*page).query},
	"storage":     {"Storage", (*page).storage},
	"executors":   {"Executors", (*page).executors},
	"environment": {"Environment", (*page).environment},
}

// statusError is an error with its HTTP status.
type statusError struct {
	status int
	error
}

func notFound(what string) error {
	return statusError{http.StatusNotFound, errors.New("there is no such " + what)}
}

// Handler serves the UI. It refuses requests from other origins; the caller decides which hosts it answers to.
func Handler(o Options) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /api/v1/", http.StripPrefix("/api/v1", rest.Handler(o.Source)))
	mux.HandleFunc("GET /static/{file}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, assets, "static/"+r.PathValue("file"))
	})
	mux.HandleFunc("GET /{$}", o.home)
	mux.HandleFunc("GET /compare", func(w http.ResponseWriter, r *http.Request) {
		c, err := o.compare(r.URL.Query()["run"])
		respond(w, &frame{Root: "./"}, c, err)
	})
	mux.HandleFunc("GET /app/{key}", func(w http.ResponseWriter, r *http.Request) {
		redirect(w, "./"+url.PathEscape(r.PathValue("key"))+"/")
	})
	mux.HandleFunc("GET /history/{id}", o.fromHistoryServer)
	mux.HandleFunc("GET /history/{id}/{rest...}", o.fromHistoryServer)
	mux.HandleFunc("GET /app/{key}/{$}", o.appPage)
	mux.HandleFunc("GET /app/{key}/{page}", o.appPage)
	mux.HandleFunc("POST /app/{key}/cancel", o.cancel)

	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-cache")
		checked := *r
		if r.Header.Get("Origin") != "" { // a script is asking, so a read is checked as strictly as a write
			checked.Method = http.MethodPost
		}
		if origins.Check(&checked) != nil {
			http.Error(w, "This server does not answer to pages of other origins.", http.StatusForbidden)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

// redirect keeps the location relative, which http.Redirect does not.
func redirect(w http.ResponseWriter, location string) {
	w.Header().Set("Location", location)
	w.WriteHeader(http.StatusSeeOther)
}

func (o Options) home(w http.ResponseWriter, r *http.Request) {
	entries, pending := o.Source.Entries()
	if o.Location == "" && len(entries) > 0 {
		redirect(w, "app/"+url.PathEscape(entries[0].Key)+"/")
		return
	}
	respond(w, &frame{Root: "./", Refresh: true}, o.list(entries, pending, r.URL.Query()), nil)
}

// fromHistoryServer follows an address of Spark's History Server, such as the tracking URL that YARN keeps for a run.
func (o Options) fromHistoryServer(w http.ResponseWriter, r *http.Request) {
	root := strings.Repeat("../", strings.Count(r.URL.EscapedPath(), "/")-1)
	attempts := o.Source.Find(r.PathValue("id"))
	if len(attempts) == 0 {
		respond(w, &frame{Root: root}, nil, notFound("application"))
		return
	}
	attempt, _, _ := strings.Cut(r.PathValue("rest"), "/")
	at := slices.IndexFunc(attempts, func(e history.Entry) bool { return e.Attempt == attempt })
	redirect(w, root+appLink(attempts[max(0, at)]))
}

func (o Options) appPage(w http.ResponseWriter, r *http.Request) {
	f := &frame{Root: "../../"}
	route, ok := appPages[r.PathValue("page")]
	if !ok {
		respond(w, f, nil, notFound("page"))
		return
	}
	var c *content
	err := o.Source.View(r.PathValue("key"), func(v *history.View) (err error) {
		f.setApp(v)
		f.Tab = route.tab
		f.Refresh = v.Running
		c, err = route.draw(&page{View: v, params: r.URL.Query(), cancellable: o.Cancel != nil})
		return err
	})
	if errors.Is(err, history.ErrNotFound) {
		err = notFound("application")
	}
	respond(w, f, c, err)
}

func (o Options) cancel(w http.ResponseWriter, r *http.Request) {
	id, err := strconv.Atoi(r.FormValue("job"))
	if err != nil || o.Cancel == nil || !o.Cancel(id) {
		respond(w, &frame{Root: "../../"}, nil, notFound("running job"))
		return
	}
	redirect(w, "jobs")
}
