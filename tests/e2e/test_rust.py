"""Rust through every command, with its options, its settings and its limits."""

import json

import pytest
import saved_images
from harness import assertcat, assertcat_json, write_tree

PADDING = "#" * 300 + "\n"  # longer than the head that an image keeps of every file
MANIFEST = '[package]\nname = "shop"\n[features]\ndefault = ["cards"]\ncards = []\n'
SDK = '[dependencies]\nantithesis_sdk = "0.4"\n'
MAIN = """\
fn main() {
    antithesis_sdk::lifecycle::setup_complete(&details);
    #[cfg(feature = "cards")]
    antithesis_sdk::assert_always!(paid(), "a card is charged");
}
"""
SHOP = {"Cargo.toml": PADDING + MANIFEST + SDK, "src/main.rs": MAIN}
REACHED = 'fn main() { antithesis_sdk::assert_reachable!("reached"); }\n'


def messages(*arguments, **options):
    sites = assertcat_json("list", *arguments, **options)["assertions"]
    return [site["message"] for site in sites if site["in_manifest"]]


def findings(*arguments, **options):
    found = assertcat_json("audit", *arguments, code=None, **options)["findings"]
    return [finding["rule"] for finding in found if finding["severity"] != "note"]


def test_a_manifest_is_built_registered_and_compared(tmp_path):
    shop = write_tree(tmp_path / "shop", SHOP)
    assert {"path": "src/main.rs", "language": "rust"}.items() <= next(
        entry for entry in assertcat_json("walk", shop)["entries"] if entry["path"].endswith(".rs")
    ).items()
    assertcat("build", shop, "-o", tmp_path / "manifest", "--strict")
    log = tmp_path / "sdk.jsonl"
    assertcat("register", tmp_path / "manifest", env={"ANTITHESIS_OUTPUT_DIR": tmp_path})
    records = [json.loads(line).get("antithesis_assert") for line in log.read_text().splitlines()]
    assert [record["message"] for record in records if record] == ["a card is charged"]

    assert findings(shop, "--baseline", tmp_path / "manifest") == []
    write_tree(shop, {"src/main.rs": REACHED})
    assert findings(shop, "--baseline", tmp_path / "manifest") == ["removed-property"]


def test_a_part_of_a_workspace_is_read_with_the_rest_as_context(tmp_path):
    files = {
        "Cargo.toml": MANIFEST + '[workspace]\n[dependencies]\nstore = { path = "store" }\n',
        "src/main.rs": 'fn main() { store::check!("in the program"); }\n',
        "store/Cargo.toml": '[package]\nname = "store"\n' + SDK,
        "store/src/lib.rs": "pub use antithesis_sdk::assert_reachable as check;\n"
        'fn open() { check!("in the library"); }\n',
    }
    write_tree(tmp_path, files)
    assert messages(tmp_path / "src") == ["in the program"]
    assert messages(tmp_path / "store") == ["in the library"]
    assert messages(tmp_path, "--exclude", "store") == ["in the program"]


def test_an_image_keeps_cargo_toml_and_its_registry_raises_no_alarm(tmp_path):
    files = {f"{saved_images.CATALOG}/{name}": text for name, text in SHOP.items()}
    for name in ("antithesis_sdk", "raft"):
        folder = f"root/.cargo/registry/src/index/{name}-0.4.0"
        files[f"{folder}/.cargo-ok"] = ""
        files[f"{folder}/Cargo.toml"] = f'[package]\nname = "{name}"\n'
        files[f"{folder}/src/main.rs"] = "// " + PADDING + REACHED
    image = saved_images.oci(saved_images.Image([files]))
    (tmp_path / "image.tar").write_bytes(saved_images.tar(image))
    with saved_images.piped(tmp_path / "image.tar") as pipe:
        assert messages("--image", "-", "/", stdin=pipe) == ["a card is charged"]
    assert assertcat_json("list", "--image", tmp_path / "image.tar", "/")["unread"] == []
    assert findings("--image", tmp_path / "image.tar") == []


def test_features_that_leave_the_sdk_off_are_an_error(tmp_path):
    features = 'sim = ["antithesis_sdk/full"]\n'
    off = '[dependencies]\nantithesis_sdk = { version = "0.4", default-features = false }\n'
    write_tree(tmp_path, SHOP | {"Cargo.toml": MANIFEST + features + off})
    assert "`full` is off by default" in assertcat("list", tmp_path).stderr
    assert findings(tmp_path) == findings(tmp_path, "--features", "sim") == []
    assert findings(tmp_path, "--features", "cards") == ["sdk-compiled-out"]


