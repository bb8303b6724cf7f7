"""Times assertcat beside its peers on real code, after checking that its answers are complete."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import checkout_corpus
import cpp_corpus
import cpp_shapes
import go_corpus
import image_corpus
import log_corpus
import python_corpus
import python_shapes
import rust_corpus
import rust_shapes
from measure import HEADER, Command, Peer, compare, compare_growth

CORES = len(os.sched_getaffinity(0))
ENVIRONMENT = "antithesis botocore django numpy pandas pydantic pytest sqlalchemy sympy".split()
SYSTEM_FOLDERS = ("bin", "etc", "lib", "opt", "sbin", "usr")


@dataclass(frozen=True)
class Bench:
    program: Path
    folder: Path  # empty, for this row alone
    scale: int

    def ask(self, *arguments: str | Path) -> Any:
        command = [self.program, *arguments, "--format", "json"]
        return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)

    def build(self, *arguments: str | Path) -> Command:
        return [self.program, "build", *arguments, "-o", self.folder / "manifest"]

    def compare(self, work: str, ours: Command, peers: Sequence[Peer] = ()) -> None:
        """A larger scale shows how assertcat grows, for which the peers are too slow to wait."""
        compare(work, ours, peers if self.scale == 1 else ())

    def check_messages(self, expected: set[str], *arguments: str | Path) -> None:
        answer = self.ask("list", *arguments)
        require({site["message"] for site in answer["assertions"]} == expected, "the messages")
        require(not answer["unresolved"] and not answer["unread"], "the unresolved sites")
        subprocess.run(self.build(*arguments), capture_output=True, check=True)


def require(holds: bool, what: str) -> None:
    if not holds:
        raise SystemExit(f"wrong answer: {what} differ from what was written")


def ripgrep(*arguments: str | Path) -> Command:
    return ["rg", "--no-ignore", "--hidden", "--no-messages", *arguments]


def python_row(
    bench: Bench, work: str, sites: list[python_corpus.Site], goal: float, *more: Peer
) -> None:
    code = bench.folder / "code"
    bench.check_messages({site.message for site in sites}, code)
    scan: Command = [sys.executable, "-m", "antithesis.catalog", code, "-o", f"{code}.json"]
    bench.compare(work, bench.build(code), [Peer("the platform's scanner", [scan], goal), *more])


def python_dense(bench: Bench) -> None:
    count = 400 * bench.scale
    sites = python_corpus.write_library(bench.folder / "code", count)
    python_row(bench, f"Python, {count:,} modules, all assert", sites, 60)


def python_sparse(bench: Bench) -> None:
    code, count = bench.folder / "code", 2000 * bench.scale
    sites = python_corpus.write_library(code, count, one_in=200)
    search = Peer("`rg -l`", [ripgrep("-l", "antithesis", code)], 1 / 2)
    python_row(bench, f"Python, {count:,} modules, 1 in 200 asserts", sites, 200, search)


def python_few(bench: Bench) -> None:
    sites = python_corpus.write_library(bench.folder / "code", 5 * bench.scale)
    python_row(bench, f"Python, {5 * bench.scale} modules", sites, 15)


def python_tiny(bench: Bench) -> None:
    count = 2000 * bench.scale
    sites = python_corpus.write_tiny_files(bench.folder / "code", count)
    python_row(bench, f"Python, {count:,} tiny files, {len(sites):,} assertions", sites, 12)


def python_wrappers(bench: Bench) -> None:
    count = 2000 * bench.scale
    messages = python_corpus.write_wrapped_library(bench.folder / "code", count)
    bench.check_messages(messages, bench.folder / "code")
    python_corpus.write_library(bench.folder / "direct", 400 * bench.scale)
    direct = Peer("the row in which all assert", [bench.build(bench.folder / "direct")], 1 / 4)
    work = f"Python, {count:,} modules, all through wrappers"
    bench.compare(work, bench.build(bench.folder / "code"), [direct])


def python_environment(bench: Bench) -> None:
    """An application whose virtual environment is in the catalog."""
    app = python_shapes.write(bench.folder / "root" / "app", python_shapes.APPLICATION)
    subprocess.run([sys.executable, "-m", "venv", app / ".venv"], check=True)
    subprocess.run([app / ".venv/bin/pip", "install", "-q", *ENVIRONMENT], check=True)
    (app.parent / "opt/antithesis").mkdir(parents=True)
    (app.parent / "opt/antithesis/catalog").symlink_to("/app")
    bench.check_messages(python_shapes.APPLICATION_MESSAGES, app)
    search = Peer("`rg -l`", [ripgrep("-l", "--glob=*.py", "antithesis", app)], 1 / 3)
    work = f"Python, an application with {len(list(app.rglob('*.py'))):,} installed modules"
    bench.compare(work, bench.build(app, "--strict"), [search])
    bench.compare(
        "The same, `audit --root`", [bench.program, "audit", "--root", app.parent], [search]
    )


def compare_shapes(
    bench: Bench, title: str, shapes: Sequence[Callable[[int], python_shapes.Project]], count: int
) -> None:
    count *= bench.scale
    for shape in shapes:
        commands = []
        for size in (count, 10 * count):
            files, messages = shape(size)
            folder = python_shapes.write(bench.folder / f"{shape.__name__}{size}", files)
            bench.check_messages(messages, folder)
            commands.append(bench.build(folder))
        compare_growth(f"{title}, {10 * count:,} {shape.__doc__}", *commands)


def python_growth(bench: Bench) -> None:
    compare_shapes(bench, "Python", python_shapes.SHAPES, 200)


def cpp(bench: Bench) -> None:
    corpus = cpp_corpus.lay_out(bench.folder, copies=bench.scale)
    arguments = (corpus.sources, "-p", corpus.database)
    bench.check_messages(set(corpus.messages), *arguments)
    commands = [entry["arguments"] for entry in json.loads(corpus.database.read_text())]
    scan_deps = ["clang-scan-deps-19", "-j", str(CORES), f"-compilation-database={corpus.database}"]
    parses = [[*command, "-fsyntax-only"] for command in commands]
    peers = [
        Peer("`clang-scan-deps`", [scan_deps], 4),
        Peer("`clang++ -fsyntax-only`", parses, 500, by_cpu=True),
    ]
    bench.compare(
        f"C++, {len(commands)} units with compile commands", bench.build(*arguments), peers
    )


def cpp_growth(bench: Bench) -> None:
    compare_shapes(bench, "C++", cpp_shapes.SHAPES, 100)


def go(bench: Bench) -> None:
    count = 400 * bench.scale
    code = bench.folder / "code"
    bench.check_messages(go_corpus.write_module(code, count), code)
    peers = []
    if go_corpus.has_instrumentor():
        go_corpus.add_sdk(code)
        tool = go_corpus.build_instrumentor(bench.folder)
        peers = [Peer("the platform's instrumentor", [[tool, "-assert_only", code]], 50)]
    bench.compare(f"Go, {count:,} files, 1 in 20 asserts", bench.build(code), peers)


def go_growth(bench: Bench) -> None:
    count = 200 * bench.scale
    for shape in go_corpus.SHAPES:
        commands = []
        for size in (count, 10 * count):
            folder = python_shapes.write(bench.folder / f"{shape.__name__}{size}", shape(size))
            bench.check_messages(set(map(str, range(size))), folder)
            commands.append(bench.build(folder))
        compare_growth(f"Go, {10 * count:,} {shape.__doc__}", *commands)


def rust(bench: Bench) -> None:
    count = 400 * bench.scale
    code = bench.folder / "code"
    bench.check_messages(rust_corpus.write_workspace(code, count), code)
    bench.compare(f"Rust, {count:,} modules, 1 in 20 asserts through a macro", bench.build(code))


def rust_growth(bench: Bench) -> None:
    compare_shapes(bench, "Rust", rust_shapes.SHAPES, 400)


def walk(bench: Bench) -> None:
    count = 200_000 * bench.scale
    endings = (".py", ".py", ".pyc", ".h", ".cc", ".txt", ".json", ".md", ".so", ".js")
    for index in range(count):
        folder = bench.folder / f"package{index // 2000}" / f"part{index // 40 % 50}"
        if index % 40 == 0:
            folder.mkdir(parents=True)
        (folder / f"file{index}{endings[index % 10]}").touch()
    require(len(bench.ask("walk", bench.folder)["entries"]) == count, "the entries")
    peer = Peer("`find`", [["find", bench.folder]], 1)
    bench.compare(f"`walk`, {count:,} files", [bench.program, "walk", bench.folder], [peer])


def audit(bench: Bench) -> None:
    """This machine's own system folders are the root file system."""
    folders = [Path("/", name) for name in SYSTEM_FOLDERS if not Path("/", name).is_symlink()]
    others = [f"--exclude={path}" for path in Path("/").iterdir() if path not in folders]
    require(bool(bench.ask("audit", "--root", "/", *others)["findings"]), "the findings")
    count = sum(len(files) for folder in folders for _, _, files in os.walk(folder))
    command: Command = [bench.program, "audit", "--root", "/", *others]
    # ripgrep does not unpack archives, so those are timed apart.
    compiled = [f"--exclude=*.{ending}" for ending in ("jar", "war", "class", "dll", "exe")]
    peer = Peer("`rg -l`", [ripgrep("-l", "--glob=*.py", "antithesis", *folders)], 1 / 3)
    bench.compare(f"`audit --root`, {count:,} files, sources only", [*command, *compiled], [peer])
    bench.compare("The same with its JARs and assemblies", command)


