"""Verdicts, and reading what real logs hold."""

import gzip
import json
import os
import subprocess
import sys

import pytest
from harness import PROGRAM, ROOT, SANITIZED, assertcat, assertcat_json, python_sdk, write_tree
from log_corpus import write_logs
from report_helpers import READABLE, by_message, record, verdicts

HEADER = '{"antithesis_sdk":{"sdk_version":"0.4.0"}}\n'


def report_of(text, *arguments, code=None):
    return assertcat_json("report", "-", *arguments, input=text, code=code)


@pytest.mark.parametrize(
    ("kind", "never", "true", "false", "both"),
    [
        ("always", "fail", "pass", "fail", "fail"),
        ("always_or_unreachable", "pass", "pass", "fail", "fail"),
        ("sometimes", "fail", "pass", "fail", "pass"),
        ("reachable", "fail", "pass", "pass", "pass"),
        ("unreachable", "pass", "fail", "fail", "fail"),
    ],
)
def test_each_kind_has_its_rule(kind, never, true, false, both):
    hits = [("true", True), ("false", False), ("both", True), ("both", False)]
    log = record("never", kind, hit=False) + "".join(record(m, kind, c) for m, c in hits)
    report = report_of(log, code=1)
    assert verdicts(report) == {"never": never, "true": true, "false": false, "both": both}
    assert {each["kind"] for each in report["properties"]} == {kind}
    order = [each["verdict"] for each in report["properties"]]
    assert order == sorted(order)


def test_a_failure_has_its_place_reason_and_first_example():
    log = record("ok") + record("funds", details={"n": 0})
    log += "".join(record("funds", condition=False, details={"n": n}) for n in (1, 2))
    text = assertcat("report", "-", input=log, code=1).stdout
    assert text.startswith('FAIL  always  "funds"\n       at: bank.py:7 in pay\n')
    assert "false in 2 of 3 logged hits" in text
    assert 'details: {"n": 1}' in text
    assert text.endswith("1 of 2 properties failed (1 log)\n")
    assert by_message(report_of(log))["funds"]["example"]["details"] == {"n": 1}


def test_the_kind_does_not_come_from_the_display_type():
    assert verdicts(report_of(record("m", "sometimes", False, display_type="Reachable"))) == {
        "m": "fail"
    }


def test_each_kind_of_a_shared_message_must_pass():
    log = record("m", "sometimes", hit=False) + record("m", "sometimes")
    assert verdicts(report_of(log + record("m", "always", hit=False), code=0)) == {"m": "pass"}
    (shared,) = report_of(log + record("m", "always", False), code=1)["properties"]
    assert (shared["kind"], shared["true_hits"], shared["false_hits"]) == ("always", 1, 1)


@pytest.mark.parametrize("version", ["0.2.0", "0.4.0"])
def test_a_real_sdk_log_against_its_manifest(tmp_path, version):
    program = """from antithesis.assertions import always, reachable, sometimes
def unused():
    reachable("refund", {})
always(1, "truthy", {"nan": float("nan"), "big": 7**999, "name": "\\udc80"})
always([], "falsy é", {"inf": -float("inf")})
globals()["sometimes"](True, "hidden".upper(), {})
"""
    write_tree(tmp_path, {"src/app.py": program})
    assertcat("build", tmp_path / "src", "-o", tmp_path / "manifest")
    log = tmp_path / "sdk.jsonl"
    variables = {"PYTHONPATH": str(python_sdk(version)), "ANTITHESIS_SDK_LOCAL_OUTPUT": str(log)}
    subprocess.run([sys.executable, tmp_path / "src/app.py"], env=variables, check=True)

    done = assertcat("report", log, "--manifest", tmp_path / "manifest", "--format=json", code=1)
    report = json.loads(done.stdout)
    expected = {"refund": "fail", "truthy": "pass", "falsy é": "fail", "HIDDEN": "pass"}
    assert verdicts(report) == expected
    assert report["torn_lines"] == 0
    assert [p["message"] for p in report["properties"] if not p["declared"]] == ["HIDDEN"]
    assert "1 message was hit but never cataloged" in done.stderr
    assert (by_message(report)["refund"]["file"], by_message(report)["refund"]["line"]) == (
        "app.py",
        3,
    )


