"""Each format says the same, and users' text stays text in it."""

import json
from xml.etree import ElementTree

import pytest
from harness import assertcat
from report_helpers import READY, in_browser, record, run_json, shell_template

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


def test_the_page_filters_searches_and_keeps_text_as_text(odd_log, tmp_path):
    with odd_log.open("a") as log:
        log.write(record("Cache warmed", "reachable", hit=False))
        log.write(record("declared", hit=False) + record("declared", details={"key": "needle"}))
    seen = in_browser(
        printed(odd_log, "html"),
        tmp_path,
        """
        const find = selector => document.querySelector(selector);
        const visible = () => [...document.querySelectorAll(".message")]
            .filter(each => each.checkVisibility()).map(each => each.textContent.slice(0, 4));
        const click = value => (find(`button[value=${value}]`).click(), visible());
        const set = (id, value, event) => {
          find(id).value = value;
          find(id).dispatchEvent(new Event(event));
          return visible();
        };
        return {
          first: find(".message").textContent,
          loads: document.querySelectorAll("img, [src], [href]").length,
          scripts: document.scripts.length,
          buttons: ["fail", "pass", "unreached", "undeclared", "property"].map(click),
          searches: ["WARMED cache", "needle", "zzz"].map(word => set("#search", word, "input")),
          nothing: find("#nothing").checkVisibility(),
          kind: (set("#search", "", "input"), set("#kind", "always", "change")),
          both: click("pass"),
        };""",
    )
    assert seen.pop("first").startswith(MARKUP)
    assert seen == {
        "loads": 0,
        "scripts": 2,
        "buttons": [
            ["</sc", "Cach"],
            ["decl", "fine"],
            ["Cach"],
            ["</sc", "fine"],
            ["</sc", "Cach", "decl", "fine"],
        ],
        "searches": [["Cach"], ["decl"], []],
        "nothing": True,
        "kind": ["</sc", "decl"],
        "both": ["decl"],
    }


def test_the_page_draws_a_run_in_lanes(tmp_path):
    driver = 'singleton_driver_<b x="y">'
    body = f"""sleep 0.5; "$ANTITHESIS_STOP_FAULTS" 0.2; sleep 0.2
cat >> "$ANTITHESIS_SDK_LOCAL_OUTPUT" <<'END'
{record(MARKUP, condition=False)}END
echo '<img src=x>'; exit 1"""
    shell_template(tmp_path / "t", first_a="sleep 0.1", **{driver: body})
    service = f"db={READY}; exec sleep 99"
    options = [
        "--timelines=1",
        "--fault-interval=0.05",
        "--fault-length=0.01..0.04",
        "--setup-timeout=60",
    ]
    run_json(tmp_path, "--service", service, *options, code=1)
    seen = in_browser(
        (tmp_path / "out/report.html").read_text(),
        tmp_path,
        """
        const all = selector => [...document.querySelectorAll(selector)];
        const box = selector => all(selector)[0].getBoundingClientRect();
        const [first, driver, quiet] = ["command", "failed", "quiet"].map(c => box(".lanes ." + c));
        return {
          lanes: all(".lanes b").map(each => each.textContent),
          images: all("img").length,
          inOrder: first.left < driver.left && driver.left < quiet.left && first.top < driver.top,
          drawn: [...new Set(all(".lanes i").filter(each => each.offsetWidth > 0)
              .map(each => each.className))].sort(),
        };""",
    )
    assert set(seen.pop("drawn")) >= {"command", "failed", "kill", "quiet", "service", "violation"}
    assert seen == {"lanes": ["db", "first_a", driver], "images": 0, "inOrder": True}
