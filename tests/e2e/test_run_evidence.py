"""A run loses neither a record nor a failure, and its `repeat` line can be pasted."""

import json
import os
import re
import shlex
import subprocess
import sys

import pytest
from harness import PROGRAM, assertcat, assertcat_json, write_tree
from report_helpers import READABLE, READY, record, run_json, shell_template, spans, verdicts

LOGS = ["$ANTITHESIS_SDK_LOCAL_OUTPUT", "$ANTITHESIS_OUTPUT_DIR/sdk.jsonl"]
FAILED = record("funds", condition=False)


def logs(text, log=LOGS[0]):
    return f"printf %s {shlex.quote(text)} >> {log}"


def paste(done, folder):
    """Runs the first `repeat` line of a text report in a shell."""
    line = re.search("^   repeat: (.*)$", done.stdout, re.MULTILINE)[1]
    variables = {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
    return subprocess.run(
        line, shell=True, cwd=folder, env=variables, capture_output=True, text=True
    )


@pytest.mark.parametrize("log", LOGS)
@pytest.mark.parametrize("text", [json.dumps(json.loads(FAILED), indent=2), FAILED[:70]])
def test_an_unreadable_assertion_fails_the_run(tmp_path, log, text):
    shell_template(tmp_path / "t", singleton_driver_a=f"{logs(text, log)}; sleep 999 &")
    report = run_json(tmp_path, "--timelines=1", code=1)
    assert verdicts(report)[READABLE] == "fail"
    assert report == assertcat_json("report", "out", cwd=tmp_path, code=1)


@pytest.mark.parametrize("log", LOGS)
def test_a_record_that_the_run_cut_off_does_not_fail_it(tmp_path, log):
    shell_template(
        tmp_path / "t",
        singleton_driver_a=f"{logs(record('whole').strip() + FAILED[:70], log)}; sleep 999",
        anytime_a=logs(record("beside"), log),
        eventually_a=logs(record("after"), log),
    )
    report = run_json(tmp_path, "--timelines=1", "--duration=1")
    assert set(verdicts(report)) >= {"whole", "beside", "after"}
    assert (report["torn_lines"], "cut-off.txt" in report["warnings"][0]) == (1, True)
    assert (tmp_path / "out/timeline-1/cut-off.txt").read_text() == FAILED[:70] + "\n"


@pytest.mark.parametrize(
    ("text", "code"), [(FAILED[:70], 0), (json.dumps(json.loads(FAILED), indent=2), 1)]
)
def test_a_stored_timeline_with_no_count_of_cut_records_has_them_in_its_log(tmp_path, text, code):
    shell_template(tmp_path / "t", singleton_driver_a=logs(record("whole")))
    run_json(tmp_path, "--timelines=1")
    with (tmp_path / "out/timeline-1/sdk.jsonl").open("a") as log:
        log.write(text + "\n")
    assertcat("report", tmp_path / "out", code=1)
    path = tmp_path / "out/timeline-1/timeline.json"
    stored = json.loads(path.read_text())
    del stored["cut_records"]
    path.write_text(json.dumps(stored))
    assert "torn or unreadable" in assertcat("report", tmp_path / "out", code=code).stderr


LONG_RECORDS = """\
import itertools, time
from antithesis import assertions, lifecycle
lifecycle.setup_complete({})
for number in itertools.count():
    assertions.always(True, f"m{number}", {"text": "x" * 50_000})
    time.sleep(0.002)
"""


def test_a_pause_tears_no_record_of_the_real_sdk(tmp_path):
    write_tree(tmp_path, {"service.py": LONG_RECORDS})
    shell_template(tmp_path / "t", singleton_driver_a="sleep 2")
    options = [
        "--timelines=1",
        "--faults=pause",
        "--fault-interval=0.01",
        "--fault-length=0.002..0.008",
    ]
    report = run_json(tmp_path, "--service", f"s={sys.executable} service.py", *options)
    assert spans(tmp_path, type="pause") and "m1" in verdicts(report)
    assert report["torn_lines"] == 0


def test_a_script_that_overwrites_its_log_loses_no_others_record(tmp_path):
    overwrites = logs(record("last"), LOGS[1]).replace(">>", ">")
    shell_template(tmp_path / "t", singleton_driver_a=logs(FAILED, LOGS[1]), finally_a=overwrites)
    found = verdicts(run_json(tmp_path, "--timelines=1", code=1))
    assert (found["funds"], found["last"]) == ("fail", "pass")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change its user")
def test_a_process_that_changes_its_user_can_log(tmp_path):
    command = (
        f"setpriv --reuid=65534 --regid=65534 --clear-groups sh -c {shlex.quote(logs(FAILED))}"
    )
    shell_template(tmp_path / "t", singleton_driver_a=command)
    assert verdicts(run_json(tmp_path, "--timelines=1", code=1))["funds"] == "fail"


@pytest.mark.parametrize(("settings", "name"), [("", "assertcat-run"), ('output = "o"', "o")])
def test_a_failed_run_is_kept_unless_its_folder_was_named(tmp_path, settings, name):
    write_tree(tmp_path, {"assertcat.toml": f"[run]\ntimelines = 1\n{settings}"})
    shell_template(tmp_path / "t", singleton_driver_a='exit "$CODE"')
    for seed, code in enumerate([0, 1, 1, 0, 1]):
        assertcat("run", "t", "--seed", seed, cwd=tmp_path, env={"CODE": code}, code=code)
    assertcat("run", "t", "--seed=5", "-o", name, cwd=tmp_path, env={"CODE": 0})
    seeds = {
        path.name: assertcat_json("report", path, code=None)["runs"][0]["seed"]
        for path in tmp_path.glob(f"{name}*")
    }
    assert seeds == {f"{name}-failed": 1, f"{name}-failed-2": 2, name: 5}


def test_the_repeat_line_keeps_the_failure_and_passes_once_it_is_mended(tmp_path):
    source = "from antithesis.assertions import reachable\nreachable('{}', {{}})\n"
    write_tree(
        tmp_path,
        {
            "t/helper_a.py": source.format("other"),
            "ci.toml": "[run]\ntimeout = 0.001\n",
            "assertcat.toml": "[run]\ncatalog = ['absent']\n",
        },
    )
    unlucky = logs(record("luck", "sometimes", False))
    shell_template(
        tmp_path / "t",
        singleton_driver_a=f"{unlucky}\n[ -e mended ] || {logs(FAILED)}\n{logs(record('funds'))}",
        singleton_driver_b=logs(record("other", "reachable") + record("luck", "sometimes")),
    )
    service = f"db=cat > text <<'END'\n\t100% it's \\n é\nEND\n{READY}; sleep 999"
    options = ["--config=ci.toml", "--timeout=120", "--timelines=2", "--faults=none"]
    first = assertcat("run", "t", "-o", "out", "--service", service, *options, cwd=tmp_path, code=1)
    (tmp_path / "text").unlink()

    second = paste(first, tmp_path)
    assert (second.returncode, second.stdout.count("FAIL")) == (1, 1), second.stderr
    assert (tmp_path / "text").read_text() == "\t100% it's \\n é\n"
    (tmp_path / "mended").touch()
    third = paste(second, tmp_path)
    assert third.returncode == 0, third.stdout + third.stderr

    assert assertcat("report", "out", cwd=tmp_path, code=1).stdout == first.stdout
    report = assertcat("report", "assertcat-replay", cwd=tmp_path, code=1)
    assert 'not judged, as one timeline need not reach them: "luck", "other"' in report.stderr


def test_single_timelines_that_are_merged_must_reach_everything(tmp_path):
    shell_template(tmp_path / "t", singleton_driver_a=logs(record("unseen", hit=False)))
    for shard in (1, 2):
        assertcat("run", "t", "--only-timeline", shard, "-o", f"runs/{shard}", cwd=tmp_path)
    assert verdicts(assertcat_json("report", tmp_path / "runs", code=1))["unseen"] == "fail"
