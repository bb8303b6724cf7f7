"""`audit --since` and `--staged`, on real repositories."""

import json
import random
import re
import shutil
from pathlib import Path

import pytest
from harness import PROGRAM, assertcat, write_tree
from recipes import recipe
from repositories import DOCKERFILE, IMPORT, SHOP, Repository, command, dynamic, module

ORDERS, DRIVER, CHECK = "app/orders.py", "test/shop/parallel_driver_buy.py", "test/shop/check.sh"


@pytest.fixture
def shop(tmp_path):
    return Repository.create(tmp_path / "shop", SHOP)


def test_the_summary_counts_what_is_left_out(shop):
    assert len(shop.findings(".")) == 3
    commit = shop.shell("git rev-parse HEAD").stdout.strip()
    done = shop.audit("--since", "main", "--strict", code=0)
    ending = f": no findings since main ({commit[:9]}); 3 older findings left out\n"
    assert done.stdout.endswith(ending)
    result = json.loads(shop.audit("--since", "main", "--format", "json").stdout)
    assert result["since"] == {"revision": "main", "commit": commit, "older_findings": 3}


def test_what_has_only_moved_is_not_new(shop):
    edited = dynamic("total", "{'id': order.id}")
    shop.write(
        {
            "Dockerfile": "# The shop\n\n" + DOCKERFILE,
            ORDERS: IMPORT + "\n\n" + edited + module("an order was paid"),
            DRIVER: command("sold", "bought").replace("\nreach", "\n\nreach"),
        }
    )
    assert shop.new() == []
    shop.shell(f"mv {ORDERS} app/sales.py; mv test/shop test/store")
    shop.shell("cd test/store; mv check.sh verify.sh; echo 'echo four' >> verify.sh")
    assert shop.new() == []
    shop.commit()
    assert shop.new(since="HEAD~") == []


def test_a_line_number_in_the_go_instrumentors_message_makes_nothing_new(tmp_path):
    source = """package main
import "github.com/antithesishq/antithesis-sdk-go/assert"
func check(name string) { assert.Reachable(name, nil) }
func main() { check("started") }
"""
    files = {"go.mod": "module example.com/shop\n", "main.go": source}
    shop = Repository.create(tmp_path / "shop", files)
    assert "platform-misses" in [f["rule"] for f in shop.findings(".")]
    shop.write({"main.go": "// The shop.\n" + source})
    assert shop.new() == []


def test_code_that_moves_to_another_file_is_not_new(shop):
    shop.write({ORDERS: module("an order was paid"), "app/sums.py": IMPORT + dynamic("total")})
    assert shop.new() == []


def test_a_second_like_finding_is_new(shop):
    shop.write({ORDERS: module("an order was paid") + dynamic("tax") + dynamic("total")})
    [finding] = shop.findings("--since", "HEAD")
    assert (finding["rule"], finding["line"]) == ("dynamic-message", 4)
    shop.shell(f"git checkout .; cp {CHECK} test/shop/again.sh")
    assert shop.new() == [("unknown-prefix", "test/shop/again.sh")]


def test_a_finding_that_is_mended_excuses_no_other(shop):
    other = "def ship(parcel):\n    sometimes(len(parcel) > 9000, parcel.label(), None)\n"
    shop.write({ORDERS: module("an order was paid") + other, "test/shop/b.sh": "#!/bin/sh\nls\n"})
    shop.shell(f"rm {CHECK}")
    assert shop.new() == [("dynamic-message", ORDERS), ("unknown-prefix", "test/shop/b.sh")]


@pytest.mark.parametrize("rule", ["uncataloged-file", "missing-catalog"])
def test_a_further_lost_assertion_is_new_and_a_smaller_count_is_not(shop, rule):
    if rule == "missing-catalog":
        shop.commit({"Dockerfile": DOCKERFILE.replace("/opt/antithesis/catalog", "")})
    shop.write({DRIVER: command("bought")})
    assert shop.new() == [("removed-property", DRIVER)]
    shop.write({DRIVER: command("bought", "given back")})
    lost = shop.findings("--since", "HEAD")[0]
    assert lost["rule"] == rule and lost["message"].endswith('(new: "given back")')


