"""Faults on real containers do what their records say, and the etcd example finds its bug."""

import re

import pytest
from compose_projects import ONCE, READY, Project, shell
from harness import ROOT
from report_helpers import spans, verdicts

# Each node sends its name and the time to each other node, and prints what it hears.
GOSSIP = """\
import os, signal, socket, sys, time
own, *names = sys.argv[1:]
port = socket.socket(type=socket.SOCK_DGRAM)
port.bind(("", 7000))
port.setblocking(False)
addresses = {}
while True:
    for name in set(names) - {own}:
        try:
            addresses[name] = addresses.get(name) or socket.gethostbyname(name)
            port.sendto(f"{own} {time.monotonic()}".encode(), (addresses[name], 7000))
        except OSError:
            pass
    time.sleep(0.05)
    try:
        while True:
            print("hears", port.recv(100).decode(), flush=True)
    except BlockingIOError:
        pass
"""
MARGIN = 0.2


@pytest.fixture
def project(engine, tmp_path):
    return Project(engine, tmp_path)


def stamped(project, name, word):
    """The service's lines `WORD TEXT STAMP`, each stamp put on the timeline's clock.

    On a busy machine a line may be read long after its stamp, but the quickest of them is not.
    """
    pattern = rf"^ *([\d.]+) {name}#.*\| {word} (\S+) ([\d.]+)$"
    lines = re.findall(pattern, project.printed("history.log"), re.M)
    offset = min(float(read) - float(stamp) for read, _, stamp in lines)
    return [(float(stamp) + offset, text) for _, text, stamp in lines]


@pytest.mark.parametrize("fixed", [False, True], ids=["any-addresses", "fixed-addresses"])
def test_cuts_drop_the_recorded_links_and_no_others(project, engine, fixed):
    engine.add_debian()
    names = ["n1", "n2", "n3", "client"]
    node = project.image({"gossip.py": GOSSIP}, "debian:12")
    driver = {"opt/antithesis/test/v1/t/singleton_driver_wait": "#!/bin/sh\nsleep 12\n"}
    images = dict.fromkeys(names, node) | {"client": project.image(driver, node)}
    services = {
        name: shell(f"python3 /gossip.py {name} {' '.join(names)} &", images[name])
        for name in names
    }
    services["client"]["command"][2] = f"(sleep 2; {READY}) & " + services["client"]["command"][2]
    subnet = {"ipam": {"config": [{"subnet": "10.20.20.0/24"}]}} if fixed else {}
    project.write(services, networks={"default": subnet})
    project.run(*ONCE, "--faults=network", "--fault-interval=1.5", "--fault-length=1.5")

    cuts = spans(project.folder, type="network")
    assert {cut["cut"] for cut in cuts} == {"pair", "one-way", "from-peers", "groups"}
    heard = {name: stamped(project, name, "hears") for name in names}
    whole = [cut for cut in cuts if cut["end"] - cut["start"] > 1.4]
    assert len(whole) > 4
    for cut in whole:
        for sender, receiver in [(a, b) for a in names for b in names if a != b]:
            link = {"from": sender, "to": receiver}
            times = [time for time, name in heard[receiver] if name == sender]
            is_heard = any(cut["start"] + MARGIN < time < cut["end"] - 0.01 for time in times)
            overlapping = [c for c in cuts if c["start"] < cut["end"] and c["end"] > cut["start"]]
            if link in cut["links"]:
                assert not is_heard, (cut, link)
            elif not any(link in other["links"] for other in overlapping):
                assert is_heard, (cut, link)


def test_kills_pauses_and_throttles_strike_all_but_the_spared(project):
    quota = "cat /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu/cpu.cfs_quota_us 2>/dev/null"
    line = f"read now rest < /proc/uptime; set -- $$({quota}); echo quota $$1 $$now"
    tick = f"echo started $$(hostname -i); while sleep 0.05; do {line}; done"
    label = {"com.antithesis.exclude_from_faults": "network,kill,pause,stop"}
    image = project.commands(singleton_driver_wait="sleep 8")
    project.write(
        {
            "db": shell(tick, cpus=0.5),
            "labelled": shell("", labels=label),
            "named": shell(""),
            "client": shell(READY, image),
        }
    )
    options = ["--fault-interval=0.2", "--fault-length=0.7", "--exclude-from-faults=named"]
    project.run(*ONCE, "--faults=kill,pause,throttle", *options)

    struck = {
        kind: {span["name"] for span in spans(project.folder, type=kind)}
        for kind in ("kill", "pause", "throttle")
    }
    assert struck["kill"] == {"db"}
    assert struck["pause"] | struck["throttle"] == {"db", "client"}
    output = project.printed("service-db.log")
    starts = re.findall("started .*", output)
    assert len(starts) > 1
    assert len(set(starts)) == 1
    assert set(re.findall(r"quota (\d+)", output)) == {"50000", "5000"}
    ticks = stamped(project, "db", "quota")
    stops = spans(project.folder, type="pause", name="db")
    assert stops
    for stop in stops:
        assert not [t for t, _ in ticks if stop["start"] + MARGIN < t < stop["end"] - 0.01]


def test_a_container_with_commands_is_killed_on_request(project):
    image = project.commands(serial_driver_wait="sleep 0.3", eventually_end="true")
    project.write({"app": shell(READY, image)})
    options = ["--faults=kill", "--fault-interval=0.5", "--fault-length=0.1", "--duration=3"]
    project.run("--timelines=1", "--kill-command-containers", *options)
    assert spans(project.folder, type="kill")
    assert spans(project.folder, type="command")[-1]["code"] == 0


def test_a_service_without_commands_can_stop_faults(project):
    asks = 'until [ -e /shared/go ]; do sleep 0.05; done; "$$ANTITHESIS_STOP_FAULTS" 99'
    waits = "sleep 1; touch /shared/go; until [ -e /shared/quiet ]; do sleep 0.05; done; sleep 1"
    shared = {"volumes": ["shared:/shared"]}
    project.write(
        {
            "db": shell(f"{asks} && touch /shared/quiet", user="nobody:nogroup", **shared),
            "client": shell(
                f"chmod 777 /shared; {READY}", project.commands(singleton_driver_a=waits), **shared
            ),
        },
        volumes={"shared": None},
    )
    project.run(*ONCE, "--faults=network", "--fault-interval=0.1", "--fault-length=50")
    [quiet] = spans(project.folder, type="quiet")
    cuts = spans(project.folder, type="network")
    assert cuts
    assert all(cut["end"] < quiet["start"] + 2 for cut in cuts)


@pytest.mark.parametrize(("reads", "verdict"), [("serializable", "fail"), ("linearizable", "pass")])
def test_the_etcd_example_finds_a_stale_read_only_where_it_is_planted(project, reads, verdict):
    project.engine.add_debian()
    for image in ("node", "client"):
        project.engine.build(f"assertcat-etcd-{image}", ROOT / "examples/etcd" / image)
    project.file = ROOT / "examples/etcd/compose.yaml"
    # Two timelines are sure to find it only if all their faults are long cuts between members.
    cuts = [
        "--faults=network",
        "--exclude-from-faults=client",
        "--fault-length=2.5",
        "--duration=8",
    ]
    options = ["--timelines=2", *([*cuts, "--fault-interval=2"] if verdict == "fail" else [])]
    report = project.report(*options, env={"READS": reads}, code=int(verdict == "fail"))
    assert verdicts(report)["a read sees every acknowledged write"] == verdict
    assert verdicts(report)["every member takes writes after the faults"] == "pass"
