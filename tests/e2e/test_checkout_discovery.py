"""`audit` on a checkout: which builds and compose files count, and what leads to them."""

import pytest
from random_dockerfiles import asserting
from test_checkout import APP, BASE, DRIVER, REGISTER, audit, places

SOURCES = {"app/a.py": asserting("a")}
BARE = BASE + "COPY app /app\n"
LOAD = "FROM debian:12\nCOPY anytime_a /opt/antithesis/test/v1/shop/\n"
SERVICE = "services:\n  web:\n    image: {}\n    {}\n"
ACTION = """\
steps:
  - uses: docker/build-push-action@v6
    with:
      context: .
      file: ci/one/Dockerfile
      tags: |
        ${{ env.REGISTRY }}/shop:test-${{ github.sha }}
  - uses: docker/build-push-action@v6
    with:
      file: ci/two/Dockerfile
      tags: shop:release
"""


def rules(answer):
    return [rule for rule, _, _ in places(answer)]


@pytest.mark.parametrize(
    ("name", "text", "install", "found"),
    [
        ("requirements.txt", "antithesis==0.2.0\n", "pip install -r requirements.txt", True),
        ("deps/test.txt", "a\nantithesis\n", "pip install -r deps/test.txt", True),
        ("pyproject.toml", 'dependencies = ["antithesis>=0.2"]', "uv sync", True),
        ("requirements.txt", "# antithesis\nrequests\n", "pip install -r requirements.txt", False),
    ],
)
def test_an_image_may_get_the_sdk_from_a_list(tmp_path, name, text, install, found):
    files = {"Dockerfile": f"FROM python:3.12\nCOPY . /src\nRUN {install}\n", name: text}
    assert rules(audit(tmp_path, files | SOURCES)) == ["missing-catalog"] * found


@pytest.mark.parametrize(
    ("other", "found"),
    [(LOAD, ["Dockerfile"]), (APP, []), (LOAD.replace("debian:12", "shop"), [])],
    ids=["drivers", "twin", "built on it"],
)
def test_a_server_beside_an_image_for_the_platform(tmp_path, other, found):
    files = {"Dockerfile": BARE, "Dockerfile.load": other, "anytime_a": DRIVER} | SOURCES
    assert [file for _, file, _ in places(audit(tmp_path, files))] == found


@pytest.mark.parametrize(
    ("name", "script"),
    [
        (
            "Makefile",
            "all:\n\t@docker build \\\n\t --file $(TOP)/one/Dockerfile -t shop:$(V) $(TOP)",
        ),
        ("ci/push.sh", 'docker buildx build --load -f ci/one/Dockerfile --tag="$R/shop" . && ls'),
        ("build.sh", "(cd ci/one && podman build --build-arg A=b -t shop .)"),
        (".github/workflows/images.yml", ACTION),
    ],
    ids=["make", "buildx", "cd", "action"],
)
def test_a_script_tells_which_dockerfile_makes_an_image(tmp_path, name, script):
    files = {f"ci/{each}/Dockerfile": APP + REGISTER for each in ("one", "two")}
    files["antithesis/compose.yaml"] = SERVICE.format("shop:test-1", "entrypoint: sleep 9")
    assert places(audit(tmp_path, files | SOURCES)) == []
    answer = audit(tmp_path, {name: script})
    assert rules(answer) == ["manifest-not-loaded"]
    [service] = answer["summary"]["compose_files"][0]["services"]
    assert service["dockerfile"] == "ci/one/Dockerfile"


def test_another_projects_script_does_not_count(tmp_path):
    files = {f"{name}/antithesis/compose.yaml": SERVICE.format("x/web", "") for name in "ab"}
    files |= {f"{name}/web/Dockerfile": LOAD for name in "ab"}
    files["a/compose.yaml"] = files.pop("a/antithesis/compose.yaml")
    answer = audit(tmp_path, files | {"a/build.sh": "docker build -t x/web web"})
    started = {each["file"]: each["services"] for each in answer["summary"]["compose_files"]}
    assert started == {
        "a/compose.yaml": [{"name": "web", "dockerfile": "a/web/Dockerfile"}],
        "b/antithesis/compose.yaml": [{"name": "web", "dockerfile": "b/web/Dockerfile"}],
    }


def test_a_script_tells_the_context(tmp_path):
    files = {"ci/Dockerfile": APP.replace("COPY app", "COPY ."), "ci/b.py": asserting("b")}
    answer = audit(tmp_path, files | SOURCES | {"b.sh": "docker build -f ci/Dockerfile -t a ."})
    assert answer["summary"]["cataloged"] == 2


