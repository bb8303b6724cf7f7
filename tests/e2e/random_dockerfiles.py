"""Seeded Dockerfiles that build with only a shell and the file tools, and their context."""

import posixpath
import random
from pathlib import Path

CATALOG = "/opt/antithesis/catalog"
TEMPLATES = "/opt/antithesis/test/v1"


def asserting(message):
    return f'from antithesis.assertions import reachable\nreachable("{message}", {{}})\n'


# What starts with #! is written executable.
CONTEXT = {
    "app/main.py": asserting("main"),
    "app/lib/stock.py": asserting("stock"),
    "app/lib/notes.txt": "notes\n",
    "app/.hidden": "",
    "app/current": Path("lib"),
    "app/draft.tmp": "",
    "app/lib/keep.tmp": "",
    "load/parallel_driver_buy.py": "#!/bin/sh\n" + asserting("bought"),
    "load/finally_count.sh": "true\n",
    "load/anytime_check.sh": "#!/bin/sh\r\ntrue\r\n",
    "load/stray.sh": "#!/bin/sh\n",
    "load/draft.tmp": "",
    "install.sh": '#!/bin/sh\nset -e\nmkdir -p "$1"\nfor f in a b; do echo "$f" > "$1/$f"; done\n',
}
IGNORE_LINES = [
    "**/*.tmp",
    "*/*.tmp",
    "!app/lib/keep.tmp",
    "app/.*",
    "/load/stray.sh",
    "**/notes.*",
]
MODES = ["755", "644", "0700", "+x", "a-x", "u+x,go-r", "a+rX", "go=", "u=rw,g=r"]