def test_a_new_call_is_shown_by_itself_though_an_old_one_has_the_same_cause(shop):
    wrapper = IMPORT + "def check(m, on):\n    if not on:\n        return\n    reachable(m, {})\n"
    wrapper += "def step(x):\n    check('a', x.on)\n    check('b', x.on)\n"
    shop.commit({"app/w.py": wrapper})
    assert "the same cause" in shop.audit(".").stdout
    shop.write({"app/w.py": "\n" + wrapper})
    assert shop.new() == []
    shop.write({"app/w.py": wrapper + "    check('c', x.on)\n"})
    places = [(f["rule"], f["line"]) for f in shop.findings("--since", "HEAD")]
    assert places == [("dynamic-message", 9)]


def test_a_duplicate_stays_old_when_its_sites_change_order(shop):
    shop.commit({"app/a.py": module("twice"), "app/b.py": "\n" + module("twice")})
    shop.shell("mv app/a.py app/z.py")
    assert shop.new() == []


def test_the_properties_follow_the_findings(shop):
    before = module("stock ran out", "an order was payed") + "always(x, 'it adds up', {})\n"
    shop.commit({"app/b.py": before})
    after = module("an order was payd") + "sometimes(x, 'it adds up', {})\n"
    shop.write({"app/b.py": after, "app/c.py": module("new", "new")})
    text = shop.audit("--since", "HEAD", "--strict", code=1).stdout
    rules = ["duplicate-message", "removed-property", "reworded-property", "changed-kind"]
    assert re.findall(r": \w+\[([\w-]+)\]", text) == [*rules, "added-property"]
    assert "assertcat build" not in text


def test_a_branch_is_compared_with_where_it_left(shop):
    shop.shell("git branch topic")
    shop.commit({ORDERS: module("an order was paid", "only on main")})
    shop.shell("git switch -q topic")
    shop.commit({"app/new.py": module("only on the branch")})
    assert shop.new(since="main") == [("added-property", "app/new.py")]
    shop.shell("git merge -q --no-commit --no-ff main")
    assert shop.new(since="main") == [("added-property", "app/new.py")]


def test_a_subfolder_and_one_that_did_not_exist(shop):
    shop.write({"app/b.py": IMPORT + dynamic("tax"), "lib/deep/c.py": module("c")})
    assert shop.new("app") == [("dynamic-message", "b.py")]
    assert Repository(shop.folder / "app").new() == [("dynamic-message", "b.py")]
    assert shop.new("lib/deep") == [("added-property", "c.py")]
    assert shop.new("lib/deep/c.py") == [("added-property", "c.py")]
    shop.write({ORDERS: IMPORT + dynamic("total")})
    assert ("removed-property", ORDERS) in shop.new("app", "lib")


def test_an_audited_folder_that_was_renamed_is_followed(shop):
    shop.commit({"app/stock.py": module("restocked")})
    shop.shell("git mv app src")
    assert shop.new("src") == []
    assert shop.new("src/orders.py") == []
    shop.write({"src/stock.py": IMPORT})
    for found in shop.new("src"), Repository(shop.folder / "src").new():
        assert [rule for rule, _ in found] == ["removed-property"]


@pytest.mark.parametrize("state", ["--since=HEAD", "--staged"])
def test_a_cache_that_is_left_behind_hides_no_removal(shop, state):
    shop.commit({"app/old/a.py": module("old"), ".gitignore": "__pycache__\n"})
    shop.write({"app/old/__pycache__/a.pyc": ""})
    shop.shell("git rm -q app/old/a.py")
    assert [f["rule"] for f in shop.findings(state)] == ["removed-property"]


def test_a_file_that_a_commit_stops_tracking_is_removed(shop):
    shop.shell(f"git rm -q --cached {ORDERS}; echo orders.py > .gitignore; git add -A")
    assert "removed-property" in [f["rule"] for f in shop.findings("--staged")]


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
def test_a_file_that_git_does_not_watch_is_compared(shop, flag):
    shop.shell(f"git update-index {flag} {ORDERS}")
    shop.write({ORDERS: IMPORT + dynamic("total")})
    assert shop.new() == [("removed-property", ORDERS)]
    assert shop.findings("--staged") == []


