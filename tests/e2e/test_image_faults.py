"""--image on archives that are damaged, too big, or no images."""

import gzip
import json
import random
import subprocess
import tarfile
from pathlib import Path

import pytest
from harness import PROGRAM, SANITIZED, assertcat, write_tree
from saved_images import (
    CATALOG,
    HardLink,
    Image,
    Layout,
    asserting,
    compress,
    new_docker,
    oci,
    old_docker,
    piped,
    tar,
)

LOWER = {f"{CATALOG}/a.py": asserting("a")}
NOISE = random.Random(1).randbytes(300_000)
IMAGE = Image([LOWER, {"noise.bin": NOISE}])
KINDS = {
    "old-docker": old_docker(IMAGE),
    "old-docker-gzip": old_docker(IMAGE, method="gzip"),
    "new-docker": new_docker(IMAGE),
    "oci-gzip": oci(IMAGE),
    "oci-zstd": oci(IMAGE, method="zstd"),
}


@pytest.fixture(params=["file", "pipe"])
def refusal(request, tmp_path):
    """Gives the error for an archive, after checking that there is no partial answer."""

    def run(data):
        path = tmp_path / "image.tar"
        path.write_bytes(data)
        with piped(path) as pipe:
            image = path if request.param == "file" else "-"
            done = assertcat("list", "--image", image, stdin=pipe, code=2)
        assert done.stdout == ""
        return done.stderr

    return run


def upper_layer(members):
    return max(members, key=lambda name: len(members[name]))


