"""`audit` on a checkout: what it finds, which service starts which image, and what it says it
judged. The plans themselves are tested in fixtures/audit/checkout.txt and against buildah."""

import json
from pathlib import Path

import checkout_corpus
import pytest
from harness import ROOT, assertcat, assertcat_json, write_tree
from random_dockerfiles import asserting

BASE = "FROM python:3.12-slim\nRUN pip install antithesis\n"
LINK = "RUN mkdir -p /opt/antithesis && ln -s /app /opt/antithesis/catalog\n"
APP = BASE + "COPY app /app\n" + LINK
DRIVER = "#!/bin/sh\ntrue\n"
REGISTER = """\
COPY --from=assertcat /assertcat /assertcat
RUN ["/assertcat", "build", "-o", "/manifest"]
ENTRYPOINT ["/assertcat", "register", "/manifest", "--"]
"""


def audit(folder, files, *arguments):
    return assertcat_json("audit", write_tree(folder, files), *arguments, code=None)


def places(answer):
    return sorted((f["rule"], f["file"], f.get("line")) for f in answer["findings"])


def compose(**services):
    named = {name: {"image": f"{name}:1"} | fields for name, fields in services.items()}
    return "services:\n" + "".join(f"  {k}: {json.dumps(v)}\n" for k, v in named.items())


@pytest.mark.parametrize("user", ["", "USER app\n"])
def test_the_fix_for_a_missing_catalog_can_be_pasted(tmp_path, user):
    dockerfile = BASE + "COPY load /opt/antithesis/test/v1/shop\n" + user
    files = {"Dockerfile": dockerfile, "load/anytime_a.py": "#!/bin/sh\n" + asserting("a")}
    [finding] = audit(tmp_path, files)["findings"]
    assert (finding["rule"], finding["file"]) == ("missing-catalog", "Dockerfile")
    fix = finding["help"].split("\n", 1)[1]
    assert fix.startswith(f"# Dockerfile, after line {dockerfile.count(chr(10))}\n")
    assert ("USER root" in fix) == bool(user)
    answer = audit(tmp_path, {"Dockerfile": dockerfile + fix})
    assert (answer["findings"], answer["summary"]["cataloged"]) == ([], 1)


def test_a_shipped_script_loses_nothing_for_being_proved_only_with_its_image(tmp_path):
    checks = asserting("at the top") + "def check(text): reachable(text, {})\n"
    files = {
        "Dockerfile": APP,
        "app/checks.py": checks,
        "app/main.py": asserting("main") + "reachable(input(), {})  # assertcat: ignore[dynamic]\n",
        "app/quiet.py": asserting("quiet") + "# assertcat: ignore[no-such-rule]\n",
        "app/dead.py": asserting("dead").replace("\nreach", "\nfor _ in []: reach")
        + "# assertcat: ignore[none]\n",
        "tool.py": "from app.checks import check\ncheck('not shipped')\n",
    }
    folder = tmp_path / "checkout"
    answer = audit(folder, files)
    assert answer == audit(folder, {}, "--no-shortcuts")
    assert ("unknown-rule", "app/quiet.py", 3) in places(answer)
    assert answer["summary"]["other_assertions"] == 1
    assertcat("build", folder, "-o", tmp_path / "manifest")
    assert audit(folder, {}, "--baseline", tmp_path / "manifest")["findings"] == answer["findings"]


@pytest.mark.parametrize("ignored", ["", "file1*\n"])
def test_threads_and_shortcuts_change_nothing(tmp_path, ignored):
    checkout_corpus.write_large(tmp_path, 40)
    services = {name: f"build: ../{name}" for name in ("python", "go", "rust", "cpp")}
    services["other"] = "build: ../go, command: [/app], volumes: ['../python:/data']"
    services["again"] = "build: ../rust, user: nobody"
    extra = {".gitignore": ignored, "tools/file1.py": asserting("a tool's")}
    write_tree(tmp_path, checkout_corpus.compose_file(services) | extra)
    slow = assertcat("audit", tmp_path, "--format=json", "--no-shortcuts", "-j1", code=None).stdout
    summary = json.loads(slow)["summary"]
    assert (len(summary["images"]), summary["ignored_files"]) == (4, int(bool(ignored)))
    for jobs in ("-j1", "-j2", "-j8"):
        assert assertcat("audit", tmp_path, "--format=json", jobs, code=None).stdout == slow


