"""`audit` on a checkout: what a compose file says of a service's image and of its container."""

import json
import subprocess

import pytest
from docker_engine import COMPOSES
from harness import assertcat_json, write_tree
from random_dockerfiles import asserting
from test_checkout import APP, BASE, LINK, REGISTER, audit

FILE = "antithesis/compose.yaml"
SOURCES = {"antithesis/app/a.py": asserting("a")}
REGISTERING = SOURCES | {"antithesis/Dockerfile": APP + REGISTER}
BARE = BASE + "COPY app /app\n"
WEB = {"image": "web", "build": "."}
DB = {"image": "redis"}
START = "#!/bin/sh\nexec /assertcat register /manifest -- sleep 9\n"
ENVSUBST = {"ship.sh": f"envsubst < {FILE} > out.yaml\n"}


def system(services, **sections):
    return {FILE: json.dumps({"services": services} | sections, indent=2)}


def rules(folder, files):
    return sorted(finding["rule"] for finding in audit(folder, files)["findings"])


def compose_config(folder):
    if not COMPOSES["current-compose"].exists():
        pytest.skip("needs a current Compose")
    command = [COMPOSES["current-compose"], "-f", folder / FILE, "config", "--format=json"]
    return subprocess.run(command, env={}, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("service", "others", "text"),
    [
        ({"depends_on": ["db"]}, {}, 'the service "db" is not defined'),
        ({"depends_on": ["db"]}, {"db": DB}, None),
        ({"depends_on": ["db"]}, {"db": DB | {"profiles": ["p"]}}, "waits for a profile"),
        ({"depends_on": ["db"]}, {"db": DB | {"profiles": ["", "p"]}}, None),
        (
            {"depends_on": {"db": {"condition": "service_started", "required": False}}},
            {"db": DB | {"profiles": ["p"], "networks": ["gone"], "label_file": "gone"}},
            None,
        ),
        ({"links": ["db:alias"]}, {}, 'the service "db" is not defined'),
        ({"links": ["db:alias"], "volumes_from": ["db:ro", "container:c"]}, {"db": DB}, None),
        ({"volumes_from": ["db"]}, {"db": DB | {"profiles": ["p"]}}, "waits for a profile"),
        ({"network_mode": "service:db"}, {}, 'the service "db" is not defined'),
        ({"x-note": "${UNUSED}"}, {}, None),
        ({"networks": ["back"]}, {}, 'the network "back" is not declared'),
        ({"networks": ["default"], "volumes": ["/anonymous"]}, {}, None),
        ({"volumes": ["conf/db.yml:/db.yml"]}, {}, 'the volume "conf/db.yml" is not declared'),
        ({"secrets": ["key"]}, {}, 'the secret "key" is not declared'),
        ({"label_file": "gone"}, {}, '"gone" is not there'),
        ({"env_file": "${SETTINGS:-/dev/null}"}, {}, None),
        ({"image": "${IMAGE:-}"}, {}, "has no `image`"),
    ],
)
def test_there_is_a_finding_where_compose_stops(tmp_path, service, others, text):
    found = audit(tmp_path, system({"web": DB | service} | others))["findings"]
    assert [text in finding["message"] for finding in found] == [True] * bool(text)
    assert (compose_config(tmp_path).returncode != 0) == bool(text)


def test_an_extension_that_nothing_uses_may_still_require_a_variable(tmp_path):
    files = system({"db": DB}, **{"x-unused": ["${OPTIONAL}", "${NEEDED:?}"]})
    [finding] = audit(tmp_path, files)["findings"]
    assert finding["message"] == "nothing sets NEEDED on the platform, so Compose stops"
    assert "NEEDED" in compose_config(tmp_path).stderr


@pytest.mark.parametrize("named", ["antithesis/db/compose.yaml", "antithesis/db"])
def test_an_included_file_that_is_audited_alone_may_name_what_the_whole_has(tmp_path, named):
    part = json.dumps({"services": {"db": DB | {"networks": ["back"]}}})
    write_tree(tmp_path, {"antithesis/db/compose.yaml": part, ".git/HEAD": ""})
    for includes, found in [(["db/compose.yaml"], []), ([], ["syntax-error"])]:
        write_tree(tmp_path, system({"web": DB}, include=includes, networks={"back": {}}))
        answer = assertcat_json("audit", tmp_path / named, code=None)
        assert [finding["rule"] for finding in answer["findings"]] == found
        assert compose_config(tmp_path).returncode == 0


