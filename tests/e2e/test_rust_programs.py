"""What is listed is exactly what programs declare when they are built with the real crate."""

import json
import os
import shutil
import subprocess

import fixture_files
import pytest
from harness import CACHE, assertcat, assertcat_json, write_tree
from random_rust import Program

SEEDS = range(*map(int, os.environ.get("RUST_SEEDS", "0 12").split()))
# Those that are one package, and that rustc accepts.
FIXTURES = ("forms", "messages", "rules", "cfg")
NAMES = [*FIXTURES, *(f"random{seed}" for seed in SEEDS), "shop"]
WORKSPACE = CACHE / "rust" / "programs"
PROGRAMS = CACHE / "rust" / "target" / "debug"

SHOP = """\
fn main() {
    let paid = std::env::args().count() > 0;
    antithesis_sdk::assert_always!(paid, "an order is paid");
    if !paid {
        antithesis_sdk::assert_reachable!("an order is refunded");
    }
}
"""


@pytest.fixture(scope="module")
def catalog():
    """Builds all programs at once, and lists their workspace."""
    shutil.rmtree(WORKSPACE, ignore_errors=True)
    for seed in SEEDS:
        write_tree(WORKSPACE / f"random{seed}", Program(seed).files())
    for fixture in fixture_files.load("rust"):
        if (name := fixture.name.split("/")[-1]) in FIXTURES:
            fixture.lay_out(WORKSPACE / name)
            manifest = WORKSPACE / name / "Cargo.toml"
            manifest.write_text(
                manifest.read_text().replace('"depot-app"', '"depot"').replace("depot", name)
            )
    shop = '[package]\nname = "shop"\nedition = "2021"\n[dependencies]\nantithesis_sdk = "=0.4.0"\n'
    root = '[workspace]\nmembers = ["*"]\nresolver = "2"\n[profile.dev]\ndebug = false\n'
    write_tree(WORKSPACE, {"Cargo.toml": root, "shop/Cargo.toml": shop, "shop/src/main.rs": SHOP})
    flags = {"RUSTFLAGS": "--cfg chaos -Awarnings", "CARGO_INCREMENTAL": "0"}
    build = ["cargo", "build", "-q", "--target-dir", PROGRAMS.parent]
    subprocess.run(build, cwd=WORKSPACE, env=os.environ | flags, check=True)
    answer = assertcat_json("list", WORKSPACE, "--cfg", "chaos")
    assert answer == assertcat_json("list", WORKSPACE, "--cfg", "chaos", "--no-shortcuts")
    assert (answer["unresolved"], answer["unread"]) == ([], [])
    return answer["assertions"]


@pytest.mark.parametrize("name", NAMES)
def test_the_manifest_holds_what_the_program_declares(name, catalog, tmp_path):
    log = tmp_path / "sdk.jsonl"
    environment = {"ANTITHESIS_SDK_LOCAL_OUTPUT": log}
    subprocess.run([PROGRAMS / name], env=environment, capture_output=True, check=True)
    records = [json.loads(line).get("antithesis_assert") for line in log.read_text().splitlines()]
    declared = {
        (
            r["location"]["file"],
            r["location"]["begin_line"],
            r["message"],
            r["display_type"].lower(),
        )
        for r in records
        if r and not r["hit"]
    }
    listed = {
        (site["file"], site["line"], site["message"], site["kind"].replace("_", ""))
        for site in catalog
        if site["in_manifest"] and site["file"].startswith(f"{name}/")
    }
    assert declared
    assert listed == declared


@pytest.mark.usefixtures("catalog")
@pytest.mark.parametrize("command", [PROGRAMS / "shop", "true"], ids=["asserts", "never starts"])
def test_run_fails_a_property_that_is_never_reached(command, tmp_path):
    write_tree(tmp_path, {"template/singleton_driver_buy": f"#!/bin/sh\nexec {command}\n"})
    arguments = ["template", "--catalog", WORKSPACE / "shop", "--timelines", "1"]
    assertcat("run", *arguments, cwd=tmp_path, code=1)
    report = assertcat_json("report", "assertcat-run", cwd=tmp_path, code=1)
    hits = {p["message"]: p["true_hits"] for p in report["properties"] if "order" in p["message"]}
    assert hits == {"an order is paid": int(command != "true"), "an order is refunded": 0}