DAMAGE = {
    "flipped bit": lambda data: data[:150_000] + bytes([data[150_000] ^ 1]) + data[150_001:],
    "bad start": lambda data: b"junk" + data[4:],
    "cut": lambda data: data[:150_000],
    "emptied": lambda data: b"",
    "swapped": lambda data: gzip.compress(tar({"other": "valid"})),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_layer_is_named(refusal, kind, damage):
    name = upper_layer(KINDS[kind])
    members = KINDS[kind] | {name: DAMAGE[damage](KINDS[kind][name])}
    assert f"layer 2 of 2, {name}: " in refusal(tar(members))


@pytest.mark.parametrize("kind", KINDS)
def test_a_missing_layer_is_named(refusal, kind):
    members = dict(KINDS[kind])
    name = upper_layer(members)
    del members[name]
    assert f"layer 2 of 2, {name}: it is missing" in refusal(tar(members))


@pytest.mark.parametrize("outer", ["plain", "gzip", "zstd"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_cut_archive_names_the_layer_that_it_ends_in(refusal, kind, outer):
    error = refusal(compress(tar(KINDS[kind]), outer)[:280_000])
    assert "cut off" in error and upper_layer(KINDS[kind]) in error


def test_an_archive_cut_between_members_says_so(refusal):
    name = upper_layer(KINDS["oci-gzip"])
    assert f"may be cut off after {name}" in refusal(tar({name: KINDS["oci-gzip"][name]}))


@pytest.mark.parametrize("kind", ["old-docker", "oci-gzip"])
def test_a_changed_configuration_is_corrupt(refusal, kind):
    [name] = [name for name, data in KINDS[kind].items() if data == IMAGE.config()]
    error = refusal(tar(KINDS[kind] | {name: IMAGE.config().replace(b"amd64", b"arm64")}))
    assert f"{name}: it is corrupt" in error


def test_damage_to_another_image_does_not_matter(tmp_path):
    members = oci(Image([LOWER], name="sound"), IMAGE)
    path = tmp_path / "image.tar"
    path.write_bytes(tar(members | {upper_layer(members): b"junk"}))
    with piped(path) as pipe:
        assert "a.py" in assertcat("list", "--image=-:sound", stdin=pipe).stdout


def header_of_size(size):
    info = tarfile.TarInfo("huge.bin")
    info.size = size
    return info.tobuf(tarfile.GNU_FORMAT) + bytes(1024)


def index_that_doubles():
    layout = Layout()
    descriptor = layout.add_image(Image([LOWER]))
    for _ in range(60):
        descriptor = layout.add({"manifests": [descriptor] * 2}, "")
    return layout.members(descriptor)


REFUSED = {
    "neither a manifest.json nor an index.json": b"",
    "no tar archive": NOISE,
    "use --root": tar(LOWER),
    "manifest.json: parse error": tar({"manifest.json": "[{"}),
    "manifest.json: key 'Config' not found": tar({"manifest.json": "[{}]"}),
    "nested too deeply": tar({"index.json": "[" * 200_000}),
    "holds no image": tar({"index.json": '{"manifests": null}'}),
    "no SHA-256": tar({"index.json": json.dumps({"manifests": [{"digest": "sha256:../../x"}]})}),
    "larger than the limit of 8 MiB": tar({"index.json": " " * (9 << 20)}),
    "more manifests than the limit": tar(index_that_doubles()),
    "/b is a hard link to /a": tar(oci(Image([{"b": HardLink("a")}]))),
    "longer than the limit of 4096": tar(oci(Image([{"a/" * 3000: ""}]))),
    "/huge.bin it expands to more than the limit": tar(oci(Image([header_of_size(1 << 40)]))),
    "/a/.wh. names no file": tar(oci(Image([{"a/.wh.": ""}]))),
    "compressed more than once": gzip.compress(gzip.compress(tar(LOWER))),
    "at huge.bin: it is larger than the limit": gzip.compress(header_of_size(1 << 40)),
    "for Windows": tar(oci(Image([LOWER], platform="windows/amd64"))),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_the_error_names_the_cause(refusal, cause):
    error = refusal(REFUSED[cause])
    assert cause in error and len(error) < 500


def test_options_that_make_no_sense(tmp_path):
    def error(*arguments):
        return assertcat("walk", *arguments, code=2, cwd=tmp_path).stderr

    assert "docker save" in error("--image", "shop:latest")
    assert "not both" in error("--image", ".", "--root", ".")
    assert "needs --image" in error("--platform", "linux/amd64")
    assert "only one image" in error("--image=-:a", "--image=-:b")
    assert "use --root" in error("--image", ".")


def test_a_layout_names_nothing_outside_its_folder(tmp_path):
    members = old_docker(Image([LOWER]))
    manifest = json.loads(members["manifest.json"])
    write_tree(tmp_path, {"outside.tar": tar(LOWER)})
    manifest[0]["Layers"] = ["../outside.tar"]
    write_tree(tmp_path / "image", members | {"manifest.json": json.dumps(manifest)})
    assert "it is missing" in assertcat("list", "--image", tmp_path / "image", code=2).stderr


@pytest.fixture(scope="module")
def big_image(tmp_path_factory):
    """320 MB of Python, with one assertion at each end."""
    filler = "".join(f"value_{line} = {line * 7919}\n" for line in range(1000)) * 50
    modules = {f"{CATALOG}/m{number:03}.py": filler for number in range(320)}
    layer = LOWER | modules | {f"{CATALOG}/z.py": asserting("z"), "link": Path("opt")}
    path = tmp_path_factory.mktemp("big") / "image.tar"
    path.write_bytes(tar(oci(Image([tar(layer)], name=""), method="zstd")))
    return path


@pytest.mark.parametrize("temporary", ["folder", "none"])
@pytest.mark.parametrize("way", ["file", "pipe"])
def test_memory_does_not_follow_the_size(tmp_path, big_image, way, temporary):
    (tmp_path / "folder").mkdir()
    # GNU time, since a child of this process would count our own memory.
    command = ["time", "-f", "%M", PROGRAM, "list", "-j", "2", "--format", "json", "--image"]
    with piped(big_image) as pipe:
        done = subprocess.run(
            [*command, big_image if way == "file" else "-"],
            stdin=pipe,
            env={"TMPDIR": tmp_path / temporary},
            capture_output=True,
            check=True,
        )
    assert [site["message"] for site in json.loads(done.stdout)["assertions"]] == ["a", "z"]
    assert SANITIZED or int(done.stderr.split()[-1]) < 200_000
    assert list((tmp_path / "folder").iterdir()) == []
