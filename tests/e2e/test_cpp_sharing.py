"""Units share the reading of a header only where nothing about them can change its sites."""

import json
import random
import re
import subprocess

import cpp_shapes
import pytest
from cpp_shapes import SDK, database, function, header, includes
from harness import assertcat, write_tree


def listed(tree, *options):
    """The messages in the manifest, once the slow way is seen to agree."""
    arguments = ["list", tree, "--format", "json", "-v", *options]
    quick, slow = assertcat(*arguments), assertcat(*arguments, "--no-shortcuts")
    assert (quick.stdout, quick.stderr) == (slow.stdout, slow.stderr)
    sites = json.loads(quick.stdout)["assertions"]
    return {site["message"] for site in sites if site["in_manifest"]}


@pytest.mark.parametrize("shape", cpp_shapes.SHAPES)
def test_the_shapes_of_the_benchmark_are_complete(tmp_path, shape):
    files, messages = shape(40)
    assert listed(write_tree(tmp_path, files)) == messages


def either(condition):
    yes, no = function(0, 'REACHABLE("a")'), function(0, 'REACHABLE("b")')
    return f"{condition}\n{yes}#else\n{no}#endif\n"


NAMED = function(0, "REACHABLE(NAME)")
CONSTANT = function(0, "REACHABLE(kName)")
NAMES = {"a/name.h": '#define NAME "a"\n', "b/name.h": '#define NAME "b"\n'}
# The text of h.h, the flags of two units that include it, and other files.
FLAGS_THAT_MATTER = {
    "tested": (either("#ifdef ON"), "-DON", "", {}),
    "value": (either("#if LEVEL > 1"), "-DLEVEL=2", "-DLEVEL=1", {}),
    "undefined again": (either("#ifdef ON"), "-DON", "-DON -UON", {}),
    "named by a flag": (either("#if LEVEL"), "-DLEVEL=ON -DON=1", "-DLEVEL=ON -DON=0", {}),
    "pasted": ("#define IS(x) HAS_##x\n" + either("#if IS(ON)"), "-DHAS_ON=1", "-DHAS_ON=0", {}),
    "pasted to a letter": ("#define IS(x) H##x\n" + either("#if IS(1)"), "-DH1=1", "-DH1=0", {}),
    "tested by another header": (
        includes(["pick.h"]) + NAMED,
        *("-DON", ""),
        {"pick.h": '#ifdef ON\n#define NAME "a"\n#else\n#define NAME "b"\n#endif\n'},
    ),
    "tested by an earlier branch": (
        includes(["pick.h"]) + either("#ifdef NAME"),
        *("-DON", ""),
        {"pick.h": "#ifndef ON\n#define OTHER\n#elif 1\n#if 1\n#define NAME\n#endif\n#endif\n"},
    ),
    "gates an include": (
        includes(["pick.h"]) + either("#ifdef NAME"),
        *("-DON", ""),
        {"pick.h": '#ifdef ON\n#include "a/name.h"\n#endif\n', **NAMES},
    ),
    "is a guard": (
        includes(["on.h"]) + either("#ifdef ON"),
        *("", "-DON_H"),
        {"on.h": "#ifndef ON_H\n#define ON_H\n#define ON\n#endif\n"},
    ),
    "tested around a constant": (
        includes(["pick.h"]) + CONSTANT,
        *("-DON", ""),
        {"pick.h": 'constexpr char kName[] =\n#ifdef ON\n"a"\n#else\n"b"\n#endif\n;\n'},
    ),
    "tested by the system": (
        "#include <system.h>\n" + either("#ifdef FROM_SYSTEM"),
        *("-isystem ../system -DON", "-isystem ../system"),
        {"../system/system.h": "#ifdef ON\n#define FROM_SYSTEM\n#endif\n"},
    ),
    "folder": ("#include <name.h>\n" + NAMED, "-Ia", "-Ib", NAMES),
    "order of folders": ("#include <name.h>\n" + NAMED, "-Ia -Ib", "-Ib -Ia", NAMES),
    "folder for quotes": ("#include <name.h>\n" + NAMED, "-Ia -Ib", "-iquote a -Ib", NAMES),
    "probed folder": (either("#if __has_include(<on>)"), "-Ia", "", {"a/on": ""}),
    "probed around a constant": (
        includes(["pick.h"]) + CONSTANT,
        *("-I. -DF=<pick.h>", "-I. -DF=<absent.h>"),
        {"pick.h": 'constexpr char kName[] =\n#if __has_include(F)\n"a"\n#else\n"b"\n#endif\n;\n'},
    ),
    "forced include": (NAMED, "-include a/name.h", "-include b/name.h", NAMES),
}


