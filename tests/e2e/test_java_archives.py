"""Archives as tools write them, and damaged or hostile ones."""

import random
import struct
import zipfile

import pytest
from compiled import damaged_copies, faults, jar, javac, listing, messages
from harness import write_tree

SOURCE = """
class A {
  void f(int n) {
    Runnable later = () -> com.antithesis.sdk.Assert.always(n > 0, "found", null);
    try { later.run(); } catch (RuntimeException e) { f(1); }
  }
}
"""
MIB = 1 << 20


@pytest.fixture(scope="module")
def good(tmp_path_factory):
    folder = write_tree(tmp_path_factory.mktemp("java"), {"A.java": SOURCE})
    return javac(folder / "out", [folder / "A.java"])["A.class"]


def nested(content, depth):
    return nested(jar({"in.jar": content}), depth - 1) if depth else content


def patch_directory(archive, offset, value):
    """Changes a field of the last entry in the central directory."""
    start = archive.rindex(b"PK\1\2") + offset
    return archive[:start] + value + archive[start + len(value) :]


def test_reads_archives_as_tools_write_them(good, tmp_path, monkeypatch):
    plain = jar({"A.class": good, "notes.txt": "text", "folder/": ""})
    comment = b"PK\5\6 in a comment, with more after it"
    apple_double = b"\0\5\x16\7" + bytes(40)
    files = {
        "plain.jar": plain,
        "stored.jar": jar({"A.class": good}, zipfile.ZIP_STORED),
        "launcher.jar": b'#!/bin/sh\nexec java -jar "$0"\n' + plain,
        "comment.jar": plain[:-2] + struct.pack("<H", len(comment)) + comment,
        "padded.jar": plain + bytes(100),
        "boot.jar": jar({"BOOT-INF/lib/a.jar": plain}, zipfile.ZIP_STORED),
        "web.war": jar({"WEB-INF/lib/a.jar": plain}),
        "deep.jar": nested(plain, 8),
        "releases.jar": jar({"A.class": good, "META-INF/versions/11/A.class": good}),
        "mac.jar": jar({"A.class": good, "__MACOSX/._A.class": apple_double}),
        "many.jar": jar({f"{i}.txt": "" for i in range(66_000)} | {"A.class": good}),
    }
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    files["zip64.jar"] = jar({"first.txt": "text", "A.class": good})
    answer = listing(write_tree(tmp_path, files | {"none.jar": jar({}), "._a.jar": apple_double}))
    assert [site["file"] for site in answer["assertions"]] == sorted(files)
    assert faults(answer) == []


def test_a_large_archive_is_shared_between_threads(good, tmp_path):
    noise = random.Random(1).randbytes(3 * MIB)
    names = [f"{i:05}" for i in range(500)]
    classes = {f"{n}.class": good.replace(b"found", n.encode()) for n in names}
    inner = jar({"noise": noise, "A.class": good})
    files = {"large.jar": jar(classes | {"in.jar": inner}), "small.jar": jar({"A.class": good})}
    assert messages(listing(write_tree(tmp_path, files))) == [*names, "found", "found"]


def test_a_damaged_file_is_named_with_the_cause(good, tmp_path):
    plain = jar({"A.class": good})
    holder = jar({"in.jar": plain, "more": bytes(999)}, zipfile.ZIP_STORED)
    files = {
        "a.jar": b"",
        "b.jar": b"version 1\noid sha256:0123\n",
        "c.jar": plain[:-30],
        "d.jar": b"#!/bin/sh\n" + holder[:-500],
        "e.class": b"text",
        "f.class": good[:-3],
    }
    answer = listing(write_tree(tmp_path, files | {"good.jar": plain}))
    assert faults(answer) == [
        "a.jar: it is empty",
        "b.jar: it is not a ZIP archive",
        "c.jar: the archive is truncated or corrupt",
        "d.jar: the archive is truncated or corrupt",
        "e.class: it is not a class file",
        "f.class: the class file is truncated or corrupt",
    ]
    assert messages(answer) == ["found"]


@pytest.mark.parametrize(
    ("offset", "value", "cause"),
    [
        (8, b"\1", "it is encrypted"),
        (10, b"\x0c", "it is compressed by method 12, which Java does not read"),
        (16, b"oops", "it is corrupt: its checksum does not match"),
        (20, struct.pack("<I", 9), "the compressed data is truncated or corrupt"),
        (24, struct.pack("<I", 65 * MIB), "it expands to more than the limit of 64 MiB"),
        (42, struct.pack("<I", 1 << 30), "the entry is truncated or corrupt"),
    ],
)
def test_the_rest_of_an_archive_is_still_read(good, tmp_path, offset, value, cause):
    inner = patch_directory(jar({"A.class": good, "B.class": good}), offset, value)
    answer = listing(write_tree(tmp_path, {"a.war": jar({"lib/in.jar": inner})}))
    assert faults(answer) == [f"a.war: lib/in.jar: B.class: {cause}"]
    assert messages(answer) == ["found"]


def test_many_damaged_entries_are_counted(tmp_path):
    archive = jar({f"{i}.class": "text" for i in range(500)})
    found = faults(listing(write_tree(tmp_path, {"a.jar": archive})))
    assert len(found) == 11
    assert "a.jar: 490 more parts of it cannot be read either" in found


def test_nesting_has_a_limit(good, tmp_path):
    answer = listing(write_tree(tmp_path, {"a.jar": nested(jar({"A.class": good}), 9)}))
    (fault,) = faults(answer)
    assert fault.endswith("archives are nested deeper than the limit of 8")


def test_a_bomb_is_refused_and_other_files_are_read(good, tmp_path):
    bomb = jar({"zeros.class": bytes(60 * MIB)})
    for _ in range(3):
        bomb = jar({f"{i}.jar": bomb for i in range(10)})
    answer = listing(write_tree(tmp_path, {"bomb.jar": bomb, "A.class": good}))
    assert faults(answer) == ["bomb.jar: it expands to more than the limit of 512 MiB for its size"]
    assert messages(answer) == ["found"]


def test_a_file_past_the_limit_is_not_read(tmp_path):
    with (tmp_path / "huge.jar").open("wb") as file:
        file.truncate(1025 * MIB)
    (fault,) = faults(listing(tmp_path))
    assert "limit" in fault


def test_every_truncation_is_noticed(good, tmp_path):
    files = {}
    for suffix, data in ((".class", good), (".jar", jar({"A.class": good}))):
        files |= {f"{size}{suffix}": data[:size] for size in range(len(data))}
    answer = listing(write_tree(tmp_path, files))
    assert [fault["file"] for fault in answer["unread"]] == sorted(files)
    assert messages(answer) == []


def test_random_damage_never_crashes(good, tmp_path):
    seeded = random.Random(7)
    files = {}
    for suffix, data in ((".class", good), (".jar", jar({"in.jar": jar({"A.class": good})}))):
        files |= {f"{i}{suffix}": c for i, c in enumerate(damaged_copies(data, seeded, 1500))}
    answer = listing(write_tree(tmp_path, files))
    assert answer["unread"]
    # A checksum guards what is in an archive, so there no message can be made up.
    assert {s["message"] for s in answer["assertions"] if s["file"].endswith(".jar")} == {"found"}
