"""Spark's own History Server opens vonk's event log."""

import json
import urllib.request
from typing import Any

from harness import EXAMPLES, Vonk, wait_until
from peers.cluster import HOST, daemon, free_port


def test_it_shows_the_jobs_stages_and_plans(vonk: Vonk) -> None:
    vonk("run", EXAMPLES / "branch_totals.py", "--rows", 100_000)
    events = {kind: vonk.events(kind) for kind in ("JobStart", "TaskEnd")}
    rolling = ["-c", "spark.eventLog.rolling.enabled=true", "-c", "spark.eventLog.rolling.maxFileSize=30k"]
    failing = vonk.job("for _ in range(40): spark.range(3).count()\nraise KeyError")
    vonk("run", "--name", "rolled", "-c", "spark.eventLog.compress=true", *rolling, failing, code=1)
    port = free_port()

    def get(path: str) -> str:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://{HOST}:{port}/{path}") as response:
            return str(response.read().decode())

    def api(path: str = "") -> Any:
        return json.loads(get("api/v1/applications" + path))

    options = f"-Dspark.history.fs.logDirectory=file://{vonk.logs} -Dspark.history.ui.port={port}"
    with daemon(vonk.folder / "history.log", "Bound HistoryServer", "history.HistoryServer", options=options):
        wait_until(lambda: len(api()) == 2)
        rolled, app = api()
        assert (rolled["name"], rolled["attempts"][0]["completed"]) == ("rolled", True)
        assert 0 < len(api(f"/{rolled['id']}/sql?length=99")) < 40  # The oldest parts have been dropped.
        assert (app["name"], app["attempts"][0]["completed"]) == ("branch totals", True)
        jobs, stages, queries = (api(f"/{app['id']}/{part}") for part in ("jobs", "stages", "sql"))
        assert [job["status"] for job in jobs] == ["SUCCEEDED"] * len(events["JobStart"])
        assert sum(stage["numCompleteTasks"] for stage in stages) == len(events["TaskEnd"])
        assert sum(stage["outputRecords"] for stage in stages) == 100_000 + 501
        (join,) = (node for query in queries for node in query["nodes"] if node["nodeName"].endswith("Join"))
        # The transactions are totalled by branch before the join.
        assert {"name": "number of output rows", "value": "501"} in join["metrics"]
        assert "HashAggregate" in get(f"history/{app['id']}/SQL/execution/?id={queries[1]['id']}")
        assert "branch_totals.py" in get(f"history/{app['id']}/jobs/")
    assert "Exception" not in (vonk.folder / "history.log").read_text()
