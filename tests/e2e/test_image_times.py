"""A layer records file times, so those that `build` leaves depend on the manifest alone."""

import os

from harness import assertcat, write_tree
from saved_images import asserting


def times_after_building(root, message):
    write_tree(root, {"a.py": asserting(message), "opt/other": ""})
    os.utime(root / "opt", (1000, 1000))
    assertcat("build", "a.py", "-o", "opt/new/manifest/", cwd=root)
    assert (root / "opt").stat().st_mtime == 1000
    written = [root / "opt/new", *sorted((root / "opt/new").rglob("*"))]
    return [path.stat().st_mtime_ns for path in written]


def test_the_same_manifest_has_the_same_times_and_another_has_others(tmp_path):
    first = times_after_building(tmp_path / "1", "same")
    assert len(first) == 5
    assert times_after_building(tmp_path / "2", "same") == first
    assert not set(times_after_building(tmp_path / "3", "else")) & set(first)
