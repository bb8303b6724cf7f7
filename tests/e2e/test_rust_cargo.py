"""The manifest holds the assertions of the packages and features that the real cargo picks."""

import os
import subprocess

import pytest
from harness import assertcat_json, write_tree

# Stands in for the SDK, so that each build takes a moment: a program prints what it holds.
SDK = '#[macro_export] macro_rules! assert_reachable { ($m:expr) => { println!("{}", $m) } }'


def package(folder, name, code, more="", version="1.0.0", edition="2021", file="lib.rs"):
    head = f'[package]\nname = "{name}"\nversion = "{version}"\nedition = "{edition}"\n'
    return {
        f"{folder}/Cargo.toml": f'{head}[dependencies]\nantithesis_sdk = "0.4"\n{more}\n',
        f"{folder}/src/{file}": code,
    }


def program(folder, used, more, **options):
    return package(
        folder, folder, f"fn main() {{ {used}::run() }}", more, file="main.rs", **options
    )


def raft(folder, **options):
    code = f'pub fn run() {{ antithesis_sdk::assert_reachable!("{folder}"); }}'
    return package(folder, "raft", code, **options)


def store(more=""):
    code = 'pub fn run() { antithesis_sdk::assert_reachable!("store"); raft::run() }'
    return package("store", "store", code, f'raft = "1"\n{more}')


def downloaded(files):
    """As `cargo vendor` leaves packages."""
    folders = {name.removesuffix("/Cargo.toml") for name in files if name.endswith("/Cargo.toml")}
    return files | {f"{folder}/.cargo-checksum.json": '{"files": {}}' for folder in folders}


def sdk_in(folder):
    manifest = '[package]\nname = "antithesis_sdk"\nversion = "0.4.0"\n[features]\nfull = []\n'
    return downloaded({f"{folder}/sdk/Cargo.toml": manifest, f"{folder}/sdk/src/lib.rs": SDK})


def source(name, folder):
    return f'[source.crates-io]\nreplace-with = "{name}"\n[source.{name}]\ndirectory = "{folder}"\n'


def vendoring(folder):
    config = {f"{folder}/.cargo/config.toml": source("vendored", "vendor")}
    return config | sdk_in(f"{folder}/vendor") | downloaded(raft(f"{folder}/vendor/raft"))


def patch(folder):
    return f'[patch.crates-io]\nraft = {{ path = "{folder}" }}\n'


def with_features(edition, more, store_edition="2021"):
    code = "".join(
        f'#[cfg({condition})] antithesis_sdk::assert_reachable!("{name}");'
        for name, condition in [("on", 'feature = "chaos"'), ("off", 'not(feature = "chaos")')]
    )
    features = "[features]\nchaos = []"
    return (
        program("app", "store", f"{STORE}\n{more}", edition=edition)
        | package("store", "store", f"pub fn run() {{ {code} }}", features, edition=store_edition)
        | package("tool", "tool", "", CHAOS)
        | package("derive", "derive", "", f"{CHAOS}\n[lib]\nproc-macro = true")
        | package("pipes", "pipes", "", f"[target.'cfg(windows)'.dependencies]\n{CHAOS}")
        | package("old", "old", "", f"[build-dependencies]\n{CHAOS}", edition="2018")
    )


RAFT = 'raft = "1"\n'
STORE = 'store = { path = "../store" }\n'
CHAOS = 'store = { path = "../store", features = ["chaos"] }'
APP = program("app", "raft", RAFT)
REGISTRY = sdk_in("registry") | downloaded(raft("registry/raft"))
REGISTRY |= downloaded(raft("registry/raft-2", version="2.0.0"))
TREES = {
    "a patch in the configuration": APP | raft("ours") | {".cargo/config.toml": patch("ours")},
    "the nearest configuration beats the others and the manifest": (
        program("app", "raft", RAFT + patch("../a"))
        | raft("a")
        | raft("b")
        | raft("c")
        | {".cargo/config.toml": patch("b"), "app/.cargo/config": patch("../c")}
    ),
    "paths, to a folder above the package": (
        APP | raft("forks/ours", version="3.0.0") | {".cargo/config.toml": 'paths = ["forks"]'}
    ),
    "paths beat a path": (
        program("app", "raft", 'raft = { path = "../a" }')
        | raft("a")
        | raft("b")
        | {".cargo/config.toml": 'paths = ["b"]'}
    ),
    "two vendor folders": (
        program("a", "store", STORE)
        | program("b", "store", STORE)
        | store()
        | vendoring("a")
        | vendoring("b")
    ),
    "a vendor folder that is not the source": (
        APP | vendoring("app") | downloaded(raft("app/old/raft", version="1.0.1"))
    ),
    "a vendored copy of another version": (
        program("app", "raft", 'raft = "2"') | downloaded(raft("app/vendor/raft"))
    ),
    "the program's patch holds in another workspace": (
        program("app", "store", STORE + patch("../ours"))
        | store(patch("../theirs"))
        | raft("ours")
        | raft("theirs")
    ),
    "a dependency's patch does not": (
        program("app", "store", STORE) | store(patch("../theirs")) | raft("theirs")
    ),
    "two patches of one dependency": (
        program("a", "store", STORE + patch("../ours"))
        | program("b", "store", STORE + patch("../theirs"))
        | store()
        | raft("ours")
        | raft("theirs")
    ),
}
VERSIONS = ["0.0.3", "0.0.4", "0.6.0", "0.7.1", "1.2.3", "1.3.0"]
MANY = {"app/.cargo/config.toml": source("vendored", "vendor")} | sdk_in("app/vendor")
for version in VERSIONS:
    MANY |= downloaded(raft(f"app/vendor/raft-{version}", version=version))
