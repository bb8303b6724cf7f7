"""Real Python modules, from the standard library, with assertions inserted at random statements."""

import ast
import io
import random
import sysconfig
import tokenize
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

LIBRARY = Path(sysconfig.get_path("stdlib"))
IMPORT = "from antithesis.assertions import always, reachable, sometimes\n"
CALLS = {
    "always": 'always(len(locals()) >= 0, "{}", {{"at": __name__}})',
    "sometimes": 'sometimes(__debug__, "{}", {{}})',
    "reachable": 'reachable("{}", {{}})',
}


@dataclass(frozen=True, order=True)
class Site:
    file: str
    line: int
    kind: str
    message: str
    function: str
    class_name: str


def library_modules(library: Path = LIBRARY) -> Iterator[tuple[str, str, ast.Module]]:
    """Each module that this Python can parse, as its relative path, text and tree."""
    for path in sorted(library.rglob("*.py")):
        if path.is_symlink() or {"site-packages", "dist-packages"} & set(path.parts):
            continue
        try:
            with tokenize.open(path) as file, warnings.catch_warnings(action="ignore"):
                text = file.read()
                tree = ast.parse(text)
        except (SyntaxError, UnicodeError, ValueError):
            continue
        if file.encoding == "utf-8" and tree.body:
            yield str(path.relative_to(library)), text, tree


def sites_by_ast(name: str, text: str) -> list[Site]:
    """What CPython's own parser says of the inserted assertions."""
    sites = []

    def visit(node: ast.AST, function: str, class_name: str) -> None:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                function = node.name
            case ast.ClassDef():
                class_name = node.name
            case ast.Expr(ast.Call(ast.Name(kind), arguments)) if kind in CALLS:
                message = ast.literal_eval(arguments[0 if kind == "reachable" else 1])
                sites.append(Site(name, node.lineno, kind, message, function, class_name))
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                visit(child, function, class_name)

    with warnings.catch_warnings(action="ignore"):
        visit(ast.parse(text), "", "")
    return sites


def with_assertions(name: str, text: str, tree: ast.Module, count: int, seed: int) -> str:
    """Puts the import on top, and up to `count` calls before statements that start a line."""
    chance = random.Random(f"{seed} {name}")
    lines = io.StringIO(text, newline="\n").readlines()
    places = set()
    for node in ast.walk(tree):
        if not isinstance(node, ast.stmt) or getattr(node, "decorator_list", None):
            continue
        line = lines[node.lineno - 1]
        is_joined = node.lineno > 1 and lines[node.lineno - 2].endswith("\\\n")
        starts_line = not line[: node.col_offset].strip() and not is_joined
        if starts_line and not line.lstrip().startswith("elif"):
            places.add((node.lineno, line[: node.col_offset]))
    for number, indent in sorted(chance.sample(sorted(places), min(count, len(places))))[::-1]:
        call = CALLS[chance.choice(list(CALLS))].format(f"{name} passes {number}")
        lines.insert(number - 1, f"{indent}{call}\n")
    return IMPORT + "".join(lines)


def write_library(
    folder: Path, modules: int, one_in: int = 1, per_file: int = 10, seed: int = 1
) -> list[Site]:
    """Writes that many modules, repeating the library if need be. One in `one_in` asserts."""
    # The platform's scanner skips folders whose names start with two underscores.
    pool = [each for each in library_modules() if "__" not in str(Path(each[0]).parent)]
    random.Random(seed).shuffle(pool)
    sites = []
    for index in range(modules):
        relative, text, tree = pool[index % len(pool)]
        name = f"copy{index // len(pool)}/{relative}"
        if index % one_in == 0:
            text = with_assertions(name, text, tree, per_file, seed)
            sites += sites_by_ast(name, text)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return sorted(sites)


def write_tiny_files(folder: Path, files: int, per_file: int = 20) -> list[Site]:
    """Files that hold little but assertions."""
    sites = []
    kinds = list(CALLS)
    for index in range(files):
        name = f"part{index // 100}/check{index}.py"
        calls = [CALLS[kinds[n % 3]].format(f"check {index}.{n} holds") for n in range(per_file)]
        text = IMPORT + "\n\ndef check():\n" + "".join(f"    {call}\n" for call in calls)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
        sites += sites_by_ast(name, text)
    return sorted(sites)


def write_wrapped_library(folder: Path, modules: int) -> set[str]:
    """Modules that reach the SDK only through a wrapper, with constants from a shared module."""
    messages = set()
    constants = []
    write_library(folder, modules, one_in=modules + 1, per_file=0)
    for index, path in enumerate(sorted(folder.rglob("*.py"))):
        constants.append(f'TEXT_{index} = "module {index}"\n')
        calls = f"ensure(True, 'line {index}')\nChecker().saw(texts.TEXT_{index})\n"
        with path.open("a", encoding="utf-8") as file:
            file.write(f"\nimport texts\nfrom checks import Checker, ensure\n{calls}")
        messages |= {f"ok: line {index}", f"saw module {index}"}
    (folder / "texts.py").write_text("".join(constants), encoding="utf-8")
    (folder / "checks.py").write_text(
        f"{IMPORT}def ensure(holds, text):\n    always(holds, 'ok: ' + text, {{}})\n"
        "class Checker:\n    def saw(self, text):\n        reachable(f'saw {text}', {})\n",
        encoding="utf-8",
    )
    return messages
