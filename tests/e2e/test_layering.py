"""Folders depend one way, as docs/architecture.md shows, and each parser stays in its own."""

import re

import pytest
from harness import ROOT

# Each folder may also use what the folders that it names may use.
USES = {
    "support": [],
    "model": ["support"],
    "fs": ["support"],
    "walk": ["fs", "model"],
    "image": ["walk"],
    "python": ["fs", "model"],
    "cpp": ["fs", "model"],
    "bytecode": ["fs", "model"],
    "java": ["bytecode"],
    "dotnet": ["bytecode"],
    "scan": ["walk", "python", "cpp", "java", "dotnet"],
    "manifest": ["fs", "model"],
    "templates": ["fs", "model"],
    "audit": ["scan", "manifest", "templates"],
    "render": ["audit"],
    "report": ["manifest", "walk"],
    "run": ["report", "templates"],
    "cli": ["image", "render", "run"],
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