@pytest.mark.parametrize(
    ("folder", "image", "found"),
    [
        ("antithesis", "shop:1", True),
        ("config", "shop:1", True),
        ("antithesis", "vendor/queue:1", False),
        ("deploy", "shop:1", False),
    ],
)
def test_the_only_image_is_that_of_the_only_dockerfile(tmp_path, folder, image, found):
    files = {f"{folder}/compose.yaml": SERVICE.format(image, "entrypoint: sleep 9")}
    answer = audit(tmp_path, files | SOURCES | {"Dockerfile": APP + REGISTER})
    assert rules(answer) == ["manifest-not-loaded"] * found


def test_a_dockerfile_inside_a_compose_file(tmp_path):
    build = "build:\n      context: ..\n      dockerfile_inline: |\n"
    build += "".join(f"        {line}\n" for line in BARE.splitlines())
    files = {"antithesis/compose.yaml": SERVICE.format("shop", build)} | SOURCES
    assert places(audit(tmp_path, files)) == [("missing-catalog", "antithesis/compose.yaml", 7)]


def test_a_named_context(tmp_path):
    build = "build: {additional_contexts: {code: ../app}}"
    files = {"antithesis/compose.yaml": SERVICE.format("shop", build)} | SOURCES
    answer = audit(tmp_path, files | {"antithesis/Dockerfile": BASE + "COPY --from=code . /app"})
    assert rules(answer) == ["missing-catalog"]


@pytest.mark.parametrize(
    ("name", "field", "found"),
    [
        ("compose.yaml", "hostname: [a", ["syntax-error"]),
        ("antithesis/three-nodes.yml", "build: ..\n    hostname: a_b", ["compose-hostname"]),
        ("deploy/three-nodes.yml", "build: ..\n    hostname: a_b", []),
    ],
)
def test_a_compose_file_counts_where_there_is_no_other(tmp_path, name, field, found):
    files = {"Dockerfile": APP, name: SERVICE.format("shop", field)} | SOURCES
    assert rules(audit(tmp_path, files)) == found


@pytest.mark.parametrize(
    ("field", "top", "found"),
    [
        ("environment: [TOKEN]", "", ["compose-variable"]),
        ("environment: {TOKEN: , LEVEL: }", "", ["compose-variable"]),
        ("environment: [LEVEL, ANTITHESIS_OUTPUT_DIR]", "", []),
        ("networks: [a]", "networks:\n  a:\n    internal: ${INTERNAL_NETWORK}", []),
        ("volumes: [./seed.sql:/s]", "", ["compose-mount"]),
        ("volumes: [/srv/seed.sql:/s]", "", ["compose-mount"]),
        ("volumes: [./made.sql:/s, ./conf.d:/c, /var/run/a.sock:/a, /etc/a.conf:/b]", "", []),
        ("volumes: [v:/v]", "volumes: {v: {external: true}}", ["compose-mount"]),
        ("volumes: [v:/v]", "volumes: {v: , w: {external: true}}", []),
        ("networks: {default: {aliases: [a_b]}}", "", ["compose-hostname"]),
        ("command: run pg://u:p@main_db:1/x", "  main_db: {image: redis}", ["compose-hostname"]),
        ("command: run pg://db:1/main_db", "  main_db: {image: redis}", []),
    ],
)
def test_what_a_service_lacks_on_the_platform(tmp_path, field, top, found):
    files = {"antithesis/compose.yaml": SERVICE.format("redis", field) + top}
    files |= {"antithesis/.env": "LEVEL=1", "up.sh": "dump > made.sql; docker compose up"}
    assert rules(audit(tmp_path, files)) == found


@pytest.mark.parametrize(
    ("folder", "other"),
    [("antithesis/test/v1/a", "parallel_driver_a.sh"), ("tests/test/v1/a", "first_a.sh")]
    + [("antithesis/templates/a", "parallel_driver_a.sh")],
)
def test_templates_that_do_not_assert_and_have_no_dockerfile(tmp_path, folder, other):
    files = {f"{folder}/{name}": DRIVER for name in (other, "paralel_driver_b.sh")}
    assert rules(audit(tmp_path, files, "--ignore", "no-driver")) == ["unknown-prefix"]


def test_a_repository_with_no_dockerfile_skips_what_git_ignores(tmp_path):
    files = {".git/HEAD": "", ".gitignore": ".venv\n", ".venv/b.py": asserting("b") + "def ("}
    answer = audit(tmp_path, files | SOURCES)
    assert (answer["findings"], answer["summary"]["ignored_files"]) == ([], 1)
