"""What the paths of a command line may name: images, Dockerfiles, compose files, several things."""

import gzip
import json
from pathlib import Path

import pytest
from harness import assertcat, assertcat_json, write_tree
from repositories import DOCKERFILE, IMPORT, SHOP, dynamic, module
from saved_images import CATALOG, Image, oci, tar

COMPOSE = """services:
  shop:
    image: shop
    build: {context: .., dockerfile: docker/shop.Dockerfile}
    logging: {driver: none}
"""


def test_a_saved_image_needs_no_option(tmp_path):
    members = oci(Image([{f"{CATALOG}/a.py": module("a") + dynamic("x")}]))
    archive = tar(members)
    write_tree(tmp_path, {"a.tar": archive, "a.tar.gz": gzip.compress(archive), "src/a.py": ""})
    write_tree(tmp_path / "layout", members)
    for command in "audit", "list", "walk":
        expected = assertcat(command, "--image", "a.tar", cwd=tmp_path, code=None).stdout
        assert "a.py" in expected
        for path in "a.tar", "a.tar.gz", "layout":
            assert assertcat(command, path, cwd=tmp_path, code=None).stdout == expected
    both = assertcat_json("list", "a.tar", "layout", cwd=tmp_path)["assertions"]
    assert [site["image"] for site in both] == ["a.tar", "layout"]
    assert "--image FILE src" in assertcat("audit", "a.tar", "src", cwd=tmp_path, code=2).stderr
    assert "cannot read the image" in assertcat("audit", "b.tar", cwd=tmp_path, code=2).stderr


@pytest.fixture
def audit(tmp_path):
    files = {name: text for name, text in SHOP.items() if name != "Dockerfile"}
    files |= {
        "docker/shop.Dockerfile": DOCKERFILE,
        "docker/plain.Dockerfile": "FROM python:3.12-slim\nRUN pip install .\nCOPY lib /app\n",
        "docker/broken.Dockerfile": "RUN antithesis_\n",
        "docker/config.Dockerfile": "FROM scratch\nCOPY config/docker-compose.yaml /\n",
        "config/docker-compose.yaml": COMPOSE,
        "lib/a.py": module("of the library"),
        "other/b.py": IMPORT + dynamic("b"),
    }
    write_tree(tmp_path, files)

    def run(*paths):
        result = assertcat_json("audit", *paths, cwd=tmp_path, code=None)
        return {(finding["rule"], finding["file"]) for finding in result["findings"]}

    return run


OF_THE_SHOP = {
    ("dynamic-message", "app/orders.py"),
    ("uncataloged-file", "test/shop/parallel_driver_buy.py"),
    ("unknown-prefix", "test/shop/check.sh"),
}


def test_a_dockerfile_stands_for_its_image_alone(audit):
    assert audit("docker/shop.Dockerfile") == OF_THE_SHOP
    # Nothing in it speaks of Antithesis.
    assert audit("docker/plain.Dockerfile") == {("missing-catalog", "docker/plain.Dockerfile")}
    assert audit("docker/broken.Dockerfile") == {("bad-dockerfile", "docker/broken.Dockerfile")}
    assert audit("docker/shop.Dockerfile", "other") == OF_THE_SHOP | {
        ("dynamic-message", "other/b.py")
    }


@pytest.mark.parametrize("path", ["config/docker-compose.yaml", "docker/config.Dockerfile"])
def test_a_compose_file_stands_for_itself_and_its_images(audit, path):
    assert audit(path) == OF_THE_SHOP | {("compose-logging", "config/docker-compose.yaml")}


def test_several_paths_are_one_catalog(tmp_path):
    wrapper = IMPORT + "def check(m):\n    reachable(m, {})\n"
    files = {
        "r/a/x.py": module("shared"),
        "r/a/linked": Path("../c"),
        "r/b/checks.py": wrapper,
        "r/b/y.py": "from checks import check\ncheck('wrapped')\n" + module("shared"),
        "r/b/z.py": module("not named"),
        "r/c/w.py": module("behind a link"),
        "r/ab/v.py": module("not named either"),
    }
    write_tree(tmp_path, files)
    paths = "r/a", "r/b/y.py", "./r/a/x.py", "r/b/checks.py"
    sites = assertcat_json("list", *paths, cwd=tmp_path)["assertions"]
    assert [(site["file"], site["message"]) for site in sites] == [
        ("a/linked/w.py", "behind a link"),
        ("a/x.py", "shared"),
        ("b/y.py", "wrapped"),
        ("b/y.py", "shared"),
    ]
    found = assertcat_json("audit", *paths, "--select", "duplicate-message", cwd=tmp_path)
    assert [(f["file"], f["first"]["file"]) for f in found["findings"]] == [("b/y.py", "a/x.py")]
    built = assertcat("build", *paths, "-o", "m", "--format", "json", cwd=tmp_path).stdout
    assert json.loads(built)["properties"] == 3
    assert "cannot open r/e" in assertcat("list", "r/a", "r/e", cwd=tmp_path, code=2).stderr
