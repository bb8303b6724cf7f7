"""`run --compose` takes a compose file as teams write it: mounts, jobs, hooks and shared things."""

import json
import os
from pathlib import Path

import pytest
from compose_projects import ONCE, READY, TEMPLATES, Project, shell
from docker_engine import COMPOSES
from harness import write_tree
from report_helpers import by_message, record, spans, verdicts

QUIET = ["--faults=none", *ONCE]
needs_current_compose = pytest.mark.skipif(
    not COMPOSES["current-compose"].exists(), reason="Compose 1 has no such forms"
)


@pytest.fixture
def project(engine, tmp_path):
    return Project(engine, tmp_path)


def asserting(message):
    return f"from antithesis.assertions import reachable\nreachable({message!r}, {{}})\n"


def test_commands_and_assertions_are_read_through_mounts(project):
    image = project.image(
        {"app/old.py": asserting("hidden by the mount")},
        steps="RUN mkdir -p /opt/antithesis/catalog && ln -s /app /opt/antithesis/catalog/app",
    )
    write_tree(
        project.folder,
        {
            "app/new.py": asserting("mounted"),
            "app/run/assertcat-run.json": "{}",
            "app/run/copy.py": asserting("in an earlier run's folder"),
            "t/singleton_driver_a": "#!/bin/sh\necho ran; touch $0.ran",
            "t/singleton_driver_excluded": "#!/bin/sh\nexit 1",
            "other/singleton_driver_b": "#!/bin/sh\nexit 1",
        },
    )
    templates = [f"./t:{TEMPLATES}/t", f"./other:{TEMPLATES}/other:ro"]
    project.write(
        {"app": shell("", image, volumes=["./app:/app"]), "client": shell(READY, volumes=templates)}
    )
    chosen = ["--template=t", "--exclude=singleton_driver_excluded"]
    report = project.report(*QUIET, *chosen, code=1)
    assert [m for m, verdict in verdicts(report).items() if verdict == "fail"] == ["mounted"]
    run = json.loads((project.out / "assertcat-run.json").read_text())
    assert run["commands"] == ["t/singleton_driver_a"]
    assert project.printed("0001-*") == "ran\n"
    assert not (project.folder / "t/singleton_driver_a.ran").exists()


def test_no_record_is_lost_to_an_sdk_that_empties_its_log(project):
    log = "printf %s '{}' > $ANTITHESIS_SDK_LOCAL_OUTPUT".format
    script = f"{log(record('funds', condition=False))}\n{log(record('funds'))}"
    project.write({"app": shell(READY, project.commands(singleton_driver_a=script), user="nobody")})
    project.out = project.folder / "run at 12:00, for $5"
    funds = by_message(project.report(*QUIET, code=1))["funds"]
    assert (funds["false_hits"], funds["true_hits"]) == (1, 1)


def test_services_that_end_leave_their_commands_to_one_that_stays(project):
    image = project.commands(serial_driver_a="sleep 0.05")
    once = {"image": image, "command": "true"}
    waits = {"job": {"condition": "service_completed_successfully"}}
    app = shell(f"sleep 0.5; {READY}", image, depends_on=waits)
    project.write({"job": once, "init": once, "app": app})
    project.run("--faults=none", "--timelines=1", "--duration=2")
    assert {span["container"] for span in spans(project.folder, type="command", code=0)} == {"app"}


@needs_current_compose
def test_hooks_run_in_order_before_any_command_also_under_the_plugin(project, engine):
    def hook(word, **more):
        return {"command": ["sh", "-c", f"sleep 0.3; echo {word} >> /state/order"], **more}

    check = '[ "$(echo $(cat /state/order))" = "before again root nobody" ]'
    app = shell(
        READY,
        project.commands(singleton_driver_a=check),
        user="nobody",
        volumes=["state:/state"],
        pre_start=[hook("before", user="root"), hook("again", image="busybox")],
        post_start=[
            hook("$$(chmod 666 /state/order; id -un)", user="root"),
            hook("$$WHO", environment={"WHO": "nobody"}),
        ],
    )
    project.write({"app": app}, volumes={"state": None})
    tools = write_tree(
        project.folder / "tools",
        {
            "cli-plugins/docker-compose": COMPOSES["current-compose"],
            "docker": Path(engine.environment()["PATH"], "docker"),
        },
    )
    project.run(*QUIET, env={"DOCKER_CONFIG": str(tools), "PATH": str(tools)})

    project.write({"app": shell(READY, app["image"], post_start=[{"command": "sh -c 'exit 3'"}])})
    assert "post_start hook of app: it exited with code 3" in project.run(*QUIET, code=2).stderr


