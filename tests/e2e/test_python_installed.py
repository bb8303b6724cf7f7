"""Installed packages count only if their imports lead to the SDK."""

import pytest
import python_shapes
from harness import assertcat_json, python_sdk, write_tree

PACKAGES = ".venv/lib/python3.11/site-packages"
WRAPPER = "from antithesis.assertions import reachable\ndef saw(text): reachable(text)\n"


def scan(folder, own, installed):
    write_tree(folder, own | {f"{PACKAGES}/{name}": text for name, text in installed.items()})
    answer = assertcat_json("list", folder)
    assert answer == assertcat_json("list", folder, "--no-shortcuts")
    return sorted({site["message"] for site in answer["assertions"]}), answer["unresolved"]


def test_a_package_that_does_not_reach_the_sdk_calls_no_wrapper(tmp_path):
    main = "from utils import Store\nstores = [Store()]\nStore().get('own')\n"
    library = (
        '"""In antithesis to:\n\nimport utils\n"""\n'
        "def load(table, name): setattr(table, name, table.get('key')); table.get = None\n"
    )
    own = python_shapes.APPLICATION | {"main.py": main + "import utils\nutils.check('x')\n"}
    assert scan(tmp_path, own, {"frames/__init__.py": library}) == (["get own", "x"], [])


def test_packages_that_reach_the_sdk_at_any_remove_are_followed(tmp_path):
    installed = {
        "checks/__init__.py": "from ._core import saw\n",
        "checks/_core.py": WRAPPER,
        "client/__init__.py": "from .pool import opened\n",
        "client/pool.py": "import os, checks\ndef opened(what): checks.saw(what + ' opened')\n",
        "tool.py": "from client import opened\nopened('log')\n",
        "plugin.py": "import helper\nhelper.saw('from a plug-in')\n",
    }
    own = {"main.py": "import client\nclient.opened('db')\n", "helper.py": WRAPPER}
    assert scan(tmp_path, own, installed) == (["db opened", "from a plug-in", "log opened"], [])


def test_what_such_a_package_imports_stays_a_library(tmp_path):
    installed = {
        "checks/__init__.py": "import frames\n" + WRAPPER + "saw('own')\nsaw(frames.TEXT)\n",
        "frames/__init__.py": "TEXT = 'of a library'\n",
    }
    messages, unresolved = scan(tmp_path, {}, installed)
    assert (messages, [site["line"] for site in unresolved]) == (["own"], [5])


def test_a_no_break_space_in_the_import_is_reported(tmp_path):
    write_tree(tmp_path, {"main.py": WRAPPER.replace(" ", "\u00a0", 1)})
    assert [file["file"] for file in assertcat_json("list", tmp_path)["unread"]] == ["main.py"]


@pytest.mark.parametrize("version", ["0.2.0", "0.4.0"])
def test_the_real_sdk_has_no_sites_of_its_own(version, tmp_path):
    sdk = python_sdk(version)
    installed = {str(p.relative_to(sdk)): p.read_text() for p in sdk.glob("antithesis/**/*.py")}
    messages, unresolved = scan(tmp_path, python_shapes.APPLICATION, installed)
    assert (set(messages), unresolved) == (python_shapes.APPLICATION_MESSAGES, [])


@pytest.mark.parametrize("shape", python_shapes.SHAPES, ids=lambda shape: shape.__name__)
def test_the_word_index_gives_what_searching_does(shape, tmp_path):
    files, messages = shape(60)
    assert scan(tmp_path, files, {}) == (sorted(messages), [])
