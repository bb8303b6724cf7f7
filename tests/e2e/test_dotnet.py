"""What is found in assemblies that mcs compiles against a stand-in for the SDK."""

import base64
import random
import struct

import pytest
from compiled import (
    DOTNET_SOURCES,
    answers,
    damaged_copies,
    dotnet_sdk,
    faults,
    listing,
    mcs,
    messages,
    run,
)
from harness import assertcat, write_tree

SOURCES = [DOTNET_SOURCES / "Known.cs", DOTNET_SOURCES / "Unknown.cs"]


@pytest.fixture(scope="module")
def sdk(tmp_path_factory):
    return dotnet_sdk(tmp_path_factory.mktemp("dotnet"))


@pytest.fixture(scope="module")
def program(sdk):
    return mcs(sdk.with_name("shop.exe"), SOURCES, f"-r:{sdk}")


def check_against_comments(answer):
    wanted = [row for source in SOURCES for row in answers(source)]
    listed = [(site["kind"], site["message"]) for site in answer["assertions"]]
    assert sorted(listed) == sorted(row[1:3] for row in wanted if row[1] != "?")
    names = {site["message"]: (site["class"], site["function"]) for site in answer["assertions"]}
    assert [names[row[2]] for row in wanted if row[3]] == [row[3] for row in wanted if row[3]]
    unresolved = [row[2] for row in wanted if row[1] == "?"]
    reasons = [site["reason"] for site in answer["unresolved"]]
    assert len(reasons) == len(unresolved), reasons
    assert [text for text in unresolved if text not in "\n".join(reasons)] == []
    assert faults(answer) == []


def native_program(data):
    """The same file without the directory entry that makes it managed."""
    entry = struct.unpack_from("<I", data, 0x3C)[0] + 24 + 96 + 14 * 8
    return data[:entry] + bytes(8) + data[entry + 8 :]


def test_lists_what_the_comments_say(program):
    answer = listing(program.parent)
    check_against_comments(answer)
    places = {(site["file"], site["line"], site["language"]) for site in answer["assertions"]}
    assert places == {("shop.exe", 0, "dotnet")}
    assert len({site["call"] for site in answer["assertions"]}) == 15


@pytest.mark.parametrize("options", ["-optimize+", "-optimize- -debug", "-platform:x64 -checked+"])
def test_compiler_options_change_nothing(sdk, tmp_path, options):
    check_against_comments(listing(mcs(tmp_path / "a.dll", SOURCES, f"-r:{sdk}", *options.split())))


def test_an_sdk_that_was_merged_in(tmp_path):
    merged = mcs(tmp_path / "a.dll", [*SOURCES, DOTNET_SOURCES / "StandIn.cs"])
    check_against_comments(listing(merged))


def test_lists_the_messages_that_a_run_logs(program):
    hits = {base64.b64decode(line).decode() for line in run("mono", program).split()}
    assert set(messages(listing(program))) == hits


def test_the_generated_catalog_gives_files_and_lines(sdk, tmp_path):
    answer = listing(mcs(tmp_path / "a.dll", [DOTNET_SOURCES / "Declared.cs"], f"-r:{sdk}"))
    keys = ["message", "source", "line", "column", "class", "function"]
    assert [tuple(map(site.get, keys)) for site in answer["assertions"]] == [
        ("not declared", None, 0, 0, "Till", "Pay"),
        ("compiled out", None, 3, 1, "", ""),
        ("opened", "Shop/Till.cs", 6, 21, "Till", "Till"),
        ("paid", "Shop/Till.cs", 9, 7, "Till", "Pay"),
        ("small", "Shop/Till.cs", 100, 7, "Till", "Pay"),
        ("opened", "Shop/Till.cs", 1100, 7, "Till", "Pay"),
    ]
    assert answer["unresolved"] == []


def test_a_dynamic_argument_is_unresolved(sdk, tmp_path):
    text = 'class A { void F(dynamic ok) { Antithesis.SDK.Assert.Always(ok, "bound late"); } }'
    source = write_tree(tmp_path, {"a.cs": text}) / "a.cs"
    (site,) = listing(mcs(tmp_path / "a.dll", [source], f"-r:{sdk}"))["unresolved"]
    assert site["call"] == "Always"
    assert "in A.F" in site["reason"]


