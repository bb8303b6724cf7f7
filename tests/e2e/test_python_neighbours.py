"""Modules that Python would import, though the catalog does not hold them."""

from pathlib import Path

from harness import assertcat_json, write_tree

CATALOG = "opt/antithesis/catalog"
HELPER = """\
import os
from antithesis.assertions import reachable
TEXT = "constant"
def saw(text): reachable("saw " + text)
def mixed(text): reachable(text + os.getcwd())
reachable("the helper's own")
"""


def summary(root):
    answer = assertcat_json("list", "--root", root)
    return (
        [(site["file"], site["line"], site["message"]) for site in answer["assertions"]],
        [(site["file"], site["line"]) for site in answer["unresolved"]],
    )


def test_a_linked_script_uses_the_helper_beside_its_target(tmp_path):
    driver = "from lib.helper import *\nsaw(TEXT)\nmixed('a')\n"
    files = {"app/driver.py": driver, "app/lib/helper.py": HELPER}
    write_tree(tmp_path, files | {f"{CATALOG}/d.py": Path("/app/driver.py")})
    assert summary(tmp_path) == ([("d.py", 2, "saw constant")], [("d.py", 3)])


def test_a_catalog_that_is_a_package_imports_itself_by_name(tmp_path):
    files = {
        "app/bank/__init__.py": "",
        "app/bank/texts.py": "PAID = 'paid'\n",
        "app/bank/pay.py": "import helper\nfrom bank.texts import PAID\nhelper.saw(PAID)\n",
        "app/helper.py": HELPER,
    }
    write_tree(tmp_path, files | {CATALOG: Path("/app/bank")})
    assert summary(tmp_path) == ([("pay.py", 3, "saw paid")], [])


def test_a_wrapper_whose_caller_is_outside_is_unresolved(tmp_path):
    files = {"app/helper.py": "import plugin\n" + HELPER}
    files["app/plugin.py"] = "import helper\ndef go(): helper.saw('outside')\n"
    write_tree(tmp_path, files | {f"{CATALOG}/helper.py": Path("/app/helper.py")})
    assert summary(tmp_path) == (
        [("helper.py", 7, "the helper's own")],
        [("helper.py", 5), ("helper.py", 6)],
    )


def test_a_link_beside_a_script_imports_its_target(tmp_path):
    files = {
        "app/t1/driver.py": "import checks\nchecks.saw('linked')\n",
        "app/t1/checks.py": Path("../common/helper.py"),
        "app/common/helper.py": HELPER.replace("def mixed", "# "),
    }
    write_tree(tmp_path, files | {f"{CATALOG}/app": Path("/app")})
    assert ("app/t1/driver.py", 2, "saw linked") in summary(tmp_path)[0]
