"""Folders depend one way, as docs/architecture.md shows, and each parser stays in its own."""

import re

import pytest
from harness import ROOT

# Each folder may also use what the folders that it names may use.
USES = {
    "support": [],
    "model": ["support"],
    "trees": ["model"],
    "walk": ["trees"],
    "python": ["trees"],
    "cpp": ["trees"],
    "bytecode": ["trees"],
    "java": ["bytecode"],
    "dotnet": ["bytecode"],
    "scan": ["walk", "python", "cpp", "java", "dotnet"],
    "manifest": ["trees"],
    "project": ["scan", "manifest"],
    "audit": ["project"],
    "report": ["manifest", "walk"],
    "output": ["audit", "report"],
    "run": ["report", "project"],
    "cli": ["output", "run"],
}
# Which subfolders of its own folder each may use, likewise.
SUBFOLDER_USES = {
    "cpp/text": [],
    "cpp/files": ["cpp/cpp.h", "cpp/bounds.h", "cpp/text"],
    "cpp/flags": ["cpp/cpp.h", "cpp/bounds.h", "cpp/files"],
    "cpp/index": ["cpp/text", "cpp/files", "cpp/flags"],
    "cpp/clang": ["cpp/bounds.h", "cpp/text", "cpp/flags", "cpp/index"],
    "cpp/schedule": ["cpp/text", "cpp/index", "cpp/clang"],
    "report/log": [],
    "report/judge": ["report/log"],
    "run/plan": [],
    "run/engine": ["run/plan"],
    "run/record": [],
    "run/host": ["run/plan", "run/record"],
}
LIBRARY_HOMES = {"clang": "cpp", "tree_sitter": "python", "unicode": "python", "CLI": "cli"}


def reachable_from(folder):
    return {folder}.union(*(reachable_from(other) for other in USES[folder]))


def includes_of(path):
    return re.findall(r'^#include ([<"])(\w+)/([^>"]+)', path.read_text(), re.MULTILINE)


def test_every_folder_has_a_place():
    assert {path.name for path in (ROOT / "src").iterdir() if path.is_dir()} == set(USES)


@pytest.mark.parametrize("folder", USES)
def test_includes_point_downwards(folder):
    paths = [p for p in (ROOT / "src" / folder).rglob("*") if p.suffix in (".cpp", ".h")]
    assert paths
    for path in paths:
        for bracket, top, rest in includes_of(path):
            if bracket == '"':
                assert top in reachable_from(folder), path
                is_front_end = top in ("python", "cpp", "java", "dotnet")
                assert top == folder or not is_front_end or rest == f"{top}.h", path
            else:
                assert LIBRARY_HOMES.get(top, folder) == folder, path
                assert top not in LIBRARY_HOMES or path.name != f"{folder}.h", path


@pytest.mark.parametrize("subfolder", SUBFOLDER_USES)
def test_subfolders_point_downwards(subfolder):
    allowed = {subfolder, *SUBFOLDER_USES[subfolder]}
    if subfolder in ("run/record", "run/host"):
        allowed |= {"run/system.h", "run/engine/backend.h"}
    for path in (ROOT / "src" / subfolder).iterdir():
        for _, top, rest in includes_of(path):
            if subfolder.startswith(f"{top}/"):
                assert {f"{top}/{rest}", f"{top}/{rest.split('/')[0]}"} & allowed, path


def test_the_engine_and_the_plan_of_a_run_have_no_system_calls_and_no_clock():
    system = re.compile(r"^#include <(sys/.*|\w+\.h|chrono|csignal|filesystem|fstream)>", re.M)
    paths = [*ROOT.glob("src/run/engine/*"), *ROOT.glob("src/run/plan/*")]
    assert paths
    assert [path for path in paths if system.search(path.read_text())] == []


def test_each_rule_lies_in_the_folder_of_its_topic_and_reads_nothing():
    paths = list((ROOT / "src/audit/rules").rglob("*.cpp"))
    assert paths
    for path in paths:
        text = path.read_text()
        assert f"Topic::k{path.parent.name.title()}," in text, path
        assert "scope.files" not in text, path


def test_only_the_command_line_knows_that_a_tree_is_an_image():
    for path in (ROOT / "src").rglob("*"):
        folder = path.parent.relative_to(ROOT / "src").as_posix()
        if path.suffix in (".cpp", ".h") and folder not in ("cli", "trees/image"):
            assert '#include "trees/image/' not in path.read_text(), path
