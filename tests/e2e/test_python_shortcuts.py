"""What the Python front end skips or remembers changes no answer."""

import json

from harness import assertcat, write_tree

IMPORT = "from antithesis.assertions import reachable\n"


def list_in_every_way(folder, files):
    write_tree(folder, files)
    ways = [["-j", "4"], ["-j", "1"], ["--no-shortcuts"]]
    (output,) = {assertcat("list", folder, "--format", "json", *way).stdout for way in ways}
    answer = json.loads(output)
    return sorted(site["message"] for site in answer["assertions"]), answer["unresolved"]


def test_finds_a_name_of_any_length_at_any_offset(tmp_path):
    names = [("é" if n % 7 == 0 else "w") + "x" * n for n in range(140)]
    files = {
        "checks.py": IMPORT + "".join(f"def {name}(text): reachable(text)\n" for name in names)
    }
    for n, name in enumerate(names):
        padding = "#" * (n * 5 % 64)
        files[f"a{n}.py"] = f"{padding}\nimport checks\nchecks.{name}('a{n}')"
        files[f"b{n}.py"] = f"{padding}\nfrom a{n} import checks as c\nc.{name}('b{n}')\nc.{name}"
    messages, unresolved = list_in_every_way(tmp_path, files)
    assert messages == sorted(f"{side}{n}" for side in "ab" for n in range(len(names)))
    assert unresolved == []


STORES = [
    "texts.{} = 'other'",
    "texts.{} += 'other'",
    "texts.{}: str = 'other'",
    "texts . {} = 'other'",
    "texts.\\\n{} = 'other'",
    "(texts.  # comment\n  {}) = 'other'",
    "a = texts.{} = 'other'",
    "a, *texts.{} = 1, 2",
    "print(texts.{0}); texts.{0} = texts.{0}[1:]",
    "del texts.{}",
    "for texts.{} in 'ab': pass",
    "[0 for texts.{} in 'ab']",
    "with open('f') as texts.{}: pass",
    "with open('f') as (a, texts.{}): pass",
]
READS = ["a = texts.{}", "print(texts.{}, end='')", "for a in texts.{}: pass", "{} = 'other'"]


def test_sees_each_way_to_store_an_attribute(tmp_path):
    uses = {f"S{n}": use for n, use in enumerate(STORES)}
    uses |= {f"R{n}": use for n, use in enumerate(READS)}
    files = {f"{name}.py": f"import texts\n{use.format(name)}\n" for name, use in uses.items()}
    files["texts.py"] = "".join(f"{name} = '{name}'\n" for name in uses)
    files["main.py"] = f"{IMPORT}import texts\n" + "".join(f"reachable(texts.{n})\n" for n in uses)
    messages, unresolved = list_in_every_way(tmp_path, files)
    assert messages == [f"R{n}" for n in range(len(READS))]
    assert len(unresolved) == len(STORES)


def test_finds_a_call_in_a_long_line_that_other_names_were_looked_for_in(tmp_path):
    table = "'getattr setattr reachable texts', " * 200
    files = {
        "checks.py": f"{IMPORT}def hit(text): reachable(text)\n",
        "main.py": f"{IMPORT}import checks\nTABLE = [{table}checks.hit('m')]\n",
    }
    assert list_in_every_way(tmp_path, files) == (["m"], [])


def test_a_comprehension_that_ignores_its_turn_still_has_every_item(tmp_path):
    source = (
        f"{IMPORT}import os, random\n"
        "reachable(f'{len([os.getpid() for _ in range(5)])} ids')\n"
        "reachable(''.join([random.choice('ab') for _ in range(3)]))\n"
        "reachable([os.getpid() if n < 2 else 'last' for n in range(3)][2])\n"
    )
    messages, unresolved = list_in_every_way(tmp_path, {"main.py": source})
    picks = [a + b + c for a in "ab" for b in "ab" for c in "ab"]
    assert (messages, unresolved) == (["5 ids", *picks, "last"], [])
