package web

import (
	"bytes"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	lt "vonk/internal/eventlog/logtest"
	"vonk/internal/insight/history"
)

const markup = `"><img src=x onerror=alert(1)></script>`

// nightly has a skewed join, a cache and a failed task, with markup wherever a user can put text.
func nightly(id string, skewed bool) []byte {
	var log bytes.Buffer
	l := lt.Start(&log, lt.App{
		ID:   id,
		Name: "nightly" + markup,
		Conf: map[string]string{"spark.x" + markup: markup, "spark.hadoop.fs.s3a.secret.key": "hunter2"},
	})
	tasks := lt.Tasks(150, 200)
	tasks[0].Reason = lt.Exception("Oops", markup)
	if skewed {
		tasks[7] = lt.Task{Millis: 60_000, Weight: 300}
	}
	cache := &lt.Cache{Plan: lt.Scan("customers", 4e6), OnDisk: 2}
	orders := lt.Shuffle(lt.Scan("orders", 8e6), lt.Tasks(8, 1000))
	join := lt.Op("SortMergeJoin [key#2L], [key#2L], Inner, "+markup, 4e6, orders, lt.Shuffle(cache.Scan("key#2L"), lt.Tasks(8, 500)))
	l.Query(join, lt.Stage{Name: markup, Tasks: tasks})
	l.Lose("2", markup)
	l.End()
	return log.Bytes()
}

