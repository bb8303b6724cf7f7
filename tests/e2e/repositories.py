"""Git repositories for the tests of reviews, free of this machine's settings."""

import os
import subprocess

from harness import assertcat, assertcat_json, write_tree

SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
SETTINGS |= {f"GIT_{who}_NAME": "test" for who in ("AUTHOR", "COMMITTER")}
SETTINGS |= {f"GIT_{who}_EMAIL": "test@example.com" for who in ("AUTHOR", "COMMITTER")}

IMPORT = "from antithesis.assertions import always, reachable, sometimes\n"
DOCKERFILE = """FROM python:3.12-slim
RUN pip install antithesis
COPY app /opt/antithesis/catalog/app
COPY test /opt/antithesis/test/v1
"""


def module(*messages):
    return IMPORT + "".join(f"reachable({message!r}, {{}})\n" for message in messages)


def command(*messages):
    return "#!/usr/bin/env python3\n" + module(*messages)


def dynamic(name, detail="{}"):
    return f"def {name}(order):\n    always(order.{name}_is_right(), order.{name}, {detail})\n"


# It has three findings: a dynamic message, an uncataloged file and an unknown prefix.
SHOP = {
    "Dockerfile": DOCKERFILE,
    "README.md": "A shop\n",
    "app/orders.py": module("an order was paid") + dynamic("total"),
    "test/shop/parallel_driver_buy.py": command("bought", "sold"),
    "test/shop/check.sh": "#!/bin/sh\necho one\necho two\necho three\n",
}


class Repository:
    def __init__(self, folder):
        self.folder = folder

    @classmethod
    def create(cls, folder, files, options=""):
        repository = cls(write_tree(folder, files))
        repository.shell(f"git init -q -b main {options}")
        repository.commit()
        return repository

    def shell(self, script, code=0):
        environment = os.environ | SETTINGS
        done = subprocess.run(
            ["bash", "-ec", script],
            cwd=self.folder,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def write(self, files):
        write_tree(self.folder, files)

    def commit(self, files=None):
        self.write(files or {})
        self.shell("git add -A; git commit -q --allow-empty -m change")

    def clone(self, options=""):
        self.shell(f"git clone -q {options} file://{self.folder} ../clone")
        return Repository(self.folder.parent / "clone")

    def audit(self, *arguments, code=None):
        return assertcat("audit", *arguments, cwd=self.folder, env=SETTINGS, code=code)

    def findings(self, *arguments):
        result = assertcat_json("audit", *arguments, cwd=self.folder, env=SETTINGS, code=None)
        return result["findings"]

    def new(self, *arguments, since="HEAD"):
        """The rule and file of each new finding."""
        return [(f["rule"], f["file"]) for f in self.findings(*arguments, "--since", since)]
