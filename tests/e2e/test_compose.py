"""`run --compose` on a real Docker engine: what containers get, and what stays untouched."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from compose_projects import ONCE, READY, TEMPLATES, Project, shell
from docker_engine import COMPOSES
from harness import PROGRAM, assertcat, write_tree
from report_helpers import spans, verdicts

QUIET = ["--faults=none", *ONCE]
EACH_COMPOSE = [name for name, path in COMPOSES.items() if path.exists()]


@pytest.fixture
def project(engine, tmp_path):
    return Project(engine, tmp_path)


@pytest.mark.parametrize("compose", EACH_COMPOSE)
def test_timelines_start_fresh_beside_the_users_own_containers(project, engine, compose):
    write_tree(project.folder, {"files/note": "theirs\n", "files/page/index.html": "hello\n"})
    checks = """
        [ "$(cat /files/note)" = theirs ]; echo ours > /files/note
        [ "$(cat /view/note)" = ours ]
        for folder in /named /outer /absent; do [ -z "$(ls $folder)" ]; touch $folder/used; done
        [ "$PRICE $SIZE" = '$5 1e3' ]
        for name in 10.20.20.5 web the-web-server www linked; do
          [ "$(wget -qO- http://$name/)" = hello ]
        done"""
    services = {
        "web": {
            "image": "busybox",
            "container_name": "the-web-server",
            "command": "httpd -f -p 10.20.20.5:80 -h /page",
            "healthcheck": {"test": "wget -qO- http://10.20.20.5/", "interval": "0.2s"},
            "networks": {"net": {"ipv4_address": "10.20.20.5", "aliases": ["www"]}},
            "ports": ["127.0.0.1:8080:80"],
            "restart": "always",
            "volumes": ["./files/page:/page:ro"],
        },
        "client": shell(
            READY,
            project.commands(singleton_driver_check=checks),
            depends_on={"web": {"condition": "service_healthy"}},
            environment={"PRICE": "$$5", "SIZE": "1e3"},
            links=["web:linked"],
            networks=["net"],
            volumes=["./files:/files", "./files:/view:ro", "named:/named", "outer:/outer"],
        ),
        "debugger": {"image": "no-such-image", "profiles": ["debug"]},
    }
    more = {
        "networks": {"net": {"ipam": {"config": [{"subnet": "10.20.20.0/24"}]}}},
        "volumes": {"named": {"name": "named"}, "outer": {"external": True}},
    }
    project.write(services, **more)
    theirs = ["docker-compose", "-p", "theirs", "-f", project.file]
    engine.docker("volume", "create", "outer")
    engine.run(*theirs, "up", "-d")
    try:
        engine.run(*theirs, "exec", "-T", "client", "touch", "/named/theirs", "/outer/theirs")
        started = engine.docker("inspect", "-f", "{{.State.StartedAt}}", "the-web-server")
        services["client"]["volumes"].append("./absent:/absent")
        project.write(services, **more)

        project.run("--faults=none", "--timelines=2", "-j2", compose=compose)
        assert [len(spans(project.folder, number, type="command")) for number in (1, 2)] == [1, 1]
        assert engine.docker("inspect", "-f", "{{.State.StartedAt}}", "the-web-server") == started
        listing = engine.run(
            *theirs, "exec", "-T", "client", "find", "/named", "/outer", "-type", "f"
        )
        assert listing.split() == ["/named/theirs", "/outer/theirs"]
        assert (project.folder / "files/note").read_text() == "theirs\n"
        assert not (project.folder / "absent").exists()
    finally:
        engine.run(*theirs, "down", "-v", "-t", "0")
        engine.docker("volume", "rm", "outer")


def test_commands_run_as_the_user_of_an_image_that_has_no_shell(project):
    busybox = Path("/bin/busybox").read_bytes()
    script = """#!/tools/ash
        [ "$(/tools/busybox id -u) $PWD $FROM" = "4321 /tools image" ] || exit 3
        "$ANTITHESIS_STOP_FAULTS" 0.5 || exit 4
        "$ANTITHESIS_STOP_FAULTS" soon; [ $? = 2 ] || exit 5
        echo reopened > /dev/stdout"""
    context = write_tree(
        project.folder / "image",
        {
            "root/tools/busybox": busybox,
            "root/tools/ash": Path("busybox"),
            f"root{TEMPLATES}/t/singleton_driver_a": script,
            "Dockerfile": "FROM scratch\nCOPY root /\nUSER 4321\nWORKDIR /tools\nENV FROM=image\n"
            'ENTRYPOINT ["/tools/ash", "-c"]\n'
            f"CMD {json.dumps([READY.replace('$$', '$') + '; /tools/busybox sleep 999'])}",
        },
    )
    (context / "root/tools/busybox").chmod(0o755)
    project.engine.build("no-shell", context)
    project.write({"app": {"image": "no-shell", "read_only": True, "cap_drop": ["ALL"]}})
    project.run(*QUIET)
    assert "reopened" in project.printed("0001-*")
    assert len(spans(project.folder, type="quiet")) == 1


def test_templates_merge_and_a_killed_command_takes_its_descendants(project):
    first = project.commands(
        singleton_driver_stay="(setsid sleep 777 &); touch /shared/started; sleep 888",
        eventually_look='[ -e /shared/started ]; [ "$(hostname)" = one ]; ps > /tmp/ps\n'
        "if grep -E '777|888' /tmp/ps; then exit 1; fi",
    )
    second = project.commands(first_fail='[ "$(hostname)" = two ]; echo the cause; kill -SEGV $$')
    shared = {"volumes": ["shared:/shared"]}
    project.write(
        {
            "one": shell(READY, first, hostname="one", **shared),
            "two": shell("", second, hostname="two", **shared),
        },
        volumes={"shared": None},
    )
    report = project.report("--faults=none", "--timelines=1", "--duration=2", code=1)
    failed = [message for message, verdict in verdicts(report).items() if verdict == "fail"]
    assert failed == ["Commands finish with zero exit code: t/first_fail"]
    commands = spans(project.folder, type="command")
    assert [(span["container"], span["outcome"], span.get("code")) for span in commands] == [
        ("two", "signaled", signal.SIGSEGV),
        ("one", "stopped", None),
        ("one", "exited", 0),
    ]
    assert "the cause" in commands[0]["tail"]
    assert (project.out / "timeline-1/data/@volumes/shared/started").exists()


@pytest.mark.parametrize("compose", EACH_COMPOSE)
def test_shared_networks_replicas_jobs_and_restart_policies(project, compose):
    serve = "mkdir /www; echo $$NAME > /www/index.html; httpd -p $$PORT -h /www"
    checks = """
        get() { for try in $(seq 50); do wget -qO- $1 && return; sleep 0.1; done; }
        [ "$(get localhost:81) $(get main:82) $(get main:83) $(get pool:84)" = "h main side pool" ]
        [ "$(get pool-2:84)" = pool ]; [ -e /state/migrated ]; grep -q "[h]ttpd" /state/seen"""
    state = {"volumes": ["state:/state"]}
    project.write(
        {
            "h": shell(serve, environment=["NAME=h", "PORT=81"], network_mode="host"),
            "main": shell(serve, environment=["NAME=main", "PORT=82"], hostname="m"),
            "side": shell(serve, environment=["NAME=side", "PORT=83"], network_mode="service:main"),
            "watcher": shell(
                "while sleep 0.1; do ps >> /state/seen; done",
                pid="service:main",
                volumes_from=["job"],
            ),
            "pool": shell(serve, environment=["NAME=pool", "PORT=84"], deploy={"replicas": 2}),
            "job": {
                "image": "busybox",
                "command": "sh -c 'mkdir /state/tried && exit 1; touch /state/migrated'",
                "restart": "on-failure",
                **state,
            },
            "client": shell(
                READY,
                project.commands(singleton_driver_check=checks),
                depends_on={"job": {"condition": "service_completed_successfully"}},
                network_mode="host",
                **state,
            ),
        },
        volumes={"state": None},
    )
    project.run(*QUIET, compose=compose)
    assert [span["code"] for span in spans(project.folder, name="job")] == [1, 0]


@pytest.mark.skipif("current-compose" not in EACH_COMPOSE, reason="Compose 1 has no such forms")
def test_inline_secrets_and_configs_and_fixed_ipv6_addresses(project):
    checks = """[ "$(cat /run/secrets/key) $(cat /motto)" = "from-shell inline" ]
        mkdir /www; echo six > /www/index.html; httpd -h /www
        [ "$(wget -qO- http://[fd00:1::5]/)" = six ]"""
    app = shell(
        READY,
        project.commands(singleton_driver_check=checks),
        secrets=["key"],
        configs=[{"source": "motto", "target": "/motto"}],
        networks={"net": {"ipv6_address": "fd00:1::5"}},
    )
    project.write(
        {"app": app},
        secrets={"key": {"environment": "KEY"}},
        configs={"motto": {"content": "inline"}},
        networks={"net": {"enable_ipv6": True, "ipam": {"config": [{"subnet": "fd00:1::/64"}]}}},
    )
    project.run(*QUIET, env={"KEY": "from-shell"})
    assert "fd00:1::5" in project.printed("0001-*")


def test_networks_have_no_way_out(project, engine):
    """The only target is a server of this test, in the engine's own network namespace."""
    serve = "import http.server as h; h.test(h.SimpleHTTPRequestHandler, port=8099, bind='0.0.0.0')"
    server = subprocess.Popen(
        engine.in_namespace(sys.executable, "-u", "-c", serve),
        cwd=project.folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    try:
        server.stdout.readline()
        template = "{{(index .IPAM.Config 0).Subnet}}"
        host = engine.docker("network", "inspect", "bridge", "-f", template).replace("0/16", "1")
        reaches = "timeout 2 wget -qO- http://$address:8099/"
        assert engine.docker("run", "--rm", f"-eaddress={host}", "busybox", "sh", "-c", reaches)

        # On its own network, the engine's host would have the first address.
        checks = f"""
            for address in {host} 127.0.0.1 $(hostname -i | sed 's/[0-9]*$/1/'); do
              if {reaches}; then exit 1; fi
            done"""
        image = project.commands(singleton_driver_try=checks)
        project.write({"client": shell(READY, image, network_mode="host")})
        project.run(*QUIET)
        assert project.printed("0001-*").count("wget -qO-") == 3
    finally:
        server.kill()
        server.communicate()


def start_run(project, engine, out):
    """Gives the process once its command runs."""
    image = project.commands(singleton_driver_stay="echo running; sleep 999")
    project.write({"app": shell(READY, image, volumes=["state:/a", "/b"])}, volumes={"state": None})
    project.out = project.folder / out
    process = subprocess.Popen(
        [PROGRAM, *project.arguments(*QUIET)],
        env=os.environ | engine.environment(),
        stdout=subprocess.DEVNULL,
    )
    while "running" not in project.printed("0001-*"):
        assert process.poll() is None
        time.sleep(0.05)
    return process


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def family_of(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [pid, *(member for child in children for member in family_of(int(child)))]


def test_nothing_is_left_after_a_signal_and_a_live_run_is_left_alone(project, engine):
    nothing = engine.contents()
    killed = start_run(project, engine, "killed")
    family = family_of(killed.pid)
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for pid in family:
            os.kill(pid, number)
    killed.wait()
    wait_for(lambda: len(engine.docker("ps", "-aq").split()) == 1)
    left = engine.contents() - nothing
    assert len(left) == 4

    live = start_run(project, engine, "live")
    assert not left & (its_own := engine.contents())
    orphaned = start_run(project, engine, "orphaned")
    orphaned.kill()
    orphaned.wait()
    wait_for(lambda: engine.contents() == its_own)

    live.send_signal(signal.SIGINT)
    assert live.wait() == 130
    assert engine.contents() == nothing


@pytest.mark.parametrize(
    ("database", "causes"),
    [
        ({"image": "absent:1"}, ["the image absent:1 of the service db", "compose pull"]),
        ({"image": "busybox", "command": "/nowhere"}, ["db exited with code 127", "/nowhere"]),
        ({"image": "busybox", "user": "stranger"}, ["db exited with code 125", "stranger"]),
        (
            shell("echo no disk; echo giving up", healthcheck={"test": "false", "interval": "1s"}),
            ["db did not become healthy", "no disk | giving up"],
        ),
        ({"image": "busybox", "colour": "red"}, ["Compose cannot read", "colour"]),
    ],
)
def test_a_service_that_cannot_get_ready_is_named_with_the_cause(project, database, causes):
    image = project.commands(singleton_driver_stay="echo running; sleep 999")
    needs = {"db": {"condition": "service_healthy"}}
    project.write({"db": database, "app": shell(READY, image, depends_on=needs)})
    limit = 5 if "healthcheck" in database else 60
    error = project.run(*QUIET, f"--setup-timeout={limit}", code=2).stderr
    assert [cause for cause in causes if cause not in error] == [], error


def test_a_commands_hit_follows_what_it_printed_before(project):
    record = {"hit": True, "must_hit": True, "condition": True, "id": "paid%s", "message": "paid%s"}
    record |= {"assert_type": "sometimes", "display_type": "Sometimes"}
    script = f"""for n in $(seq 2000); do
          echo paying$n.
          printf '{json.dumps({"antithesis_assert": record})}\\n' $n. $n. >&3
        done 3>> $ANTITHESIS_OUTPUT_DIR/sdk.jsonl"""
    project.write({"app": shell(READY, project.commands(singleton_driver_pay=script))})
    project.run(*QUIET)
    history = (project.folder / "out/timeline-1/history.log").read_text()
    late = [n for n in range(1, 2001) if history.index(f"paying{n}.") > history.index(f"paid{n}.")]
    assert late == []


@pytest.mark.skipif(len(EACH_COMPOSE) < 2, reason="Compose 1 has no providers")
def test_a_service_of_a_provider_is_refused(project):
    project.write({"db": {"provider": {"type": "cloud"}}})
    assert "the service db has a `provider`" in project.run(code=2, compose=EACH_COMPOSE[-1]).stderr


def test_a_project_without_commands_is_refused(project):
    project.write({"app": shell(READY)})
    assert f"has a test command in {TEMPLATES}" in project.run(code=2).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "cannot reach the Docker engine at unix://"),
        (["t"], "--compose takes the templates and services from"),
        (["--service=a=b"], "--compose takes the templates and services from"),
    ],
)
def test_without_an_engine_or_with_the_hosts_options_nothing_runs(tmp_path, arguments, cause):
    env = {"DOCKER_HOST": f"unix://{tmp_path}/none.sock"}
    done = assertcat("run", "--compose=compose.yaml", *arguments, env=env, cwd=tmp_path, code=2)
    assert cause in done.stderr
    assert list(tmp_path.iterdir()) == []
