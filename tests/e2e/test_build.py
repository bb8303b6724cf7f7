"""When `build` writes a manifest, where, and what it says; and what `list` says beside its rows."""

import json
from pathlib import Path

import pytest
from harness import assertcat, assertcat_json, write_tree

VARIABLE = "ANTITHESIS_ASSERTION_CATALOG"
MANIFEST = "python-a55e27ca7000/assertion_catalog.json"
IMPORT = "import sys\nfrom antithesis.assertions import reachable, unreachable\n"
SOUND = {"a.py": IMPORT + 'reachable("opened", {})\n'}
CPP = "#include <antithesis_sdk.h>\n"

GAPS = {
    "broken-entry": ({"gone": Path("absent")}, []),
    "unreadable-source": ({"b.py": SOUND["a.py"].encode("utf-16")}, []),
    "syntax-error": ({"b.py": IMPORT + 'reachable("torn", {}\n'}, []),
    "sdk-compiled-out": ({"b.cpp": CPP + 'void f() { REACHABLE("b"); }'}, ["-DNO_ANTITHESIS_SDK"]),
}
WARNINGS = {
    "not-read": {"b.sh": """#!/bin/sh\necho '{"antithesis_assert": {}}' >>"$LOG"\n"""},
    "dynamic-message": {"b.py": IMPORT + "reachable(sys.argv[1], {})\n"},
    "dangling-link": {"deep/gone": Path("absent")},
    "conflicting-kinds": {"b.py": IMPORT + 'unreachable("opened", {})\n'},
    "hidden-assertions": {
        "linked": Path("../first"),
        "../first/more": Path("../second"),
        "../second/b.py": IMPORT + 'reachable("hidden", {})\n',
    },
}


def messages_in(folder):
    return [json.loads(line)["message"] for line in (folder / MANIFEST).read_text().splitlines()]


def lines_for(folder):
    return [
        "COPY --from=assertcat /assertcat /assertcat",
        f'ENTRYPOINT ["/assertcat", "register", "{folder}", "--"]',
    ]


def test_where_it_writes_and_the_lines_that_declare_it(tmp_path):
    write_tree(tmp_path / "src", SOUND)
    done = assertcat("build", "src", cwd=tmp_path)
    assert done.stdout.splitlines() == [
        f"Wrote 1 property from 1 assertion in 1 file to antithesis-manifest/{MANIFEST}",
        "To declare it to the platform, the image needs:",
        *lines_for(tmp_path / "antithesis-manifest"),
        "Put a CMD after them: ENTRYPOINT clears that of the base image.",
    ]
    assert done.stderr == ""

    named = {"cwd": tmp_path, "env": {VARIABLE: tmp_path / "named"}}
    assert "leave it to the platform" in assertcat("build", "src", **named).stderr
    assert messages_in(tmp_path / "named") == ["opened"]
    done = assertcat("build", "src", "-o", "other", **named)
    assert (done.stdout.splitlines()[2:4], done.stderr) == (lines_for(tmp_path / "other"), "")


def test_the_lines_name_the_folder_as_the_root_sees_it(tmp_path):
    write_tree(tmp_path / "opt/antithesis/catalog", SOUND)
    done = assertcat("build", "--root", tmp_path, "-o", tmp_path / "opt/manifest")
    assert done.stdout.splitlines()[2:4] == lines_for("/opt/manifest")


def test_a_test_command_that_asserts_outside_the_catalog_is_a_warning(tmp_path):
    write_tree(tmp_path / "opt/antithesis/catalog", SOUND)
    commands = {"anytime_a.py": IMPORT + 'reachable("drove", {})\n'}
    commands |= {"helper_b.py": IMPORT + 'reachable("torn", {}\n'}
    write_tree(tmp_path / "opt/antithesis/test/v1/t", commands)
    build = ["build", "--root", tmp_path, "-o", tmp_path / "m"]
    assert "anytime_a.py:3:1: warning[uncataloged-file]" in assertcat(*build).stderr
    assertcat(*build, "--strict", code=1)

    (tmp_path / "opt/antithesis/test/v1/t/helper_b.py").unlink()
    (tmp_path / "opt/antithesis/catalog/v1").symlink_to("/opt/antithesis/test/v1")
    assertcat(*build, "--strict")
    assert sorted(messages_in(tmp_path / "m")) == ["drove", "opened"]


def test_a_link_back_up_the_tree_may_hide_assertions(tmp_path):
    files = {"catalog/app": Path("../srv/app"), "srv/app/a.py": SOUND["a.py"]}
    files |= {"srv/app/up": Path(".."), "srv/b.py": IMPORT + 'reachable("hidden", {})\n'}
    done = assertcat("build", write_tree(tmp_path, files) / "catalog", "-o", tmp_path / "out")
    assert "app/up: warning[hidden-assertions]: this link is ignored, and hides 1" in done.stderr


