"""Templates, commands, SDK records, and the run folder."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from harness import assertcat, assertcat_json, python_sdk, write_tree
from report_helpers import by_message, record, run_json, shell_template, spans, verdicts

ONCE = ["--timelines=1", "--duration=60"]  # for a singleton driver, whose end is the timeline's
EXITS = "Commands finish with zero exit code: t/"


def names(folder, number=1):
    return [span["name"] for span in spans(folder, number, type="command")]


def test_real_commands_keep_the_rules_of_their_prefixes(tmp_path):
    commands = ["first_a", "first_b", "parallel_driver_a", "serial_driver_a", "singleton_driver_a"]
    commands += ["anytime_a", "eventually_a", "finally_a"]
    trace = 'echo "{} $$ ${{0##*/}}" >> "$ASSERTCAT_DATA_DIR/trace"'
    body = f"{trace.format('+')}; sleep 0.01; {trace.format('-')}"
    shell_template(tmp_path / "t", **dict.fromkeys(commands, body), helper_no="exit 1")
    report = run_json(tmp_path, "--timelines=16", "--duration=0.2", "--seed=1", "--keep-data")
    assert set(verdicts(report)) >= {EXITS + name for name in commands}
    assert verdicts(report)["All commands were started at least once"] == "pass"

    traces = list(tmp_path.glob("out/timeline-*/scratch/trace"))
    assert len(traces) == 16
    for path in traces:
        events = [line.split() for line in path.read_text().splitlines()]
        assert [(sign, name[:6]) for sign, _, name in events[:2]] == [
            ("+", "first_"),
            ("-", "first_"),
        ]
        running, ended = {}, False
        for sign, process, name in events[2:]:
            if sign == "-":
                del running[process]
                continue
            drivers = [other for other in running.values() if "driver" in other]
            assert not name.startswith("first_")
            assert not ended
            assert name != "finally_a" or not running
            if "driver" in name and drivers:
                assert {name, *drivers} == {"parallel_driver_a"}
            ended |= name in ("eventually_a", "finally_a")
            running[process] = name
        assert ended


def test_eventually_kills_every_running_command(tmp_path):
    shell_template(
        tmp_path / "t",
        singleton_driver_slow="echo $$ > driver; exec sleep 999",
        anytime_slow="echo $$ > check; exec sleep 999",
        eventually_check='! kill -0 "$(cat driver)" && ! kill -0 "$(cat check)"',
    )
    report = run_json(tmp_path, "--timelines=1", "--duration=0.3")
    assert [span["outcome"] for span in spans(tmp_path)] == ["stopped", "stopped", "exited"]
    assert "singleton_driver_slow was always stopped" in report["notes"][1]


def test_commands_start_in_a_folder_of_their_timeline(tmp_path):
    files = {
        "t/singleton_driver_a": "#!/bin/sh\nmkdir db && tool\n",
        "t/finally_a": f"#!{sys.executable}\nimport os, mine\nos.rmdir(os.getenv('PWD') + '/db')",
        "bin/tool": "#!/bin/sh\ntouch made\n",
        "lib/mine.py": "",
    }
    variables = {"PATH": "bin:/usr/bin:/bin", "PYTHONPATH": "lib"}
    run_json(write_tree(tmp_path, files), "--timelines=2", "--keep-data", env=variables)
    assert len(list(tmp_path.glob("out/timeline-*/scratch/made"))) == 2
    assert {path.name for path in tmp_path.iterdir()} == {"t", "bin", "lib", "out"}


def test_a_failing_command_shows_its_output_and_how_to_repeat_it(tmp_path):
    commands = {f"serial_driver_{letter}": "true" for letter in "abc"}
    shell_template(tmp_path / "t", **commands, first_a="", first_b="echo 'no space' >&2; exit 3")
    report = run_json(tmp_path, "--timelines=2", "--duration=0.3", code=1)
    failure = report["properties"][0]
    assert failure["message"] == EXITS + "first_b"
    assert "exited with code 3" in failure["reason"]
    assert failure["example"]["output"] == "no space"
    assert (tmp_path / failure["example"]["from"]).read_text() == "no space\n"
    assert report == assertcat_json("report", "out", cwd=tmp_path, code=1)

    program, *arguments = shlex.split(failure["repeat"])
    assert program == "assertcat"
    number = arguments[-1]
    before = names(tmp_path, number)
    again = tmp_path / "again"
    assertcat(*arguments, "-o", again / "out", code=1)
    assert [path.name for path in again.glob("out/timeline-*")] == [f"timeline-{number}"]
    assert names(again, number) == before


def test_the_seed_and_the_limits_of_a_local_run_are_printed(tmp_path):
    shell_template(tmp_path / "t", singleton_driver_a="true")
    done = assertcat("run", "t", "--seed=77", cwd=tmp_path)
    assert "seed 77" in done.stdout
    assert "not deterministic" in done.stderr
    assert (tmp_path / "assertcat-run/report.html").exists()


@pytest.mark.parametrize(
    ("body", "reason"), [("kill -TERM 0", "signal 15"), ("sleep 999", "time limit")]
)
def test_a_command_that_dies_or_hangs_fails(tmp_path, body, reason):
    shell_template(tmp_path / "t", singleton_driver_a=body, finally_a="true")
    limit = 0.2 if reason == "time limit" else 60
    report = run_json(tmp_path, *ONCE, "--timeout", limit, code=1)
    assert reason in by_message(report)[EXITS + "singleton_driver_a"]["reason"]
    assert ("finally_a" in names(tmp_path)) == (reason != "time limit")


def test_links_are_followed_and_templates_of_one_name_are_merged(tmp_path):
    shell_template(tmp_path, real="echo $0 >> ran")
    real = tmp_path / "real"
    links = ["one/a/singleton_driver_x", "one/b/singleton_driver_y", "two/a/finally_z"]
    write_tree(tmp_path, dict.fromkeys(links, real))
    assertcat("run", "one", "two", "--timelines=2", "-o", "out", cwd=tmp_path)
    assert sorted([names(tmp_path, 1), names(tmp_path, 2)]) == [
        ["singleton_driver_x", "finally_z"],
        ["singleton_driver_y"],
    ]
    assert str(tmp_path / links[2]) in (tmp_path / "ran").read_text()


@pytest.mark.parametrize(
    ("name", "content", "rule"),
    [
        ("paralel_driver_b", "#!/bin/sh\n", "unknown-prefix"),
        ("anytime_b", "#!/bin/sh\r\n", "bad-interpreter"),
        ("anytime_b", "no mode, no first line", "not-executable"),
        ("anytime_b", Path("/nowhere"), "broken-command"),
    ],
)
def test_a_template_that_breaks_the_audits_rules_is_refused(tmp_path, name, content, rule):
    write_tree(shell_template(tmp_path / "t", parallel_driver_a="touch ran"), {name: content})
    assert rule in assertcat("run", "t", cwd=tmp_path, code=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["t"]


def test_templates_are_chosen_by_name(tmp_path):
    for name in "abc":
        shell_template(tmp_path / "t" / name, singleton_driver_a=f"touch {name}")
    unreached = "from antithesis.assertions import reachable\nreachable('in b', {})\n"
    write_tree(tmp_path, {"t/b/helper_b.py": unreached})
    assert verdicts(run_json(tmp_path, "--template=b", "--timelines=1", code=1))["in b"] == "fail"
    (tmp_path / "b").unlink()
    report = run_json(tmp_path, "--template=a", "--template=c", "--timelines=4")
    assert {path.name for path in tmp_path.iterdir()} == {"t", "out", "a", "c"}
    assert "--template a --template c" in report["runs"][0]["repeat"]


def test_shards_merge_and_an_unchosen_command_is_a_note(tmp_path):
    shell_template(tmp_path / "t", singleton_driver_a="true", singleton_driver_b="true")
    for shard in (1, 2):
        arguments = ["--seed=3", "--only-timeline", shard, "-o", f"shards/{shard}"]
        report = assertcat_json("run", "t", *arguments, cwd=tmp_path)
        assert report["notes"][0].startswith("no timeline chose t/singleton_driver_")
    merged = assertcat_json("report", tmp_path / "shards")
    assert (merged["notes"], len(merged["runs"])) == ([], 2)
    assert verdicts(merged)["All commands were run to completion at least once"] == "pass"


@pytest.mark.parametrize("version", ["0.2.0", "0.4.0"])
def test_the_manifest_is_built_and_no_python_record_is_lost(tmp_path, version):
    driver = f"""#!{sys.executable}
