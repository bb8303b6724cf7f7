"""C++ and C projects in shapes whose cost could grow faster than their size."""

import json
from collections.abc import Callable, Iterable

Files = dict[str, str]
Project = tuple[Files, set[str]]  # with all the messages that `list` must give
SDK = "#include <antithesis_sdk.h>\n"


def header(text: str) -> str:
    return f"#pragma once\n{text}"


def includes(names: Iterable[str]) -> str:
    return "".join(f'#include "{name}"\n' for name in names)


def function(number: int, statement: str = "") -> str:
    statement = statement or f'REACHABLE("m{number}")'
    return f"inline void check{number}(int size) {{\n  {statement};\n}}\n"


def messages(count: int) -> set[str]:
    return {f"m{n}" for n in range(count)}


def database(flags: dict[str, str]) -> Files:
    """Of each unit with its own flags."""
    entries = [
        {"directory": ".", "file": unit, "command": f"c++ {words} -c {unit}"}
        for unit, words in flags.items()
    ]
    return {"compile_commands.json": json.dumps(entries)}


def constants(count: int) -> Project:
    """units that share a header of as many `constexpr` messages"""
    names = "".join(f'inline constexpr char kM{n}[] = "m{n}";\n' for n in range(count))
    files = {"messages.h": header(f"{SDK}namespace messages {{\n{names}}}\n")}
    for n in range(count):
        files[f"u{n}.cc"] = includes(["messages.h"]) + function(n, f"REACHABLE(messages::kM{n})")
    return files, messages(count)


def asserted_constants(count: int) -> Project:
    """units that share a header which asserts with as many `constexpr` messages"""
    text = "".join(f'constexpr char kM{n}[] = "m{n}";\n' for n in range(count))
    text += "".join(function(n, f"REACHABLE(kM{n})") for n in range(count))
    files = {f"u{n}.cc": includes(["checks.h"]) + function(count + n) for n in range(count)}
    return files | {"checks.h": header(SDK + text)}, messages(2 * count)


def umbrella(count: int) -> Project:
    """units that include an umbrella of as many asserting headers"""
    files = {f"h{n}.h": header(SDK + function(n)) for n in range(count)}
    files["all.h"] = header(includes(files))
    files |= {f"u{n}.cc": includes(["all.h"]) + function(count + n) for n in range(count)}
    return files, messages(2 * count)


def definitions(count: int) -> Project:
    """units of one asserting header, each with a `-D` that nothing tests"""
    files = {"checks.h": header(SDK + "".join(function(n) for n in range(100)))}
    files |= {f"u{n}.cc": includes(["checks.h"]) + function(100 + n) for n in range(count)}
    flags = {f"u{n}.cc": f"-DUNIT_{n}" for n in range(count)}
    return files | database(flags), messages(100 + count)


def own_folders(count: int) -> Project:
    """units, each with a `-I` for its own config.h"""
    files = {"checks.h": header(SDK + function(count))}
    for n in range(count):
        files[f"p{n}/include/config.h"] = header(f"#define SIZE_{n} 1\n")
        text = f"#include <config.h>\n#include <checks.h>\n#include <vector>\n{function(n)}"
        files[f"p{n}/unit.cc"] = text
    flags = {f"p{n}/unit.cc": f"-Ip{n}/include -I." for n in range(count)}
    return files | database(flags), messages(count + 1)


def libraries(count: int) -> Project:
    """libraries, each with a `-I` for its own header"""
    files = {"checks.h": header(SDK + function(count))}
    for n in range(count):
        files[f"p{n}/include/p{n}.h"] = header(f"#include <checks.h>\n{function(n)}")
        files[f"p{n}/unit.cc"] = f"#include <p{n}.h>\n#include <vector>\n"
    flags = {f"p{n}/unit.cc": f"-Ip{n}/include -I." for n in range(count)}
    return files | database(flags), messages(count + 1)


def namesakes(count: int) -> Project:
    """units with no commands, each with its own include/util.h"""
    files = {}
    for n in range(count):
        files[f"p{n}/include/util.h"] = header(SDK + function(n))
        files[f"p{n}/src/unit.cc"] = includes(["util.h"])
    return files, messages(count)


def layers(count: int) -> Project:
    """asserting headers, each with a unit, that include two of those before them"""
    files = {}
    for n in range(count):
        earlier = [n // 2, n - 1] if n % 50 else []  # includes may nest only so deep
        before = includes(f"h{number}.h" for number in earlier)
        files[f"h{n}.h"] = header(SDK + before + function(n))
        files[f"u{n}.cc"] = includes([f"h{n}.h"]) + function(count + n)
    return files, messages(2 * count)


def wrappers(count: int) -> Project:
    """units that each call one of a header's as many wrappers"""
    macros = "".join(f'#define CHECK_{n}(ok) ALWAYS(ok, "m{n}")\n' for n in range(count))
    files = {"checks.h": header(SDK + macros)}
    for n in range(count):
        files[f"u{n}.cc"] = includes(["checks.h"]) + function(n, f"CHECK_{n}(size > 0)")
    return files, messages(count)


def own_wrappers(count: int) -> Project:
    """units, each with a header of its own wrapper, beside as many that do not assert"""
    files = {}
    for n in range(count):
        files[f"h{n}.h"] = header(f'{SDK}#define CHECK_{n}(ok) ALWAYS(ok, "m{n}")\n')
        files[f"u{n}.cc"] = includes([f"h{n}.h"]) + function(n, f"CHECK_{n}(size > 0)")
        files[f"quiet{n}.cc"] = "".join(function(k, "++size") for k in range(100))
    return files, messages(count)


def local_wrappers(count: int) -> Project:
    """units that each define a wrapper named CHECK"""
    files = {}
    for n in range(count):
        macro = f'#define CHECK(ok) ALWAYS(ok, "m{n}")\n'
        files[f"u{n}.cc"] = SDK + macro + function(n, "CHECK(size > 0)")
    return files, messages(count)


def gates(count: int) -> Project:
    """units that each include the SDK under a condition"""
    files = {}
    for n in range(count):
        files[f"u{n}.cc"] = f"#ifdef WITH_ANTITHESIS\n{SDK}{function(n)}#endif\n"
    return files | database(dict.fromkeys(files, "-O2")), messages(count)


def one_file(count: int) -> Project:
    """functions of one file, with ten assertions each"""
    calls = ("; ".join(f'REACHABLE("m{10 * n + k}")' for k in range(10)) for n in range(count))
    return {"unit.cc": SDK + "".join(map(function, range(count), calls))}, messages(10 * count)


def c_units(count: int) -> Project:
    """C units that include an umbrella of as many asserting headers"""

    def checks(number: int) -> str:
        return f'void check{number}(void) {{ ANTITHESIS_REACHABLE("m{number}", 0); }}\n'

    files = {f"h{n}.h": header(f"#include <antithesis_sdk_c.h>\n{checks(n)}") for n in range(count)}
    files["all.h"] = header(includes(files))
    files |= {f"u{n}.c": includes(["all.h"]) + checks(count + n) for n in range(count)}
    return files, messages(2 * count)


SHAPES: list[Callable[[int], Project]] = [
    *(
        constants,
        asserted_constants,
        umbrella,
        definitions,
        own_folders,
        libraries,
        namesakes,
        layers,
    ),
    *(wrappers, own_wrappers, local_wrappers, gates, one_file, c_units),
]
