"""A plan against the image that buildah or BuildKit builds. ASSERTCAT_SEEDS=200 tries more."""

import json
import os
import stat
import subprocess
from collections import Counter

import pytest
from buildah import needs_static_program, temporary_buildah
from harness import PROGRAM, ROOT, assertcat_json, write_tree
from random_dockerfiles import random_checkout

pytestmark = needs_static_program

PRINT_PLAN = PROGRAM.parent / "tests/print_plan"


@pytest.fixture(scope="module")
def buildah():
    with temporary_buildah() as builder:
        builder.add_base_images()
        yield builder


def plan_of(context):
    if not PRINT_PLAN.exists():
        subprocess.run(["cmake", "--build", PROGRAM.parent, "--target", "print_plan"], check=True)
    tool = [PRINT_PLAN, context / "Dockerfile", context]
    return json.loads(subprocess.run(tool, capture_output=True, check=True).stdout)


def facts_of(path):
    status = path.lstat()
    facts = {"exists": True, "mode": stat.S_IMODE(status.st_mode), "owner": status.st_uid}
    if path.is_symlink():
        return facts | {"type": "link", "text": os.readlink(path)}
    if path.is_dir():
        return facts | {"type": "folder"}
    return facts | {"type": "file", "text": path.read_bytes().decode(errors="replace")}


def compare_files(files, root):
    """Gives the number of facts that were compared."""
    compared = 0
    for name, known in files.items():
        path = root / name.lstrip("/")
        if not known["exists"]:
            continue
        assert os.path.lexists(path), name
        if known.pop("is_complete", False):
            assert [child for child in os.listdir(path) if f"{name}/{child}" not in files] == []
        real = facts_of(path)
        assert known == {key: real.get(key) for key in known}, name
        compared += len(known)
    return compared


def compare_with_image(buildah, context):
    """Gives the number of facts that were compared, and the rules that the plan breaks."""
    buildah.build("real", context, (context / "Dockerfile").read_text())
    plan = plan_of(context)
    container, root = buildah.container("real")
    compared = compare_files(plan.pop("files"), root)
    buildah("rm", container)

    config = buildah.configuration("real")["config"]
    variables = dict(each.split("=", 1) for each in config.get("Env", []))
    assert plan.pop("environment").items() <= variables.items()
    assert plan == {key: config.get(key) or type(value)() for key, value in plan.items()}

    saved = buildah.save("real", "docker-archive")
    on_image = assertcat_json("audit", "--image", saved, code=None)["findings"]
    saved.unlink()
    buildah("rmi", "real")
    on_plan = assertcat_json("audit", context, code=None)["findings"]
    on_plan = [finding for finding in on_plan if finding["rule"] != "unfollowed-step"]
    for finding in on_plan:
        assert any(
            real["rule"] == finding["rule"] and finding["message"].endswith(real["message"])
            for real in on_image
        ), f"{finding} is not among {[(f['rule'], f['file'], f['message']) for f in on_image]}"
    rules = Counter(finding["rule"] for finding in on_plan)
    assert rules <= Counter(finding["rule"] for finding in on_image)
    return compared, rules


@pytest.mark.parametrize("seed", [117, *range(int(os.environ.get("ASSERTCAT_SEEDS", "8")))])
def test_what_a_random_plan_calls_known_is_so(buildah, seed, tmp_path):
    files = random_checkout(seed)
    print(files["Dockerfile"], files[".dockerignore"], sep="\n\n")
    compared, _ = compare_with_image(buildah, write_tree(tmp_path, files))
    assert compared > 0 or "xargs" in files["Dockerfile"]


def test_a_plan_with_nothing_unknown_has_the_findings_of_its_image(buildah, tmp_path):
    dockerfile = """\
FROM debian:12
COPY app /app
COPY load /opt/antithesis/test/v1/shop
RUN mkdir /opt/antithesis/catalog && cd /opt/antithesis && ln -s /app/lib ../app catalog
"""
    files = random_checkout(0) | {"Dockerfile": dockerfile, ".dockerignore": "**/*.tmp"}
    _, rules = compare_with_image(buildah, write_tree(tmp_path, files))
    assert rules.keys() == {
        *("bad-interpreter", "broken-entry", "missing-shebang"),
        *("not-executable", "uncataloged-file", "unknown-prefix"),
    }


@pytest.mark.parametrize("step", ["COPY a*.py /opt/antithesis/d", "COPY *.py /opt/antithesis/d"])
def test_a_wildcard_with_no_final_slash_makes_one_file(buildah, tmp_path, step):
    write_tree(tmp_path, {"a.py": "a\n", "b.py": "b\n", "Dockerfile": f"FROM scratch\n{step}\n"})
    buildah.build("one", tmp_path, (tmp_path / "Dockerfile").read_text())
    files = plan_of(tmp_path)["files"]
    assert files["/opt/antithesis/d"]["type"] == "file"
    assert compare_files(files, buildah.container("one")[1]) > 0


def test_the_shop_example(buildah):
    compared, rules = compare_with_image(buildah, ROOT / "examples/shop")
    assert compared > 50
    assert not rules


def test_mounts_triggers_and_ignore_files_against_buildkit(engine, tmp_path):
    dockerfile = """\
# escape=`
FROM busybox AS first
ARG TOP=/opt/antithesis
ENV SHOP=${TOP}/test/v1/shop
COPY app /build
ONBUILD COPY --chmod=750 load $SHOP/
ONBUILD RUN mkdir -p /opt/antithesis/catalog && `
  ln -s $SHOP /opt/antithesis/catalog
FROM first
WORKDIR /srv
RUN --mount=type=bind,source=app,target=in cp -r in/lib copied
RUN --mount=from=first,source=/build,target=/m,rw touch /m/gone && cp -a /m /srv/all
RUN --mount=type=tmpfs,target=/srv/copied touch /srv/copied/gone
RUN --mount=type=cache,target=/opt/antithesis/test/v1/shop rm -f $SHOP/*
COPY --from=0 --chown=7 /build/lib/*.py ./
"""
    files = random_checkout(0) | {"Dockerfile": dockerfile, ".dockerignore": "load"}
    files |= {f"app/lib/{name}": "" for name in ("a.md", "b.md", "c.txt", "az1", "z1", "d.old")}
    patterns = "**/*.sh\napp/**.txt\napp/lib/[!a].md\n**z*\n**.old"
    context = write_tree(tmp_path / "context", files | {"Dockerfile.dockerignore": patterns})
    root = tmp_path / "root"
    engine.build("planned", context, buildkit=True)
    container = engine.docker("create", "planned", "true")
    engine.docker("export", "-o", tmp_path / "root.tar", container)
    engine.docker("rm", container)
    root.mkdir()
    subprocess.run(["tar", "-xpf", tmp_path / "root.tar", "-C", root], check=True)
    assert compare_files(plan_of(context)["files"], root) > 100
