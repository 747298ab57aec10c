// Package rest serves /api/v1 as Spark's History Server does, so that scripts written for that one work.
//
// Names, defaults and the format of values are Spark's. docs/ui.md lists the differences.
package rest

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"vonk/internal/eventlog"
	"vonk/internal/insight/history"
)

type object = map[string]any

// sparkVersion is the Spark whose API this is.
const sparkVersion = "4.1.2"

// statusError is an error with its HTTP status.
type statusError struct {
	status int
	error
}

func notFound(format string, args ...any) error {
	return statusError{http.StatusNotFound, fmt.Errorf(format, args...)}
}

// request is a call about one application. A parameter that cannot be read sets err.
type request struct {
	*history.View
	params url.Values
	// ids are the numbers in the path.
	ids []int
	err error
}

// The routes under an application, with N for each number.
var routes = map[string]func(*request) (any, error){
	"jobs":                   (*request).jobs,
	"jobs/N":                 (*request).oneJob,
	"stages":                 (*request).stages,
	"stages/N":               (*request).stages,
	"stages/N/N":             (*request).oneStage,
	"stages/N/N/taskSummary": (*request).taskSummary,
	"stages/N/N/taskList":    (*request).taskList,
	"executors":              func(r *request) (any, error) { return r.executors(false), nil },
	"allexecutors":           func(r *request) (any, error) { return r.executors(true), nil },
	"storage/rdd":            (*request).rdds,
	"storage/rdd/N":          (*request).oneRDD,
	"environment":            (*request).environment,
	"sql":                    (*request).queries,
	"sql/N":                  (*request).oneQuery,
	"findings":               func(r *request) (any, error) { return r.Diagnosis(), nil },
}

// Handler serves the routes without their /api/v1.
func Handler(source history.Source) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := answer(w, source, strings.Split(strings.Trim(r.URL.Path, "/"), "/"), r.URL.Query())
		failure := statusError{status: http.StatusInternalServerError}
		if err != nil {
			errors.As(err, &failure)
			http.Error(w, err.Error(), failure.status)
		} else if body != nil {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(body) // it fails only when the client has gone
		}
	})
}

func answer(w http.ResponseWriter, source history.Source, steps []string, params url.Values) (body []byte, err error) {
	r := &request{params: params}
	switch {
	case slices.Equal(steps, []string{"version"}):
		return json.Marshal(object{"spark": sparkVersion})
	case steps[0] != "applications":
		return nil, notFound("there is no such route")
	case len(steps) == 1:
		entries, _ := source.Entries()
		return r.encode(r.applications(entries), nil)
	}
	id := steps[1]
	attempts := source.Find(steps[1])
	steps = steps[2:]
	if len(steps) > 0 {
		if at := slices.IndexFunc(attempts, func(e history.Entry) bool { return e.Attempt == steps[0] }); at >= 0 {
			attempts = attempts[at : at+1]
			steps = steps[1:]
			if len(steps) == 0 {
				return json.Marshal(attemptInfo(attempts[0]))
			}
		}
	}
	switch {
	case len(attempts) == 0:
		return nil, notFound("no such app: %s", id)
	case len(steps) == 0:
		return json.Marshal(applicationInfo(attempts))
	case slices.Equal(steps, []string{"logs"}):
		return nil, download(w, source, attempts)
	}
	for i, step := range steps {
		if n, err := strconv.Atoi(step); err == nil {
			r.ids = append(r.ids, n)
			steps[i] = "N"
		}
	}
	route := routes[strings.Join(steps, "/")]
	if route == nil || strings.Count(strings.Join(steps, "/"), "N") != len(r.ids) {
		return nil, notFound("there is no such route, or no such attempt of %s", id)
	}
	err = source.View(attempts[0].Key, func(v *history.View) (err error) {
		r.View = v
		body, err = r.encode(route(r))
		return err
	})
	return body, err
}

