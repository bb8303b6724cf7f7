"""`audit` on a checkout: which builds and compose files count, and what leads to them."""

import os
import random
import resource
import struct
import subprocess

import pytest
from harness import SANITIZED, assertcat, write_tree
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


def images(answer):
    return [(each["dockerfile"], each.get("target")) for each in answer["summary"]["images"]]


def test_a_file_for_the_platform_is_judged_though_another_includes_it(tmp_path):
    files = {
        "antithesis/compose.yaml": SERVICE.format("redis", "hostname: a_b"),
        "compose.local.yaml": "include: [antithesis/compose.yaml]\n",
    }
    answer = audit(tmp_path, files)
    assert places(answer) == [("compose-hostname", "antithesis/compose.yaml", 4)]
    assert answer["summary"]["left_alone"] == ["compose.local.yaml"]


@pytest.mark.parametrize("other", ["a.yaml", "z.yaml"])
def test_an_include_cycle_is_a_finding_whichever_file_comes_first(tmp_path, other):
    files = {
        "antithesis/compose.yaml": f"include: [{other}]\n" + SERVICE.format("redis", ""),
        f"antithesis/{other}": "include: [compose.yaml]\nservices:\n  b:\n    image: redis\n",
    }
    assert rules(audit(tmp_path, files)) == ["syntax-error"]
    assert (
        "Compose file antithesis/compose.yaml: not read"
        in assertcat("audit", tmp_path, code=1).stdout
    )


STAGES = """\
FROM python:3.12 AS antithesis
RUN pip install antithesis && mkdir /opt/antithesis
COPY app /app
FROM debian:12 AS server
"""


@pytest.mark.parametrize("last", ["", "RUN touch /usr/lib/libvoidstar.so\n"])
def test_a_stage_for_the_platform_is_judged_though_a_service_starts_another(tmp_path, last):
    files = {
        "Dockerfile": STAGES + last,
        "antithesis/compose.yaml": SERVICE.format("a", "build: .."),
    }
    answer = audit(tmp_path, files | SOURCES)
    assert images(answer) == [("Dockerfile", None), ("Dockerfile", "antithesis")]
    assert rules(answer) == ["missing-catalog"]


def test_an_images_tag_may_name_its_stage(tmp_path):
    files = {
        "Dockerfile": STAGES,
        "compose.dev.yaml": SERVICE.format("acme/shop:latest", "build: ."),
        "antithesis/compose.yaml": SERVICE.format("acme/shop:main-antithesis", ""),
    }
    [image] = audit(tmp_path, files | SOURCES)["summary"]["images"]
    assert (image["target"], image["services"]) == ("antithesis", ["web"])


@pytest.mark.parametrize(("image", "is_matched"), [("wizard:1", True), ("acme/wizard", False)])
def test_a_dockerfile_that_is_started_need_not_name_the_platform(tmp_path, image, is_matched):
    files = {
        "wizard/Dockerfile": "FROM --platform=linux/arm64 debian:12\n",
        "antithesis/compose.yaml": SERVICE.format(image, ""),
    }
    answer = audit(tmp_path, files)
    assert rules(answer) == ["wrong-architecture"] * is_matched
    assert answer["summary"]["left_alone"] == ["wizard/Dockerfile"] * (not is_matched)


def test_a_twin_that_builds_for_local_runs_is_left_alone(tmp_path):
    local = "services:\n  web:\n    build: {context: ., dockerfile: Dockerfile.load}\n"
    files = {"antithesis/Dockerfile.load": LOAD, "antithesis/anytime_a": DRIVER}
    assert rules(audit(tmp_path, files | {"antithesis/compose.yaml": local})) == ["compose-image"]
    answer = audit(tmp_path, {"antithesis/net/compose.yaml": SERVICE.format("x/shop-load", "")})
    assert (rules(answer), answer["summary"]["left_alone"]) == ([], ["antithesis/compose.yaml"])


def test_the_summary_says_what_was_left_alone_and_what_is_not_known(tmp_path):
    files = {
        "base/Dockerfile": "FROM acme/private\n",
        "Makefile": "all:\n\tdocker build -t base base\n",
        "Dockerfile.load": LOAD.replace("debian:12", "base"),
        "anytime_a": DRIVER,
        "Dockerfile": "FROM debian:12\n",
        "compose.prod.yaml": SERVICE.format("redis", ""),
    }
    summary = audit(tmp_path, files)["summary"]
    assert summary["left_alone"] == ["Dockerfile", "compose.prod.yaml"]
    assert summary["images"][0]["unfollowed"] == [
        {"file": "base/Dockerfile", "line": 1, "cause": "its base image is not known"}
    ]
    assert "Left alone 2 Dockerfiles or compose files" in assertcat("audit", tmp_path).stdout
    assert "\n  compose.prod.yaml\n" in assertcat("audit", tmp_path, "-v").stdout


