"""What audit says of imports and syntax is what real interpreters and the real SDKs do."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import assertcat_json, python_sdk, write_tree
from saved_images import Image, oci, tar

COMMAND = "opt/antithesis/test/v1/t/parallel_driver_a.py"
IMPORT = "from antithesis.assertions import reachable\n"
VERSION = "{}.{}".format(*sys.version_info)
SYNTAX = {
    "x = 1\nif (y := x): pass": 8,
    "def f(a, /, b): pass": 8,
    "x = 1\nf'{x=}'": 8,
    "with (open(__file__) as a, open(__file__) as b): pass": 9,
    "match 1:\n    case _: pass": 10,
    "def f(a: int | None = None): pass": 10,
    "class A:\n    def f(self) -> str | None: pass": 10,
    "try: pass\nexcept* OSError: pass": 11,
    "type A = int": 12,
    "def f[T](a: T): pass": 12,
    "class A[T]: pass": 12,
    "d = {'a': 1}\nf'{d['a']}'": 12,
    "f'{\"\\n\".join([])}'": 12,
    "f'{1 +\n2}'": 12,
    "x = 1\nf'{x:{'>'}5}'": 12,
    "def f[T = int](a: T): pass": 13,
    "t'a'": 14,
    "try: pass\nexcept OSError, KeyError: pass": 14,
    # Near misses:
    "x = 1\nf'{x:=5} {x == 1} {x!r:\\x3e5}\\n'": 6,
    "d = {'a': 1}\nf'''{d['a']}\n{1 +\n2}''' f\"{d['a']}\"": 6,
    "match = type = [1]\nmatch[0]: int = 1\ntype [0] = 2\ntype in [match]": 6,
    "def f(a=1 / 2, b=(1, 4 / 2), c=1 | 2): pass": 6,
    "with (open(__file__)) as a, open(__file__) as b: pass": 6,
    "try: pass\nexcept (OSError, KeyError) as e: pass": 6,
    "'a := 1' # b := 2\n[1][::1]": 6,
    "def f():\n    def g(a: int | None): pass": 6,
    "from __future__ import annotations\ndef f(a: int | None): pass": 7,
}
INTERPRETERS = [Path(sys.executable), *sorted(Path.home().glob(".pyenv/versions/3.*/bin/python"))]


def findings(*arguments, rule):
    return assertcat_json("audit", *arguments, "--select", rule, code=None)["findings"]


@pytest.mark.parametrize("minor", range(7, 15))
def test_syntax_is_reported_below_the_version_that_brought_it(minor, tmp_path):
    python = f"/usr/bin/python3.{minor}"
    files = {f"{COMMAND}{n}": f"#!{python}\n{code}\n" for n, code in enumerate(SYNTAX)}
    write_tree(tmp_path, files | {python: ""})
    (tmp_path / python[1:]).chmod(0o755)
    found = findings("--root", tmp_path, rule="python-too-old")
    needs = {f["file"]: int(re.search(r"needs Python 3\.(\d+)", f["message"])[1]) for f in found}
    assert needs == {f"/{COMMAND}{n}": v for n, v in enumerate(SYNTAX.values()) if v > minor}


@pytest.mark.parametrize("python", INTERPRETERS, ids=lambda path: path.parts[-3])
def test_real_interpreters_agree_with_those_versions(python):
    judge = """
import json, sys
def runs(code):
    try: exec(code, {"__file__": sys.executable})
    except (SyntaxError, TypeError): return False
    return True
print(json.dumps([sys.version_info[1], [runs(code) for code in json.load(sys.stdin)]]))
"""
    answer = subprocess.check_output([python, "-c", judge], input=json.dumps([*SYNTAX]), text=True)
    minor, runs = json.loads(answer)
    assert dict(zip(SYNTAX, runs, strict=True)) == {code: v <= minor for code, v in SYNTAX.items()}


@pytest.mark.parametrize("version", ["0.2.0", "0.3.1", "0.4.0"])
def test_every_name_of_a_real_sdk_may_be_imported(version, tmp_path):
    lister = """
import antithesis, importlib, pkgutil
for name in (m.name for m in pkgutil.iter_modules(antithesis.__path__) if m.name[0] != "_"):
    print("from antithesis import", name)
    for member in dir(importlib.import_module("antithesis." + name)):
        print(f"from antithesis.{name} import {member}")
