"""Compiles Java against the real SDK, and C# against a stand-in, and reads the sources' answers."""

import io
import json
import re
import subprocess
import zipfile
from functools import cache

from harness import CACHE, ROOT, assertcat

JAVA_SOURCES = ROOT / "fixtures" / "java"
DOTNET_SOURCES = ROOT / "fixtures" / "dotnet"
JAVA_SDK = [
    "com.antithesis:sdk:1.4.4",
    "com.antithesis:ffi:1.4.4",
    "com.fasterxml.jackson.core:jackson-annotations:2.2.3",
    "com.fasterxml.jackson.core:jackson-core:2.2.3",
    "com.fasterxml.jackson.core:jackson-databind:2.2.3",
]

TEXT = r'"(?:[^"\\]|\\.)*"'
ANSWER = re.compile(rf"=> (\w+|\?)(?: ({TEXT}))?(?: in ([^\s.]*)\.(\S*))?")


def run(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@cache
def java_sdk():
    """The JARs of the real SDK and of what it needs."""
    folder = CACHE / "java"
    folder.mkdir(parents=True, exist_ok=True)
    jars = []
    for artifact in JAVA_SDK:
        jars.append(folder / "{1}-{2}.jar".format(*artifact.split(":")))
        if not jars[-1].exists():
            copy = ["dependency:copy", f"-Dartifact={artifact}", f"-DoutputDirectory={folder}"]
            run("mvn", "-B", "-q", *copy, cwd=folder)
    return jars


def class_path(*more):
    return ":".join(map(str, [*java_sdk(), *more]))


def javac(out, sources, *options):
    """Gives the class files' bytes by their names in a JAR."""
    quick_start = ["-J-XX:TieredStopAtLevel=1", "-proc:none"]
    inputs = ["-encoding", "UTF-8", "-cp", class_path(), *sources]
    run("javac", *quick_start, *options, "-d", out, *inputs)
    return {str(path.relative_to(out)): path.read_bytes() for path in sorted(out.rglob("*.class"))}


def jar(entries, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def mcs(out, sources, *options):
    target = "exe" if out.suffix == ".exe" else "library"
    run("mcs", f"-target:{target}", f"-out:{out}", *options, *sources)
    return out


def dotnet_sdk(folder):
    return mcs(folder / "Antithesis.SDK.dll", [DOTNET_SOURCES / "StandIn.cs"])


def answers(source):
    """The comments of fixtures/README.md, as (line, kind or "?", text, names or None)."""
    for number, line in enumerate(source.read_text(encoding="utf-8").splitlines(), 1):
        for match in ANSWER.finditer(line.partition("//")[2]):
            names = None if match[3] is None else (match[3], match[4])
            yield number, match[1], json.loads(match[2] or '""'), names


def listing(path):
    """What `list` gives, which must not depend on threads or shortcuts."""
    done = assertcat("list", path, "--format", "json", "-j", "3")
    slow = assertcat("list", path, "--format", "json", "-j", "1", "--no-shortcuts")
    assert (slow.stdout, slow.stderr) == (done.stdout, done.stderr)
    return json.loads(done.stdout)


def messages(answer):
    return sorted(site["message"] for site in answer["assertions"])


def faults(answer):
    return [f"{fault['file']}: {fault['reason']}" for fault in answer["unread"]]


def damaged_copies(data, random, count):
    """Copies with a few bytes changed in each."""
    for _ in range(count):
        copy = bytearray(data)
        for _ in range(random.randint(1, 4)):
            copy[random.randrange(len(copy))] = random.choice([0, 255, random.randrange(256)])
        yield bytes(copy)
