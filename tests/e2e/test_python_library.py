"""The Python front end beside CPython's parser and the platform's scanner, on real code."""

import json
import subprocess
import sys

import pytest
import python_corpus
from harness import assertcat, assertcat_json, write_tree


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """The whole standard library, with assertions inserted, and where CPython sees them."""
    folder = tmp_path_factory.mktemp("library")
    sites = []
    for name, text, tree in python_corpus.library_modules():
        name = name.replace("__phello__", "phello")
        text = python_corpus.with_assertions(name, text, tree, count=30, seed=7)
        write_tree(folder, {f"lib/{name}": text})
        sites += python_corpus.sites_by_ast(f"lib/{name}", text)
    assert len(sites) > 5000
    return folder, sorted(sites)


def test_agrees_with_cpython_on_lines_functions_and_classes(library):
    folder, expected = library
    answer = assertcat_json("list", folder)
    assert (answer["unresolved"], answer["unread"]) == ([], [])
    keys = ("file", "line", "kind", "message", "function", "class")
    listed = [python_corpus.Site(*(site[key] for key in keys)) for site in answer["assertions"]]
    assert sorted(listed) == expected


def test_agrees_with_the_platforms_scanner(library, tmp_path):
    folder, _ = library
    records = tmp_path / "records.jsonl"
    scanner = [sys.executable, "-m", "antithesis.catalog", folder, "-o", records]
    subprocess.run(scanner, check=True, capture_output=True)
    theirs = [json.loads(line)["antithesis_assert"] for line in records.read_text().splitlines()]
    ours = assertcat_json("list", folder)["assertions"]
    assert sorted((s["file"], s["line"], s["kind"], s["message"]) for s in ours) == sorted(
        (r["location"]["file"], r["location"]["begin_line"], r["display_type"].lower(), r["id"])
        for r in theirs
    )


def test_shortcuts_and_threads_change_nothing(library):
    folder, _ = library
    assert (
        assertcat("list", folder, "-j", "4").stdout
        == assertcat("list", folder, "-j", "1", "--no-shortcuts").stdout
    )


ENCODINGS = [
    *(f"iso8859_{n}" for n in (2, 3, 4, 5, 6, 7, 8, 9, 10, 13, 14, 15)),
    *(f"cp{n}" for n in (437, 850, 852, 866, 932, 936, 949, 950, *range(1250, 1259))),
    *["latin-1", "ascii", "koi8-r", "koi8_u", "mac-roman", "mac_cyrillic", "tis-620", "utf8"],
    *["big5", "euc-jp", "euc_kr", "gb2312", "gbk", "gb18030", "shift_jis", "iso-2022-jp"],
]


def test_declared_encodings_decode_as_in_python(tmp_path):
    letters = "aéßłőğąžþŵЖїλשعไ€日本語中文한국어"
    expected = {}
    for encoding in ENCODINGS:
        # Big5's Cyrillic is a vendor's addition, which assertcat refuses.
        usable = letters.replace("Ж", "") if encoding in ("big5", "cp950") else letters
        message = usable.encode(encoding, "ignore").decode(encoding)
        source = f"# coding: {encoding}\n{python_corpus.IMPORT}reachable('{message}')\n"
        write_tree(tmp_path, {f"{encoding}.py": source.encode(encoding)})
        expected[f"{encoding}.py"] = message
    listed = assertcat_json("list", tmp_path)["assertions"]
    assert {site["file"]: site["message"] for site in listed} == expected


def test_columns_count_characters_from_the_start_of_the_call(tmp_path):
    write_tree(tmp_path, {"a.py": python_corpus.IMPORT + "größe = '✓';\t(reachable)('m')\n"})
    [site] = assertcat_json("list", tmp_path)["assertions"]
    assert (site["line"], site["column"]) == (2, 14)
