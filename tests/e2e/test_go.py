"""Go, against the real SDK and the platform's real instrumentor."""

import json
import os
import re
import subprocess

import go_corpus
import pytest
import random_go_programs
from go_corpus import IMPORT, add_sdk
from harness import assertcat, assertcat_json, write_tree
from log_corpus import KINDS
from report_helpers import by_message, run_json, verdicts
from saved_images import Image, oci, piped, tar

MAIN = f"package main\n{IMPORT}"
TEXT = r'"(?:[^"\\]|\\.)*"'
SHOP = {
    "go.mod": "module shop\n\ngo 1.19\n",
    "check/check.go": f"package check\n{IMPORT}"
    "func Saw(what string) { assert.Reachable(what, nil) }\n"
    'func init() { assert.Always(true, "it starts", nil) }\n',
    "driver/main.go": 'package main\nimport ("os"; "shop/check")\nfunc main() {\n'
    'check.Saw("an order")\nif len(os.Args) > 5 { check.Saw("a refund") }\n}\n',
}
SHOP_MESSAGES = {"it starts", "an order", "a refund"}
PROBE = {
    "go.mod": "module shop\n\ngo 1.19\nrequire other v0.0.0\nreplace other => ./other\n",
    "other/go.mod": "module other\n",
    "other/a.go": f'package other\n{IMPORT}func init() {{ assert.Reachable("other", nil) }}\n',
    "texts/a.go": 'package texts\nconst Far = "far"\n',
    "names.go": f'package main\n{IMPORT.replace("import", "import .")}const beside = "next door"\n'
    'func init() { Reachable("dotted", nil) }\n',
    "main.go": MAIN
    + """import (_ "other"; "os"; "shop/texts")
const near, second = "near", "second"
const unused, fourth = "unused", "fourth"
const sum = "a " + "sum"
const (once = "once"; again)
var variable = "variable"
func saw(what string) { assert.Reachable(what, nil) }
func main() {
    const constant = "constant"
    var declared = "declared"
    short := "short"
    alias := assert.Reachable
    assert.Reachable("literal", nil)
    assert.Reachable(`raw`, nil)
    assert.Reachable(("parentheses"), nil)
    assert.Reachable(near, nil)
    assert.Reachable(second, nil)
    assert.Reachable(fourth, nil)
    assert.Reachable(sum, nil)
    assert.Reachable(again, nil)
    assert.Reachable(beside, nil)
    assert.Reachable(texts.Far, nil)
    assert.Reachable(constant, nil)
    assert.Reachable(declared, nil)
    assert.Reachable(short, nil)
    assert.Reachable(variable, nil)
    assert.Unreachable(os.Args[0], nil)
    assert.AlwaysLessThan(1, 2, "inferred", nil)
    assert.AlwaysLessThan[int](1, 2, "explicit", nil)
    assert.AssertRaw(true, "a raw call", nil, "", "", "", 1, 0, true, true, "always", "", "a")
    alias("alias", nil)
    saw("wrapped")
}
""",
}


def messages(*arguments, **options):
    return {site["message"] for site in assertcat_json("list", *arguments, **options)["assertions"]}


def test_random_programs_hit_what_is_listed_and_nothing_else_unsaid(tmp_path):
    add_sdk(write_tree(tmp_path, random_go_programs.module(range(25))))
    go_corpus.build(tmp_path, ".", tmp_path / "program")
    log = tmp_path / "log"
    subprocess.run([tmp_path / "program"], env={"ANTITHESIS_SDK_LOCAL_OUTPUT": log}, check=True)
    hits, block = {}, None
    for record in map(json.loads, log.read_text().splitlines()):
        block = record["block"]["value"] if "block" in record else block
        if block and (hit := record.get("antithesis_assert")):
            hits[hit["message"], hit["assert_type"], hit["must_hit"]] = block

    answer = assertcat_json("list", tmp_path)
    assert answer == assertcat_json("list", tmp_path, "--no-shortcuts")
    assert not answer["unread"] and all(site["in_manifest"] for site in answer["assertions"])
    listed = {(site["message"], *KINDS[site["kind"]][:2]) for site in answer["assertions"]}
    assert listed <= set(hits)
    assert len(listed) > len(hits) / 2 > 80

    # An unresolved row excuses only the block that it is in, or whose wrapper it is in.
    def blocks_of(row):
        package = row["file"].split("/")[0]
        run = (tmp_path / package / "run.go").read_text()
        line = (tmp_path / row["file"]).read_text().splitlines()[row["line"] - 1]
        number = re.search(r"mark\((\d+)\)", line) or re.search(r"W(\d+)", line)
        if number is None or "no call" in row["reason"]:
            return []
        if number[0].startswith("mark"):
            return [f"{package} {number[1]}"]
        # Wrappers are numbered in the order of the blocks.
        outermost = re.findall(r"mark\((\d+)\); [\w.]*W(\d+)", run)
        return [f"{package} {n}" for n, w in outermost if int(w) <= int(number[1])][-1:]

    excused = {block for row in answer["unresolved"] for block in blocks_of(row)}
    assert {hits[hit] for hit in set(hits) - listed} <= excused