def test_bare_audit_takes_the_working_directory(tmp_path):
    if Path("/opt/antithesis").exists():
        pytest.skip("this machine has a catalog of its own")
    write_tree(tmp_path, {"Dockerfile": APP, "app/a.py": asserting("a")})
    assert assertcat("audit", cwd=tmp_path).stdout == (
        "Image of Dockerfile (context .)\n"
        "  1 assertion in the catalog, 0 outside it, and 0 test commands\n"
        "Checked 1 image with 1 assertion in the catalog, 0 outside it, and 0 test commands: "
        "no findings\n"
    )


def test_the_summary_says_what_was_and_was_not_judged(tmp_path):
    files = {
        "ci/Dockerfile": BASE + "RUN ./configure\nCOPY app /app\nCOPY b.py /\n" + LINK,
        "ci/compose.yaml": compose(
            web={"build": {"context": "..", "dockerfile": "ci/Dockerfile"}},
            db={"image": "postgres:17"},
        ),
        "app/a.py": asserting("a"),
        "b.py": asserting("b"),
        "unshipped.py": asserting("c"),
        "more/parallel_driver_x.sh": DRIVER,
    }
    assert audit(tmp_path, files)["summary"] == {
        "images": [
            {
                "dockerfile": "ci/Dockerfile",
                "context": ".",
                "services": ["web"],
                "cataloged": 1,
                "uncataloged": 1,
                "commands": 0,
                "unfollowed": [{"file": "ci/Dockerfile", "line": 3, "cause": "it runs configure"}],
            }
        ],
        "compose_files": [
            {
                "file": "ci/compose.yaml",
                "services": [{"name": "db"}, {"name": "web", "dockerfile": "ci/Dockerfile"}],
            }
        ],
        "templates": ["more"],
        "left_alone": [],
        "cataloged": 1,
        "uncataloged": 1,
        "commands": 1,
        "other_assertions": 1,
        "not_read": 0,
        "ignored_files": 0,
    }


def test_what_git_ignores_is_skipped_unless_it_is_copied(tmp_path):
    broken = asserting("a") + "def broken(:\n"
    files = {
        "Dockerfile": APP,
        ".gitignore": ".venv/\ngenerated_*\n/top.py\n*.old.py\n!kept.old.py\n",
        ".venv/lib/a.py": broken,
        ".venv/Dockerfile.antithesis": "NONSENSE",
        "top.py": broken,
        "tools/top.py": broken,
        "tools/.gitignore": "local.py",
        "tools/local.py": broken,
        "tools/kept.old.py": broken,
        "tools/gone.old.py": broken,
        "app/generated_a.py": broken,
    }
    answer = audit(tmp_path, files)
    named = {file for _, file, _ in places(answer)}
    assert named == {"app/generated_a.py", "tools/kept.old.py", "tools/top.py"}
    assert answer["summary"]["ignored_files"] == 5
    assert ".venv/lib/a.py" in assertcat("list", tmp_path, "-v").stderr


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("notes.log", ""),
        ("state.bin", "\0"),
        ("tool", "#!/usr/bin/python3\n" + asserting("a") + "def broken(:\n"),
        ("tool.sh", "echo '{\"antithesis_assert\": {}}' >> $ANTITHESIS_OUTPUT_DIR/sdk.jsonl\n"),
    ],
)
def test_a_single_ignored_file_is_skipped_whatever_it_holds(tmp_path, name, text):
    folder = "opt/antithesis/test/v1/load"
    files = {"Dockerfile": APP, "app/main.py": asserting("main")}
    files[f"{folder}/parallel_driver_a"] = "#!/bin/sh\n"
    without = audit(tmp_path, files)["findings"]
    assert audit(tmp_path, {f"{folder}/{name}": text})["findings"] != without
    answer = audit(tmp_path, {".gitignore": name})
    assert (answer["findings"], answer["summary"]["ignored_files"]) == (without, 1)


def test_an_ignored_library_does_not_excuse_an_empty_catalog(tmp_path):
    files = {".git/HEAD": "", ".gitignore": "*.so\n", "main.py": "", "fast.so": "\x7fELF"}
    assert [finding["rule"] for finding in audit(tmp_path, files)["findings"]] == ["empty-catalog"]


