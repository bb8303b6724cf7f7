"""Large ordinary files are cataloged; extreme ones are named, and the scan goes on."""

import resource

import pytest
from harness import SANITIZED, assertcat_json, write_tree

IMPORT = "from antithesis.assertions import reachable\n"


def limit_resources():
    """CPU time, unlike the clock, does not depend on what else the machine is doing."""
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def scan(folder, source):
    write_tree(folder, {"big.py": source, "other.py": IMPORT + "reachable('other')\n"})
    answer = assertcat_json("list", folder, "-j", "2", preexec_fn=limit_resources)
    assert answer["assertions"].pop()["message"] == "other"
    return answer


def wrappers(depth, calls):
    levels = [f"def w{n + 1}(t):\n" + f"    w{n}(t)\n" * calls for n in range(depth)]
    return f"def w0(t): reachable(t)\n{''.join(levels)}w{depth}('m')\n"


ORDINARY = {
    "data table": lambda: "T = [\n" + "(1, 'reachable', 2.5),\n" * 900_000 + "]\nreachable('m')\n",
    "long string": lambda: "reachable('m', {'a': '" + "x" * 20_000_000 + "'})\n",
    "comments": lambda: "# reachable\n" * 30_000 + "reachable('m')\n",
    "comments in a call": lambda: "reachable(\n" + "# c\n" * 30_000 + "'m')\n",
    "continuations": lambda: "x = " + "\\\n" * 30_000 + "reachable('m')\n",
    "chained +": lambda: "reachable('m'" + " + ''" * 2000 + ")\n",
    "chained + and -": lambda: "reachable('m', {'n': 1" + " + 1 - 1" * 1000 + "})\n",
    "chained constants": lambda: "C0 = 'm'\n"
    + "".join(f"C{n + 1} = C{n}\n" for n in range(2000))
    + "reachable(C2000)\n",
    "deep wrappers": lambda: wrappers(500, 1),
    "long elif": lambda: "if x: pass\n" + "elif x: pass\n" * 20_000 + "else: reachable('m')\n",
}


@pytest.mark.parametrize("name", ORDINARY)
def test_catalogs_large_ordinary_files(name, tmp_path):
    answer = scan(tmp_path, IMPORT + ORDINARY[name]())
    assert [site["message"] for site in answer["assertions"]] == ["m"], answer["unresolved"]
    assert (answer["unresolved"], answer["unread"]) == ([], [])


def doubling(first, pattern):
    steps = "".join(f"C{n + 1} = {pattern.format(f'C{n}')}\n" for n in range(60))
    return f"C0 = {first}\n{steps}reachable(str(C60))\n"


EXTREME = {
    "indents": lambda: "".join(" " * n + "if x:\n" for n in range(600)) + " " * 600 + "pass\n",
    "brackets": lambda: "reachable(" + "(" * 200_000 + "'m'" + ")" * 200_001 + "\n",
    "doubled strings": lambda: doubling("'m'", "{0} + {0}"),
    "doubled tuples": lambda: doubling("'m'", "({0}, {0})"),
    "doubled locals": lambda: "def f():\n    "
    + doubling("''", "{0} + {0}").replace("\n", "\n    "),
    "doubled wrappers": lambda: wrappers(60, 2),
    "chained calls": lambda: "reachable('m')" + ".f()" * 40_000 + "\n",
    "negations": lambda: "reachable('m', " + "-" * 100_000 + "1)\n",
    "huge statement": lambda: "T = [" + "1," * 5_000_000 + "reachable('m')]\n",
    "huge file": lambda: "#" * (65 << 20),
}


@pytest.mark.parametrize("name", EXTREME)
def test_names_the_file_and_the_limit(name, tmp_path):
    answer = scan(tmp_path, IMPORT + EXTREME[name]())
    problems = answer["unresolved"] + answer["unread"]
    assert problems
    assert all(
        each["file"] == "big.py" and "limit" in each["reason"] for each in problems
    ), problems


def test_binary_data_matters_only_if_it_imports_the_sdk(tmp_path):
    noise = bytes(range(256)) * 4000
    assert scan(tmp_path, b"\x7fELF" + noise) == {"assertions": [], "unresolved": [], "unread": []}
    [problem] = scan(tmp_path, IMPORT.encode() + noise)["unread"]
    assert "null byte" in problem["reason"]