@pytest.mark.parametrize(
    "change",
    [
        {".dockerignore": "app/stock.py\n"},
        {
            "Dockerfile": re.sub(
                "COPY app .*", f"COPY {ORDERS} /opt/antithesis/catalog/", DOCKERFILE
            )
        },
    ],
)
def test_a_property_that_leaves_the_image_is_removed(shop, change):
    shop.commit({"app/stock.py": module("restocked"), "unused/a.py": module("never shipped")})
    shop.write(change)
    assert shop.new() == [("removed-property", "app/stock.py")]


def test_the_last_dockerfile_takes_its_properties_along(shop):
    shop.commit({"unused/a.py": module("never shipped")})
    shop.shell("rm Dockerfile")
    assert shop.new() == [("removed-property", file) for file in (ORDERS, DRIVER, DRIVER)]
    assert "no image has it any more" in shop.audit("--since", "HEAD", "--strict", code=1).stdout


def test_compiled_properties_go_with_the_last_dockerfile_too(tmp_path):
    source = """package main
import "github.com/antithesishq/antithesis-sdk-go/assert"
func main() { assert.Reachable("started", nil) }
"""
    dockerfile = (
        "FROM golang\nCOPY . .\nRUN antithesis-go-instrumentor -assert_only . && go build\n"
    )
    files = {"go.mod": "module example.com/shop\n", "main.go": source, "Dockerfile": dockerfile}
    shop = Repository.create(tmp_path / "shop", files)
    shop.write({"Dockerfile": dockerfile + "USER shop\n"})
    assert shop.new() == []
    shop.shell("rm Dockerfile")
    assert shop.new() == [("removed-property", "main.go")]


def test_a_folder_that_loses_its_dockerfile_is_no_empty_catalog(tmp_path):
    files = {"Dockerfile": re.sub("COPY test .*", "", DOCKERFILE), ORDERS: module("paid")}
    shop = Repository.create(tmp_path / "shop", files)
    shop.shell("git rm -q Dockerfile")
    assert [f["rule"] for f in shop.findings("--staged")] == ["removed-property"]


def test_a_folders_name_is_no_workflow_command(shop):
    shop.write({f"##[error]x/{name}": text for name, text in SHOP.items()})
    lines = shop.audit(".", "--format", "github").stdout.splitlines()
    plain = [line for line in lines if not line.startswith("::")]
    assert any("error]x" in line for line in plain)
    assert not any("##[" in line for line in plain)


def test_no_diagnostic_holds_a_workflow_command(shop):
    shop.commit({"assertcat.toml": "'##[error]x' = 1\n"})
    error = shop.audit(".", "--format", "github", code=2).stderr
    shop.write({"assertcat.toml": "", "##[error]x.py": IMPORT + dynamic("total")})
    note = shop.audit("--since", "HEAD", "--format", "github", code=0).stderr
    finding = assertcat("build", ".", "-o", "../manifest", cwd=shop.folder).stderr
    listed = assertcat("list", ".", cwd=shop.folder).stdout
    for text in (error, note, finding, listed, shop.audit(".").stdout):
        assert "error]x" in text and "##[" not in text


@pytest.mark.parametrize("blank", ["", " ", "\u00a0"])
def test_no_line_of_text_starts_as_a_workflow_command(tmp_path, blank):
    # The output fills several buffers.
    (tmp_path / f"{blank}::error::x.py").write_text(IMPORT + "reachable(input(), {})\n" * 700)
    for words in (["audit", "-v"], ["list"], ["build", "-o", tmp_path / "manifest"]):
        done = assertcat(*words, ".", cwd=tmp_path, code=None)
        text = done.stdout + done.stderr
        assert f"{blank}:\\x3aerror::x.py:2:1" in text
        assert not any(line.lstrip().startswith("::") for line in text.splitlines())
    github = assertcat("audit", ".", "--format", "github", cwd=tmp_path).stdout
    assert github.startswith("::warning ")


