"""What the audit looks at, and whether its findings and fixes hold against the real things."""

import errno
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from harness import PROGRAM, assertcat, assertcat_json, write_tree

CATALOG = "/opt/antithesis/catalog"
TEMPLATES = "/opt/antithesis/test/v1"
IMPORT = "import sys\nfrom antithesis.assertions import always, reachable, sometimes\n"


def asserts(*messages):
    return IMPORT + "".join(f"reachable({message!r}, {{}})\n" for message in messages)


def audit(*arguments, **options):
    return assertcat_json("audit", *arguments, **{"code": None} | options)["findings"]


def rules_of(findings):
    return sorted(finding["rule"] for finding in findings)


def test_the_dockerfile_lines_mend_what_they_are_given_for(tmp_path):
    write_tree(
        tmp_path,
        {
            f"{TEMPLATES}/depot/helper_a.py": asserts("a"),
            f"{TEMPLATES}/depot/helper_lib/b.py": asserts("b"),
            "/srv/depot/c.py": asserts("c"),
            "/srv/it's here/d.py": asserts("d"),
            "/usr/local/bin/e.py": asserts("e"),
            "/f.py": asserts("f"),
        },
    )
    findings = audit("--root", tmp_path, "--select", "uncataloged-file")
    assert len(findings) == 6
    for line in {finding["help"].splitlines()[-1] for finding in findings}:
        *make_folder, _, _, target, link = shlex.split(line)
        assert make_folder == ["RUN", "mkdir", "-p", CATALOG, "&&"]
        write_tree(tmp_path, {link: Path(target)})
    assert rules_of(audit("--root", tmp_path)) == ["no-driver"]
    listed = assertcat_json("list", "--root", tmp_path)["assertions"]
    assert sorted(site["message"] for site in listed) == list("abcdef")


def test_a_plain_folder_is_all_that_is_looked_at(tmp_path):
    write_tree(tmp_path, {"app/a.py": asserts("a"), "t/anytime_b.py": asserts("b")})
    assert audit(tmp_path / "app") == []
    findings = audit("app", "--templates", "t", cwd=tmp_path)
    assert rules_of(findings) == ["missing-shebang", "not-executable", "uncataloged-file"]
    assert f"ln -s {TEMPLATES}/t {CATALOG}/t" in findings[0]["help"]


def test_one_file_will_do(tmp_path):
    write_tree(tmp_path, {"a.py": IMPORT + "reachable(sys.argv[1], {})\n"})
    assert " 3 | reachable(sys.argv[1], {})" in assertcat("audit", tmp_path / "a.py").stdout


@pytest.mark.parametrize("option", [[], [".", "--templates"], [".", "--baseline"]])
def test_a_missing_path_that_the_user_named_is_an_error(tmp_path, option):
    done = assertcat("audit", *option, "absent", code=2, cwd=tmp_path)
    assert "absent: No such file" in done.stderr


def test_exit_status_and_choice_of_rules(tmp_path):
    write_tree(tmp_path, {"a.py": asserts("a", "a") + "reachable(sys.argv[1], {})\n"})
    assert rules_of(audit(tmp_path, code=0)) == ["duplicate-message", "dynamic-message"]
    audit(tmp_path, "--strict", code=1)
    kept = audit(tmp_path, "--strict", "--ignore", "bad-call,dynamic-message", code=0)
    assert rules_of(kept) == ["duplicate-message"]
    assert rules_of(audit(tmp_path, "--select", "dynamic-message")) == ["dynamic-message"]
    for option in "--select", "--ignore":
        done = assertcat("audit", tmp_path, option, "dynamic-mesage", code=2)
        assert "did you mean `dynamic-message`?" in done.stderr


