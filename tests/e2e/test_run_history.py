"""A timeline's history, and what a report says of a failure's circumstances."""

import json
import re
import shlex
import sys
from xml.etree import ElementTree

import pytest
from harness import ROOT, assertcat, assertcat_json, write_tree
from report_helpers import READY, by_message, record, run_json, shell_template, spans, verdicts

ONCE = ["--timelines=1", "--duration=100"]
OFTEN = ["--faults=kill", "--fault-interval=0.1", "--fault-length=0.02..0.05"]
FAIL = f"printf %s {shlex.quote(record('funds', condition=False))} > $ANTITHESIS_SDK_LOCAL_OUTPUT"


def history(folder):
    """The source, type and text of each line."""
    lines = (folder / "out/timeline-1/history.log").read_bytes().decode().split("\n")[:-1]
    entries = [re.fullmatch(r" *(\d+\.\d{6}) (\S+) +(\S+) ?(.*)", line).groups() for line in lines]
    times = [float(entry[0]) for entry in entries]
    assert times == sorted(times)
    return [entry[1:] for entry in entries]


def python_driver(folder, source):
    write_tree(folder, {"t/singleton_driver_a": f"#!{sys.executable}\nimport os, time\n{source}"})


def test_everything_is_there_in_order(tmp_path):
    python_driver(
        tmp_path,
        """from antithesis.assertions import always, sometimes
while len(open("../data/db/starts").read()) < 2: time.sleep(0.01)
os.system("$ANTITHESIS_STOP_FAULTS 99")
print("paying")
sometimes(True, "paid", {})
time.sleep(0.5)
os.write(2, b"short by 3\\n")
always(False, "funds", {"short": 3})
time.sleep(0.5)
os.write(1, b"bye")
exit(4)""",
    )
    service = f'--service=db=echo up; echo >> "$ASSERTCAT_DATA_DIR/starts"; {READY}; sleep 999'
    run_json(tmp_path, service, *OFTEN, *ONCE, code=1)
    entries = history(tmp_path)
    assert [entry[1:] for entry in entries if entry[0] == "singleton_driver_a#1"] == [
        ("start", ""),
        ("|", "paying"),
        ("hit", 'sometimes "paid" is true'),
        ("|", "short by 3"),
        ("FAIL", 'always "funds" is false {"short": 3}'),
        ("|", "bye"),
        ("exit", "exited with code 4"),
    ]
    assert [kind for source, kind, _ in entries if source == "db#1"] == "start | setup exit".split()
    types = [kind for _, kind, _ in entries]
    assert types.count("fault") == types.count("heal") == len(spans(tmp_path, type="kill")) > 0
    assert types.index("fault") < entries.index(("db#2", "start", "")) and "quiet" in types


def test_what_is_printed_stays_text(tmp_path):
    lines = [b"\x1b[2J\x00\xff\xc3", b"a\r   0.1 db#1 FAIL", b"  indented\r", b"", b"\xe2\x80\xae"]
    text = b"\n".join(lines) + b"\n" + "€".encode() * 5000 + b"\nend"
    python_driver(tmp_path, f"for at in range(0, 20000, 7): os.write(1, {text!r}[at:at + 7])")
    (tmp_path / "t/singleton_driver_a").rename(tmp_path / "t/singleton_driver_a #\n")
    run_json(tmp_path, *ONCE)
    entries = history(tmp_path)
    assert {source for source, _, _ in entries} == {r"singleton_driver_a\x20\x23\n#1"}
    assert [kind for _, kind, _ in entries] == ["start", *"||||||+++|", "exit"]
    texts = [text for _, _, text in entries[1:-1]]
    assert texts[:5] == [
        r"\x1b[2J\x00\xff\xc3",
        r"a\r   0.1 db#1 FAIL",
        "  indented",
        "",
        r"\u202e",
    ]
    assert "".join(texts[5:]) == "€" * 5000 + "end"
    assert next(tmp_path.glob("out/timeline-1/0001-*")).read_bytes() == text


@pytest.mark.parametrize("flood", ["yes 'a line of a flood'", "tr '\\0' x < /dev/zero"])
def test_a_flood_keeps_its_start_its_end_and_every_event(tmp_path, flood):
    half = f"{flood} | head -c 25000000"
    body = f"echo first; {half}; echo; echo cause; {FAIL}; sleep 1.2; {half}; echo; echo last"
    shell_template(tmp_path / "t", singleton_driver_a=body)
    report = run_json(tmp_path, *ONCE, code=1)
    assert by_message(report)["funds"]["example"]["output"].endswith("\ncause")
    entries = [entry[1:] for entry in history(tmp_path)]
    assert (entries[1], entries[-2]) == (("|", "first"), ("|", "last"))
    events = {kind: text for kind, text in entries if kind not in "|+"}
    assert list(events) == ["start", "...", "FAIL", "exit"]
    assert (tmp_path / "out/timeline-1/history.log").stat().st_size < 20 << 20
    kept = (tmp_path / "out/timeline-1/0001-singleton_driver_a.log").read_text()
    start, end = kept.split(f"\n[{events['...']}]\n")
    left_out = int(re.search(r"(\d+) bytes", events["..."])[1])
    assert len(start) + left_out + len(end) == 50_000_000 + len("first\n\ncause\n\nlast\n")


