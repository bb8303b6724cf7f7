"""The Dockerfile step and --image, on images that buildah really builds."""

import json
import shutil
import tarfile
import time
from pathlib import Path

import pytest
from buildah import STEP, manifest_in, messages_in, needs_static_program, temporary_buildah
from harness import ROOT, assertcat, assertcat_json, write_tree
from saved_images import asserting, piped

pytestmark = needs_static_program

BUSYBOX = """\
FROM scratch
COPY busybox /bin/busybox
RUN ["/bin/busybox", "--install", "/bin"]
"""
SHOP = """\
FROM busybox
COPY shop /app
COPY retired.py /app/checkout/
COPY old /app/plugins
RUN mkdir -p /opt/antithesis/catalog && ln -s /app/checkout /app/inventory /app/plugins \
    /opt/antithesis/catalog && ln /app/plugins/linked.py /app/checkout/linked.py
RUN rm -r /app/checkout/retired.py /app/plugins && mkdir /app/plugins
COPY new /app/plugins
"""
FILES = {
    "retired.py": asserting("deleted in a later layer"),
    "old/old.py": asserting("in a folder that was replaced"),
    "old/linked.py": asserting("kept by a hard link"),
    "new/größe.py": ("# coding: shift_jis\n" + asserting("日本語")).encode("shift_jis"),
}


@pytest.fixture(scope="module")
def buildah():
    with temporary_buildah() as builder:
        context = write_tree(builder.folder / "context", FILES)
        shutil.copy("/bin/busybox", context)
        shutil.copytree(ROOT / "examples/shop", context / "shop")
        builder.build("busybox", context, BUSYBOX)
        builder.build("sources", context, SHOP, "--layers")
        builder.build("shop", context, "FROM sources\n" + STEP, "--layers")
        yield builder


def test_the_program_image_holds_only_the_program_and_licences(buildah):
    _, root = buildah.container("assertcat")
    assert sorted(path.name for path in root.iterdir()) == ["assertcat", "licenses"]


def test_the_step_the_root_and_every_archive_give_one_manifest(buildah, tmp_path):
    _, root = buildah.container("shop")
    step = root / "antithesis-manifest"
    docker = buildah.save("shop", "docker-archive")
    sources = [
        ["--root", root],
        ["--image", docker],
        ["--image", "-"],
        ["--image", buildah.save("shop", "oci-archive")],
        ["--image", buildah.save("shop", "oci", "--compression-format=zstd")],
    ]
    for number, source in enumerate(sources):
        with piped(docker) as pipe:
            assertcat("build", *source, "-o", tmp_path / str(number), stdin=pipe)
        assert manifest_in(tmp_path / str(number)) == manifest_in(step), source

    example = assertcat_json("list", ROOT / "examples/shop")["assertions"]
    assert {site["language"] for site in example} == {"python", "cpp"}
    expected = {site["message"] for site in example} | {"kept by a hard link", "日本語"}
    assert messages_in(step) == expected
    whole_tree = assertcat("walk", "/", "--root", root, "--format", "json").stdout
    assert assertcat("walk", "/", "--image", docker, "--format", "json").stdout == whole_tree


def test_the_step_leaves_only_the_manifest(buildah):
    layout = buildah.save("shop", "oci")

    def blob(descriptor):
        return layout / "blobs" / descriptor["digest"].replace(":", "/")

    [manifest] = json.loads((layout / "index.json").read_text())["manifests"]
    with tarfile.open(blob(json.loads(blob(manifest).read_text())["layers"][-1])) as layer:
        assert {Path(name).parts[0] for name in layer.getnames()} == {"antithesis-manifest"}


def test_an_unchanged_catalog_gives_an_identical_layer(buildah, tmp_path):
    time.sleep(1.1)  # a layer records whole seconds
    touch = "FROM sources\nRUN touch /app/checkout/*.py\n"
    buildah.build("touched", tmp_path, touch + STEP, "--layers", "--no-cache")
    last = [buildah.configuration(name)["rootfs"]["diff_ids"][-1] for name in ("shop", "touched")]
    assert last[0] == last[1]


