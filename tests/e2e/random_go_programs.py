"""Seeded Go packages that reach each of their assertions, by many kinds of message and wrapper."""

import json
import random

from go_corpus import SDK

# What each takes before its message.
OPERANDS = {
    "Always": "yes(), ",
    "AlwaysOrUnreachable": "yes(), ",
    "Sometimes": "yes(), ",
    "Reachable": "",
    "Unreachable": "",
    "AlwaysLessThan": "1, 2, ",
    "SometimesGreaterThan[int]": "2, 1, ",
    "SometimesAll": "nil, ",
}


class Package:
    """`Run` asserts, through wrappers and constants that lie in a second file and package."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.name = f"p{seed}"
        self.count = 0
        self.qualifier = self.random.choice(["assert.", "sdk.", ""])
        self.beside, self.below = [], []

    def fresh(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def text(self):
        ending = self.random.choice(["", " é", ' "q"', " }", " //", " \\", " %d"])
        text = f"{self.name} {self.fresh('m')}{ending}"
        return self.random.choice([json.dumps(text), f"`{text}`"])

    def message(self, lines, depth=0):
        """An expression, after any statements that it needs."""
        name = self.fresh("V")
        match self.random.randrange(11 if depth < 2 else 3):
            case 0:
                return self.text()
            case 1:
                self.beside.append(f"const (\n_, {name} = 0, {self.text()}\n)")
            case 2:
                self.below.append(f"const {name} = {self.text()}")
                return f"lib.{name}"
            case 3:
                return f"({self.message(lines, depth + 1)} +\n{self.message(lines, depth + 1)})"
            case 4:
                return f'fmt.Sprintf("%s/%d", {self.message(lines, depth + 1)}, 7)'
            case 5:
                lines.append(f"{name} := {self.message(lines, depth + 1)}")
            case 6:
                self.beside.append(f"const {name} = {self.text()}")
                lines.append(f"var {name} = {name} + {self.text()}")
            case 7:
                lines.append(f"{name} := {self.text()}")
                lines.append(f"if {name} := {self.text()}; yes() {{ {name} += {name} }}")
            case 8:
                change = self.random.choice(['@ += "!"', 'func() { @ += "?" }()', "grow(&@)"])
                lines += [f"{name} := {self.text()}", change.replace("@", name)]
            case 9:
                lines += [f"{name} := {self.text()}", f"{name}, {name}b := {self.text()}, 0"]
                lines.append(f"_ = {name}b")
            case _:
                lines.append(f"const {name} = {self.text()}")
        return name

    def call(self, message, lines, depth=0):
        """A statement that asserts with this message."""
        shape = self.random.randrange(9 if depth < 3 else 1)
        if shape < 2:
            function, operands = self.random.choice(list(OPERANDS.items()))
            return f"{self.qualifier}{function}({operands}{message}, nil)"
        name, inner = self.fresh("W"), []
        passed = self.random.choice(["what", f"{self.text()} + what"])
        last = self.call(passed, inner, depth + 1)
        body = "\n".join([*inner, last])
        match shape:
            case 2:
                self.beside.append(f"func {name}(_ int, what string) {{\n{body}\n}}")
                return f"{name}(0, {message})"
            case 3:
                lines.append(f"{name} := func(what string) {{\n{body}\n}}")
                return f"{name}({message})"
            case 4:
                self.below.append(f"func {name}(what string) {{ assert.Reachable({passed}, nil) }}")
                return f"lib.{name}({message})"
            case 5:
                other = f"{self.qualifier}Sometimes(yes(), {self.text()} + what, nil)"
                guard = f"if first {{\n{other}\nreturn\n}}"
                self.beside.append(f"func {name}(first bool, what string) {{\n{guard}\n{body}\n}}")
                return f"{name}({self.random.choice(['true', 'false'])}, {message})"
        self.beside += [
            f"type {name} struct{{}}\nfunc (*{name}) Saw{name}(what string) {{\n{body}\n}}",
            f"type Idle{name} struct{{ {name} }}\nfunc (Idle{name}) Saw{name}(string) {{}}",
            f"type Outer{name} struct{{ *{name} }}",
        ]
        lines.append(f"Idle{name}{{}}.Saw{name}({self.text()})")
        receivers = [
            f"new({name})",
            f"Outer{name}{{}}",
            f"interface{{ Saw{name}(string) }}(&{name}{{}})",
        ]
        lines.append(f"r{name} := {receivers[shape - 6]}")
        return f"r{name}.Saw{name}({message})"

    def files(self):
        """Each block of `Run` logs its number, then asserts once on the same line."""
        blocks = []
        for _ in range(8):
            lines = []
            statement = self.call(self.message(lines), lines)
            blocks.append("\n".join(["{", *lines, f"mark({len(blocks)}); {statement}", "}"]))
        alias = {"assert.": "", "sdk.": "sdk", "": "."}[self.qualifier]
        head = (
            f'package {self.name}\nimport ({alias} "{SDK}/assert"; "fmt"; "shop/{self.name}/lib")\n'
            f"var _, _ = fmt.Sprint, lib.Used\nvar _ {self.qualifier}NamedBool\n"
        )
        helpers = [
            "func yes() bool { return true }",
            'func grow(text *string) { *text += "+" }',
            f'func mark(n int) {{ lifecycle.SendEvent("block", map[string]any{{'
            f'"value": fmt.Sprint("{self.name} ", n)}}) }}',
        ]
        lifecycle = f'import "{SDK}/lifecycle"\nvar _, _'
        lib = f'package lib\nimport "{SDK}/assert"\nvar Used assert.NamedBool'
        return {
            f"{self.name}/run.go": "\n".join([head, "func Run() {", *blocks, "}\n"]),
            f"{self.name}/beside.go": "\n".join(
                [head.replace("var _, _", lifecycle), *helpers, *self.beside, ""]
            ),
            f"{self.name}/lib/lib.go": "\n".join([lib, *self.below, ""]),
        }


def module(seeds):
    files = {"go.mod": "module shop\n\ngo 1.19\n"}
    for seed in seeds:
        files |= Package(seed).files()
    imports = "".join(f'import "shop/p{seed}"\n' for seed in seeds)
    calls = "".join(f"p{seed}.Run()\n" for seed in seeds)
    return files | {"main.go": f"package main\n{imports}func main() {{\n{calls}}}\n"}
