"""Every tree in fixtures/audit gets exactly the findings that it states."""

import json
import re

import fixture_files
import pytest
from harness import assertcat, assertcat_json

MARK = re.compile(r'!! ([a-z-]+)(?: "([^"]*)")?')
FIXTURES = fixture_files.load("audit")


def stated_findings(fixture):
    """Each as (rule, path, line or None, text)."""
    stated = [(m[1], path, line, m[2] or "") for path, line, m in fixture.marks(MARK)]
    for value in fixture.values("finding"):
        rule, path, *text = value.split(" ", 2)
        stated.append((rule, path, None, "".join(text)))
    return stated


@pytest.mark.parametrize("fixture", FIXTURES, ids=str)
def test_finds_what_the_fixture_says(fixture, tmp_path):
    arguments = ["audit", *fixture.lay_out(tmp_path), "--format", "json"]
    done = assertcat(*arguments, code=None)
    found = json.loads(done.stdout)["findings"]
    assert done.returncode == any(finding["severity"] == "error" for finding in found)

    rest = [f for f in found if (f["rule"], f["severity"]) != ("missing-catalog", "note")]
    for rule, path, line, text in stated_findings(fixture):
        matches = [
            f
            for f in rest
            if (f["rule"], f["file"]) == (rule, path) and line in (None, f.get("line"))
        ]
        assert matches, f"no {rule} in {path}:{line}, among {rest}"
        assert text in matches[0]["message"] + matches[0]["help"]
        rest.remove(matches[0])
    assert rest == []

    slow = assertcat(*arguments, "--no-shortcuts", "-j", "1", code=done.returncode)
    assert slow.stdout == done.stdout


def test_every_rule_that_needs_only_files_has_a_fixture():
    stated = {finding[0] for fixture in FIXTURES for finding in stated_findings(fixture)}
    rules = {rule["rule"] for rule in assertcat_json("explain")["rules"]}
    assert rules - stated == {
        "command-as-entrypoint",
        *("removed-property", "added-property", "reworded-property", "changed-kind"),
    }