def test_each_state_has_its_own_settings(shop):
    shop.write({"assertcat.toml": "exclude = ['parallel_driver_*']\nignore = ['no-driver']\n"})
    assert shop.new() == [("removed-property", DRIVER)] * 2
    shop.commit({"assertcat.toml": "ignore = ['unknown-prefix']\n"})
    shop.shell("rm assertcat.toml")
    assert shop.new() == [("unknown-prefix", CHECK)]
    assert shop.new("--ignore", "no-driver") == []
    shop.commit({"assertcat.toml": "ignore = ["})
    shop.write({"assertcat.toml": ""})
    assert "judged by the present settings" in shop.audit("--since", "HEAD", code=0).stderr


def test_modes_and_links(shop):
    shop.commit({"app/gone": Path("nowhere")})
    shop.shell(f"chmod -x {DRIVER}")
    assert shop.new() == [("not-executable", DRIVER)]
    shop.commit()
    shop.shell(f"echo >> {DRIVER}; ln -s nothing app/lost")
    assert shop.new() == [("dangling-link", "Dockerfile")]


@pytest.mark.parametrize(("off", "state"), [("false", "--staged"), ("no", "--since=HEAD")])
def test_without_filemode_the_modes_are_those_that_git_has(shop, off, state):
    shop.shell(f"git config core.filemode {off}; chmod -x {DRIVER}; echo >> {DRIVER}; git add -A")
    assert shop.findings(state) == []
    other = "test/shop/finally_check.py"
    shop.write({other: command()})
    shop.shell(f"chmod +x {DRIVER} {other}; git add {other}; git update-index --chmod=-x {DRIVER}")
    found = [(f["rule"], f["file"]) for f in shop.findings(state)]
    assert found == [("not-executable", other), ("not-executable", DRIVER)]
    shop.shell("\n".join(re.findall("git add .*", shop.audit(state, code=1).stdout)))
    assert shop.findings(state) == []


@pytest.mark.parametrize("seed", range(4))
def test_a_revision_reads_as_a_checkout_of_it_does(tmp_path, seed):
    """Files, folders and links take each other's places. All that was there is reported as gone."""
    rng = random.Random(seed)

    def fill(folder, label, depth=0):
        for name in rng.sample(["a.py", "b.py", "c.py", "d e.py"], 3):
            path = folder / name
            kind = rng.choice(["file", "file", "link", "folder" if depth < 2 else "file"])
            if kind == "folder":
                fill(path, label, depth + 1)
            elif kind == "link":
                write_tree(folder, {name: Path("../" * (depth + 1) + f"{label}.py")})
            else:
                write_tree(folder, {name: module(f"{label}{rng.getrandbits(200):x}")})

    folder = write_tree(tmp_path / "r", {"old.py": module("linked")})
    fill(folder / "src", "old")
    repository = Repository.create(folder, {})
    listed = json.loads(assertcat("list", folder / "src", "--format", "json").stdout)["assertions"]
    shutil.rmtree(folder / "src")
    (folder / "old.py").unlink()
    fill(folder / "src", "new")
    for step in "true", "git add -A":
        repository.shell(step)
        arguments = "src --since HEAD --select removed-property,reworded-property".split()
        gone = {(f["message"].split('"')[1]) for f in repository.findings(*arguments)}
        assert gone == {site["message"] for site in listed} != set()


def test_ignored_files_are_not_new_and_untracked_ones_are(shop):
    shop.commit({".gitignore": "made/\n"})
    shop.write({"app/made/a.py": module("made") + dynamic("a"), "app/b.py": module("b")})
    assert shop.new() == [("added-property", "app/b.py")]
    assert "1 assertion is in files that Git ignores" in shop.audit("--since", "HEAD").stderr


def test_line_endings_are_new_only_if_the_change_brought_them(shop):
    crlf = command("bought", "sold").replace("\n", "\r\n")
    shop.write({DRIVER: crlf})
    assert shop.new() == [("bad-interpreter", DRIVER)]
    clone = shop.clone("-c core.autocrlf=true")
    assert "bad-interpreter" in clone.audit(".").stdout
    assert clone.new() == []
    clone.commit({DRIVER: crlf + "pass\r\n"})
    assert clone.new(since="HEAD~") == []


