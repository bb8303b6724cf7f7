"""--image: the kinds of archive, how layers combine, and choosing among images."""

import json
import os
import random
import select
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest
from harness import PROGRAM, assertcat, assertcat_json, write_tree
from saved_images import (
    CATALOG,
    FOLDER,
    OCI,
    HardLink,
    Image,
    Layout,
    asserting,
    blob_path,
    compress,
    digest,
    named,
    new_docker,
    oci,
    old_docker,
    piped,
    tar,
)

KINDS = {
    "old-docker": old_docker,
    "old-docker-gzip": lambda image: old_docker(image, method="gzip"),
    "new-docker": new_docker,
    "oci-plain": lambda image: oci(image, method="plain"),
    "oci-gzip": oci,
    "oci-zstd": lambda image: oci(image, method="zstd"),
    "oci-sha512": lambda image: oci(image, algorithm="sha512"),
}


def messages(*arguments, **options):
    listed = assertcat_json("list", *arguments, **options)
    return {site["file"]: site["message"] for site in listed["assertions"]}


def one_site(message, **options):
    return Image([{f"{CATALOG}/a.py": asserting(message)}], **options)


@pytest.fixture
def save(tmp_path):
    def write(members, name="image.tar"):
        (tmp_path / name).write_bytes(tar(members))
        return tmp_path / name

    return write


@pytest.mark.parametrize("way", ["file", "folder", "pipe", "redirect", "gzip", "zstd", "gzip-pipe"])
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_archive_gives_the_same(tmp_path, kind, way):
    lower = {"app/kept.py": asserting("kept"), "app/gone.py": asserting("gone")}
    upper = {"app/.wh.gone.py": "", "app/run": "#!/usr/bin/python3\n" + asserting("script")}
    members = KINDS[kind](Image([lower, {}, {CATALOG: Path("/app")}, {}, upper]))
    path = tmp_path / "image"
    if way == "folder":
        write_tree(path, members)
    else:
        path.write_bytes(compress(tar(members), way.removesuffix("-pipe")))

    for slow in [], ["--no-shortcuts"]:
        if way.endswith("pipe") or way == "redirect":
            with path.open() if way == "redirect" else piped(path) as stream:
                found = messages("--image", "-", *slow, stdin=stream)
        else:
            found = messages("--image", path, *slow)
        assert found == {"kept.py": "kept", "run": "script"}


A, B = asserting("a"), asserting("b")
CHANGESETS = {
    "a later file replaces an earlier": ([{"x.py": A}, {"x.py": B}], {"x.py": "b"}),
    "a whiteout hides a folder": ([{"d/e/x.py": A, "y.py": A}, {".wh.d": ""}], {"y.py": "a"}),
    "a whiteout spares its own layer": (
        [{"x.py": A, "d/x.py": A}, {"x.py": B, ".wh.x.py": "", "d/y.py": B, ".wh.d": ""}],
        {"x.py": "b", "d/y.py": "b"},
    ),
    "a file comes back": ([{"x.py": A}, {".wh.x.py": ""}, {"x.py": B}], {"x.py": "b"}),
    "an opaque folder, wherever its mark stands": (
        [{"d/e/x.py": A, "y.py": A}, {"d/e/z.py": B, "d/.wh..wh..opq": ""}],
        {"d/e/z.py": "b", "y.py": "a"},
    ),
    "a folder over a folder merges": ([{"d/x.py": A}, {"d": FOLDER}], {"d/x.py": "a"}),
    "a file over a folder": ([{"d.py/x.py": A}, {"d.py": B}, {"z": FOLDER}], {"d.py": "b"}),
    "a folder over a file": ([{"d.py": A}, {"d.py/x.py": B}], {"d.py/x.py": "b"}),
    "a hard link outlives its target": (
        [{"x.dat": A}, {"y.py": HardLink("x.dat")}, {".wh.x.dat": ""}],
        {"y.py": "a"},
    ),
    "a hard link keeps the old bytes": (
        [{"x.py": A, "y.py": HardLink("./x.py")}, {"x.py": B}],
        {"x.py": "b", "y.py": "a"},
    ),
    "a link names a file of a later layer": (
        [{"x.py": Path("d.txt")}, {"d.txt": A}],
        {"x.py": "a"},
    ),
    "entries and whiteouts go through a link": (
        [{"usr/lib/x.py": A, "lib": Path("usr/lib")}, {"lib/y.py": B, "lib/.wh.x.py": ""}],
        {"usr/lib/y.py": "b"},
    ),
    "an opaque folder over a link leaves the target alone": (
        [{"usr/x.py": A, "d": Path("usr")}, {"d/.wh..wh..opq": "", "d": FOLDER, "d/y.py": B}],
        {"usr/x.py": "a", "d/y.py": "b"},
    ),
    "no name leaves the root": (
        [{"../../x.py": A, "/y.py": A, "up": Path("../../.."), "up/z.py": B}],
        {"x.py": "a", "y.py": "a", "z.py": "b"},
    ),
    "names that are long or not ASCII": (
        [{"é" * 100 + "/e\u0301.py": A, "l.py": HardLink("é" * 100 + "/e\u0301.py")}],
        {"é" * 100 + "/e\u0301.py": "a", "l.py": "a"},
    ),
    "a layer of no bytes": ([b"", {"x.py": A}], {"x.py": "a"}),
}