def test_a_name_may_come_from_a_file_that_is_merged_in(tmp_path):
    text = system({"web": DB | {"depends_on": ["db"]}})[FILE]
    script = f"docker compose -f {FILE} -f db.yaml config > out.yaml"
    assert rules(tmp_path / "rendered", {FILE: text, "ship.sh": script}) == []
    assert rules(tmp_path / "overlay", {"compose.antithesis.yaml": text}) == []
    remote = system({"web": DB | {"depends_on": ["db"]}}, include=["oci://registry.test/db"])
    assert rules(tmp_path / "remote", remote) == ["not-read"]


@pytest.mark.parametrize(
    ("service", "sections", "text"),
    [
        ({"label_file": "../labels"}, {}, '"labels" lies outside'),
        ({"secrets": ["key"]}, {"secrets": {"key": {"file": "key.txt"}}}, '"key.txt" is not there'),
        ({"secrets": ["key"]}, {"secrets": {"key": {"file": "${KEY:-/dev/null}"}}}, None),
        (
            {"volumes": ["data:/data"]},
            {"volumes": {"data": {"driver_opts": {"o": "bind", "device": "../seed"}}}},
            '"seed" lies outside',
        ),
        (
            {"volumes": ["data:/data"]},
            {"volumes": {"data": {"driver_opts": {"type": "tmpfs", "device": "tmpfs"}}}},
            None,
        ),
        (
            {"volumes": ["data:/data"]},
            {"volumes": {"data": {"driver_opts": {"o": "addr=bind9", "device": "../seed"}}}},
            None,
        ),
    ],
)
def test_files_that_a_service_needs(tmp_path, service, sections, text):
    found = audit(tmp_path, system({"db": DB | service}, **sections) | {"labels": "a=b\n"})
    assert [text in finding["message"] for finding in found["findings"]] == [True] * bool(text)


@pytest.mark.parametrize(
    ("script", "found"),
    [
        ("openssl genrsa -out antithesis/keys/db.pem", []),
        ("./make-keys --output antithesis/keys", []),
        ("cat antithesis/keys/db.pem", ["compose-mount"]),
        ("echo checks keys; docker compose up", ["compose-mount"]),
    ],
)
def test_a_script_that_never_names_compose_may_make_a_secret(tmp_path, script, found):
    files = system({"db": DB | {"secrets": ["key"]}}, secrets={"key": {"file": "keys/db.pem"}})
    assert rules(tmp_path, files | {"keys.sh": script + "\n"}) == found


@pytest.mark.parametrize(
    ("others", "found"),
    [
        ({"ship.sh": f"cat volumes.yaml >> {FILE}\n"}, []),
        ({"ship.sh": f"yq -i '. *= load(\"more.yaml\")' {FILE}\n"}, []),
        ({"ship.sh": f"sed -i s,@DATA@,./data, {FILE}\n"}, []),
        ({"antithesis/.env": "COMPOSE_FILE=compose.yaml:more.yaml\n"}, []),
        ({"ship.sh": f"docker compose -f {FILE} logs >> log\n"}, ["syntax-error"]),
        ({"ship.sh": "cp env.nightly antithesis/.env\n"}, ["syntax-error"]),
    ],
)
def test_only_what_may_change_the_file_excuses_a_name(tmp_path, others, found):
    assert rules(tmp_path, system({"db": DB | {"volumes": ["@DATA@/db:/db"]}}) | others) == found