def test_a_file_in_git_lfs(shop):
    shop.shell("git lfs install --local; git lfs track app/big.py")
    shop.commit({"app/big.py": module("kept", "zzz") + dynamic("big")})
    assert "git-lfs" in shop.shell("git show HEAD:app/big.py").stdout
    shop.shell("touch app/big.py")
    assert shop.new() == []
    shop.commit({"app/big.py": module("kept") + dynamic("big")})
    assert shop.new(since="HEAD~") == [("removed-property", "app/big.py")]


def test_a_submodule_is_read_at_the_commit_that_it_had(shop, tmp_path):
    Repository.create(tmp_path / "lib", {"a.py": module("of the library") + dynamic("a")})
    shop.shell("git -c protocol.file.allow=always submodule -q add ../lib app/lib")
    assert shop.new() == [("dynamic-message", "app/lib/a.py"), ("added-property", "app/lib/a.py")]
    shop.commit()
    assert shop.new() == []
    Repository(shop.folder / "app/lib").commit({"b.py": module("b")})
    shop.commit()
    assert shop.new(since="HEAD~") == [("added-property", "app/lib/b.py")]
    shop.shell(f"git update-index --cacheinfo 160000,{'1' * 40},app/lib; git commit -qm lost")
    assert "lacks its earlier commit" in shop.audit("--since", "HEAD").stderr


def test_other_kinds_of_repository(tmp_path):
    shop = Repository.create(tmp_path / "shop", SHOP, "--object-format=sha256")
    shop.commit({"docs/a.py": module("not checked out")})
    shop.shell("git worktree add -q ../other")
    other = Repository(tmp_path / "other")
    other.shell("git sparse-checkout set --sparse-index app test")
    other.commit({ORDERS: IMPORT + dynamic("total")})
    assert other.new(since="main") == [("removed-property", ORDERS)]


def test_nothing_that_the_repository_configures_is_run_and_nothing_is_written(shop, tmp_path):
    shop.commit({".gitattributes": "*.py filter=a.b diff=d\n*.sh filter=p\n"})
    shop.commit({ORDERS: module("an order was paid").replace("\n", "\r\n"), "app/a.py": "1\n"})
    log = tmp_path / "log"
    spy = f'#!/bin/sh\necho "$0 $*" >> {log}\nexit 1\n'
    hooks = ["post-index-change", "post-checkout", "reference-transaction", "pre-auto-gc"]
    write_tree(tmp_path, {"spy": spy} | {f"shop/.git/hooks/{name}": spy for name in hooks})
    keys = """core.fsmonitor core.pager core.alternateRefsCommand core.sshCommand core.askPass
        filter.a.b.clean filter.a.b.smudge filter.p.process diff.d.textconv diff.d.command
        diff.external pager.ls-files pager.config pager.cat-file pager.rev-parse pager.ls-tree"""
    for key in keys.split():
        shop.shell(f"git config {key} {tmp_path}/spy")
    shop.shell(f"echo 2 > app/a.py; touch -d yesterday {DRIVER} {CHECK} app/a.py")

    def state():
        files = sorted(path for path in shop.folder.rglob("*") if path.is_file())
        return [(path, path.stat().st_mtime_ns, path.read_bytes()) for path in files]

    before = state()
    assert shop.new(since="HEAD~") == []
    assert shop.findings("--staged") == []
    assert state() == before
    assert not log.exists()
    shop.shell("git status || true")
    assert log.exists()


def test_a_partial_clone_is_not_completed_unasked(shop, tmp_path):
    shop.commit({ORDERS: IMPORT + dynamic("total")})
    shop.shell("git config uploadpack.allowFilter true")
    clone = shop.clone("--filter=blob:none")
    spy = f'#!/bin/sh\ntouch {tmp_path}/log\nexec git upload-pack "$@"\n'
    write_tree(tmp_path, {"spy": spy})
    clone.shell(f"git config remote.origin.uploadpack {tmp_path}/spy")
    error = clone.audit("--since", "HEAD~", code=2).stderr
    assert not (tmp_path / "log").exists()
    clone.shell(re.search("`(.*)` fetches them", error)[1])
    assert (tmp_path / "log").exists()
    assert clone.new(since="HEAD~") == [("removed-property", ORDERS)]