def test_a_kill_spares_a_container_whose_processes_another_shares(project):
    project.write(
        {
            "main": shell(""),
            "side": shell("", pid="service:main"),
            "client": shell(READY, project.commands(singleton_driver_a="sleep 1.5")),
        }
    )
    project.run(*ONCE, "--faults=kill", "--fault-interval=0.1", "--fault-length=0.1")
    assert {span["name"] for span in spans(project.folder, type="kill")} == {"side"}


@needs_current_compose
def test_an_annotation_spares_and_an_external_network_keeps_its_addresses(project):
    get = "for try in $(seq 99); do wget -qO- 172.20.1.5/etc/passwd && exit; sleep 0.1; done; false"
    web = shell(
        "httpd -h /",
        annotations={"com.antithesis.exclude.faults": "all"},
        networks={"net": {"ipv4_address": "172.20.1.5"}},
    )
    client = shell(
        READY, project.commands(singleton_driver_a=f"sleep 0.5; {get}"), networks=["net"]
    )
    project.write({"web": web, "client": client}, networks={"net": {"external": True}})
    project.run(*ONCE, "--faults=kill", "--fault-interval=0.05")
    assert spans(project.folder, type="kill") == []


@pytest.mark.parametrize("compose", [name for name, path in COMPOSES.items() if path.exists()])
def test_empty_lists_and_a_profile_from_the_env_file(project, compose):
    image = project.image(
        {"start": '#!/bin/sh\necho "got $*"; exec sleep 999'},
        steps='ENTRYPOINT ["/start"]\nCMD ["/start", "own"]',
    )
    write_tree(project.folder, {".env": "COMPOSE_PROFILES=more\n"})
    project.write(
        {
            "app": shell(READY, project.commands(singleton_driver_a="sleep 1")),
            "bare": {"image": image, "entrypoint": []},
            "plain": {"image": image, "command": [], "profiles": ["more"]},
        }
    )
    project.run(*QUIET, compose=compose)
    assert "got own" in project.printed("*bare*")
    assert "got /start own" in project.printed("*plain*")


@needs_current_compose
def test_an_inline_script_and_a_secret_from_the_env_file(project):
    write_tree(project.folder, {".env": "KEY=from-file\n"})
    image = project.commands(singleton_driver_a="/show")
    uses = [{"source": "show", "target": "/show", "mode": 0o755}]
    project.write(
        {"app": shell(READY, image, configs=uses, secrets=["key"])},
        configs={"show": {"content": "#!/bin/sh\ncat /run/secrets/key"}},
        secrets={"key": {"environment": "KEY"}},
    )
    project.run(*QUIET)
    assert "from-file" in project.printed("0001-*")


def test_a_container_that_only_inherited_the_label_is_not_removed(project, engine):
    image = project.image({"note": ""}, steps="LABEL assertcat.run=0 assertcat.timeline=0")
    theirs = engine.docker("create", "--network=none", image, "true")
    try:
        project.write({"app": shell(READY)})
        project.run(code=2)
    finally:
        engine.docker("rm", theirs)


@needs_current_compose
def test_a_volume_is_roots_and_a_failed_timeline_keeps_no_secret(project):
    image = project.commands(singleton_driver_a="stat -c '%U %a' /state; cat /run/secrets/*; false")
    app = shell(READY, image, volumes=["state:/state"], secrets=["key"])
    project.write({"app": app}, volumes={"state": None}, secrets={"key": {"environment": "KEY"}})
    umask = os.umask(0o077)
    try:
        project.run(*QUIET, env={"KEY": "from-shell"}, code=1)
    finally:
        os.umask(umask)
    assert "root 755" in project.printed("0001-*")
    assert "from-shell" in project.printed("0001-*")
    assert (project.out / "timeline-1/data/@volumes/state").exists()
    assert not (project.out / "timeline-1/data/@secrets").exists()
