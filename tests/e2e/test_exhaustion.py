"""A read that fails, or a machine that runs out of something, never gives a partial result."""

import errno
import os
import re
import resource
import shutil
import subprocess
from pathlib import Path

import pytest
from compiled import dotnet_sdk, jar, javac, mcs
from harness import PROGRAM, SANITIZED, assertcat, write_tree

pytestmark = pytest.mark.skipif(SANITIZED, reason="sanitizers have limits and reads of their own")

IMPORT = "from antithesis.assertions import reachable\n"
WRAPPER = IMPORT + "def mark(text):\n    reachable(text, {})\n"
SOURCES = {
    "opt/antithesis/catalog/app": Path("/app"),
    "app/checks.py": WRAPPER,
    "app/names.py": 'NAME = "a constant"\n',
    "app/main.py": "from checks import mark\nfrom names import NAME\nmark(NAME)\n",
    "app/script": "#!/usr/bin/python3\n" + IMPORT + 'reachable("a script", {})\n',
    "app/marks.h": '#include <antithesis_sdk.h>\n#define MARK(text) REACHABLE("c++ " text)\n',
    "app/main.cpp": '#include "marks.h"\n#include <more.h>\nvoid f() { MARK("a"); MORE(); }\n',
    "usr/include/more.h": '#include <antithesis_sdk.h>\n#define MORE() REACHABLE("more")\n',
    "app/go.mod": "module app\n",
    "app/main.go": 'package main\nimport "app/mark"\nfunc main() { mark.Saw("go") }\n',
    "app/mark/mark.go": 'package mark\nimport "github.com/antithesishq/antithesis-sdk-go/assert"\n'
    + "func Saw(text string) { assert.Reachable(text, nil) }\n",
    "app/log.sh": """echo '{"antithesis_assert": {}}' >>"$LOG"\n""",
    "srv/lost.py": IMPORT + 'reachable("outside", {})\n',
    "bin/sh": "#!",
    "opt/antithesis/test/v1/t/anytime_a": "#!/bin/sh\n"
    + '[ "$ANTITHESIS_STOP_FAULTS" ] && "$ANTITHESIS_STOP_FAULTS" 1\n',
}
JAVA = 'class A { void f() { com.antithesis.sdk.Assert.reachable("java", null); } }'
CSHARP = 'class A { void F() { Antithesis.SDK.Assert.Reachable(".net"); } }'
READS = ["openat", "read", "getdents64", "newfstatat", "readlinkat"]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    work = write_tree(tmp_path_factory.mktemp("work"), {"A.java": JAVA, "A.cs": CSHARP})
    assembly = mcs(work / "a.dll", [work / "A.cs"], f"-r:{dotnet_sdk(work)}")
    compiled = {"app/a.jar": jar(javac(work / "out", [work / "A.java"]))}
    return write_tree(work / "root", SOURCES | compiled | {"app/a.dll": assembly.read_bytes()})


def manifest_in(folder):
    return [path.read_bytes() for path in folder.glob("*/assertion_catalog.json")]


def outcome(prefix, arguments, out, **options):
    """What the program printed, and the manifest that it left."""
    shutil.rmtree(out, ignore_errors=True)
    more = ["-o", out] if arguments[0] == "build" else []
    command = [*prefix, PROGRAM, *arguments, *more]
    return subprocess.run(command, capture_output=True, text=True, **options), manifest_in(out)


def results_of(done):
    """A finding is the same finding without its excerpt."""
    return [line for line in done.stdout.splitlines() if not re.match(r" *\d* \|", line)]


