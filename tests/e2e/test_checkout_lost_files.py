"""Files that a compose file needs and the checkout has, but that the platform would not get."""

import subprocess
from pathlib import Path

import pytest
from harness import assertcat_json, write_tree

FILE = "antithesis/docker-compose.yaml"
TAGGED = {FILE: "services:\n  db:\n    image: db:${TAG}\n", "antithesis/.env": "TAG=1\n"}
SHARED = {"shared/base.yaml": "services: {db: {image: db}}\n"}
INCLUDING = SHARED | {FILE: "include: [../shared/base.yaml]"}
IDLE = {FILE: "services: {db: {image: db}, ui: {image: ui, profiles: [x], env_file: a.env}}"}
SEED = {"antithesis/seed/a.sql": ""}


def mounting(source):
    return {FILE: f"services:\n  db:\n    image: db\n    volumes: ['{source}:/seed']\n"}


def copying(sources):
    return {"antithesis/Dockerfile": f"FROM scratch\nCOPY {sources} /\n"}


def findings(folder):
    found = assertcat_json("audit", folder, code=None)["findings"]
    return [f"{f['file']}:{f['line']}: {f['severity']}: {f['message']}" for f in found]


@pytest.mark.parametrize(
    ("files", "text"),
    [
        (TAGGED | copying("docker-compose.yaml"), ':3: warning: this needs ".env", which the con'),
        (TAGGED | copying(".") | {"antithesis/.dockerignore": ".env"}, 'needs ".env"'),
        (TAGGED | copying("docker-compose.yaml .env"), None),
        (TAGGED, None),
        (TAGGED | copying("*.yaml") | {"antithesis/.env": "TAG=\n"}, None),
        (
            TAGGED
            | copying(".")
            | {"antithesis/.dockerignore": ".env", "b.sh": "rm .dockerignore; docker build ."},
            None,
        ),
        (
            TAGGED
            | copying("*.yaml")
            | {"b.sh": f"docker compose -f {FILE} config 2>/dev/null > c"},
            None,
        ),
        (TAGGED | copying("*.yaml") | {"b.sh": f"docker compose -f {FILE} config | tee c"}, None),
        (
            TAGGED | copying("*.yaml") | {"b.sh": f"docker compose -f {FILE} config 2>/dev/null"},
            'needs ".env"',
        ),
        (IDLE, None),
        (IDLE | {"antithesis/a.env": "set -a\n"}, None),
        (IDLE | {"antithesis/a.env": "A=$B\n"}, None),
        (IDLE | {"antithesis/.env": "COMPOSE_PROFILES=x\n"}, '"a.env" is not there'),
        (TAGGED | copying("*.yaml") | {FILE: "services: {db: {image: 'db:${TAG:-2}'}}"}, None),
        (TAGGED | copying("*.yaml") | {"ship.sh": f"envsubst < {FILE} | sponge {FILE}"}, None),
        (mounting("./seed") | SEED | copying("docker-compose.yaml"), ':4: warning: this needs "se'),
        (mounting("./seed") | SEED | copying("."), None),
        (mounting("./out") | {"antithesis/out/.keep": ""} | copying("docker-compose.yaml"), None),
        (mounting("./s") | SHARED | {"antithesis/s": Path("../shared")}, "a link that leaves"),
        (
            mounting("./s") | SHARED | {"antithesis/s": Path("../shared")} | copying("."),
            "a link that leaves",
        ),
        (mounting("./s") | SEED | {"antithesis/s": Path("seed")}, None),
        (INCLUDING | copying("."), ':1: error: "base.yaml" lies outside'),
        (INCLUDING, None),
        (
            SHARED
            | copying(".")
            | {FILE: "services: {db: {extends: {file: ../shared/base.yaml, service: db}}}"},
            "lies outside",
        ),
        (
            INCLUDING
            | copying(".")
            | {"ship.sh": f"docker compose -f {FILE} config > out/docker-compose.yaml"},
            None,
        ),
        (TAGGED | {"antithesis/.env": "TAG=1\nset -a\n"}, ".env:2: error: this line is not NAME"),
        (TAGGED | {"antithesis/.env": "TAG=1\n".encode("utf-16")}, "UTF-16"),
    ],
)
def test_what_the_platform_would_lack(tmp_path, files, text):
    found = findings(write_tree(tmp_path, files))
    assert [text in finding for finding in found if text] == [True] * bool(text), found
    assert len(found) == bool(text), found


def test_an_env_file_that_git_ignores_and_does_not_track(tmp_path):
    write_tree(tmp_path, TAGGED | {".gitignore": ".env\n"})
    subprocess.run("git init -q && git add .", shell=True, cwd=tmp_path, check=True)
    assert findings(tmp_path) == [
        f'{FILE}:3: note: this needs ".env", which Git ignores, so another checkout lacks it'
    ]
    subprocess.run(["git", "add", "-f", "antithesis/.env"], cwd=tmp_path, check=True)
    assert findings(tmp_path) == []