def test_a_property_that_is_never_reached_fails_a_run(tmp_path):
    add_sdk(write_tree(tmp_path / "src", SHOP))
    go_corpus.build(tmp_path / "src", "./driver", tmp_path / "t/singleton_driver_shop")
    report = run_json(tmp_path, "--timelines=1", "--catalog=src", "--tags=a,b", code=1)
    assert {m for m, verdict in verdicts(report).items() if verdict == "fail"} == {"a refund"}
    assert set(verdicts(report)) >= SHOP_MESSAGES
    assert by_message(report)["a refund"]["reason"] == "never reached"
    assert " --tags a,b" in report["runs"][0]["repeat"]

    # The same, as a container would do it.
    assertcat("build", "src", "-o", "manifest", cwd=tmp_path)
    (logs := tmp_path / "logs").mkdir()
    places = {"ANTITHESIS_OUTPUT_DIR": logs, "ANTITHESIS_SDK_LOCAL_OUTPUT": logs / "go.jsonl"}
    assertcat("register", "manifest", "--", "t/singleton_driver_shop", cwd=tmp_path, env=places)
    found = verdicts(assertcat_json("report", logs, code=1))
    assert [found[m] for m in sorted(SHOP_MESSAGES)] == ["fail", "pass", "pass"]


def test_an_sdk_that_must_truncate_its_log_is_heard_in_a_run(tmp_path):
    server = (
        f'{MAIN}import ("time"; "{go_corpus.SDK}/lifecycle")\n'
        'func main() { assert.Reachable("up", nil)\n'
        "lifecycle.SetupComplete(nil); time.Sleep(1e12) }"
    )
    add_sdk(source := write_tree(tmp_path / "src", SHOP | {"server/a.go": server}), is_old=True)
    go_corpus.build(source, "./driver", tmp_path / "t/singleton_driver_shop")
    go_corpus.build(source, "./server", tmp_path / "server")
    report = run_json(tmp_path, "--timelines=1", "--catalog=src", "--service=db=./server", code=1)
    assert {m for m, verdict in verdicts(report).items() if verdict == "fail"} == {"a refund"}

    (tmp_path / "t/singleton_driver_shop").rename(tmp_path / "driver")
    script = tmp_path / "t/singleton_driver_shop"
    script.write_text('#!/bin/sh\n"$ASSERTCAT_START_DIR/driver"\n')
    script.chmod(0o755)
    assert verdicts(run_json(tmp_path, "--timelines=1"))["an order"] == "pass"
    bare = ["--timelines=1", "--no-libvoidstar"]
    done = assertcat("run", "t", *bare, cwd=tmp_path, code=2)
    assert "its SDK is older than 0.8.0" in done.stderr
    variable = "\nANTITHESIS_SDK_LOCAL_OUTPUT=$ANTITHESIS_OUTPUT_DIR/sdk.jsonl "
    script.write_text(script.read_text().replace("\n", variable, 1))
    assert verdicts(run_json(tmp_path, *bare))["an order"] == "pass"


def test_misses_and_phantoms_are_those_of_the_real_instrumentor(tmp_path):
    if not go_corpus.has_instrumentor():
        pytest.skip("the instrumentor needs Go 1.24")
    add_sdk(module := write_tree(tmp_path / "shop", PROBE))
    tool = go_corpus.build_instrumentor(tmp_path)
    subprocess.run([tool, "-assert_only", module], env=os.environ | go_corpus.SETTINGS, check=True)
    catalog = (module / "antithesis_catalog.go").read_text()
    declared = set(map(json.loads, re.findall(rf"AssertRaw\(\w+, ({TEXT})", catalog)))

    real = messages(module)
    findings = assertcat_json("audit", module, code=None)["findings"]
    said = "\n".join(f["message"] for f in findings if f["rule"] == "platform-misses")
    missed = set(re.findall(r'misses "(.*?)": ', said))
    phantoms = set(re.findall(r'declares? "(.*)", which', said))
    assert missed == real - declared and len(missed) == 14
    assert phantoms == declared - real - {"variable"} and len(phantoms) == 9


