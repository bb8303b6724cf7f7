"""A Docker engine of the tests' own, in a network namespace of its own. Nothing is ever pulled."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import CACHE, python_sdk

# Debian's client matches its engine, and has BuildKit built in.
CLIENT = "/usr/bin/docker" if Path("/usr/bin/docker").exists() else "docker"
COMPOSES = {
    "compose-1": Path("/usr/bin/docker-compose"),
    "current-compose": Path(sys.prefix, "compose/bin/docker-compose"),
}
PYTHON_PACKAGES = [
    "python3-minimal",
    "python3.11-minimal",
    "libpython3.11-minimal",
    "libpython3.11-stdlib",
]
SITE_PACKAGES = "usr/local/lib/python3.11/dist-packages"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True).stdout


def libraries_of(programs: list[Path]) -> set[Path]:
    return set(map(Path, re.findall(r"(/\S+) \(0x", output_of("ldd", *programs))))


def files_of(packages: list[str]) -> set[Path]:
    """The installed files of Debian's packages, with the libraries that they load."""
    listed = subprocess.check_output(["dpkg", "-L", *packages], text=True).splitlines()
    files = {Path(line) for line in listed if re.match("/(?!usr/share/(doc|man))", line)}
    files = {file for file in files if file.is_file()}
    programs = [file for file in files if ".so" in file.name or os.access(file, os.X_OK)]
    files |= libraries_of(programs)
    # Or Python would compile its library in each container.
    for source in [file for file in files if file.suffix == ".py"]:
        files |= set(source.parent.glob(f"__pycache__/{source.stem}.cpython-311.pyc"))
    files |= {file.resolve() for file in files}
    return {file.parent.resolve() / file.name for file in files}


def root_archive(packages: list[str], with_sdk: bool = False) -> Path:
    """A root file system of BusyBox and these packages, where apt-get and pip do nothing."""
    packages = ["busybox-static", *packages]
    recipe = f"{output_of('dpkg-query', '-W', *packages)}{with_sdk}{Path(__file__).read_text()}"
    archive = CACHE / f"root-{hashlib.sha256(recipe.encode()).hexdigest()[:16]}.tar"
    if archive.exists():
        return archive
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        root = Path(folder, "root")
        for name in ("usr/bin", "usr/lib", "usr/lib64", "usr/local/bin", "etc", "tmp", "root"):
            (root / name).mkdir(parents=True)
        (root / "tmp").chmod(0o1777)
        for name in ("bin", "lib", "lib64"):
            (root / name).symlink_to(f"usr/{name}")
        for name in set(output_of("busybox", "--list").split()) - {"busybox", "env"}:
            (root / "usr/bin" / name).symlink_to("busybox")
        for name in ("apt-get", "pip"):
            (root / "usr/local/bin" / name).write_text("#!/bin/sh\n")
            (root / "usr/local/bin" / name).chmod(0o755)
        (root / "etc/passwd").write_text("root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/:\n")
        (root / "etc/group").write_text("root:x:0:\nnogroup:x:65534:\n")
        if with_sdk:
            shutil.copytree(python_sdk("0.4.0"), root / SITE_PACKAGES)
        if packages[1:]:
            shutil.copy("/usr/bin/env", root / "usr/bin")  # BusyBox's has no -S
        else:
            (root / "usr/bin/env").symlink_to("busybox")
        with tarfile.open(Path(folder, "root.tar"), "w") as tar:
            tar.add(root, ".")
            for file in sorted(files_of(packages)):
                tar.add(file)
        Path(folder, "root.tar").rename(archive)
    return archive


class Engine:
    def __init__(self, folder: Path, pid: int):
        self.folder = folder
        self.pid = pid
        self.host = f"unix://{folder}/docker.sock"

    def environment(self, compose: str | None = None) -> dict[str, str]:
        """Leads to this engine, and to the named Compose or else the latest there is."""
        name = compose or [name for name, path in COMPOSES.items() if path.exists()][-1]
        tools = self.folder / name
        if not tools.exists():
            tools.mkdir()
            (tools / "docker-compose").symlink_to(COMPOSES[name])
            (tools / "docker").symlink_to(shutil.which(CLIENT) or CLIENT)
        return {"DOCKER_HOST": self.host, "DOCKER_CONFIG": str(tools), "PATH": str(tools)}

    def run(self, *command: str | Path, compose: str | None = None, **variables: str) -> str:
        environment = os.environ | self.environment(compose) | variables
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def docker(self, *arguments: str | Path) -> str:
        return self.run("docker", *arguments)

    def add_base(self, name: str, archive: Path) -> None:
        if not self.docker("images", "-q", name):
            self.docker("import", "-c", "ENV PATH=/usr/local/bin:/usr/bin", archive, name)

    def add_busybox(self) -> None:
        self.add_base("busybox", root_archive([]))

    def add_debian(self) -> None:
        """Stands in for debian:12, with what the examples would install in it."""
        self.add_base("debian:12", root_archive([*PYTHON_PACKAGES, "etcd-server"], with_sdk=True))

    def build(self, name: str, context: Path, *options: str | Path, buildkit: bool = False) -> None:
        command = ["build", "-q", "--network=none", "--force-rm", "-t", name, *options, context]
        self.run("docker", *command, DOCKER_BUILDKIT=str(int(buildkit)))

    def contents(self) -> set[str]:
        """Every container, network and volume."""
        lists = (["ps", "-a"], ["network", "ls"], ["volume", "ls"])
        return {name for command in lists for name in self.docker(*command, "-q").split()}

    def in_namespace(self, *command: str | Path) -> list[str | Path]:
        """The command, as a program of the machine that the engine takes for its host."""
        return ["nsenter", f"--net=/proc/{self.pid}/ns/net", *command]


@contextmanager
def temporary_engine() -> Iterator[Engine]:
    # A short path, for the sockets in it.
    with tempfile.TemporaryDirectory(prefix="docker-") as name:
        folder = Path(name)
        (folder / "daemon.json").write_text(f'{{"deprecated-key-path": "{folder}/key.json"}}')
        options = [f"--host=unix://{folder}/docker.sock", f"--config-file={folder}/daemon.json"]
        options += [f"--data-root={folder}/data", f"--exec-root={folder}/run"]
        options += [f"--pidfile={folder}/pid", "--shutdown-timeout=1"]
        script = 'ip link set lo up && exec dockerd "$@"'
        with (folder / "log").open("w") as log:
            daemon = subprocess.Popen(
                ["unshare", "--net", "--mount", "sh", "-c", script, "sh", *options],
                env=os.environ | {"PATH": "/usr/sbin:/usr/bin"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        engine = Engine(folder, daemon.pid)
        try:
            while not output_of(CLIENT, "-H", engine.host, "network", "ls", "-q"):
                assert daemon.poll() is None, (folder / "log").read_text()
                time.sleep(0.1)
            yield engine
        finally:
            for container in output_of(CLIENT, "-H", engine.host, "ps", "-aq").split():
                output_of(CLIENT, "-H", engine.host, "rm", "-f", container)
            daemon.terminate()
            daemon.wait()
