"""The UI in a real browser: Chromium from PATH, or the one that $CHROMIUM names."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import urllib.error
import urllib.request
from collections.abc import Iterator

import pytest
from playwright.sync_api import Page, expect, sync_playwright

from harness import EXAMPLES, TIMEOUT, Vonk

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]

# Its first job waits for a file, and its second for ever.
WAITING_JOB = """
import os, time

@F.udf("long")
def wait(name):
    while not os.path.exists(name):
        time.sleep(0.05)
    return 1

for name in ("go", "never"):
    try:
        spark.range(1).select(wait(F.lit(os.path.abspath(name)))).collect()
    except Exception:
        print("stopped at", name, flush=True)
input()
"""


@pytest.fixture
def page() -> Iterator[Page]:
    browser = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert browser, "run `make chromium`, or name a browser in $CHROMIUM"
    errors: list[str] = []
    expect.set_options(timeout=TIMEOUT * 250)
    with sync_playwright() as playwright:
        opened = playwright.chromium.launch(executable_path=browser, args=OFFLINE).new_page()
        opened.set_default_timeout(TIMEOUT * 250)
        opened.on("console", lambda message: errors.append(message.text))
        opened.on("pageerror", lambda error: errors.append(str(error)))
        yield opened
    assert errors == []


@contextlib.contextmanager
def serving(vonk: Vonk, page: Page, *args: object) -> Iterator["subprocess.Popen[str]"]:
    """Starts a command, and opens the UI that it announces."""
    vonk.env["XDG_CACHE_HOME"] = str(vonk.folder / "cache")
    process = vonk.start(*args)
    try:
        assert process.stderr is not None
        page.goto(re.findall(r"http://\S+", process.stderr.readline())[0])
        yield process
        page.goto("about:blank")
    finally:
        process.send_signal(signal.SIGTERM)
        process.communicate(timeout=TIMEOUT)


def test_from_the_list_to_a_finding_its_stage_and_its_plan(vonk: Vonk, page: Page) -> None:
    with serving(vonk, page, "ui", "--port", 0):
        expect(page.get_by_text("No logs here yet")).to_be_visible()
        vonk("sql", "-e", "SELECT sum(id) FROM range(1000)")
        vonk("run", "--master", "local[4]", EXAMPLES / "mistakes/skewed_join.py")
        expect(page.get_by_role("checkbox")).to_have_count(2)
        expect(page.get_by_text("running", exact=True)).to_have_count(0)
        for box in page.get_by_role("checkbox").all():
            box.check()
        page.get_by_role("button", name="Compare two").click()
        expect(page.get_by_text("Stages, matched by plan")).to_be_visible()

        page.locator("a.logo").click()
        page.get_by_role("link", name="skewed_join.py").first.click()
        finding = page.locator(".finding", has_text="shop = 0").first
        finding.evaluate("details => details.open = true")
        finding.get_by_role("button", name="Copy").first.click()
        expect(finding.get_by_role("button", name="Copied")).to_be_visible()
        finding.get_by_role("link", name="Tasks of stage").click()
        expect(page.locator(":target .column.critical").last).to_be_in_viewport()

        page.get_by_role("link", name="Query").click()
        page.locator(".node.faulty", has_text="skew-join").press("Enter")
        expect(page.locator(".graph aside")).to_contain_text("number of output rows")
        before = page.locator(".canvas").get_attribute("transform")
        page.keyboard.press("+")
        assert page.locator(".canvas").get_attribute("transform") != before

        for header in ({"Host": "other.test"}, {"Origin": "http://other.test"}):
            with pytest.raises(urllib.error.HTTPError, match="403"):
                urllib.request.urlopen(urllib.request.Request(re.sub(r"token=\w+/", "", page.url), headers=header))

    vonk("doctor", "--html", "report.html")
    page.goto((vonk.folder / "report.html").as_uri())
    expect(page.locator(".canvas").first).to_have_attribute("transform", re.compile("scale"))


def test_a_live_job_finishes_and_another_is_cancelled(vonk: Vonk, page: Page) -> None:
    with serving(vonk, page, "run", "--conf", "spark.ui.port=0", vonk.job(WAITING_JOB)) as process:
        page.get_by_role("link", name="Jobs").click()
        first = page.locator("tbody tr").last
        expect(first).to_contain_text("running")
        (vonk.folder / "go").touch()
        expect(first).to_contain_text("succeeded")
        page.get_by_role("button", name="Cancel").click()
        expect(page.locator("tbody tr").first).to_contain_text("cancelled")
        assert process.stdout is not None
        assert process.stdout.readline() == "stopped at never\n"
