"""Services, the faults that strike them, and quiet periods."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from harness import PROGRAM, ROOT, SANITIZED, assertcat, assertcat_json, python_sdk, write_tree
from report_helpers import READY, by_message, run_json, shell_template, spans, verdicts

ONCE = ["--timelines=1", "--duration=100", "--timeout=100"]
OFTEN = ["--fault-interval=0.05", "--fault-length=0.01..0.04"]
IDLE = f"db=echo $$ >> pids; {READY}; exec sleep 999"
STATE = 'state() { cut -d" " -f3 "/proc/$(tail -n 1 pids)/stat" 2>/dev/null || echo gone; }\n'


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def listener(port, prelude=""):
    """A service that holds the port open."""
    code = f"import socket; s = socket.create_server(('127.0.0.1', {port}))\n"
    code += "while True: s.accept()[0].close()"
    return ["--service", f'db={prelude}exec {sys.executable} -c "{code}"', f"--port=db={port}"]


def connect(port):
    return f"{sys.executable} -c \"import socket; socket.create_connection(('127.0.0.1', {port}))\""


def test_data_survives_restarts_and_is_new_in_each_timeline(tmp_path):
    service = f'db=echo start >> "$ASSERTCAT_DATA_DIR/starts"; {READY}; exec sleep 999'
    starts = '"$(wc -l < "$ASSERTCAT_DATA_DIR/../data/db/starts")"'
    shell_template(
        tmp_path / "t",
        first_a=f"sleep 0.3; [ {starts} = 1 ]",
        singleton_driver_a=f"until [ {starts} -ge 3 ]; do sleep 0.02; done",
    )
    options = ["--faults=kill", *OFTEN, "--timelines=2", "--duration=100"]
    report = run_json(tmp_path, "--service", service, *options)
    assert verdicts(report)["Services do not crash: db"] == "pass"


@pytest.mark.parametrize(
    "announce", [READY, READY.replace("> $ANTITHESIS_SDK_LOCAL_OUTPUT", ">> $LOG")]
)
def test_commands_wait_for_setup_complete(tmp_path, announce):
    shell_template(tmp_path / "t", singleton_driver_a="[ -e up ]")
    service = f"db=LOG=$ANTITHESIS_OUTPUT_DIR/sdk.jsonl; sleep 0.3; touch up; {announce}; sleep 999"
    run_json(tmp_path, "--service", service, "--faults=none", *ONCE)


@pytest.mark.parametrize("ending", ["eventually_a", "finally_a"])
def test_commands_wait_for_ports_at_the_start_and_before_the_ending(tmp_path, port, ending):
    commands = {"first_a": connect(port), ending: f"sleep 0.2; {connect(port)}"}
    shell_template(tmp_path / "t", parallel_driver_a="sleep 0.05", **commands)
    run_json(tmp_path, *listener(port, "sleep 0.3; "), *OFTEN, "--timelines=1", "--duration=0.6")
    first, *_, last = spans(tmp_path, type="command")
    faults = [span for span in spans(tmp_path) if span["type"] in ("kill", "pause", "network")]
    assert faults
    assert all(first["end"] <= fault["start"] <= fault["end"] <= last["start"] for fault in faults)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--service=db=sleep 999", "--setup-timeout=0.2"], "did not send setup_complete within"),
        (["--service=db=sleep 999", "--setup-timeout=0.2", "--port=db=7001"], "opened port 7001"),
        (["--service=db=echo bad flag; exit 4"], "exited with code 4 before setup was complete"),
        (["--service=db=no-such-program"], "no-such-program: not found"),
    ],
)
def test_a_service_that_never_gets_ready_is_an_error(tmp_path, arguments, cause):
    shell_template(tmp_path / "t", singleton_driver_a="touch ran")
    assert cause in assertcat("run", "t", *arguments, cwd=tmp_path, code=2).stderr
    assert not (tmp_path / "ran").exists()
    assert cause in assertcat("report", tmp_path / "assertcat-run", code=1).stdout


def test_a_port_that_another_program_holds_is_refused_untouched(tmp_path):
    shell_template(tmp_path / "t", singleton_driver_a="true")
    with socket.create_server(("127.0.0.1", 0)) as other:
        arguments = [*listener(other.getsockname()[1]), "--faults=kill"]
        assert "in use already" in assertcat("run", "t", *arguments, cwd=tmp_path, code=2).stderr
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()


def test_a_crash_fails_and_the_service_comes_back(tmp_path):
    service = f"db={READY}; [ -e crashed ] && touch back && exec sleep 999; "
    service += "until [ -e began ]; do sleep 0.02; done; touch crashed; echo corrupt; exit 7"
    driver = "touch began; until [ -e back ]; do sleep 0.02; done"
    shell_template(tmp_path / "t", singleton_driver_a=driver)
    report = run_json(tmp_path, "--service", service, "--faults=none", *ONCE, code=1)
    crash = by_message(report)["Services do not crash: db"]
    assert (crash["verdict"], crash["example"]["output"]) == ("fail", "corrupt")


@pytest.mark.parametrize(("fault", "sign"), [("pause", "T"), ("kill", "gone")])
def test_stopping_faults_restores_a_daemon_and_faults_resume(tmp_path, fault, sign):
    daemon = f"db=(setsid sleep 999 & echo $! >> pids); {READY}"
    driver = f"""{STATE}until [ "$(state)" = {sign} ]; do sleep 0.005; done