@pytest.mark.parametrize(
    ("base", "own", "is_left"),
    [
        ({"image": "${V}"}, {"image": "redis"}, False),
        ({"environment": {"A": "${V}"}}, {"environment": ["A=1"]}, False),
        ({"environment": ["A=${V}"]}, {"environment": {"AB": "1"}}, True),
        ({"command": ["run", "${V}"]}, {"command": ["run"]}, False),
        ({"healthcheck": {"test": ["CMD", "${V}"]}}, {"healthcheck": {"test": "true"}}, False),
        ({"healthcheck": {"test": ["CMD", "${V}"]}}, {"healthcheck": {"retries": 3}}, True),
        ({"volumes": ["/${V}:/data"]}, {"volumes": ["/tmp:/data:ro"]}, False),
        ({"volumes": ["/${V}:/data/logs"]}, {"volumes": ["/tmp:/data"]}, True),
        ({"build": {"args": ["A=${V}"]}}, {"build": "."}, True),
        ({"dns_search": "a${V}"}, {"dns_search": "b"}, True),
        ({"cap_add": ["A${V}"]}, {"cap_add": ["B"]}, True),
    ],
)
def test_a_variable_counts_if_its_value_is_not_overridden(tmp_path, base, own, is_left):
    service = own | {"extends": {"file": "base.yaml", "service": "db"}}
    files = {"antithesis/base.yaml": json.dumps({"services": {"db": DB | base}})}
    assert rules(tmp_path, system({"db": service}) | files) == ["compose-variable"] * is_left
    write_tree(tmp_path, {"antithesis/.env": "V=marker\n"})
    assert ("marker" in json.dumps(json.loads(compose_config(tmp_path).stdout))) == is_left


@pytest.mark.parametrize("other", ["db", "unused"])
def test_a_required_variable_stops_compose_anywhere_in_an_extended_file(tmp_path, other):
    service = DB | {"extends": {"file": "base.yaml", "service": "db"}}
    base = json.dumps({"services": {"db": DB} | {other: {"image": "${V:?}"}}})
    files = system({"db": service}) | {"antithesis/base.yaml": base}
    assert rules(tmp_path, files) == ["compose-variable"]
    assert "required variable V" in compose_config(tmp_path).stderr


@pytest.mark.parametrize(
    ("command", "is_valid"),
    [
        ("\n    |\n      run it\n", True),
        ("\n    - run\n    -\n    >-\n      it\n", True),
        ("\n  |\n      run it\n", False),
    ],
)
def test_a_block_may_start_right_below_its_key(tmp_path, command, is_valid):
    text = f"services:\n  db:\n    image: redis\n    command:{command}    hostname: a_b\n"
    assert rules(tmp_path, {FILE: text}) == ["compose-hostname" if is_valid else "syntax-error"]
    assert (compose_config(tmp_path).returncode == 0) == is_valid


def test_a_label_file_may_name_the_platform(tmp_path):
    files = {"compose.yaml": "services: {db: {image: redis, hostname: a_b, label_file: labels}}"}
    assert rules(tmp_path, files | {"labels": "a=b\n"}) == ["empty-catalog"]
    labels = "com.antithesis.exclude_from_faults=kill\n"
    assert rules(tmp_path, {"labels": labels}) == ["compose-hostname"]


def test_a_bare_name_that_an_extending_service_sets_is_not_the_shells(tmp_path):
    service = {"extends": {"file": "base.yaml", "service": "db"}, "environment": ["A=1"]}
    base = {"antithesis/base.yaml": "services: {db: {image: redis, environment: [A, B]}}"}
    [finding] = audit(tmp_path, system({"db": service}) | base)["findings"]
    assert finding["message"].startswith("B is passed on")


@pytest.mark.parametrize(
    ("builder", "image"),
    [
        (WEB | {"build": {"context": ".", "tags": ["team/load:1"]}}, "team/load:1"),
        ({"build": "."}, "shop-web"),
        (WEB | {"build": {"dockerfile_inline": APP + REGISTER}}, "web"),
    ],
    ids=["tags", "default", "inline"],
)
def test_each_name_of_a_built_image_leads_to_its_build(tmp_path, builder, image):
    services = {"web": builder, "load": {"image": image, "entrypoint": "sleep 9"}}
    assert "manifest-not-loaded" in rules(tmp_path, REGISTERING | system(services, name="Shop"))