@pytest.mark.parametrize("name", CHANGESETS)
def test_layers_combine_as_the_specification_says(tmp_path, save, name):
    layers, expected = CHANGESETS[name]
    path = save(oci(Image(layers)))
    assert messages("/", "--image", path, cwd=tmp_path) == expected
    assert ".wh." not in assertcat("walk", "/", "--image", path).stdout
    assert list(tmp_path.iterdir()) == [path]


def test_a_link_never_leads_to_the_host(tmp_path, save):
    write_tree(tmp_path, {"host.py": asserting("host")})
    path = save(oci(Image([{f"{CATALOG}/x.py": tmp_path / "host.py"}])))
    [entry] = assertcat_json("walk", "--image", path)["entries"]
    assert entry["reason"] == "dangling"


def test_a_sparse_file_has_its_holes(tmp_path, save):
    source = tmp_path / "x.cpp"
    with source.open("wb") as file:
        file.write(b'#include "antithesis_sdk.h"\n/*')
        file.seek(1 << 20)
        file.write(b'*/ void f() { REACHABLE("past the hole"); }\n')
    layer = subprocess.check_output(["tar", "-cS", "x.cpp"], cwd=tmp_path)
    assert len(layer) < 1 << 16
    path = save(old_docker(Image([layer])))
    for slow in [], ["--no-shortcuts"]:
        assert messages("/x.cpp", "--image", path, *slow) == {"x.cpp": "past the hole"}


def random_changeset(rng, state, number):
    """Changes `state`, a map of paths to content, and gives the layer that says the same."""
    layer = {}
    for top in rng.sample(["a", "b", "c", "d"], 3):
        folder = "/".join([CATALOG, top, *rng.choices("xy", k=rng.randrange(3))])
        path = f"{folder}/{rng.choice(['m.py', 'n.py', 'data.txt', 'tool'])}"
        action = rng.choice(["add"] * 4 + ["link", "remove", "opaque"])
        if action in ("remove", "opaque"):
            for old in [old for old in state if old.startswith(folder + "/")]:
                del state[old]
            above, name = folder.rsplit("/", 1)
            layer[f"{above}/.wh.{name}" if action == "remove" else f"{folder}/.wh..wh..opq"] = ""
        if action == "link":
            layer[path] = state[path] = Path("/", rng.choice([*state, "nowhere"]))
        elif action != "remove":
            layer[path] = state[path] = "#!/usr/bin/python3\n" + asserting(f"{number} {path}")
    return dict(rng.sample(sorted(layer.items()), len(layer)))


@pytest.mark.parametrize("seed", range(20))
def test_random_layers_give_what_the_unpacked_tree_gives(tmp_path, save, seed):
    rng = random.Random(seed)
    state = {f"{CATALOG}/base.py": asserting("base")}
    layers = [dict(state)] + [random_changeset(rng, state, number) for number in range(12)]
    path = save(rng.choice(list(KINDS.values()))(Image(layers)))
    root = write_tree(tmp_path / "root", state)
    for command in ["walk"], ["list"], ["list", "--no-shortcuts"]:
        expected = assertcat(*command, "--root", root, "--format", "json").stdout
        assert assertcat(*command, "--image", path, "--format", "json").stdout == expected
        with piped(path) as pipe:
            assert (
                assertcat(*command, "--image", "-", "--format", "json", stdin=pipe).stdout
                == expected
            )
    assert messages("--root", root)["base.py"] == "base"