def test_the_context_is_the_nearest_folder_that_has_the_sources(tmp_path):
    whole = BASE + "COPY . /src\nRUN cp -r /src/app /app\n" + LINK
    files = {"a/b/Dockerfile": APP, "a/app/a.py": asserting("a"), "app/a.py": asserting("b")}
    answer = audit(tmp_path, files | {"x/y/Dockerfile": whole})
    assert [image["context"] for image in answer["summary"]["images"]] == ["a", "."]


def test_a_compose_file_gives_the_target_and_the_arguments(tmp_path):
    dockerfile = BASE.replace("slim", "slim AS load") + (
        "ARG SUITE\nCOPY $SUITE /opt/antithesis/test/v1/shop\nFROM scratch\n"
    )
    build = {"context": ".", "target": "load", "args": ["SUITE=b"]}
    files = {"Dockerfile": dockerfile, "compose.yaml": compose(load={"build": build})}
    files |= {f"{name}/{each}": DRIVER for name in "ab" for each in ("anytime_a", "notes")}
    assert places(audit(tmp_path, files)) == [("unknown-prefix", "b/notes", None)]


def test_an_image_that_another_dockerfile_builds_is_followed(tmp_path):
    files = {
        "base.Dockerfile": APP,
        "load.Dockerfile": "FROM shop/base:1\nCOPY extra.py /opt/antithesis/\n",
        "compose.yaml": compose(
            base={"image": "shop/base:1", "build": {"dockerfile": "base.Dockerfile"}},
            load={"build": {"dockerfile": "load.Dockerfile"}},
        ),
        "app/a.py": asserting("a"),
        "extra.py": asserting("b"),
    }
    assert places(audit(tmp_path, files)) == [("uncataloged-file", "extra.py", 2)]


def test_only_the_images_of_one_compose_file_are_compared(tmp_path):
    files = {}
    for name, call in {"a": "reachable", "b": "unreachable"}.items():
        files[f"{name}/Dockerfile"] = APP
        files[f"{name}/app/{name}.py"] = asserting("shared").replace("reachable", call)
        files[f"{name}/compose.yaml"] = compose(app={"build": "."})
    assert places(audit(tmp_path, files)) == []
    both = {"a/compose.yaml": compose(a={"build": "."}, b={"build": "../b"})}
    assert places(audit(tmp_path, both)) == [("conflicting-kinds", "b/app/b.py", 2)]


def test_a_file_in_two_images_is_one_finding_with_both_fixes(tmp_path):
    dockerfile = APP + "COPY extra.py /\n"
    files = {"Dockerfile.a": dockerfile, "Dockerfile.b": dockerfile.replace("/app", "/srv/app")}
    files["compose.yaml"] = compose(
        **{n: {"build": {"dockerfile": f"Dockerfile.{n}"}} for n in "ab"}
    )
    answer = audit(tmp_path, files | {"app/a.py": asserting("a"), "extra.py": asserting("b")})
    [finding] = answer["findings"]
    assert finding["file"] == "extra.py"
    assert "# Dockerfile.a," in finding["help"]
    assert "# Dockerfile.b," in finding["help"]
    assert (answer["summary"]["cataloged"], answer["summary"]["uncataloged"]) == (1, 1)


@pytest.mark.parametrize(
    ("fields", "found"),
    [
        ({}, []),
        ({"command": "sleep 9"}, []),
        ({"entrypoint": "/assertcat register /manifest -- sleep 9"}, []),
        ({"entrypoint": "sleep 9"}, [("manifest-not-loaded", "compose.yaml", 2)]),
        (
            {"entrypoint": "/assertcat register /typo --"},
            [("manifest-not-loaded", "compose.yaml", 2)],
        ),
        ({"user": "1000"}, [("not-executable", "load/anytime_a", None)]),
        ({"user": "app"}, [("not-executable", "load/anytime_a", None)]),
        (
            {"volumes": ["./other:/opt/antithesis/test/v1/shop"]},
            [("unknown-prefix", "other/notes", None)],
        ),
        (
            {"command": "/opt/antithesis/test/v1/shop/anytime_a"},
            [("command-as-entrypoint", "compose.yaml", 2)],
        ),
    ],
)
def test_a_service_overrides_its_image(tmp_path, fields, found):
    files = {
        "Dockerfile": APP + "COPY --chmod=744 load /opt/antithesis/test/v1/shop/\n" + REGISTER,
        "compose.yaml": compose(app={"build": "."} | fields),
        "app/a.py": asserting("a"),
        "load/anytime_a": DRIVER,
        "other/anytime_b": DRIVER,
        "other/notes": "",
    }
    assert places(audit(tmp_path, files)) == found


