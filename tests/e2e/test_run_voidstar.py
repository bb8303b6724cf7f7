"""The SDKs log through the run's own libvoidstar.so, and draw their numbers from its seed."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import compiled
import go_corpus
import pytest
from harness import CACHE, PROGRAM, SANITIZED, assertcat, python_sdk, write_tree
from report_helpers import by_message, record, run_json, shell_template, verdicts

pytestmark = pytest.mark.skipif(
    SANITIZED and os.geteuid() != 0, reason="a sanitizer's thread forbids a user namespace"
)
NOT_SEEDED = "the seed does not reach"

# Loads the library as the C++ SDK does. `main` follows.
C_PRELUDE = f"""#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
const char* const hit = {json.dumps(record("hit").strip())};
void (*send)(const char*, size_t);
unsigned long (*draw)(void);
void load(void) {{
  if (access("/usr/lib/libvoidstar.so", F_OK) != 0) return;
  void* library = dlopen("/usr/lib/libvoidstar.so", RTLD_NOW);
  if (!library) puts("Can not load the Antithesis native library"), exit(255);
  send = dlsym(library, "fuzz_json_data");
  draw = dlsym(library, "fuzz_get_random");
}}
"""


def c_driver(folder, source, *compiler):
    (folder / "t").mkdir(exist_ok=True)
    command = [*(compiler or ["gcc"]), "-x", "c", "-", "-o", folder / "t/singleton_driver_a"]
    compiled.run(*command, "-pthread", input=C_PRELUDE + source)


def printed(folder, *arguments, seed=1, **options):
    """The sorted lines that each start of a command printed, by timeline and file."""
    report = run_json(folder, "--timelines=2", f"--seed={seed}", *arguments, **options)
    assert report["torn_lines"] == 0
    paths = sorted(folder.glob("out/timeline-*/0*.log"))
    return report, [sorted(path.read_text().splitlines()) for path in paths]


def check_seeded(folder, hits=1, lines=1, **options):
    """For a singleton driver that prints random numbers, and hits "hit"."""
    report, first = printed(folder, **options)
    assert by_message(report)["hit"]["true_hits"] == 2 * hits
    assert printed(folder, **options)[1] == first
    other = printed(folder, seed=2, **options)[1]
    assert len({line.split()[-1] for start in first + other for line in start}) == 4 * lines


PYTHON = f"""#!{sys.executable}
from antithesis import assertions, random
assertions.always(True, "hit", {{}})
print(random.get_random())
"""


@pytest.mark.parametrize("version", ["0.2.0", "0.4.0"])
def test_the_python_sdk(tmp_path, version):
    write_tree(tmp_path, {"t/singleton_driver_a.py": PYTHON})
    check_seeded(tmp_path, env={"PYTHONPATH": python_sdk(version)})


GO = f"""package main
import ("fmt"; "{go_corpus.SDK}/assert"; "{go_corpus.SDK}/random")
func main() {{ assert.Always(true, "hit", nil); fmt.Println(random.GetRandom()) }}
"""


@pytest.mark.parametrize("is_old", [True, False])
def test_the_go_sdk_with_cgo_and_without(tmp_path, is_old, monkeypatch):
    module = write_tree(tmp_path / "src", {"go.mod": "module shop\ngo 1.19\n", "main.go": GO})
    go_corpus.add_sdk(module, is_old)
    go_corpus.build(module, ".", tmp_path / "t/singleton_driver_a")
    check_seeded(tmp_path)
    monkeypatch.setitem(go_corpus.SETTINGS, "CGO_ENABLED", "0")
    go_corpus.build(module, ".", tmp_path / "t/singleton_driver_a")
    assert by_message(printed(tmp_path, code=None)[0])["hit"]["true_hits"] == 2


def test_the_rust_sdk(tmp_path):
    manifest = '[package]\nname = "draw"\nedition = "2021"\n[profile.dev]\ndebug = false\n'
    manifest += '[dependencies]\nantithesis_sdk = "=0.4.0"\n'
    source = 'fn main() { antithesis_sdk::assert_always!(true, "hit");\n'
    source += 'println!("{}", antithesis_sdk::random::get_random()); }\n'
    write_tree(tmp_path / "src", {"Cargo.toml": manifest, "src/main.rs": source})
    flags = {"RUSTFLAGS": "--cfg chaos -Awarnings", "CARGO_INCREMENTAL": "0"}
    build = ["cargo", "build", "-q", "--target-dir", CACHE / "rust/target"]
    compiled.run(*build, cwd=tmp_path / "src", env=os.environ | flags)
    shell_template(tmp_path / "t", singleton_driver_a=CACHE / "rust/target/debug/draw")
    check_seeded(tmp_path)


def test_the_java_sdk(tmp_path):
    source = """import com.antithesis.sdk.*;
