"""Each format says the same, and users' text stays text in it."""

import json
from xml.etree import ElementTree

import pytest
from harness import assertcat
from report_helpers import record

MARKUP = "</script><img src=x onerror=\"document.title='ran'\"><!-- ]]> &amp; {0}"
ODD = MARKUP + " \x1b[2J\0\n\u202e\uffff"


@pytest.fixture
def odd_log(tmp_path):
    place = {"file": ODD, "function": ODD, "begin_line": 1}
    text = record(ODD, condition=False, details={"d": MARKUP, "raw": "RAW"}, location=place)
    text += record("fine RAW", "sometimes")
    log = tmp_path / "sdk.jsonl"
    log.write_bytes(text.encode().replace(b"RAW", b"\xff\x1b"))
    return log


def printed(log, format):
    return assertcat("report", log, "--format", format, code=1).stdout


def test_text_has_no_control_characters(odd_log):
    text = printed(odd_log, "text")
    assert "\\x1b[2J\\x00\\n\\u202e" in text
    assert not set(text) & set("\x1b\0\u202e")


def test_json_keeps_the_message(odd_log):
    failure, fine = json.loads(printed(odd_log, "json"))["properties"]
    assert (failure["message"], failure["file"]) == (ODD, ODD)
    assert "details_text" in failure["example"]
    assert fine["message"] == "fine \ufffd\x1b"


def test_junit_has_a_case_for_each_property(odd_log):
    suite = ElementTree.fromstring(printed(odd_log, "junit")).find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    failed, passed = suite.findall("testcase")
    assert failed.get("name").startswith(MARKUP)
    assert "details: " in failed.find("failure").text
    assert passed.find("failure") is None
