"""Runs the built program as a user would."""

import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("ASSERTCAT", ROOT / "build" / "assertcat")).resolve()
# Sanitizer builds are linked dynamically and reserve huge address ranges.
SANITIZED = PROGRAM.parent.name.startswith("build-")
# Downloads that tests share.
CACHE = Path(sys.prefix) / "cache"


def assertcat(*arguments, code=0, env=None, **options):
    """Runs the program and checks its exit status, unless `code` is None."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("ANTITHESIS_")}
    done = subprocess.run(
        [PROGRAM, *map(str, arguments)],
        env=environment | {k: str(v) for k, v in (env or {}).items()},
        capture_output=True,
        encoding="utf-8",
        **{"timeout": 120} | options,
    )
    assert code in (None, done.returncode), f"exit {done.returncode}\n{done.stderr}{done.stdout}"
    return done


def assertcat_json(*arguments, **options):
    return json.loads(assertcat(*arguments, "--format", "json", **options).stdout)


def write_tree(folder, files):
    """Writes text or bytes by relative path. A Path value makes a link; a shebang, a program."""
    for name, content in files.items():
        path = folder / name.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            path.symlink_to(content)
            continue
        data = content.encode() if isinstance(content, str) else content
        path.write_bytes(data)
        path.chmod(0o755 if data.startswith(b"#!") else 0o644)
    return folder


@cache
def python_sdk(version: str) -> Path:
    """A folder for PYTHONPATH that holds this version of the real SDK."""
    folder = CACHE / f"antithesis-{version}"
    if not (folder / "antithesis").is_dir():
        install = ["install", "-q", "--target", folder, f"antithesis=={version}"]
        subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    return folder
