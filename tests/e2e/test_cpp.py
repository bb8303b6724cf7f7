"""What users see of the C++ front end beyond the sites that fixtures/cpp states."""

import json
import os
import resource

import pytest
from harness import SANITIZED, assertcat, assertcat_json, write_tree

SDK = '#include "antithesis_sdk.h"\n'
NEIGHBOUR = SDK + 'void neighbour() { REACHABLE("neighbour"); }\n'
SITE = '\nvoid beside() { REACHABLE("beside"); }\n'


def messages(answer):
    return sorted(site["message"] for site in answer["assertions"])


def findings(tree, rule, *options):
    answer = assertcat_json("audit", tree, *options, code=None)
    return [(f["file"], f.get("line")) for f in answer["findings"] if f["rule"] == rule]


def test_a_site_names_its_call_its_wrapper_and_its_column(tmp_path):
    source = (
        SDK
        + '#define CHECK(c) ALWAYS(c, #c)\nint é; void f() { /* ü */ CHECK(é); REACHABLE("r"); }\n'
    )
    write_tree(tmp_path, {"a.cc": source})
    for options in ([], ["--no-shortcuts"]):
        sites = assertcat_json("list", tmp_path, *options)["assertions"]
        assert [(s["call"], s.get("via"), s["line"], s["column"]) for s in sites] == [
            ("ALWAYS", "CHECK", 3, 27),
            ("REACHABLE", None, 3, 37),
        ]


def test_a_catalog_of_src_alone_finds_the_include_folder_beside_it(tmp_path):
    write_tree(
        tmp_path,
        {
            "include/app/check.h": SDK + "#define CHECK ALWAYS\n",
            "src/a.cc": '#include <app/check.h>\nvoid f(bool b) { CHECK(b, "found"); }\n',
        },
    )
    assert messages(assertcat_json("list", tmp_path / "src")) == ["found"]


def test_no_include_leads_out_of_the_root(tmp_path):
    secret = tmp_path / "secret.h"
    includes = f'#include "{secret}"\n#include "../../../../secret.h"\n#include "link.h"\n'
    write_tree(
        tmp_path,
        {
            "secret.h": '#define NAME "from the host"\n',
            "root/opt/antithesis/catalog/link.h": secret,
            "root/opt/antithesis/catalog/a.cc": SDK + includes + "void f() { REACHABLE(NAME); }\n",
        },
    )
    answer = assertcat_json("list", "--root", tmp_path / "root")
    assert (messages(answer), len(answer["unresolved"])) == ([], 1)


def test_a_header_that_the_catalog_links_to_is_read_though_it_is_installed(tmp_path):
    catalog = tmp_path / "opt/antithesis/catalog"
    write_tree(tmp_path, {"usr/include/acme.h": NEIGHBOUR})
    catalog.mkdir(parents=True)
    (catalog / "acme.h").symlink_to("/usr/include/acme.h")
    assert messages(assertcat_json("list", "--root", tmp_path)) == ["neighbour"]


GATED = {
    "check.h": "#ifdef FUZZ\n" + SDK + "#define CHECK ALWAYS\n#else\n#define CHECK(...)\n#endif\n",
    "a.cc": '#include "check.h"\nvoid f(bool b) { CHECK(b, "gated"); }\n',
}


@pytest.mark.parametrize("option", ["-UFUZZ", "-DNO_ANTITHESIS_SDK"])
def test_build_refuses_when_the_flags_turn_the_sdk_off(tmp_path, option):
    write_tree(tmp_path / "src", GATED)
    assertcat("build", tmp_path / "src", "-o", tmp_path / "on")
    done = assertcat("build", tmp_path / "src", "-o", tmp_path / "off", option, code=1)
    assert "a.cc:2:18: error[sdk-compiled-out]" in done.stderr
    assert findings(tmp_path / "src", "sdk-compiled-out", option) == [("a.cc", 2)]


def test_one_build_with_the_sdk_on_is_enough(tmp_path):
    commands = [
        {"directory": str(tmp_path), "file": "a.cc", "command": f"c++ {flag} a.cc"}
        for flag in ("-DFUZZ", "-UFUZZ")
    ]
    write_tree(tmp_path, GATED | {"compile_commands.json": json.dumps(commands)})
    assert messages(assertcat_json("list", tmp_path, "-p", tmp_path)) == ["gated"]
    assert findings(tmp_path, "sdk-compiled-out", "-p", tmp_path) == []


def test_verbose_names_the_sites_in_branches_not_taken(tmp_path):
    source = (
        SDK + "#ifdef DEBUG\n#define DCHECK ALWAYS\n#else\n#define DCHECK(...)\n#endif\n"
        'void f() {\n#ifdef RARE\n  REACHABLE("rare");\n#endif\n  DCHECK(true, "debug");\n}\n'
    )
    write_tree(
        tmp_path,
        {
            "a.cc": source,
            "b.cc": '#if FEATURE\n#include "c.h"\nvoid g() { REACHABLE("g"); }\n#endif\n',
            "c.h": '#include "d.h"\n',
            "d.h": SDK,
        },
    )
    done = assertcat("list", tmp_path, "-v")
    assert "b.cc:3:12" in done.stderr
    assert "a.cc:9:3" in done.stderr
    assert "a.cc:11:3" in done.stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"{}", "array"),
        (b'[{"file": "a.cc"}]', "entry 1"),
        (b'[{"file": 1, "command": ""}]', "must be string"),
        (b"[\n{", "line 2"),
        ("[]".encode("utf-16"), "UTF-16"),
    ],
)
def test_unusable_compile_commands_stop_the_job(tmp_path, content, cause):
    write_tree(
        tmp_path, {"a.cc": NEIGHBOUR} | ({"compile_commands.json": content} if content else {})
    )
    done = assertcat("list", tmp_path, "-p", tmp_path, code=2)
    assert "compile_commands.json" in done.stderr
    assert cause in done.stderr


