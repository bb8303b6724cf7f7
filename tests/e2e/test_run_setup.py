"""What commands wait for: setup_complete, or the services' ports."""

import sys

import pytest
from harness import assertcat, write_tree
from report_helpers import READY, run_json, shell_template, spans

OPTIONS = ["--port=db=7001", "--faults=network", "--fault-interval=999", "--duration=99"]
LOAD = "from antithesis.lifecycle import setup_complete\n"
LISTEN = "import socket, time\nserver = socket.create_server(('127.0.0.1', 7001))\n"
SEND = "time.sleep(0.5)\nopen('up', 'w')\nsetup_complete({})\n"


def service(folder, source):
    write_tree(folder, {"src/db.py": source + "time.sleep(999)\n"})
    return [f"--service=db={sys.executable} src/db.py", *OPTIONS]


@pytest.mark.parametrize(
    ("source", "more"),
    [
        (LOAD + LISTEN + SEND, []),
        (LISTEN + "time.sleep(0.3)\n" + LOAD + SEND, ["--catalog=src"]),
        (LISTEN + "time.sleep(0.3)\n" + LOAD + SEND, ["--ready=setup"]),
    ],
    ids=["loaded", "cataloged", "asked"],
)
def test_an_open_port_is_not_enough_where_setup_complete_is_to_come(tmp_path, source, more):
    shell_template(tmp_path / "t", singleton_driver_a="rm up")
    report = run_json(tmp_path, *service(tmp_path, source), *more, "--timelines=2")
    assert report["warnings"] == []


def test_a_service_that_loads_an_sdk_and_never_sends_it_needs_ready_ports(tmp_path):
    shell_template(tmp_path / "t", singleton_driver_a="true")
    options = [*service(tmp_path, LOAD + LISTEN), "--timelines=1"]
    done = assertcat("run", "t", *options, "--setup-timeout=2", cwd=tmp_path, code=2)
    assert "--ready ports" in done.stderr
    assert "--ready ports" in run_json(tmp_path, *options, "--ready=ports")["runs"][0]["repeat"]


def test_ready_ports_does_not_go_by_setup_complete(tmp_path):
    shell_template(tmp_path / "t", singleton_driver_a="[ -e up ]")
    source = LOAD + "import time\nsetup_complete({})\ntime.sleep(0.5)\nopen('up', 'w')\n" + LISTEN
    run_json(tmp_path, *service(tmp_path, source), "--ready=ports", "--timelines=1")


@pytest.mark.parametrize("sends", [True, False])
def test_a_service_without_a_port_gets_time_to_show_that_it_sends_it(tmp_path, sends):
    shell_template(tmp_path / "t", singleton_driver_a="rm up" if sends else "true")
    check = f"--service=check=sleep 1; touch up; {READY if sends else 'sleep 999'}"
    report = run_json(tmp_path, *service(tmp_path, LISTEN), check, "--timelines=2")
    assert (report["warnings"], len(spans(tmp_path, 2, type="command"))) == ([], 1)


def test_a_setup_complete_that_nothing_foretold_is_awaited_from_then_on(tmp_path):
    shell_template(tmp_path / "t", singleton_driver_a="sleep 2")
    source = LISTEN + "time.sleep(0.5)\n" + LOAD + SEND
    report = run_json(tmp_path, *service(tmp_path, source), "--timelines=2")
    assert [text[:42] for text in report["warnings"]] == [
        "in timeline 1, commands started before set"
    ]
    assert spans(tmp_path, 2, type="command")[0]["start"] > 1


@pytest.mark.parametrize("senders", [["db"], ["check", "db"]])
def test_a_second_sender_gets_a_warning_and_a_restart_does_not(tmp_path, senders):
    shell_template(tmp_path / "t", singleton_driver_a="sleep 0.5")
    appends = READY.replace("> $ANTITHESIS_SDK_LOCAL_OUTPUT", ">> $ANTITHESIS_OUTPUT_DIR/sdk.jsonl")
    services = [f"--service={name}={appends}; sleep 999" for name in senders]
    report = run_json(
        tmp_path,
        *services,
        "--faults=kill",
        "--fault-interval=0.1",
        "--fault-length=0.02..0.08",
        "--timelines=2",
    )
    assert spans(tmp_path, type="kill")
    expected = ["setup_complete was sent by check and by db"] if len(senders) > 1 else []
    assert [text.split(";")[0] for text in report["warnings"]] == expected
