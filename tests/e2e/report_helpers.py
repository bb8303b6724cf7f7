"""Log lines and small templates, for the tests of `report` and `run`."""

import json

from harness import assertcat_json, write_tree
from log_corpus import KINDS

# A shell command that says that setup is complete.
READY = """echo '{"antithesis_setup":{"status":"complete"}}' > $ANTITHESIS_SDK_LOCAL_OUTPUT"""
READABLE = "Every logged assertion can be read"


def record(message, kind="always", condition=True, hit=True, **more):
    assert_type, must_hit, display_type = KINDS[kind]
    fields = {
        "hit": hit,
        "must_hit": must_hit,
        "assert_type": assert_type,
        "display_type": display_type,
        "message": message,
        "id": message,
        "condition": condition,
        "location": {"file": "bank.py", "function": "pay", "begin_line": 7, "begin_column": 0},
        "details": {},
    }
    return json.dumps({"antithesis_assert": fields | more}) + "\n"


def by_message(report):
    return {each["message"]: each for each in report["properties"]}


def verdicts(report):
    return {each["message"]: each["verdict"] for each in report["properties"]}


def shell_template(folder, **commands):
    """Its commands change to the folder that the run starts in: tests look for their files."""
    start = '#!/bin/sh\ncd "$ASSERTCAT_START_DIR"\n'
    return write_tree(folder, {name: f"{start}{body}\n" for name, body in commands.items()})


def run_json(folder, *arguments, **options):
    """Runs the template `folder`/t, with `folder` as the working directory."""
    return assertcat_json("run", "t", "-o", "out", *arguments, cwd=folder, **options)


def spans(folder, number=1, **wanted):
    timeline = json.loads((folder / f"out/timeline-{number}/timeline.json").read_text())
    return [span for span in timeline["spans"] if wanted.items() <= span.items()]
