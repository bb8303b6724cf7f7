"""Times commands side by side, and prints a row for each comparison."""

import os
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]
HEADER = (
    "| Work | assertcat | Peak memory | Peer | Its time | Result | Goal |\n"
    "| --- | --- | --- | --- | --- | --- | --- |"
)
# Runs go on until each command has had this long, within these counts.
SECONDS, FEWEST_RUNS, MOST_RUNS = 2.0, 3, 31


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float


@dataclass(frozen=True)
class Peer:
    name: str
    commands: Sequence[Command]  # spread over all cores
    goal: float  # the least that its time divided by ours should be
    by_cpu: bool = False


def run_once(commands: Sequence[Command]) -> Timing:
    """Keeps one command running on each core. Output is read by nobody."""
    waiting = [[str(word) for word in command] for command in commands]
    silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    running: dict[int, list[str]] = {}
    cores, cpu = len(os.sched_getaffinity(0)), 0.0
    environment = dict(os.environ)
    start = time.perf_counter()
    while waiting or running:
        while waiting and len(running) < cores:
            words = waiting.pop()
            running[os.posix_spawnp(words[0], words, environment, file_actions=silence)] = words
        process, status, usage = os.wait4(-1, 0)
        # Exit 1 is a finding for assertcat, and no match for ripgrep.
        if os.waitstatus_to_exitcode(status) not in (0, 1):
            raise SystemExit(f"failed: {' '.join(running[process])}")
        del running[process]
        cpu += usage.ru_utime + usage.ru_stime
    return Timing(time.perf_counter() - start, cpu)


def medians(contenders: Sequence[Sequence[Command]]) -> list[Timing]:
    """The contenders take turns, so that a noisy moment touches them all."""
    runs: list[list[Timing]] = [[] for _ in contenders]
    for turn in range(MOST_RUNS):
        for commands, timings in zip(contenders, runs, strict=True):
            spent = sum(timing.wall for timing in timings)
            if spent < SECONDS or (turn < FEWEST_RUNS and spent < 10 * SECONDS):
                timings.append(run_once(commands))
    return [
        Timing(statistics.median(t.wall for t in each), statistics.median(t.cpu for t in each))
        for each in runs
    ]


def peak_megabytes(command: Command) -> float:
    """By GNU time: a child of ours would inherit our own peak."""
    timed = ["/usr/bin/time", "-f", "%M", *map(str, command)]
    done = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    return int(done.stderr.split()[-1]) * 1024 / 1e6


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def ratio(value: float) -> str:
    return f"{value:.0f}x" if value >= 10 else f"{value:.1f}x"


def compare(work: str, ours: Command, peers: Sequence[Peer] = ()) -> None:
    mine, *theirs = medians([[ours], *(peer.commands for peer in peers)])
    memory = f"{peak_megabytes(ours):.0f} MB"
    if not peers:
        print(f"| {work} | {duration(mine.wall)} | {memory} | | | | |", flush=True)
    for peer, timing in zip(peers, theirs, strict=True):
        a, b = (mine.cpu, timing.cpu) if peer.by_cpu else (mine.wall, timing.wall)
        unit, better = (" CPU", "less CPU") if peer.by_cpu else ("", "faster")
        result = f"{ratio(b / a)} {better}" if b >= a else f"{ratio(a / b)} its time"
        goal = f"{peer.goal:g}x" if peer.goal >= 1 else f"at most {1 / peer.goal:g}x"
        verdict = "" if b / a >= peer.goal else ", missed"
        cells = [work, duration(a) + unit, memory, peer.name, duration(b) + unit, result]
        print(f"| {' | '.join(cells)} | {goal}{verdict} |", flush=True)


def compare_growth(work: str, tenth: Command, whole: Command) -> None:
    large, small = (timing.cpu for timing in medians([[whole], [tenth]]))
    most, least = peak_megabytes(whole), peak_megabytes(tenth)
    is_met = large <= 15 * small and most <= 10 * least
    goal = "at most 15x and 10x" + ("" if is_met else ", missed")
    result = f"{ratio(large / small)} the CPU, {ratio(most / least)} the memory"
    cells = [work, f"{duration(large)} CPU", f"{most:.0f} MB", "a tenth as many"]
    cells += [f"{duration(small)} CPU", result, goal]
    print(f"| {' | '.join(cells)} |", flush=True)