class Draw { public static void main(String[] words) {
  Assert.always(true, "hit", null);
  System.out.println("drew " + Random.getRandom());
} }"""
    write_tree(tmp_path, {"Draw.java": source})
    compiled.javac(tmp_path / "classes", [tmp_path / "Draw.java"])
    java = f"java -XX:TieredStopAtLevel=1 -Djava.io.tmpdir=. -cp {compiled.class_path('classes')}"
    java += " Draw 2>&1 | grep drew"
    shell_template(tmp_path / "t", singleton_driver_a=java)
    check_seeded(tmp_path)


FORKS_AND_THREADS = """
void* work(void* unused) {
  char* text = malloc(100000);
  for (int i = 0; i < 20; ++i) send(text, sprintf(text, "%s%*s", hit, 90000, ""));
  return unused;
}
int main(void) {
  load();
  srand(getpid());
  int place = 0;
  for (int i = 0; i < 2; ++i) place = 2 * place + (fork() == 0);
  usleep(rand() * (1u + place) % 30000);
  pthread_t threads[3];
  for (int i = 0; i < 3; ++i) pthread_create(threads + i, 0, work, 0);
  for (int i = 0; i < 3; ++i) pthread_join(threads[i], 0);
  printf("%d %lu\\n", place, draw());
  while (wait(0) > 0) {}
}"""


@pytest.mark.parametrize("compiler", ["gcc", "musl-gcc"])
def test_forks_draw_their_own_numbers_and_no_long_record_is_torn(tmp_path, compiler):
    c_driver(tmp_path, FORKS_AND_THREADS, compiler)
    check_seeded(tmp_path, hits=4 * 3 * 20, lines=4)


DRAW = (
    'int main(int n, char** words) { load(); printf("%s %lu\\n", n > 1 ? words[1] : "", draw()); }'
)


def test_children_get_the_same_numbers_in_whichever_order_they_come(tmp_path):
    c_driver(tmp_path, DRAW)
    (tmp_path / "t/singleton_driver_a").rename(tmp_path / "draw")
    script = 'for name in $ORDER; do ./draw $name "$(mktemp -u)" $(date +%N); done; env -i ./draw c'
    shell_template(tmp_path / "t", singleton_driver_a=script)
    first = printed(tmp_path, env={"ORDER": "a a b"})[1]
    assert len({line.split()[1] for start in first for line in start}) == 8
    assert printed(tmp_path, env={"ORDER": "b a a"})[1] == first
    assert printed(tmp_path, "--only-timeline=2", env={"ORDER": "a b a"})[1] == first[1:]


def test_each_start_of_a_command_has_its_numbers_whatever_runs_beside_it(tmp_path):
    c_driver(tmp_path, DRAW)
    (tmp_path / "t/singleton_driver_a").rename(tmp_path / "draw")
    drivers = {"parallel_driver_a": "./draw; sleep 0.05", "anytime_a": 'sleep "$PAUSE"; ./draw'}
    shell_template(tmp_path / "t", **drivers)
    runs = []
    for pause in (0, 0.3):
        run_json(tmp_path, "--timelines=1", "--seed=1", "--duration=0.6", env={"PAUSE": pause})
        paths = sorted(tmp_path.glob("out/timeline-1/*driver_a.log"))
        runs.append([path.read_text() for path in paths])
    common = min(map(len, runs))
    assert runs[0][:common] == runs[1][:common]
    assert len(set(runs[0])) == len(runs[0]) > 1


def test_a_daemon_that_closes_its_files_and_changes_its_user_is_heard(tmp_path):
    source = """int main(void) {
      load();
      for (int file = 3; file < 64; ++file) close(file);
      for (int i = 0; i < 8; ++i) open("mine", O_WRONLY | O_CREAT, 0666);
      if (geteuid() == 0 && setuid(65534) != 0) return 1;
      send(hit, strlen(hit));
    }"""
    c_driver(tmp_path, source)
    assert verdicts(run_json(tmp_path, "--timelines=1", "--keep-data"))["hit"] == "pass"
    assert (tmp_path / "out/timeline-1/scratch/mine").read_text() == ""


def test_a_line_break_in_a_record_does_not_tear_it(tmp_path):
    text = json.dumps(json.loads(record("two\nlines")), indent=1).replace("\\n", "\n")
    c_driver(tmp_path, f"int main(void) {{ load(); send({json.dumps(text)}, {len(text)}); }}")
    assert verdicts(run_json(tmp_path, "--timelines=1"))["two\nlines"] == "pass"


def test_a_write_that_was_cut_short_costs_only_its_own_record(tmp_path):
    source = """#include <signal.h>
    #include <sys/resource.h>
    int main(void) {
      load();
      if (fork() == 0) {
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){90, 90});
        send(hit, strlen(hit));
        return 0;
      }
      wait(0);
      send(hit, strlen(hit));
    }"""
    c_driver(tmp_path, source)
    report = run_json(tmp_path, "--timelines=1")
    assert (by_message(report)["hit"]["true_hits"], report["torn_lines"]) == (1, 1)


STATIC = """int main(void) {
  load();
  if (send) return send(hit, strlen(hit)), printf("%lu\\n", draw()) < 0;
  fprintf(fopen(getenv("ANTITHESIS_SDK_LOCAL_OUTPUT"), "w"), "%s\\n", hit);
}"""


def test_a_static_glibc_program_is_seeded(tmp_path):
    c_driver(tmp_path, STATIC, "gcc", "-static")
    check_seeded(tmp_path)


def test_a_program_that_cannot_load_the_library_is_run_without_it(tmp_path):
    c_driver(tmp_path, STATIC, "musl-gcc", "-static")
    done = assertcat("run", "t", "--timelines=3", "-j2", "--format=json", cwd=tmp_path)
    assert by_message(json.loads(done.stdout))["hit"]["true_hits"] == 3
    assert done.stderr.count(NOT_SEEDED) == 1


def test_a_user_without_privileges_is_seeded_and_the_machine_is_unchanged():
    before = sorted(os.listdir("/usr/lib"))
    user = os.geteuid() or 65534
    with tempfile.TemporaryDirectory() as name:
        c_driver(folder := Path(name), STATIC)
        write_tree(folder, {"t/finally_a": "#!/bin/sh\nls -A /usr/lib\n"})
        os.chown(folder, user, -1)
        command = [shutil.copy(PROGRAM, folder), "run", "t", "-o", "out", "--timelines=1"]
        done = subprocess.run(command, cwd=folder, user=user, capture_output=True, text=True)
        assert (done.returncode, '"hit"' in done.stdout) == (0, True), done.stderr
        assert SANITIZED or NOT_SEEDED not in done.stderr
        seen = (folder / "out/timeline-1/0002-finally_a.log").read_text().splitlines()
    assert SANITIZED or set(seen) == {*before, "libvoidstar.so", "libvoidstar.d"}
    assert sorted(os.listdir("/usr/lib")) == before


def run_after(folder, preparation, *arguments):
    """In namespaces that the test makes, so that `preparation` binds nothing else."""
    command = ["unshare", "-Urm", "sh", "-ec", f'{preparation}\nexec "$@"', "-", PROGRAM, "run"]
    command += ["t", "--timelines=2", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


STUB = (
    "mkdir -p stub; : > stub/libvoidstar.so; mount -t overlay -o lowerdir=stub:/usr/lib x /usr/lib"
)
NO_MOUNTS = "echo 0 > /proc/sys/user/max_mnt_namespaces"


@pytest.mark.parametrize("arguments", [[], ["--no-libvoidstar"]])
def test_a_stub_on_the_machine_drops_no_record(tmp_path, arguments):
    c_driver(tmp_path, STATIC)
    done = run_after(tmp_path, STUB, *arguments)
    assert (done.returncode, '"hit"' in done.stdout) == (0, True), done.stderr
    assert NOT_SEEDED not in done.stderr


def test_where_no_mount_namespace_is_allowed_the_run_says_so_once(tmp_path):
    write_tree(tmp_path, {"t/singleton_driver_a.py": PYTHON})
    done = run_after(tmp_path, NO_MOUNTS)
    assert (done.returncode, done.stderr.count(NOT_SEEDED)) == (0, 1), done.stderr
    done = run_after(tmp_path, f"{STUB}; {NO_MOUNTS}")
    assert (done.returncode, "the SDKs log to" in done.stderr) == (2, True), done.stderr
