"""Says how often the doctor is right about the logs that record.py wrote.

python bench/doctor/score.py OUT_DIR [JOB or MODULE...] [--vonk BINARY]
"""

import argparse
import json
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any


def findings(vonk: str, log: Path) -> list[dict[str, Any]]:
    report = json.loads(subprocess.check_output([vonk, "doctor", "--json", log]))
    return [finding for finding in report["findings"] if finding["severity"] != "note"]


def judge(vonk: str, folder: Path, label: dict[str, Any]) -> dict[str, tuple[bool, str]]:
    """For each measure that applies to a job: whether the doctor meets it, and what it said."""
    found = findings(vonk, folder / label["log"])
    rules = [finding["rule"] for finding in found]
    if label["cause"] is None:
        return {"no false alarm": (not rules, str(rules))}
    right = {label["cause"], label["cause"].replace("skew-null-key", "skew-join")}  # Spark's log has no key values
    verdicts = {"cause named first": (bool(right & set(rules[:1])), f"{rules}, for {label['cause']}")}
    if "fixed_log" in label:
        after = [finding["rule"] for finding in findings(vonk, folder / label["fixed_log"])]
        verdicts["no false alarm"] = (not right & set(after), f"{after} after the fix")
        gain = label["seconds"] - label["fixed_seconds"]
        price = sum(finding["savesSeconds"] for finding in found if finding["rule"] in right)
        verdicts["priced within 2x"] = (price / 2 <= gain <= price * 2, f"{price:.1f} s for a gain of {gain:.1f} s")
    return verdicts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("only", nargs="*")
    parser.add_argument("--vonk", default="./vonk")
    args = parser.parse_args()
    tally: dict[str, list[bool]] = defaultdict(list)
    for label in json.loads((args.folder / "labels.json").read_text()):
        if args.only and not {label["job"], label["module"]} & set(args.only):
            continue
        for measure, (met, said) in judge(args.vonk, args.folder, label).items():
            tally[measure].append(met)
            if not met:
                print(f"{label['job']}: {said}")
    for measure, results in tally.items():
        print(f"{measure}: {sum(results)} of {len(results)}")


if __name__ == "__main__":
    main()
