"""The real Go and Rust SDKs in containers log through the run's library, and draw from its seed."""

import os

import compiled
import go_corpus
import pytest
from compose_projects import READY, TEMPLATES, Project, shell
from docker_engine import libraries_of
from harness import CACHE, write_tree
from report_helpers import by_message

GO = f"""package main
import ("fmt"; "{go_corpus.SDK}/assert"; "{go_corpus.SDK}/random")
func main() {{ assert.Always(true, "hit", nil); fmt.Println(random.GetRandom()) }}
"""
RUST = """fn main() {
    antithesis_sdk::assert_always!(true, "hit");
    println!("{}", antithesis_sdk::random::get_random());
}
"""
CARGO = """[package]
name = "contained"
edition = "2021"
[profile.dev]
debug = false
[dependencies]
antithesis_sdk = "=0.4.0"
"""


def go_program(folder, is_old=False):
    module = write_tree(folder, {"go.mod": "module shop\ngo 1.19\n", "main.go": GO})
    go_corpus.add_sdk(module, is_old)
    go_corpus.build(module, ".", folder / "program")
    return folder / "program"


def rust_program(folder):
    write_tree(folder, {"Cargo.toml": CARGO, "src/main.rs": RUST})
    # Those of the other tests, whose build of the SDK this shares.
    flags = {"RUSTFLAGS": "--cfg chaos -Awarnings", "CARGO_INCREMENTAL": "0"}
    build = ["cargo", "build", "-q", "--target-dir", CACHE / "rust/target"]
    compiled.run(*build, cwd=folder, env=os.environ | flags)
    return CACHE / "rust/target/debug/contained"


@pytest.mark.parametrize("build", [go_program, rust_program])
def test_a_command_is_heard_and_seeded_whatever_stub_its_image_has(engine, tmp_path, build):
    program = build(tmp_path / "src")
    files = {f"/usr{path}": path.read_bytes() for path in libraries_of([program])}
    files |= {f"{TEMPLATES}/t/singleton_driver_a": program.read_bytes()}
    files |= {"/usr/lib/libvoidstar.so": "a stub"}
    project = Project(engine, tmp_path)
    image = project.image(files, steps=f"RUN chmod -R +x {TEMPLATES} /usr/lib64\nUSER nobody")
    project.write({"app": shell(READY, image)})

    report = project.report("--faults=none", "--timelines=2")
    assert by_message(report)["hit"]["true_hits"] == 2
    first, second = (int(project.printed("0001-*", number)) for number in (1, 2))
    assert first != second
    project.run("--faults=none", "--only-timeline=2")
    assert int(project.printed("0001-*", 2)) == second


def test_an_old_static_go_program_is_heard_or_the_run_stops(engine, tmp_path, monkeypatch):
    monkeypatch.setitem(go_corpus.SETTINGS, "CGO_ENABLED", "0")
    driver = go_program(tmp_path / "src", is_old=True)
    project = Project(engine, tmp_path)
    mounts = [f"{driver}:/driver:ro", f"{driver}:{TEMPLATES}/t/singleton_driver_a:ro"]
    project.write({"app": shell(READY, volumes=mounts)})
    report = project.report("--faults=none", "--timelines=1")
    assert by_message(report)["hit"]["true_hits"] == 1

    image = project.commands(singleton_driver_a="/driver; /driver")
    project.write({"app": shell(READY, image, volumes=mounts[:1])})
    assert "older than 0.8.0" in project.run("--faults=none", "--timelines=1", code=2).stderr
