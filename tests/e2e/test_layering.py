"""Folders depend one way, as docs/architecture.md shows, and each parser stays in its own."""

import re

import pytest
from harness import ROOT

# Each folder may also use what the folders that it names may use.
USES = {
    "support": [],
    "model": ["support"],
    "source": ["model"],
    "trees": ["source"],
    "programs": ["trees"],
    "languages": ["trees"],
    "walk": ["languages"],
    "scan": ["walk"],
    "manifest": ["trees"],
    "project": ["scan", "manifest", "programs"],
    "audit": ["project"],
    "report": ["manifest", "walk"],
    "output": ["audit", "report"],
    "run": ["report", "project"],
    "cli": ["output", "run"],
}
BACKEND_USES = ["run/plan", "run/record", "run/voidstar", "run/process", "run/backends/common"]
# Which subfolders of its own folder each may use, likewise.
SUBFOLDER_USES = {
    "cli/scan": [],
    "cli/report": [],
    "cli/arguments": ["cli/scan"],
    "cli/audit": ["cli/scan", "cli/arguments"],
    "cli/run": ["cli/scan", "cli/report"],
    "cli/replay": ["cli/run", "cli/arguments"],
    "report/log": [],
    "report/judge": ["report/log"],
    "run/plan": [],
    "run/engine": ["run/plan"],
    "run/replay": ["run/plan"],
    "run/record": [],
    "run/voidstar": ["run/record"],
    "run/process": ["run/voidstar"],
    "run/backends/common": ["run/plan", "run/record"],
    "run/backends/host": BACKEND_USES,
    "run/backends/compose": BACKEND_USES,
}
# The stages of a front end. Each may use those before it.
STAGES = {
    "cpp": ["text", "files", "flags", "index", "clang", "schedule"],
    "go": ["text", "program", "resolve", "sites", "build"],
    "python": ["syntax", "values", "program", "resolve", "evaluate", "sites", "runtime"],
    "rust": ["syntax", "cargo", "crates", "sites"],
}
LIBRARY_HOMES = {
    "clang": "languages/cpp/",
    "tree_sitter": "source/",
    "unicode": "languages/python/",
    "CLI": "cli/",
}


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
                assert folder == top or top != "languages" or "/" not in rest, path
            elif top in LIBRARY_HOMES:
                assert str(path.relative_to(ROOT / "src")).startswith(LIBRARY_HOMES[top]), path


@pytest.mark.parametrize("language", STAGES)
def test_the_stages_of_a_front_end_point_backwards(language):
    stages = STAGES[language]
    for number, stage in enumerate(stages):
        paths = list((ROOT / "src/languages" / language / stage).iterdir())
        assert paths
        for path in paths:
            for _, _, rest in includes_of(path):
                assert not any(
                    rest.startswith(f"{language}/{s}/") for s in stages[number + 1 :]
                ), path


def test_nothing_outside_the_languages_asks_for_one_by_name():
    by_name = re.compile(r"kLanguage|language->(name|title) [=!]=")
    for path in (ROOT / "src").rglob("*.cpp"):
        assert "languages" in path.parts or not by_name.search(path.read_text()), path


@pytest.mark.parametrize("subfolder", SUBFOLDER_USES)
def test_subfolders_point_downwards(subfolder):
    allowed = {subfolder, *SUBFOLDER_USES[subfolder], "cli/command.h", "cli/version.h"}
    if subfolder.startswith(("run/record", "run/voidstar", "run/process", "run/backends/")):
        allowed |= {"run/system.h", "run/engine/backend.h", "run/backends/context.h"}
    for path in (ROOT / "src" / subfolder).iterdir():
        for _, top, rest in includes_of(path):
            if subfolder.startswith(f"{top}/"):
                assert {f"{top}/{rest}", f"{top}/{rest.rpartition('/')[0]}"} & allowed, path


def test_the_controller_of_a_run_knows_no_backend():
    paths = [*ROOT.glob("src/run/*.cpp"), *ROOT.glob("src/run/*.h")]
    assert paths
    for path in paths:
        assert not any(re.match(r"backends/\w+/", rest) for _, _, rest in includes_of(path)), path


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
        if path.suffix in (".cpp", ".h") and not folder.startswith(("cli", "trees/image")):
            assert '#include "trees/image/' not in path.read_text(), path