for wanted in [">= 0.5, < 0.7", "<=0.7", ">0.7", "0", "0.0.3", "~1.2", "1.2.*", "=1.2.3", "1.2"]:
    TREES[f"vendored versions and {wanted}"] = program("app", "raft", f'raft = "{wanted}"') | MANY
TREES["a patch that is too old"] = (
    program("app", "raft", 'raft = "1.2"\n' + patch("../ours")) | raft("ours") | MANY
)
ASKERS = {
    "a build dependency": f"[build-dependencies]\n{CHAOS}",
    "what one depends on": '[build-dependencies]\ntool = { path = "../tool" }',
    "a dev-dependency": f"[dev-dependencies]\n{CHAOS}",
    "a procedural macro": 'derive = { path = "../derive" }',
    "a dependency's platform": 'pipes = { path = "../pipes" }',
    "an older dependency": 'old = { path = "../old" }',
}
for asker, lines in ASKERS.items():
    TREES[f"resolver 1 and {asker}"] = with_features("2018", lines)
    TREES[f"resolver 2 and {asker}"] = with_features("2021", lines)


def cargo(tmp_path, folder, *arguments):
    settings = {"CARGO_HOME": str(tmp_path / "home"), "CARGO_TARGET_DIR": str(tmp_path / "target")}
    return subprocess.check_output(
        ["cargo", *arguments, "-q", "--offline"],
        cwd=folder,
        env=os.environ | settings | {"CARGO_INCREMENTAL": "0"},
        text=True,
    )


@pytest.mark.parametrize("name", TREES)
def test_the_manifest_holds_what_cargo_builds(name, tmp_path):
    tree = write_tree(tmp_path / "tree", TREES[name])
    write_tree(tmp_path, REGISTRY | {"home/config.toml": source("registry", "registry")})
    built = set()
    for main in tree.glob("*/src/main.rs"):
        lines = cargo(tmp_path, main.parent.parent, "run").split()
        assert lines
        built |= {line for line in lines if not line.startswith("registry/")}
    answer = assertcat_json("list", tree)
    assert answer == assertcat_json("list", tree, "--no-shortcuts")
    assert (answer["unresolved"], answer["unread"]) == ([], [])
    listed = [site["message"] for site in answer["assertions"] if site["in_manifest"]]
    assert sorted(listed) == sorted(built)


@pytest.mark.parametrize("is_configured", [True, False])
def test_the_lock_chooses_among_compatible_copies(tmp_path, is_configured):
    app = write_tree(tmp_path / "tree", program("app", "raft", 'raft = "=1.2.3"') | MANY) / "app"
    cargo(tmp_path, app, "generate-lockfile")
    write_tree(app.parent, APP)
    built = cargo(tmp_path, app, "run").split()
    if not is_configured:
        (app / ".cargo/config.toml").unlink()
    listed = [site["message"] for site in assertcat_json("list", app)["assertions"]]
    assert listed == built == ["app/vendor/raft-1.2.3"]


def test_a_vendor_folder_outside_the_catalog_is_read_for_its_macros(tmp_path):
    files = APP | vendoring("app")
    files["app/vendor/raft/src/lib.rs"] = "pub use antithesis_sdk::assert_reachable as must;"
    files["app/src/main.rs"] = 'fn main() { raft::must!("elected") }'
    sites = assertcat_json("list", write_tree(tmp_path, files) / "app/src")["assertions"]
    assert [(site["message"], site["in_manifest"]) for site in sites] == [("elected", True)]


def test_a_broken_configuration_is_reported(tmp_path):
    write_tree(tmp_path, APP | {".cargo/config.toml": "\n[patch\n"})
    [row] = assertcat_json("list", tmp_path)["unread"]
    assert (row["file"], row["line"]) == (".cargo/config.toml", 2)
    assert "not valid TOML" in row["reason"]
