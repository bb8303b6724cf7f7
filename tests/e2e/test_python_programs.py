"""Random programs run on the real SDK: what they hit is what assertcat lists."""

import json
import os
import subprocess
import sys

from harness import SANITIZED, assertcat, assertcat_json, write_tree
from random_programs import Program

SEEDS = range(int(os.environ.get("PROGRAMS", "10" if SANITIZED else "100")))

# Notes the lines on the stack of each hit, which tell which sites it came through.
RUNNER = """
import importlib, json, sys, traceback
from antithesis import assertions
emit = assertions._emit_assert
stacks = {}
def note(info):
    stack = traceback.extract_stack()
    lines = [[frame.filename.removeprefix(sys.argv[1] + "/"), frame.lineno] for frame in stack]
    stacks[info.to_dict()["message"]] = lines
    emit(info)
assertions._emit_assert = note
sys.path.insert(0, sys.argv[1])
for name in sys.argv[3:]:
    importlib.import_module(name)
json.dump(stacks, open(sys.argv[2], "w"))
"""


def test_every_hit_is_accounted_for_and_every_listed_message_is_hit(tmp_path):
    folder, log, stacks = tmp_path / "code", tmp_path / "sdk.jsonl", tmp_path / "stacks.json"
    for seed in SEEDS:
        write_tree(folder, Program(seed).files())
    mains = [f"main_p{seed}" for seed in SEEDS]
    subprocess.run(
        [sys.executable, "-B", "-c", RUNNER, folder, stacks, *mains],
        env={"ANTITHESIS_SDK_LOCAL_OUTPUT": log},
        check=True,
    )
    records = [json.loads(line).get("antithesis_assert") for line in log.read_text().splitlines()]
    hit = {(record["message"], record["display_type"].lower()) for record in records if record}

    answer = assertcat_json("list", folder)
    listed = {(site["message"], site["kind"]) for site in answer["assertions"]}
    assert len(listed) > 10 * len(SEEDS)
    assert sorted(listed - hit) == []

    unresolved = [[site["file"], site["line"]] for site in answer["unresolved"]]
    stack_of = json.loads(stacks.read_text())
    missing = sorted(message for message, _ in hit - listed)
    assert [m for m in missing if not any(line in unresolved for line in stack_of[m])] == []
    # Giving up is for what really cannot be known.
    assert len([message for message in missing if "@" not in message]) < len(listed) / 20

    assert assertcat("list", folder).stdout == assertcat("list", folder, "--no-shortcuts").stdout
