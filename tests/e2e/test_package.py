"""The packages hold a program that works outside the checkout, and the licences that it needs."""

import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from buildah import messages_in, needs_static_program
from harness import PROGRAM, ROOT, assertcat, assertcat_json, write_tree
from packages import make_packages
from saved_images import CATALOG, Image, asserting, oci, tar

pytestmark = needs_static_program

BUILD = PROGRAM.parent
DOCS = "share/doc/assertcat"
GO = """package main
import "github.com/antithesishq/antithesis-sdk-go/assert"
func main() { assert.Reachable("started", nil) }
"""
RUST = 'fn main() { antithesis_sdk::assert_reachable!("started", &json!({})); }\n'


def output(*command, **options):
    return subprocess.check_output(command, text=True, **options)


@pytest.fixture
def packages(tmp_path_factory):
    return make_packages(tmp_path_factory.getbasetemp())


@pytest.fixture(params=["tar.gz", "deb", "cmake --install"])
def prefix(request, packages, tmp_path):
    if request.param == "tar.gz":
        with tarfile.open(next(packages.glob("*.tar.gz"))) as archive:
            archive.extractall(tmp_path)
        return next(tmp_path.iterdir())
    if request.param == "deb":
        output("dpkg-deb", "--extract", next(packages.glob("*.deb")), tmp_path)
        return tmp_path / "usr"
    output("cmake", "--install", BUILD, "--prefix", tmp_path)
    return tmp_path


def test_the_installed_program_catalogs_the_installed_example(prefix):
    program, example = prefix / "bin/assertcat", prefix / DOCS / "examples/shop"
    output(program, "build", example, "-o", "manifest", cwd=prefix, env={})
    sites = assertcat_json("list", ROOT / "examples/shop")["assertions"]
    assert messages_in(prefix / "manifest") == {site["message"] for site in sites} != set()
    assert "Permission is hereby granted" in (prefix / DOCS / "licenses/tree-sitter").read_text()
    assert (prefix / DOCS / "licenses/common-licenses/LGPL-2.1").is_file()
    assert {path.name for path in prefix.iterdir()} == {"bin", "share", "manifest"}


def test_the_man_page_and_the_completions_are_installed(prefix):
    assert "--templates" in output("man", "-M", prefix / "share/man", "assertcat")
    places = {
        "bash-completion/completions/assertcat": "bash",
        "fish/vendor_completions.d/assertcat.fish": "fish",
        "zsh/site-functions/_assertcat": "zsh",
        "zsh/vendor-completions/_assertcat": "zsh",
    }
    for place, shell in places.items():
        assert (prefix / "share" / place).read_text() == assertcat("completion", shell).stdout


@pytest.mark.parametrize("installer", ["pip", "uv tool install", "uvx"])
def test_the_wheel_installs_and_runs(packages, tmp_path, installer):
    [wheel] = packages.glob("*.whl")
    tools = Path(sys.executable).parent
    options = {"cwd": tmp_path, "env": {"PATH": os.defpath, "HOME": tmp_path, "UV_OFFLINE": "1"}}
    if installer == "pip":
        output(sys.executable, "-m", "venv", "--without-pip", "venv", **options)
        pip = [tools / "pip", "--python", "venv", "--disable-pip-version-check"]
        output(*pip, "install", "--no-index", wheel, **options)
        program = [tmp_path / "venv/bin/assertcat"]
        assert (tmp_path / "venv/share/man/man1/assertcat.1").is_file()
    elif installer == "uvx":
        program = [tools / "uvx", "--from", wheel, "assertcat"]
    else:
        output(tools / "uv", "tool", "install", wheel, **options)
        program = [tmp_path / ".local/bin/assertcat"]
    example = ROOT / "examples/shop"
    assert output(*program, "list", example, **options) == assertcat("list", example).stdout


def test_the_wheel_is_well_formed_and_has_the_licences(packages, tmp_path):
    [wheel] = packages.glob("*.whl")
    tags = "py3-none-manylinux2014_x86_64.manylinux_2_17_x86_64.musllinux_1_1_x86_64"
    assert wheel.name.endswith(f"-{tags}.whl")
    # This checks every file against RECORD.
    output("/usr/bin/python3", "-m", "wheel", "unpack", wheel, "-d", tmp_path)
    [info] = tmp_path.glob("*/*.dist-info")
    named = re.findall("^License-File: (.*)", (info / "METADATA").read_text(), re.M)
    collected = [path for path in (BUILD / "licenses").rglob("*") if path.is_file()]
    assert {(info / "licenses" / name).read_bytes() for name in named} == {
        path.read_bytes() for path in collected
    }


# The first has only SSE3, the second what Rosetta has, and the last AVX2.
@pytest.mark.parametrize("processor", ["qemu64", "Westmere", "max"])
def test_an_emulated_processor_gives_the_same_bytes(processor, tmp_path):
    files = {f"{CATALOG}/{n}.py": asserting(f"message {n}") for n in range(20)}
    (tmp_path / "image.tar").write_bytes(tar(oci(Image([files]), method="gzip")))
    for arguments in (
        ["list", ROOT / "examples"],
        ["list", write_tree(tmp_path / "go", {"main.go": GO})],
        ["list", write_tree(tmp_path / "rust", {"main.rs": RUST})],
        ["list", "--image", tmp_path / "image.tar"],
        ["report", ROOT / "fixtures/runs/0.1.0"],
    ):
        arguments.append("--format=json")
        native = assertcat(*arguments, code=None)
        command = ["qemu-x86_64", "-cpu", processor, PROGRAM, *arguments]
        emulated = subprocess.run(command, capture_output=True, encoding="utf-8")
        assert (emulated.returncode, emulated.stdout) == (native.returncode, native.stdout)
        assert '"message"' in emulated.stdout, emulated.stderr


def test_the_deb_depends_on_nothing(packages):
    fields = output("dpkg-deb", "--field", next(packages.glob("*.deb")))
    assert "Package: assertcat" in fields and "Depends" not in fields


def test_every_linked_archive_has_its_licence():
    link = output("ninja", "-C", BUILD, "-t", "commands", "-s", "assertcat").split()
    archives = {Path(word).resolve() for word in link if re.fullmatch(r"/usr/.*\.a", word)}
    assert any(archive.name == "libarchive.a" for archive in archives)
    collected = {path.read_bytes() for path in (BUILD / "licenses").iterdir() if path.is_file()}
    for line in output("dpkg", "--search", *archives).splitlines():
        package = line.split(":")[0]
        assert Path("/usr/share/doc", package, "copyright").read_bytes() in collected, line


def test_the_version_names_the_parsers():
    pattern = r"assertcat \d+\.\d+\.\d+\nClang 19\.\d+\.\d+\ntree-sitter-python \d+\.\d+\.\d+\n"
    assert re.fullmatch(pattern, assertcat("--version").stdout.rstrip() + "\n")