def test_a_piped_image_keeps_its_modules_and_a_registered_manifest_settles_the_misses(tmp_path):
    assertcat("build", write_tree(tmp_path / "src", SHOP), "-o", tmp_path / "manifest")
    manifest = {
        str(path.relative_to(tmp_path)): path.read_bytes()
        for path in (tmp_path / "manifest").rglob("*.json")
    }
    sources = {f"opt/antithesis/catalog/{name}": text for name, text in SHOP.items()}
    (image := tmp_path / "image.tar").write_bytes(tar(oci(Image([sources]))))
    with piped(image) as pipe:
        assert messages("--image", "-", stdin=pipe) == SHOP_MESSAGES

    def rules(root):
        return {f["rule"] for f in assertcat_json("audit", "--root", root, code=None)["findings"]}

    assert "platform-misses" in rules(write_tree(tmp_path / "bare", sources))
    assert "platform-misses" not in rules(write_tree(tmp_path / "full", sources | manifest))


def test_a_baseline_shows_what_was_removed(tmp_path):
    assertcat("build", write_tree(tmp_path / "src", SHOP), "-o", tmp_path / "manifest")
    driver = tmp_path / "src/driver/main.go"
    driver.write_text(driver.read_text().replace('check.Saw("a refund")', ""))
    answer = assertcat_json("audit", "src", "--baseline", "manifest", cwd=tmp_path, code=None)
    assert ["a refund" in f["message"] for f in answer["findings"] if "property" in f["rule"]] == [
        True
    ]


@pytest.mark.parametrize("part", ["driver", "driver/main.go"])
def test_part_of_a_module_is_read_with_what_it_imports(tmp_path, part):
    write_tree(tmp_path, SHOP)
    assert messages(tmp_path / part) == {"an order", "a refund"}
    assert "also assert in 1 file outside the catalog" in assertcat("list", tmp_path / part).stderr


@pytest.mark.parametrize("shape", go_corpus.SHAPES)
def test_the_indexes_and_threads_change_nothing(tmp_path, shape):
    write_tree(tmp_path, shape(120))
    assert messages(tmp_path) == set(map(str, range(120)))
    slow = assertcat_json("list", tmp_path, "--no-shortcuts", "-j1")
    assert assertcat_json("list", tmp_path, "-j4") == slow


def test_many_wrappers_are_found_by_the_index_as_by_searching(tmp_path):
    wrappers = "".join(f"func w{n}(m string) {{ assert.Reachable(m, nil) }}\n" for n in range(200))
    calls = "".join(f'func f{n}() {{ w{n}("{n}") }}\n' for n in range(200))
    write_tree(tmp_path, {"a.go": MAIN + wrappers, "b.go": "package main\n" + calls})
    assert messages(tmp_path) == messages(tmp_path, "--no-shortcuts") == set(map(str, range(200)))


LAYERS = "".join(
    f'func w{n}(m string) {{ w{n + 1}(m + "a"); w{n + 1}(m + "b") }}\n' for n in range(30)
)
DOUBLINGS = "".join(f"const c{n} = c{n + 1} + c{n + 1}\n" for n in range(60))
PAST_LIMITS = {
    "500 nested brackets": f'func f() {{ assert.Reachable({"(" * 9999}"a"{")" * 9999}, nil) }}',
    "4 MiB": 'func f() { assert.Reachable("a", nil)\n' + "f()\n" * (1 << 20) + "}",
    "64 MiB": "\n" * (65 << 20),
    "too many steps": DOUBLINGS + 'const c60 = ""\nfunc f() { assert.Reachable(c0, nil) }',
    "paths through them": LAYERS + "func w30(m string) { assert.Reachable(m, nil) }",
}


@pytest.mark.parametrize("limit", PAST_LIMITS)
def test_a_limit_is_named_and_the_rest_is_read(tmp_path, limit):
    good = MAIN + 'func main() { assert.Reachable("fine", nil) }'
    write_tree(tmp_path, {"a.go": MAIN + PAST_LIMITS[limit], "b.go": good})
    done = assertcat("list", tmp_path)
    assert limit in done.stdout + done.stderr and '"fine"' in done.stdout


def test_a_lone_carriage_return_ends_neither_a_line_nor_a_comment(tmp_path):
    main = (
        'package\rmain\r\nimport "github.com/antithesishq/antithesis-sdk-go/assert"\r\n'
        'func main() { // off:\rassert.Reachable("in a comment", nil)\r\n'
        "\rassert.Reachable(`ra\rw`, nil)\r\n}\r\r\nfunc other() {}\r\n"
    )
    write_tree(tmp_path, {"main.go": main.encode()})
    sites = assertcat_json("list", tmp_path)["assertions"]
    assert [(site["message"], site["line"]) for site in sites] == [("raw", 4)]
