"""A waiver excuses a property for not being reached, and never for a violation."""

import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from harness import assertcat, assertcat_json, python_sdk, write_tree
from report_helpers import by_message, record, run_json, shell_template, verdicts

SOURCE = """from antithesis.assertions import always, reachable
def pay(ok):
    always(ok, "paid", {})
    reachable("uses TLS", {})
"""
REASON = 'only with <TLS> & "keys"'


def waiver(message, reason=REASON):
    return f"[[waiver]]\nmessage = {json.dumps(message)}\nreason = {json.dumps(reason)}\n"


@pytest.fixture
def shop(tmp_path):
    files = {"src/a.py": SOURCE, "assertcat.toml": waiver("uses TLS"), "log": record("paid")}
    return write_tree(tmp_path, files)


def declared_in(log):
    records = [json.loads(line) for line in log.read_text().splitlines()]
    return [each["antithesis_assert"]["message"] for each in records if "antithesis_assert" in each]


def test_neither_register_nor_the_sdk_declares_it(shop):
    done = assertcat("build", "src", "-o", "m", "--strict", cwd=shop)
    assert f'"uses TLS" is waived: {REASON}' in done.stderr
    assert "Wrote 1 property" in done.stdout and "1 waived" in done.stdout
    assertcat("register", "m", cwd=shop, env={"ANTITHESIS_OUTPUT_DIR": shop})
    assert declared_in(shop / "sdk.jsonl") == ["paid"]
    variables = {
        "PYTHONPATH": str(python_sdk("0.4.0")),
        "ANTITHESIS_ASSERTION_CATALOG": str(shop / "m"),
        "ANTITHESIS_SDK_LOCAL_OUTPUT": str(shop / "own.jsonl"),
    }
    command = [sys.executable, "-c", "import antithesis.assertions"]
    subprocess.run(command, env=os.environ | variables, check=True)
    assert declared_in(shop / "own.jsonl") == ["paid"]


def test_the_manifest_remembers_it_until_it_is_built_again(shop):
    assertcat("build", "src", "-o", "m", cwd=shop)
    (shop / "assertcat.toml").unlink()
    report = assertcat_json("report", "log", "--manifest", "m", cwd=shop)
    assert verdicts(report) == {"uses TLS": "waived", "paid": "pass"}
    assert assertcat_json("audit", "src", "--baseline", "m", cwd=shop)["findings"] == []

    assertcat("build", "src", "-o", "full", cwd=shop)
    assertcat("report", "log", "--manifest", "m", "--manifest", "full", cwd=shop, code=1)
    assertcat("build", "src", "-o", "m", cwd=shop)
    assertcat("report", "log", "--manifest", "m", cwd=shop, code=1)


def test_the_manifest_of_an_image_is_not_stale_for_it(tmp_path):
    write_tree(tmp_path, {"root/opt/antithesis/catalog/a.py": SOURCE, "w": waiver("uses TLS")})
    folder = "root/antithesis-manifest"
    assertcat("build", "--root", "root", "--config", "w", "-o", folder, cwd=tmp_path)
    audit = ["audit", "--root", "root", "--select", "manifest-not-loaded"]
    assert assertcat_json(*audit, cwd=tmp_path)["findings"] == []
    next((tmp_path / folder).glob("*/waived.json")).unlink()
    assert "stale" in assertcat_json(*audit, cwd=tmp_path)["findings"][0]["message"]


@pytest.mark.parametrize(
    ("records", "verdict"),
    [
        (record("p", "always", hit=False), "waived"),
        (record("p", "sometimes", condition=False), "waived"),
        (record("p", "reachable"), "pass"),
        (record("p", "always", condition=False), "fail"),
        (record("p", "always_or_unreachable", condition=False), "fail"),
        (record("p", "unreachable", condition=False), "fail"),
        (record("p", "sometimes", condition=False) + record("p", condition=False), "fail"),
    ],
)
def test_a_violation_still_fails(tmp_path, records, verdict):
    write_tree(tmp_path, {"log": records, "assertcat.toml": waiver("p")})
    judged = by_message(assertcat_json("report", "log", cwd=tmp_path, code=verdict == "fail"))["p"]
    assert (judged["verdict"], judged["waiver"]) == (verdict, REASON)


def test_every_format_shows_the_reason(shop, open_page):
    assertcat("build", "src", "-o", "m", cwd=shop)

    def report(form):
        return assertcat("report", "log", "--manifest", "m", "--format", form, cwd=shop).stdout

    text = report("text")
    assert 'WAIVED  reachable  "uses TLS"' in text and f"waiver: {REASON}" in text
    assert "1 property passed, 1 waived" in text
    suite = ElementTree.fromstring(report("junit"))
    assert (suite.get("skipped"), suite.get("failures")) == ("1", "0")
    assert REASON in suite.find(".//testcase[@name='uses TLS']/skipped").get("message")
    page = open_page(report("html"))
    page.get_by_role("button", name="Waived").click()
    (shown,) = page.locator(".property >> visible=true").all_inner_texts()
    assert "uses TLS" in shown and REASON in shown


def test_a_run_keeps_its_waivers(shop):
    write_tree(shop, {"assertcat.toml": waiver("uses TLS") + waiver("paid")})
    shell_template(shop / "t", singleton_driver_a="true")
    report = run_json(shop, "--timelines=1", "--catalog=src")
    assert (verdicts(report)["uses TLS"], report["warnings"]) == ("waived", [])
    (shop / "assertcat.toml").unlink()
    assert verdicts(assertcat_json("report", "out", cwd=shop)) == verdicts(report)


def test_one_that_matches_nothing_is_a_warning(shop):
    write_tree(shop, {"assertcat.toml": waiver("uses TSL")})
    warning = 'warning: the waiver of "uses TSL" matches no assertion; did you mean "uses TLS"?'
    assert warning in assertcat("build", "src", "-o", "m", cwd=shop).stderr
    assert warning in assertcat("report", "log", "--manifest", "m", cwd=shop, code=1).stderr
    assert "unused waiver" in assertcat("build", "src", "--strict", cwd=shop, code=1).stderr


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ('\n[[waiver]]\nmessage = "paid"\n', ":2: a waiver needs a `reason`"),
        (waiver("paid", " "), ":1: a waiver needs a `reason`"),
        ('[[waiver]]\nreason = "r"\n', ":1: a waiver needs the `message`"),
        (waiver("paid") + 'kind = "always"\n', ':4: a waiver has no "kind"'),
        (waiver("paid") * 2, ":4: this message has a waiver already"),
        ('waiver = ["paid"]\n', "each under [[waiver]]"),
    ],
)
def test_a_faulty_one_is_refused(shop, settings, error):
    write_tree(shop, {"assertcat.toml": settings})
    assert error in assertcat("report", "log", cwd=shop, code=2).stderr


def test_the_files_excludes_hide_no_log(tmp_path):
    logs = {"logs/a.jsonl": record("a"), "logs/old/b.jsonl": record("b", condition=False)}
    write_tree(tmp_path, logs | {"assertcat.toml": 'exclude = ["old"]'})
    assert verdicts(assertcat_json("report", "logs", cwd=tmp_path, code=1))["b"] == "fail"
