"""What audit says of compiled programs, against real compilers, SDKs and loaders."""

import json
import os
import random
import shutil
import struct
import subprocess
from pathlib import Path

import go_corpus
import pytest
from compiled import damaged_copies, run
from harness import CACHE, assertcat, write_tree
from saved_images import Image, oci, piped, tar

COMMAND = "/opt/antithesis/test/v1/t/parallel_driver_a"
RULES = "wrong-architecture,missing-library,uncataloged-program,missing-symbols"
GLIBC = "/lib64/ld-linux-x86-64.so.2"
LIBC = "/lib/x86_64-linux-gnu/libc.so.6"
MUSL = "/lib/ld-musl-x86_64.so.1"
RPATH = "-Wl,--disable-new-dtags,-rpath,"
RUNPATH = "-Wl,--enable-new-dtags,-rpath,"
SHOP = f'package main\n{go_corpus.IMPORT}func main() {{ assert.Reachable("an order ran", nil) }}\n'


def host_files(*paths):
    return {path: Path(path).read_bytes() for path in paths}


def save(folder, files, method="gzip", platform="linux/amd64", **settings):
    layer = {
        name: (content, {"mode": 0o755}) if isinstance(content, bytes) else content
        for name, content in files.items()
    }
    image = Image([layer], platform=platform, settings=settings)
    (path := folder / "image.tar").write_bytes(tar(oci(image, method=method)))
    return path


def audit(*arguments, rules=RULES, **options):
    done = assertcat("audit", *arguments, "--select", rules, "--format=json", code=None, **options)
    assert done.returncode < 2 and "could not look" not in done.stderr, done.stderr
    return json.loads(done.stdout)["findings"]


def summary(findings):
    return [(finding["rule"], finding["severity"]) for finding in findings]


def compile_c(folder, name, source, *options, compiler="gcc"):
    run(compiler, "-xc", "-", "-xnone", "-o", name, "-L.", *options, input=source, cwd=folder)
    return (folder / name).read_bytes()


def program_with_libraries(folder, compiler, of_program=(), of_library=()):
    """The program needs libouter.so, which needs libinner.so."""

    def build(name, source, *options):
        return compile_c(folder, name, source, *options, compiler=compiler)

    inner = build("libinner.so", "int inner() { return 0; }", "-shared")
    source = "int inner(); int outer() { return inner(); }"
    outer = build("libouter.so", source, "-shared", "-fPIC", "-linner", *of_library)
    source = "int outer(); int main() { return outer(); }"
    return build("program", source, "-louter", "-Wl,-rpath-link,.", *of_program), outer, inner


def starts(root, environment):
    script = "import os, sys; os.chroot(sys.argv[1]); os.chdir('/'); "
    script += "os.execve(sys.argv[2], ['a'], dict(v.split('=') for v in sys.argv[3:]))"
    command = ["unshare", "-r", shutil.which("python3"), "-c", script, root, COMMAND, *environment]
    return subprocess.run(command, capture_output=True).returncode == 0


# The folders of the two libraries, more, and whether it starts with glibc and with musl.
SEARCHES = {
    "default folder": ("/usr/lib", "/lib", {}, True, True),
    "need of a need": ("/usr/lib", None, {}, False, False),
    "/usr/local/lib": ("/usr/local/lib", "/lib", {}, False, True),
    "RPATH is inherited": ("/x", "/x", {"program": [RPATH + "/x"]}, True, True),
    "RUNPATH is not": ("/x", "/x", {"program": [RUNPATH + "/x"]}, False, True),
    "RUNPATH hides RPATH": (
        *("/x", "/x", {"program": [RPATH + "/x"], "library": [RUNPATH + "/y"]}),
        *(False, True),
    ),
    "$ORIGIN": (
        *("/app/lib", "/app/lib/more"),
        {"program": [RUNPATH + "$ORIGIN/../lib"], "library": [RUNPATH + "${ORIGIN}/more"]},
        *(True, True),
    ),
    "LD_LIBRARY_PATH": ("/x", "/y", {"env": ["LD_LIBRARY_PATH=/x:y"]}, True, True),
    "ld.so.conf alone": ("/x", "/x", {"configured": True}, False, False),
    "the cache": ("/x", "/x", {"configured": True, "cached": True}, True, False),
    "musl's path file": ("/x", "/y", {"musl": "/x\n/y\n"}, False, True),
    "which replaces the default": ("/x", "/lib", {"musl": "/x\n"}, False, False),
}


