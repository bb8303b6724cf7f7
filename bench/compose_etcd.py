"""Measures `run --compose` on examples/etcd, with default options, on a Docker engine of its own.

usage: build/venv/bin/python bench/compose_etcd.py [find] [pass] [cost]

find  how many of 10 seeds find the planted serializable read, and how long each run takes
pass  whether 50 timelines pass with linearizable reads
cost  what a timeline's containers cost to start and remove, beside `compose up` and `down -t 0`
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests/e2e"))

from docker_engine import Engine, temporary_engine  # noqa: E402
from harness import PROGRAM  # noqa: E402

EXAMPLE = ROOT / "examples/etcd"
STALE_READ = "a read sees every acknowledged write"

# The same four containers, but ready at once and with nothing to do: a timeline is then all cost.
IDLE_CLIENT = """\
FROM debian:12
RUN mkdir -p /opt/antithesis/test/v1/idle && cd /opt/antithesis/test/v1/idle \
 && printf '#!/bin/sh\\n' > singleton_driver_idle && chmod +x singleton_driver_idle
CMD echo '{"antithesis_setup":{"status":"complete"}}' >> $ANTITHESIS_OUTPUT_DIR/sdk.jsonl; sleep 99
"""


@contextmanager
def engine_with_etcd() -> Iterator[Engine]:
    with temporary_engine() as engine:
        engine.add_debian()
        for image in ("node", "client"):
            engine.build(f"assertcat-etcd-{image}", EXAMPLE / image)
        yield engine


def timed(action: Callable[[], object]) -> float:
    began = time.monotonic()
    action()
    return time.monotonic() - began


def run(engine: Engine, file: Path, *options: str, reads: str = "") -> tuple[set[str], float]:
    """Gives the properties that failed, and the seconds that the whole run took."""
    with tempfile.TemporaryDirectory() as folder:
        began = time.monotonic()
        done = subprocess.run(
            [PROGRAM, "run", "--compose", file, "--format=json", "-o", folder, *options],
            env=os.environ | engine.environment() | {"READS": reads},
            capture_output=True,
            text=True,
        )
        seconds = time.monotonic() - began
    if done.returncode > 1:
        sys.exit(done.stderr)
    properties = json.loads(done.stdout)["properties"]
    return {each["message"] for each in properties if each["verdict"] == "fail"}, seconds


def measure_find(engine: Engine) -> None:
    found = 0
    for seed in range(1, 11):
        failed, seconds = run(
            engine, EXAMPLE / "compose.yaml", f"--seed={seed}", reads="serializable"
        )
        found += STALE_READ in failed and seconds <= 60
        print(f"seed {seed}: {seconds:.1f} s, failed: {sorted(failed)}", flush=True)
    print(f"find: {found} of 10 seeds found the stale read within 60 s")


def measure_pass(engine: Engine) -> None:
    failed, seconds = run(engine, EXAMPLE / "compose.yaml", "--seed=1", "--timelines=50")
    print(f"pass: 50 timelines in {seconds:.0f} s, failed: {sorted(failed)}")


def measure_cost(engine: Engine) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "Dockerfile").write_text(IDLE_CLIENT)
        engine.build("assertcat-etcd-idle", folder)
        file = folder / "compose.yaml"
        file.write_text((EXAMPLE / "compose.yaml").read_text().replace("etcd-client", "etcd-idle"))
        for context in ("node", "client"):
            (folder / context).mkdir()

        def plain() -> None:
            engine.run("docker-compose", "-p", "plain", "-f", file, "up", "-d", "--no-build")
            engine.run("docker-compose", "-p", "plain", "-f", file, "down", "-t", "0")

        def timelines(count: int) -> float:
            return run(engine, file, "-j1", "--faults=none", f"--timelines={count}")[1]

        theirs = statistics.median(timed(plain) for _ in range(7))
        # The difference leaves out what a run does once, such as reading the images.
        one = statistics.median(timelines(1) for _ in range(3))
        ours = (timelines(11) - one) / 10
    print(f"cost: {ours:.2f} s a timeline, {ours / theirs:.2f} times up and down ({theirs:.2f} s)")
    print(f"      a whole run of one timeline takes {one:.2f} s")


def main() -> None:
    measures = {"find": measure_find, "pass": measure_pass, "cost": measure_cost}
    names = sys.argv[1:] or list(measures)
    if not set(names) <= set(measures):
        sys.exit(__doc__)
    with engine_with_etcd() as engine:
        for name in names:
            measures[name](engine)


if __name__ == "__main__":
    main()