@pytest.mark.parametrize("name", FLAGS_THAT_MATTER)
def test_a_header_is_read_again_with_a_flag_that_matters(tmp_path, name):
    text, first, second, others = FLAGS_THAT_MATTER[name]
    files = {"h.h": header(SDK + text), "u1.cc": includes(["h.h"]), "u2.cc": includes(["h.h"])}
    tree = write_tree(
        tmp_path / "src", files | others | database({"u1.cc": first, "u2.cc": second})
    )
    assert listed(tree, "-p", tree) == {"a", "b"}


def constant(text):
    return f'constexpr char kName[] = "{text}";\n'


H = includes(["h.h"])
CONSTANTS = {"a.h": constant("a"), "b.h": constant("b")}
UNITS_THAT_MATTER = {
    "constant before": {
        "h.h": header(SDK + CONSTANT),
        "u1.cc": constant("a") + H,
        "u2.cc": constant("b") + H,
    },
    "header before": {
        "h.h": header(SDK + CONSTANT),
        "u1.cc": includes(["a.h"]) + H,
        "u2.cc": includes(["b.h"]) + H,
        **CONSTANTS,
    },
    "one name for two headers": {
        "h.h": header(SDK + NAMED),
        "a/u.cc": includes(["name.h", "../h.h"]),
        "b/u.cc": includes(["name.h", "../h.h"]),
        **NAMES,
    },
    "included again later": {
        "h.h": SDK + either("#ifdef ON"),
        "u1.cc": H,
        "u2.cc": H + "#define ON\n" + H,
    },
    "the SDK is optional": {
        "h.h": header('#ifdef REACHABLE\nvoid f() { REACHABLE("a"); REACHABLE("b"); }\n#endif\n'),
        "u1.cc": H + SDK,
        "u2.cc": SDK + H,
    },
    "a guard is defined elsewhere": {
        "h.h": header(SDK + includes(["on.h"]) + either("#ifdef ON")),
        "on.h": "#ifndef ON_H\n#define ON_H\n#define ON\n#endif\n",
        "off.h": "#define ON_H\n",
        "u1.cc": includes(["off.h"]) + H,
        "u2.cc": H,
    },
    "two headers have one guard": {
        "h.h": header(SDK + includes(["on.h"]) + either("#ifdef ON")),
        "on.h": "#ifndef ON_H\n#define ON_H\n#define ON\n#endif\n",
        "copy.h": "#ifndef ON_H\n#define ON_H\nint copy;\n#endif\n",
        "u1.cc": H,
        "u2.cc": includes(["copy.h"]) + H,
    },
    "a guard is undefined": {
        "h.h": f"#ifndef H_H\n#define H_H\n{SDK}{either('#ifdef ON')}#endif\n",
        "u1.cc": H + "#undef H_H\n#define ON\n" + H,
    },
    "an umbrella defines it too late": {
        "all.h": header(includes(["h.h", "on.h"])),
        "h.h": header(SDK + either("#ifdef ON")),
        "on.h": header("#define ON\n"),
        "u1.cc": includes(["all.h"]),
        "u2.cc": includes(["on.h", "all.h"]),
    },
    "a circle is entered elsewhere": {
        "h.h": header(SDK + includes(["on.h"]) + either("#ifdef ON")),
        "on.h": header(H + "#define ON\n"),
        "u1.cc": H,
        "u2.cc": includes(["on.h"]),
    },
    "an included header tests for the SDK": {
        "h.h": header(includes(["pick.h"]) + SDK + NAMED),
        "pick.h": header('#ifdef REACHABLE\n#define NAME "a"\n#else\n#define NAME "b"\n#endif\n'),
        "u1.cc": H,
        "u2.cc": SDK + H,
    },
    "the SDK is included too late": {
        "h.h": header('void f() { REACHABLE("a"); REACHABLE("b"); }\n' + SDK),
        "u1.cc": H,
        "u2.cc": SDK + H,
    },
    "a wrapper ends an umbrella": {
        "h.h": header(includes(["first.h", "second.h", "third.h", "say.h"])),
        **dict.fromkeys(["first.h", "second.h", "third.h"], header(SDK)),
        "say.h": header(SDK + "#define SAY(text) REACHABLE(#text)\n"),
        "u1.cc": H + function(1, "SAY(a)"),
        "u2.cc": H + function(2, "SAY(b)"),
    },
    "a macro is pasted from a letter and words": {
        "h.h": header(
            SDK + '#define M_X "a"\n#define M_Y "b"\n#define SAY(n) REACHABLE(M##_##n)\n'
        ),
        "u1.cc": H + function(1, "SAY(X)"),
        "u2.cc": H + function(2, "SAY(Y)"),
    },
    "a macro is pasted to a letter": {
        "h.h": header(SDK + '#define M1 "a"\n#define M2 "b"\n#define SAY(n) REACHABLE(M##n)\n'),
        "u1.cc": H + function(1, "SAY(1)"),
        "u2.cc": H + function(2, "SAY(2)"),
    },
}


