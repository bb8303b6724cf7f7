"""The manifest holds the assertions of the packages that the real `go list -deps` gives."""

import os
import re
import subprocess
import zipfile

import pytest
from go_corpus import IMPORT, SDK, minor_version
from harness import assertcat, assertcat_json, write_tree
from saved_images import CATALOG, Image, oci, piped, tar


def asserting(name, message):
    return (
        f'package {name}\n{IMPORT}const Name = "{message}"\n'
        f'func init() {{ assert.Reachable("{message}", nil) }}\n'
        "func Saw(what string) { assert.Reachable(what, nil) }\n"
    )


def module(name, *lines, go="1.19"):
    return "\n".join([f"module {name}", f"go {go}", f"require {SDK} v0.9.0", *lines, ""])


def program(folder, imported, *lines, go="1.19"):
    return {
        f"{folder}/go.mod": module(f"x.test/{folder}", *lines, go=go),
        f"{folder}/main.go": f'package main\nimport _ "x.test/{imported}"\nfunc main() {{}}\n',
    }


def fork(folder):
    return {
        f"{folder}/go.mod": module("x.test/raft"),
        f"{folder}/raft.go": asserting("raft", folder),
    }


def store(*lines):
    return {
        "store/go.mod": module("x.test/store", RAFT, *lines),
        "store/store.go": 'package store\nimport _ "x.test/raft"\n',
    }


RAFT = "require x.test/raft v1.0.0"
NEWER_RAFT = "require x.test/raft v1.1.0"
STORE = "require x.test/store v0.0.0\nreplace x.test/store => ../store"
PUBLISHED = {
    (SDK, "v0.9.0"): {"assert/assert.go": "package assert\n"},
    ("x.test/raft", "v1.0.0"): {"raft.go": asserting("raft", "1.0")},
    ("x.test/raft", "v1.1.0"): {"raft.go": asserting("raft", "1.1")},
}


class Checkout:
    """A tree, and a folder that serves it as a module proxy."""

    def __init__(self, folder):
        self.tree = folder / "tree"
        self.settings = {
            "GOPROXY": (folder / "proxy").as_uri(),
            "GOMODCACHE": str(folder / "cache"),
            "GOFLAGS": "-modcacherw",
            "GONOSUMDB": "*",
            "GOWORK": "",
        }
        for (path, version), files in PUBLISHED.items():
            place = write_tree(
                folder / "proxy" / path / "@v", {f"{version}.mod": f"module {path}\n"}
            )
            (place / f"{version}.info").write_text(f'{{"Version": "{version}"}}')
            with zipfile.ZipFile(place / f"{version}.zip", "w") as archive:
                for name, text in files.items():
                    archive.writestr(f"{path}@{version}/{name}", text)

    def write(self, files):
        write_tree(self.tree, files)

    def go(self, folder, *arguments):
        options = {"cwd": self.tree / folder, "env": os.environ | self.settings}
        return subprocess.check_output(["go", *arguments], text=True, **options)

    def vendor(self, folder):
        self.go(folder, "mod", "tidy")
        self.go(folder, "mod", "vendor")

    def linked(self, *folders, mode=()):
        """The messages in what Go builds the programs from, each with its file."""
        files = "{{if not .Standard}}{{range .GoFiles}}{{$.Dir}}/{{.}} {{end}}{{end}}"
        found = set()
        for folder in folders:
            for path in self.go(folder, "list", *mode, "-deps", "-f", files).split():
                for message in re.findall(r'Reachable\("(.*?)"', (self.tree / path).read_text()):
                    is_ours = path.startswith(str(self.tree))
                    found.add((message, os.path.relpath(path, self.tree) if is_ours else "cache"))
        return found

    def listed(self, catalog=None):
        sites = assertcat_json("list", catalog or self.tree)["assertions"]
        return {(site["message"], site["file"]) for site in sites if site["in_manifest"]}


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)


@pytest.fixture
def work_vendor():
    if minor_version() < 22:
        pytest.skip("`go work vendor` needs Go 1.22")


needs_work_vendor = pytest.mark.usefixtures("work_vendor")
MOD = ["-mod=mod"]
OURS, THEIRS = "replace x.test/raft => ../ours", "replace x.test/raft => ../theirs"


