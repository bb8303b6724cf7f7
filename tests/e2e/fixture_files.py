"""Reads the trees in fixtures/, whose format fixtures/README.md describes."""

import os
import shlex
from dataclasses import dataclass, field

from harness import ROOT, write_tree

INTERPRETERS = dict.fromkeys(["/bin/sh", "/usr/bin/env", "/usr/bin/python3"], "#!")


@dataclass
class Member:
    path: str
    flags: list[str]
    lines: list[str] = field(default_factory=list)

    def write(self, path, tree):
        flags = set(self.flags)
        if "->" in flags:
            path.symlink_to(self.flags[1])
        elif "fifo" in flags:
            os.mkfifo(path)
        else:
            ending = "\r\n" if "crlf" in flags else "\r" if "cr" in flags else "\n"
            text = "".join(line + ending for line in self.lines).replace("@TREE@", str(tree))
            encoding = next(iter(flags - {"crlf", "cr", "exec"}), "utf-8")
            path.write_bytes(text.encode(encoding))
            path.chmod(0o755 if "exec" in flags else 0o644)


@dataclass
class Fixture:
    name: str
    description: str = ""
    settings: list[tuple[str, str]] = field(default_factory=list)
    members: list[Member] = field(default_factory=list)

    def __str__(self):
        return self.name

    def values(self, key):
        return [value for name, value in self.settings if name == key]

    def marks(self, pattern):
        """Each match of `pattern` in the files, as (path, line number, match)."""
        for member in self.members:
            for number, line in enumerate(member.lines, 1):
                for match in pattern.finditer(line):
                    yield member.path, number, match

    def lay_out(self, tree):
        """Writes the files, and gives the arguments that make the program read them."""
        rooted = any(member.path.startswith("/") for member in self.members)
        for member in self.members:
            inside = os.path.join("/opt/antithesis/catalog" if rooted else "", member.path)
            path = tree / inside.lstrip("/")
            path.parent.mkdir(parents=True, exist_ok=True)
            member.write(path, tree)
        if rooted and self.name.startswith("audit/"):
            write_tree(tree, INTERPRETERS)
        more = shlex.split(" ".join(self.values("options")).replace("@TREE@", str(tree)))
        return [*(["--root"] if rooted else []), tree, *more]


def load(*folders):
    fixtures = []
    for path in sorted(p for name in folders for p in (ROOT / "fixtures" / name).glob("*.txt")):
        for line in path.read_text(encoding="utf-8").removesuffix("\n").split("\n"):
            if line.startswith("#### "):
                fixtures.append(Fixture(f"{path.parent.name}/{path.stem}/{line[5:]}"))
            elif line.startswith("---- "):
                name, *flags = shlex.split(line[5:])
                fixtures[-1].members.append(Member(name, flags))
            elif fixtures[-1].members:
                fixtures[-1].members[-1].lines.append(line)
            elif line.startswith("@"):
                fixtures[-1].settings.append(tuple(line[1:].split(" ", 1)))
            elif line:
                fixtures[-1].description += line + "\n"
    return fixtures
