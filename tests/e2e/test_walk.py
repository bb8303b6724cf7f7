"""The link rules, on real folders."""

import os
import random
import re
from pathlib import Path

import fixture_files
import pytest
from harness import ROOT, assertcat, assertcat_json, write_tree

CATALOG = "/opt/antithesis/catalog"
FIXTURES = fixture_files.load("links")


def verdicts(root, files, *options):
    """Relative names lie in the catalog."""
    write_tree(root, {os.path.join(CATALOG, name): value for name, value in files.items()})
    entries = assertcat_json("walk", "--root", root, *options)["entries"]
    return {entry["path"]: entry.get("reason", entry["target"]) for entry in entries}


@pytest.mark.parametrize("fixture", FIXTURES, ids=str)
def test_walks_as_the_fixture_says(fixture, tmp_path):
    entries = assertcat_json("walk", *fixture.lay_out(tmp_path))["entries"]
    found = [f"{entry['path']} {entry.get('reason', entry['target'])}" for entry in entries]
    assert found == fixture.values("walk")


def test_every_documented_rule_and_reason_has_a_fixture():
    page = (ROOT / "docs/links.md").read_text().split("## Link rules")[1].split("\n## ")[0]
    rules = {fixture.description.split(":")[0] for fixture in FIXTURES}
    assert {f"Rule {number}" for number in re.findall(r"^(\d)\. ", page, re.MULTILINE)} < rules
    stated = {value.split()[1] for fixture in FIXTURES for value in fixture.values("walk")}
    reasons = set(re.findall(r"^\| `(\S+)` \|", page, re.MULTILINE))
    assert {verdict for verdict in stated if not verdict.startswith("/")} == reasons


@pytest.mark.parametrize(
    ("glob", "left"),
    [
        ("vendor", ["a.py", "t/test_a.py"]),
        ("./vendor/", ["a.py", "t/test_a.py", "t/vendor/c.py"]),
        ("**/test_*.py", ["a.py", "t/vendor/c.py", "vendor/b.py"]),
        ("t/*", ["a.py", "vendor/b.py"]),
        ("t*.py", ["a.py", "t/vendor/c.py", "vendor/b.py"]),
        ("*/*.py", ["a.py", "t/vendor/c.py"]),
        ("t/**/*.py", ["a.py", "vendor/b.py"]),
        ("t/**.py", ["a.py", "vendor/b.py"]),
        ("{vendor/b,t/test_?}.py", ["a.py", "t/vendor/c.py"]),
        ("[ab].py", ["t/test_a.py", "t/vendor/c.py"]),
    ],
)
def test_exclude(glob, left, tmp_path):
    files = dict.fromkeys(["a.py", "vendor/b.py", "t/vendor/c.py", "t/test_a.py"], "")
    found = verdicts(tmp_path, files, "--exclude", glob)
    assert [path for path, verdict in found.items() if verdict != "excluded"] == left


def test_a_malformed_glob_is_named(tmp_path):
    assert "cannot exclude a/[b" in assertcat("walk", tmp_path, "--exclude", "a/[b", code=2).stderr


def test_the_tree_shows_links_and_reasons(tmp_path):
    files = {CATALOG: Path("/app"), "/app/lib": Path("/x"), "/app/gone": Path("nowhere")}
    files |= {"/x/a.py": "", "/x/b\x1b.py": Path("a.py"), "/app/web/c.js": ""}
    assert assertcat("walk", "--root", write_tree(tmp_path, files)).stdout == (
        "/opt/antithesis/catalog -> /app\n"
        "├── gone -> nowhere  ignored: dangling\n"
        "├── lib -> /x\n"
        "│   ├── a.py  python\n"
        "│   └── b\\x1b.py -> a.py  ignored: second-symlink (a link below a link)\n"
        "└── web/\n"
        "    └── c.js  javascript\n"
        "\n2 files selected, 2 entries ignored\n"
    )


def test_endings_may_be_in_any_case(tmp_path):
    write_tree(tmp_path, dict.fromkeys(["a.DLL", "b.C", "c.c", "d.Py"], ""))
    entries = assertcat_json("walk", tmp_path)["entries"]
    assert [entry.get("language") for entry in entries] == ["dotnet", "cpp", "c", "python"]


def test_one_file_is_a_catalog(tmp_path):
    write_tree(tmp_path, {"a.py": ""})
    [entry] = assertcat_json("walk", "a.py", cwd=tmp_path)["entries"]
    assert (entry["path"], entry["selected"]) == ("a.py", True)


def test_a_missing_catalog_is_named_with_the_cause(tmp_path):
    error = assertcat("walk", "--root", tmp_path, code=2).stderr
    assert f"{CATALOG}: No such file or directory" in error


def plain_model(catalog):
    """The rules, with the kernel resolving each link."""
    found = {}

    def visit(folder, prefix, has_crossed):
        for path in folder.iterdir():
            name, is_link = prefix + path.name, path.is_symlink()
            try:
                if is_link and has_crossed:
                    found[name] = "second-symlink"
                    continue
                if is_link and (path.parent / path.readlink()).is_symlink():
                    found[name] = "second-symlink"
                path.stat()
            except OSError as error:
                is_loop = "levels" in error.strerror
                found[name] = "loop" if is_loop else found.get(name, "dangling")
            if name in found:
                continue
            if path.is_dir():
                visit(path.resolve(), name + "/", has_crossed or is_link)
            else:
                found[name] = (has_crossed or is_link, str(path.resolve()))

    visit(catalog, "", False)
    seen = set()
    files = sorted((v[0], name, v[1]) for name, v in found.items() if isinstance(v, tuple))
    for _, name, target in files:
        found[name] = "duplicate" if target in seen else target
        seen.add(target)
    return found


@pytest.mark.parametrize("seed", range(10))
def test_random_link_trees_agree_with_a_plain_model(seed, tmp_path):
    chance = random.Random(seed)
    reasons = set()
    for number in range(20):
        top = tmp_path.resolve() / str(number)
        folders, places = [top / "catalog", top / "outside"], []
        for folder in folders:
            folder.mkdir(parents=True)
        for index in range(30):
            name = chance.choice(["a", "a-", "a.b", "B"]) + str(index % 7) + "_" * (index // 7)
            places.append(chance.choice(folders) / (name + chance.choice([".py", ".cc"])))
            if chance.random() < 0.25:
                places[-1].mkdir()
                folders.append(places[-1])
        for place in places:
            target = chance.choice([*places, *folders, top / "missing"])
            target = target / chance.choice(places).name if chance.random() < 0.1 else target
            if place in folders:
                continue
            if chance.random() < 0.5:
                place.touch()
            else:
                place.symlink_to(chance.choice([target, os.path.relpath(target, place.parent)]))
        entries = assertcat_json("walk", top / "catalog")["entries"]
        found = {entry["path"]: entry.get("reason", entry["target"]) for entry in entries}
        assert found == plain_model(top / "catalog")
        assert list(found) == sorted(found)
        reasons |= set(found.values())
    assert {"second-symlink", "duplicate", "dangling"} <= reasons