"""
    environment = {"PYTHONPATH": str(python_sdk(version))}
    imports = subprocess.check_output([sys.executable, "-S", "-c", lister], env=environment)
    write_tree(tmp_path, {"a.py": imports + b"from antithesis import always\n"})
    assert [f["line"] for f in findings(tmp_path, rule="bad-import")] == [imports.count(b"\n") + 1]


SITE = f"lib/python{VERSION}/site-packages"
# Where the SDK is, the first folder of PATH, and the other variables.
LAYOUTS = {
    "in the base": (f"base/{SITE}", "base", {}, True),
    "in the environment": (f"venv/{SITE}", "venv", {}, True),
    "environment not on PATH": (f"venv/{SITE}", "base", {}, False),
    "environment hides the base": (f"base/{SITE}", "venv", {}, False),
    "environment shares the base": (f"base/{SITE}", "open", {}, True),
    "PYTHONPATH": (f"venv/{SITE}", "base", {"PYTHONPATH": f"@/venv/{SITE}"}, True),
    "a .pth file": (f"extra/{SITE}", "venv", {}, True),
    "another version": ("base/lib/python3.5/site-packages", "base", {}, False),
    "user site": (f"home/.local/{SITE}", "base", {"HOME": "@/home"}, True),
    "another user's site": (f"home/.local/{SITE}", "base", {"HOME": "@/other"}, False),
    "user site, from an environment": (f"home/.local/{SITE}", "venv", {"HOME": "@/home"}, False),
    "user base": (f"own/{SITE}", "base", {"PYTHONUSERBASE": "@/own"}, True),
    "only in uv's cache": ("home/.cache/uv/archive-v0/x", "venv", {}, False),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_sdk_is_missing_where_a_real_python_cannot_import_it(layout, tmp_path):
    folder, first, variables, imports = LAYOUTS[layout]
    base = tmp_path / "base"
    files = {
        f"base/{SITE}/.keep": "",
        f"{folder}/antithesis/assertions.py": "def reachable(message, details=None): pass\n",
        f"venv/{SITE}/extra.pth": f"{tmp_path}/extra/{SITE}\n",
        f"open/{SITE}/.keep": "",
        "base/bin/python3": Path(f"python{VERSION}"),
    }
    for name, shares in {"venv": "false", "open": "true"}.items():
        files[f"{name}/bin/python3"] = base / "bin/python3"
        files[f"{name}/pyvenv.cfg"] = (
            f"home = {base}/bin\ninclude-system-site-packages = {shares}\n"
        )
    environment = {"PATH": f"@/{first}/bin", "HOME": "@/nowhere"} | variables
    environment = {name: value.replace("@", str(tmp_path)) for name, value in environment.items()}

    # Debian's Python looks in other folders than the one that python.org ships.
    plain = [p.resolve() for p in INTERPRETERS if not p.resolve().is_relative_to("/usr/bin")]
    plain = [p for p in plain if p.name == f"python{VERSION}"]
    if plain:
        write_tree(tmp_path, files)
        shutil.copy(plain[0], base / "bin")
        for part in (plain[0].parents[1] / f"lib/python{VERSION}").iterdir():
            if part.name != "site-packages":
                os.symlink(part, base / f"lib/python{VERSION}" / part.name)
        done = subprocess.run(["python3", "-c", IMPORT], env=environment, capture_output=True)
        assert (done.returncode == 0) == imports, done.stderr

    files[f"base/bin/python{VERSION}"] = ("", {"mode": 0o755})
    layer = {f"{tmp_path}/{name}": content for name, content in files.items()}
    layer[COMMAND] = f"#!/usr/bin/env python3\n{IMPORT}"
    settings = {"Env": [f"{name}={value}" for name, value in environment.items()]}
    (image := tmp_path / "image.tar").write_bytes(tar(oci(Image([layer], settings=settings))))
    found = findings("--image", image, rule="sdk-missing")
    assert [(f["file"], f["severity"]) for f in found] == [(f"/{COMMAND}", "error")] * (not imports)


@pytest.mark.parametrize(
    ("python", "count"), [("/usr/bin/python3", 1), ("/usr/local/bin/python", 0)]
)
def test_the_entry_point_is_judged_by_the_python_that_it_names(python, count, tmp_path):
    program = ("", {"mode": 0o755})
    layer = {
        "etc/debian_version": "12",
        "usr/bin/python3.11": program,
        "usr/bin/python3": Path("python3.11"),
        "usr/lib/python3.11/os.py": "",
        "usr/local/bin/python3.11": program,
        "usr/local/bin/python": Path("python3.11"),
        "usr/local/lib/python3.11/site-packages/antithesis/assertions.py": "",
        "app/main.py": IMPORT,
    }
    settings = {"Cmd": [python, "-u", "main.py"], "WorkingDir": "/app"}
    (image := tmp_path / "image.tar").write_bytes(tar(oci(Image([layer], settings=settings))))
    assert len(findings("--image", image, rule="sdk-missing")) == count