def test_a_link_may_give_a_jar_its_name(tmp_path, save):
    jar = tmp_path / "app.bin"
    with zipfile.ZipFile(jar, "w") as archive:
        archive.writestr("filler", random.Random(1).randbytes(400_000))
        archive.writestr("Broken.class", b"\xca\xfe\xba\xbe com/antithesis/sdk/Assert")
    files = {"srv/app.bin": jar.read_bytes(), f"{CATALOG}/app.jar": Path("/srv/app.bin")}
    expected = assertcat("list", "--root", write_tree(tmp_path / "root", files)).stderr
    assert "Broken.class" in expected
    path = save(oci(Image([files])))
    with piped(path) as pipe:
        assert assertcat("list", "--image", "-", stdin=pipe).stderr == expected
    assert assertcat("list", "--image", path).stderr == expected


def test_a_file_that_was_not_kept_is_read_again_or_is_an_error(tmp_path, save):
    # Its name and its first bytes are those of no source file.
    fragment = b"/*" + bytes(300) + b'*/ void f() { REACHABLE("fragment"); }\n'
    unit = '#include "antithesis_sdk.h"\n#include "table.bin"\n'
    path = save(oci(Image([{f"{CATALOG}/table.bin": fragment}, {f"{CATALOG}/a.cpp": unit}])))
    assert messages("--image", path) == {"table.bin": "fragment"}
    with piped(path) as pipe:
        done = assertcat("list", "--image", "-", stdin=pipe, code=2)
    assert "table.bin" in done.stderr and "Save the image to a file" in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize("kind", [old_docker, new_docker, oci])
def test_several_images_ask_which(save, kind):
    web = one_site("web", name="docker.io/library/web:latest")
    path = save(kind(web, one_site("db", name="example.com:5000/db:2")), "a:b.tar")
    asked = assertcat("list", "--image", path, code=2).stderr
    assert f"--image {path}:{web.name}" in asked and f"{path}:example.com:5000/db:2" in asked
    for name in "web", "web:latest", web.name, digest(web.config())[7:19]:
        assert messages("--image", f"{path}:{name}") == {"a.py": "web"}
    with piped(path) as pipe:
        assert messages("--image=-:example.com:5000/db:2", stdin=pipe) == {"a.py": "db"}
    assert 'no image named "wb"' in assertcat("list", "--image", f"{path}:wb", code=2).stderr


def test_one_image_with_two_names_is_one(save):
    path = save(oci(one_site("a", name="one"), one_site("a", name="two")))
    assert messages("--image", path) == messages("--image", f"{path}:two") == {"a.py": "a"}


def multi_platform(platforms):
    """As BuildKit writes it: a nested index, with an attestation and a platform that is absent."""
    layout = Layout()
    manifests = [layout.add_image(one_site(name, platform=name)) for name in platforms]
    attestation = {"vnd.docker.reference.type": "attestation-manifest"}
    manifests += [
        layout.add_image(Image([b"{}"], platform="unknown/unknown"), annotations=attestation),
        {"mediaType": f"{OCI}.manifest.v1+json", "digest": digest(b"absent"), "size": 6},
        layout.add(b"<xml/>", "application/xml"),
    ]
    index = layout.add({"manifests": manifests}, f"{OCI}.index.v1+json", **named("shop"))
    return layout.members(index)


def test_several_platforms_ask_which(save):
    path = save(multi_platform(["linux/amd64", "linux/arm64/v8"]))
    asked = assertcat("list", "--image", path, code=2).stderr
    assert "--platform linux/amd64" in asked and "--platform linux/arm64/v8" in asked
    assert "unknown" not in asked
    assert messages("--image", path, "--platform", "linux/arm64") == {"a.py": "linux/arm64/v8"}
    refused = assertcat("list", "--image", path, "--platform", "linux/arm", code=2)
    assert "no image for linux/arm" in refused.stderr


