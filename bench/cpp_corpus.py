"""Real C++ with assertions inserted: GoogleTest's own tests, and some of LLVM's headers."""

import json
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

GOOGLETEST = Path("/usr/src/googletest")
LLVM_INCLUDE = Path("/usr/lib/llvm-19/include")

# Enough of the SDK to compile. Like the real one, it takes only constant arrays as messages.
SDK_HEADER = """\
#pragma once
namespace antithesis {
template <unsigned long N> struct Message {
  char text[N];
  constexpr Message(const char (&from)[N]) { for (auto i = N; i-- > 0;) text[i] = from[i]; }
};
template <Message> constexpr void check(const char*, bool) {}
}
#define STAND_IN(condition, message) \\
  ::antithesis::check<::antithesis::Message(message)>(message, static_cast<bool>(condition))
#define ALWAYS(condition, message, ...) STAND_IN(condition, message)
#define ALWAYS_OR_UNREACHABLE(condition, message, ...) STAND_IN(condition, message)
#define SOMETIMES(condition, message, ...) STAND_IN(condition, message)
#define REACHABLE(message, ...) STAND_IN(true, message)
#define UNREACHABLE(message, ...) STAND_IN(false, message)
"""
WRAPPER_HEADER = """\
#pragma once
#include <antithesis_sdk.h>
#define CORPUS_ALIAS ALWAYS_OR_UNREACHABLE
#define CORPUS_WRAPPER(condition, number) ALWAYS(condition, "corpus " #number)
"""
FORMS = (
    'SOMETIMES(sizeof(int) > 2, "corpus {}");',
    'CORPUS_ALIAS(sizeof(int) > 2, "corpus {}");',
    "CORPUS_WRAPPER(sizeof(int) > 2, {});",
    'REACHABLE("corpus {}");',
)
# A line that ends by opening a body or a block. The first statement of a switch is never run.
OPENS_BODY = re.compile(r"(?!.*(//|switch|decltype|alignas|^\s*\*)).*\)( const)?( override)? \{$")
LLVM_FOLDERS = ("ADT", "Support")
LLVM_HEADERS = (
    "ADT/APFloat ADT/APInt ADT/BitVector ADT/DenseMap ADT/FoldingSet ADT/ImmutableSet "
    "ADT/IntervalMap ADT/MapVector ADT/SetVector ADT/SmallPtrSet ADT/StringExtras ADT/StringMap "
    "Support/Allocator Support/CommandLine Support/Error Support/JSON Support/YAMLTraits"
).split()


@dataclass
class Corpus:
    sources: Path  # the catalog
    database: Path  # its compile_commands.json, which lies outside it
    messages: set[str] = field(default_factory=set)  # all that `list` must give


def _insert(path: Path, every: int, messages: set[str]) -> None:
    """Asserts in one body of `every`, where no condition but an include guard is around it."""
    lines = path.read_text(encoding="utf-8").split("\n")
    outermost = 0 if path.suffix == ".cc" else 1
    depth = bodies = 0
    macro_call = False
    inserted = False
    for index, line in enumerate(lines):
        directive = line.lstrip("# ") if line.lstrip().startswith("#") else ""
        depth += directive.startswith("if") - directive.startswith("endif")
        # A statement that is a macro's argument may be spelled, repeated or dropped.
        if re.match(r"\s*[A-Z_]{4,}\(", line):
            macro_call = line.count("(") > line.count(")") and not line.startswith(("TEST", "TYP"))
        elif line in ("", "}"):
            macro_call = False
        skipped = directive or macro_call or lines[index - 1].endswith("\\") or depth != outermost
        if skipped or not OPENS_BODY.match(line):
            continue
        bodies += 1
        if bodies % every == 0:
            number = len(messages)
            lines[index] += " " + FORMS[number % len(FORMS)].format(number)
            messages.add(f"corpus {number}")
            inserted = True
    if inserted:
        first = next(i for i, line in enumerate(lines) if line.startswith("#include"))
        lines.insert(0 if outermost == 0 else first, '#include "corpus_checks.h"')
        path.write_text("\n".join(lines), encoding="utf-8")


def _copy_googletest(target: Path, units: int) -> tuple[list[Path], list[Path]]:
    """Gives the test files, and the folders to search for headers."""
    tests: list[Path] = []
    folders = []
    for part in ("googletest", "googlemock"):
        others = shutil.ignore_patterns("*.cc", "*.py")
        shutil.copytree(GOOGLETEST / part, target / part, ignore=others)
        folders += [target / part / "include", target / part]
        for source in sorted((GOOGLETEST / part / "test").glob("*test.cc")):
            if len(tests) < units and '.cc"' not in source.read_text(encoding="utf-8"):
                tests.append(Path(shutil.copy(source, target / part / "test")))
    return tests, folders


def _copy_llvm(target: Path, units: int) -> tuple[list[Path], list[Path]]:
    """Gives small sources that each include one header, and those headers."""
    for folder in LLVM_FOLDERS:
        shutil.copytree(LLVM_INCLUDE / "llvm" / folder, target / "include/llvm" / folder)
    sources = []
    for name in LLVM_HEADERS[:units]:
        sources.append(target / f"{Path(name).name}.cc")
        sources[-1].write_text(f'#include "llvm/{name}.h"\n', encoding="utf-8")
    return sources, [target / f"include/llvm/{name}.h" for name in LLVM_HEADERS[:units]]


def lay_out(
    folder: Path, googletest_units: int = 45, llvm_units: int = 15, every: int = 5, copies: int = 1
) -> Corpus:
    """Fills an empty `folder`. One body in `every` asserts; `copies` repeats the whole project."""
    corpus = Corpus(folder / "src", folder / "build" / "compile_commands.json")
    sdk = corpus.sources / "sdk"
    sdk.mkdir(parents=True)
    (sdk / "antithesis_sdk.h").write_text(SDK_HEADER, encoding="utf-8")
    (sdk / "corpus_checks.h").write_text(WRAPPER_HEADER, encoding="utf-8")
    commands = []
    for copy in range(copies):
        project = corpus.sources / f"project{copy}"
        tests, test_folders = _copy_googletest(project, googletest_units)
        sources, headers = _copy_llvm(project / "llvm", llvm_units)
        for path in tests + headers:
            _insert(path, every, corpus.messages)
        llvm_flags = [f"-I{project}/llvm/include", "-isystem", str(LLVM_INCLUDE)]
        test_flags = ["-DGTEST_ENABLE_CATCH_EXCEPTIONS_=1", *(f"-I{f}" for f in test_folders)]
        for units, flags in ((tests, test_flags), (sources, llvm_flags)):
            for unit in units:
                words = ["clang++-19", "-std=c++20", "-w", f"-I{sdk}", *flags, "-c", str(unit)]
                commands.append({"directory": str(folder), "file": str(unit), "arguments": words})
    corpus.database.parent.mkdir()
    corpus.database.write_text(json.dumps(commands, indent=1), encoding="utf-8")
    return corpus
