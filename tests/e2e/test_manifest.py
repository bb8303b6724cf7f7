"""The real Python SDK loads what `build` writes."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from harness import assertcat, python_sdk, write_tree

TREE = {
    "opt/antithesis/catalog/workload": Path("/srv/workload"),
    "opt/antithesis/catalog/engine": Path("../../../srv/engine"),
    "srv/workload/driver.py": """\
from antithesis import assertions
class Driver:
    def step(self, n):
        assertions.always(n > 0, "größe \\"ok\\"\\n\\u2028\\x85", {})
        assertions.sometimes_greater_than(n, 9, "gets deep", {})
        assertions.always_some({"a": n}, "one holds", {})
        assertions.unreachable("shared", {})
""",
    "srv/engine/log.cc": """\
#include "antithesis_sdk.h"
void flush(int n) {
  ALWAYS_OR_UNREACHABLE(n > 0, "flushes something");
  REACHABLE("flushes");
  UNREACHABLE("shared");
}
""",
}
DECLARED = {
    'größe "ok"\n\u2028\x85': ("Always", "always", True, "workload/driver.py", 4),
    "gets deep": ("Sometimes", "sometimes", True, "workload/driver.py", 5),
    "one holds": ("Always", "always", True, "workload/driver.py", 6),
    "flushes something": ("AlwaysOrUnreachable", "always", False, "engine/log.cc", 3),
    "flushes": ("Reachable", "reachability", True, "engine/log.cc", 4),
    "shared": ("Unreachable", "reachability", False, "engine/log.cc", 5),
}


@pytest.mark.parametrize("version", ["0.1.18", "0.2.0", "0.3.1", "0.4.0"])
def test_importing_the_sdk_declares_every_assertion_though_none_ran(version, tmp_path):
    manifest, log = tmp_path / "manifest", tmp_path / "sdk.jsonl"
    assertcat("build", "--root", write_tree(tmp_path / "root", TREE), "-o", manifest)
    imported = subprocess.run(
        [sys.executable, "-S", "-c", "import antithesis.assertions"],
        env={
            "PYTHONPATH": python_sdk(version),
            "ANTITHESIS_ASSERTION_CATALOG": manifest,
            "ANTITHESIS_SDK_LOCAL_OUTPUT": log,
        },
        capture_output=True,
        text=True,
        check=True,
    )
    assert [line for line in imported.stdout.splitlines() if line and str(log) not in line] == []

    lines = [json.loads(line) for line in log.read_text().split("\n") if line]
    records = [line["antithesis_assert"] for line in lines if "antithesis_assert" in line]
    assert not any(record["hit"] for record in records)
    assert {
        r["id"]: (
            *(r[key] for key in ("display_type", "assert_type", "must_hit")),
            *(r["location"][key] for key in ("file", "begin_line")),
        )
        for r in records
    } == DECLARED
    if version == "0.4.0":
        assert len(records) == len(DECLARED)
        guidance = [line["antithesis_guidance"] for line in lines if "antithesis_guidance" in line]
        assert [(g["id"], g["guidance_type"], g["maximize"]) for g in guidance] == [
            ("gets deep", "numeric", True),
            ("one holds", "boolean", False),
        ]