def test_tables_and_heaps_with_wide_indexes(sdk, tmp_path):
    # Several kinds of index grow to four bytes by this many methods, names and parameters.
    names = [f"m{i}" for i in range(33_000)]
    call = "Antithesis.SDK.Assert.AlwaysLessThan"
    methods = [f'void {n}(int a, int b) {{ {call}(a, b, "{n}"); }}' for n in names]
    types = [f"class T{i} {{ {' '.join(methods[i::330])} }}" for i in range(330)]
    source = write_tree(tmp_path, {"a.cs": "\n".join(types)}) / "a.cs"
    answer = listing(mcs(tmp_path / "a.dll", [source], f"-r:{sdk}"))
    listed = {(s["class"], s["function"], s["message"]) for s in answer["assertions"]}
    assert listed == {(f"T{i % 330}", name, name) for i, name in enumerate(names)}


def test_other_files_are_skipped_quietly(sdk, program, tmp_path):
    files = {
        "empty.exe": b"",
        "script.exe": b"#!/bin/sh\n",
        "elf.dll": b"\x7fELF" + bytes(100),
        "dos.exe": b"MZ" + bytes(200),
        "native.dll": native_program(program.read_bytes()),
        "native-cut.dll": native_program(program.read_bytes())[:900],
        "Antithesis.SDK.dll": sdk.read_bytes(),
    }
    write_tree(tmp_path, files | {"a.cs": "class A {}"})
    mcs(tmp_path / "unrelated.dll", [tmp_path / "a.cs"])
    assert listing(tmp_path) == {"assertions": [], "unresolved": [], "unread": []}
    assert assertcat("list", tmp_path).stderr == ""


def test_truncation_and_a_broken_header_are_noticed(program, tmp_path):
    data = program.read_bytes()
    files = {f"{size}.dll": data[:size] for size in range(2, len(data), 37)}
    files["signature.dll"] = data.replace(b"PE\0\0", b"PF\0\0", 1)
    files["metadata.dll"] = data.replace(b"BSJB", b"BSJC", 1)
    answer = listing(write_tree(tmp_path, files))
    assert [fault["file"] for fault in answer["unread"]] == sorted(files)
    assert all("truncated or corrupt" in fault for fault in faults(answer))


def test_other_methods_are_read_beside_a_damaged_one(sdk, tmp_path):
    call = "Antithesis.SDK.Assert.Reachable"
    text = f'class A {{ int F() {{ return 0x12345678; }} void G() {{ {call}("found"); }} }}'
    source = write_tree(tmp_path, {"a.cs": text}) / "a.cs"
    assembly = mcs(tmp_path / "a.dll", [source], f"-r:{sdk}")
    assembly.write_bytes(assembly.read_bytes().replace(b"\x20\x78\x56\x34", b"\x24\x78\x56\x34"))
    answer = listing(tmp_path)
    assert faults(answer) == ["a.dll: A.F: the code is truncated or corrupt"]
    assert messages(answer) == ["found"]


def test_random_damage_never_crashes(program, tmp_path):
    copies = damaged_copies(program.read_bytes(), random.Random(7), 1500)
    answer = listing(write_tree(tmp_path, {f"{i}.dll": copy for i, copy in enumerate(copies)}))
    assert answer["unread"]
    assert answer["assertions"]


def test_raw_calls_give_their_kind(sdk, tmp_path):
    forms = [("always", "true"), ("always", "false"), ("sometimes", "false")]
    calls = "".join(
        f'Assert.Raw("{kind}", "x", "c", "f", "s", 1, 2, "id", b, "m{n}", null, true, {must_hit});'
        for n, (kind, must_hit) in enumerate(forms)
    )
    text = (
        f'using Antithesis.SDK; class A {{ void F(bool b) {{ {calls} Assert.OfALaterSdk(""); }} }}'
    )
    source = write_tree(tmp_path, {"a.cs": text}) / "a.cs"
    answer = listing(mcs(tmp_path / "a.dll", [source], f"-r:{sdk}"))
    assert [
        (s["call"], s["message"], s["kind"], s["in_manifest"]) for s in answer["assertions"]
    ] == [
        ("Raw", "m0", "always", True),
        ("Raw", "m1", "always_or_unreachable", True),
        ("Raw", "m2", "sometimes", False),
    ]
    (site,) = answer["unresolved"]
    assert "no assertion's name" in site["reason"]