def test_cfg_test_makes_programs_of_the_tests(tmp_path):
    write_tree(tmp_path, {"Cargo.toml": MANIFEST + SDK, "tests/it.rs": REACHED})
    assert messages(tmp_path) == []
    assert messages(tmp_path, "--cfg", "test") == ["reached"]
    assert "--cfg takes NAME" in assertcat("list", tmp_path, "--cfg", "not(a)", code=2).stderr


def test_run_takes_features_cfgs_and_wrappers(tmp_path):
    files = {
        "assertcat.toml": '[[wrapper]]\nname = "seen"\nkind = "reachable"\n',
        "shop/Cargo.toml": MANIFEST + "sim = []\n",
        "shop/src/main.rs": '#[cfg(all(chaos, feature = "sim"))]\n'
        'fn main() { m::seen!("a sale"); }\n',
        "template/singleton_driver_idle": "#!/bin/sh\n",
    }
    write_tree(tmp_path, files)
    options = ["--features", "sim", "--cfg", "chaos"]
    done = assertcat(
        "run", "template", "--catalog", "shop", "--timelines", "1", *options, cwd=tmp_path, code=1
    )
    assert "a sale" in done.stdout
    report = assertcat_json("report", "assertcat-run", cwd=tmp_path, code=1)
    assert " ".join(options) in report["runs"][0]["repeat"]


@pytest.mark.parametrize(
    ("table", "error"),
    [
        ('kind = "always"', ":1: a wrapper's `name` must be"),
        ('name = "a::b!"\nkind = "always"', ":2: a wrapper's `name` must be"),
        ('name = ["a", 1]\nkind = "always"', ":2: a wrapper's `name` must be"),
        ('name = "a"\nkind = "often"', ":3: a wrapper's `kind` must be one of always, "),
        ('name = "a"\nkind = "always"\nmessage = 0', ":4: a wrapper's `message` must be"),
        ('name = "a"\nkind = "always"\nformat = "{message} {line}"', ":4: a wrapper's `format`"),
        ('name = "a"\nkind = "always"\nformat = "fixed"', ":4: a wrapper's `format`"),
        ('name = "a"\nposition = 1', ':3: a wrapper has no "position"'),
    ],
)
def test_a_faulty_wrapper_is_refused_by_its_line(table, error, tmp_path):
    write_tree(tmp_path, {"assertcat.toml": f"[[wrapper]]\n{table}\n"})
    assert error in assertcat("list", tmp_path, code=2).stderr


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("src/big.rs", REACHED + "//" + "x" * 2**24, "larger than the limit of 16 MiB"),
        ("src/deep.rs", REACHED + "(" * 300 + ")" * 300, "nested deeper than the limit of 256"),
        ("src/own.rs", REACHED + '#[path = "own.rs"] mod a;' * 2, "than the limit of 64"),
        ("sub/Cargo.toml", "[#package]\n", "not valid TOML"),
        ("sub/Cargo.toml", "[pé\n", "not valid TOML"),
    ],
    ids=["size", "nesting", "module cycle", "manifest", "letter in a manifest"],
)
def test_a_bad_file_is_reported_and_the_scan_goes_on(name, text, reason, tmp_path):
    write_tree(tmp_path, SHOP | {name: text, "sub/main.rs": REACHED})
    answer = assertcat_json("list", tmp_path)
    assert [(each["file"], reason in each["reason"]) for each in answer["unread"]] == [(name, True)]
    assert "a card is charged" in [site["message"] for site in answer["assertions"]]


def test_valid_code_that_the_grammar_refuses_is_no_syntax_error(tmp_path):
    statements = [
        "let part = &raw[1..];",
        'unsafe extern "C" { pub safe fn ready(); }',
        "Pair { a, .. } = pair;",
        "let offset: Offset<-1> = Offset;",
    ]
    files = {f"{n}.rs": REACHED.replace("{", "{" + text) for n, text in enumerate(statements)}
    assert assertcat_json("list", write_tree(tmp_path, files))["unread"] == []
    write_tree(tmp_path, {"0.rs": REACHED.replace("{", "{ let a = 1 let b = 2;")})
    assert findings(tmp_path) == ["syntax-error"]


@pytest.mark.parametrize("space", ["\x85", "\u200e", "\u200f", "\u2028", "\u2029"], ids=ascii)
def test_a_space_beyond_ascii_ends_a_word_and_stays_in_a_message(tmp_path, space):
    main = 'use antithesis_sdk::*; fn main() { ~assert_reachable~!(~r"a~b"~); }\n'
    write_tree(tmp_path, {"main.rs": main.replace("~", space).encode()})
    assert messages(tmp_path) == [f"a{space}b"]
