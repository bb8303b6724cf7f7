"""Help, slips of the finger, and the options that only choose what is shown."""

import re

import pytest
from harness import ROOT, assertcat, assertcat_json, write_tree

SHOP = ROOT / "examples/shop"
IMPORT = "import sys\nfrom antithesis.assertions import *\n"
SCRIPT = "#!/bin/sh\n"


def test_help_and_version_by_every_name():
    overview = assertcat("--help").stdout
    assert "assertcat audit ." in overview and "-V,--version" in overview
    assert assertcat().stdout == assertcat("help").stdout == assertcat("-h").stdout == overview
    assert assertcat("-V").stdout == assertcat("--version").stdout
    audit = assertcat("audit", "--help").stdout
    assert "Usage: assertcat audit" in audit and "--templates" in audit
    assert assertcat("help", "audit").stdout == assertcat("--help", "audit").stdout == audit
    assert assertcat("report", "-h").stdout == assertcat("help", "report").stdout


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("explain", {"--format", "--color"}),
        ("register", {"--color", "--quiet"}),
        ("completion", set()),
    ],
)
def test_help_shows_only_what_a_command_uses(command, options):
    table = assertcat("help", command).stdout.split("Options:")[1].split("Examples:")[0]
    assert set(re.findall(r"--[\w-]+", table)) == options | {"--help"}


def test_a_common_option_is_accepted_where_it_changes_nothing():
    assert assertcat("explain", "-q", "-j", 1).stdout == assertcat("explain").stdout


@pytest.mark.parametrize(
    ("words", "error"),
    [
        ("audit --templats t", '`audit` has no option "--templats"; did you mean `--templates`?'),
        ("audit . --templats=t", "did you mean `--templates`?"),
        ("audit . --templ t", "did you mean `--templates`?"),
        ("audit . -strict", "did you mean `--strict`?"),
        ("report --formt=json", "did you mean `--format`?"),
        ("list . --baseline m", "it belongs to `audit`"),
        ("list . --xyzzy", 'no option "--xyzzy"; see `assertcat list --help`'),
        ("list . -Z", 'no option "-Z"; see `assertcat list --help`'),
        ("help audit list", '"list" is one argument too many'),
        ("adit .", 'there is no command "adit"; did you mean `audit`?'),
        ("help adit", "did you mean `audit`?"),
        ("comp bash", "did you mean `completion`?"),
        ("version", "did you mean `--version`?"),
        ("--verison", "did you mean `--version`?"),
        ("checkout", "did you mean `assertcat audit checkout`?"),
        ("xyzzy", "see `assertcat --help`"),
        ("-q audit", "the command comes first"),
        ("list . --kind often", "sometimes"),
        ("completion csh", "bash,zsh,fish"),
    ],
)
def test_a_slip_gets_advice(words, error):
    done = assertcat(*words.split(), cwd=SHOP, code=2)
    assert error in done.stderr and done.stdout == ""


@pytest.mark.parametrize(
    ("filters", "lines"),
    [
        ("--kind always", {14, 13, 18}),
        ("--kind reachable,unreachable", {29, 23}),
        ("--kind reachable --kind unreachable", {29, 23}),
        ("--language cpp", {11, 13, 18}),
        ("--match RESERVED", {13, 18}),
        ("--match retry --match sells", {17, 11}),
        ("--language python --kind always --match order", {14}),
        ("--language go", set()),
    ],
)
def test_list_filters(filters, lines):
    rows = assertcat_json("list", SHOP, *filters.split())["assertions"]
    assert {row["line"] for row in rows} == lines
    done = assertcat("list", SHOP, *filters.split())
    assert done.stdout.splitlines()[-1].startswith(f"{len(lines)} assertion")
    assert f"the filters hide {7 - len(lines)} assertions" in done.stderr


def test_an_unresolved_call_is_listed_wherever_it_might_match(tmp_path):
    write_tree(tmp_path, {"a.py": IMPORT + "reachable(sys.argv[1], {})\n"})
    counts = {"--match=x": 1, "--kind=reachable": 1, "--kind=always": 0, "--language=go": 0}
    for option, count in counts.items():
        assert len(assertcat_json("list", tmp_path, option)["unresolved"]) == count, option


def test_an_unresolved_call_with_few_possible_messages_is_filtered_by_them(tmp_path):
    loop = "for step in ('paid', 'refused'):\n    if step in sys.argv: reachable(step, {})\n"
    write_tree(tmp_path, {"a.py": IMPORT + loop})
    for text, count in {"PAID": 1, "refus": 1, "leader": 0}.items():
        assert len(assertcat_json("list", tmp_path, "--match", text)["unresolved"]) == count, text


def test_a_quiet_build_prints_its_result_and_no_advice(tmp_path):
    write_tree(tmp_path, {"a.py": IMPORT + "reachable('paid', {})\n"})
    result, *advice = assertcat("build", ".", cwd=tmp_path).stdout.splitlines(keepends=True)
    assert result.startswith("Wrote 1 property") and advice
    assert assertcat("build", ".", "-q", cwd=tmp_path).stdout == result
    assert "ENTRYPOINT" in assertcat_json("build", ".", "-q", cwd=tmp_path)["dockerfile"]


@pytest.mark.parametrize("command", ["audit", "build"])
def test_quiet_shows_the_warnings_that_strict_fails_on(tmp_path, command):
    source = IMPORT + "reachable(sys.argv[1], {})\n" + "reachable('twice', {})\n" * 2
    write_tree(tmp_path, {"a.py": source})
    done = assertcat(command, ".", "-q", cwd=tmp_path)
    assert "dynamic-message" not in done.stdout + done.stderr
    done = assertcat(command, ".", "-q", "--strict", cwd=tmp_path, code=1)
    assert "a.py:3:1: warning[dynamic-message]" in done.stdout + done.stderr
    assert "note[" not in done.stdout + done.stderr


def test_a_refused_template_can_be_left_out_as_the_error_says(tmp_path):
    files = {"good/singleton_driver_a": SCRIPT, "good/finally_b": "", "bad/singleton_driver_c": ""}
    write_tree(tmp_path / "v1", files)
    run = ["run", "v1", "--duration", 0]
    assert "--exclude NAME" in assertcat(*run, cwd=tmp_path, code=1).stderr
    report = assertcat(*run, "--exclude", "bad", "--exclude", "finally_b", cwd=tmp_path).stdout
    assert set(re.findall(r"exit code: (\S+)\"", report)) == {"good/singleton_driver_a"}
    # The folders above a template that is named do not count.
    assertcat("run", "v1/bad", "--exclude", tmp_path.name, cwd=tmp_path, code=1)
    assert "no test command" in assertcat(*run, "--exclude", "*", cwd=tmp_path, code=2).stderr
