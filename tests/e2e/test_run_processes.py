"""However a run ends, none of its processes is left, and no other is touched."""

import json
import os
import pty
import resource
import shlex
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest
from harness import PROGRAM, assertcat, assertcat_json
from report_helpers import READY, record, run_json, shell_template, verdicts

# A child, an orphan in its own session, and one that keeps forking; all deaf to polite signals.
BROOD = """trap '' TERM INT HUP; sleep 999 & (setsid sleep 999 &)
(setsid sh -c 'while :; do sleep 999 & sleep 0.05; done' &)"""
SERVICE = ["--service", f"db={BROOD}; echo $$ > service; {READY}; wait"]
PAUSES = ["--faults=pause", "--fault-interval=0.5", "--fault-length=0.1..0.4"]
HIT = f"printf %s {shlex.quote(record('logged'))} > $ANTITHESIS_SDK_LOCAL_OUTPUT"


def processes_in(folder):
    """The name and state of each living process that works in or below this folder."""
    found = {}
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (entry / "cwd").readlink().is_relative_to(folder):
                name, _, rest = (entry / "stat").read_text().partition("(")[2].rpartition(") ")
                found[int(entry.name)] = (name, rest[0])
    return found


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def paused_run(tmp_path):
    """A run in mid-timeline, whose service is paused."""
    shell_template(tmp_path / "t", singleton_driver_a=f"{BROOD}\n{HIT}; touch began; wait")
    command = [
        PROGRAM,
        "run",
        "t",
        "-o",
        "out",
        "--format=json",
        "--duration=99",
        *SERVICE,
        *PAUSES,
    ]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, start_new_session=True
    ) as runner:
        try:
            wait_until((tmp_path / "began").exists)
            wait_until(lambda: ("sleep", "T") in processes_in(tmp_path).values())
            yield runner
        finally:
            runner.kill()


@pytest.mark.parametrize(("last", "limit", "code"), [("true", 60, 0), ("wait", 0.5, 1)])
def test_nothing_is_left_after_success_or_a_time_out(tmp_path, last, limit, code):
    shell_template(tmp_path / "t", singleton_driver_a=f"{BROOD}; {last}")
    options = [
        "--timelines=2",
        "--timeout",
        limit,
        "--fault-interval=0.05",
        "--fault-length=0.01..0.04",
    ]
    run_json(tmp_path, *SERVICE, *options, code=code)
    assert processes_in(tmp_path) == {}


def test_a_driver_may_leave_a_process_behind_each_time(tmp_path):
    shell_template(
        tmp_path / "t",
        first_a="sleep 999 & echo $! > kept",
        parallel_driver_a="sleep 999 &",
        finally_a='kill -0 "$(cat kept)"',
    )

    def limit_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (640, 640))

    run_json(tmp_path, "--timelines=1", "--duration=1.5", preexec_fn=limit_descriptors)
    assert processes_in(tmp_path) == {}


def test_nothing_is_left_after_a_failed_setup(tmp_path):
    shell_template(tmp_path / "t", singleton_driver_a="true")
    assertcat("run", "t", f"--service=db={BROOD}", "--setup-timeout=0.3", cwd=tmp_path, code=2)
    assert processes_in(tmp_path) == {}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_run_tidies_up_and_reports(tmp_path, paused_run, number):
    os.killpg(paused_run.pid, number)
    report = json.loads(paused_run.communicate(timeout=60)[0])
    assert paused_run.returncode == 128 + number
    assert processes_in(tmp_path) == {}
    assert verdicts(report)["logged"] == "pass"
    assert set(verdicts(report).values()) == {"pass"}
    assert "interrupted" in report["warnings"][0]


@pytest.mark.parametrize(
    "victims",
    [
        ["assertcat"],
        ["run-controller"],
        ["run-timeline"],
        ["assertcat", "run-controller"],
        ["assertcat", "run-controller", "run-timeline"],
    ],
)
def test_nothing_is_left_after_a_kill_of_the_runner(tmp_path, paused_run, victims):
    ours = processes_in(tmp_path)
    for process in [process for process, (name, _) in ours.items() if name in victims]:
        os.kill(process, signal.SIGKILL)
    wait_until(lambda: not processes_in(tmp_path))
    broke_down = victims != ["assertcat"]
    report = assertcat_json("report", tmp_path / "out", code=None if broke_down else 0)
    assert broke_down or verdicts(report)["logged"] == "pass"
    assert "assertcat" in victims or paused_run.wait() == 2


def test_only_the_runner_has_the_runners_command_line(tmp_path, paused_run):
    """So a kill by a pattern in it, such as a service's command, spares those who tidy up."""
    matching = []
    for process in processes_in(tmp_path):
        with suppress(OSError):
            if b"--service" in Path(f"/proc/{process}/cmdline").read_bytes():
                matching.append(process)
    assert matching == [paused_run.pid]


def test_a_command_that_kills_its_parent_leaves_nothing(tmp_path):
    shell_template(tmp_path / "t", singleton_driver_a=f"{BROOD}; kill -9 $PPID; wait")
    run_json(tmp_path, "--timelines=1", code=1)
    assert processes_in(tmp_path) == {}


def test_a_second_run_cannot_take_the_folder(tmp_path, paused_run):
    assert "another run" in assertcat("run", "t", "-o", "out", cwd=tmp_path, code=2).stderr
    assert paused_run.poll() is None


def test_a_child_that_the_runner_inherits_is_not_signalled(tmp_path):
    shell_template(tmp_path / "t", singleton_driver_a="sleep 0.3")
    script = 'sleep 999 > /dev/null & echo $! > bystander; exec "$@"'
    command = [
        PROGRAM,
        "run",
        "t",
        "--timelines=1",
        "--fault-interval=0.02",
        "--fault-length=0.004..0.016",
        *SERVICE,
    ]
    subprocess.run(["sh", "-c", script, "-", *command], cwd=tmp_path, check=True)
    bystander = int((tmp_path / "bystander").read_text())
    left = processes_in(tmp_path)
    os.kill(bystander, signal.SIGKILL)
    assert left == {bystander: ("sleep", "S")}


def test_commands_inherit_no_descriptor_and_no_signal_setting(tmp_path):
    body = "exec sh -c 'ls /proc/$$/fd; exec grep -E \"SigBlk|SigIgn\" /proc/self/status'"
    shell_template(tmp_path / "t", singleton_driver_a=body)

    def ignore_signals():
        for number in (signal.SIGCHLD, signal.SIGPIPE, signal.SIGINT):
            signal.signal(number, signal.SIG_IGN)

    run_json(tmp_path, "--timelines=1", preexec_fn=ignore_signals)
    output = (tmp_path / "out/timeline-1/0001-singleton_driver_a.log").read_text()
    assert output.split() == ["0", "1", "2", "SigBlk:", "0" * 16, "SigIgn:", "0" * 16]


def test_a_terminal_shows_progress_and_takes_ctrl_c(tmp_path):
    shell_template(tmp_path / "t", singleton_driver_slow="sleep 999")
    screen, terminal = pty.openpty()
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], terminal)
    command = ["setsid", "--ctty", PROGRAM, "run", "t", "--duration=99"]
    with subprocess.Popen(
        command, cwd=tmp_path, env=os.environ | {"TERM": "xterm"}, **streams
    ) as run:
        os.close(terminal)
        shown = b""
        while b"singleton_driver_slow" not in shown:
            shown += os.read(screen, 4096)
        assert b"Timeline 1/8" in shown
        os.write(screen, b"\x03")
        with suppress(OSError):
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    assert run.returncode == 130
    assert b"properties passed" in shown