func (r *request) encode(value any, err error) ([]byte, error) {
	if err = errors.Join(r.err, err); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

// param reads a parameter, which has a default.
func param[T any](r *request, name string, fallback T, parse func(string) (T, error)) T {
	if !r.params.Has(name) {
		return fallback
	}
	value, err := parse(r.params.Get(name))
	if err != nil {
		r.refuse(name, r.params.Get(name))
		return fallback
	}
	return value
}

func (r *request) refuse(name, value string) {
	r.err = statusError{http.StatusBadRequest, fmt.Errorf("bad value for parameter %q: %q", name, value)}
}

func (r *request) flag(name string, fallback bool) bool {
	return param(r, name, fallback, strconv.ParseBool)
}

// filter reads a parameter that may be repeated to choose among words. If it is absent, every word passes.
func (r *request) filter(name string, words ...string) func(word string) bool {
	var chosen []string
	for _, word := range r.params[name] {
		chosen = append(chosen, strings.ToUpper(word))
		if !slices.Contains(words, strings.ToUpper(word)) {
			r.refuse(name, word)
		}
	}
	return func(word string) bool { return len(chosen) == 0 || slices.Contains(chosen, word) }
}

// window is the part of a list that offset and length ask for.
func window[T any](r *request, list []T) []T {
	const defaultLength = 20
	offset := param(r, "offset", 0, strconv.Atoi)
	length := param(r, "length", defaultLength, strconv.Atoi)
	list = list[max(0, min(offset, len(list))):]
	return list[:max(0, min(length, len(list)))]
}

func date(millis int64) string {
	return time.UnixMilli(millis).UTC().Format("2006-01-02T15:04:05.000GMT")
}

func parseDate(text string) (millis int64, err error) {
	var parsed time.Time
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04:05.000GMT", "2006-01-02T15:04:05.000Z0700"} {
		if parsed, err = time.Parse(layout, text); err == nil {
			break
		}
	}
	return parsed.UnixMilli(), err
}

// setTime and setText leave out what is unknown, as Spark does.
func setTime(o object, key string, millis int64) {
	if millis > 0 {
		o[key] = date(millis)
	}
}

func setText(o object, key, text string) {
	if text != "" {
		o[key] = text
	}
}

// list and dictionary are empty in JSON where Go's would be null.
func list[T any](items []T) []T { return append([]T{}, items...) }

func dictionary(pairs map[string]string) map[string]string {
	if pairs == nil {
		return map[string]string{}
	}
	return pairs
}

// download sends the logs of some attempts in a zip, with their secrets masked.
func download(w http.ResponseWriter, source history.Source, attempts []history.Entry) error {
	var logs []*eventlog.Log
	for _, e := range attempts {
		err := source.View(e.Key, func(v *history.View) error {
			logs = append(logs, v.Log)
			return nil
		})
		if err != nil {
			return err
		}
	}
	if logs[0] == nil {
		return notFound("event logs are only available through the history server, vonk ui")
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", "attachment; filename=eventLogs-"+attempts[0].Key+".zip")
	archive := zip.NewWriter(w)
	for _, log := range logs {
		if addLog(archive, log) != nil {
			panic(http.ErrAbortHandler) // the status has been sent, so only a broken connection can say that it failed
		}
	}
	return archive.Close()
}

func addLog(archive *zip.Writer, log *eventlog.Log) error {
	folder := path.Base(log.Path)
	// Spark opens a rolling log only if it has its marker.
	if id, isRolling := strings.CutPrefix(folder, "eventlog_v2_"); isRolling {
		if _, err := archive.Create(path.Join(folder, "appstatus_"+id)); err != nil {
			return err
		}
	}
	return log.Export(func(name string, part eventlog.Part) (io.Writer, error) {
		if part.Path != log.Path {
			name = path.Join(folder, name)
		}
		return archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: part.Modified})
	})
}