def checkout(bench: Bench) -> None:
    count = 400 * bench.scale
    written = checkout_corpus.write_large(bench.folder, count)
    summary = bench.ask("audit", bench.folder)["summary"]
    require(summary["cataloged"] + summary["other_assertions"] == written, "the assertions")
    require(len(summary["images"]) == 4, "the images")
    peer = Peer("`rg -l`", [ripgrep("-l", "antithesis", bench.folder)], 1 / 3)
    work = f"`audit .`, {count:,} files each of Python, Go, Rust and C++"
    bench.compare(work, [bench.program, "audit", bench.folder], [peer])


def checkout_growth(bench: Bench) -> None:
    count = 50 * bench.scale
    for shape in checkout_corpus.SHAPES:
        commands: list[Command] = []
        for size in (count, 10 * count):
            files = shape(size)
            folder = python_shapes.write(bench.folder / f"{shape.__name__}{size}", files)
            written = sum("reachable(" in text for text in files.values())
            require(bench.ask("audit", folder)["summary"]["cataloged"] == written, "the assertions")
            commands.append([bench.program, "audit", folder])
        compare_growth(f"`audit .`, {10 * count:,} {shape.__doc__}", *commands)


def jars(bench: Bench) -> None:
    """The JARs that Debian's Maven and JDK bring, repeated up to the size."""
    real = [p for p in sorted(Path("/usr/share").glob("*/**/*.jar")) if not p.is_symlink()]
    size = 0
    copies: list[Path] = []
    while size < 100e6 * bench.scale:
        source = real[len(copies) % len(real)]
        copies.append(bench.folder / f"{len(copies)}-{source.name}")
        size += copies[-1].write_bytes(source.read_bytes())
    answer = bench.ask("list", bench.folder)
    require(not any(answer.values()), "the sites")
    groups = [f"{bench.folder}/*[{digits}]-*.jar" for digits in ("02468", "13579")]
    peer = Peer("`unzip -t`", [["unzip", "-tqq", group] for group in groups], 1)
    bench.compare(
        f"Java, {size / 1e6:.0f} MB of JARs", [bench.program, "list", bench.folder], [peer]
    )


