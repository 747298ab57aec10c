"""Starts vonk and Apache Spark on loopback, and runs differential.py on each part of its grammar."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import Vonk
from peers.cluster import daemon, free_port

# A query is a job for Spark, and takes it a hundred times as long as an expression.
SHARES = {"scalar": 0.85, "aggregate": 0.05, "query": 0.05, "frame": 0.05}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=20_000)
    args = parser.parse_args()
    port = free_port()
    settings = (
        "spark.connect.grpc.binding.address=127.0.0.1",
        f"spark.connect.grpc.binding.port={port}",
        "spark.driver.host=127.0.0.1",
        "spark.ui.enabled=false",
    )
    submit = ["--master", "local[2]", *(f"--conf={setting}" for setting in settings)]
    submit += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal"]
    with (
        tempfile.TemporaryDirectory(prefix="vonk-differential-") as folder,
        daemon(Path(folder, "spark.log"), "Spark Connect server started", "SparkSubmit", *submit),
        Vonk(Path(folder)).serve("--conf", "spark.eventLog.enabled=false") as server,
    ):
        tester = [sys.executable, str(Path(__file__).with_name("differential.py")), f"--seed={args.seed}"]
        tester += [f"--vonk={server.url}", f"--spark=sc://127.0.0.1:{port}"]
        return max(
            subprocess.call([*tester, f"--start={start}", f"--count={round(args.count * share)}"])
            for start, share in SHARES.items()
        )


if __name__ == "__main__":
    sys.exit(main())
