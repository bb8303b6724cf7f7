"""`register` declares a manifest in the platform's log, and never stands in a command's way."""

import json
import os
import resource
import subprocess
import sys

import pytest
from harness import PROGRAM, assertcat, python_sdk, write_tree

SOURCE = """\
from antithesis.assertions import always_less_than, sometimes, sometimes_all, unreachable

class Till:
    def pay(self, due):
        sometimes(due, 'a "quoted"\\nmessage é', {})
        always_less_than(due, 100, "little is due", {})
        sometimes_all({"due": due}, "all at once", {})
        unreachable("never", {})
"""
SAY_STARTED = ["--", "echo", "started"]


def build(folder, source):
    write_tree(folder, {"src/till.py": source})
    assertcat("build", folder / "src", "-o", folder / "manifest")
    return folder / "manifest"


@pytest.fixture
def manifest(tmp_path):
    return build(tmp_path, SOURCE)


@pytest.fixture
def long_manifest(tmp_path):
    calls = "".join(f"reachable('place {number}', {{}})\n" for number in range(2000))
    return build(tmp_path, "from antithesis.assertions import reachable\n" + calls)


def register(folder, *arguments, **options):
    return assertcat("register", *arguments, env={"ANTITHESIS_OUTPUT_DIR": folder}, **options)


def records(log):
    return [json.loads(line) for line in log.read_text().splitlines()]


def test_declares_what_the_real_sdk_declares(tmp_path, manifest):
    environment = {
        "PYTHONPATH": python_sdk("0.4.0"),
        "ANTITHESIS_ASSERTION_CATALOG": manifest,
        "ANTITHESIS_SDK_LOCAL_OUTPUT": tmp_path / "real.jsonl",
    }
    subprocess.run(
        [sys.executable, "-c", "import antithesis.assertions"], env=environment, check=True
    )
    real = [record for record in records(tmp_path / "real.jsonl") if "antithesis_sdk" not in record]
    for record in real:
        record.get("antithesis_assert", {})["details"] = {}  # only this version leaves it out
    register(tmp_path / "new" / "folder", manifest)
    assert records(tmp_path / "new/folder/sdk.jsonl") == real
    assert len(real) == 6


def test_becomes_the_command_after_declaring(tmp_path, manifest):
    script = 'echo $PPID; wc -l < "$ANTITHESIS_OUTPUT_DIR/sdk.jsonl"; cat; exit 7'
    done = register(tmp_path, manifest, "--", "sh", "-c", script, input="stdin", code=7)
    assert done.stdout.split() == [str(os.getpid()), "6", "stdin"]
    assert done.stderr == ""


def test_passes_the_arguments_on_as_they_are(tmp_path, manifest):
    words = [
        "--help",
        "-q",
        "--",
        "",
        "a b",
        "--format=x",
        "list",
        "++",
        "{}",
        "%%",
        "[a,b]",
        "[ -f x ]",
    ]
    done = register(tmp_path, manifest, "--", "printf", "%s\\n", *words)
    assert done.stdout.splitlines() == words


def test_the_command_inherits_no_ignored_signal_or_open_file(tmp_path, manifest):
    command = ["sh", "-c", "grep -E 'SigIgn|SigBlk' /proc/self/status; ls /proc/self/fd"]
    direct = subprocess.check_output(command, text=True)
    assert register(tmp_path, manifest, "--", *command).stdout == direct


@pytest.mark.parametrize("env", [{}, {"ANTITHESIS_OUTPUT_DIR": ""}])
def test_in_production_it_only_execs(tmp_path, env):
    done = assertcat("register", "no-manifest", *SAY_STARTED, env=env, cwd=tmp_path)
    assert (done.stdout, done.stderr) == ("started\n", "")
    assert list(tmp_path.iterdir()) == []


def test_appends_on_a_line_of_its_own(tmp_path, manifest):
    (tmp_path / "sdk.jsonl").write_text('{"earlier": 1}\n{"torn')
    register(tmp_path, manifest)
    lines = (tmp_path / "sdk.jsonl").read_text().splitlines()
    assert lines[:2] == ['{"earlier": 1}', '{"torn']
    assert len([json.loads(line) for line in lines[2:]]) == 6


def test_many_at_once_tear_no_line(tmp_path, long_manifest):
    command = [PROGRAM, "register", long_manifest]
    running = [subprocess.Popen(command, env={"ANTITHESIS_OUTPUT_DIR": tmp_path}) for _ in range(8)]
    assert [process.wait() for process in running] == [0] * 8
    assert len(records(tmp_path / "sdk.jsonl")) == 8 * 2000


def test_a_log_that_cannot_grow_keeps_whole_lines(tmp_path, long_manifest):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    done = register(tmp_path, long_manifest, *SAY_STARTED, preexec_fn=limit)
    assert done.stdout == "started\n" and "File too large" in done.stderr
    assert 0 < len(records(tmp_path / "sdk.jsonl")) < 2000


FAULTS = {
    "no manifest": (lambda folder: folder.joinpath("m").unlink(), "No such file"),
    "broken manifest": (lambda folder: folder.joinpath("m").write_text("{"), "m:1"),
    "output is a file": (lambda folder: folder.joinpath("out").touch(), "Not a directory"),
    "log is a folder": (lambda folder: os.makedirs(folder / "out/sdk.jsonl"), "Is a directory"),
    "log is an unread pipe": (
        lambda folder: (os.mkdir(folder / "out"), os.mkfifo(folder / "out/sdk.jsonl")),
        "sdk.jsonl",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_never_keeps_the_command_from_starting(tmp_path, manifest, fault):
    (tmp_path / "m").write_bytes(next(manifest.glob("*/assertion_catalog.json")).read_bytes())
    make, cause = FAULTS[fault]
    make(tmp_path)
    done = register(tmp_path / "out", "-q", tmp_path / "m", *SAY_STARTED)
    assert done.stdout == "started\n" and cause in done.stderr
    assert cause in register(tmp_path / "out", tmp_path / "m", code=2).stderr


def test_a_manifest_that_never_ends_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "m")
    done = register(tmp_path, tmp_path / "m", *SAY_STARTED)
    assert done.stdout == "started\n" and "pipe" in done.stderr


def test_a_missing_command_is_named(tmp_path, manifest):
    done = register(tmp_path, manifest, "--", "no-such-program", code=2)
    assert "cannot run no-such-program: No such file" in done.stderr
