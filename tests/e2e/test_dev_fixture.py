"""`./dev fixture` lays a tree out and says how to scan it."""

import shlex
import subprocess

import fixture_files
from harness import ROOT, assertcat


def dev_fixture(*arguments, cwd):
    command = [ROOT / "dev", "fixture", *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def test_the_printed_command_scans_the_tree(tmp_path):
    description, command = dev_fixture(
        "documented-example", "a b", cwd=tmp_path
    ).stdout.splitlines()
    assert "platform's documentation" in description
    assert "3 files selected, 1 entry ignored" in assertcat(*shlex.split(command)[1:]).stdout
    assert "is in the way" in dev_fixture("loop", "a b", cwd=tmp_path).stderr


def test_names_are_listed_and_checked(tmp_path):
    assert "links/reasons/loop" in dev_fixture(cwd=tmp_path).stdout.splitlines()
    done = dev_fixture("absent", "tree", cwd=tmp_path)
    assert done.returncode == 1 and "there is no fixture absent" in done.stderr


def test_each_link_and_audit_fixture_says_what_it_shows():
    for fixture in fixture_files.load("links", "audit"):
        assert fixture.description.count("\n") == 1, fixture
