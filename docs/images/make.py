"""Runs the worked case of doctor.md, and rewrites its pictures and its report.

.venv-peers/bin/python docs/images/make.py
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
VONK = str(ROOT / "vonk")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


def run(logs: Path) -> tuple[Path, str]:
    """Returns the example's log, and the report that ends its run."""
    logs.mkdir()
    command = [VONK, "run", "--master", "local[4]", "--conf", f"spark.eventLog.dir={logs}"]
    done = subprocess.run(
        [*command, "examples/mistakes/skewed_join.py"], cwd=ROOT, capture_output=True, text=True, check=True
    )
    return next(logs.iterdir()), done.stderr


def photograph(log: Path) -> None:
    with subprocess.Popen([VONK, "ui", log, "--port", "0"], stderr=subprocess.PIPE, text=True) as ui:
        try:
            assert ui.stderr is not None
            with sync_playwright() as playwright:
                path = shutil.which(os.environ.get("CHROMIUM", "chromium"))
                browser = playwright.chromium.launch(executable_path=path, args=OFFLINE)
                page = browser.new_page(viewport={"width": 1240, "height": 1400}, device_scale_factor=1.5)

                def save(name: str, last: str) -> None:
                    """Takes the page from its top to the end of one part."""
                    box = page.locator(last).first.bounding_box()
                    assert box is not None
                    bottom = box["y"] + box["height"] + page.evaluate("scrollY") + 14
                    clip = {"x": 0, "y": 0, "width": 1240, "height": bottom}
                    page.screenshot(path=HERE / f"{name}.png", full_page=True, clip=clip)

                page.goto(re.findall(r"http://\S+", ui.stderr.readline())[0])
                page.get_by_role("link", name="skewed_join.py").click()
                page.mouse.move(0, 0)
                save("overview", ".columns")
                page.get_by_role("link", name="Tasks of stage").click()
                save("stage", "[id$=-timeline]")
                page.get_by_role("link", name="Query").first.click()
                save("plan", "[id$=-plan]")
        finally:
            ui.terminate()


def main() -> None:
    with tempfile.TemporaryDirectory() as temp:
        os.environ.update(PYSPARK_PYTHON=sys.executable, XDG_CACHE_HOME=temp)
        log, report = run(Path(temp, "logs"))
        photograph(log)
    page = HERE.parent / "doctor.md"
    text = page.read_text(encoding="utf-8")
    start = text.index("\n", text.index("$ vonk run ")) + 1
    text = text[:start] + report.replace(f"{ROOT}/", "").strip() + text[text.index("\n```", start) :]
    page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