def test_the_fix_for_an_entry_point_that_drops_register_can_be_pasted(tmp_path):
    service = "services:\n  app:\n    image: app:1\n    build: .\n    {}\n"
    files = {"Dockerfile": APP + REGISTER, "app/a.py": asserting("a")}
    answer = audit(tmp_path, files | {"compose.yaml": service.format("entrypoint: [sleep, '9']")})
    fix = answer["findings"][0]["help"].splitlines()[-1]
    assert fix == 'entrypoint: ["/assertcat", "register", "/manifest", "--", "sleep", "9"]'
    assert audit(tmp_path, {"compose.yaml": service.format(fix)})["findings"] == []


def test_code_that_is_copied_after_the_manifest_is_built_makes_it_stale(tmp_path):
    files = {"app/a.py": asserting("a"), "b.py": asserting("b")}
    [finding] = audit(tmp_path, files | {"Dockerfile": APP + REGISTER + "COPY b.py /app\n"})[
        "findings"
    ]
    assert (finding["rule"], finding["line"]) == ("manifest-not-loaded", 6)
    assert 'it lacks "b"' in finding["message"]


def test_a_variable_of_the_platform_is_named_at_its_line(tmp_path):
    files = {
        "Dockerfile": APP + "ENV A=1 \\\n  ANTITHESIS_OUTPUT_DIR=/tmp\n",
        "app/a.py": asserting("a"),
    }
    assert places(audit(tmp_path, files)) == [("platform-variable", "Dockerfile", 5)]


def test_exclude_names_files_as_they_lie_in_the_checkout(tmp_path):
    files = {
        "Dockerfile": APP + "COPY ci/load /opt/antithesis/test/v1/shop\n",
        "app/a.py": asserting("a"),
    }
    files |= {"ci/load/anytime_a": DRIVER, "ci/load/old[1].py": asserting("b")}
    assert {rule for rule, _, _ in places(audit(tmp_path, files))} == {
        "uncataloged-file",
        "unknown-prefix",
    }
    assert places(audit(tmp_path, files, "--exclude", "ci/*/old*")) == []


def test_a_command_that_is_copied_over_the_folder_of_templates(tmp_path):
    files = {
        "Dockerfile": "FROM debian:12\nCOPY anytime_a /opt/antithesis/test/v1\n",
        "anytime_a": DRIVER,
    }
    assert places(audit(tmp_path, files)) == [("broken-command", "anytime_a", None)]


@pytest.mark.parametrize(
    ("lines", "shipped"),
    [
        ("COPY --exclude=*.md --exclude=sub load $T/", ["a.sh"]),
        ("COPY --parents load/./*.sh $T/", ["a.sh"]),
        ("COPY --parents load/**/b.sh /x/\nRUN mv /x/load/sub/b.sh $T/", ["b.sh"]),
        (
            "COPY --parents --exclude=l*/*.md --exclude=sub load /\nRUN mv /load/*/* /load/*.* $T",
            ["a.sh", "b.sh"],
        ),
        ("COPY --link load/a.sh $T/c.sh", ["a.sh"]),
        ("RUN ln -s $T /t\nCOPY --link load/a.sh /t/", []),
        ("RUN ln -s $T /t\nCOPY --link --chmod=755 load/a.sh /t/", ["a.sh"]),
        ("ADD --unpack=true https://example.com/a.tgz $T/", []),
        ("ADD --unpack=false a.tgz $T/", ["a.tgz"]),
        ("COPY load /l\nRUN <<A bash -e\ncp /l/{a.sh,c.md} $T\nA", ["a.sh", "c.md"]),
        ("COPY load /l\nRUN sh <<\\A\ncp /l/a.sh $T\nA", ["a.sh"]),
        ("ENV F=a.sh\nARG F=c.md\nCOPY load/$F $T/", []),
        ("ENV F=c.md\nARG F=x\nENV F=a.sh\nARG F\nCOPY load/$F $T/", ["a.sh"]),
        ("RUN --mount=type=bind,source=load,target=/m cp /m/a.sh $T/", ["a.sh"]),
        ("RUN --mount=target=$T/m,source=load true", []),
        ("ARG F=load/a.sh.in\nCOPY ${F%.in} $T/", ["a.sh"]),
        ("ARG F=x/a.sh\nCOPY ${F/x/load} $T/", ["a.sh"]),
        ("ONBUILD COPY load/a.sh $T/\nFROM first", ["a.sh"]),
        (
            'COPY load /l\nSHELL ["bash", "-eo", "pipefail", "-c"]\nRUN cp /l/{a.sh,c.md} $T',
            ["a.sh", "c.md"],
        ),
        ("COPY load /l\nRUN <<A\nput() { cp /l/$1 $T; }\nput a.sh\nexit 0\nput c.md\nA", ["a.sh"]),
    ],
)
def test_forms_that_the_builder_of_the_tests_lacks(tmp_path, lines, shipped):
    start = "FROM debian:12 AS first\nENV T=/opt/antithesis/test/v1/shop\nCOPY anytime_a $T/\n"
    files = {name: DRIVER for name in ("anytime_a", "load/a.sh", "load/c.md", "load/sub/b.sh")}
    files["a.tgz"] = ""
    answer = audit(tmp_path, files | {"Dockerfile": start + lines}, "--select", "unknown-prefix")
    assert sorted(Path(file).name for _, file, _ in places(answer)) == shipped


