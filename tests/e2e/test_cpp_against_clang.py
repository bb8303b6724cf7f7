"""Holds the C++ front end against the compiler, on real code and on generated projects."""

import json
import random
import re
import subprocess

import cpp_corpus
import fixture_files
import pytest
from compiled import run
from harness import assertcat, assertcat_json, write_tree

NODE = re.compile(r"([ |`-]*)(\w+) (0x\w+)(?: parent (0x\w+))?(.*)")
FUNCTIONS = (
    "FunctionDecl",
    "CXXMethodDecl",
    "CXXConstructorDecl",
    "CXXDestructorDecl",
    "CXXConversionDecl",
)
FUNCTION_NAME = re.compile(r"(operator\W+?|operator [^']+|~?\w+)(?:<[^']*>)? '")
CLASS_NAME = re.compile(r" (?:class|struct|union) (\w+)")


def names_in_ast(dump):
    """The class and function around each message, from Clang's dump of its AST."""
    names, classes, stack = {}, {}, []
    for line in dump:
        if not (node := NODE.match(line)):
            continue
        indent, kind, address, parent, rest = node.groups()
        while stack and stack[-1][0] >= len(indent):
            stack.pop()
        _, outer_class, outer_function, outer_kind = stack[-1] if stack else (0, "", "", "")
        rest = re.split(r"> (?:line|col|/\S+?|<[\w -]+>)(?::\d+)+", rest, maxsplit=1)[-1]
        if outer_kind == "closure":
            kind = "in closure"
        elif kind == "CXXRecordDecl" and outer_kind == "LambdaExpr":
            kind = "closure"
        elif kind == "CXXRecordDecl" or kind.endswith("SpecializationDecl"):
            name = CLASS_NAME.search(rest)
            outer_class = classes[address] = name[1] if name else ""
        elif kind in FUNCTIONS and outer_kind != "in closure":
            name = FUNCTION_NAME.search(rest)
            outer_function = name[1] if name else ""
            if kind == "FunctionDecl":
                outer_class = ""
            elif parent:
                outer_class = classes.get(parent, "")
        elif kind == "StringLiteral" and (message := re.search(r'"(corpus \d+)"', rest)):
            names.setdefault(message[1], (outer_class, outer_function))
        stack.append((len(indent), outer_class, outer_function, kind))
    return names


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return cpp_corpus.lay_out(tmp_path_factory.mktemp("corpus"), 12, 17, every=1)


def test_real_code_is_complete_and_the_same_however_it_is_read(corpus):
    arguments = ["list", corpus.sources, "--format", "json"]
    given = assertcat(*arguments, "-p", corpus.database).stdout
    answer = json.loads(given)
    assert {site["message"] for site in answer["assertions"]} == corpus.messages
    assert answer["unresolved"] == answer["unread"] == []
    assert assertcat(*arguments, "-p", corpus.database, "--no-shortcuts").stdout == given
    assert assertcat(*arguments, "-j", "1").stdout == given


def test_names_agree_with_the_ast(corpus):
    commands = json.loads(corpus.database.read_text())
    chosen = ("googletest-port-test.cc", "JSON.cc", "CommandLine.cc", "APFloat.cc")
    truth = {}
    for command in commands:
        if command["file"].endswith(chosen):
            space = "llvm" if "/llvm/" in command["file"] else "testing"
            dump = ["-fsyntax-only", "-Xclang", "-ast-dump", "-Xclang", f"-ast-dump-filter={space}"]
            done = subprocess.run([*command["arguments"], *dump], capture_output=True, check=True)
            truth |= names_in_ast(done.stdout.decode(errors="replace").splitlines())
    sites = assertcat_json("list", corpus.sources, "-p", corpus.database)["assertions"]
    ours = {site["message"]: (site["class"], site["function"]) for site in sites}
    wrong = {m: (ours[m], names) for m, names in truth.items() if ours[m] != names}
    print(f"{len(truth) - len(wrong)} of {len(truth)} agree", wrong)
    assert len(truth) > 500
    assert len(wrong) <= 0.02 * len(truth), wrong