def test_platform_misses_are_exactly_what_the_real_scanner_misses(tmp_path):
    forms = {
        "plain.py": asserts("plain"),
        "_private/a.py": asserts("one underscore"),
        ".dotted.py": asserts("hidden file"),
        "__main__.py": asserts("dunder file"),
        "deep/.cache/a.py": asserts("hidden folder"),
        "__gen/a.py": asserts("dunder folder"),
        "script": "#!/usr/bin/env python3\n" + asserts("no extension"),
        "window.pyw": asserts("other extension"),
        "deep/folder": tmp_path / "elsewhere",
        "deep/file.py": tmp_path / "file.py",
        "deep/again.py": Path("../plain.py"),
        "marked.py": "\ufeff" + asserts("byte order mark"),
        "forms.py": IMPORT
        + 'NAME = "constant"\nreachable(NAME, {})\nreachable(message="keyword", details={})\n'
        + 'reachable("adjacent " "literals", {})\nreachable("added " + "literals", {})\n'
        + 'def mark(text):\n    reachable(text, {})\nmark("wrapper")\n',
        "module.py": 'import antithesis.assertions as a\na.reachable("module alias", {})\n',
        "renamed.py": 'from antithesis import assertions as a\na.reachable("from alias", {})\n',
    }
    write_tree(tmp_path, {"elsewhere/a.py": asserts("deep folder"), "file.py": asserts("deep")})
    catalog = write_tree(tmp_path / "catalog", forms)
    output = tmp_path / "platform.jsonl"
    scanner = [sys.executable, "-m", "antithesis.catalog", catalog, "-o", output]
    subprocess.run(scanner, check=True, capture_output=True)
    seen = {json.loads(line)["antithesis_assert"]["message"] for line in output.open()}

    sites = assertcat_json("list", catalog)["assertions"]
    assert len(sites) == 18
    missed = {(site["file"], site["line"]) for site in sites if site["message"] not in seen}
    findings = audit(catalog, "--select", "platform-misses")
    assert {(finding["file"], finding["line"]) for finding in findings} == missed
    assert 0 < len(missed) < len(sites)


def test_top_level_links_are_no_platform_misses(tmp_path):
    files = {"src/a.py": asserts("a"), "b.py": asserts("b")}
    links = {"catalog/.src": Path("../src"), "catalog/b": Path("../b.py")}
    assert audit(write_tree(tmp_path, files | links) / "catalog") == []


def starts(path):
    try:
        return subprocess.run([path], capture_output=True, timeout=30).returncode == 0
    except OSError as error:
        assert error.errno in (errno.ENOENT, errno.ENOEXEC, errno.EACCES)
        return False


def test_first_lines_are_reported_exactly_where_linux_cannot_run_them(tmp_path):
    lines = [
        *("#!/bin/sh", "#! /bin/sh", "#!/bin/sh -e", "#!/bin/sh \t", "#!\t/usr/bin/env  sh "),
        *("#!/usr/bin/env -S sh -e", "#!/usr/bin/env -Ssh -e", "#!/usr/bin/env -vS sh -e"),
        *("#!/usr/bin/env -S A=1 sh", "#!/usr/bin/env sh -e", "#!/usr/bin/env sh\r"),
        *("#!/bin/sh\r", "#!/bin/sh -e\r", "#!sh", "#!", "# !/bin/sh", "#\\!/bin/sh"),
        *(" #!/bin/sh", "\n#!/bin/sh", "\ufeff#!/bin/sh", "!#/bin/sh", "#/bin/sh"),
        *("#!/bin/bash -euo pipefail", "#!/bin/sh -e -u", "#!/bin/sh # note", "#!/bin/bash -eu"),
        *(f"#!{sys.executable} {words}" for words in ("-u -B", "-uB", "-X dev", "-uW ignore")),
    ]
    folder = write_tree(tmp_path, {f"anytime_{n}": f"{text}\n" for n, text in enumerate(lines)})
    for path in folder.iterdir():
        path.chmod(0o755)
    findings = audit(folder, "--templates", folder, "--ignore", "empty-catalog")
    failing = {path.name for path in folder.iterdir() if not starts(path)}
    assert {finding["file"] for finding in findings} == failing


def test_a_baseline_shows_what_changed(tmp_path):
    before = IMPORT + (
        'reachable("the cart was emtied", {})\nreachable("kept", {})\n'
        'always(sys.argv, "has arguments", {})\n'
        'def old():\n    always(sys.path, "stock is never negative", {})\n'
    )
    after = IMPORT + (
        '\n\nreachable("kept", {})\nreachable("the cart was emptied", {})\n'
        'sometimes(sys.argv, "has arguments", {})\n'
        'def new():\n    always(sys.path, "a coupon is used once", {})\n'
    )
    source = write_tree(tmp_path / "src", {"a.py": before})
    assertcat("build", source, "-o", tmp_path / "old")
    assert audit(source, "--baseline", tmp_path / "old") == []

    write_tree(source, {"a.py": after})
    findings = audit(source, "--baseline", tmp_path / "old", code=0)
    assert [(f["rule"], f["severity"], f["line"], f["message"]) for f in findings] == [
        (
            "removed-property",
            "warning",
            7,
            'the always property "stock is never negative" was removed',
        ),
        ("added-property", "note", 9, 'the always property "a coupon is used once" is new'),
        (
            "reworded-property",
            "warning",
            6,
            'the reachable property "the cart was emtied" is gone; '
            '"the cart was emptied" may be its new wording',
        ),
        ("changed-kind", "warning", 7, '"has arguments" changed in kind from always to sometimes'),
    ]
    text = assertcat("audit", source, "--baseline", tmp_path / "old", "--strict", code=1).stdout
    assert "was removed\n  why:" in text, "a removed property has no excerpt"


