"""What users see of C beyond the sites that fixtures/c states."""

import json

from compiled import run
from harness import assertcat, assertcat_json, write_tree
from report_helpers import by_message

SDK = '#include "antithesis_sdk_c.h"\n'


def rules(tree, *options):
    return [f["rule"] for f in assertcat_json("audit", tree, *options, code=None)["findings"]]


def test_a_site_has_the_language_that_it_is_compiled_as(tmp_path):
    def source(name):
        return SDK + f'static void {name}(void) {{ ANTITHESIS_REACHABLE("{name}", 0); }}\n'

    commands = [{"directory": str(tmp_path), "file": "forced.c", "command": "c++ forced.c"}]
    files = {
        "both.h": source("both"),
        "plain.c": source("plain") + '#include "both.h"\n',
        "forced.c": source("forced") + '#include "both.h"\n',
        "compile_commands.json": json.dumps(commands),
    }
    sites = assertcat_json("list", write_tree(tmp_path, files))["assertions"]
    assert [(s["message"], s["language"], s["call"]) for s in sites] == [
        ("both", "c", "ANTITHESIS_REACHABLE"),
        ("forced", "cpp", "ANTITHESIS_REACHABLE"),
        ("plain", "c", "ANTITHESIS_REACHABLE"),
    ]


def test_build_refuses_when_the_sdk_is_off(tmp_path):
    write_tree(tmp_path / "src", {"a.c": SDK + 'void f(void) { ANTITHESIS_REACHABLE("m", 0); }\n'})
    done = assertcat("build", tmp_path / "src", "-o", tmp_path / "m", "-DNO_ANTITHESIS_SDK", code=1)
    assert "a.c:2:16: error[sdk-compiled-out]" in done.stderr


def test_c_that_a_header_keeps_from_the_cpp_sdk_is_no_fault(tmp_path):
    header = (
        "#ifdef __cplusplus\n#include <antithesis_sdk.h>\n#define SEEN(m) REACHABLE(m)\n"
        "#else\n#define SEEN(m)\n#endif\n"
    )
    user = '#include "check.h"\nvoid f(void) { SEEN("m"); }\n'
    write_tree(tmp_path, {"check.h": header, "a.c": user, "b.cc": user})
    assert [s["file"] for s in assertcat_json("list", tmp_path)["assertions"]] == ["b.cc"]
    assert "sdk-compiled-out" not in rules(tmp_path)


def test_a_constant_condition_is_found(tmp_path):
    source = SDK + 'void f(void) { ANTITHESIS_SOMETIMES(false, "m", 0); }\n'
    assert "constant-condition" in rules(write_tree(tmp_path, {"a.c": source}))


def test_a_program_is_not_blamed_for_declaring_nothing(tmp_path):
    files = {
        "a.h": SDK + 'void in_header(void) { ANTITHESIS_REACHABLE("header", 0); }\n',
        "a.c": '#include "a.h"\nvoid in_source(void) { ANTITHESIS_REACHABLE("source", 0); }\n',
    }
    assertcat("build", write_tree(tmp_path / "src", files), "-o", tmp_path / "manifest")
    assertcat("register", "manifest", cwd=tmp_path, env={"ANTITHESIS_OUTPUT_DIR": tmp_path})
    report = assertcat_json("report", "sdk.jsonl", "--manifest=manifest", cwd=tmp_path, code=1)
    assert [each["reason"] for each in by_message(report).values()] == ["never reached"] * 2


# Like the SDK, it logs a hit and no declaration.
LOGGING_HEADER = r"""
#include <stdio.h>
#include <stdlib.h>
static void log_line(const char *line) {
  FILE *log = fopen(getenv("ANTITHESIS_SDK_LOCAL_OUTPUT"), "a");
  fprintf(log, "%s\n", line);
  fclose(log);
}
#define ANTITHESIS_REACHABLE(message, details) log_line( \
  "{\"antithesis_assert\":{\"hit\":true,\"must_hit\":true,\"assert_type\":\"reachability\"," \
  "\"display_type\":\"Reachable\",\"condition\":true,\"message\":\"" message "\",\"id\":\"" \
  message "\",\"location\":{\"file\":\"a.c\",\"begin_line\":1}}}")
"""


def test_a_property_that_a_program_never_reaches_fails_its_report(tmp_path):
    source = SDK + (
        "int main(int count, char **words) {\n"
        '  ANTITHESIS_REACHABLE("started", 0);\n'
        '  if (count > 1) ANTITHESIS_REACHABLE("given a word", 0);\n'
        "}\n"
    )
    sources = write_tree(tmp_path / "src", {"a.c": source, "antithesis_sdk_c.h": LOGGING_HEADER})
    program, log, manifest = tmp_path / "a", tmp_path / "sdk.jsonl", tmp_path / "manifest"
    run("clang-19", sources / "a.c", "-o", program)
    assertcat("build", sources, "-o", manifest)
    run(program, env={"ANTITHESIS_SDK_LOCAL_OUTPUT": str(log)})
    assert "given a word" in assertcat("report", log, "--manifest", manifest, code=1).stdout
    run(program, "word", env={"ANTITHESIS_SDK_LOCAL_OUTPUT": str(log)})
    assertcat("report", log, "--manifest", manifest)