import os, subprocess, sys
from antithesis.assertions import always, reachable
if sys.argv[1:]:
    always(True, "child", {{"padding": "x" * 200_000}})
    os.kill(os.getpid(), 9)
reachable("parent", {{}})
for _ in range(3):
    subprocess.run([sys.executable, __file__, "child"])
"""
    unused = 'from antithesis.assertions import reachable\nreachable("unused", {})\n'
    write_tree(tmp_path, {"t/singleton_driver_a.py": driver, "src/app.py": unused})
    variables = {"PYTHONPATH": python_sdk(version)}
    report = run_json(tmp_path, *ONCE, "--catalog", "src", env=variables, code=1)
    found = by_message(report)
    assert [found[name]["true_hits"] for name in ("parent", "child", "unused")] == [1, 3, 0]
    assert [p["message"] for p in report["properties"] if p["verdict"] == "fail"] == ["unused"]
    assert (report["torn_lines"], found["parent"]["file"]) == (0, "singleton_driver_a.py")


def test_a_command_behind_two_links_is_cataloged(tmp_path):
    source = f"#!{sys.executable}\nfrom antithesis.assertions import reachable\n"
    source += 'def unused():\n    reachable("unused", {})\n'
    links = {"link.py": Path("real.py"), "t/singleton_driver_a.py": Path("../link.py")}
    write_tree(tmp_path, links | {"real.py": source})
    assert verdicts(run_json(tmp_path, *ONCE, code=1))["unused"] == "fail"


def test_a_killed_program_that_truncates_and_never_flushes_loses_nothing(tmp_path):
    source = f"""#include <csignal>
