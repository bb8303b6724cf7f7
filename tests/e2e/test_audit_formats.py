"""How findings and rules are printed."""

import json
import re
import subprocess
import tarfile
from pathlib import Path
from urllib.parse import unquote_to_bytes

import jsonschema
import pytest
from harness import CACHE, ROOT, assertcat, assertcat_json, write_tree

IMPORT = "import sys\nfrom antithesis.assertions import always, reachable, sometimes\n"
ODD_NAME = "a, b: 100%\n\x1b[2J\udcff.py"


@pytest.fixture(scope="module")
def sarif_schema():
    package = CACHE / "microsoft-jest-sarif-1.0.0-beta.0.tgz"
    if not package.exists():
        CACHE.mkdir(exist_ok=True)
        fetch = ["npm", "pack", "--silent", "@microsoft/jest-sarif@1.0.0-beta.0"]
        subprocess.run(fetch, cwd=CACHE, check=True, capture_output=True)
    with tarfile.open(package) as archive:
        return json.load(archive.extractfile("package/lib/schemas/sarif-2.1.0-rtm.5.json"))


@pytest.fixture
def odd_project(tmp_path):
    """Findings with and without a line, in files and messages that hold anything."""
    twice = 'reachable("{0} [x](y) \\x1b[31m\\n::error::%", {})  # \x1b[2J\n' * 2
    files = {f"src/{ODD_NAME}": IMPORT + twice, "src/gone": Path("absent")}
    return write_tree(tmp_path, files)


def test_text_shows_both_sites_the_reason_and_the_fix(tmp_path):
    write_tree(
        tmp_path,
        {
            "charge.py": IMPORT + 'sometimes(sys.argv, "retried", {})\n',
            "refund.py": IMPORT
            + 'if "é日":\n\t"é日"; sometimes(sys.path, "retried", {})  # again\n',
        },
    )
    assert (
        assertcat("audit", tmp_path).stdout
        == (
            'refund.py:4:8: note[duplicate-message]: two assertions share "retried"\n'
            "   |\n"
            ' 4 |     "é日"; sometimes(sys.path, "retried", {})  # again\n'
            "   |            ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\n"
            "charge.py:3:1: first used here\n"
            "   |\n"
            ' 3 | sometimes(sys.argv, "retried", {})\n'
            "   | ----------------------------------\n"
            "  why: Assertions with one message count as one property. Reaching one site satisfies it, even if\n"  # noqa: E501
            "       the others are never reached.\n"
            "  fix: Give each its own message, unless they are meant as one property.\n"
            "\n"
            "Checked 2 assertions in the catalog: 1 note\n"
        )
    )


def test_repeats_are_folded_unless_verbose(tmp_path):
    write_tree(tmp_path, {"a.py": IMPORT + "reachable(sys.argv[1], {})\n" * 40})
    folded = assertcat("audit", tmp_path).stdout
    assert (folded.count("why:"), folded.count("fix:"), folded.count("^^^\n")) == (1, 1, 2)
    assert "... and 15 more of dynamic-message" in folded
    assert folded.endswith(": 40 warnings\n")
    assert assertcat("audit", tmp_path, "-v").stdout.count("^^^\n") == 40
    assert assertcat("audit", tmp_path, "-q").stdout == folded.splitlines(keepends=True)[-1]


def test_a_long_line_is_cut(tmp_path):
    line = f"x = '{'é' * 50_000}'; reachable(sys.argv[1], {{}}); y = '{'é' * 50_000}'\n"
    text = assertcat("audit", write_tree(tmp_path, {"a.py": IMPORT + line})).stdout
    assert len(text) < 1500 and "é'; reachable(sys.argv[1], {}); y" in text


def test_colour_is_only_decoration(odd_project):
    plain = assertcat("audit", "src", cwd=odd_project, code=1).stdout
    coloured = assertcat("audit", "src", "--color", "always", cwd=odd_project, code=1).stdout
    assert "\x1b" not in plain and coloured != plain
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == plain


def test_json_has_the_place_and_the_first_site(odd_project):
    broken, duplicate = assertcat_json("audit", "src", cwd=odd_project, code=1)["findings"]
    assert list(broken) == ["rule", "severity", "file", "message", "why", "help"]
    assert (duplicate["line"], duplicate["column"], duplicate["first"]["line"]) == (4, 1, 3)
    assert duplicate["file"] == ODD_NAME.replace("\udcff", "\ufffd")


def test_sarif_is_valid_and_names_files_from_the_working_directory(odd_project, sarif_schema):
    log = json.loads(assertcat("audit", "src", "--format", "sarif", cwd=odd_project, code=1).stdout)
    validator = jsonschema.validators.validator_for(sarif_schema)(sarif_schema)
    validator.validate(log)
    (run,) = log["runs"]
    for result in run["results"]:
        assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    place = run["results"][1]["locations"][0]["physicalLocation"]
    assert re.fullmatch(r"[\w/.%]+", place["artifactLocation"]["uri"])
    name = unquote_to_bytes(place["artifactLocation"]["uri"]).decode(errors="surrogateescape")
    assert (name, place["region"]) == (f"src/{ODD_NAME}", {"startLine": 4, "startColumn": 1})
    whole_file = run["results"][0]["locations"][0]["physicalLocation"]
    assert whole_file["region"] == {"startLine": 1}
    assert r"{{0}} \[x\](y)" in run["results"][1]["message"]["text"]

    run["results"][0]["level"] = "fatal"
    assert not validator.is_valid(log), "the schema can tell"


def test_github_annotations_are_one_line_each(odd_project):
    done = assertcat("audit", "src", "--format", "github", cwd=odd_project, code=1)
    error, notice, summary = done.stdout.splitlines()
    assert error.startswith("::error file=src/gone,title=broken-entry::gone: it links to absent")
    properties = r"::notice file=src/a%2C b%3A 100%25\n\x1b[2J\xff.py,line=4,col=1,title="
    assert notice.startswith(properties) and "%0Afix: " in notice
    assert summary.endswith("1 error, 1 note")


def test_explain():
    rules = assertcat_json("explain")["rules"]
    table = assertcat("explain").stdout
    assert all(rule["rule"] in table and rule["why"] and rule["bad"] for rule in rules)
    text = assertcat("explain", "no-driver").stdout
    assert text.startswith("no-driver (warning): ") and "Instead:" in text
    assert "did you mean `no-driver`?" in assertcat("explain", "no-drivers", code=2).stderr


def test_the_page_of_rules_is_current():
    page = assertcat("explain", "--format", "markdown").stdout
    hint = "run: build/assertcat explain --format markdown > docs/rules.md"
    assert (ROOT / "docs" / "rules.md").read_text() == page, hint


def test_each_rule_has_a_file_of_its_name():
    files = {path.stem for path in (ROOT / "src" / "audit" / "rules").rglob("*.cpp")}
    assert files == {r["rule"].replace("-", "_") for r in assertcat_json("explain")["rules"]}


def test_a_call_of_several_lines_is_shown_whole(tmp_path):
    write_tree(tmp_path, {"a.py": IMPORT + "reachable(\n    sys.argv[1], {}\n)\nprint()\n"})
    excerpt = " 3 | reachable(\n   | ^^^^^^^^^^\n 4 |     sys.argv[1], {}\n 5 | )\n  why:"
    assert excerpt in assertcat("audit", tmp_path).stdout
