package rest

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"
	"testing/fstest"

	"vonk/internal/eventlog"
	lt "vonk/internal/eventlog/logtest"
	"vonk/internal/insight/app"
	"vonk/internal/insight/history"
)

// The format of these answers is that of Spark 4.1.2; bench/history/differential.py checks it on real logs.
func TestRoutes(t *testing.T) {
	var log bytes.Buffer
	l := lt.Start(&log, lt.App{Conf: map[string]string{"spark.my.token": "hunter2", "spark.my.token.renew": "true"}})
	tasks := lt.Tasks(30, 100)
	tasks[4].Reason, tasks[9].Millis = lt.Exception("Oops", "no"), 900
	cache := &lt.Cache{Plan: lt.Scan("orders", 1e6), OnDisk: 1}
	l.Query(lt.Shuffle(cache.Scan("key#2L"), lt.Tasks(4, 1000)), lt.Stage{Tasks: tasks})
	l.Event("SparkListenerExecutorAdded", lt.Object{
		"Timestamp":   l.Now,
		"Executor ID": "9",
		"Executor Info": lt.Object{
			"Resources": lt.Object{"gpu": lt.Object{"name": "gpu", "addresses": []string{"0", "1"}}},
		},
	})
	l.End()
	retry := bytes.Replace(log.Bytes(), []byte(`"App ID":"app-1"`), []byte(`"App ID":"app-2","App Attempt ID":"2"`), 1)
	folder, err := history.Open(fstest.MapFS{
		"eventlog_v2_app-1/events_1_app-1": {Data: log.Bytes()}, "app-2_2.inprogress": {Data: retry[:len(retry)-9]},
	}, ".", history.Index{}, 1<<30)
	if err != nil || folder.Scan(t.Context()) != nil {
		t.Fatal(err)
	}
	get := func(route string) *httptest.ResponseRecorder {
		w := httptest.NewRecorder()
		Handler(folder).ServeHTTP(w, httptest.NewRequest(http.MethodGet, route, nil))
		return w
	}
	const one = "/applications/app-1"
	for _, c := range []struct {
		route  string
		status int
		want   string
	}{
		{"/version", 200, `"spark":"4\.`},
		{"/applications?status=completed", 200,
			`^\[\{"attempts":\[\{[^]]*"startTime":"2025-06-15T15:06:40.000GMT"[^]]*\],"id":"app-1","name":"nightly"\}\]$`},
		{"/applications?status=running", 200, `"attemptId":"2","completed":false.*"endTimeEpoch":-1`},
		{"/applications?minDate=2025-06-16", 200, `^\[\]$`},
		{"/applications?minDate=yesterday", 400, `minDate`},
		{"/applications/app-3", 404, `no such app`},
		{"/applications/app-2/2/jobs/0", 200, `"jobId":0`},
		{"/applications/app-2/1/jobs", 404, `no such attempt`},
		{one + "/jobs", 200, `"jobId":1.*"numCompletedTasks":29,"numFailedStages":0,"numFailedTasks":1.*"jobId":0`},
		{one + "/jobs?status=failed", 200, `^\[\]$`},
		{one + "/jobs?status=fine", 400, `status`},
		{one + "/jobs/N", 404, `no such route`},
		{one + "/stages/0", 200, `^\[.*"executorSummary":\{"1":.*"shuffleWriteRecords":1000000.*"status":"COMPLETE".*"tasks":\{"0":`},
		{one + "/stages/1/1", 404, `unknown stage`},
		{one + "/stages/1/0/taskSummary?quantiles=0.5,1", 200, `"duration":\[100,900\].*"quantiles":\[0.5,1\]`},
		{one + "/stages/1/0/taskSummary?quantiles=2", 400, `quantiles`},
		{one + "/stages/1/0/taskList?sortBy=-runtime&length=1", 200, `^\[\{"accumulatorUpdates":\[\],"attempt":0,"duration":900,[^]]*\]$`},
		{one + "/stages/1/0/taskList?status=failed", 200, `"errorMessage":"Oops: no"`},
		{one + "/stages/1/0/taskList?offset=99", 200, `^\[\]$`},
		{one + "/allexecutors", 200, `"id":"1".*"totalCores":2.*"resources":\{"gpu":\{"addresses":\["0","1"\],"name":"gpu"`},
		{one + "/storage/rdd/1", 200,
			`"diskUsed":25000000,"id":1,"memoryUsed":75000000.*"storageLevel":"Disk Memory Deserialized 1x Replicated"\}$`},
		{one + "/environment", 200, `\["spark.my.token","\*+\(redacted\)"\],\["spark.my.token.renew","true"\]`},
		{one + "/sql/0", 200,
			`"edges":\[\{"fromId":1,"toId":0\}.*taskId\)\)\\n95.4 MiB \(23.8 MiB, 23.8 MiB, 23.8 MiB \(stage 0.0: task 0\)\)`},
		{one + "/sql?details=false", 200, `"nodes":\[\]`},
		{one + "/findings", 200, `"findings":\[.*task-failure`},
	} {
		if w := get(c.route); w.Code != c.status || !regexp.MustCompile(c.want).Match(w.Body.Bytes()) {
			t.Errorf("%s: %d %.1500s", c.route, w.Code, w.Body)
		}
	}

	logs, err := eventlog.FromStream(get(one + "/logs").Body)
	if err != nil {
		t.Fatal(err)
	}
	if a, err := app.Load(logs[0], nil); err != nil || a.TaskEnds != 34 {
		t.Errorf("the download reads as %+v, %v", a, err)
	}
}