def test_a_copied_here_document_keeps_its_carriage_returns(tmp_path):
    dockerfile = (
        f"FROM debian:12\nCOPY --chmod=755 <<A /opt/antithesis/test/v1/t/anytime_a\n{DRIVER}A\n"
    )
    assert places(audit(tmp_path, {"Dockerfile": dockerfile})) == []
    answer = audit(tmp_path, {"Dockerfile": dockerfile.replace("\n", "\r\n")})
    assert places(answer) == [("bad-interpreter", "Dockerfile", 2)]


def test_a_copied_here_document_loses_its_backslashes_and_parameters(tmp_path):
    dockerfile = f"{BASE}COPY <<A /app/b.py\n{asserting('a@b')}A\nCOPY a.py /app/\n{LINK}"
    files = {"Dockerfile": dockerfile.replace("@", "\\n$1$@"), "a.py": asserting("anb")}
    assert [rule for rule, _, _ in places(audit(tmp_path, files))] == ["duplicate-message"]


NESTED = {"ci/Dockerfile": APP, ".dockerignore": "app"}
ACTION = "- uses: docker/build-push-action@v6\n  with:\n    file: ci/Dockerfile\n"


@pytest.mark.parametrize(
    ("more", "name"),
    [
        ({"Dockerfile": APP, ".dockerignore": "app"}, "Dockerfile"),
        (NESTED | {"b.sh": "docker build -t a -f ci/Dockerfile ."}, "ci/Dockerfile"),
        (NESTED | {"ci.yml": f"{ACTION}    context: .\n"}, "ci/Dockerfile"),
        (NESTED, None),
        (NESTED | {"b.sh": "docker build -t a -f ci/Dockerfile $STAGED"}, None),
        (NESTED | {"ci.yml": f"{ACTION}- with:\n    context: web\n"}, None),
        (
            {
                "Dockerfile": APP,
                ".dockerignore": "app",
                "b.sh": "docker build -t a -f Dockerfile $S",
            },
            None,
        ),
        ({"ci/Dockerfile": APP, "ci/.dockerignore": "app", "ci/app/old.py": ""}, None),
        ({"Dockerfile": APP, ".dockerignore": "app", "Dockerfile.dockerignore": ""}, None),
        ({"Dockerfile": APP, ".dockerignore": "app", ".containerignore": ""}, None),
        ({"Dockerfile": APP, ".dockerignore": "*\n!app/dist"}, None),
        ({"Dockerfile": APP.replace("app ", "${S:-app} ", 1), ".dockerignore": "app"}, None),
        ({"Dockerfile": APP.replace("app ", "--parents app ", 1), ".dockerignore": "app"}, None),
        ({"Containerfile": APP, ".containerignore": "*", ".dockerignore": ""}, "Containerfile"),
        ({"Dockerfile": APP, ".dockerignore": "*\n!app/a.py"}, None),
        (
            {
                "Dockerfile": APP,
                ".dockerignore": "app",
                "ci.yml": "- uses: docker/build-push-action",
            },
            None,
        ),
        ({"Dockerfile": APP, ".dockerignore": "app".encode("utf-16")}, None),
        ({"Dockerfile": APP.replace("app ", "app* ", 1), ".dockerignore": "app"}, None),
        (
            {"Dockerfile": APP, ".dockerignore": "app", "b.sh": "rm .dockerignore; docker build ."},
            None,
        ),
    ],
)
def test_a_source_that_the_context_leaves_out(tmp_path, more, name):
    answer = audit(tmp_path, {"app/a.py": asserting("a")} | more, "--select", "bad-dockerfile")
    assert places(answer) == ([("bad-dockerfile", name, 3)] if name else [])


