"""Builds real images with buildah, in storage of its own and with no registry."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import PROGRAM, ROOT, SANITIZED, python_sdk, write_tree

needs_static_program = pytest.mark.skipif(SANITIZED, reason="sanitizer builds are not static")

STEP = """\
COPY --from=assertcat /assertcat /assertcat
RUN ["/assertcat", "build", "-o", "/antithesis-manifest"]
ENTRYPOINT ["/assertcat", "register", "/antithesis-manifest", "--"]
"""

# The C++ SDK is in no registry. This is enough for the example to compile.
SDK_HEADER = """\
#define ALWAYS(condition, message) (void)(condition)
#define SOMETIMES(condition, message) (void)(condition)
#define ALWAYS_LESS_THAN_OR_EQUAL_TO(left, right, message) (void)((left) <= (right))
"""

# Stands in for Debian's and Python's images: the host's /usr is mounted over its own, and nothing
# is downloaded.
BASE = """\
FROM scratch
COPY . /
ENV PATH=/stubs:/usr/bin HOME=/home PYTHONUSERBASE=/home/python
"""


def program_context(folder):
    """Only the last stage: the program under test stands in for the one that the first compiles."""
    shutil.copytree(PROGRAM.parent / "licenses", folder / "src/build/licenses")
    shutil.copy(PROGRAM, folder / "src/build")
    stage = (ROOT / "packaging/Dockerfile").read_text().rpartition("\nFROM ")[2]
    return write_tree(folder, {"Dockerfile": "FROM " + stage.replace("--from=build ", "")})


class Buildah:
    def __init__(self, folder):
        self.folder = folder
        self.command = ["buildah", "--storage-driver", "vfs"]
        self.command += ["--root", folder / "root", "--runroot", folder / "run"]
        self.mounts = []
        context = program_context(folder / "compiled")
        self.build("assertcat", context, (context / "Dockerfile").read_text())

    def __call__(self, *arguments, code=0):
        environment = os.environ | {"BUILDAH_ISOLATION": "chroot"}
        done = subprocess.run(
            [*self.command, *arguments],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout.strip() if code == 0 else done.stderr

    def build(self, name, context, dockerfile, *options, code=0):
        file = write_tree(self.folder, {"Dockerfile": dockerfile}) / "Dockerfile"
        arguments = ["--pull-never", *self.mounts, *options, "-f", file, "-t", name, context]
        return self("build", *arguments, code=code)

    def add_base_images(self):
        files = {name: Path("usr", name) for name in ("bin", "lib", "lib64")} | {
            "usr/bin/sh": "#!stand-in\n",
            "etc/passwd": "root:x:0:0::/home:/bin/sh\nnobody:x:65534:65534::/:/bin/sh\n",
            "stubs/apt-get": "#!/bin/sh\n",
            "stubs/pip": "#!/bin/sh\n",
            "stubs/curl": '#!/bin/sh\nmkdir -p "$(dirname "$4")" && cp /stubs/header "$4"\n',
            "stubs/header": SDK_HEADER,
            "tmp/.keep": "",
        }
        context = write_tree(self.folder / "base", files)
        shutil.copytree(python_sdk("0.4.0"), context / "home/python/lib/python3.11/site-packages")
        self.build("debian:12", context, BASE)
        self("tag", "debian:12", "python:3.11-slim-bookworm")
        self.mounts = ["-v", "/usr:/usr:ro"]

    def save(self, name, transport, *options):
        path = self.folder / "-".join([name, transport, *options])
        self("push", "-q", *options, name, f"{transport}:{path}")
        return path

    def container(self, name):
        """Gives its name, and its root as mounted on the host."""
        container = self("from", "--pull-never", name)
        return container, Path(self("mount", container))

    def run(self, container, *command, env):
        variables = [f"--env={name}={value}" for name, value in env.items()]
        return self("run", *self.mounts, *variables, container, "--", "/usr/bin/env", *command)

    def configuration(self, name):
        return json.loads(self("inspect", "--type", "image", name))["OCIv1"]


@contextmanager
def temporary_buildah():
    """Its storage holds whole copies of every layer, so it is not left behind."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Buildah(Path(folder))


def manifest_in(folder):
    [file] = folder.glob("*/assertion_catalog.json")
    return file.read_bytes()


def messages_in(folder):
    return {json.loads(line)["message"] for line in manifest_in(folder).splitlines()}