"$ANTITHESIS_STOP_FAULTS" 1 && env -i "$ANTITHESIS_STOP_FAULTS" 0.01 || exit 1
until [ "$(state)" = S ]; do sleep 0.005; done
until [ "$(state)" = {sign} ]; do sleep 0.005; done"""
    shell_template(tmp_path / "t", singleton_driver_a=driver)
    run_json(
        tmp_path,
        "--service",
        daemon,
        "--faults",
        fault,
        "--fault-interval=0.1",
        "--fault-length=0.02..0.08",
        *ONCE,
    )
    quiet = spans(tmp_path, type="quiet")[0]
    assert quiet["end"] - quiet["start"] > 0.999
    starts = [span["start"] for span in spans(tmp_path, type=fault)]
    assert min(starts) < quiet["start"] < quiet["end"] <= max(starts)
    assert not [start for start in starts if quiet["start"] < start < quiet["end"]]


def test_a_service_can_stop_faults_and_a_long_request_holds(tmp_path):
    service = f'db="$ANTITHESIS_STOP_FAULTS" 500; "$ANTITHESIS_STOP_FAULTS" 0; {READY}; sleep 999'
    shell_template(tmp_path / "t", singleton_driver_a="sleep 0.5")
    run_json(tmp_path, "--service", service, *OFTEN, *ONCE)
    assert {span["type"] for span in spans(tmp_path)} == {"waiting", "service", "quiet", "command"}


def test_bad_requests_get_a_message_and_stop_nothing(tmp_path):
    calls = ["", "''", "soon", "-1", "nan", "inf", "1e999", "5s", "1 2", "--help"]
    body = "\n".join(f'"$ANTITHESIS_STOP_FAULTS" {call} 2>> errors && exit 1' for call in calls)
    shell_template(tmp_path / "t", singleton_driver_a=body + '\ncp "$ANTITHESIS_STOP_FAULTS" late')
    run_json(tmp_path, *ONCE)
    assert (tmp_path / "errors").read_text().count("seconds") == len(calls)
    assert not spans(tmp_path, type="quiet")
    late = subprocess.run([tmp_path / "late", "1"], capture_output=True, text=True)
    assert (late.returncode, "may have ended" in late.stderr) == (2, True)
    assert "ANTITHESIS_STOP_FAULTS" in assertcat("stop-faults", 1, code=2).stderr


# Serves the declared port itself, so that no other process's delay can look like a fault.
NETWORK_DRIVER = """#!/usr/bin/python3
import os, socket, subprocess
assert os.readlink("/proc/self/ns/net") != os.environ["HOST_NETWORK"]
assert os.geteuid() == int(os.environ["EXPECTED_USER"])

