"""A run refuses, and warns of, what `build` does."""

import pytest
from harness import assertcat, write_tree
from report_helpers import run_json, shell_template, verdicts
from test_build import CPP, GAPS, SOUND, WARNINGS

ONCE = ["--timelines=1", "--catalog=src"]


@pytest.mark.parametrize("rule", [*GAPS, "empty-catalog"])
def test_a_catalog_with_a_gap_is_refused(tmp_path, rule):
    files, options = GAPS.get(rule, ({"a.py": ""}, []))
    write_tree(tmp_path / "src", SOUND | files)
    shell_template(tmp_path / "t", singleton_driver_a="touch ran")
    done = assertcat("run", "t", *ONCE, *options, cwd=tmp_path, code=1)
    assert f"error[{rule}]" in done.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"t", "src"}
    done = assertcat("run", "t", *ONCE, *options, "--keep-going", cwd=tmp_path, code=None)
    assert f"warning[{rule}]" in done.stderr
    assert (tmp_path / "ran").exists()


def test_a_gap_in_a_template_is_refused(tmp_path):
    shell_template(tmp_path / "t", singleton_driver_a="true")
    write_tree(tmp_path, {"t/helper_b.py": GAPS["syntax-error"][0]["b.py"]})
    assert "error[syntax-error]" in assertcat("run", "t", cwd=tmp_path, code=1).stderr


@pytest.mark.parametrize("rule", WARNINGS)
def test_builds_warnings_show(tmp_path, rule):
    write_tree(tmp_path / "src", SOUND | WARNINGS[rule])
    shell_template(tmp_path / "t", singleton_driver_a="true")
    done = assertcat("run", "t", *ONCE, "--strict", cwd=tmp_path, code=1)
    assert (f"[{rule}]" in done.stderr, done.stdout) == (True, "")
    done = assertcat("run", "t", *ONCE, "--strict", "--ignore", rule, cwd=tmp_path, code=1)
    assert (f"[{rule}]" in done.stderr, "never reached" in done.stdout) == (False, True)


def test_compiler_flags_choose_the_sites_and_are_repeated(tmp_path):
    source = (
        CPP + 'void f() {\n#if MODE == 2\nREACHABLE("two");\n#else\nREACHABLE("one");\n#endif\n}'
    )
    shell_template(write_tree(tmp_path, {"src/a.cpp": source}) / "t", singleton_driver_a="true")
    report = run_json(tmp_path, *ONCE, "-DMODE=2", code=1)
    assert set(verdicts(report)) & {"one", "two"} == {"two"}
    assert " -D MODE=2 " in report["runs"][0]["repeat"]