@pytest.mark.parametrize("name", UNITS_THAT_MATTER)
def test_a_header_is_read_again_in_a_unit_that_matters(tmp_path, name):
    assert listed(write_tree(tmp_path, UNITS_THAT_MATTER[name])) == {"a", "b"}


@pytest.mark.parametrize("name", ["S", "s", "SA", "Say", "say", "sayIT", "say_2", "é"])
def test_a_wrapper_is_seen_whatever_its_case_and_offset(tmp_path, name):
    files = {"h.h": header(f"{SDK}#define {name}(n) REACHABLE(#n)\n")}
    files |= {f"{n}.cc": f"{H}void f() {{{' ' * n}{name}({n}); }}" for n in range(2)}
    assert listed(write_tree(tmp_path, files)) == {"0", "1"}


def test_a_header_may_name_its_unit(tmp_path):
    files = {"h.h": header(SDK + function(0, "REACHABLE(__BASE_FILE__)")), "a.cc": H, "b.cc": H}
    write_tree(tmp_path, files | database({"a.cc": "", "b.cc": ""}))
    assert listed(tmp_path, "-p", tmp_path) == {"a.cc", "b.cc"}


def test_a_header_may_name_its_depth(tmp_path):
    message = "#define TEXT(x) #x\n#define DEPTH(x) TEXT(x)\n"
    files = {"h.h": header(SDK + message + function(0, "REACHABLE(DEPTH(__INCLUDE_LEVEL__))"))}
    files |= {"a.cc": H, "b.cc": includes(["outer.h"]), "outer.h": H}
    write_tree(tmp_path, files | database({"a.cc": "", "b.cc": ""}))
    assert listed(tmp_path, "-p", tmp_path) == {"1", "2"}


def test_a_source_that_another_includes_is_searched_with_its_folders(tmp_path):
    files = {"part.cc": f"#include <name.h>\n{SDK}{NAMED}", "whole.cc": includes(["part.cc"])}
    write_tree(tmp_path, files | NAMES | database({"part.cc": "-Ia", "whole.cc": "-Ib"}))
    assert listed(tmp_path, "-p", tmp_path) == {"a", "b"}


