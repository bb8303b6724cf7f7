"""Go modules that use the real SDK, and the platform's instrumentor."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterable
from functools import cache
from pathlib import Path

SDK = "github.com/antithesishq/antithesis-sdk-go"
IMPORT = f'import "{SDK}/assert"\n'
SETTINGS = {"CGO_ENABLED": "1", "GOFLAGS": "-buildvcs=false", "GOWORK": "off"}
CUT_SUFFIX = """package strings
func CutSuffix(s, end string) (string, bool) { return TrimSuffix(s, end), HasSuffix(s, end) }
"""
SERVER_IMPORTS = ("crypto/tls", "encoding/json", "net/http")


def go(folder: Path, *arguments: str | Path) -> str:
    program = shutil.which("go")
    assert program, "go is not on PATH"
    done = subprocess.run(
        [program, *arguments], cwd=folder, env=os.environ | SETTINGS, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@cache
def minor_version() -> int:
    return int(re.findall(r"go1\.(\d+)", go(Path("/"), "version"))[0])


def has_instrumentor() -> bool:
    return minor_version() >= 24


def build(module: Path, package: str, program: Path) -> None:
    """Debian 12 has Go 1.19, whose library lacks one function that every SDK calls."""
    options = []
    if minor_version() < 20:
        (added := module / "cut.txt").write_text(CUT_SUFFIX)
        place = go(module, "env", "GOROOT").strip() + "/src/strings/cut_suffix.go"
        (module / "overlay.json").write_text(json.dumps({"Replace": {place: str(added)}}))
        options = ["-overlay=overlay.json"]
    go(module, "build", *options, "-o", program, package)


def add_sdk(module: Path, is_old: bool = False) -> None:
    go(module, "get", f"{SDK}/assert@{'v0.9.0' if has_instrumentor() and not is_old else 'v0.5.0'}")


def build_instrumentor(folder: Path) -> Path:
    module = folder / "instrumentor"
    module.mkdir()
    (module / "go.mod").write_text("module tool\n")
    package = f"{SDK}/tools/antithesis-go-instrumentor"
    go(module, "get", f"{package}@v0.9.0")
    go(module, "build", "-o", "tool", package)
    return module / "tool"


def function(name: str, statement: str) -> str:
    steps = "".join(
        f'\tif total += len(keys) * {n}; total > limit {{\n\t\treturn -1, "step {n}"\n\t}}\n'
        for n in range(12)
    )
    head = f"func {name}(keys []string, limit int) (total int, why string) {{\n"
    return f"// {name} weighs the keys.\n{head}{steps}\t{statement}\n\treturn\n}}\n\n"


def write_module(folder: Path, count: int) -> set[str]:
    """A server of `count` files of 30 kB, in packages of 20. Gives its messages."""
    messages: list[str] = []
    for number in range(count):
        package = folder / f"part{number // 20}"
        package.mkdir(parents=True, exist_ok=True)
        statements = ["why = keys[0]"] * 36
        if asserts := number % 20 == 0:
            messages += [f"check {n} of file {number}" for n in range(4)]
            statements[::9] = [f'assert.Always(total > 0, "{m}", nil)' for m in messages[-4:]]
        body = "".join(function(f"Weigh{number}x{n}", s) for n, s in enumerate(statements))
        head = f"package {package.name}\n\n{IMPORT if asserts else ''}\n"
        (package / f"file{number}.go").write_text(head + body)
    paths = [*SERVER_IMPORTS, *(f"server/{path.name}" for path in sorted(folder.iterdir()))]
    imports = "".join(f'import _ "{path}"\n' for path in paths)
    (folder / "main.go").write_text(f"package main\n\n{imports}\nfunc main() {{}}\n")
    (folder / "go.mod").write_text("module server\n\ngo 1.19\n")
    return set(messages)


def with_main(files: dict[str, str], calls: Iterable[str]) -> dict[str, str]:
    """Gives each of the calls a function, in files of 20."""
    for n, call in enumerate(calls):
        text = files.get(f"calls{n // 20}.go", "package main\n\n")
        files[f"calls{n // 20}.go"] = f"{text}func call{n}() {{ {call} }}\n"
    return files | {"go.mod": "module server\n", "main.go": "package main\n\nfunc main() {}\n"}


def wrappers(count: int, declaration: str, call: str) -> dict[str, str]:
    """In both texts "#" stands for the number, which is also the message."""
    files: dict[str, str] = {}
    for n in range(count):
        text = files.get(f"wrappers{n // 20}.go", f"package main\n\n{IMPORT}\n")
        head = declaration.replace("#", str(n))
        files[f"wrappers{n // 20}.go"] = f"{text}{head}(m string) {{ assert.Reachable(m, nil) }}\n"
    return with_main(files, (f'{call.replace("#", str(n))}("{n}")' for n in range(count)))


def functions(count: int) -> dict[str, str]:
    """wrapper functions"""
    return wrappers(count, "func check#", "check#")


def methods_of_one_name(count: int) -> dict[str, str]:
    """wrapper methods of one name"""
    return wrappers(count, "type T# struct{}\nfunc (T#) Check", "T#{}.Check")


def methods_of_many_names(count: int) -> dict[str, str]:
    """wrapper methods of different names"""
    return wrappers(count, "type T# struct{}\nfunc (T#) Check#", "T#{}.Check#")


# The messages of each are the numbers below its count.
SHAPES = [functions, methods_of_one_name, methods_of_many_names]