@pytest.mark.parametrize("compiler", ["gcc", "musl-gcc"])
@pytest.mark.parametrize("search", SEARCHES)
def test_a_library_is_missing_where_the_real_loader_misses_it(search, compiler, tmp_path):
    outer_folder, inner_folder, more, with_glibc, with_musl = SEARCHES[search]
    works = with_glibc if compiler == "gcc" else with_musl
    program, outer, inner = program_with_libraries(
        tmp_path, compiler, more.get("program", ()), more.get("library", ())
    )
    files = host_files(GLIBC, LIBC) if compiler == "gcc" else host_files(MUSL)
    files |= {"/app/bin/program": program, f"{outer_folder}/libouter.so": outer}
    files[COMMAND] = Path("/app/bin/program")
    if inner_folder:
        files[f"{inner_folder}/libinner.so"] = inner
    if more.get("configured"):
        files["/etc/ld.so.conf"] = "include /etc/ld.so.conf.d/*.conf\n"
        files["/etc/ld.so.conf.d/x.conf"] = "# ours\n/x\n"
    if "musl" in more:
        files["/etc/ld-musl-x86_64.path"] = more["musl"]
    # Both loaders ask /proc for $ORIGIN.
    root = write_tree(tmp_path / "root", files | {"/proc/self/exe": files[COMMAND]})
    run("chmod", "-R", "+x", root)
    if more.get("cached"):
        run("unshare", "-r", "/sbin/ldconfig", "-r", root)
        files["/etc/ld.so.cache"] = (root / "etc/ld.so.cache").read_bytes()
    assert starts(root, more.get("env", [])) == works

    found = audit("--image", save(tmp_path, files, "plain", Env=more.get("env", [])))
    assert summary(found) == [("missing-library", "error")] * (not works)
    if search == "ld.so.conf alone" and compiler == "gcc":
        assert "RUN ldconfig" in found[0]["help"]


def test_every_way_to_read_an_image_gives_the_same_finding(tmp_path):
    program, outer, _ = program_with_libraries(tmp_path, "gcc")
    files = host_files(GLIBC, LIBC) | {COMMAND: program, "/usr/lib/libouter.so": outer}
    found = audit("--image", image := save(tmp_path, files))
    assert "libinner.so (for /usr/lib/libouter.so) is not in the image" in found[0]["message"]
    assert audit("--image", image, "--no-shortcuts") == found
    for temporary in (tmp_path, tmp_path / "none"):
        with piped(image) as pipe:
            assert audit("--image", "-", stdin=pipe, env={"TMPDIR": temporary}) == found
    assert audit("--root", write_tree(tmp_path / "root", files)) == found


def test_a_missing_loader_is_one_finding_for_all_programs(tmp_path):
    program = compile_c(tmp_path, "program", "int main() {}")
    files = host_files(MUSL) | {COMMAND: program, f"{COMMAND}2": program, "/bin/server": program}
    files |= {"/bin/unused": program, f"{COMMAND}3": "#!/bin/server\n"}
    files[f"{COMMAND}4"] = compile_c(tmp_path, "static", "int main() {}", "-static")
    [found] = audit("--image", save(tmp_path, files))
    assert found["message"] == (
        "server, parallel_driver_a and parallel_driver_a2 cannot start: "
        f"the loader {GLIBC} is not in the image"
    )


def test_a_library_that_is_too_old(tmp_path):
    def library(version):
        (tmp_path / "versions").write_text(version + " { global: *; };")
        options = ["-shared", "-Wl,--version-script=versions,-soname,libv.so"]
        return compile_c(tmp_path, "libv.so", "int v() { return 0; }", *options)

    old, new = library("V1"), library("V2")
    program = compile_c(tmp_path, "program", "int v(); int main() { return v(); }", "-lv")
    for name, content, works in [("old", old, False), ("new", new, True)]:
        files = host_files(GLIBC, LIBC) | {COMMAND: program, "/lib/libv.so": content}
        run("chmod", "-R", "+x", root := write_tree(tmp_path / name, files))
        assert starts(root, []) == works
        found = audit("--root", root)
        assert ["lacks the version V2" in f["message"] for f in found] == [True] * (not works)


