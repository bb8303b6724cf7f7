"""Every fixture lists exactly the sites that its comments state, with and without shortcuts."""

import json
import re

import fixture_files
import pytest
from harness import assertcat

TEXT = r'"(?:[^"\\]|\\.)*"'
SITE = re.compile(rf"=> (\w+) ({TEXT})(?: in ([^\s.]*)\.(\S*))?( left-out)?")
UNRESOLVED = re.compile(rf"=> \?(?: ({TEXT}))?")


@pytest.mark.parametrize("fixture", fixture_files.load("python", "cpp", "c", "go", "rust"), ids=str)
def test_lists_what_the_comments_say(fixture, tmp_path):
    arguments = ["list", *fixture.lay_out(tmp_path), "--format", "json"]
    done = assertcat(*arguments)
    answer = json.loads(done.stdout)

    marks = list(fixture.marks(SITE))
    named = {(path, line) for path, line, match in marks if match[3] is not None}
    wanted = [
        (path, line, m[1], json.loads(m[2]), m[3] or "", m[4] or "", not m[5])
        for path, line, m in marks
    ]
    listed = []
    for site in answer["assertions"]:
        place = (site["file"], site["line"])
        names = (site["class"], site["function"]) if place in named else ("", "")
        listed.append((*place, site["kind"], site["message"], *names, site["in_manifest"]))
    assert sorted(listed) == sorted(wanted), answer["unresolved"]

    doubts = sorted(fixture.marks(UNRESOLVED), key=lambda mark: mark[:2])
    unresolved = answer["unresolved"]
    assert [(s["file"], s["line"]) for s in unresolved] == [m[:2] for m in doubts], unresolved
    for site, (_, _, match) in zip(unresolved, doubts, strict=True):
        assert json.loads(match[1] or '""') in site["reason"]

    assert [problem["file"] for problem in answer["unread"]] == fixture.values("unread")
    for text in fixture.values("says"):
        assert text in done.stderr

    slow = assertcat(*arguments, "--no-shortcuts", "-j", "1")
    assert (slow.stdout, slow.stderr) == (done.stdout, done.stderr)
