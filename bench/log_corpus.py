"""Logs as the SDKs write them, for timing `assertcat report`."""

import json
import random
from pathlib import Path
from typing import Any, TypedDict

# Selects the records that verdicts come from: `jq -c JQ_FILTER LOG...`.
JQ_FILTER = ".antithesis_assert // empty | [.message, .assert_type, .must_hit, .hit, .condition]"

KINDS = {
    "always": ("always", True, "Always"),
    "always_or_unreachable": ("always", False, "AlwaysOrUnreachable"),
    "sometimes": ("sometimes", True, "Sometimes"),
    "reachable": ("reachability", True, "Reachable"),
    "unreachable": ("reachability", False, "Unreachable"),
}
NOUNS = ["order", "refund", "lease", "replica", "snapshot", "índice", "ledger", "session"]
DISTINCT_PROCESSES = 200


class Verdict(TypedDict):
    """The keys of a property in `assertcat report --format json` that decide its correctness."""

    kind: str
    verdict: str
    true_hits: int
    false_hits: int


def _details(chance: random.Random) -> dict[str, Any]:
    return {
        "request": f"{chance.getrandbits(64):016x}",
        "balance": chance.getrandbits(70),
        "latency": chance.random(),
        "peers": [f"node-{chance.randrange(9)}" for _ in range(chance.randrange(4))],
        "error": chance.choice([None, 'key "a\\b" is locked\n']),
    }


def _process(
    chance: random.Random, kinds: dict[str, str], properties: int = 60
) -> tuple[bytes, list[tuple[str, bool]]]:
    """One process's log, and its hits. It declares its module, then hits part of it."""
    records: list[dict[str, Any]] = [
        {"antithesis_sdk": {"language": {"name": "Python"}, "sdk_version": "0.4.0"}}
    ]
    hits = []
    messages = list(kinds)
    for number in chance.sample(range(len(messages)), min(properties, len(messages))):
        message = messages[number]
        assert_type, must_hit, display_type = KINDS[kinds[message]]
        place = {"file": f"app/module_{number // 9}.py", "function": "handle", "class": "Service"}
        common = {
            "message": message,
            "id": message,
            "location": place | {"begin_line": 10 + number, "begin_column": 0},
        }
        record = common | {
            "hit": False,
            "must_hit": must_hit,
            "assert_type": assert_type,
            "display_type": display_type,
            "condition": False,
            "details": {},
        }
        records.append({"antithesis_assert": record})
        # By its number, a property is never hit, only true, only false, or both.
        for condition in [[], [True], [True], [False], [True, False], [True], [True]][number % 7]:
            hit = {"hit": True, "condition": condition, "details": _details(chance)}
            records.append({"antithesis_assert": record | hit})
            hits.append((message, condition))
        if number % 4 == 0:
            guidance = {"guidance_type": "numeric", "guidance_data": {"left": number, "right": 7}}
            records.append({"antithesis_guidance": common | guidance | {"hit": True}})
        if number % 2 == 0:
            records.append({"request_served": _details(chance)})
    # Python puts spaces after separators; the other SDKs do not.
    separators = chance.choice([(", ", ": "), (",", ":")])
    lines = (json.dumps(record, separators=separators) + "\n" for record in records)
    return "".join(lines).encode(), hits


def _passes(kind: str, true_hits: int, false_hits: int) -> bool:
    return {
        "always": true_hits > 0 and false_hits == 0,
        "always_or_unreachable": false_hits == 0,
        "sometimes": true_hits > 0,
        "reachable": true_hits + false_hits > 0,
        "unreachable": true_hits + false_hits == 0,
    }[kind]


def _kinds(chance: random.Random, properties: int) -> dict[str, str]:
    return {
        f"{chance.choice(NOUNS)} {number} is consistent after a retry": chance.choice(list(KINDS))
        for number in range(properties)
    }


def write_distinct(log: Path, properties: int) -> set[str]:
    """Writes the log of one process that declares that many properties. Gives their messages."""
    chance = random.Random(1)
    kinds = _kinds(chance, properties)
    log.write_bytes(_process(chance, kinds, properties)[0])
    return set(kinds)


def write_logs(
    folder: Path, size: int, files: int = 2, properties: int = 500, seed: int = 1
) -> dict[str, Verdict]:
    """Writes about `size` bytes as `files` logs in `folder`. Gives each message's verdict."""
    chance = random.Random(seed)
    kinds = _kinds(chance, properties)
    processes = [_process(chance, kinds) for _ in range(DISTINCT_PROCESSES)]
    uses = [0] * len(processes)
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(files):
        with (folder / f"sdk-{number}.jsonl").open("wb") as log:
            while log.tell() < size / files:
                chosen = chance.randrange(len(processes))
                log.write(processes[chosen][0])
                uses[chosen] += 1

    counts: dict[str, list[int]] = {}
    for (text, hits), times in zip(processes, uses, strict=True):
        for line in text.splitlines() if times else []:
            if record := json.loads(line).get("antithesis_assert"):
                counts.setdefault(record["message"], [0, 0])
        for message, condition in hits if times else []:
            counts[message][condition] += times
    return {
        message: Verdict(
            kind=kinds[message],
            verdict="pass" if _passes(kinds[message], true_hits, false_hits) else "fail",
            true_hits=true_hits,
            false_hits=false_hits,
        )
        for message, (false_hits, true_hits) in counts.items()
    }
