"""Where a failure is shown, and what is said of code that a program lacks."""

import subprocess
import sys

import pytest
from harness import assertcat, assertcat_json, python_sdk, write_tree
from report_helpers import by_message, record, run_json

IMPORT = "from antithesis.assertions import always\n"
WRAPPED = {
    "t/helper_checks.py": IMPORT + "\n" * 6 + "def check(ok, m):\n    always(ok, m, {})\n",
    "t/finally_a.py": f"#!{sys.executable}\nimport helper_checks as h\nh.check(False, 'm')\n",
}


def failure_of(folder, script, version, **variables):
    variables |= {"PYTHONPATH": python_sdk(version), "ANTITHESIS_SDK_LOCAL_OUTPUT": "log"}
    subprocess.run([sys.executable, script], cwd=folder, env=variables, check=True)
    return by_message(assertcat_json("report", folder / "log", code=1))["m"]


def line_at(folder, failure):
    return (folder / failure["file"]).read_text().splitlines()[failure["line"] - 1].strip()


@pytest.mark.parametrize("version", ["0.2.0", "0.4.0"])
def test_a_loaded_manifests_file_is_not_given_a_wrappers_line(tmp_path, version):
    assertcat("build", "t", "-o", "manifest", cwd=write_tree(tmp_path, WRAPPED))
    failure = failure_of(
        tmp_path, "t/finally_a.py", version, ANTITHESIS_ASSERTION_CATALOG="manifest"
    )
    assert line_at(tmp_path / "t", failure) == "h.check(False, 'm')"
    assert "in check, at line 9" in failure["reason"]


def test_an_earlier_hits_file_is_not_given_a_later_ones_line(tmp_path):
    main = IMPORT + "import helper_checks as h\nalways(True, 'm', {})\nh.check(False, 'm')\n"
    failure = failure_of(write_tree(tmp_path, WRAPPED | {"t/a.py": main}), "t/a.py", "0.4.0")
    assert line_at(tmp_path, failure) == "always(True, 'm', {})"
    assert "in check, at line 9" in failure["reason"]


def test_a_run_shows_the_call_that_failed(tmp_path):
    assertcat("build", "t", "-o", "stale", cwd=write_tree(tmp_path, WRAPPED))
    variables = {"ANTITHESIS_ASSERTION_CATALOG": tmp_path / "stale"}
    failure = by_message(run_json(tmp_path, "--timelines=1", env=variables, code=1))["m"]
    assert (line_at(tmp_path, failure), failure["declared"]) == ("always(ok, m, {})", True)


def test_a_declaration_by_a_functions_path_is_the_programs_own(tmp_path):
    """The Rust SDK may log the very file name that the manifest has."""
    source = '#include <antithesis_sdk.h>\nvoid f() { REACHABLE("m"); }\n'
    assertcat("build", write_tree(tmp_path / "src", {"a.cpp": source}), "-o", tmp_path / "manifest")
    place = {"file": "a.cpp", "function": "shop::f", "begin_line": 2, "begin_column": 12}
    (tmp_path / "sdk.jsonl").write_text(record("m", "reachable", hit=False, location=place))
    report = assertcat_json("report", "sdk.jsonl", "--manifest=manifest", cwd=tmp_path, code=1)
    assert by_message(report)["m"]["reason"] == "never reached"


@pytest.mark.parametrize("registered", [False, True])
def test_a_cpp_property_that_the_program_did_not_declare_says_so(tmp_path, registered):
    source = '#include <antithesis_sdk.h>\nvoid {0}() {{ REACHABLE("{0}"); }}\n'
    files = {f"src/{name}.cpp": source.format(name) for name in ("linked", "archived")}
    write_tree(tmp_path, files | {"src/a.py": IMPORT + "always(input(), 'python', {})\n"})
    assertcat("build", "src", "-o", "manifest", cwd=tmp_path)
    if registered:
        assertcat("register", "manifest", cwd=tmp_path, env={"ANTITHESIS_OUTPUT_DIR": tmp_path})
    place = {"file": "linked.cpp", "function": "void linked()", "begin_line": 2, "begin_column": 35}
    with (tmp_path / "sdk.jsonl").open("a") as log:
        log.write(record("linked", "reachable", hit=False, location=place))
    report = assertcat_json("report", "sdk.jsonl", "--manifest=manifest", cwd=tmp_path, code=1)
    reasons = {message: each["reason"] for message, each in by_message(report).items()}
    assert "the program did not declare it" in reasons.pop("archived")
    assert reasons == {"linked": "never reached", "python": "never reached"}
