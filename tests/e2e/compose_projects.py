"""Small compose projects of shell scripts, for the engine of docker_engine.py."""

import hashlib
import json

from harness import assertcat, write_tree

TEMPLATES = "/opt/antithesis/test/v1"
READY = (
    """echo '{"antithesis_setup":{"status":"complete"}}' >> "$$ANTITHESIS_OUTPUT_DIR/sdk.jsonl\""""
)
ONCE = ["--timelines=1", "--duration=100"]  # for a singleton driver


def shell(script, image="busybox", **more):
    """A service that runs the script, and then stays."""
    return {"image": image, "command": ["sh", "-c", f"{script}\nexec sleep 999"], **more}


class Project:
    def __init__(self, engine, folder):
        self.engine = engine
        self.folder = folder
        self.out = folder / "out"
        self.file = folder / "compose.yaml"

    def image(self, files, base="busybox", steps=""):
        """Builds an image with these files, and gives its name."""
        name = "test-" + hashlib.sha256(repr((files, base, steps)).encode()).hexdigest()[:12]
        context = self.folder.parent / name
        if not context.exists():
            write_tree(context / "root", files)
            (context / "Dockerfile").write_text(f"FROM {base}\nCOPY root /\n{steps}")
            self.engine.build(name, context)
        return name

    def commands(self, **scripts):
        """An image whose template `t` has these shell scripts."""
        return self.image(
            {
                f"{TEMPLATES}/t/{name}": f"#!/bin/sh\nset -ex\n{text}\n"
                for name, text in scripts.items()
            }
        )

    def write(self, services, **more):
        self.file.write_text(json.dumps({"services": services, **more}))

    def arguments(self, *options):
        return ["run", "--compose", self.file, "-o", self.out, "--seed=1", *options]

    def run(self, *options, compose=None, code=0, env=None):
        """Checks too that the engine holds just what it did before."""
        before = self.engine.contents()
        done = assertcat(
            *self.arguments(*options),
            env=self.engine.environment(compose) | (env or {}),
            cwd=self.folder,
            code=code,
            timeout=300,
        )
        assert self.engine.contents() == before
        return done

    def report(self, *options, **more):
        return json.loads(self.run("--format=json", *options, **more).stdout)

    def printed(self, pattern, number=1):
        paths = sorted((self.out / f"timeline-{number}").glob(pattern))
        return "".join(path.read_text() for path in paths)
