"""Random programs that are hard to read: no message is invented, and none is lost in silence."""

import ast
import json
import os
import subprocess
import sys
from pathlib import Path

from hard_programs import Program
from harness import SANITIZED, assertcat_json, write_tree

FIRST = int(os.environ.get("FIRST_PROGRAM", "0"))
SEEDS = range(FIRST, FIRST + int(os.environ.get("PROGRAMS", "60" if SANITIZED else "600")))
BATCH = 1000


def run_on_the_sdk(folders):
    runner = Path(__file__).with_name("run_programs.py")
    done = subprocess.run(
        [sys.executable, "-B", runner, *folders], capture_output=True, text=True, check=True
    )
    return [json.loads(line) for line in done.stdout.splitlines()]


def first_line_of_function_around(path, line):
    functions = [
        node.lineno
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.FunctionDef | ast.Lambda) and node.lineno <= line <= node.end_lineno
    ]
    return max(functions, default=1)


def faults_of(folder, ran, answer):
    for site in answer["assertions"]:
        function = first_line_of_function_around(folder / site["file"], site["line"])
        if site["message"] not in ran["hits"] and [site["file"], function] in ran["entered"]:
            yield f"{folder}: invented {site['message']!r}"
    listed = {site["message"] for site in answer["assertions"]}
    unresolved = [[site["file"], site["line"]] for site in answer["unresolved"]]
    for message, stacks in ran["hits"].items():
        if message not in listed and not any(line in unresolved for line in sum(stacks, [])):
            yield f"{folder}: silently missing {message!r}"


def test_every_message_is_proved_or_said(tmp_path):
    faults, hits, listed = [], 0, 0
    for first in SEEDS[::BATCH]:
        seeds = range(first, min(first + BATCH, SEEDS.stop))
        folders = [write_tree(tmp_path / str(seed), Program(seed).files()) for seed in seeds]
        for folder, ran in zip(folders, run_on_the_sdk(folders), strict=True):
            answer = assertcat_json("list", folder)
            if ran["entered"]:
                faults += faults_of(folder, ran, answer)
                hits += len(ran["hits"])
                listed += len({site["message"] for site in answer["assertions"]} & set(ran["hits"]))
    print(f"{len(SEEDS)} programs, {hits} messages hit, {listed} of them listed")
    assert not faults, "\n".join(faults)
    # Reporting everything as unresolved would be honest too.
    assert hits > 1.5 * len(SEEDS) and listed > hits / 3


def test_shortcuts_change_nothing(tmp_path):
    for seed in SEEDS[:100]:
        folder = write_tree(tmp_path / str(seed), Program(seed).files())
        assert assertcat_json("list", folder) == assertcat_json("list", folder, "--no-shortcuts")
