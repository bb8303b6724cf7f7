"""Writes small random Python programs from forms in which a message is easy to get wrong.

A program may raise anywhere. A message that is written out stands where it runs whenever its
function does, and `both()` gives each answer of a test that only run time can decide. So a message
that is listed in a function that ran, and is never hit, was invented.
"""

import random
from textwrap import indent

HEADER = """\
import contextlib, dataclasses, enum, functools, itertools, operator, os, sys, typing
from antithesis.assertions import reachable
def both(): return [os.getpid() > n for n in (0, 1 << 40)]
"""


class Program:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.seed = seed
        self.serial = 0
        self.library = []  # statements of lib.py
        self.main = []
        for _ in range(self.chance.randint(1, 2)):
            self.chance.choice(FORMS)(self)

    def files(self):
        return {
            "lib.py": HEADER + "\n".join(self.library) + "\n",
            "main.py": HEADER + "import lib\nfrom lib import *\n" + "\n".join(self.main) + "\n",
        }

    def pick(self, *options):
        return self.chance.choice(options)

    def some(self, *options, most=2):
        return self.chance.sample(options, self.chance.randint(0, most))

    def fresh(self, stem):
        self.serial += 1
        return f"{stem}{self.serial}"

    def text(self):
        """The SDK logs a message once in a process, so no two programs share one."""
        return repr(self.fresh(f"t{self.seed}."))

    def hit(self, *parts):
        return "reachable(" + " + ' ' + ".join([self.text(), *(f"str({p})" for p in parts)]) + ")"

    def run(self, *statements):
        """Adds a function to main.py and calls it, so that what it raises ends nothing else."""
        name = self.fresh("unit")
        self.main.append(f"def {name}():\n{block(*statements)}")
        self.main.append(f"with contextlib.suppress(Exception): {name}()")

    def rebinding(self):
        name, function = self.fresh("v"), self.fresh("f")

        def change():
            new = f"{name} = {self.text()}"
            return self.pick(
                new,
                f"{name} += {self.text()}",
                f"{name} = {name} + {self.text()}",
                f"if flag: {new}",
                f"if flag: {new}\nelse: {name} = {self.text()}",
                f"if not flag: {new}\nelif {self.pick('True', 'False')}: {name} = {self.text()}",
                f"if {self.pick('1 > 2', '2 > 1', 'hash(1) == 2')}: {new}",
                f"for _ in range({self.pick(0, 2)}): {new}",
                f"for {name} in ({self.text()}, {self.text()}): pass",
                f"try: {self.pick('int(1)', 'int(None)')}; {new}\nexcept TypeError: pass",
                f"with contextlib.suppress(KeyError): {self.pick('{}[1]', 'pass')}; {new}",
                f"{self.pick('True', 'False')} and ({name} := {self.text()})",
                f"def change():\n    nonlocal {name}\n    {new}\n{self.pick('change()', 'pass')}",
                f"{name}, _ = {self.text()}, 0",
                f"match flag:\n    case True: {new}\n    case _: pass",
            )

        body = [f"{name} = {self.text()}"]
        late = f"late = lambda: {self.hit(name)}"
        for _ in range(self.chance.randint(1, 3)):
            body += [change(), *self.some(self.hit(name), most=1)]
        if self.chance.random() < 0.3:
            body.insert(self.chance.randint(1, len(body)), late)
            body.append("late()")
        self.main.append(f"def {function}(flag):\n{block(*body, self.hit(name))}")
        self.run(f"for flag in both(): {function}(flag)")

    def globals_(self):
        name, function, setter = self.fresh("G"), self.fresh("f"), self.fresh("s")
        self.library += [f"{name} = {self.text()}", f"def {function}(): {self.hit(name)}"]
        self.library += self.some(f"{function}()", f"{name} = {self.text()}", most=2)
        new = self.text()
        in_library, in_main = self.pick(
            ("", "pass"),
            (f"def {setter}():\n    global {name}\n    {name} = {new}", f"{setter}()"),
            (f"def {setter}(k): globals()[k] = {new}", f"{setter}({name!r})"),
            (f"def {setter}(): globals().update({name}={new})", f"{setter}()"),
            (f"def {setter}(m): m.{name} = {new}", f"{setter}(lib)"),
            (f"def {setter}(m, k): setattr(m, k, {new})", f"{setter}(lib, {name!r})"),
            (f"def {setter}(): sys.modules[__name__].{name} = {new}", f"{setter}()"),
            ("", f"lib.{name} = {new}"),
            ("", f"vars(lib)[{name!r}] = {new}"),
            ("", f"lib.__dict__.update({name}={new})"),
            ("", f"sys.modules['lib'].{name} = {new}"),
            ("", f"alias = lib; alias.{name} = {new}"),
        )
        self.library.append(in_library)
        self.run(in_main, f"{function}()", self.hit(self.pick(name, f"lib.{name}")))

    def hierarchy(self):
        check, run, label = self.fresh("check"), self.fresh("run"), self.fresh("label")
        field = self.fresh("NAME")
        classes = {}
        for index in range(self.chance.randint(2, 6)):
            name = self.fresh("C")
            bases = self.chance.sample(list(classes), min(index, self.chance.randint(1, 2)))
            try:
                classes[name] = type(name, tuple(classes[base] for base in bases), {})
            except TypeError:
                continue
            forward = f"super().{check}(m + '+')" if index else "pass"
            members = [
                self.pick(f"{field} = {self.text()}", f"{field}: str = {self.text()}"),
                f"def {label}(self): return {self.pick(self.text(), f'self.{field}')}",
                f"def {check}(self, m): {self.pick(self.hit('m'), self.hit('m'), forward)}",
                f"def {run}(self): "
                + self.pick(
                    f"self.{check}({self.text()})",
                    f"self.{check}(self.{label}())",
                    self.hit(f"self.{field}"),
                    self.hit(f"self.{label}()"),
                    self.hit("type(self).__name__"),
                ),
            ]
            if index:
                store = f"def __init__(self): self.{field} = {self.text()}"
                members = self.some(*members, store, "def __init__(self): super().__init__()")
            home = self.library if index < 2 else self.main
            home.append(f"class {name}({', '.join(bases)}):\n{block('pass', *members)}")
        for _ in range(self.chance.randint(1, 4)):
            name, other = (self.chance.choice(list(classes)) for _ in range(2))
            helper, text = self.fresh("h"), self.text()
            annotation = self.pick("", "", f": {other}")
            self.run(
                self.pick(
                    f"{name}().{run}()",
                    f"o = {name}(); o.{check}({text})",
                    f"{other}.{check}({name}(), {text})",
                    f"for o in ({name}(), {other}()): o.{run}()",
                    f"all = [{name}()]; all.append({other}()); all[1].{check}({text})",
                    f"def {helper}(o{annotation}): o.{check}({text})\n{helper}({name}())",
                    f"bound = {name}().{check}; bound({text})",
                    f"list(map({name}().{check}, [{text}]))",
                    self.hit(f"{name}.{field}"),
                    self.hit(f"{name}().{label}()"),
                )
            )

    def containers(self):
        name, other = self.fresh("c"), self.fresh("d")
        items = f"{self.text()}, {self.text()}"
        made = self.pick(
            *("[{0}]", "({0})", "{{{0}}}", "dict.fromkeys([{0}])", "[[{0}]][0]", "sorted([{0}])"),
            *("zip([{0}], 'ab')", "enumerate([{0}])", "(x for x in [{0}])", "reversed([{0}])"),
            *("iter([{0}])", "map(str, [{0}])", "itertools.product([{0}], 'a')", "range(2)"),
        ).format(items)
        self.library += [f"{name} = {made}", f"def {other}(xs): xs.pop()"]
        use = self.pick(
            *("pass", "len({0})", "list({0})", "{0}.pop()", "{0}.clear()", "next({0})"),
            *("a = {0}; a.pop()", "a = [{0}]; a[0].pop()", "{1}({0})", "del {0}[0]"),
            *("a = {0}; a += ['more']", "(lambda: {0})().pop()", "{0}[0] = 'set'", "'?' in {0}"),
            *(
                "for a in [{0}]: a.pop()",
                "list.pop({0})",
                "lib.{0}.pop()",
                "a, b = {0}, 1; a.pop()",
            ),
        )
        self.run(use.format(name, other))
        for _ in range(self.chance.randint(1, 2)):
            self.run(f"for x in {name}: {self.hit('x')}")
        if self.chance.random() < 0.2:
            self.run(self.hit(name))

    def control(self, name, call):
        """Statements that let `call` run for some of "a", "b" and "c" in the variable `name`."""
        state, helper, value = self.fresh("S"), self.fresh("h"), self.pick("'a'", "'b'", "'c'")
        table, counter = self.fresh("T"), self.fresh("K")
        self.library += [
            f"{state} = []",
            f"{table} = {{{value}: 1}}",
            f"class {counter}:\n    n = 0\n    def tick(self): self.n += 1; return self.n > 1",
            f"{counter.lower()} = {counter}()",
        ]
        fails = self.pick(
            f"if x == {value}: raise KeyError",
            f"if hash(x) == hash({value}): raise KeyError",
            f"assert x != {value}",
            f"{table}[x]",
            f"if {counter.lower()}.tick(): raise KeyError",
            "raise KeyError",
            "pass",
        )
        self.library.append(f"def {helper}(x):\n    {fails}")
        risky = self.pick(f"{helper}({name})", f"{table}[{name}]", f"int({name}, 11)")
        test = self.pick(
            f"{name} == {value}",
            f"{name} in {table}",
            f"ord({name}) % 2",
            state,
            f"len({state}) < 2",
            f"{counter.lower()}.tick()",
            f"{counter.lower()}.n",
        )
        after = f"{state}.append(1)"
        return self.pick(
            f"if {test}: {call}\n{after}",
            f"{after}\nif not ({test}): return\n{call}",
            f"{test} or {call}\n{after}",
            f"n = {table}.get({name}, 0)\nwhile n > 0:\n    {call}\n    n -= 1",
            f"while {test}:\n    {call}\n    break",
            f"while True:\n    if {test}: return\n    break\n{call}\n{after}",
            f"for _ in {state}: {call}\n{after}",
            f"for k in {table}:\n    if k == {name}: break\nelse: {call}",
            f"try: {risky}\nexcept Exception: {call}",
            f"try: {risky}\nexcept Exception: pass\nelse: {call}",
            f"try: {risky}\nexcept Exception: return\n{call}",
            f"try: {risky}; {call}\nexcept Exception: pass",
            f"try: {risky}; ok = True\nexcept Exception: ok = False\nif ok: {call}",
            f"with contextlib.suppress(Exception): {risky}; {call}",
            f"try: {helper}({name})\nfinally: {call}",
            f"{helper}({name})\n{call}",
            f"{call}\n{helper}({name})",
        )

    def guarded_loop(self):
        self.run(f"for op in ('a', 'b', 'c'):\n{block(self.control('op', self.hit('op')))}")

    def guarded_wrapper(self):
        name = self.fresh("w")
        body = self.control("m", self.hit("m"))
        self.library.append(f"def {name}(m):\n{block(body)}")
        for value in "abc":
            self.run(f"{name}({value!r})")

    def dataclass(self):
        name, base = self.fresh("D"), self.fresh("B")

        def field(which):
            default = self.text()
            options = self.pick("", ", init=False", ", kw_only=True", ", repr=False")
            return f"{which}: " + self.pick(
                f"str = {default}",
                f"str = {default}",
                f"str = dataclasses.field(default={default}{options})",
                f"str = dataclasses.field(default_factory=lambda: {default})",
                f"typing.ClassVar[str] = {default}",
                f"dataclasses.InitVar[str] = {default}",
            )

        members = [field("x"), *self.some("_: dataclasses.KW_ONLY", most=1), field("y")]
        members += self.some(
            "def __post_init__(self, *_): object.__setattr__(self, 'y', self.y + '!')",
            "def __post_init__(self, *_): self.x = 'set later'",
            "z = 'no field'",
            most=1,
        )
        members.append(f"def go(self): {self.hit(self.pick('self.x', 'self.y'))}")
        options = self.pick(
            "", "", "(frozen=True)", "(init=False)", "(slots=True)", "(kw_only=True)"
        )
        definitions = [
            f"@dataclasses.dataclass\nclass {base}:\n    w: str = {self.text()}",
            f"@dataclasses.dataclass{options}\nclass {name}({self.pick('', '', base)}):",
            block(*members),
        ]
        self.library += definitions
        for _ in range(2):
            arguments = self.pick("", self.text(), f"y={self.text()}", f"{self.text()}, 'second'")
            made = f"{name}({arguments})"
            use = self.pick(
                "o.go()",
                self.hit("o.x", "o.y"),
                "dataclasses.replace(o, x='replaced').go()",
                "o.x = o.y = 'assigned'; o.go()",
            )
            if runs(*definitions, f"o = {made}", use):
                self.run(f"o = {made}", use)

    def enumeration(self):
        name = self.fresh("E")
        base, values = self.pick(
            ("enum.Enum", ["'a'", "'b'", "1", "True", "1.0", "enum.auto()", "(1, 2)"]),
            ("enum.Enum", ["enum.auto()"]),
            ("str, enum.Enum", ["'a'", "'b'", "'c'"]),
            ("enum.StrEnum", ["'a'", "'b'", "enum.auto()"]),
            ("enum.IntEnum", ["0", "1", "2", "enum.auto()"]),
            ("enum.Flag", ["0", "1", "2", "3"]),
        )
        members = [f"{member} = {self.chance.choice(values)}" for member in "ABC"]
        members += self.some("def __str__(self): return 'own'", "_ignore_ = ['X']", most=1)
        members.append(f"def go(self): {self.hit(self.pick('self.name', 'self.value'))}")
        self.library.append(f"class {name}({base}):\n{block(*members)}")
        member = f"{name}.{self.pick(*'ABC')}"
        part = self.pick("e.name", "e.value", "e", "f'{e}'")
        self.run(
            self.pick(
                f"for e in {name}: {self.hit(part)}",
                f"for e in {name}:\n    if e is not {member}: {self.hit(part)}",
                f"for e in {name}:\n    if e: {self.hit(part)}",
                f"e = {member}; {self.hit(part)}",
                f"e = {name}['C']; {self.hit(part)}",
                f"e = {name}({member}.value); {self.hit(part)}",
                f"{member}.go()",
            )
        )

    def dynamic_attributes(self):
        name, other, method = self.fresh("A"), self.fresh("P"), self.fresh("do_")
        field, text = self.fresh("n"), self.text()
        before, bases, hook = self.pick(
            *[("", "", "pass")] * 4,
            ("", "", "def __init__(self, **k): self.__dict__.update(k)"),
            ("", "", "def __init__(self, **k):\n    for a in k: setattr(self, a, k[a])"),
            ("", "", f"def __init__(self, **k): vars(self)[{field!r}] = 'vars'"),
            ("", "", f"def __new__(cls, **k): cls.{field} = 'new'; return super().__new__(cls)"),
            (f"def deco(c): c.{field} = 'decorated'; return c\n@deco", "", "pass"),
            (
                f"class M(type):\n    def __init__(c, *a): setattr(c, {field!r}.lower(), 'meta')",
                "metaclass=M",
                "pass",
            ),
        )
        members = [f"{field} = {self.text()}", hook]
        members.append(
            f"def {method}(self, m): {self.hit('m', *self.some(f'self.{field}', most=1))}"
        )
        self.library += [
            f"{before}\nclass {name}({bases}):\n{block(*members)}",
            f"class {other}:\n    def __init__(self, o): self.o = o\n"
            "    def __getattr__(self, a): return getattr(self.o, a)",
        ]
        made = f"{name}({field}='given')" if "**k" in hook else f"{name}()"
        self.run(f"{made}.{method}({self.text()})")
        self.run(
            f"o = {made}",
            self.pick(
                f"getattr(o, {method!r})({text})",
                f"getattr(o, 'do_' + {method[3:]!r})({text})",
                f"getattr(o, {method.upper()!r}.swapcase())({text})",
                f"operator.methodcaller({method!r}, {text})(o)",
                f"operator.attrgetter({method!r})(o)({text})",
                f"{other}(o).{method}({text})",
                f"vars({name})[{method!r}](o, {text})",
                f"{name}.__dict__[{method!r}](o, {text})",
                f"type('X', ({name},), {{{field!r}: 'typed'}})().{method}({text})",
                f"o.{field} = 'stored'; o.{method}({text})",
                f"setattr(o, {field!r}, 'set'); o.{method}({text})",
                f"type(o).{field} = 'on the class'; o.{method}({text})",
                f"getattr(lib, {name!r})().{method}({text})",
                f"functools.partial({name}.{method}, o)({text})",
            ),
        )

    def function_values(self):
        name, text = self.fresh("w"), self.text()
        self.library.append(f"def {name}(m): {self.hit('m')}")
        self.run(f"{name}({self.text()})")
        self.run(
            self.pick(
                f"f = {name}; f({text})",
                f"f = print; f = {name}; f({text})",
                f"[{name}][0]({text})",
                f"(lambda f: f({text}))({name})",
                f"(lambda m: m.{name}({text}))(lib)",
                f"getattr(lib, {name.upper()!r}.swapcase())({text})",
                f"globals()[{name!r}]({text})",
                f"eval({name + f'({text})'!r})",
                f"vars(lib)[{name!r}]({text})",
                f"__import__('lib').{name}({text})",
                f"sys.modules['bil'[::-1]].{name}({text})",
                f"from lib import {name} as f; f({text})",
                f"def make(): return {name}\nmake()({text})",
                f"def f(m, to={name}): to(m)\nf({text})",
                f"def f(m): {name}(m); yield\nf({text})",
                f"def make(m): return lambda: {name}(m)\nmake({text}); make({self.text()})()",
                f"any({name}(x) or 1 for x in ({text}, {self.text()}))",
                f"{name}.__call__({text})",
            )
        )


def runs(*statements):
    """False if Python refuses them, as it does a call with the wrong arguments."""
    try:
        exec("\n".join(["import dataclasses, typing", *statements]), {"reachable": str})
    except Exception:
        return False
    return True


def block(*statements):
    return indent("\n".join(statements), "    ")


FORMS = [
    *(Program.rebinding, Program.globals_, Program.hierarchy, Program.hierarchy),
    *(Program.containers, Program.guarded_loop, Program.guarded_wrapper, Program.dataclass),
    *(Program.enumeration, Program.dynamic_attributes, Program.function_values),
]
