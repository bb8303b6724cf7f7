"""Runs the recipes as docs/recipes.md gives them, and the example's Dockerfile."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from buildah import STEP, messages_in, needs_static_program, temporary_buildah
from harness import PROGRAM, ROOT, assertcat, assertcat_json, python_sdk, write_tree
from recipes import SHOP, recipe


def messages_of(folder):
    return {site["message"] for site in assertcat_json("list", folder)["assertions"]}


def declared_in(log):
    records = [json.loads(line).get("antithesis_assert") for line in log.read_text().splitlines()]
    return {record["message"] for record in records if record and not record["hit"]}


@pytest.fixture(scope="module")
def buildah():
    with temporary_buildah() as builder:
        builder.add_base_images()
        yield builder


def start(buildah, name, *command, env):
    """Starts the image, with its own command or another, and a folder /out that all may write."""
    container, root = buildah.container(name)
    (root / "out").mkdir()
    (root / "out").chmod(0o777)
    settings = buildah.configuration(name)["config"]
    command = [*settings["Entrypoint"], *(command or settings["Cmd"])]
    return buildah.run(container, *command, env=env), root


def test_the_manual_shows_the_step_that_is_tested():
    pages = "README.md", "docs/dockerfile-step.md", "docs/recipes.md"
    for page in *pages, "examples/shop/Dockerfile":
        assert STEP in (ROOT / page).read_text()


@needs_static_program
def test_the_example_builds_runs_and_passes_the_audit(buildah):
    buildah.build("example", SHOP, (SHOP / "Dockerfile").read_text())
    output, root = start(buildah, "example", env={"ANTITHESIS_OUTPUT_DIR": "/out"})
    assert output.endswith("orders paid")
    assert declared_in(root / "out/sdk.jsonl") == messages_of(SHOP)
    assertcat("audit", "--strict", "--image", buildah.save("example", "oci-archive"))


@needs_static_program
def test_a_python_service(buildah, project):
    helper = "from antithesis.assertions import reachable\nreachable('looked', {})\n"
    write_tree(project, {"test/shop/helper_look.py": helper})
    buildah.build("service", project, recipe("A Python service", "dockerfile"))
    program = ["python3", "-c", "import checkout.orders"]
    _, root = start(buildah, "service", *program, env={"ANTITHESIS_OUTPUT_DIR": "/out"})
    assert declared_in(root / "out/sdk.jsonl") == messages_of(SHOP / "checkout") | {"looked"}
    assertcat("audit", "--strict", "--image", buildah.save("service", "oci-archive"))


@needs_static_program
def test_a_multi_stage_cpp_build(buildah):
    buildah.build("inventory", SHOP, recipe("A multi-stage C++ build", "dockerfile"))
    _, root = start(buildah, "inventory", env={"ANTITHESIS_OUTPUT_DIR": "/out"})
    expected = messages_of(SHOP / "inventory")
    assert declared_in(root / "out/sdk.jsonl") == messages_in(root / "antithesis-manifest")
    assert messages_in(root / "antithesis-manifest") == expected and len(expected) == 3
    # The stand-in base has no C library: its containers borrow the machine's.
    image = buildah.save("inventory", "oci-archive")
    assertcat("audit", "--strict", "--ignore=missing-library", "--image", image)


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(SHOP, tmp_path / "shop")


def shell(script, folder):
    path = os.pathsep.join([str(folder.parent / "bin"), str(PROGRAM.parent), os.environ["PATH"]])
    environment = {"PATH": path, "HOME": folder.parent}
    command = ["bash", "-eo", "pipefail", "-c", script]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@needs_static_program
def test_an_audit_of_the_image_in_ci(buildah, project):
    engine = shlex.join(map(str, buildah.command))
    options = shlex.join(["--isolation", "chroot", "--pull-never", *buildah.mounts])
    docker = f"""#!/bin/sh
case $1 in
build) shift; exec {engine} build {options} "$@";;
save) {engine} push -q "$2" docker-archive:../saved.tar && cat ../saved.tar && rm ../saved.tar;;
esac
"""
    write_tree(project.parent, {"bin/docker": docker})
    steps = re.findall("- run: (.*)", recipe("An audit in CI, with SARIF", "yaml"))
    done = shell("\n".join(steps), project)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Checked 7 assertions" in done.stdout


def test_verdicts_from_a_test_suite(tmp_path):
    script = re.search("```sh\n(.*?)```", (ROOT / "docs/report.md").read_text(), re.DOTALL)[1]
    program = "from antithesis.assertions import always\nalways({}, 'the sum is right', {{}})\n"
    test = f"""import subprocess
def test_sum():
    subprocess.run(["{sys.executable}", "sum.py"], cwd="src", check=True)
"""
    project = write_tree(tmp_path / "project", {"test_sum.py": test})
    write_tree(tmp_path, {"bin/pytest": f"#!/bin/sh\nexec {sys.executable} -m pytest\n"})
    for is_right in False, True:
        write_tree(project, {"src/sum.py": program.format(is_right)})
        done = shell(f"export PYTHONPATH={python_sdk('0.4.0')}\n{script}", project)
        assert done.returncode == (0 if is_right else 1), done.stdout + done.stderr
        assert ("false in 1 of 1" in done.stdout) != is_right