def test_the_only_platform_that_was_saved_needs_no_choice(save):
    assert messages("--image", save(multi_platform(["linux/amd64"]))) == {"a.py": "linux/amd64"}


@pytest.mark.parametrize("absent", [["config", "layers"], ["layers"]])
def test_a_platform_whose_manifest_was_saved_without_its_blobs_is_passed_over(save, absent):
    members = multi_platform(["linux/arm64", "linux/amd64"])

    def remove_blobs_of(platform):
        image = one_site(platform, platform=platform)
        blobs = {"config": image.config(), "layers": compress(image.tars()[0], "gzip")}
        for name in absent:
            del members[blob_path(blobs[name])]

    remove_blobs_of("linux/arm64")
    path = save(members)
    with piped(path) as pipe:
        assert messages("--image", "-", stdin=pipe) == {"a.py": "linux/amd64"}
    assert messages("--image", path) == {"a.py": "linux/amd64"}
    refused = assertcat("list", "--image", path, "--platform", "linux/arm64", code=2)
    assert "no image for linux/arm64" in refused.stderr

    remove_blobs_of("linux/amd64")
    assert "it is missing" in assertcat("list", "--image", save(members), code=2).stderr


@pytest.mark.parametrize("kept", [["manifest", "config"], ["manifest"], []])
def test_another_platform_does_not_stand_in_for_an_incomplete_amd64(save, kept):
    layout = Layout()
    amd64 = one_site("amd64")
    listed = [
        layout.add_image(amd64, platform={"os": "linux", "architecture": "amd64"}),
        layout.add_image(one_site("arm64", platform="linux/arm64")),
    ]
    members = layout.members(layout.add({"manifests": listed}, f"{OCI}.index.v1+json"))
    blobs = {
        "manifest": "blobs/" + listed[0]["digest"].replace(":", "/"),
        "config": blob_path(amd64.config()),
        "layer": blob_path(compress(amd64.tars()[0], "gzip")),
    }
    for name in blobs.keys() - kept:
        del members[blobs[name]]
    path = save(members)
    refused = assertcat("audit", "--image", path, code=2).stderr
    assert "linux/amd64, which Antithesis runs, is incomplete" in refused
    assert messages("--image", path, "--platform", "linux/arm64") == {"a.py": "arm64"}


def test_several_images_are_told_apart_in_any_order(tmp_path, save):
    save(oci(one_site("web")), "web.tar")
    save(oci(one_site("db")), "db.tar")
    first = assertcat_json("list", "--image", "web.tar", "--image", "db.tar", cwd=tmp_path)
    assert first == assertcat_json("list", "--image", "db.tar", "--image", "web.tar", cwd=tmp_path)
    found = {site["image"]: site["message"] for site in first["assertions"]}
    assert found == {"web.tar": "web", "db.tar": "db"}


def test_documents_as_an_editor_saves_them(save):
    members = old_docker(one_site("a"))
    pretty = json.dumps(json.loads(members["manifest.json"]), indent="\t")
    members["manifest.json"] = "\ufeff\r\n" + pretty.replace("\n", "\r\n")
    path = save({f"./{name}": content for name, content in members.items()})
    with piped(path) as pipe:
        assert messages("--image", path) == messages("--image", "-", stdin=pipe) == {"a.py": "a"}


def test_special_files_are_listed_but_never_opened(save):
    path = save(oci(Image([{f"{CATALOG}/pipe.py": ("", {"type": tarfile.FIFOTYPE})}])))
    [entry] = assertcat_json("walk", "--image", path)["entries"]
    assert entry["reason"] == "special-file"


def test_progress_shows_on_a_terminal(save):
    data = save(oci(one_site("a"))).read_bytes()
    screen, terminal = os.openpty()
    command = [PROGRAM, "walk", "--image", "-"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": terminal}
    with subprocess.Popen(command, env={"TERM": "xterm"}, **pipes) as process:
        os.close(terminal)
        process.stdin.write(data[:1024])
        process.stdin.flush()
        shown = b""
        while b"MiB" not in shown and select.select([screen], [], [], 60)[0]:
            shown += os.read(screen, 1000)
        process.communicate(data[1024:])
    os.close(screen)
    assert b"Reading the image on standard input: 0 MiB" in shown
    assert process.returncode == 0