def test_an_image_that_one_file_builds_and_another_names_is_counted_once(tmp_path):
    files = {
        "antithesis/Dockerfile.tool": "FROM debian:12\n",
        "antithesis/a/compose.yaml": SERVICE.format(
            "one", "build: {context: .., dockerfile: Dockerfile.tool}"
        ),
        "antithesis/compose.yaml": SERVICE.format("tool", ""),
    }
    assert images(audit(tmp_path, files)) == [("antithesis/Dockerfile.tool", None)]


@pytest.mark.parametrize(
    ("name", "header", "call"),
    [("a.cpp", "sdk", 'REACHABLE("new")'), ("a.c", "sdk_c", 'ANTITHESIS_REACHABLE("new", 0)')],
)
def test_a_macro_that_is_compiled_is_no_lost_assertion(tmp_path, name, header, call):
    source = f'#include <antithesis_{header}.h>\n#include "absent.h"\n'
    source += f"#if VERSION > 2\nvoid f() {{ {call}; }}\n#endif\n"
    files = {"Dockerfile": LOAD, "anytime_a": DRIVER, name: source}
    [finding] = audit(tmp_path, files)["findings"]
    assert (finding["rule"], finding["severity"]) == ("dynamic-message", "note")


@pytest.mark.parametrize("step", ["echo >&2 no such machine", ">&2 echo no such machine"])
def test_a_redirection_among_the_words_is_followed(tmp_path, step):
    answer = audit(tmp_path, {"Dockerfile": f"{BARE}RUN {step}\n"} | SOURCES)
    assert rules(answer) == ["missing-catalog"]


def test_a_config_image_need_not_name_the_platform(tmp_path):
    mounts = "volumes: ['./a.conf:/a.conf', './data:/data']"
    files = {
        "ship/Dockerfile": "FROM scratch\nCOPY docker-compose.yaml /\n",
        "ship/docker-compose.yaml": SERVICE.format("redis", mounts),
        "ship/a.conf": "a",
        "ship/data/KEEP": "",
        "tool/Dockerfile": 'FROM scratch\nCOPY docker-compose.yaml /\nCMD ["/tool"]\n',
        "tool/docker-compose.yaml": SERVICE.format("redis", "hostname: a_b"),
    }
    answer = audit(tmp_path, files)
    assert places(answer) == [("compose-mount", "ship/docker-compose.yaml", 4)]
    assert "a.conf" in answer["findings"][0]["message"]
    assert answer["summary"]["left_alone"] == ["tool/Dockerfile", "tool/docker-compose.yaml"]


def test_a_folder_that_is_taken_for_a_catalog_says_that_no_image_was_judged(tmp_path):
    write_tree(tmp_path, {"ci/Dockerfile": "FROM debian:12\n"} | SOURCES)
    note = assertcat("audit", tmp_path).stderr
    assert "note: no image was judged" in note and "ci/Dockerfile" in note


@pytest.mark.parametrize(
    ("options", "then", "folder"),
    [
        ("", "true", "."),
        ("", "git add -N .gitignore.new", "."),
        ("", "git update-index --index-version 4", "."),
        ("--object-format=sha256", "true", "."),
        ("", "git -c user.name=a -c user.email=a commit -qm a && git worktree add -q ../b", "../b"),
    ],
    ids=["plain", "more flags", "compressed", "sha256", "work tree"],
)
def test_a_tracked_file_is_judged_whatever_git_ignores(tmp_path, options, then, folder):
    broken = SERVICE.format("redis", "hostname: a_b")
    files = {".gitignore": "var/\n", "antithesis/var/compose.yaml": broken, "a" * 200: ""}
    shop = write_tree(tmp_path / "shop", files)
    script = f"git init -q {options} && git add -f . && touch .gitignore.new && {then}"
    subprocess.run(script, shell=True, cwd=shop, check=True)
    answer = audit((shop / folder).resolve(), {"antithesis/var/old/compose.yaml": broken})
    assert places(answer) == [("compose-hostname", "antithesis/var/compose.yaml", 4)]
    assert answer["summary"]["ignored_files"] == 1


BROKEN_CALL = "from antithesis.assertions import reachable\nreachable(input(), {})\n"
GIT = "git -c user.name=a -c user.email=a -c splitIndex.maxPercentChange=100"


@pytest.mark.parametrize(("version", "hashes"), [(2, "sha1"), (4, "sha1"), (4, "sha256")])
def test_a_split_index_tracks_what_git_lists(tmp_path, version, hashes):
    names = [f"d{number // 50}/{number:03}.py" for number in range(400)]
    write_tree(tmp_path, {".gitignore": "d*\n"} | dict.fromkeys(names, BROKEN_CALL))
    for name in names:
        os.utime(tmp_path / name, (1, 1))  # Git keeps a file that has just changed unshared
    chosen = random.Random(version).sample
    steps = [
        f"init -q --object-format={hashes}",
        f"add -f {' '.join(names[:380])}",
        f"update-index --index-version {version}",
        "update-index --split-index",
        f"rm -q --cached {' '.join(names[60:200] + chosen(names[200:380], 30))}",
        f"update-index --chmod=+x {' '.join(chosen(names[:60], 9))}",
        f"add -f {' '.join(chosen(names[380:], 9))}",
        "ls-files",
    ]
    script = " && ".join(f"{GIT} {step}" for step in steps)
    tracked = subprocess.check_output(script, shell=True, cwd=tmp_path, text=True).split()
    assert (tmp_path / ".git/index").stat().st_size < 5000
    answer = audit(tmp_path, {})
    assert sorted(file for _, file, _ in places(answer)) == tracked


