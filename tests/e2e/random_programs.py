"""Writes random Python programs from the forms that assertcat folds, and some that it cannot.

Every call in them runs, and every test at run time goes both ways, so a message that is listed but
never hit was invented. A message with a run-time part always holds "@", and a guard that assertcat
cannot evaluate always has a "@" message behind it.
"""

import random

HEADER = """\
import enum
from antithesis.assertions import always, reachable, sometimes
import {package}.texts as texts
from {package}.texts import Phase, Props
from {package} import *

"""
TEXTS = """\
import enum
AREA = "area"
COUNT = 3
OPS = ("get", "put", "drop")
SIZES = {"small": 1, "large": 9}
class Props:
    FULL = AREA + " full"
class Phase(str, enum.Enum):
    WARM = "warm"
    COLD = "cold"
def at_run_time():
    import os
    return "@" + str(os.getpid() > 0)
def is_wanted(text):
    import zlib
    return zlib.crc32(str(text).encode()) % 2 == 0
"""
ATOMS = ["texts.AREA", "texts.COUNT", "Props.FULL", "Phase.WARM.value", "texts.OPS[1]", "'lit'"]


class Program:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.package = f"p{seed}"
        self.serial = 0
        self.wrappers = []  # callables that take (text, level)

    def fresh(self, stem):
        self.serial += 1
        return f"{stem}{self.serial}"

    def message(self, names, tag=""):
        """An expression that uses all the names, so that each of their values is a message."""
        parts = [repr(self.fresh(self.package + " m") + tag), *names]
        parts += self.chance.sample(ATOMS, self.chance.randrange(2))
        if self.chance.random() < 0.05:
            parts.append("texts.at_run_time()")
        arguments = ", ".join(parts)
        return self.chance.choice(
            [
                " + ' ' + ".join(f"str({part})" for part in parts),
                'f"' + " ".join(f"{{{part}}}" for part in parts) + '"',
                f"'{' '.join('%s' for _ in parts)}' % ({arguments},)",
                f"'{' '.join('{}' for _ in parts)}'.format({arguments})",
            ]
        )

    def test(self, scope):
        name, values = self.chance.choice(list(scope.items()))
        value, other = (repr(self.chance.choice(values)) for _ in range(2))
        forms = [
            "{n} == {v}",
            "{n} != {v}",
            "{n} in ({v}, {o})",
            "not {n} < {v}",
            "{v} <= {n} <= {o}",
        ]
        text = self.chance.choice(forms).format(n=name, v=value, o=other)
        if self.chance.random() < 0.2:
            text += self.chance.choice([" and ", " or "]) + self.test(scope)
        return text

    def call(self, names, scope, tag):
        message = self.message(names, tag)
        if scope and self.chance.random() < 0.15:
            message = f"({message}) if {self.test(scope)} else ({self.message(names, tag)})"
        if self.wrappers and self.chance.random() < (0.25 if "level" in scope else 0.6):
            wrapper = self.chance.choice(self.wrappers)
            level = self.chance.choice([0, 1, 2, *(["level"] if "level" in scope else [])])
            forms = ["{}({}, {})", "{}({}, level={})", "{}(text={})", "{}(*[{}, {}])"]
            return self.chance.choice(forms).format(wrapper, message, level)
        forms = ["always(True, {}, {{}})", "sometimes(True, message={})", "reachable({})"]
        return self.chance.choice(forms).format(message)

    def block(self, names, scope, jumps, depth=0, tag=""):
        lines = []
        for _ in range(self.chance.randint(1, 3)):
            lines += self.statement(names, scope, jumps, depth, tag)
        return ["    " + line for line in lines]

    def statement(self, names, scope, jumps, depth, tag):
        roll = self.chance.random() if depth < 3 else 1
        if roll < 0.25 and len(names) < 3:
            name = self.fresh("v")
            source, values = self.chance.choice(
                [
                    ("texts.OPS", ["get", "put", "drop"]),
                    ("texts.SIZES", ["small", "large"]),
                    ("range(3)", [0, 1, 2]),
                    ("[p.value for p in Phase]", ["warm", "cold"]),
                ]
            )
            inner = ([*names, name], scope | {name: values}, ["continue", "break", *jumps[-1:]])
            return [f"for {name} in {source}:", *self.block(*inner, depth + 1, tag)]
        if roll < 0.45 and scope:
            lines = [f"if {self.test(scope)}:", *self.block(names, scope, jumps, depth + 1, tag)]
            for clause in self.chance.choice([[], ["else"], [f"elif {self.test(scope)}", "else"]]):
                lines += [f"{clause}:", *self.block(names, scope, jumps, depth + 1, tag)]
            return lines
        if roll < 0.6 and scope:
            return [f"if {self.test(scope)}: {self.chance.choice(jumps)}"]
        if roll < 0.63 and names:
            body = self.block(names, scope, jumps, 3, "@")
            return [f"if texts.is_wanted({self.chance.choice(names)}):", *body]
        return [self.call(names, scope, tag)]

    def wrapper(self):
        name = self.fresh("w")
        body = self.block(["text"], {"level": [0, 1, 2]}, ["return"], depth=1)
        if self.chance.random() < 0.7:
            self.wrappers.append(name)
            return [f"def {name}(text, level=1):", *body]
        self.wrappers.append(f"{name}().check")
        return [
            f"class {name}:",
            "    def check(self, text, level=1):",
            *("    " + b for b in body),
        ]

    def files(self):
        header = HEADER.format(package=self.package)
        wrappers = [line for _ in range(3) for line in self.wrapper()]
        main = []
        for _ in range(3):
            name, variable = self.fresh("f"), self.fresh("v")
            body = self.block([variable], {variable: [0, 1]}, ["continue", "break", "return"], 1)
            main += [f"def {name}():", f"    for {variable} in (0, 1):"]
            main += [*("    " + line for line in body), f"{name}()"]
        return {
            f"{self.package}/__init__.py": "from .checks import *\n",
            f"{self.package}/texts.py": TEXTS,
            f"{self.package}/checks.py": header + "\n".join(wrappers) + "\n",
            f"main_{self.package}.py": header + "\n".join(main) + "\n",
        }
