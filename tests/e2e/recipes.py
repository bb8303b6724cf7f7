"""The recipes, as docs/recipes.md gives them."""

import re

from harness import ROOT

SHOP = ROOT / "examples/shop"
# A file that makes the audit of the shop fail.
CLASH = "from antithesis.assertions import unreachable\nunreachable('an item sells out', {})\n"


def recipe(heading, language):
    section = (ROOT / "docs/recipes.md").read_text().split(f"\n## {heading}\n")[1]
    return re.search(f"```{language}\n(.*?)```", section, re.DOTALL)[1]