@pytest.mark.parametrize(("go", "built"), [("1.13", "edited"), ("1.14", "ours")])
def test_in_vendor_mode_the_copy_of_a_replaced_module_is_built(checkout, go, built):
    checkout.write(program("app", "raft", RAFT, OURS, go=go) | fork("ours"))
    checkout.vendor("app")
    checkout.write({"ours/raft.go": asserting("raft", "edited")})
    assert checkout.listed() == checkout.linked("app")
    assert [message for message, _ in checkout.listed()] == [built]


def test_an_unchanged_copy_is_listed_as_its_original_if_that_is_in_the_catalog(checkout):
    checkout.write(program("app", "raft", RAFT, OURS) | fork("ours"))
    checkout.write({"ours/gen.go": "//go:build ignore\n\npackage main\n"})
    checkout.vendor("app")
    assert checkout.linked("app") == {("ours", "app/vendor/x.test/raft/raft.go")}
    assert checkout.listed() == {("ours", "ours/raft.go")}
    assert checkout.listed(checkout.tree / "app") == {("ours", "vendor/x.test/raft/raft.go")}


def test_a_piped_image_keeps_the_list_of_vendored_modules(checkout, tmp_path):
    checkout.write(program("app", "raft", RAFT))
    checkout.vendor("app")
    app = checkout.tree / "app"
    files = {
        f"{CATALOG}/{p.relative_to(app)}": p.read_text() for p in app.rglob("*") if p.is_file()
    }
    name = f"{CATALOG}/vendor/modules.txt"
    files[name] = "\n" * 300 + files[name]  # past the head that an image keeps of every file
    (tmp_path / "image.tar").write_bytes(tar(oci(Image([files]))))
    with piped(tmp_path / "image.tar") as pipe:
        sites = assertcat_json("list", "--image", "-", stdin=pipe)["assertions"]
    assert [site["message"] for site in sites] == ["1.0"]


def test_outside_vendor_mode_a_copy_stands_for_the_download_of_its_version(checkout):
    checkout.write(program("app", "raft", RAFT, go="1.13"))
    checkout.vendor("app")
    assert checkout.linked("app") == {("1.0", "cache")}
    assert checkout.listed() == {("1.0", "app/vendor/x.test/raft/raft.go")}


@pytest.mark.parametrize("go", ["1.13", "1.19"])
@pytest.mark.parametrize(
    "line", [NEWER_RAFT, f"{RAFT}\nreplace x.test/raft => x.test/raft v1.1.0"], ids=["up", "swap"]
)
def test_a_copy_of_another_version_is_left_out_and_named(checkout, go, line):
    checkout.write(program("app", "raft", RAFT, go=go))
    checkout.vendor("app")
    checkout.write(program("app", "raft", line, go=go))
    checkout.write({"app/saw.go": 'package main\nimport "x.test/raft"\nfunc f() { raft.Saw("a") }'})
    assert checkout.linked("app", mode=MOD) == {("1.1", "cache")}
    assert checkout.listed() == set()
    assert "app/vendor/x.test/raft/raft.go" in assertcat("list", checkout.tree).stderr
    assert [row["file"] for row in assertcat_json("list", checkout.tree)["unresolved"]] == [
        "app/saw.go"
    ]


def test_a_workspace_selects_another_version_than_its_member_vendors(checkout):
    checkout.write(program("app", "raft", RAFT) | {"pins/go.mod": module("x.test/pins", RAFT)})
    checkout.vendor("app")
    checkout.write({"go.work": "go 1.19\nuse ./app\nuse ./pins\n"})
    assert checkout.linked("app") == {("1.0", "cache")}
    assert checkout.listed() == {("1.0", "app/vendor/x.test/raft/raft.go")}
    checkout.write({"pins/go.mod": module("x.test/pins", NEWER_RAFT)})
    assert checkout.linked("app") == {("1.1", "cache")}
    assert checkout.listed() == set()