def test_conditions_are_judged_as_python_would():
    values = [0, 1, -1, 0.0, -0.0, 1e-9, 10**400, float("nan"), float("-inf"), "", "0", "true"]
    values += [[], [0], {}, {"a": 0}, None, True, False]
    report = report_of("".join(record(repr(value), condition=value) for value in values))
    assert verdicts(report) == {repr(value): "pass" if value else "fail" for value in values}


@pytest.mark.parametrize(
    "details",
    ["NaN", "-Infinity", "-nan", "inf", "1e999", "9" * 5000, '"\\ud800"', '"\t"', "null"]
    + ["[" * 200_000 + "]" * 200_000],
    ids=lambda details: details[:9],
)
def test_odd_details_do_not_hide_a_failure(details):
    log = record("m", condition=False, details="X").replace('"X"', f'{{"v":{details}}}')
    report = report_of(log, code=1)
    assert (verdicts(report), report["torn_lines"]) == ({"m": "fail"}, 0)


def test_missing_details_and_places_are_fine():
    log = record("a", location={}).replace(', "details": {}', "") + record("b", location=None)
    assert verdicts(report_of(log, code=0)) == {"a": "pass", "b": "pass"}


def test_user_events_are_not_assertions():
    nested = json.loads(record("nested", condition=False))
    log = record("real") + json.dumps({"my_event": nested}) + '\n{"n":{"message":"x"}}\n{}\n'
    report = report_of(log, code=0)
    assert (verdicts(report), report["torn_lines"]) == ({"real": "pass"}, 0)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\n" + text.replace("\n", "\n \t\n"),
        lambda text: text.rstrip(),
        lambda text: text.replace("}}\n", ",},}\n").replace("0}", "0,}"),
        lambda text: text.replace("\n", "\n\ufeff"),
        lambda text: text.replace("\n", ""),
    ],
)
def test_a_log_as_people_save_it_gives_the_same_report(save):
    log = HEADER + record("a") + record("b", condition=False)
    assert report_of(save(log), code=1) == report_of(log, code=1)


def test_torn_lines_are_counted_and_the_next_record_is_kept():
    torn = record("lost")[:70]
    log = record("a") + torn + "\n\nhello\n" + torn + record("glued", condition=False)
    done = assertcat(
        "report", "-", "--format=json", input=log + "\0\0" + record("b") + torn, code=1
    )
    report = json.loads(done.stdout)
    assert verdicts(report) == {"a": "pass", "glued": "fail", "b": "pass", READABLE: "fail"}
    assert report["torn_lines"] == 5
    assert "5 torn or unreadable lines, the first at standard input:2" in done.stderr
    assert "1 blank line" in done.stderr


FAILED = json.loads(record("lost", condition=False))


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(FAILED, indent=2),
        repr(FAILED),
        json.dumps(FAILED).replace('"', ""),
        json.dumps(FAILED)[:15],
        json.dumps(FAILED)[30:],
        record("lost", condition=False, must_hit="yes"),
        record("lost", condition=False, assert_type="Always"),
        record("a")[:-2] + ", " + json.dumps(FAILED)[1:],
        '{"antithesis_sdk":' * 20 + json.dumps(FAILED),
        record("lost", condition="false"),
        json.dumps(FAILED["antithesis_assert"]),
        json.dumps({"antithesis_assertion": FAILED["antithesis_assert"]}),
    ],
    ids=range(12),
)
@pytest.mark.parametrize("before", ["", record("a")], ids=["alone", "second"])
def test_an_assertion_that_cannot_be_read_fails_the_report(before, text):
    failure = report_of(before + text, code=1)["properties"][0]
    assert failure["message"] == READABLE
    assert "at standard input:" in failure["reason"]


def test_other_torn_lines_are_only_counted():
    log = record("a") + '{"antithesis_guidance":{"hit"\n{\n "my_event": 1\n}\n{"n":' + record("b")
    assert report_of(log, code=0)["torn_lines"] == 5


def test_a_report_that_judged_nothing_fails():
    assert verdicts(report_of(HEADER, code=1)) == {"At least one property is judged": "fail"}