@pytest.mark.parametrize(
    ("context", "dockerfile", "found"),
    [
        ("service:base", "FROM root\n", ["missing-catalog"]),
        ("service:base", "FROM root:latest\n" + LINK, []),
        ("service:base", BASE + "COPY --from=root /app /app\n", ["missing-catalog"]),
        ("service:base", "FROM scratch AS root\nFROM root\n", ["missing-catalog"]),
        ("docker-image://first:1", "FROM root\n", ["missing-catalog"]),
        ("docker-image://python:3.12", "FROM root\nCOPY app /app\n", ["missing-catalog"]),
        ("https://git.test/root.git", "FROM python AS root\nFROM root\nCOPY app /app\n", None),
    ],
)
def test_a_named_context_takes_the_place_of_an_image(tmp_path, context, dockerfile, found):
    base = {"image": "first:1", "build": {"dockerfile": "Dockerfile.first"}, "scale": 0}
    web = WEB | {"build": {"context": ".", "additional_contexts": {"root": context}}}
    dockerfiles = {"antithesis/Dockerfile.first": BARE, "antithesis/Dockerfile": dockerfile}
    answer = audit(tmp_path, SOURCES | dockerfiles | system({"base": base, "web": web}))
    own = [f["rule"] for f in answer["findings"] if f["file"] == "antithesis/Dockerfile"]
    if found is None:
        assert "missing-catalog" not in own
    else:
        assert own == found
    if found == []:
        assert (answer["findings"], answer["summary"]["cataloged"]) == ([], 1)


def test_a_base_image_needs_no_catalog_of_its_own(tmp_path):
    files = {"antithesis/Dockerfile.base": BARE, "antithesis/Dockerfile": "FROM base\n" + LINK}
    assert rules(tmp_path, SOURCES | files | system({"web": WEB})) == []


@pytest.mark.parametrize(
    ("fields", "found"),
    [
        ({"profiles": ["tools"]}, []),
        ({"scale": 0}, []),
        ({"deploy": {"replicas": 0}}, []),
        ({"deploy": {"replicas": 2}}, ["manifest-not-loaded"]),
        ({"profiles": ["${PROFILE:-}"]}, ["manifest-not-loaded"]),
    ],
)
def test_a_service_with_no_container_drops_nothing(tmp_path, fields, found):
    shell = {"image": "web", "entrypoint": "bash"} | fields
    assert rules(tmp_path, REGISTERING | system({"web": WEB, "shell": shell})) == found


@pytest.mark.parametrize(
    ("config", "found"),
    [({"file": "start.sh"}, []), ({"content": START}, []), ({"file": "other.sh"}, [True])],
)
def test_an_entry_point_may_come_as_a_config(tmp_path, config, found):
    web = WEB | {"entrypoint": "sh /start", "configs": ["start"]}
    scripts = {"antithesis/start.sh": START, "antithesis/other.sh": "#!/bin/sh\nsleep 9\n"}
    files = REGISTERING | scripts | system({"web": web}, configs={"start": config})
    assert [rule == "manifest-not-loaded" for rule in rules(tmp_path, files)] == found


@pytest.mark.parametrize(
    ("fields", "found"),
    [
        ({"entrypoint": "${START} now"}, []),
        ({"entrypoint": "sleep ${TIME}"}, ["manifest-not-loaded"]),
        ({"build": {"context": ".", "target": "for-${USE}"}}, []),
        ({"build": {"dockerfile_inline": "FROM ${BASE}\n${STEPS}\n" + LINK}}, []),
    ],
)
def test_what_a_script_fills_in_is_not_guessed(tmp_path, fields, found):
    assert rules(tmp_path, REGISTERING | ENVSUBST | system({"web": WEB | fields})) == found


@pytest.mark.parametrize("entrypoint", ["run $FLAGS '$$a b'", ["run", "${FLAGS}", "$$a"]])
def test_the_fix_for_an_entry_point_keeps_its_variables(tmp_path, entrypoint):
    files = REGISTERING | system({"web": WEB | {"entrypoint": entrypoint}})
    write_tree(tmp_path, files | {"antithesis/.env": "FLAGS=--password secret\n"})
    before = json.loads(compose_config(tmp_path).stdout)["services"]["web"]["entrypoint"]
    [finding] = audit(tmp_path, {})["findings"]
    assert "secret" not in finding["help"]
    fixed = json.loads(finding["help"].partition("entrypoint: ")[2])
    assert rules(tmp_path, system({"web": WEB | {"entrypoint": fixed}})) == []
    after = json.loads(compose_config(tmp_path).stdout)["services"]["web"]["entrypoint"]
    assert after == ["/assertcat", "register", "/manifest", "--", *before]
