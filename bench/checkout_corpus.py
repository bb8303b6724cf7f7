"""Checkouts with Dockerfiles and a compose file: a large one, and shapes that grow."""

from collections.abc import Callable
from pathlib import Path

import go_corpus
import python_corpus
import python_shapes
import rust_corpus

Files = dict[str, str]
BASE = "FROM python:3.12-slim\nRUN pip install antithesis\n"
CATALOG = "/opt/antithesis/catalog"
CPP_FUNCTION = "int total{0}(int size) {{\n  return size * {0} + 1;\n}}\n"


def asserting(message: str) -> str:
    return f'from antithesis.assertions import reachable\n\nreachable("{message}", {{}})\n'


def compose_file(services: dict[str, str]) -> Files:
    """Each service is given with its own keys, in YAML's flow style."""
    lines = "".join(f"  {name}: {{{keys}}}\n" for name, keys in services.items())
    return {"antithesis/docker-compose.yaml": "services:\n" + lines}


def write_large(folder: Path, count: int) -> int:
    """Four programs of `count` files each, with an image each. Gives the number of assertions."""
    total = len(python_corpus.write_library(folder / "python", count, one_in=20))
    total += len(go_corpus.write_module(folder / "go", count))
    total += len(rust_corpus.write_workspace(folder / "rust", count))
    files = {}
    for n in range(count):
        text = "".join(CPP_FUNCTION.format(100 * n + index) for index in range(100))
        if n % 20 == 0:
            text = f'#include "antithesis_sdk.h"\n{text}void check{n}() {{ REACHABLE("{n}"); }}\n'
            total += 1
        files[f"cpp/part{n // 20}/file{n}.cpp"] = text
    files["python/Dockerfile"] = f"{BASE}COPY . {CATALOG}\n"
    builds = {
        "go": ("golang:1.24", "antithesis-go-instrumentor -assert_only . && go build -o /app ."),
        "rust": ("rust:1.85", "cargo build --release && cp target/release/app /app"),
        "cpp": ("gcc:14", "g++ -std=c++20 part*/*.cpp -o /app"),
    }
    for name, (image, command) in builds.items():
        files[f"{name}/Dockerfile"] = (
            f"FROM {image} AS build\nWORKDIR /src\nCOPY . .\nRUN {command}\n"
            f"FROM debian:12\nCOPY --from=build /app {CATALOG}/app\n"
        )
    files |= compose_file({name: f"build: ../{name}" for name in ("python", *builds)})
    python_shapes.write(folder, files)
    return total


def dockerfiles(count: int) -> Files:
    """Dockerfiles, each of a service with its own folder"""
    files = compose_file({f"s{n}": f"build: ../s{n}" for n in range(count)})
    for n in range(count):
        files[f"s{n}/Dockerfile"] = f"{BASE}COPY . {CATALOG}\n"
        files[f"s{n}/main.py"] = asserting(f"m{n}")
    return files


def named_images(count: int) -> Files:
    """Dockerfiles that services name only by their images"""
    files = compose_file({f"s{n}": f"image: s{n}" for n in range(count)})
    for n in range(count):
        files[f"s{n}/Dockerfile"] = f"{BASE}COPY s{n}/main.py {CATALOG}/\n"
        files[f"s{n}/main.py"] = asserting(f"m{n}")
    return files


def services(count: int) -> Files:
    """services of one image, each with its own command"""
    files = compose_file({f"s{n}": f"build: .., command: [python, '{n}']" for n in range(count)})
    return files | {"Dockerfile": f"{BASE}COPY main.py {CATALOG}/\n", "main.py": asserting("m")}


def stages(count: int) -> Files:
    """stages, each of which gives the last a file"""
    files = {f"m{n}.py": asserting(f"m{n}") for n in range(count)}
    earlier = "".join(f"FROM debian:12 AS s{n}\nCOPY m{n}.py /\n" for n in range(count))
    copies = "".join(f"COPY --from=s{n} /m{n}.py {CATALOG}/\n" for n in range(count))
    return files | {"Dockerfile": earlier + BASE + copies}


def copied_files(count: int) -> Files:
    """folders of 20 files that an image copies"""
    files = {f"app/p{n // 20}/m{n}.py": asserting(f"m{n}") for n in range(20 * count)}
    return files | {"Dockerfile": f"{BASE}COPY app {CATALOG}\n"}


def ignored_files(count: int) -> Files:
    """ignored packages in each of .venv, node_modules and target"""
    files = services(1) | {".gitignore": ".venv\nnode_modules\ntarget\n"}
    for folder, ending in ((".venv", "py"), ("node_modules", "js"), ("target", "rs")):
        files |= {f"{folder}/p{n // 20}/m{n}.{ending}": "\n" for n in range(20 * count)}
    return files


SHAPES: list[Callable[[int], Files]] = [
    *(dockerfiles, named_images, services, stages, copied_files, ignored_files)
]