def random_project(rng):
    """Headers that include, define, test and assert in any order."""
    flags = [f"FLAG_{n:02}" for n in range(rng.choice([3, 12]))]
    tags = rng.choice([0, 0.1, 1])  # how often a file redefines the prefix of messages
    numbers = iter(range(10_000))

    def lines(headers, depth):
        for _ in range(rng.randint(1, 5)):
            flag, n = rng.choice(flags), next(numbers)
            choice = rng.randrange(8)
            if choice <= 1 and headers:
                yield f'#include "{rng.choice(headers)}"'
            elif choice == 2:
                yield rng.choice([f"#undef {flag}", f"#undef {flag}\n#define {flag} {n % 2}"])
            elif choice == 3 and rng.random() < tags:
                yield f'#undef TAG\n#define TAG "tag{n} "'
            elif choice == 4 and depth < 2:
                yield rng.choice([f"#ifdef {flag}", f"#ifndef {flag}", f"#if {flag}"])
                yield from lines(headers, depth + 1)
                yield "#else"
                yield from lines(headers, depth + 1)
                yield "#endif"
            elif choice == 5:
                yield f"struct S{n} {{ int a[2] = {{1, 2}}; void g() {{ if (a) {{ g(); }} }} }};"
            else:
                call = rng.choice(['REACHABLE("m{}")', "TAGGED({})", 'ALIAS("m{}")']).format(n)
                yield f"inline void f{n}() {{ g(); {{ h(); }} {call}; }}"

    files = {
        "base.h": '#pragma once\n#include "antithesis_sdk.h"\n#define ALIAS REACHABLE\n'
        '#define TAG ""\n#define TAGGED(n) REACHABLE(TAG "m" #n)\n'
    }
    for name in [f"h{n}.h" for n in range(8)] + [f"u{n}.cc" for n in range(5)]:
        headers = [other for other in files if other.endswith(".h")]
        body = "\n".join(['#include "base.h"', *lines(headers, 0), *lines(headers, 0), ""])
        guard = name.upper().replace(".", "_")
        guarded = [f"#pragma once\n{body}", f"#ifndef {guard}\n#define {guard}\n{body}#endif\n"]
        files[name] = rng.choice([body, *guarded, *guarded]) if name.endswith(".h") else body
    return files | {"antithesis_sdk.h": "#pragma once\n#define REACHABLE(m) <m>\n"}


@pytest.mark.parametrize("seed", range(40))
def test_generated_projects_declare_what_the_preprocessor_sees(tmp_path, seed):
    write_tree(tmp_path, random_project(random.Random(seed)))
    units = sorted(tmp_path.glob("*.cc"))
    text = subprocess.run(
        ["clang++-19", "-E", "-P", *units], capture_output=True, check=True, text=True
    ).stdout
    compiled = {"".join(re.findall(r'"(.*?)"', m)) for m in re.findall(r'<( ?".*?")>', text)}

    quick = assertcat("list", tmp_path, "--format", "json", "-v")
    sites = json.loads(quick.stdout)["assertions"]
    assert {site["message"] for site in sites if site["in_manifest"]} == compiled
    slow = assertcat("list", tmp_path, "--format", "json", "-v", "--no-shortcuts")
    assert (slow.stdout, slow.stderr) == (quick.stdout, quick.stderr)


# Declares as the SDK does: by a static member of a template, which the assertion uses.
DECLARING_HEADER = """
extern "C" int puts(const char*);
template <int N> struct Text {
  char bytes[N];
  constexpr Text(const char (&from)[N]) { for (int i = 0; i < N; ++i) bytes[i] = from[i]; }
};
struct Declared { Declared(const char* message) { puts(message); } void hit() {} };
template <Text message> struct Entry { static inline Declared declared{message.bytes}; };
#define REACHABLE(message) (Entry<message>::declared.hit())
"""


def test_the_manifest_holds_what_a_program_declares(tmp_path):
    [fixture] = [f for f in fixture_files.load("cpp") if f.name.endswith("never-be-evaluated")]
    fixture.lay_out(tmp_path)
    write_tree(tmp_path, {"antithesis_sdk.h": DECLARING_HEADER})
    run("clang++-19", "-std=c++20", "-w", "a.cc", cwd=tmp_path)
    sites = assertcat_json("list", tmp_path)["assertions"]
    declared = run(tmp_path / "a.out").splitlines()
    assert sorted(site["message"] for site in sites if site["in_manifest"]) == sorted(declared)


def test_a_definition_is_read_as_cmake_passes_it(tmp_path):
    project = r"""
cmake_minimum_required(VERSION 3.20)
project(p CXX)
add_executable(a a.cc)
target_compile_definitions(a PRIVATE [[NAME="$5 $$ a\\b 'c' `d`"]])
"""
    source = '#include "antithesis_sdk.h"\nint main() { REACHABLE(NAME); }\n'
    files = {"CMakeLists.txt": project, "a.cc": source, "antithesis_sdk.h": DECLARING_HEADER}
    sources, out = write_tree(tmp_path / "src", files), tmp_path / "out"
    settings = ["CXX_COMPILER=clang++-19", "CXX_STANDARD=20", "EXPORT_COMPILE_COMMANDS=ON"]
    run("cmake", "-S", sources, "-B", out, "-G", "Ninja", *(f"-DCMAKE_{s}" for s in settings))
    run("cmake", "--build", out)
    [site] = assertcat_json("list", sources, "-p", out)["assertions"]
    assert site["message"] + "\n" == run(out / "a")