def test_a_dockerfile_has_its_own_ignore_file_and_escape(tmp_path):
    files = {
        "Dockerfile": "# escape=`\nFROM debian:12\nCOPY load `\n  /opt/antithesis/test/v1/shop\n",
        "Dockerfile.dockerignore": "load/*\n!load/anytime_a\n!**/b",
        ".dockerignore": "load/b",
    }
    files |= {f"load/{name}": DRIVER for name in ("anytime_a", "b", "c")}
    assert places(audit(tmp_path, files)) == [("unknown-prefix", "load/b", None)]


@pytest.mark.parametrize(
    "save",
    [lambda t: "\ufeff" + t, lambda t: t.replace("\n", "\r\n"), lambda t: t.replace(" ", "\t")],
)
def test_files_as_people_save_them(tmp_path, save):
    files = {
        "Dockerfile": APP.replace(" && ", " \\\n && ") + "COPY *.py /\n",
        ".dockerignore": "c.py\n",
    }
    sources = {name: asserting(name) for name in ("app/a.py", "b.py", "c.py")}
    answer = audit(tmp_path, {name: save(text) for name, text in files.items()} | sources)
    assert places(answer) == [("uncataloged-file", "b.py", 2)]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("RUN true\n", 1, "before the first FROM"),
        ("FROM a\nCOPY b\n", 2, "COPY needs a source and a destination"),
        ("FROM a\nRUN <<END\ntrue\n", 2, "no line ends the here-document END"),
        ("FROM a AS a\nCOPY --from=b / /\nFROM a AS b\n", 3, "needs itself"),
        ("FROM a\nENV A=ab\n" + "ENV A=$A$A\n" * 40, 22, "1 MiB"),
        (
            "FROM a AS s\n"
            + "".join(f"FROM s{'' if n == 0 else n} AS s{n + 1}\n" for n in range(200)),
            101,
            "100 deep",
        ),
        (
            "FROM a\n" + "".join(f"RUN cp -r /usr /t && mv /t /usr/{n}\n" for n in range(40)),
            None,
            "the limit",
        ),
        ("FROM a\n" + "#" * 2**20, None, "1 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
def test_a_bad_dockerfile_is_a_finding(tmp_path, text, line, cause):
    [finding] = audit(tmp_path, {"Dockerfile.antithesis": text})["findings"]
    assert (finding["rule"], finding["file"]) == ("bad-dockerfile", "Dockerfile.antithesis")
    assert line in (None, finding.get("line"))
    assert cause in finding["message"]


@pytest.mark.parametrize(
    "script", ["f() { f; f; }; f", "(" * 5000 + "true" + " )" * 5000, "if then ((("], ids=len
)
def test_a_script_without_end_or_sense_is_not_followed(tmp_path, script):
    answer = audit(tmp_path, {"Dockerfile.antithesis": f"FROM debian:12\nRUN {script}\n"})
    assert [step["line"] for step in answer["summary"]["images"][0]["unfollowed"]] == [2]


def test_nothing_is_run(tmp_path):
    audit(
        tmp_path, {"Dockerfile.antithesis": f"FROM debian:12\nRUN touch $(touch {tmp_path}/ran)\n"}
    )
    assert not (tmp_path / "ran").exists()


def test_the_shop_example_is_sound():
    answer = assertcat_json("audit", ROOT / "examples/shop", "--strict")
    listed = assertcat_json("list", ROOT / "examples/shop")["assertions"]
    assert answer["summary"]["cataloged"] + answer["summary"]["uncataloged"] == len(listed)


@pytest.mark.parametrize(
    ("base", "step", "target", "is_broken"),
    [
        ("python:3.12-slim", "", "/build/app", True),
        ("debian:12", "", "/app/typo", True),
        ("python:3.12-slim", "", "/usr/share/shop", False),
        ("python:3.12-slim", "RUN pip download -d /build a", "/build/app", False),
        ("shop/server:1", "", "/build/app", False),
    ],
)
def test_a_link_to_what_a_plain_base_image_cannot_have(tmp_path, base, step, target, is_broken):
    lines = [f"FROM {base}", "COPY app /app", step, "WORKDIR /opt/antithesis/catalog"]
    files = {"Dockerfile": "\n".join([*lines, f"RUN ln -s {target} ."]), "app/a.py": asserting("a")}
    assert (("broken-entry", "Dockerfile", 5) in places(audit(tmp_path, files))) == is_broken


@pytest.mark.parametrize(
    ("copy", "is_missing"),
    [("/app /app", True), ("/usr/local /usr/local", False), ("/root/.local /root/.local", False)],
)
def test_an_sdk_that_stays_in_the_build_stage(tmp_path, copy, is_missing):
    last = f"FROM python:3.12-slim\nCOPY --from=0 {copy}\nCOPY app /app\n{LINK}"
    files = {"Dockerfile": APP + last + 'CMD ["python", "/app/a.py"]', "app/a.py": asserting("a")}
    assert places(audit(tmp_path, files)) == [("sdk-missing", "app/a.py", 1)] * is_missing


@pytest.mark.parametrize(
    ("start", "dependency", "found"),
    [
        ("", '"0.2"', True),
        ("// antithesis_init();", '"0.2"', True),
        ("antithesis_sdk::antithesis_init();", '"0.2"', False),
        ("", '{version = "0.2", optional = true}', False),
    ],
)
def test_a_rust_program_that_never_calls_init(tmp_path, start, dependency, found):
    files = {
        "Dockerfile": "FROM rust\nWORKDIR /src\nCOPY . .\nRUN cargo build\nFROM debian:12\n"
        "COPY --from=0 /src/target/debug/a /opt/antithesis/test/v1/shop/anytime_a\n",
        "Cargo.toml": f'[package]\nname = "a"\n[dependencies]\nantithesis_sdk = {dependency}\n',
        "src/main.rs": f'fn main() {{\n{start}\nantithesis_sdk::assert_reachable!("a");\n}}\n',
    }
    answer = audit(tmp_path, files, "--select", "uncataloged-program")
    assert places(answer) == [("uncataloged-program", "Dockerfile", 4)] * found


def test_a_source_that_is_shipped_and_not_read_is_named_once(tmp_path):
    kotlin = 'import com.antithesis.sdk.Assert\nfun f() = Assert.reachable("k", null)\n'
    files = {"Dockerfile": APP + "COPY lib /lib\n", "app/a.py": asserting("a")}
    files["ui.ts"] = 'import { always } from "@antithesishq/bombadil";\nalways(() => true);\n'
    answer = audit(tmp_path, files | {"lib/A.kt": kotlin, "app/B.kt": kotlin})
    assert places(answer) == [("not-read", "app/B.kt", 2), ("not-read", "lib/A.kt", 2)]
    assert answer["summary"]["not_read"] == 2


def test_what_the_instrumentor_writes_is_there_to_be_copied(tmp_path):
    dockerfile = "FROM golang\nRUN mkdir /out && go tool antithesis-go-instrumentor /src /out\n"
    dockerfile += "FROM debian:12\nCOPY --from=0 /out/symbols/ /symbols/\n"
    assert audit(tmp_path, {"Dockerfile": dockerfile})["summary"]["images"][0]["unfollowed"] == []


def test_an_image_for_arm_by_its_name(tmp_path):
    files = {"Dockerfile": APP.replace("python", "arm64v8/python"), "app/a.py": asserting("a")}
    assert places(audit(tmp_path, files)) == [("wrong-architecture", "Dockerfile", 1)]


def test_a_wrapper_of_two_kinds_is_one_finding(tmp_path):
    source = """\
package main
import "github.com/antithesishq/antithesis-sdk-go/assert"
func check(err error, ok bool, name string) {
    if err != nil { assert.Unreachable(name, nil) } else { assert.Always(ok, name, nil) }
}
func main() {
    check(first(), holds(), "a")
    check(second(), holds(), "b")
}
"""
    [finding] = audit(tmp_path, {"a.go": source}, "--select", "conflicting-kinds")["findings"]
    assert finding["message"].startswith('check makes "a" both')
    assert "1 more place" in finding["message"]