@pytest.mark.parametrize("error", [errno.EIO, errno.EACCES], ids=errno.errorcode.get)
@pytest.mark.parametrize("command", ["list", "build", "audit"])
def test_each_read_may_fail(root, tmp_path, command, error):
    arguments, out, trace = [command, "--root", root, "-j", "1"], tmp_path / "out", tmp_path / "log"
    whole, manifest = outcome(["strace", "-f", "-o", trace], arguments, out)
    assert whole.returncode == 0, whole.stdout + whole.stderr
    if command == "list":
        assert whole.stdout.endswith("7 assertions in 6 files, 0 unresolved, 1 file not read\n")

    calls = re.findall(r"^\d+ +(\w+)\(", trace.read_text(), re.MULTILINE)
    for call in READS:
        assert call in calls
        for number in range(1, calls.count(call) + 1):
            fault = f"inject={call}:error={errno.errorcode[error]}:when={number}"
            tracer = ["strace", "-f", "--seccomp-bpf", "-o", trace, "-e", call, "-e", fault]
            done, written = outcome(tracer, arguments, out)
            if (done.returncode, results_of(done), written) == (0, results_of(whole), manifest):
                continue
            told = done.stdout + done.stderr
            failed = [line for line in trace.read_text().splitlines() if "INJECTED" in line]
            assert done.returncode in (0, 1, 2) and os.strerror(error) in told, (failed, told)
            assert command != "build" or (done.returncode and written in ([], manifest)), (
                failed,
                told,
            )


def limited(limit, value):
    return {"preexec_fn": lambda: resource.setrlimit(limit, (value, value))}


def test_too_few_file_descriptors(tmp_path):
    callers = {f"m{n}.py": f"from checks import mark\nmark('m{n}')\n" for n in range(2000)}
    source = write_tree(tmp_path / "src", callers | {"checks.py": WRAPPER})
    arguments, out = ["build", source, "-j", "8"], tmp_path / "out"
    _, manifest = outcome([], arguments, out)
    assert manifest[0].count(b"\n") == 2000
    for files in [4, *[5, 9] * 6]:
        done, written = outcome([], arguments, out, **limited(resource.RLIMIT_NOFILE, files))
        if files == 4 or done.returncode != 0:
            assert (done.returncode, written) == (2, []) and "Too many open files" in done.stderr
        else:
            assert written == manifest


def test_a_thread_that_cannot_start(root, tmp_path):
    tracer = ["strace", "-f", "-o", os.devnull, "-e", "inject=clone,clone3:error=EAGAIN"]
    done, written = outcome(tracer, ["build", "--root", root, "-j", "4"], tmp_path / "out")
    assert (done.returncode, written) == (2, [])
    assert done.stderr.startswith("error: cannot start a thread")


@pytest.mark.parametrize("language", ["python", "cpp"])
def test_too_little_memory(tmp_path, language):
    """The sources make tree-sitter and Clang allocate the most."""
    numbers = ", ".join(map(str, range(40_000)))
    constant = 'constexpr char kText[] = "m";\nvoid f() { REACHABLE(kText); }\n'
    files = {
        "python": {"a.py": IMPORT + f"reachable('m', [{numbers}])\n"},
        "cpp": {"a.cpp": f"#include <antithesis_sdk.h>\nint many[] = {{{numbers}}};\n{constant}"},
    }
    source = write_tree(tmp_path / "src", files[language])
    arguments, out = ["build", source, "-j", "1", "--no-shortcuts"], tmp_path / "out"
    _, manifest = outcome([], arguments, out)
    refusals = set()
    for megabytes in range(4, 1000, 4):
        done, written = outcome(
            [], arguments, out, **limited(resource.RLIMIT_DATA, megabytes << 20)
        )
        if done.returncode == 0:
            break
        assert (done.returncode, written) == (2, []), (megabytes, done.stderr)
        refusals.add(re.match("error: (out of memory|cannot start a thread|)", done.stderr)[1])
    assert written == manifest != []
    assert "out of memory" in refusals and "" not in refusals


def test_a_file_size_limit(tmp_path):
    calls = "".join(f"reachable('m{number}')\n" for number in range(200))
    source, out = write_tree(tmp_path / "src", {"a.py": IMPORT + calls}), tmp_path / "out"
    done = assertcat("build", source, "-o", out, code=2, **limited(resource.RLIMIT_FSIZE, 4096))
    assert "assertion_catalog.json: File too large" in done.stderr
    assert list(out.iterdir()) == []