def changes(folder, before, after):
    header = "import sys\nfrom antithesis.assertions import *\n"
    assertcat("build", write_tree(folder / "src", {"a.py": header + before}), "-o", folder / "old")
    write_tree(folder / "src", {"a.py": header + after})
    findings = audit(folder / "src", "--baseline", folder / "old", "--ignore", "platform-misses")
    return [(finding["rule"], finding["severity"], finding["message"]) for finding in findings]


def test_a_message_that_a_loop_no_longer_makes_is_removed(tmp_path):
    loop = 'for kind in ("Payment", "{}"):\n    reachable("seen : " + kind, {{}})\n'
    assert changes(tmp_path, loop.format("TicketUse"), loop.format("DepositPreauth")) == [
        ("removed-property", "warning", 'the reachable property "seen : TicketUse" was removed'),
        ("added-property", "note", 'the reachable property "seen : DepositPreauth" is new'),
    ]


@pytest.mark.parametrize(
    ("before", "after", "severity"),
    [
        ("always", "reachable", "warning"),
        ("always_or_unreachable", "sometimes", "warning"),
        ("sometimes", "reachable", "warning"),
        ("unreachable", "always", "warning"),
        ("sometimes", "always", "note"),
        ("reachable", "sometimes", "note"),
    ],
)
def test_a_kind_that_fails_on_less_is_a_warning(tmp_path, before, after, severity):
    def call(name):
        return name + (
            '("m", {})' if name in ("reachable", "unreachable") else '(sys.argv, "m", {})'
        )

    (found,) = changes(tmp_path, call(before), call(after))
    assert found[:2] == ("changed-kind", severity)


RAW = 'assert_raw(sys.argv, "m", {{}}, "", "", "", 0, 0, True, {}, "{}", "Shown", "m")\n'


@pytest.mark.parametrize(
    ("kind", "before", "severity", "change"),
    [
        ("sometimes", True, "warning", "`must_hit` from true to false"),
        ("always", True, "warning", "always_or_unreachable, and `must_hit` from true to false"),
        ("always", False, "note", "to always, and `must_hit` from false to true"),
    ],
)
def test_a_change_of_must_hit_is_reported_as_that(tmp_path, kind, before, severity, change):
    (found,) = changes(tmp_path, RAW.format(before, kind), RAW.format(not before, kind))
    assert found[:2] == ("changed-kind", severity) and found[2].endswith(change)


@pytest.mark.parametrize(
    ("now", "expected"), [(False, []), (True, ['"m" changed `must_hit` from false to true'])]
)
def test_a_baseline_may_hold_an_optional_sometimes(tmp_path, now, expected):
    source = "import sys\nfrom antithesis.assertions import *\n" + RAW.format(now, "sometimes")
    old = '{"message":"m","assert_type":"sometimes","must_hit":false}'
    write_tree(tmp_path, {"src/a.py": source, "old.json": old})
    findings = audit(tmp_path / "src", "--baseline", tmp_path / "old.json")
    assert [each["message"] for each in findings if each["rule"] == "changed-kind"] == expected


@pytest.mark.skipif(os.path.lexists(CATALOG), reason="this machine has a catalog")
def test_an_audit_of_nothing_is_no_pass(tmp_path):
    assert "error[missing-catalog]" in assertcat("audit", code=1, cwd=tmp_path).stdout
    write_tree(tmp_path, {"t/anytime_a": "#!/bin/sh\n"})
    assert "1 test command: 1 note" in assertcat("audit", "--templates", "t", cwd=tmp_path).stdout


def test_unreadable_folders_are_findings_inside_the_catalog_and_a_note_outside(tmp_path):
    files = {f"{CATALOG}/a.py": asserts("a"), f"{CATALOG}/shut/b.py": "", "/root/c.py": ""}
    write_tree(tmp_path, files)
    for folder in f"{CATALOG}/shut", "/root":
        (tmp_path / folder.lstrip("/")).chmod(0)
    # Root reads everything, unless it gives up the right to.
    drop = "-dac_override,-dac_read_search"
    prefix = ["setpriv", "--bounding-set", drop] if os.geteuid() == 0 else []
    command = [*prefix, PROGRAM, "audit", "--root", tmp_path, "--format", "json"]
    done = subprocess.run(command, capture_output=True, text=True)
    (finding,) = json.loads(done.stdout)["findings"]
    assert (done.returncode, finding["rule"], finding["file"]) == (1, "unreadable-source", "shut")
    assert "1 place outside the catalog, such as /root: Permission denied" in done.stderr
    text = subprocess.run(command[:-2], capture_output=True, text=True).stdout
    assert text.endswith("(1 file and 1 place outside the catalog not read): 1 error\n")
