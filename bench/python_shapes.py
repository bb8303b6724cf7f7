"""Projects whose shape has many of one thing. Each function writes one, and gives its messages."""

from collections.abc import Callable
from pathlib import Path

IMPORT = "from antithesis.assertions import reachable\n"
Files = dict[str, str]
Project = tuple[Files, set[str]]


def services(count: int) -> Project:
    """services, each with a wrapper in its own utils.py"""
    files = {}
    for n in range(count):
        files[f"s{n}/utils.py"] = f"{IMPORT}def check(text):\n    reachable('s{n} ' + text)\n"
        files[f"s{n}/main.py"] = (
            "import utils\nfrom utils import check\ncheck('a')\nutils.check('b')\n"
        )
    return files, {f"s{n} {text}" for n in range(count) for text in "ab"}


def wrapper_module(n: int) -> str:
    return f"{IMPORT}TEXT_{n} = 'm{n}'\ndef check_{n}(text):\n    reachable(text)\n"


def calls(count: int) -> str:
    return "".join(f"check_{n}(TEXT_{n})\n" for n in range(count))


def star_package(count: int) -> Project:
    """modules that a package star-imports"""
    files = {f"pkg/m{n}.py": wrapper_module(n) for n in range(count)}
    files["pkg/__init__.py"] = "".join(f"from .m{n} import *\n" for n in range(count))
    files["main.py"] = "from pkg import *\n" + calls(count)
    return files, {f"m{n}" for n in range(count)}


def star_chain(count: int) -> Project:
    """modules in a chain of star imports"""
    files = {f"m{n}.py": f"from m{n + 1} import *\n{wrapper_module(n)}" for n in range(count)}
    files[f"m{count}.py"] = ""
    files["main.py"] = "from m0 import *\n" + calls(count)
    return files, {f"m{n}" for n in range(count)}


def subclasses(count: int) -> Project:
    """subclasses of a class with a wrapper method, half of them overriding it"""
    base = "class Base:\n    def check(self, text):\n        reachable(text)\n"
    files = {"base.py": f"{IMPORT}{base}    def run(self):\n        self.check('ran')\n"}
    messages = {"ran"}
    for n in range(count):
        override = f"    def check(self, text):\n        reachable('s{n} ' + text)\n"
        files[f"s{n}.py"] = (
            f"{IMPORT}from base import Base\nclass S{n}(Base):\n{override * (n % 2)}"
            f"    def go(self):\n        self.check('go {n}')\nS{n}().go()\nS{n}().run()\n"
        )
        messages |= {f"s{n} go {n}", f"s{n} ran"} if n % 2 else {f"go {n}"}
    return files, messages


def namesakes(count: int) -> Project:
    """classes, each with a wrapper named `check`"""
    method = "    def check(self, text):\n        reachable('c{} ' + text)\n"
    classes = "".join(f"class C{n}:\n{method.format(n)}" for n in range(count))
    uses = "".join(f"c = C{n}()\nc.check('a')\ndrive(C{n}())\n" for n in range(count))
    main = f"from classes import *\ndef drive(checker):\n    checker.check('b')\n{uses}"
    messages = {f"c{n} {text}" for n in range(count) for text in "ab"}
    return {"classes.py": IMPORT + classes, "main.py": main}, messages


SHAPES: list[Callable[[int], Project]] = [services, star_package, star_chain, subclasses, namesakes]

APPLICATION: Files = {
    "utils.py": f"{IMPORT}\ndef check(text):\n    reachable(text, {{}})\n\n"
    "class Store:\n    def get(self, text):\n        reachable('get ' + text, {})\n",
    "settings.py": "import os\n\nOPS = ['read', 'write']\nHOST = os.environ.get('HOST', 'db')\n",
    "main.py": "import pandas\nfrom settings import OPS\nfrom utils import Store, check\n\n"
    "def main(options):\n    store = Store()\n    for op in OPS:\n        store.get(op)\n"
    "    check('rows loaded')\n    return pandas.DataFrame(options.get('rows')).get('id')\n",
}
APPLICATION_MESSAGES = {"get read", "get write", "rows loaded"}


def write(folder: Path, files: Files) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder
