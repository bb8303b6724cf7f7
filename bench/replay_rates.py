"""Measures `replay` on the two examples: how often a failure comes back, and what it shrinks to.

usage: build/venv/bin/python bench/replay_rates.py [redis] [etcd] [--failures N] [--clock]

Each failure is the first of a seed of its own. The goal is 9 replays of 10, and at most 2 faults
within 180 s. --clock also replays by the clock, to compare; --no-shrink leaves the search out.
"""

import argparse
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from compose_etcd import EXAMPLE, ROOT, STALE_READ, engine_with_etcd
from harness import PROGRAM, python_sdk  # on the path that compose_etcd sets

TIMES = 10
MOST_SEEDS = 30
REDIS = 'redis=redis-server --bind 127.0.0.1 --port 6390 --dir "$ASSERTCAT_DATA_DIR" --save ""'


@dataclass
class Example:
    arguments: list[str | Path]
    message: str
    environment: dict[str, str]

    def call(self, *arguments: str | Path) -> Any:
        done = subprocess.run(
            [PROGRAM, *arguments, "--format=json"],
            env=os.environ | self.environment,
            capture_output=True,
            text=True,
        )
        if done.returncode > 1:
            sys.exit(done.stderr)
        return json.loads(done.stdout)

    def failures(self, folder: Path) -> Iterator[Path]:
        for seed in range(1, MOST_SEEDS + 1):
            run = folder / f"seed-{seed}"
            report = self.call("run", *self.arguments, f"--seed={seed}", "--timelines=2", "-o", run)
            if any(p["message"] == self.message and "failure" in p for p in report["properties"]):
                yield run

    def replay(self, run: Path, name: str, *options: str) -> Any:
        return self.call("replay", run, "--property", self.message, "-o", f"{run}-{name}", *options)


@contextmanager
def redis() -> Iterator[Example]:
    yield Example(
        [ROOT / "examples/redis/durability", "--port=redis=6390", "--service", REDIS],
        "acknowledged writes are never lost",
        {"PYTHONPATH": str(python_sdk("0.4.0")), "PYTHONDONTWRITEBYTECODE": "1"},
    )


@contextmanager
def etcd() -> Iterator[Example]:
    with engine_with_etcd() as engine:
        variables = engine.environment() | {"READS": "serializable"}
        yield Example(["--compose", EXAMPLE / "compose.yaml"], STALE_READ, variables)


def measure(example: Example, run: Path, options: argparse.Namespace) -> bool:
    """Gives whether this failure meets the goal."""
    result = example.replay(run, "progress", f"--times={TIMES}")
    print(f"{run.name}, timeline {result['timeline']}, {len(result['faults'])} faults")
    print(f"  by progress: {result['failed']} of {TIMES}")
    meets_goal: bool = result["failed"] >= 9
    if options.clock:
        result = example.replay(run, "clock", f"--times={TIMES}", "--timing=clock")
        print(f"  by the clock: {result['failed']} of {TIMES}")
    if options.no_shrink:
        return meets_goal
    began = time.monotonic()
    result = example.replay(run, "shrunk", "--shrink")
    seconds = time.monotonic() - began
    print(f"  shrunk in {seconds:.0f} s, {result['shrink']}\n    {result['summary']}")
    return meets_goal and result["failed"] > 0 and len(result["faults"]) <= 2 and seconds <= 180


def main() -> None:
    examples = {"redis": redis, "etcd": etcd}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("names", nargs="*", default=list(examples))
    parser.add_argument("--failures", type=int, default=3)
    parser.add_argument("--clock", action="store_true")
    parser.add_argument("--no-shrink", action="store_true")
    options = parser.parse_args()
    for name in options.names:
        with examples[name]() as example, tempfile.TemporaryDirectory() as folder:
            runs = itertools.islice(example.failures(Path(folder)), options.failures)
            met = [measure(example, run, options) for run in runs]
        print(f"{name}: {sum(met)} of {len(met)} failures meet the goal", flush=True)


if __name__ == "__main__":
    main()