def test_every_summary_counts_the_files_that_were_not_read(tmp_path):
    source = write_tree(tmp_path / "src", SOUND | WARNINGS["not-read"])
    built = assertcat("build", source, "-o", tmp_path / "out").stdout
    assert built.splitlines()[0].endswith("; 1 file not read")
    listed = assertcat("list", source)
    assert listed.stdout.endswith("1 assertion in 1 file, 0 unresolved, 1 file not read\n")
    assert "b.sh:2: warning[not-read]" in listed.stderr
    assert [row["file"] for row in assertcat_json("list", source)["unread"]] == ["b.sh"]
    assert assertcat("audit", source).stdout.endswith("catalog (1 file not read): 1 warning\n")


@pytest.mark.parametrize("rule", GAPS)
def test_a_gap_keeps_the_old_manifest_unless_told_to_keep_going(tmp_path, rule):
    files, flags = GAPS[rule]
    source = write_tree(tmp_path / "src", {"a.py": IMPORT + 'reachable("old", {})\n'})
    command = ["build", source, "-o", tmp_path / "out", *flags]
    assertcat(*command)
    write_tree(source, SOUND | files)

    done = assertcat(*command, "-q", "--ignore", rule, code=1)
    assert f"error[{rule}]" in done.stderr and "no manifest was written" in done.stderr
    assert (done.stdout, messages_in(tmp_path / "out")) == ("", ["old"])
    assert f"warning[{rule}]" in assertcat(*command, "--keep-going").stderr
    assert messages_in(tmp_path / "out") == ["opened"]
    assert f"warning[{rule}]" in assertcat("list", source, *flags).stderr


@pytest.mark.parametrize("rule", WARNINGS)
def test_a_warning_fails_the_build_only_if_strict(tmp_path, rule):
    command = [
        "build",
        write_tree(tmp_path / "src", SOUND | WARNINGS[rule]),
        "-o",
        tmp_path / "out",
    ]
    assertcat(*command, "--strict", code=1)
    assert not (tmp_path / "out").exists()
    assertcat(*command, "--strict", "--keep-going", code=1)
    assert messages_in(tmp_path / "out") == ["opened"]
    assert f"warning[{rule}]" in assertcat(*command).stderr
    assert assertcat(*command, "-q").stderr == ""
    assert assertcat(*command, "--strict", "--ignore", rule).stderr == ""


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.py": "print(1)\n"}, "no assertion was found"),
        ({"a.js": "assert(1)\n"}, "JavaScript"),
        (WARNINGS["not-read"], "only files that are not read assert"),
        (WARNINGS["dynamic-message"], "no site's message can be known"),
        ({"a.cpp": CPP + 'template <class T> void f() { REACHABLE("a"); }'}, "leaves out each"),
    ],
)
def test_an_empty_manifest_is_refused(tmp_path, files, cause):
    done = assertcat("build", write_tree(tmp_path / "src", files), "-o", tmp_path / "out", code=1)
    assert "error[empty-catalog]" in done.stderr and cause in done.stderr
    assert not (tmp_path / "out").exists()


def test_what_stops_it_from_running_names_the_path_and_the_cause(tmp_path):
    write_tree(tmp_path, {"src/a.py": SOUND["a.py"], "file": "", "full/mine/keep": "kept"})
    for arguments, text in [
        (["absent"], "absent: No such file"),
        (["src", "-o", "file/out"], "file/out: Not a directory"),
        (["src", "-o", "full"], "it holds the folder mine"),
    ]:
        assert text in assertcat("build", *arguments, cwd=tmp_path, code=2).stderr
    assert [path.name for path in (tmp_path / "full").rglob("*")] == ["mine", "keep"]


def test_cpp_sites_that_stay_out_are_counted_and_named(tmp_path):
    code = (
        'void f() { REACHABLE("live"); }\ntemplate <class T> void g() { REACHABLE("generic"); }\n'
        '#ifdef EXTRA\nvoid h() { REACHABLE("extra"); }\n#endif\n'
    )
    source = write_tree(tmp_path / "src", {"a.cpp": CPP + code})
    command = ["build", source, "-o", tmp_path / "out"]
    done = assertcat(*command)
    assert done.stdout.splitlines()[0].endswith("; 1 left out, 1 in branches not taken")
    assert "a.cpp:" not in done.stderr
    named = assertcat(*command, "-v").stderr
    assert "a.cpp:3:" in named and "a.cpp:5:" in named
    assert "1 site is in branches not taken" in assertcat("list", source).stderr
    assert "a.cpp:5:" in assertcat("list", source, "-v").stderr


def test_json(tmp_path):
    write_tree(tmp_path / "src", SOUND | WARNINGS["dynamic-message"])
    result = assertcat_json("build", "src", "-o", "out", cwd=tmp_path)
    assert [finding["rule"] for finding in result.pop("findings")] == ["dynamic-message"]
    assert result == {
        "written": True,
        "manifest": f"out/{MANIFEST}",
        "dockerfile": "\n".join(lines_for(tmp_path / "out")),
        "not_read": 0,
        **{
            "properties": 1,
            "sites": 1,
            "files": 1,
            "unresolved": 1,
            "waived": 0,
            "left_out": 0,
            "inactive": 0,
        },
    }
    refused = assertcat_json("build", "src", "--strict", cwd=tmp_path, code=1)
    assert not refused["written"] and "manifest" not in refused