#include <cstdio>
#include <cstdlib>
int main() {{
  FILE* log = fopen(getenv("ANTITHESIS_SDK_LOCAL_OUTPUT"), "w");
  for (int i = 0; i < 2000; ++i) fputs({json.dumps(record("buffered"))}, log);
  raise(SIGKILL);
}}"""
    compiler = ["g++", "-x", "c++", "-", "-o", tmp_path / "program"]
    subprocess.run(compiler, input=source, text=True, check=True)
    script = f"printf %s {shlex.quote(record('script'))} >> $ANTITHESIS_OUTPUT_DIR/sdk.jsonl"
    shell_template(tmp_path / "t", singleton_driver_a=f"./program; ./program; {script}")
    found = by_message(run_json(tmp_path, *ONCE))
    assert (found["buffered"]["true_hits"], found["script"]["true_hits"]) == (4000, 1)


def test_settings_come_from_the_project_file(tmp_path):
    shell_template(tmp_path / "t", singleton_driver_a="true")
    (tmp_path / "assertcat.toml").write_text("[run]\nseed = 9\ntimelines = 3\nduration = 0.5\n")
    (run,) = run_json(tmp_path)["runs"]
    assert (run["seed"], run["timelines"]) == (9, 3)
    assert "--duration 0.5" in run["repeat"]
    assert run_json(tmp_path, "--seed=4")["runs"][0]["seed"] == 4


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--service db", "NAME=COMMAND"),
        ("--service ../db=true", "NAME=COMMAND"),
        ("--service db=true --service db=true", "two services"),
        ("--port db=80", "no --service"),
        ("--service db=true --port db=70000", "65535"),
        ("--faults kill,clock", "kill,pause,network"),
        ("--faults none,kill", "none alone"),
        ("--duration=-1", "--duration"),
        ("--duration nan", "--duration"),
        ("--fault-interval 0", "--fault-interval"),
        ("--timelines 0", "--timelines"),
        ("--ready ports", "--port"),
        ("--ready soon", "setup"),
        ("--catalog gone", "gone"),
        ("--template u", "there are t"),
    ],
)
def test_bad_options_are_refused_before_anything_runs(tmp_path, arguments, cause):
    shell_template(tmp_path / "t", singleton_driver_a="touch ran")
    assert cause in assertcat("run", "t", *arguments.split(), cwd=tmp_path, code=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["t"]


def test_a_run_replaces_only_what_an_earlier_run_made(tmp_path):
    body = 'ln -s "$PWD/precious" "$ASSERTCAT_DATA_DIR/link"'
    shell_template(tmp_path / "t", singleton_driver_a=body)
    write_tree(tmp_path, {"precious/timeline-1/file": "mine"})
    refused = assertcat("run", "t", "-o", "precious", cwd=tmp_path, code=2)
    assert "no run folder" in refused.stderr

    run_json(tmp_path, "--timelines=1")
    run_json(tmp_path, "--timelines=2", "--keep-data")
    write_tree(tmp_path, {"out/notes.txt": "mine"})
    run_json(tmp_path, "--timelines=1")
    assert not (tmp_path / "out/timeline-2").exists()

    write_tree(tmp_path, {"out/timeline-1/notes.txt": "mine"})
    refused = assertcat("run", "t", "-o", "out", cwd=tmp_path, code=2)
    assert "timeline-1/notes.txt" in refused.stderr
    for kept in ("precious/timeline-1/file", "out/notes.txt", "out/timeline-1/notes.txt"):
        assert (tmp_path / kept).read_text() == "mine"
    assertcat("report", tmp_path / "out")


def test_a_run_from_among_its_templates_can_be_repeated(tmp_path):
    shell_template(tmp_path / "a", singleton_driver_a="true")
    for _ in range(2):
        assertcat("run", ".", "--timelines=1", cwd=tmp_path)
