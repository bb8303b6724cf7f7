"""Runs the libFuzzer targets, one on each core, with seeds made from our own fixtures."""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import compiled
import fixture_files
import log_corpus
import saved_images

TARGETS = sorted(path.stem for path in Path(__file__).parent.glob("*.cpp"))


def write_seeds(language, folder):
    if language in ("python", "cpp", "go", "rust"):
        members = [member for each in fixture_files.load(language) for member in each.members]
        for number, member in enumerate(members):
            (folder / str(number)).write_text("\n".join(member.lines) + "\n")
    elif language == "java":
        classes = compiled.javac(folder, sorted(compiled.JAVA_SOURCES.rglob("*.java")))
        inner = compiled.jar(dict(list(classes.items())[:2]))
        (folder / "plain.jar").write_bytes(inner)
        (folder / "nested.jar").write_bytes(compiled.jar({"lib/inner.jar": inner}, 0))
    elif language == "dotnet":
        sdk = compiled.dotnet_sdk(folder)
        for names in (["Known", "Unknown"], ["Declared"]):
            sources = [compiled.DOTNET_SOURCES / f"{name}.cs" for name in names]
            compiled.mcs(folder / f"{names[0]}.dll", sources, f"-r:{sdk}")
    elif language == "project":
        members = [member for each in fixture_files.load("audit") for member in each.members]
        texts = ["\n".join(member.lines) + "\n" for member in members]
        for number, text in enumerate(text for text in texts if "services:" in text):
            (folder / str(number)).write_text(text + '\fA=1\nB="${A:-$C}\\n" # note\n')
        for number, text in enumerate(text for text in texts if "FROM " in text):
            (folder / f"dockerfile-{number}").write_text(text + "\f**/*.txt\n!load\n")
    elif language == "trees":
        saved_images.write_seeds(folder)
    else:
        log_corpus.write_logs(folder, 1, files=20, properties=3)


def fuzz(build, target, seconds):
    folder = build / "fuzz" / target
    seeds, found = folder / "seeds", folder / "corpus"
    seeds.mkdir(parents=True, exist_ok=True)
    found.mkdir(exist_ok=True)
    write_seeds(target.split("_")[0], seeds)
    options = [f"-max_total_time={seconds}", "-timeout=20", f"-artifact_prefix={folder}/"]
    with (folder / "log").open("w") as log:
        command = [build / "tests" / f"fuzz_{target}", *options, found, seeds]
        done = subprocess.run(command, stderr=log, check=False)
    last_line = (folder / "log").read_text(errors="replace").splitlines()[-1]
    print(f"{target}: {f'FAILED, see {folder}/log' if done.returncode else last_line}", flush=True)
    return done.returncode == 0


def main():
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("seconds", type=int, help="for each target")
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"of {', '.join(TARGETS)}")
    arguments = parser.parse_args()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        targets = arguments.targets or TARGETS
        passed = list(pool.map(lambda t: fuzz(arguments.build, t, arguments.seconds), targets))
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