def quiet(seconds):
    subprocess.run([os.environ["ANTITHESIS_STOP_FAULTS"], seconds], check=True)

def pair(host, port):
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    server = socket.create_server((host, port), family=family)
    return socket.create_connection((host, port)), server.accept()[0]

def arrives(ends, patience):
    ends[0].send(b"x")
    ends[1].settimeout(patience)
    try:
        return ends[1].recv(1) == b"x"
    except TimeoutError:
        return False

quiet("2")
cut = [pair("127.0.0.1", 7001), pair("::1", 7001)[::-1]]
spared = pair("127.0.0.1", 7002)
for ends in cut:
    while arrives(ends, 0.05):
        pass
    assert arrives(spared, 30)
quiet("100")
assert all(arrives(ends, 60) for ends in cut)
"""


@pytest.mark.parametrize("privileged", [True, False])
def test_ports_are_cut_in_a_network_of_the_runs_own(privileged):
    user = 65534 if os.geteuid() == 0 and not privileged else os.geteuid()
    with tempfile.TemporaryDirectory() as name:
        folder = write_tree(Path(name), {"t/singleton_driver_a": NETWORK_DRIVER})
        os.chown(folder, user, -1)
        arguments = ["--service", IDLE, "--port=db=7001", "--faults=network", *OFTEN, *ONCE]
        done = subprocess.run(
            [shutil.copy(PROGRAM, folder), "run", "t", "-o", "out", *arguments],
            env={"HOST_NETWORK": os.readlink("/proc/self/ns/net"), "EXPECTED_USER": str(user)}
            | {"PATH": "/usr/bin:/bin"},
            cwd=folder,
            user=user,
            capture_output=True,
            text=True,
            timeout=120,
        )
        # ThreadSanitizer's own thread forbids a user namespace.
        if SANITIZED and user != 0 and "not allowed here" in done.stderr:
            return
        assert done.returncode == 0, done.stderr + done.stdout
        assert spans(folder, type="network")


def test_where_no_namespace_is_allowed_the_run_says_so(tmp_path, port):
    shell_template(tmp_path / "t", singleton_driver_a="true")
    # The limit belongs to the new user namespace, and binds nothing else.
    forbid = 'echo 0 > /proc/sys/user/max_net_namespaces && exec "$@"'
    command = ["unshare", "-Ur", "sh", "-c", forbid, "-", PROGRAM, "run", "t", *listener(port)]
    for more, code in [(["--timelines=1"], 0), (["--faults=network"], 2)]:
        done = subprocess.run(command + more, cwd=tmp_path, capture_output=True, text=True)
        assert (done.returncode, "not allowed here" in done.stderr) == (code, True), done.stderr


@pytest.mark.parametrize(
    ("persistence", "failures"),
    [
        ('--save ""', ["acknowledged writes are never lost"]),
        ("--appendonly yes --appendfsync always", []),
    ],
)
def test_the_redis_example(tmp_path, persistence, failures):
    redis = f'redis-server --bind 127.0.0.1 --port 6390 --dir "$ASSERTCAT_DATA_DIR" {persistence}'
    report = assertcat_json(
        *["run", ROOT / "examples/redis/durability", "-o", tmp_path, "--port=redis=6390"],
        *[
            "--service",
            f"redis={redis}",
            "--timelines=2",
            "--fault-interval=0.3",
            "--fault-length=0.06..0.24",
        ],
        env={"PYTHONPATH": python_sdk("0.4.0"), "PYTHONDONTWRITEBYTECODE": 1},
        code=None,
    )
    failed = [message for message, verdict in verdicts(report).items() if verdict == "fail"]
    assert failed == failures, json.dumps(report, indent=1)
    assert by_message(report)["Redis answers while faults are stopped"]["true_hits"] == 2