class Stage:
    """Keeps only as much of the tree as it takes to write commands that succeed."""

    def __init__(self, writer, name, base=None):
        self.writer, self.name, self.choose = writer, name, writer.random.choice
        self.files = list(base.files) if base else []
        self.folders = list(base.folders) if base else []
        self.lines = [
            f"{self.choose(['FROM', 'from'])} {base.name if base else 'debian:12'} AS {name}"
        ]
        if not base:
            self.lines.append("WORKDIR /srv")
            self.copy_app()

    def new_path(self):
        above = self.choose([*self.folders, "/srv", "/opt/antithesis", "/deep/er"])
        return f"{above}/{self.writer.new_name()}"

    def new_child(self):
        return f"{self.choose(self.folders)}/{self.writer.new_name()}"

    def flags(self):
        return self.choose(["", "", "", "--chmod=755 ", "--chmod=0640 ", "--chown=7:7 "])

    def forget(self, path):
        for paths in (self.files, self.folders):
            paths[:] = [each for each in paths if not f"{each}/".startswith(f"{path}/")]

    def copy_app(self):
        path = self.new_path()
        source = self.choose(["app", "app/", "./app/.", "/app"])
        self.lines.append(f"COPY {self.flags()}{source} {path}{self.choose(['', '/'])}")
        self.folders += [path, f"{path}/lib"]
        self.files += [f"{path}/main.py", f"{path}/lib/stock.py"]

    def copy_template(self):
        path = f"{TEMPLATES}/{self.choose(['shop', 'bank'])}"
        source = self.choose(["load", "load/*.py", "load/*", "load/f*.sh load/p?r[a-z]*"])
        self.lines.append(f"{self.choose(['COPY', 'ADD'])} {self.flags()}{source} {path}/")
        self.folders.append(path)
        self.files.append(f"{path}/parallel_driver_buy.py")

    def copy_file(self):
        path = self.choose([self.new_path(), self.choose(self.folders)])
        self.lines.append(f'COPY {self.flags()}["app/main.py", "{path}"]')

    def copy_from_stage(self):
        if self.writer.stages:
            stage = self.choose(self.writer.stages)
            source, path = self.choose(stage.folders + stage.files), self.new_path()
            self.lines.append(f"COPY --from={stage.name} {source} {path}")
            (self.folders if source in stage.folders else self.files).append(path)

    def use_variables(self):
        path, name = self.new_path(), self.writer.new_name().upper()
        self.lines += self.choose(
            [
                [f"ENV {name}={path}", f"WORKDIR ${{{name}}}"],
                [f"ENV {name} {path}", f"WORKDIR ${name}"],
                [f'ARG {name}="{path}"', f"WORKDIR ${{{name}:-/unused}}"],
                [f"ARG {name}", f"WORKDIR ${{{name}:-{path}}}"],
                [f"ENV {name}=\"a b\" B='$c'", f"WORKDIR ${{{name}:+{path}}}"],
                [
                    "ARG TOP",
                    f"WORKDIR {posixpath.dirname(path)}",
                    f"WORKDIR ./{posixpath.basename(path)}",
                ],
            ]
        )
        self.lines += ["COPY app/lib/*.py .", "RUN ln -s stock.py link && touch made"]
        self.lines.append(f"WORKDIR {self.choose(['/', '/srv'])}")
        self.folders.append(path)
        self.files.append(f"{path}/stock.py")

    def configure(self):
        self.lines.append(
            self.choose(
                [
                    'ENTRYPOINT ["sleep", "9"]',
                    "ENTRYPOINT exec sleep 9",
                    'CMD ["a b", "c"]',
                    "CMD echo $HOME",
                    "ENV ANTITHESIS_OUTPUT_DIR=/tmp",
                ]
            )
        )

    def command(self):
        file, folder = self.choose(self.files), self.choose(self.folders)
        new, path, either = self.new_child(), self.new_path(), self.choose([file, folder])
        entry = f"{CATALOG}/{self.writer.new_name()}"
        made_files, made_folders = [], []
        options = [
            (f"mkdir -p {path}", made_folders, path),
            (f"mkdir -m 700 {new}", made_folders, new),
            (f"cp {self.choose(['', '-p ', '-f '])}{file} {new}", made_files, new),
            (f"install -D -m 750 {file} {path}", made_files, path),
            (f"echo '#!/bin/sh' > {new} && printf '%s\\n' a b >> {new}", made_files, new),
            (f"cp {self.choose(['-r', '-a'])} {folder} /srv/{self.writer.new_name()}",),
            (f"mkdir /srv/{entry[-4:]} && cp -R {folder}/. /srv/{entry[-4:]}",),
            (f"chmod {self.choose(['', '-R '])}{self.choose(MODES)} {either}",),
            (f"chown -R 9 {either}",),
            (f"(cd {folder} && rm -f *.txt .h* && touch ../{entry[-4:]})",),
            (f"mkdir -p {CATALOG} && ln -s {self.choose([either, 'nowhere', new])} {entry}",),
            (f"mkdir -p {entry} && ln -s {posixpath.dirname(file)}/* {entry}",),
            (f"ln -s {folder} {new} && ln -sfn {file} {new}",),
            (f'for f in {folder}/*; do echo "$(basename "$f")" >> /srv/{entry[-4:]}; done',),
            (f"if [ -d {either} ]; then touch {new}; else mkdir {new}; fi",),
            (f'x={new}; [ -e "$x" ] || touch "${{x%/*}}/{entry[-4:]}"',),
            (f"/install.sh {path}",),
            (f"echo >&2 a b && >{new} echo c && echo >>{new} d e && mkdir 2>&1 -p {path}",),
            # These are not followed, or not decided.
            (f"find {folder} -type f -exec chmod +x {{}} +",),
            (f"sed -i 's/\\r$//' {file}",),
            (f"if grep -q stock {file}; then chmod 600 {file}; cp {file} {new}; fi",),
            (f"grep -q main {file} && mkdir -p {CATALOG} && ln -s {folder} {entry} || true",),
            (f"cat {file} > {new}",),
        ]
        if self.writer.random.random() < 0.02:
            return f"echo {file} | xargs chmod 711"
        if len(self.files) > 4 and self.writer.random.random() < 0.15:
            self.forget(file)
            return self.choose([f"rm {file}", f"rm -rf {file}", f"mv {file} {new}"])
        text, *made = self.choose(options)
        if made:
            (self.files if made[0] is made_files else self.folders).append(made[1])
        return text

    def run(self):
        commands = [self.command() for _ in range(self.writer.random.randint(3, 7))]
        joint = self.choose([" && ", " \\\n  # a comment\n\n  && ", "; "])
        if any("install.sh" in command for command in commands):
            self.lines.append("COPY install.sh /")
        self.lines.append("RUN set -e; " + joint.join(f"{{ {command}; }}" for command in commands))


class Writer:
    def __init__(self, seed):
        self.random, self.stages, self.names = random.Random(seed), [], 0

    def new_name(self):
        self.names += 1
        return f"n{self.names:03}"

    def write(self):
        for number in range(self.random.randint(1, 2)):
            stage = Stage(self, f"s{number}", self.random.choice([None, *self.stages]))
            steps = [stage.copy_app, stage.copy_file, stage.copy_from_stage, stage.use_variables]
            steps += [stage.configure, stage.run, stage.run]
            stage.copy_template()
            for step in self.random.choices(steps, k=4):
                step()
            stage.run()
            self.stages.append(stage)
        lines = ["ARG TOP=/opt", *(line for stage in self.stages for line in stage.lines)]
        # The last stage is the one to judge, and it uses the first.
        lines.append("COPY --from=0 /etc/passwd /srv/passwd" if len(self.stages) > 1 else "")
        ignored = [line for line in IGNORE_LINES if self.random.random() < 0.5]
        return CONTEXT | {"Dockerfile": "\n".join(lines), ".dockerignore": "\n".join(ignored)}


def random_checkout(seed):
    return Writer(seed).write()