def test_the_sdks_own_errors_are_passed_on():
    report = report_of(record("a") + '{"antithesis_error":{"message":"no space"}}\n', code=0)
    assert "no space" in report["warnings"][0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no SDK record"),
        (b"\n\n", "no SDK record"),
        (b"starting server\n", "no SDK record"),
        (b'{"my_event":{}}\n', "no SDK record"),
        (record("a").encode("utf-16"), "UTF-16"),
        (record("a").encode("utf-16-be"), "UTF-16"),
        (gzip.compress(record("a").encode(), mtime=0), "compressed"),
    ],
    ids=range(7),
)
def test_a_file_that_is_no_log_is_an_error(tmp_path, content, cause):
    write_tree(tmp_path, {"good.jsonl": record("a"), "odd.jsonl": content})
    for paths in ([tmp_path], [tmp_path / "good.jsonl", tmp_path / "odd.jsonl"]):
        done = assertcat("report", *paths, code=2)
        assert "odd.jsonl" in done.stderr
        assert cause in done.stderr
        assert done.stdout == ""
    assertcat("report", tmp_path, "--exclude", "odd.*")


def test_folders_are_searched_and_each_log_counts_once(tmp_path):
    files = {"a/sdk.jsonl": record("m"), "a/b/sdk.log": record("m"), "notes.txt": "hi", "e": ""}
    write_tree(tmp_path, files | {"loop": tmp_path, "again.jsonl": tmp_path / "a/sdk.jsonl"})
    os.mkfifo(tmp_path / "pipe.jsonl")
    report = assertcat_json("report", tmp_path, tmp_path / "a", tmp_path / "a/sdk.jsonl")
    assert by_message(report)["m"]["true_hits"] == 2


def test_missing_logs_are_errors(tmp_path):
    assert "holds no log" in assertcat("report", tmp_path, code=2).stderr
    assert "No such file" in assertcat("report", tmp_path / "gone", code=2).stderr


def test_lines_up_to_the_limit_are_read_and_longer_ones_never_pass(tmp_path):
    limit = 16 << 20
    padding = limit + 1 - len(record("long", details=""))
    log = tmp_path / "sdk.jsonl"
    log.write_text(HEADER + record("long", details="x" * padding) + record("after"))
    assert verdicts(assertcat_json("report", log)) == {"long": "pass", "after": "pass"}

    log.write_text(HEADER + record("long", details="x" * (padding + 1)) + record("after"))
    failure, after = assertcat_json("report", log, code=1)["properties"]
    assert f"at {log}:2" in failure["reason"]
    assert "16 MiB" in failure["reason"]
    assert after["message"] == "after"

    log.write_text(json.dumps({"event": "x" * 2 * limit}) + "\n" + record("after"))
    assert "16 MiB" in assertcat("report", log).stderr


def test_a_large_corpus_gives_the_same_bytes_on_any_number_of_threads(tmp_path):
    expected = write_logs(tmp_path, 12_000_000, files=3)
    with (tmp_path / "sdk-1.jsonl").open("a") as log:
        log.write('{"antithesis_guidance":{"hit"')
    (output,) = {
        assertcat("report", tmp_path, "--format=json", "-j", jobs, code=1).stdout
        for jobs in (1, 2, 7)
    }
    found = by_message(json.loads(output))
    keys = ["kind", "verdict", "true_hits", "false_hits"]
    assert {message: {key: p[key] for key in keys} for message, p in found.items()} == expected