func folderOf(t *testing.T, logs map[string][]byte) *history.Folder {
	t.Helper()
	fsys := fstest.MapFS{}
	for name, log := range logs {
		fsys[name] = &fstest.MapFile{Data: log}
	}
	folder, err := history.Open(fsys, ".", history.Index{}, 1<<30)
	if err == nil {
		err = folder.Scan(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

func site(t *testing.T) http.Handler {
	folder := folderOf(t, map[string][]byte{"a": nightly("a", false), "b": nightly("b", true), "broken" + markup[:20]: []byte("PAR1")})
	return Handler(Options{Source: folder, Location: "logs"})
}

func ask(h http.Handler, method, address string, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, address, nil)
	w := httptest.NewRecorder()
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	h.ServeHTTP(w, r)
	return w
}

var reference = regexp.MustCompile(` (?:href|src)="([^"]*)"`)

// crawl follows every link from some pages, behind a proxy's prefix, and returns the pages by address.
// Of the links that sort and page a table it follows only the first few.
func crawl(t *testing.T, h http.Handler, from ...string) map[string]string {
	t.Helper()
	const prefix, mostVariants = "/proxy/vonk", 40
	h = http.StripPrefix(prefix, h)
	pages, variants := map[string]string{}, map[string]int{}
	for queue := from; len(queue) > 0; queue = queue[1:] {
		at, err := url.Parse(prefix + queue[0])
		if err != nil {
			t.Fatal(err)
		}
		address := strings.TrimPrefix(at.RequestURI(), prefix)
		if _, seen := pages[address]; !seen {
			w := ask(h, "GET", at.RequestURI())
			pages[address] = w.Body.String()
			if w.Code != http.StatusOK {
				t.Fatalf("%s: %d %s", address, w.Code, w.Body)
			}
			for _, match := range reference.FindAllStringSubmatch(pages[address], -1) {
				next, err := at.Parse(html.UnescapeString(match[1]))
				if err != nil || !strings.HasPrefix(next.String(), prefix+"/") {
					t.Fatalf("%s leads outside, to %s", address, match[1])
				}
				if strings.HasPrefix(match[1], "?") {
					variants[next.Path]++
					if variants[next.Path] > mostVariants {
						continue
					}
				}
				queue = append(queue, strings.TrimPrefix(next.String(), prefix))
			}
		}
		if at.Fragment != "" && !strings.Contains(pages[address], `id="`+at.Fragment+`"`) {
			t.Errorf("%s has no #%s", address, at.Fragment)
		}
	}
	return pages
}

func TestEveryLinkWorksAndTextStaysText(t *testing.T) {
	pages := crawl(t, site(t), "/", "/compare?run=a&run=b", "/?q=skew+nightly", "/app/b/stage?id=2&tasks.page=2&tasks.sort=Index")
	for address, page := range pages {
		for _, banned := range []string{"<img", "hunter2", "ZgotmplZ", "%!", "NaN", "<no value>"} {
			if strings.Contains(page, banned) && !strings.HasPrefix(address, "/static") {
				t.Errorf("%s has %s", address, banned)
			}
		}
	}
	for address, want := range map[string]string{
		"/":                           `(?s)3 runs.*skew-join.*healthy.*unreadable`,
		"/?q=skew+nightly":            `1 run in`,
		"/compare?run=a&run=b":        `(?s)as long.*New: Skewed keys`,
		"/app/b/":                     `(?s)Slow.*Skewed keys.*path faulty.*href="stage\?id=2&amp;attempt=0#stage-2-0-histogram"`,
		"/app/b/stages":               `(?s)skew-join.*Scan parquet orders.*InMemoryTableScan`,
		"/app/b/stage?id=2&attempt=0": `(?s)column critical.*outlier">60.0 s.*phase lost.*node faulty.*1–100 of 150`,
		"/app/b/stage?id=2&tasks.page=2&tasks.sort=Index": `(?s)<tbody><tr><td class="number">100<.*101–150 of 150`,
		"/app/b/query?id=0":  `(?s)node costly"[^\n]*Scan parquet[^\n]*orders.*node costly faulty"[^\n]*SortMergeJoin[^\n]*[0-9,]{9} rows`,
		"/app/b/storage":     `(?s)100%.*286 MiB.*95.4 MiB`,
		"/app/b/executors":   `removed.*&lt;img`,
		"/app/b/environment": `(?s)Set at the start.*secret.key</th><td>\*+\(redacted\)`,
	} {
		if !regexp.MustCompile(want).MatchString(pages[address]) {
			t.Errorf("%s does not match %s", address, want)
		}
	}
}

func TestLogsWithLostEventsHaveAllTheirPages(t *testing.T) {
	lines := slices.Collect(bytes.Lines(nightly("a", true)))
	events := []string{
		"ListenerJobStart", "ListenerStage", "ListenerTask", "ListenerTaskEnd", "ExecutionStart",
		"ListenerExecutor", "ListenerEnv", "ListenerApplication",
	}
	for _, lost := range events {
		log := bytes.Join(slices.DeleteFunc(slices.Clone(lines), func(line []byte) bool { return bytes.Contains(line, []byte(lost)) }), nil)
		if pages := crawl(t, Handler(Options{Source: folderOf(t, map[string][]byte{"a": log}), Location: "logs"}), "/"); len(pages) < 10 {
			t.Errorf("without %s: %d pages", lost, len(pages))
		}
	}
}

func TestRefusals(t *testing.T) {
	h := site(t)
	for _, c := range []struct {
		method, address string
		headers         []string
		status          int
	}{
		{"GET", "/app/c/", nil, 404},
		{"GET", "/app/a/stage?id=99", nil, 404},
		{"GET", "/app/a/job?id=x", nil, 404},
		{"GET", "/app/a/jobs?jobs.page=-9&jobs.sort=x", nil, 200},
		{"GET", "/app/..%2Fa/", nil, 404},
		{"GET", "/compare?run=a&run=a", nil, 400},
		{"POST", "/app/a/cancel?job=0", nil, 404},
		{"GET", "/api/v1/applications", []string{"Origin", "http://example.com"}, 200},
		{"GET", "/api/v1/applications", []string{"Origin", "http://other.test"}, 403},
		{"POST", "/app/a/cancel?job=0", []string{"Sec-Fetch-Site", "same-site"}, 403},
	} {
		if w := ask(h, c.method, c.address, c.headers...); w.Code != c.status || w.Header().Get("Content-Security-Policy") != policy {
			t.Errorf("%+v: %d", c, w.Code)
		}
	}
}

func TestAddressesOfSparksHistoryServerLeadToTheRun(t *testing.T) {
	h := site(t)
	for address, want := range map[string]string{"/history/b": "../app/b/", "/history/a/1/jobs/": "../../../../app/a/", "/history/c": ""} {
		if got := ask(h, "GET", address).Header().Get("Location"); got != want {
			t.Errorf("%s leads to %q", address, got)
		}
	}
}

func TestLiveJobShowsProgressAndCanBeCancelled(t *testing.T) {
	live, cancelled := history.NewLive(), -1
	h := Handler(Options{Source: live, Cancel: func(job int) bool { cancelled = job; return true }})
	if page := ask(h, "GET", "/").Body.String(); !strings.Contains(page, "not started") {
		t.Error(page)
	}
	l := lt.Start(live, lt.App{Local: true})
	if to := ask(h, "GET", "/").Header().Get("Location"); to != "app/app-1/" {
		t.Errorf("/ leads to %q", to)
	}
	l.Run(lt.Stage{
		Tasks: lt.Tasks(8, 100),
		Midway: func() {
			page := ask(h, "GET", "/app/app-1/jobs").Body.String()
			if !regexp.MustCompile(`(?s)data-refresh.*running.*>Cancel<.*4 / 8`).MatchString(page) {
				t.Error(page)
			}
			w := ask(h, "POST", "/app/app-1/cancel?job=0", "Origin", "http://example.com")
			if w.Code != http.StatusSeeOther || cancelled != 0 {
				t.Errorf("%d, and job %d was cancelled", w.Code, cancelled)
			}
		},
	})
	l.End()
	page := ask(h, "GET", "/app/app-1/jobs").Body.String()
	if !strings.Contains(page, "8 / 8") || strings.Contains(page, "Cancel") || strings.Contains(page, "data-refresh") {
		t.Error(page)
	}
}

func TestReportStandsAlone(t *testing.T) {
	var report strings.Builder
	folder := folderOf(t, map[string][]byte{"b": nightly("b", true)})
	if err := folder.View("b", func(v *history.View) error { return WriteReport(&report, v) }); err != nil {
		t.Fatal(err)
	}
	page := report.String()
	for _, match := range reference.FindAllStringSubmatch(page, -1) {
		if anchor, ok := strings.CutPrefix(match[1], "#"); match[1] != "data:," && (!ok || !strings.Contains(page, `id="`+anchor+`"`)) {
			t.Errorf("it refers to %s", match[1])
		}
	}
	if strings.Contains(page, "<img") || !strings.Contains(page, `href="#query-0-plan"`) || !strings.Contains(page, "sha256-") {
		t.Error(page)
	}
}

func TestNodesOfAGraphNeverOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		nodes := []*node{{}}
		for range rapid.IntRange(0, 60).Draw(t, "nodes") {
			parent := rapid.SampledFrom(nodes).Draw(t, "parent")
			nodes = append(nodes, &node{})
			parent.inputs = append(parent.inputs, nodes[len(nodes)-1])
		}
		g := layOut("g", nodes[:1])
		for i, n := range g.Nodes {
			overlaps := func(other *node) bool { return other.Y == n.Y && max(other.X-n.X, n.X-other.X) < nodeWidth }
			if n.X < 0 || n.X+nodeWidth > g.Width || slices.ContainsFunc(g.Nodes[:i], overlaps) {
				t.Fatalf("node %d is at %d, %d", i, n.X, n.Y)
			}
		}
	})
}
