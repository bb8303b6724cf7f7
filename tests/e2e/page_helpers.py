"""The system's Chromium, and run folders whose every time and line is known."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import write_tree
from playwright.sync_api import Browser, Page, sync_playwright
from report_helpers import record

CATALOG = "manifest/assertion_catalog.json"
LOST = "no payment is lost"


@contextmanager
def chromium() -> Iterator[Browser]:
    program = shutil.which("chromium")
    assert program, "chromium is not on PATH"
    flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=flags)


def load(browser: Browser, path: Path, problems: list[object], **options: object) -> Page:
    """Adds the page's errors, and its requests for anything else, to `problems`."""
    page = browser.new_context(**options).new_page()
    page.set_default_timeout(90_000)
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda ask: ask.is_navigation_request() or problems.append(ask.url))
    page.goto(path.as_uri())
    return page


def process(name, start, end, number=1, type="command", code=0):
    span = {"type": type, "name": name, "start": start, "end": end, "number": number}
    return span | {"outcome": "exited", "code": code}


def line(time, source, type, text=""):
    return f"{time:11.6f} {source} {type} {text}\n"


def write_run(folder: Path, command: str = "assertcat run bank") -> Path:
    run = {"version": 1, "seed": 7, "command": command, "commands": [], "state": "finished"}
    return write_tree(folder, {"assertcat-run.json": json.dumps(run), CATALOG: ""})


def write_timeline(run, number, spans, history, violations=(), log="", template="bank"):
    timeline = {"number": number, "template": template, "seconds": 10, "spans": spans}
    files = {"timeline.json": json.dumps(timeline | {"violations": list(violations)})}
    files |= {"history.log": history, "sdk.jsonl": log}
    write_tree(run / f"timeline-{number}", files)


def bank_timeline(run: Path, number: int, fails: bool, flood: int = 0) -> None:
    """A broad pause, and if it `fails` a brief kill and a cut. `flood` adds lines of the db's."""
    driver = "parallel_driver_pay_with_a_name_that_is_long.py"
    spans = [process("db", 0, 10, type="service"), process(driver, 1, 9)]
    spans += [{"type": "waiting", "name": "", "start": 0, "end": 0.5}]
    spans += [{"type": "quiet", "name": "", "start": 9, "end": 10}]
    spans += [{"type": "pause", "name": "db", "start": 2, "end": 5}]
    history = [
        line(0, "db#1", "start"),
        line(1, f"{driver}#1", "start"),
        line(1.5, f"{driver}#1", "|", f"paying invoice-{number}"),
        line(2, "db", "fault", "db is paused, for 3.000 s"),
        line(5.5, "db#1", "|", "ledger opened"),
    ]
    history += [line(i * 10 / flood, "db#1", "|", f"<{i}> " + "noise " * 10) for i in range(flood)]
    log = record(LOST, hit=False) + record(LOST, condition=not fails, details={"short": 3})
    violations = []
    if fails:
        links = [{"from": "db", "to": "a"}, {"from": "db", "to": "b"}]
        links += [{"from": link["to"], "to": link["from"]} for link in links]
        spans += [{"type": "kill", "name": "db", "start": 5.01, "end": 5.02}]
        cut = {"type": "network", "name": "db", "cut": "from-peers", "links": links}
        spans += [cut | {"start": 7, "end": 8.5}]
        violations = [{"time": 8, "name": driver, "number": 1, "message": LOST}]
        history += [
            line(5.01, "db", "fault", "db is killed, for 0.010 s"),
            line(7, "db", "fault", "db is cut off from a, b, for 1.500 s"),
            line(8, f"{driver}#1", "FAIL", f'always "{LOST}" is false'),
        ]
    write_timeline(run, number, spans, "".join(sorted(history)), violations, log)