def report(bench: Bench) -> None:
    verdicts = log_corpus.write_logs(bench.folder, 10**9 * bench.scale, files=CORES)
    answer = bench.ask("report", bench.folder)["properties"]
    keys = ("kind", "verdict", "true_hits", "false_hits")
    found: dict[str, Any] = {each["message"]: {key: each[key] for key in keys} for each in answer}
    require(found == verdicts, "the verdicts")
    peer = Peer("`jq`", [["jq", "-c", log_corpus.JQ_FILTER, f] for f in bench.folder.iterdir()], 10)
    bench.compare(
        f"`report`, {bench.scale} GB of logs", [bench.program, "report", bench.folder], [peer]
    )


def report_growth(bench: Bench) -> None:
    count = 30_000 * bench.scale
    logs = [bench.folder / f"{size}.jsonl" for size in (count, 10 * count)]
    for log, size in zip(logs, (count, 10 * count), strict=True):
        messages = log_corpus.write_distinct(log, size)
        answer = bench.ask("report", log)["properties"]
        require({each["message"] for each in answer} == messages, "the messages")
    for form in ("text", "json", "junit", "html"):
        commands: list[Command] = [[bench.program, "report", log, "--format", form] for log in logs]
        compare_growth(f"`report`, {10 * count:,} distinct properties, as {form}", *commands)


def image(bench: Bench) -> None:
    archive = bench.folder / "image.tar"
    sizes = [megabytes * bench.scale << 20 for megabytes in (512, 256, 128, 128)]
    layers = image_corpus.write_image(archive, sizes)
    bench.check_messages({image_corpus.MESSAGE}, "--image", archive)
    tools = [["zstd", "-dc"], ["openssl", "dgst", "-sha256"]]
    commands: list[Command] = [[*tool, layer] for tool in tools for layer in reversed(layers)]
    peer = Peer("`zstd -d` and `openssl dgst`", commands, 1 / 1.2)
    work = f"`--image`, {bench.scale} GiB in 4 zstd layers that do not compress"
    bench.compare(work, bench.build("--image", archive), [peer])


ROWS: dict[str, Callable[[Bench], None]] = {
    row.__name__.replace("_", "-"): row
    for row in (
        *(python_dense, python_sparse, python_few, python_tiny, python_wrappers),
        *(python_environment, python_growth),
        *(cpp, cpp_growth, go, go_growth, rust, rust_growth, jars, walk, audit),
        *(checkout, checkout_growth, report),
        *(report_growth, image),
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("program", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(ROWS)}")
    parser.add_argument("--scale", type=int, default=1, help="multiplies the size of each input")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    print(HEADER, flush=True)
    for name in arguments.rows or ROWS:
        with tempfile.TemporaryDirectory(prefix="assertcat-bench-") as folder:
            ROWS[name](Bench(arguments.program.resolve(), Path(folder), arguments.scale))


if __name__ == "__main__":
    main()