def test_a_submodule_has_its_own_patterns_and_index(tmp_path):
    files = {".gitignore": "lib\n*.py\n", "z.py": BROKEN_CALL, "lib/.gitignore": "old*\n"}
    names = ["lib/new.py", "lib/old_tracked.py", "lib/old.py"]
    write_tree(tmp_path, files | dict.fromkeys(names, BROKEN_CALL))
    steps = [
        "init -q",
        "init -q lib",
        "-C lib add -f old_tracked.py",
        "-C lib commit -qm a",
        "submodule -q add -f ./lib lib",
        "submodule -q absorbgitdirs",
    ]
    script = " && ".join(f"{GIT} {step}" for step in steps)
    subprocess.run(script, shell=True, cwd=tmp_path, check=True)
    assert [file for _, file, _ in places(audit(tmp_path, {}))] == names[:2]


@pytest.mark.skipif(SANITIZED, reason="sanitizers reserve more memory than the limit")
def test_a_small_index_of_long_paths_takes_little_memory(tmp_path):
    def entry(ending):
        return bytes(60) + b"\x0f\xff\0" + ending + b"\0"

    count = 300_000
    index = b"DIRC" + struct.pack(">II", 4, count + 1) + entry(b"a" * 4095) + entry(b"") * count
    write_tree(tmp_path, {".gitignore": "*.py\n", "a.py": "", ".git/index": index + bytes(20)})

    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))

    assert "Skipped 1 file" in assertcat("audit", tmp_path, code=1, preexec_fn=limit).stdout


def test_a_link_to_what_is_not_there_to_be_copied_is_laid_to_that_step(tmp_path):
    steps = "RUN mkdir -p /opt/antithesis/catalog && ln -s /srv/libs/ /opt/antithesis/catalog\n"
    answer = audit(tmp_path, {"Dockerfile": f"FROM own-base\n{steps}ADD build/libs /srv/libs\n"})
    assert places(answer) == [("unfollowed-step", "Dockerfile", 3)]


def test_a_damaged_index_tracks_nothing(tmp_path):
    write_tree(tmp_path, {".gitignore": "*.py\n", "a.py": asserting("a"), "b.py": ""})
    subprocess.run("git init -q && git add -f .", shell=True, cwd=tmp_path, check=True)
    index = (tmp_path / ".git/index").read_bytes()
    for size in (0, 11, 40, 75, 150):
        assert audit(tmp_path, {".git/index": index[:size]})["summary"]["ignored_files"] == 2


@pytest.mark.parametrize("ending", [" && true", " > /dev/null", "\ntrue || true"])
@pytest.mark.parametrize(
    "pipes", ["echo | cat | cat\n", "echo | cat | cat \\\n -  # c\n" * 40], ids=["one", "many"]
)
def test_a_line_after_a_long_pipeline_is_a_command_of_its_own(tmp_path, pipes, ending):
    link = "ln -s /app /opt/antithesis/catalog"
    steps = f"RUN mkdir /opt/antithesis\nRUN <<END\n{pipes}{link}{ending}\nEND\n"
    answer = audit(tmp_path, {"Dockerfile": BARE + steps} | SOURCES)
    assert (answer["findings"], answer["summary"]["cataloged"]) == ([], 1)


LINKED = BARE + "RUN mkdir /opt/antithesis && ln -s /app /opt/antithesis/catalog\n"


def test_a_production_dockerfile_is_not_taken_for_the_image_of_its_name(tmp_path):
    services = "services:\n  web:\n    image: shop\n  load:\n    image: load\n"
    files = {
        "deploy/shop/Dockerfile": "FROM python:3.12\nCOPY app /app\n",
        "antithesis/Dockerfile": LINKED,
        "antithesis/Dockerfile.load": "FROM debian:12\n",
        "antithesis/compose.yaml": services,
    }
    answer = audit(tmp_path, files | SOURCES)
    assert (answer["findings"], answer["summary"]["left_alone"]) == ([], ["deploy/shop/Dockerfile"])


def test_the_bundle_of_an_operator_is_no_config_image(tmp_path):
    files = {
        "bundle.Dockerfile": "FROM scratch\nCOPY manifests /manifests/\nCOPY metadata /metadata/\n",
        "manifests/a.yaml": "",
        "metadata/a.yaml": "",
        ".dockerignore": "m*\n",
        "antithesis/Dockerfile": LINKED,
    }
    answer = audit(tmp_path, files | SOURCES)
    assert (answer["findings"], answer["summary"]["left_alone"]) == ([], ["bundle.Dockerfile"])
