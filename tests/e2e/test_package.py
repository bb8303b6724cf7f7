"""The packages hold a program that works outside the checkout, and the licences that it needs."""

import re
import subprocess
import tarfile
from pathlib import Path

import pytest
from buildah import messages_in, needs_static_program
from harness import PROGRAM, ROOT, assertcat, assertcat_json

pytestmark = needs_static_program

BUILD = PROGRAM.parent
DOCS = "share/doc/assertcat"


def output(*command, **options):
    return subprocess.check_output(command, text=True, **options)


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    output("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    return folder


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