def test_an_unknown_standard_is_refused(tmp_path):
    write_tree(tmp_path, {"a.cc": NEIGHBOUR})
    assert "c++21" in assertcat("list", tmp_path, "--std", "c++21", code=2).stderr


def list_in_two_gigabytes(tree, text, *options):
    def limit():
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))

    write_tree(tree, {"a.cc": SDK + text, "neighbour.cc": NEIGHBOUR})
    return assertcat_json("list", tree, "-j", "2", *options, preexec_fn=limit)


BYTES = "{" + "0x00, 0x7f, 0xff, 0x01,\n" * 850_000 + "};"
ORDINARY = {
    "byte-array": "unsigned char data[] = " + BYTES + SITE,
    "byte-array-and-constant": "unsigned char data[] = "
    + BYTES
    + 'constexpr char k[] = "beside"; void f() { REACHABLE(k); }',
    "comments": "// nothing\n" * 30_000 + SITE,
    "sum": "void f(int n) { ALWAYS(n" + " + n" * 2000 + ', "beside"); }',
    "parentheses": "int n = " + "(" * 200_000 + "1" + ")" * 200_000 + ";" + SITE,
    "braces": "void f() " + "{" * 200_000 + 'REACHABLE("beside");' + "}" * 200_000,
    "debug-pragmas": "".join(
        f'#pragma clang __debug {what}\n_Pragma("clang __debug {what}")\n'
        for what in ("crash", "parser_crash", "llvm_fatal_error", "overflow_stack", "assert")
    )
    + SITE,
}


@pytest.mark.parametrize("options", [[], ["--no-shortcuts"]], ids=["shortcuts", "plain"])
@pytest.mark.parametrize("name", ORDINARY)
def test_large_and_odd_files_are_cataloged(tmp_path, name, options):
    answer = list_in_two_gigabytes(tmp_path, ORDINARY[name], *options)
    assert (messages(answer), answer["unread"]) == (["beside", "neighbour"], [])


def doubling(first, step):
    steps = "".join(f"#define M{n + 1} {step.replace('@', f'M{n}')}\n" for n in range(60))
    return f"#define M0 {first}\n{steps}"


def nested(definitions, depth):
    return f"{definitions}\nvoid f() {{ REACHABLE({'F(' * depth}x{')' * depth}); }}"


EXTREME = {
    "doubling-text": doubling('"x"', "@ @") + "void f() { REACHABLE(M60); }",
    "doubling-nothing": doubling("", "@ @") + 'void f() { REACHABLE(M60 "x"); }',
    "doubling-in-a-condition": doubling("1", "@ + @") + "#if M60\n#endif" + SITE,
    "doubling-arguments": nested("#define F(x) x x", 60),
    "multiplying-arguments": nested("#define F(x)" + " x" * 900, 4),
    "doubling-one-name": nested("#define G(x) x##x\n#define F(x) G(x)", 60),
    "doubling-one-string": nested("#define G(x) #x\n#define F(x) G(x)", 60),
    "spelling-a-long-literal": '#define F(a, b) #a #b\nvoid f() { REACHABLE(F(x "'
    + "\\n" * 4_000_000
    + '", y)); }',
    "nested-calls": nested("#define F(x) x", 200_000),
    "nested-condition": "#if " + "(" * 200_000 + "1" + ")" * 200_000 + "\n#endif" + SITE,
    "includes-itself-twice": '#include "a.cc"\n#include "a.cc"' + SITE,
    "includes-itself-within-bounds": "#if __INCLUDE_LEVEL__ < 60\n"
    + '#include "a.cc"\n' * 2
    + "#endif"
    + SITE,
}


@pytest.mark.parametrize("name", EXTREME)
def test_past_a_limit_only_that_file_is_refused(tmp_path, name):
    answer = list_in_two_gigabytes(tmp_path, EXTREME[name])
    assert "neighbour" in messages(answer)
    [problem] = answer["unread"]
    assert problem["file"] == "a.cc"
    assert "limit of" in problem["reason"]


@pytest.mark.parametrize("header", ["pipe.h", "/dev/zero"])
def test_pipes_and_devices_are_never_opened(tmp_path, header):
    os.mkfifo(tmp_path / "pipe.h")
    answer = list_in_two_gigabytes(tmp_path, f'#include "{header}"' + SITE)
    assert messages(answer) == ["beside", "neighbour"]
    [problem] = answer["unread"]
    assert (problem["file"], header in problem["reason"]) == ("a.cc", True)


def test_an_unclosed_call_is_reported(tmp_path):
    write_tree(tmp_path, {"a.cc": SDK + 'void f() { REACHABLE("open"; }\n'})
    [problem] = assertcat_json("list", tmp_path)["unread"]
    assert (problem["file"], problem["line"]) == ("a.cc", 2)