def test_a_new_manifest_of_the_same_size_reaches_the_layer(buildah, tmp_path):
    reword = "FROM shop\nRUN sed -i s/refunded/returned/ /app/checkout/payments.py\n"
    buildah.build("reworded", tmp_path, reword + STEP)
    findings = assertcat_json("audit", "--image", buildah.save("reworded", "oci"))["findings"]
    assert "manifest-not-loaded" not in {finding["rule"] for finding in findings}


def test_the_step_needs_nothing_from_the_image_and_no_root(buildah, tmp_path):
    write_tree(tmp_path, {"catalog/größe.py": FILES["new/größe.py"], "out/.keep": ""})
    shutil.copytree(ROOT / "examples/shop", tmp_path / "catalog/shop")
    shutil.copy(buildah.save("shop", "oci-archive"), tmp_path / "out/shop.tar")
    mount = "RUN --mount=type=bind,from=assertcat,source=/assertcat,target=/assertcat"
    dockerfile = f"""\
FROM scratch
COPY catalog /opt/antithesis/catalog
COPY --chown=1234 out /out
USER 1234
{mount} ["/assertcat", "build", "-o", "/out/own"]
{mount} ["/assertcat", "build", "-o", "/out/other", "--image", "/out/shop.tar"]
"""
    buildah.build("bare", tmp_path, dockerfile)
    _, root = buildah.container("bare")
    assert {"日本語", "an item sells out"} <= messages_in(root / "out/own")
    _, shop = buildah.container("shop")
    assert manifest_in(root / "out/other") == manifest_in(shop / "antithesis-manifest")


def test_a_broken_catalog_fails_the_build(buildah, tmp_path):
    dockerfile = "FROM sources\nRUN rm -r /app/inventory\n" + STEP
    assert "inventory" in buildah.build("broken", tmp_path, dockerfile, code=1)


COMMAND = "/opt/antithesis/test/v1/shop/parallel_driver_orders.sh"
WITH_TEMPLATES = "FROM shop\nCOPY shop/test /opt/antithesis/test/v1\n"
WITH_USER = WITH_TEMPLATES + "RUN echo app:x:1000:50::/:/bin/sh > /etc/passwd\n"
AUDITS = {
    "sound": (WITH_TEMPLATES, set()),
    "user": (WITH_USER + f"RUN chmod 744 {COMMAND}\nUSER app", {"not-executable"}),
    "group": (WITH_USER + f"RUN chown :50 {COMMAND} && chmod 750 {COMMAND}\nUSER app", set()),
    "entry": (WITH_TEMPLATES + f'CMD ["{COMMAND}"]', {"command-as-entrypoint"}),
    "variable": ("FROM shop\nENV ANTITHESIS_ASSERTION_CATALOG=/app", {"platform-variable"}),
    "unregistered": ('FROM shop\nENTRYPOINT ["sleep", "9"]', {"manifest-not-loaded"}),
    "stale": ("FROM shop\nCOPY retired.py /app/checkout/", {"manifest-not-loaded"}),
}


def findings_of(*images):
    options = [word for image in images for word in ("--image", image)]
    findings = assertcat_json("audit", "--ignore", "platform-misses", *options, code=None)[
        "findings"
    ]
    return {finding["rule"] for finding in findings if finding["severity"] != "note"}


@pytest.mark.parametrize("name", AUDITS)
def test_the_audit_uses_the_configuration(buildah, name):
    dockerfile, rules = AUDITS[name]
    buildah.build(name, buildah.folder / "context", dockerfile)
    assert findings_of(buildah.save(name, "docker-archive")) == rules


def test_several_images_are_audited_as_one_system(buildah, tmp_path):
    clash = "from antithesis.assertions import unreachable\nunreachable('an item sells out', {})\n"
    files = {"catalog/clash.py": clash, "test/v1/shop/finally_count": "#!/bin/sh\n"}
    write_tree(tmp_path, files)
    buildah.build("checker", tmp_path, "FROM busybox\nCOPY . /opt/antithesis")
    buildah.build("driver", buildah.folder / "context", WITH_TEMPLATES)
    checker, driver = (buildah.save(name, "oci-archive") for name in ("checker", "driver"))
    assert findings_of(checker) == {"no-driver"}
    assert findings_of(checker, driver) == {"conflicting-kinds"}
