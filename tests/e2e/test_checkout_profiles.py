"""`audit` on a checkout: services that wait for a profile."""

import json

import jsonschema
import pytest
from harness import assertcat, write_tree
from test_audit_formats import sarif_schema  # noqa: F401
from test_checkout import audit
from test_checkout_services import BARE, DB, REGISTERING, SOURCES, WEB, system

FULL = {"profiles": ["full"]}
FAULTY = system({"db": DB, "more": DB | FULL | {"hostname": "a_b"}})
TURNS_ON = {"Makefile": "up:\n\t$(builder) compose --profile full up\n"}


def levels(folder, files):
    return sorted((found["rule"], found["severity"]) for found in audit(folder, files)["findings"])


@pytest.mark.parametrize(
    ("others", "level"),
    [
        ({"antithesis/.env": "COMPOSE_PROFILES=full\n"}, "error"),
        (TURNS_ON, "note"),
        ({"up.sh": 'docker compose --profile="$1" up\n'}, "note"),
        ({"up.sh": "export COMPOSE_PROFILES=$1\n"}, "note"),
        ({"up.sh": "cp $1 antithesis/.env\n"}, "note"),
        ({"antithesis/env.nightly": "COMPOSE_PROFILES=full\n"}, "note"),
        (system({"more": DB | FULL | {"hostname": "a_b"}}), "note"),
        ({"up.sh": "docker compose --profile other up\ncargo build --profile $1\n"}, None),
        ({}, None),
    ],
)
def test_a_fault_is_as_sure_as_its_profile(tmp_path, others, level):
    assert levels(tmp_path, FAULTY | others) == [("compose-hostname", level)] * bool(level)


def test_what_holds_without_the_profile_is_one_error(tmp_path):
    files = system({"a": FULL | {"image": "redis:${TAG}"}, "b": {"image": "redis:${TAG}"}})
    assert levels(tmp_path, files | TURNS_ON) == [("compose-variable", "error")]


def test_its_container_is_judged_too(tmp_path):
    files = system({"web": WEB, "load": FULL | {"image": "web", "entrypoint": "sleep 9"}})
    answer = audit(tmp_path, REGISTERING | files | TURNS_ON)
    [finding] = answer["findings"]
    assert (finding["rule"], finding["severity"]) == ("manifest-not-loaded", "note")
    assert finding["message"].startswith("if the test is launched with a profile (full): ")
    [file] = answer["summary"]["compose_files"]
    assert (len(file["services"]), file["with_profile"]) == (2, ["load"])
    assert [image["services"] for image in answer["summary"]["images"]] == [["load", "web"]]


@pytest.mark.parametrize("others", [{}, TURNS_ON])
def test_an_image_for_the_platform_keeps_its_errors(tmp_path, others):
    broken = {"antithesis/Dockerfile": BARE + "RUN mkdir -p /opt/antithesis/test\n"}
    without = levels(tmp_path / "without", SOURCES | broken | system({"db": DB, "web": WEB}))
    assert "error" in dict(without).values()
    files = SOURCES | broken | system({"db": DB, "web": WEB | FULL}) | others
    assert levels(tmp_path / "with", files) == without


def test_a_dependency_on_a_profile_that_may_be_on_is_a_note(tmp_path):
    files = system({"web": DB | {"depends_on": ["db"]}, "db": DB | FULL})
    assert levels(tmp_path, files) == [("syntax-error", "error")]
    assert levels(tmp_path, TURNS_ON) == [("syntax-error", "note")]


@pytest.mark.parametrize("form", ["text", "markdown", "github", "sarif"])
def test_each_format_names_what_was_not_judged(tmp_path, form):
    output = assertcat("audit", write_tree(tmp_path, FAULTY), "--format", form).stdout
    assert "not started, so not judged: more" in output
    assert "1 service not judged" in output.replace("\\", "")


def test_the_formats_for_programs(tmp_path, sarif_schema):  # noqa: F811
    assert audit(tmp_path, FAULTY)["summary"]["compose_files"][0]["not_started"] == ["more"]
    log = json.loads(assertcat("audit", tmp_path, "--format", "sarif").stdout)
    jsonschema.validators.validator_for(sarif_schema)(sarif_schema).validate(log)