def test_what_is_not_amd64(tmp_path):
    source = "int _start() {}"
    options = ["--target=aarch64-linux-gnu", "-nostdlib", "-static", "-fuse-ld=lld"]
    arm = compile_c(tmp_path, "arm", source, *options, compiler="clang-19")
    [found] = audit("--image", save(tmp_path, {COMMAND: arm}, platform="linux/arm64/v8"))
    assert found["message"] == "the image is for linux/arm64/v8"
    [found] = audit("--image", save(tmp_path, {COMMAND: arm, "/bin/spare": arm}))
    assert (found["file"], found["message"]) == (COMMAND, "parallel_driver_a is built for arm64")
    for command in (["server"], ["tini", "--", "/bin/server"], ["sh", "-c", "exec server $X"]):
        [found] = audit("--image", save(tmp_path, {"/bin/server": arm}, Cmd=command))
        assert (found["rule"], found["file"]) == ("wrong-architecture", "/bin/server")


def test_libvoidstar_and_the_symbols_of_a_native_program(tmp_path):
    stub = "void __sanitizer_cov_trace_pc_guard() {} void __sanitizer_cov_trace_pc_guard_init() {}"
    voidstar = compile_c(tmp_path, "libvoidstar.so", stub, "-shared")

    def instrumented(source):
        options = ["-c", "-fsanitize-coverage=trace-pc-guard"]
        compile_c(tmp_path, "a.o", source, *options, compiler="clang-19")
        return compile_c(tmp_path, "program", "", "a.o", "-lvoidstar", "-Wl,--build-id", "-s")

    program, other = instrumented("int main() {}"), instrumented("int main() { return 1; }")
    files = host_files(GLIBC, LIBC) | {"/app/server": program}
    no_symbols = ("missing-symbols", "warning")
    found = audit("--image", save(tmp_path, files, "plain"))
    assert summary(found) == [("missing-library", "warning"), no_symbols]
    files["/usr/lib/libvoidstar.so"] = voidstar
    for symbols, expected in [
        ({"/symbols/server": Path("/app/server")}, []),
        ({"/symbols": program}, []),
        ({"/symbols/server": Path("/build/server")}, [no_symbols]),
        ({"/symbols/server": other}, [no_symbols]),
    ]:
        assert summary(audit("--image", save(tmp_path, files | symbols, "plain"))) == expected


def test_damaged_programs_never_stop_an_audit(tmp_path):
    program, outer, inner = program_with_libraries(tmp_path, "gcc")
    sections = struct.unpack_from("<Q", program, 40)[0]
    seeded = random.Random(1)
    copies = [head + program[1800:] for head in damaged_copies(program[:1800], seeded, 200)]
    copies += [program[:sections] + end for end in damaged_copies(program[sections:], seeded, 50)]
    copies += [program[:size] for size in range(0, len(program), 397)]
    files = {f"{COMMAND}{number}": copy for number, copy in enumerate(copies)}
    files |= host_files(GLIBC, LIBC) | {"/lib/libouter.so": outer, "/lib/libinner.so": inner}
    found = audit("--image", save(tmp_path, files))
    assert 0 < len(found) < len(copies) / 2


@pytest.fixture
def shop(tmp_path):
    module = write_tree(tmp_path / "shop", {"go.mod": "module shop\n\ngo 1.19\n", "main.go": SHOP})
    go_corpus.add_sdk(module)
    return module


def sdk_rules(tmp_path, more=(), **settings):
    files = {"/app/shop": (tmp_path / "program").read_bytes()} | dict(more)
    image = save(tmp_path, files, "plain", **settings)
    return [f["rule"] for f in audit("--image", image, rules="uncataloged-program,missing-symbols")]


def test_a_go_program_is_declared_by_a_manifest_of_its_own_sources(shop, tmp_path):
    go_corpus.build(shop, ".", tmp_path / "program")
    assert sdk_rules(tmp_path) == ["uncataloged-program"]
    entry_point = ["/assertcat", "register", "/manifest", "--"]
    for text, expected in [(SHOP, []), (SHOP.replace("ran", "left"), ["uncataloged-program"])]:
        (shop / "main.go").write_text(text)
        assertcat("build", shop, "-o", tmp_path / "manifest")
        manifest = {
            str(path.relative_to(tmp_path)): path.read_text()
            for path in (tmp_path / "manifest").rglob("*.json")
        }
        assert sdk_rules(tmp_path, manifest, Entrypoint=entry_point) == expected


