"""What goes wrong around a scan: kills, full disks, rivals, vanishing files, closed streams."""

import os
import resource
import signal
import subprocess
import threading

import pytest
from harness import PROGRAM, assertcat, assertcat_json, write_tree

IMPORT = "from antithesis.assertions import reachable\n"
NO_LEAK_CHECK = {"LSAN_OPTIONS": "detect_leaks=0"}  # it cannot run under a tracer


def catalog(folder, name, count=200):
    calls = "".join(f"reachable('{name} {number}')\n" for number in range(count))
    return write_tree(folder / name, {"a.py": IMPORT + calls})


def manifest_in(folder):
    [subfolder] = [path for path in folder.iterdir() if path.is_dir()]
    return (subfolder / "assertion_catalog.json").read_bytes()


def built(source, folder):
    assertcat("build", source, "-o", folder)
    return manifest_in(folder)


def traced(calls, action, *arguments):
    """Runs the program with strace doing `action` at one of those system calls."""
    tracer = ["strace", "-f", "-o", os.devnull, "-e", f"inject={calls}:{action}"]
    command = [*tracer, PROGRAM, *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | NO_LEAK_CHECK)


@pytest.mark.parametrize("call", ["openat", "write", "close", "mkdir", "rename", "utimensat"])
def test_a_kill_at_any_step_leaves_the_old_manifest_or_the_new(call, tmp_path):
    old, new, out = catalog(tmp_path, "old"), catalog(tmp_path, "new"), tmp_path / "out"
    versions = [built(new, out), built(old, out)]
    for step in range(1, 100):
        built(old, out)
        done = traced(call, f"signal=KILL:when={step}", "build", new, "-o", out, "-j", "1")
        assert manifest_in(out) in versions
        if done.returncode == 0:
            break
    assert step > 1 and manifest_in(out) == versions[0]


def test_a_full_disk_leaves_the_old_manifest_and_no_litter(tmp_path):
    out = tmp_path / "out"
    old = built(catalog(tmp_path, "old"), out)

    def allow_little():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    new = catalog(tmp_path, "new")
    done = assertcat("build", new, "-o", out, code=2, preexec_fn=allow_little)
    assert "assertion_catalog.json: File too large" in done.stderr
    assert manifest_in(out) == old
    assert len(list(out.iterdir())) == 1


def test_builds_at_once_do_no_harm(tmp_path):
    sources = [catalog(tmp_path, name) for name in "abcd"]
    versions = [built(source, tmp_path / "alone") for source in sources]
    for turn in range(5):
        out = tmp_path / f"out{turn}"
        builds = [subprocess.Popen([PROGRAM, "build", "-q", each, "-o", out]) for each in sources]
        assert [build.wait() for build in builds] == [0] * len(sources)
        assert manifest_in(out) in versions


def test_files_that_vanish_or_change_end_cleanly(tmp_path):
    contents = {".py": IMPORT + "reachable('m')\n" * 50}
    contents[".cc"] = '#include "antithesis_sdk.h"\n' + 'void f() { REACHABLE("m"); }\n' * 50
    write_tree(tmp_path, {"steady.py": IMPORT + "reachable('steady')\n"})
    stop = threading.Event()

    def churn():
        while not stop.is_set():
            for ending, text in contents.items():
                for path in (tmp_path / f"{number}{ending}" for number in range(10)):
                    path.write_text(text)
                for path in (tmp_path / f"{number}{ending}" for number in range(10)):
                    os.truncate(path, 100)
                    path.unlink()

    thread = threading.Thread(target=churn)
    thread.start()
    try:
        for _ in range(30):
            messages = {site["message"] for site in assertcat_json("list", tmp_path)["assertions"]}
            assert "steady" in messages and messages <= {"steady", "m"}
    finally:
        stop.set()
        thread.join()


def test_a_very_deep_tree_is_read_as_far_as_paths_go_and_the_rest_is_named(tmp_path):
    folder = os.open(tmp_path, os.O_RDONLY)
    for depth in range(2500):
        if depth == 1500:
            with open(os.open("a.py", os.O_WRONLY | os.O_CREAT, dir_fd=folder), "w") as file:
                file.write(IMPORT + "reachable('deep')\n")
        os.mkdir("d", dir_fd=folder)
        folder, above = os.open("d", os.O_RDONLY, dir_fd=folder), folder
        os.close(above)
    os.close(folder)
    try:
        answer = assertcat_json("list", tmp_path)
    finally:
        subprocess.run(["rm", "-rf", tmp_path / "d"], check=True)
    assert [site["message"] for site in answer["assertions"]] == ["deep"]
    assert [problem["reason"] for problem in answer["unread"]] == ["File name too long"]


@pytest.mark.parametrize("command", ["walk", "list", "audit", "build"])
def test_a_closed_or_full_stdout_is_an_error_and_harms_no_file(command, tmp_path):
    source = catalog(tmp_path, "code")
    expected = built(source, tmp_path / "expected")
    for redirection in (">&-", ">/dev/full"):
        shell = ["sh", "-c", f'"$@" {redirection}', "sh", PROGRAM, command, source]
        done = subprocess.run(shell, capture_output=True, text=True, cwd=tmp_path)
        assert done.returncode == 2 and "cannot write to standard output" in done.stderr
        assert command != "build" or manifest_in(tmp_path / "antithesis-manifest") == expected


def test_a_reader_that_leaves_ends_it_quietly(tmp_path):
    command = [PROGRAM, "list", catalog(tmp_path, "code", 20_000)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", -signal.SIGPIPE)


def test_odd_names_and_messages_stay_text(tmp_path):
    name = os.fsdecode(b"a\x1b[31m\xff\n.py")
    write_tree(tmp_path / "code", {name: IMPORT + "reachable('\\x1b[2J\\u202e\\x9b')\n"})
    for command in ("walk", "list"):
        text = assertcat(command, tmp_path / "code").stdout
        assert "a\\x1b[31m\\xff\\n.py" in text and not set("\x1b\u202e\x9b") & set(text)
    [site] = assertcat_json("list", tmp_path / "code")["assertions"]
    assert (site["file"], site["message"]) == ("a\x1b[31m\ufffd\n.py", "\x1b[2J\u202e\x9b")
    assert b"a\\u001b[31m\xef\xbf\xbd\\n.py" in built(tmp_path / "code", tmp_path / "out")