def test_commands_that_all_flood_meet_the_timelines_cap(tmp_path):
    flood = "tr '\\0' x < /dev/zero | head -c 18000000; echo; echo last; touch done-$$"
    others = "until [ $(ls done-* | wc -l) = 5 ]; do sleep 0.02; done 2> /dev/null"
    checks = {
        f"anytime_{name}": f"[ -e {name} ] && exit; touch {name}; {flood}" for name in "abcde"
    }
    shell_template(tmp_path / "t", **checks, singleton_driver_a=others, finally_a=flood)
    run_json(tmp_path, *ONCE)
    (late,) = tmp_path.glob("out/timeline-1/*finally_a.log")
    assert late.stat().st_size < 30_000 and late.read_text().endswith("x\nlast\n")


def test_a_failure_tells_where_when_and_after_what(tmp_path):
    restarted = 'until [ $(wc -l < "$ASSERTCAT_DATA_DIR/../data/db/n") -gt 1 ]; do sleep 0.01; done'
    drivers = {"singleton_driver_a": f"{restarted}; echo '<short>'; {FAIL}; echo by 3"}
    shell_template(tmp_path / "t", **drivers, singleton_driver_b="true")
    service = f'--service=db=echo >> "$ASSERTCAT_DATA_DIR/n"; {READY}; sleep 999'
    report = run_json(tmp_path, service, *OFTEN, "--timelines=4", "--duration=100", code=1)
    funds = by_message(report)["funds"]
    failure = funds["failure"]
    numbers = [n for n in range(1, 5) if spans(tmp_path, n, name="singleton_driver_a")]
    assert [each["number"] for each in failure["timelines"]] == numbers
    assert (failure["out_of"], failure["source"]) == (4, "singleton_driver_a")
    (command,) = spans(tmp_path, numbers[0], type="command")
    assert command["start"] < failure["faults"][0]["start"] < failure["time"] <= command["end"]
    assert {(each["type"], each["target"]) for each in failure["faults"]} == {("kill", "db")}
    assert funds["example"]["output"] == "<short>\nby 3"
    assert "FAIL" in (tmp_path / failure["history"]).read_text()

    def printed(format):
        return assertcat("report", "out", "--format", format, cwd=tmp_path, code=1).stdout

    junit = ElementTree.fromstring(printed("junit"))
    assert all(float(case.get("time")) >= 0 for case in junit.iter("testcase"))
    assert float(junit.get("time")) > float(junit.find(".//*[@name='funds']").get("time")) > 0
    for text in (printed("text"), junit.find(".//failure").text):
        assert "2 of 4 timelines: {}, {}".format(*numbers) in text
        assert f"s into timeline {numbers[0]}, in singleton_driver_a" in text
        assert "s: db is killed" in text and "<short>" in text


def test_the_record_holds_what_a_replay_needs(tmp_path):
    shell_template(tmp_path / "t", serial_driver_a="sleep 0.05")
    service = f"db={READY}; sleep 999"
    run_json(tmp_path, "--service", service, *OFTEN, "--timelines=1", "--duration=1", "--seed=3")
    run = json.loads((tmp_path / "out/assertcat-run.json").read_text())
    assert run["arguments"] == shlex.split(run["command"])[2:-2] and service in run["arguments"]
    assert run["start_folder"] == str(tmp_path)
    commands = spans(tmp_path, type="command")
    assert [each["number"] for each in commands] == list(range(1, len(commands) + 1))
    assert len({each["stream"] for each in commands}) == len(commands)
    assert spans(tmp_path, type="kill")
    for fault in spans(tmp_path, type="kill"):
        mark = fault["began_at"]
        starts = [each["start"] for each in commands]
        assert max(starts[: mark["started"]]) <= fault["start"]
        assert all(start >= fault["start"] for start in starts[mark["started"] :])
        assert mark["started"] - 1 <= mark["ended"] <= fault["ended_at"]["ended"]


def test_a_released_run_with_faults_and_failures_opens_whole():
    folder = ROOT / "fixtures/runs/0.1.0-faults"
    report = assertcat_json("report", folder, code=1)
    expected = json.loads((folder / "verdicts.json").read_text())
    assert (report["warnings"], list(verdicts(report))) == ([], [e["message"] for e in expected])
    for now, then in zip(report["properties"], expected, strict=True):
        assert {key: now[key] for key in then} == then
    failure = by_message(report)["no payment is lost"]["failure"]
    assert "kill" in {fault["type"] for fault in failure["faults"]} and "history" not in failure
    for format in ("text", "junit", "html"):
        text = assertcat("report", folder, "--format", format, code=1).stdout
        assert all(each["message"] in text for each in expected)
        assert "the books differ by 3" in text and "db is killed" in text
    assert "2 timelines, 23 commands, 12 faults, seed 3" in text


def test_a_record_that_a_script_appends_is_there_once(tmp_path):
    log = "$ANTITHESIS_OUTPUT_DIR/sdk.jsonl"
    hit = f"printf %s {shlex.quote(record('funds'))} >> {log}"
    shell_template(tmp_path / "t", singleton_driver_a=f"{hit}; sleep 0.3; {hit}")
    assert by_message(run_json(tmp_path, *ONCE))["funds"]["true_hits"] == 2
    assert [kind for _, kind, _ in history(tmp_path)].count("hit") == 2
