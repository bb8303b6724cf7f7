"""The action and the pre-commit hook, for someone who does not have the program."""

import json
import os
import re
import shutil
import subprocess

import pytest
import yaml
from buildah import needs_static_program
from docker_engine import CLIENT, root_archive
from harness import PROGRAM, ROOT, assertcat, write_tree
from packages import make_packages
from recipes import CLASH, SHOP, recipe

pytestmark = needs_static_program

TAG = "v" + assertcat("--version").stdout.split()[1]
COMMIT = "git -c user.name=test -c user.email=test@example.com commit -q -m change"
# Stands in for the compilation, which takes minutes.
DOCKER = f'#!/bin/sh\ntest "$1 $2 $4" = "build -f --output" -a -f "$3" && cp {PROGRAM} "$5"\n'


class Machine:
    """Has a project, and a Git server that holds assertcat's repository with one release."""

    def __init__(self, folder, packages):
        self.folder = folder
        self.project = shutil.copytree(SHOP, folder / "shop")
        self.repository = folder / "server/owner/assertcat"
        shutil.copytree(ROOT / "packaging", self.repository / "packaging")
        for name in "CMakeLists.txt", ".pre-commit-hooks.yaml":
            shutil.copy(ROOT / name, self.repository)
        write_tree(folder, {"bin/docker": "#!/bin/sh\nexit 1\n"})
        tag = COMMIT.replace("commit -q", "tag") + f" {TAG}"
        script = f"git init -q; git add -A; {COMMIT}; {tag}; {COMMIT} --allow-empty"
        done = self.shell(f"cd {self.repository}; {script}; git rev-parse HEAD~ HEAD")
        self.released, self.unreleased = done.stdout.split()
        self.release = self.repository / "releases/download" / TAG
        write_tree(self.release, {file.name: file for file in packages.iterdir()})

    def shell(self, script, code=0, **variables):
        environment = {"PATH": f"{self.folder}/bin:{os.defpath}", "HOME": self.folder} | variables
        command = ["bash", "-eo", "pipefail", "-c", script]
        done = subprocess.run(
            command, cwd=self.project, env=environment, capture_output=True, text=True
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def action(self, ref=TAG, code=0, **inputs):
        """Runs action.yml's step as a runner does."""
        action = yaml.safe_load((ROOT / "action.yml").read_text())
        assert set(inputs) <= set(action["inputs"])
        context = {"github.action_ref": ref, "github.action_repository": "owner/assertcat"}
        for name, about in action["inputs"].items():
            context[f"inputs.{name}"] = inputs.get(name, about["default"])
        [step] = action["runs"]["steps"]
        assert "${{" not in step["run"]
        variables = {
            name: context[re.fullmatch(r"\$\{\{ (.*) \}\}", value)[1]]
            for name, value in step["env"].items()
        }
        write_tree(self.folder, {"summary": "", "path": ""})
        return self.shell(
            step["run"],
            code,
            GITHUB_ACTION_PATH=self.repository,
            GITHUB_PATH=self.folder / "path",
            GITHUB_SERVER_URL=f"file://{self.folder}/server",
            GITHUB_STEP_SUMMARY=self.folder / "summary",
            RUNNER_TEMP=self.folder,
            **variables,
        )

    def install_hook(self, revision):
        config = recipe("A pre-commit hook", "yaml").replace("REVISION", revision)
        config = config.replace("URL", f"file://{self.repository}")
        write_tree(self.project, {".pre-commit-config.yaml": config})
        self.shell("git init -q; pre-commit install")


@pytest.fixture
def machine(tmp_path, tmp_path_factory):
    yield Machine(tmp_path, make_packages(tmp_path_factory.getbasetemp()))
    shutil.rmtree(tmp_path)  # it holds copies of the program


def test_the_action_as_the_recipe_uses_it(machine):
    workflow = yaml.safe_load(recipe("An audit in CI, with SARIF", "yaml"))
    _, audit, upload, *_ = workflow["jobs"]["audit"]["steps"]
    sarif = machine.project / upload["with"]["sarif_file"]
    audit["with"]["since"] = audit["with"]["since"].replace("${{ github.base_ref }}", "main")
    machine.shell(f"git init -q; git add -A; {COMMIT}; git update-ref refs/remotes/origin/main @")
    machine.action(**audit["with"])
    assert json.loads(sarif.read_text())["runs"][0]["results"] == []
    assert "7 assertions" in (machine.folder / "summary").read_text()
    folder = (machine.folder / "path").read_text().strip()
    assert machine.shell(f"{folder}/assertcat -V").stdout == assertcat("-V").stdout

    write_tree(machine.project, {"checkout/clash.py": CLASH})
    done = machine.action(code=1, **audit["with"])
    [file] = re.findall("^::error file=([^,]*),.*title=conflicting-kinds", done.stdout, re.M)
    assert (machine.project / file).is_file()
    [result] = json.loads(sarif.read_text())["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == file
    assert "**error: conflicting-kinds.**" in (machine.folder / "summary").read_text()

    # Once it is merged, it fails no other pull request. Code scanning still gets it.
    machine.shell(f"git add checkout; {COMMIT}; git update-ref refs/remotes/origin/main @")
    assert "::error" not in machine.action(**audit["with"]).stdout
    assert "1 older finding left out" in (machine.folder / "summary").read_text()
    assert json.loads(sarif.read_text())["runs"][0]["results"] == [result]
    machine.action(code=1)
    assert "knows no commit" in machine.action(since="a b; $(c)", code=2).stderr


def test_the_inputs_of_the_action_stay_text(machine):
    write_tree(machine.project, {"-a $HOME/b $(c).py": CLASH + CLASH.replace("unreach", "reach")})
    machine.action(path="-a $HOME", code=1)
    machine.action(path="-a $HOME", args="--exclude 'b $(c).*'\n--select conflicting-kinds")
    assert "did you mean `--strict`" in machine.action(args="--strct", code=2).stderr
    assert "quote" in machine.action(args="--exclude 'a", code=2).stderr


def test_only_the_released_commit_uses_the_release(machine):
    machine.action(ref=machine.released)
    assert "could not compile" in machine.action(ref=machine.unreleased, code=2).stderr
    machine.action(ref=machine.unreleased, release=str(machine.release))
    assert "cannot fetch" in machine.action(release="absent", code=2).stderr
    write_tree(machine.folder, {"bin/docker": DOCKER})
    assert "Docker compiles it" in machine.action(ref=machine.unreleased).stderr


@pytest.mark.parametrize(
    "sums", ["", "\n", f"{'0' * 64}  assertcat-{TAG[1:]}-linux-x86_64.tar.gz\n"]
)
def test_a_release_with_the_wrong_checksum_is_refused(machine, sums):
    (machine.release / "SHA256SUMS").unlink()
    write_tree(machine.release, {"SHA256SUMS": sums})
    assert "does not have the checksum" in machine.action(code=2).stderr
    assert list(machine.folder.glob("assertcat.*/*")) == []


def test_checksums_as_another_system_saves_them(machine):
    sums = (machine.release / "SHA256SUMS").read_text()
    (machine.release / "SHA256SUMS").unlink()
    write_tree(machine.release, {"SHA256SUMS": "\ufeff" + sums.upper().replace("\n", "\r\n")})
    machine.action()


def test_an_installed_program_is_used_if_it_has_this_version(machine):
    write_tree(machine.folder, {"bin/assertcat": "#!/bin/sh\necho assertcat 0.0.0\n"})
    machine.action(ref=machine.unreleased, code=2)
    (machine.folder / "bin/assertcat").unlink()
    write_tree(machine.folder, {"bin/assertcat": PROGRAM})
    machine.action(ref=machine.unreleased)


def test_the_hook_fetches_the_program_once_and_audits_what_is_staged(machine):
    machine.install_hook(TAG)
    assert "Passed" in machine.shell(f"git add -A; {COMMIT}").stderr
    shutil.rmtree(machine.release)
    write_tree(machine.project, {"checkout/clash.py": CLASH})
    done = machine.shell(f"git add -A; echo > checkout/clash.py; {COMMIT}", code=1)
    assert "conflicting-kinds" in done.stderr
    machine.shell(f"{COMMIT} --no-verify; git checkout .")
    done = machine.shell(f"echo more > README; git add -A; {COMMIT}")
    assert "Passed" in done.stderr and "finding" not in done.stderr


def test_the_hook_in_a_container(machine, engine):
    engine.add_base("debian:12-slim", root_archive(["git"]))
    docker = f'#!/bin/sh\nexec {CLIENT} -H {engine.host} "$@"\n'
    write_tree(
        machine.folder, {"bin/docker": docker, "bin/uname": "#!/bin/sh\necho Darwin arm64\n"}
    )
    machine.install_hook(TAG)
    write_tree(machine.project, {"checkout/old.py": CLASH})
    machine.shell(f"git add -A; {COMMIT} --no-verify; git worktree add -q ../other")
    assert "Passed" in machine.shell(f"echo more > README; git add -A; {COMMIT}").stderr
    script = f"cd ../other; echo \"unreachable('', {{}})\" >> checkout/old.py; {COMMIT} -a"
    printed = machine.shell(script, code=1).stderr
    assert "checkout/old.py:3:1: error[empty-message]" in printed
    assert "conflicting-kinds" not in printed


def test_the_hook_at_a_commit_with_no_release(machine):
    machine.install_hook(machine.unreleased)
    assert "could not compile" in machine.shell(f"git add -A; {COMMIT}", code=1).stderr
    assert "Passed" in machine.shell(COMMIT, ASSERTCAT_RELEASE=machine.release).stderr