@needs_work_vendor
def test_a_workspace_builds_only_from_a_vendor_folder_that_was_made_for_it(checkout):
    files = program("app", "raft", RAFT, OURS) | fork("ours")
    checkout.write(files)
    checkout.vendor("app")
    checkout.write({"app/go.work": "go 1.19\nuse .\n", "ours/raft.go": asserting("raft", "second")})
    assert checkout.listed() == checkout.linked("app") == {("second", "ours/raft.go")}
    (checkout.tree / "app/go.work").unlink()
    checkout.write({"go.work": "go 1.22\nuse ./app\n"})
    checkout.go(".", "work", "vendor")
    checkout.write({"ours/raft.go": asserting("raft", "third")})
    assert checkout.listed() == checkout.linked("app") == {("second", "vendor/x.test/raft/raft.go")}
    assert len(assertcat_json("list", checkout.tree)["assertions"]) == 2  # and not app/vendor's


def test_each_program_links_a_shared_module_by_its_own_replace_lines(checkout):
    checkout.write(program("a", "store", STORE, OURS) | program("b", "store", STORE, THEIRS))
    checkout.write(store() | fork("ours") | fork("theirs"))
    both = {("ours", "ours/raft.go"), ("theirs", "theirs/raft.go")}
    assert checkout.listed() == checkout.linked("a", "b", mode=MOD) == both

    uses = 'func f() {\nraft.Saw("a")\nassert.Reachable(raft.Name, nil)\n}\n'
    checkout.write({"store/uses.go": f'package store\nimport "x.test/raft"\n{IMPORT}{uses}'})
    rows = assertcat_json("list", checkout.tree)["unresolved"]
    reasons = [row["reason"] for row in rows if row["file"] == "store/uses.go"]
    assert ["from one program to another" in reason for reason in reasons] == [True, True]
    assert checkout.listed() == both


def test_the_replace_lines_of_a_module_hold_only_for_its_own_programs(checkout):
    checkout.write(program("a", "store", STORE) | store(THEIRS) | fork("theirs") | fork("ours"))
    assert checkout.linked("a", mode=MOD) == {("1.0", "cache")}
    assert checkout.listed() == set()

    checkout.write(program("a", "store", STORE, OURS))
    checkout.write({"store/tool/main.go": 'package main\nimport _ "x.test/store"\n'})
    assert checkout.listed() == checkout.linked("a", "store/tool", mode=MOD)
    assert len(checkout.listed()) == 2


@needs_work_vendor
def test_a_workspace_vendors_for_members_that_require_different_versions(checkout):
    checkout.write(program("a", "raft", RAFT) | program("b", "raft", NEWER_RAFT))
    checkout.write({"go.work": "go 1.22\nuse ./a\nuse ./b\n"})
    checkout.go(".", "work", "vendor")
    assert checkout.listed() == checkout.linked("a") == {("1.1", "vendor/x.test/raft/raft.go")}


def test_a_vendor_folder_with_no_list_of_modules_counts(checkout):
    checkout.write(program("app", "raft", RAFT, go="1.13"))
    checkout.vendor("app")
    (checkout.tree / "app/vendor/modules.txt").unlink()
    built = checkout.linked("app", mode=["-mod=vendor"])
    assert checkout.listed() == built == {("1.0", "app/vendor/x.test/raft/raft.go")}


@pytest.mark.parametrize("workspace", [False, True])
def test_the_vendor_folder_of_a_library_stands_for_what_a_program_downloads(checkout, workspace):
    checkout.write(program("app", "store", STORE, RAFT) | store())
    checkout.vendor("store")
    if workspace:
        checkout.write({"go.work": "go 1.19\nuse ./app\nuse ./store\n"})
    mode = [] if workspace else MOD
    assert checkout.linked("app", mode=mode) == {("1.0", "cache")}
    assert checkout.listed() == {("1.0", "store/vendor/x.test/raft/raft.go")}
    checkout.write(program("app", "store", STORE, NEWER_RAFT))
    assert checkout.linked("app", mode=mode) == {("1.1", "cache")}
    assert checkout.listed() == set()


def test_a_shared_module_may_call_a_wrapper_that_each_program_vendors(checkout):
    checkout.write(program("a", "store", STORE) | program("b", "store", STORE) | store())
    uses = 'package store\nimport "x.test/raft"\nfunc f() { raft.Saw("shared") }\n'
    checkout.write({"store/uses.go": uses})
    checkout.vendor("a")
    checkout.vendor("b")
    assert {message for message, _ in checkout.listed()} == {"1.0", "shared"}
    rows = assertcat_json("list", checkout.tree)["unresolved"]
    assert rows == []