def test_memory_follows_the_properties_and_not_the_log():
    block = "".join(record(f"m{number}") for number in range(3000)).encode()
    with subprocess.Popen(
        [PROGRAM, "report", "-", "-q"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
    ) as process:
        peaks = []
        for blocks in (20, 200):
            for _ in range(blocks):
                process.stdin.write(block)
            with open(f"/proc/{process.pid}/status") as status:
                peaks += [int(line.split()[1]) for line in status if line.startswith("VmHWM")]
    assert process.returncode == 0
    assert peaks[1] - peaks[0] < (100_000 if SANITIZED else 30_000)


# As the first release wrote it. Never change this; add another when the format grows.
RUN_VERSION_1 = {
    "assertcat-run.json": """{"version": 1, "seed": 18446744073709551615, "state": "finished",
        "command": "assertcat run t --seed 5", "error": "",
        "commands": ["t/finally_check", "t/parallel_driver_put"]}""",
    "manifest/python-a55e27ca7000/assertion_catalog.json": record("unseen", hit=False),
    "timeline-3/sdk.jsonl": record("funds", condition=False),
    "timeline-3/output/sdk.jsonl": record("from a script"),
    "timeline-3/timeline.json": """{"number": 3, "template": "t", "seconds": 2.5, "spans": [
        {"type": "waiting", "name": "", "start": 0, "end": 0.1},
        {"type": "service", "name": "db", "start": 0, "end": 1, "outcome": "stopped"},
        {"type": "kill", "name": "db", "start": 1, "end": 1.5},
        {"type": "pause", "name": "db", "start": 1.6, "end": 1.7},
        {"type": "network", "name": "db", "start": 1.6, "end": 1.7},
        {"type": "quiet", "name": "", "start": 1.7, "end": 2},
        {"type": "command", "name": "parallel_driver_put", "start": 0.1, "end": 0.2,
         "outcome": "exited", "code": 3, "output": "0001-parallel_driver_put.log", "tail": "oops"}],
        "violations": [{"time": 0.15, "name": "parallel_driver_put", "message": "funds"}]}""",
}


def test_a_run_folder_of_version_1_opens(tmp_path):
    report = assertcat_json("report", write_tree(tmp_path, RUN_VERSION_1), code=1)
    exits = "Commands finish with zero exit code: t/parallel_driver_put"
    assert verdicts(report) == {
        "unseen": "fail",
        "funds": "fail",
        exits: "fail",
        "from a script": "pass",
        "Services do not crash: db": "pass",
    }
    assert by_message(report)[exits]["example"]["output"] == "oops"
    assert by_message(report)["funds"]["repeat"] == "assertcat run t --seed 5 --only-timeline 3"
    assert report["notes"] == ["no timeline chose t/finally_check"]
    assert report["runs"][0]["seed"] == 2**64 - 1


def test_a_run_folder_that_the_first_release_wrote_opens():
    report = assertcat_json("report", ROOT / "fixtures/runs/0.1.0", code=1)
    found = by_message(report)
    exits = "Commands finish with zero exit code: t/singleton_driver_pay"
    assert [m for m, each in verdicts(report).items() if each == "fail"] == [
        "funds",
        "refund",
        exits,
    ]
    assert (len(found), found["paid"]["true_hits"], report["warnings"]) == (8, 1, [])
    assert found[exits]["example"]["output"] == "declined"
    assert (found["funds"]["file"], found["funds"]["line"]) == ("finally_check.py", 3)
    page = assertcat("report", ROOT / "fixtures/runs/0.1.0", "--format=html", code=1).stdout
    assert "1 timeline, 2 commands, 4 faults, seed 5" in page


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("assertcat-run.json", '{"version": 2}', "needs a newer assertcat"),
        ("timeline-3/timeline.json", '{"number": 3', "timeline.json"),
    ],
)
def test_a_run_folder_that_cannot_be_understood_is_an_error(tmp_path, name, content, cause):
    write_tree(tmp_path, RUN_VERSION_1 | {name: content})
    assert cause in assertcat("report", tmp_path, code=2).stderr


def test_a_raw_sometimes_that_need_not_be_hit_passes_unhit(tmp_path):
    log = tmp_path / "sdk.jsonl"
    log.write_text(record("optional", "sometimes", hit=False, must_hit=False))
    assert verdicts(assertcat_json("report", log)) == {"optional": "pass"}
    log.write_text(log.read_text() + record("optional", "sometimes", hit=False))
    assert verdicts(assertcat_json("report", log, code=1)) == {"optional": "fail"}


def test_an_empty_manifest_is_warned_of(tmp_path):
    write_tree(tmp_path, {"empty.json": "", "m.json": record("paid", "reachable", hit=False)})
    log = record("paid", "reachable")
    for name, warns in {"empty.json": True, "m.json": False}.items():
        done = assertcat("report", "-", "--manifest", name, input=log, cwd=tmp_path)
        assert (f"warning: {name} declares nothing" in done.stderr) == warns


def test_a_manifests_optional_sometimes_need_not_be_hit(tmp_path):
    lines = [record(message, "sometimes", hit=False, must_hit=False) for message in ("no", "false")]
    manifest = write_tree(tmp_path, {"m.json": "".join(lines)}) / "m.json"
    log = record("false", "sometimes", False, must_hit=False)
    expected = {"no": "pass", "false": "fail"}
    assert verdicts(report_of(log, "--manifest", manifest)) == expected
    assertcat("register", manifest, env={"ANTITHESIS_OUTPUT_DIR": tmp_path})
    assert verdicts(report_of((tmp_path / "sdk.jsonl").read_text() + log)) == expected