@pytest.mark.skipif(not go_corpus.has_instrumentor(), reason="the instrumentor needs Go 1.24")
def test_stripped_go_programs_with_and_without_the_real_instrumentors(shop, tmp_path):
    def build(module, *options):
        go_corpus.go(module, "build", "-ldflags=-s -w", *options, "-o", tmp_path / "program", ".")

    def declares():
        (log := tmp_path / "log").unlink(missing_ok=True)
        run(tmp_path / "program", env={"ANTITHESIS_SDK_LOCAL_OUTPUT": log})
        return '"hit":false' in log.read_text()

    build(shop)
    assert not declares() and sdk_rules(tmp_path) == ["uncataloged-program"]
    build(shop, "-tags=no_antithesis_sdk")
    assert sdk_rules(tmp_path) == []

    tool = go_corpus.build_instrumentor(tmp_path)
    (out := tmp_path / "out").mkdir()
    run(tool, shop, out, env=os.environ | go_corpus.SETTINGS)
    build(out / "customer")
    [table] = (out / "symbols").iterdir()
    assert declares() and sdk_rules(tmp_path) == ["missing-symbols"]
    assert sdk_rules(tmp_path, {"/symbols/go-0123456789ab.sym.tsv": "a"}) == ["missing-symbols"]
    assert sdk_rules(tmp_path, {f"/symbols/{table.name}": table.read_text()}) == []

    run(tool, "-assert_only", shop, env=os.environ | go_corpus.SETTINGS)
    build(shop)
    assert declares() and sdk_rules(tmp_path) == []


def test_a_rust_program_that_never_calls_init(tmp_path):
    source = 'fn main() { %s if std::env::args().count() > 9 { assert_reachable!("many"); } }\n'
    source = "use antithesis_sdk::prelude::*;\n" + source
    package = '[package]\nname = "inits"\nedition = "2021"\n[dependencies]\n'
    package += 'antithesis_sdk = "=0.4.0"\n[workspace]\n[profile.dev]\ndebug = false\n'
    files = {
        "src/bin/with_init.rs": source % "antithesis_init();",
        "src/bin/no_init.rs": source % "",
    }
    write_tree(tmp_path, files | {"Cargo.toml": package})
    flags = {"RUSTFLAGS": "--cfg chaos -Awarnings", "CARGO_INCREMENTAL": "0"}
    target = CACHE / "rust" / "target"
    run("cargo", "build", "-q", "--target-dir", target, cwd=tmp_path, env=os.environ | flags)
    for name, declares in {"with_init": True, "no_init": False}.items():
        shutil.copy(target / "debug" / name, program := tmp_path / "program")
        run(program, env={"ANTITHESIS_SDK_LOCAL_OUTPUT": (log := tmp_path / f"{name}.log")})
        assert (log.exists() and "many" in log.read_text()) == declares
        assert sdk_rules(tmp_path) == ["uncataloged-program"] * (not declares)
        run("strip", program)
        assert sdk_rules(tmp_path) == []


@pytest.mark.skipif(not go_corpus.has_instrumentor(), reason="the instrumentor needs Go 1.24")
@pytest.mark.parametrize("is_old", [False, True], ids=["new SDK", "old SDK"])
def test_the_fix_for_a_dockerfile_gives_its_programs_a_catalog(is_old, tmp_path):
    build = (
        f"RUN go build -o {tmp_path}/out/a a/main.go && go build -o {tmp_path}/out/b ./b/main.go"
    )
    lines = ["FROM golang:1.24", f"WORKDIR {tmp_path}/shop", "COPY . .", build]
    lines += [f"RUN mkdir -p {Path(COMMAND).parent} && cp {tmp_path}/out/a {COMMAND}"]
    files = {"go.mod": "module shop\n\ngo 1.24\n", "Dockerfile": "\n".join(lines)}
    module = write_tree(tmp_path / "shop", files | {"a/main.go": SHOP, "b/main.go": SHOP})
    go_corpus.add_sdk(module, is_old)
    [found] = audit(module)
    assert (found["rule"], found["file"], found["line"]) == ("uncataloged-program", "Dockerfile", 4)

    lines[3:4] = steps = [line for line in found["help"].splitlines() if line.startswith("RUN ")]
    (module / "Dockerfile").write_text("\n".join(lines))
    assert audit(module) == []
    for step in steps:
        run("sh", "-c", step[4:], cwd=module, env=os.environ | go_corpus.SETTINGS)
    for name in "ab":
        run(tmp_path / "out" / name, env={"ANTITHESIS_SDK_LOCAL_OUTPUT": (log := tmp_path / name)})
        assert '"hit":false' in log.read_text()


def test_a_checked_in_program_is_judged_only_by_what_the_dockerfile_shows(tmp_path):
    compile_c(tmp_path, "program", "int main() {}")
    for base, expected in {"debian:12": [], "scratch": [("missing-library", "error")]}.items():
        (tmp_path / "Dockerfile").write_text(f"FROM {base}\nCOPY program {COMMAND}\n")
        assert summary(audit(tmp_path)) == expected
