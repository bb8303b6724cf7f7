"""Measures the page of 200 timelines that printed 100 MB: its size, and how soon Chromium shows it.

usage: build/venv/bin/python bench/page_load.py
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/e2e"))

from harness import PROGRAM  # noqa: E402
from page_helpers import bank_timeline, chromium, load, write_run  # noqa: E402

# From the start of the navigation until a frame has been drawn after the load.
SECONDS_TO_OPEN = """new Promise(done =>
    requestAnimationFrame(() => setTimeout(() => done(performance.now() / 1000))))"""


def measure(folder: Path, failing: int) -> None:
    run = write_run(folder / "run")
    for number in range(1, 201):
        bank_timeline(run, number, fails=number <= failing, flood=7400)
    began = time.monotonic()
    html = subprocess.run([PROGRAM, "report", run, "--format=html"], capture_output=True).stdout
    written = time.monotonic() - began
    page = folder / "page.html"
    megabytes = page.write_bytes(html) / 1e6
    seconds = []
    with chromium() as browser:
        for _ in range(5):
            tab = load(browser, page, [])
            seconds.append(tab.evaluate(SECONDS_TO_OPEN))
            tab.context.close()
    print(
        f"{failing} of 200 fail: {megabytes:.1f} MB, written in {written:.1f} s, opens in "
        f"{statistics.median(seconds):.2f} s (at worst {max(seconds):.2f} s)"
    )


if __name__ == "__main__":
    for count in (1, 200):
        with tempfile.TemporaryDirectory() as name:
            measure(Path(name), count)
