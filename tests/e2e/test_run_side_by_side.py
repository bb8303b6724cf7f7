"""Timelines run side by side where they are isolated, and leave only the data of failures."""

import os
import re
import signal
import subprocess
import sys

import pytest
from harness import PROGRAM, assertcat, write_tree
from report_helpers import READY, record, run_json, shell_template, verdicts
from test_run_processes import BROOD, processes_in, wait_until

SERVER = """import os, socket
open(os.environ["ASSERTCAT_DATA_DIR"] + "/log", "w")
server = socket.create_server(("127.0.0.1", 7001))
while True: server.accept()[0].close()
"""
# Python does not try these calls again after a signal.
TICKING = """import os, signal
os.chdir(os.environ["ASSERTCAT_DATA_DIR"])
signal.signal(signal.SIGALRM, lambda *_: None)
signal.setitimer(signal.ITIMER_REAL, 0.0002, 0.0002)
for _ in range(5000): os.mkdir("a"); os.rmdir("a")
signal.setitimer(signal.ITIMER_REAL, 0)
"""
SERVICE = [f"--service=db={sys.executable} db.py", "--port=db=7001", "--fault-interval=999"]
ALONE = "timelines run one at a time"
needs_two_cores = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core, one job")


def meeting(count):
    """Ends only once that many timelines are in it. It writes only in its own folder."""
    here = 'mkdir -p "$ASSERTCAT_DATA_DIR/a/b"; echo > "$ASSERTCAT_DATA_DIR/here" 2> /dev/null'
    return f"{here}; until [ $(ls out/*/scratch/here | wc -l) -ge {count} ]; do sleep 0.02; done"


def run(folder, *arguments, **options):
    write_tree(folder, {"db.py": SERVER})
    limits = ["--duration=60", "--timeout=60"]
    return assertcat("run", "t", "-o", "out", *limits, *arguments, cwd=folder, **options)


@pytest.mark.parametrize("more", [[], SERVICE, [*SERVICE, "--faults=kill"]])
def test_as_many_as_were_asked_for_run_together_on_one_port(tmp_path, more):
    shell_template(tmp_path / "t", singleton_driver_a=meeting(4))
    done = run(tmp_path, "-j4", "--timelines=8", "--keep-data", *more)
    lines = re.findall(r"^Timeline (\d)/8 \(t\) passed after .* 1 command,", done.stderr, re.M)
    assert sorted(lines) == list("12345678")


@needs_two_cores
def test_isolated_timelines_run_together_unasked(tmp_path):
    shell_template(tmp_path / "t", singleton_driver_a=meeting(2))
    assert ALONE not in run(tmp_path, "--timelines=2", "--keep-data", *SERVICE).stderr


@needs_two_cores
@pytest.mark.parametrize(
    ("take", "give_back"),
    [
        ("mkdir lock", "rmdir lock"),
        ("(set -C; : > lock)", "rm lock"),
        ('ln -s "$PWD" "$ASSERTCAT_DATA_DIR/l"; mkdir "$ASSERTCAT_DATA_DIR/l/lock"', "rmdir lock"),
        ("mv db.py lock", "mv lock db.py"),
        ("""$PYTHON -c 'import socket; socket.socket(1).bind("lock")'""", "rm lock"),
    ],
)
def test_timelines_that_would_share_a_file_run_alone_and_once(tmp_path, take, give_back):
    body = f"set -e; {take}; sleep 0.2; {give_back}; echo ran >> runs"
    shell_template(tmp_path / "t", singleton_driver_a=body)
    done = run(tmp_path, "--timelines=2", *SERVICE, env={"PYTHON": sys.executable})
    assert done.stderr.count(f"{ALONE}, as they would share {tmp_path}/") == 1
    assert (tmp_path / "runs").read_text() == "ran\n" * 2
    assert "2 timelines, 2 commands" in done.stdout


@needs_two_cores
def test_a_failure_is_not_lost_to_a_shared_file(tmp_path):
    hit = f"printf %s '{record('funds', condition=False)}' > $ANTITHESIS_SDK_LOCAL_OUTPUT"
    shell_template(tmp_path / "t", singleton_driver_a=f"{hit}; touch shared")
    done = run(tmp_path, "--timelines=3", *SERVICE, code=1)
    assert "3 of 3 timelines" in done.stdout and "was ended there" in done.stderr
    assert (tmp_path / "shared").exists()


@needs_two_cores
@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("pidof no-such-program || true", "they would share the processes that pidof finds"),
        (f"exec {sys.executable} ticking.py", "the watch for shared files disturbs"),
    ],
)
def test_what_worked_alone_does_not_fail_for_running_side_by_side(tmp_path, script, reason):
    write_tree(tmp_path, {"ticking.py": TICKING})
    shell_template(tmp_path / "t", singleton_driver_a=script)
    assert f"{ALONE}, as {reason}" in run(tmp_path, "--timelines=2", *SERVICE).stderr


def test_timelines_on_the_machines_network_run_alone_unasked(tmp_path):
    body = "readlink /proc/self/ns/net >> networks; mkdir lock && sleep 0.1 && rmdir lock"
    shell_template(tmp_path / "t", singleton_driver_a=body)
    run(tmp_path, "--timelines=2")
    assert (tmp_path / "networks").read_text().split() == [os.readlink("/proc/self/ns/net")] * 2


def test_only_a_timeline_that_failed_keeps_its_data(tmp_path):
    hit = f"printf %s '{record('funds', condition=False)}' > $ANTITHESIS_SDK_LOCAL_OUTPUT"
    fill = 'cd "$ASSERTCAT_DATA_DIR"; mkdir -p a/b; ln -s "$ASSERTCAT_START_DIR/t" a; chmod 500 a'
    drivers = {"singleton_driver_a": fill, "singleton_driver_b": hit, "singleton_driver_c": "false"}
    shell_template(tmp_path / "t", **drivers)
    service = f'--service=db=touch "$ASSERTCAT_DATA_DIR/log"; {READY}; sleep 999'
    report = run_json(tmp_path, "--timelines=3", service, "--faults=none", code=1)
    failures = [each["failure"] for each in report["properties"] if "failure" in each]
    failed = {f"timeline-{each['timelines'][0]['number']}" for each in failures}
    assert (len(failed), verdicts(report)["funds"]) == (2, "fail")
    for name in ("data", "scratch"):
        assert {path.parent.name for path in tmp_path.glob(f"out/*/{name}")} == failed
    assert len(os.listdir(tmp_path / "t")) == 3


def test_an_error_in_one_timeline_ends_the_others(tmp_path):
    shell_template(tmp_path / "t", singleton_driver_a="sleep 999")
    service = f"--service=db=mkdir once || exit 4; {READY}; sleep 999"
    assert "exited with code 4" in run(tmp_path, "-j2", service, "--faults=none", code=2).stderr
    assert processes_in(tmp_path) == {}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_nothing_is_left_of_several_timelines(tmp_path, number):
    shell_template(tmp_path / "t", singleton_driver_a=f"{BROOD}\ntouch began-$$; wait")
    command = [PROGRAM, "run", "t", "-o", "out", "-j3", "--duration=99"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as runner:
        try:
            wait_until(lambda: len(list(tmp_path.glob("began-*"))) == 3)
        finally:
            runner.send_signal(number)
    wait_until(lambda: not processes_in(tmp_path))
    left = {path.name for path in tmp_path.glob("out/timeline-*/*")}
    assert left == {"timeline.json", "history.log", "sdk.jsonl", "output"}
    assert "3 timelines, 3 commands" in assertcat("report", tmp_path / "out").stdout