def test_a_constant_is_found_among_many_however_it_is_named(tmp_path):
    def table(prefix):
        return "".join(f'constexpr char k{n}[] = PREFIX "{prefix}{n}";\n' for n in range(50))

    names = (
        f'#define PREFIX "p "\n{table("outer")}namespace inner {{\n{table("inner")}}}\n'
        "constexpr auto& kAlias = k7;\nconstexpr auto& chosen() { return inner::k8; }\n"
        f"{function(0, 'REACHABLE(k9)')}#define SAY(n) REACHABLE(k##n)\n"
    )
    calls = ["REACHABLE(kAlias)", "REACHABLE(chosen())", "SAY(10)", "using inner::k11; SAY(11)"]
    files = {f"u{n}.cc": H + function(n + 1, call) for n, call in enumerate(calls)}
    write_tree(tmp_path, files | {"h.h": header(SDK + names)})
    assert listed(tmp_path) == {"p outer7", "p inner8", "p outer9", "p outer10", "p inner11"}


def random_project(rng):
    """Headers that units reach by like and unlike includes, definitions and folders."""
    flags = [f"FLAG_{n}" for n in range(6)]
    numbers = iter(range(10_000))

    def lines(headers, depth=0):
        for _ in range(rng.randint(0, 3)):
            flag, n = rng.choice(flags), next(numbers)
            choice = rng.randrange(8)
            if choice == 0 and headers:
                yield f'#include "{rng.choice(headers)}"'
            elif choice == 1 and rng.random() < 0.4:
                yield f"#undef {flag}\n#define {flag} {rng.choice([0, 1, *flags])}"
            elif choice <= 3 and depth < 2:
                yield rng.choice([f"#ifdef {flag}", f"#if {flag}", f"#if IS({flag[-1]})"])
                yield from lines(headers, depth + 1)
                yield "#else"
                yield from lines(headers, depth + 1)
                yield "#endif"
            elif choice == 4:
                yield f'#include <tag.h>\nvoid f{n}() {{ REACHABLE(TAG "m{n}"); }}'
            elif choice == 5:
                yield f'void f{n}() {{ REACHABLE("m{n}"); }}'

    files = {"base.h": header(SDK + "#define IS(n) FLAG_##n\n")}
    for name in [f"h{n}.h" for n in range(6)] + [f"u{n}.cc" for n in range(6)]:
        headers = [other for other in files if other.endswith(".h")]
        leading = includes(["base.h", *rng.choices(headers[-2:], k=rng.randrange(3))])
        body = leading + "\n".join([*lines(headers), *lines(headers), ""])
        files[name] = header(body) if name.endswith(".h") and rng.random() < 0.8 else body
    commands = {}
    for unit in (name for name in files if name.endswith(".cc")):
        defined = (f"-D{flag}={rng.randrange(2)}" for flag in rng.sample(flags, rng.randrange(3)))
        commands[unit] = " ".join([*defined, *rng.sample(["-Ia", "-Ib", "-Ic"], 2), "-I."])
    files |= {f"{tag}/tag.h": header(f'#define TAG "{tag} "\n') for tag in "ab"}
    files |= {"c/other.h": "", "antithesis_sdk.h": header("#define REACHABLE(m) <m>\n")}
    return files, commands


@pytest.mark.parametrize("seed", range(20))
def test_generated_builds_declare_what_the_preprocessor_sees(tmp_path, seed):
    files, commands = random_project(random.Random(seed))
    write_tree(tmp_path, files | database(commands))
    compiled = set()
    for unit, flags in commands.items():
        command = ["clang++-19", "-E", "-P", *flags.split(), unit]
        text = subprocess.run(command, capture_output=True, check=True, text=True, cwd=tmp_path)
        for message in re.findall(r'<( ?".*?")>', text.stdout):
            compiled.add("".join(re.findall(r'"(.*?)"', message)))
    assert listed(tmp_path, "-p", tmp_path) == compiled
