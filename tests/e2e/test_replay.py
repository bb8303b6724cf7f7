"""`replay` brings a timeline's failure back, judges only that, and shrinks its faults."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess

import pytest
from compose_projects import READY as READY_IN_COMPOSE
from compose_projects import Project, shell
from harness import PROGRAM, ROOT, assertcat, assertcat_json, python_sdk, write_tree
from report_helpers import READY, record, run_json, shell_template, spans

CANNOT_TELL = 125
QUICK = ["--timelines=1", "--seed=1"]
# It leaves a mark for each start, so the check fails after any kill and after no other fault.
COUNTING_SERVICE = f'db=echo >> "$ASSERTCAT_DATA_DIR/../../starts"; {READY}; exec sleep 999'


def hit(message, condition, kind="always"):
    return (
        f"printf %s {shlex.quote(record(message, kind, condition))} > $ANTITHESIS_SDK_LOCAL_OUTPUT"
    )


def check(test, message="funds"):
    return f"if {test}; then {hit(message, True)}; else {hit(message, False)}; fi"


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.fixture
def failed(tmp_path):
    """A checkout whose run, in `out`, fails until there is a file named mended."""
    shell_template(tmp_path / "a/t", singleton_driver_a=check("[ -e mended ]"))
    run_json(tmp_path / "a", *QUICK, code=1)
    return tmp_path / "a"


def run_with_kills(folder, test):
    shell_template(folder / "t", parallel_driver_a="sleep 0.05", finally_a=check(test))
    faults = ["--faults=kill,pause", "--fault-interval=0.1", "--fault-length=0.1..0.15"]
    run_json(folder, *QUICK, "--duration=0.7", "--service", COUNTING_SERVICE, *faults, code=1)
    assert spans(folder, type="kill")
    assert spans(folder, type="pause")


NEVER_KILLED = '[ "$(wc -l < "$ASSERTCAT_DATA_DIR/../starts")" = 1 ]'


def test_commands_random_numbers_and_faults_are_the_same_on_a_slower_machine(tmp_path):
    draw = "from antithesis.random import get_random\nprint(get_random())\n"
    write_tree(tmp_path, {"t/helper_draw.py": draw})
    drivers = {f"parallel_driver_{x}": "python3 t/helper_draw.py; sleep $SLOW" for x in "ab"}
    shell_template(tmp_path / "t", **drivers, finally_a="exit 3")
    options = ["--duration=0.8", "--service", f"db={READY}; sleep 999", "--fault-interval=0.2"]
    sdk = {"PYTHONPATH": python_sdk("0.4.0")}
    run_json(tmp_path, "--timelines=2", *options, env=sdk | {"SLOW": 0.1}, code=1)
    before = contents(tmp_path / "out")

    again = tmp_path / "again"
    arguments = [tmp_path / "out", "--timeline=2", "-o", again / "out"]
    result = assertcat_json("replay", *arguments, env=sdk | {"SLOW": 0.4}, cwd="/", code=1)
    assert contents(tmp_path / "out") == before

    def events(folder):
        return [
            (span["type"], span["name"], span.get("output") and printed(folder, span))
            for span in spans(folder, 2)
            if span["type"] in ("command", "kill", "pause")
        ]

    def printed(folder, span):
        return (folder / "out/timeline-2" / span["output"]).read_text()

    assert events(again) == events(tmp_path)
    assert events(again)[0][2].strip().isdigit()
    recorded = [span for span in spans(tmp_path, 2) if "began_at" in span]
    assert (result["replays"], result["failed"]) == (1, 1)
    assert [(f["type"], f["target"], f["start"], f["end"]) for f in result["faults"]] == [
        (span["type"], span["name"], span["start"], span["end"]) for span in recorded
    ]


def test_a_fault_waits_for_a_command_that_is_slow_to_load(tmp_path):
    starts = '$(wc -l < "$ASSERTCAT_DATA_DIR/../starts")'
    shell_template(
        tmp_path / "t",
        singleton_driver_a=f"sleep $LOAD; {hit('loaded', True)}; sleep 1",
        finally_a=check(f"[ {starts} = 1 ]"),
    )
    options = [*QUICK, "--service", COUNTING_SERVICE, "--faults=kill", "--fault-interval=0.2"]
    run_json(tmp_path, *options, "--fault-length=0.1", env={"LOAD": 0}, code=1)
    # Whatever this machine's pace, the record then has the hit just before the first kill.
    [driver] = spans(tmp_path, name="singleton_driver_a")
    time = (driver["start"] + spans(tmp_path, type="kill")[0]["start"]) / 2
    history = tmp_path / "out/timeline-1/history.log"
    history.write_text(
        re.sub(r'\S+(?= .* hit always "loaded")', f"{time:.6f}", history.read_text(), count=1)
    )

    assertcat("replay", "out", "-o", "again", env={"LOAD": 0.7}, cwd=tmp_path, code=1)
    history = (tmp_path / "again/timeline-1/history.log").read_text()
    assert history.index('"loaded"') < history.index("db is killed")


def test_it_says_what_it_runs_and_writes_a_new_folder_each_time(failed):
    (failed / "out").rename(failed / "assertcat-run")
    before = contents(failed / "assertcat-run")
    done = assertcat("replay", cwd=failed, code=1)
    assert f"in {failed}, as recorded by: assertcat run t " in done.stderr
    assert done.stdout.endswith("The failure of timeline 1 came back in 1 of 1 replay.\n")
    assertcat("replay", ".", cwd=failed / "assertcat-run", code=1)
    assert (failed / "assertcat-replay/report.html").exists()
    assert (failed / "assertcat-replay-2/report.html").exists()
    for inside in ("assertcat-run", "t/../assertcat-run/more"):
        assert "never writes into" in assertcat("replay", "-o", inside, cwd=failed, code=2).stderr
    assert contents(failed / "assertcat-run") == before


def test_times_counts_the_failures(failed):
    shell_template(failed / "t", singleton_driver_a=check("mkdir one || mkdir two"))
    result = assertcat_json("replay", "out", "--times=5", "-j2", cwd=failed, code=1)
    assert (result["replays"], result["failed"]) == (5, 3)


@pytest.mark.parametrize(
    ("commands", "code", "text"),
    [
        ({"singleton_driver_a": f"{hit('funds', True)}; {hit('x', False)}; exit 3"}, 0, '"x" fail'),
        ({"singleton_driver_a": "exit 3"}, CANNOT_TELL, '"funds" was not reached'),
        ({"singleton_driver_b": hit("funds", True)}, CANNOT_TELL, "no longer has singleton_dr"),
        ({}, CANNOT_TELL, "error: "),
    ],
)
def test_only_the_recorded_failure_is_judged(failed, commands, code, text):
    shutil.rmtree(failed / "t")
    shell_template(failed / "t", **commands)
    assert text in assertcat("replay", "out", cwd=failed, code=code).stderr


def test_a_check_that_passes_as_the_workload_is_broken_is_not_mended(tmp_path):
    shell_template(
        tmp_path / "t",
        singleton_driver_a="[ ! -e broken ] && { [ -e mended ] || touch lost; }",
        finally_a=check("! rm lost"),
    )
    run_json(tmp_path, *QUICK, code=1)
    (tmp_path / "broken").touch()
    done = assertcat("replay", "out", cwd=tmp_path, code=CANNOT_TELL)
    assert "singleton_driver_a, which led up to the failure, now fails" in done.stderr
    (tmp_path / "broken").rename(tmp_path / "mended")
    assertcat("replay", "out", cwd=tmp_path, code=0)


def test_a_replay_without_the_faults_is_not_mended(tmp_path):
    run_with_kills(tmp_path, NEVER_KILLED)
    shell_template(tmp_path / "t", first_a='"$ANTITHESIS_STOP_FAULTS" 99')
    done = assertcat("replay", "out", "--timing=clock", cwd=tmp_path, code=CANNOT_TELL)
    assert "it lacks a fault or a command" in done.stderr


def test_output_replaces_a_replay_but_never_a_run(failed):
    before = contents(failed / "out")
    for _ in range(2):
        assertcat("replay", "out", "-o", "again", cwd=failed, code=1)
    for taken in ("out", "t"):
        assert (
            "is no replay" in assertcat("replay", "again", "-o", taken, cwd=failed, code=2).stderr
        )
    assert contents(failed / "out") == before


def test_one_of_several_failures_can_be_chosen(tmp_path):
    shell_template(tmp_path / "t", singleton_driver_a=f"{check('[ -e mended ]')}; exit 3")
    run_json(tmp_path, *QUICK, code=1)
    (tmp_path / "mended").touch()
    assertcat("replay", "out", cwd=tmp_path, code=1)
    assertcat("replay", "out", "--property=funds", cwd=tmp_path, code=0)
    done = assertcat("replay", "out", "--property=fun", cwd=tmp_path, code=2)
    assert 'no timeline in out failed "fun"' in done.stderr


def test_git_bisect_finds_the_commit_past_those_that_cannot_tell(tmp_path):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        done = subprocess.run(["git", *identity, *arguments], cwd=tmp_path, capture_output=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.decode()

    up, good, bad = f"{READY}; sleep 999", hit("funds", True), hit("funds", False)
    git("init")
    for name, service, driver in [
        ("first", up, good),
        ("unreached", up, "true"),
        ("other failure", up, f"{good}; exit 3"),
        ("no service", "exit 1", good),
        ("no service still", "exit 2", good),
        ("sound", up, good),
        ("culprit", up, bad),
        ("last", up, f"{bad}; true"),
    ]:
        write_tree(tmp_path, {"db": f"#!/bin/sh\n{service}\n"})
        shell_template(tmp_path / "t", singleton_driver_a=driver)
        git("add", "db", "t")
        git("commit", "-m", name)
    run_json(tmp_path, *QUICK, "--service=db=./db", "--faults=none", code=1)
    git("bisect", "start", "HEAD", "HEAD~7")
    git("bisect", "run", PROGRAM, "replay", "out")
    assert git("log", "-1", "--format=%s", "refs/bisect/bad") == "culprit\n"
    assert "# skip: " in git("bisect", "log")

    # A mistake that is no commit's must not mark each of them as bad.
    git("bisect", "reset")
    git("worktree", "add", "--detach", "linked")
    for place in (".", "linked"):
        assertcat("replay", "missing", cwd=tmp_path / place, code=2)
        git("-C", place, "bisect", "start", "HEAD", "HEAD~7")
        for mistake in ("missing", "--no-such-option"):
            assertcat("replay", mistake, cwd=tmp_path / place / "t", code=255)
        git("-C", place, "bisect", "reset")


def test_a_service_that_cannot_start_is_not_its_crash_coming_back(tmp_path):
    shell_template(
        tmp_path / "t", singleton_driver_a="touch go; until [ -e gone ]; do :; done; sleep 1"
    )
    crash = f"{READY}; until [ -e go ]; do sleep 0.01; done; touch gone; exit 1"
    run_json(tmp_path, *QUICK, f"--service=db=[ -e broken ] && exit 1; {crash}", code=1)
    (tmp_path / "broken").touch()
    done = assertcat("replay", "out", cwd=tmp_path, code=CANNOT_TELL)
    assert "before setup was complete" in done.stderr


def test_a_run_from_elsewhere_is_replayed_in_this_checkout(failed):
    other = shutil.copytree(failed, failed.parent / "b")
    (other / "mended").touch()
    assertcat("replay", "out", cwd=other, code=0)
    assertcat("replay", failed / "out", cwd=other, code=1)
    assertcat("replay", failed / "out", "-C", other, cwd=other, code=0)

    assertcat("run", failed / "t", *QUICK, "-o", other / "absolute", cwd=failed, code=1)
    shutil.rmtree(failed)
    assert "which is not here" in assertcat("replay", "absolute", cwd=other, code=0).stderr


def test_variables_are_recorded_by_name_alone(tmp_path):
    shell_template(tmp_path / "t", singleton_driver_a="exit 1")
    service = f'--service=db=: "$TOKEN"; {READY}; sleep 999'
    run_json(tmp_path, *QUICK, service, env={"TOKEN": "hunter2", "OTHER": "hunter2"}, code=1)
    assert not any(b"hunter2" in (data or b"") for data in contents(tmp_path / "out").values())
    done = assertcat("replay", "out", cwd=tmp_path, code=1)
    assert "TOKEN was set for the run and is not set now" in done.stderr
    assert "OTHER" not in done.stderr
    assert "TOKEN</bdi></code> set." in (tmp_path / "out/report.html").read_text()


@pytest.mark.parametrize(
    ("damage", "text"),
    [
        (shutil.rmtree, "there is no run folder out"),
        (lambda out: (out / "assertcat-run.json").unlink(), "out is no run folder"),
        (lambda out: (out / "assertcat-run.json").write_text("{"), "assertcat-run.json"),
        (lambda out: edit_json(out / "assertcat-run.json", version=2), "needs a newer assertcat"),
        (lambda out: shutil.rmtree(out / "timeline-1"), "holds no timeline"),
        (lambda out: (out / "timeline-1/timeline.json").write_text("[]"), "timeline.json"),
        (lambda out: edit_json(out / "timeline-1/timeline.json", seconds=0), "holds no record"),
        (lambda out: edit_json(out / "timeline-1/timeline.json", faults_began=-1), "is damaged"),
        (lambda out: (out / "timeline-1/sdk.jsonl").write_text(""), 'lack the failure of "funds"'),
    ],
)
def test_a_damaged_folder_gets_a_clear_message(failed, damage, text):
    damage(failed / "out")
    assert text in assertcat("replay", "out", cwd=failed, code=2).stderr
    assert not (failed / "assertcat-replay").exists()


def test_without_a_failure_a_timeline_must_be_named(tmp_path):
    shell_template(tmp_path / "t", singleton_driver_a="[ ! -e broken ]")
    run_json(tmp_path, "--timelines=2")
    for options, text in [
        ([], "no timeline in out failed"),
        (["--timeline=3"], "has no timeline 3"),
        (["--timeline=2", "--shrink"], "nothing to shrink"),
        (["--times=0"], "--times takes"),
    ]:
        assert text in assertcat("replay", "out", *options, cwd=tmp_path, code=2).stderr
    assertcat("replay", "out", "--timeline=2", cwd=tmp_path)
    (tmp_path / "broken").touch()
    assertcat("replay", "out", "--timeline=2", cwd=tmp_path, code=1)
    (tmp_path / "out/timeline-1/timeline.json").unlink()
    assert "timeline-1 is damaged" in assertcat("replay", "out", cwd=tmp_path, code=2).stderr
    shutil.rmtree(tmp_path / "out/timeline-1")
    assert "no timeline in out failed" in assertcat("replay", "out", cwd=tmp_path, code=2).stderr


def test_a_folder_of_the_first_release_gets_the_line_that_repeats_it(tmp_path):
    folder = ROOT / "fixtures/runs/0.1.0-faults"
    done = assertcat("replay", folder, "--timeline=2", cwd=tmp_path, code=2)
    assert "again: assertcat run bank --service " in done.stderr
    assert done.stderr.endswith(" --only-timeline 2\n")


def test_shrinking_leaves_one_short_kill_in_a_folder_that_can_be_replayed(tmp_path):
    run_with_kills(tmp_path, NEVER_KILLED)
    result = assertcat_json("replay", "out", "--shrink", "-j3", "-o", "small", cwd=tmp_path, code=1)
    [fault] = result["faults"]
    assert (fault["type"], fault["target"]) == ("kill", "db")
    assert re.search(
        r"needs 1 of the \d faults: db is killed at \S+ s, for \S+ s", result["summary"]
    )
    assert result["shrink"]["minimal"]
    assert [path.name for path in tmp_path.glob("small/timeline-*")] == ["timeline-1"]
    assert "db is killed" in (tmp_path / "small/report.html").read_text()
    again = assertcat_json("replay", "small", "--times=2", cwd=tmp_path, code=1)
    assert (again["failed"], again["faults"]) == (2, [fault])


def test_shrinking_says_if_no_fault_is_needed_or_the_failure_is_gone(tmp_path):
    run_with_kills(tmp_path, "[ -e mended ]")
    done = assertcat("replay", "out", "--shrink", "-j4", cwd=tmp_path, code=1)
    assert done.stdout.endswith("No fault is needed.\n")
    (tmp_path / "mended").touch()
    done = assertcat("replay", "out", "--shrink", "-j6", cwd=tmp_path, code=0)
    assert "did not come back in 12 replays, so there is nothing to shrink" in done.stdout


def test_a_search_that_is_stopped_gives_its_best_so_far(tmp_path):
    # The third try of a search never ends.
    hang = "mkdir 0 || mkdir 1 || mkdir 2 || { echo > stuck; sleep 999; }"
    run_with_kills(tmp_path, f"{hang}; {NEVER_KILLED}")
    os.mkfifo(tmp_path / "stuck")
    arguments = [PROGRAM, "replay", "out", "--shrink", "--format=json", "-o", "best"]
    with subprocess.Popen(arguments, cwd=tmp_path, stdout=subprocess.PIPE) as search:
        (tmp_path / "stuck").read_text()
        search.send_signal(signal.SIGINT)
        result = json.load(search.stdout)
    assert (search.returncode, result["failed"], result["shrink"]["finished"]) == (130, 1, False)
    assert "needs at most" in result["summary"]
    assertcat("report", "best", cwd=tmp_path, code=1)

    done = assertcat("replay", "out", "--shrink", "--time-limit=0.5", cwd=tmp_path, code=None)
    assert (done.returncode, "reached its --time-limit" in done.stderr) == (CANNOT_TELL, True)


def test_containers_are_replayed_on_a_rebuilt_image_and_no_secret_is_kept(engine, tmp_path):
    project = Project(engine, tmp_path)

    def build(driver):
        engine.docker("tag", project.commands(singleton_driver_a=driver), "replayed")

    build("sleep 1; exit 3")
    client = shell(READY_IN_COMPOSE, "replayed", environment={"KEY": "${TOKEN}"})
    project.write({"client": client, "db": shell("")})
    secret = {"TOKEN": "hunter2"}
    project.run("--timelines=1", "--faults=network", "--fault-interval=0.3", env=secret, code=1)
    assert not any(b"hunter2" in (data or b"") for data in contents(project.out).values())

    before = engine.contents()
    options = {"env": engine.environment() | secret, "cwd": tmp_path}
    done = assertcat("replay", "out", "-o", "again/out", code=1, **options)
    assert "has changed" not in done.stderr
    cuts = [[s["links"] for s in spans(f, type="network")] for f in (tmp_path, tmp_path / "again")]
    assert cuts[0] == cuts[1] != []
    assert engine.contents() == before
    build("true")
    assert "the image replayed has changed" in assertcat("replay", "out", **options).stderr