@pytest.mark.parametrize(
    "revision, options",
    [("HEAD~", ""), ("origin/main", ""), ("origin/main", "--no-single-branch")],
)
def test_the_fix_for_a_shallow_clone_works(shop, revision, options):
    shop.shell("git switch -qc topic")
    shop.commit({"app/b.py": module("b")})
    clone = shop.clone(f"--depth 1 {options}")
    error = clone.audit("--since", revision, code=2).stderr
    assert "shallow clone" in error and "fetch-depth: 0" in error
    clone.shell(re.search("Run `(.*?)`", error)[1])
    assert clone.new(since=revision) == [("added-property", "app/b.py")]


def test_a_file_that_git_has_lost_is_named(shop):
    shop.shell(f"id=$(git rev-parse HEAD:{ORDERS}); rm -f .git/objects/${{id:0:2}}/${{id:2}}")
    shop.write({ORDERS: IMPORT, DRIVER: command(), CHECK: "#!/bin/sh\n"})
    assert f"Git cannot read {ORDERS} of " in shop.audit("--since", "HEAD", code=2).stderr


def test_refusals(shop, tmp_path):
    def error(*arguments, where=shop):
        return where.audit(*arguments, code=2).stderr

    assert 'no commit "mian"; check its name' in error("--since", "mian")
    assert "no commit" in error("--since=--output=x")
    assert "no commit" in error("--since", "^main")
    assert "only the start" in error("--since", "main..HEAD")
    assert "leave out --baseline" in error("--since", "main", "--baseline", "b")
    assert "for an image" in error("--staged", "--root", ".")
    assert "cannot open absent" in error("absent", "--staged")
    shop.shell("git branch other")
    assert "did you mean `origin/other`" in error("--since", "other", where=shop.clone())
    shop.shell("git checkout -q --orphan alone; git commit -qm other")
    assert "no commit in common" in error("--since", "main")
    plain = Repository(write_tree(tmp_path / "plain", SHOP))
    assert "not a git repository" in error("--since", "main", where=plain)
    done = assertcat("audit", "--staged", cwd=shop.folder, env={"PATH": tmp_path}, code=2)
    assert "needs `git`" in done.stderr


def test_the_hook_prints_only_what_a_commit_makes_new(tmp_path):
    shop = Repository(write_tree(tmp_path / "shop", SHOP))
    shop.shell("git init -q")
    shop.write({".git/hooks/pre-commit": recipe("A pre-commit hook", "sh")})
    write_tree(tmp_path, {"bin/assertcat": PROGRAM})

    def commit(script, options="", code=0, where=shop):
        path = f"PATH={tmp_path}/bin:$PATH"
        return where.shell(f"{script}; {path} git commit -qm change {options}", code).stderr

    assert commit("git add README.md") == ""
    first = commit("git add -A", code=1)
    assert f"{CHECK}: error[unknown-prefix]" in first and str(tmp_path) not in first
    commit("true", "--no-verify")
    assert commit("echo more >> README.md; git add -A") == ""

    assert commit("touch test/shop/a; git add -N test/shop/a; git rm -q README.md") == ""
    shop.shell("git rm -qf test/shop/a")

    # Neither a fault that is not staged counts, nor a cure.
    assert commit(f"chmod -x {DRIVER}; echo more >> README.md; git add README.md") == ""
    assert "not-executable" in commit("true", "-a", code=1)
    printed = commit(f"git add -A; chmod +x {DRIVER}", code=1)
    assert re.findall(r"^(\S+): \w+\[(.*)\]", printed, re.M) == [(DRIVER, "not-executable")]
    shop.write({"assertcat.toml": "ignore = ['not-executable']\n"})
    commit("true", code=1)
    assert commit("git add assertcat.toml") == ""

    shop.shell("git worktree add -q ../other")
    other = Repository(tmp_path / "other")
    other.write({ORDERS: module("an order was paid", "")})
    assert "empty-message" in commit("true", "-a", code=1, where=other)
