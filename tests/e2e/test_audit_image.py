"""The rules that need an image's user, environment or entry point, or several images."""

from pathlib import Path

import pytest
from harness import assertcat, assertcat_json, write_tree
from saved_images import CATALOG, FOLDER, Image, asserting, oci, tar

TEMPLATE = "opt/antithesis/test/v1/depot"
COMMAND = f"{TEMPLATE}/anytime_look"
VARIABLE = "ANTITHESIS_ASSERTION_CATALOG"
BASE = {
    "bin/sh": "#!",
    "usr/bin/env": "#!",
    "etc/passwd": "root:x:0:0::/root:/bin/sh\napp:x:1000:100::/app:/bin/sh\n",
    "etc/group": "root:x:0:\nusers:x:100:\nstaff:x:50:bob,app\n",
    f"{CATALOG}/a.py": asserting("opened"),
    COMMAND: "#!/bin/sh\n",
}


def save(path, files, **settings):
    path.write_bytes(tar(oci(Image([BASE, files], settings=settings))))
    return path


def audit(tmp_path, files, **settings):
    path = save(tmp_path / "image.tar", files, **settings)
    findings = assertcat_json("audit", "--image", path, code=None)["findings"]
    with path.open("rb") as archive:
        assert (
            assertcat_json("audit", "--image", "-", stdin=archive, code=None)["findings"]
            == findings
        )
    return findings


def rules_of(findings):
    return [finding["rule"] for finding in findings]


@pytest.mark.parametrize(
    ("user", "mode", "uid", "gid", "runs"),
    [
        ("", 0o100, 7, 7, True),
        ("root", 0o666, 0, 0, False),
        ("app", 0o744, 0, 0, False),
        ("app", 0o700, 1000, 0, True),
        ("app", 0o077, 1000, 0, False),
        ("app", 0o711, 0, 0, False),
        ("1000", 0o750, 0, 100, True),
        ("app", 0o750, 0, 50, True),
        ("app:users", 0o750, 0, 50, False),
        ("4242", 0o750, 0, 0, True),
        ("4242:4242", 0o750, 0, 0, False),
    ],
)
def test_commands_are_judged_for_the_images_user(tmp_path, user, mode, uid, gid, runs):
    files = {COMMAND: ("#!/bin/sh\n", {"mode": mode, "uid": uid, "gid": gid})}
    assert rules_of(audit(tmp_path, files, User=user)) == ([] if runs else ["not-executable"])


def test_the_user_must_be_able_to_enter_the_folder(tmp_path):
    (finding,) = audit(tmp_path, {TEMPLATE: (FOLDER, {"mode": 0o700})}, User="app")
    assert finding["help"].endswith(f"RUN chmod a+rx /{TEMPLATE}")


def test_interpreters_are_looked_up_on_the_images_path(tmp_path):
    files = {COMMAND: "#!/usr/bin/env python3\n", "venv/bin/python3": "#!"}
    assert audit(tmp_path, files) == []
    assert audit(tmp_path, files, Env=["PATH=/bin:/venv/bin"]) == []
    assert rules_of(audit(tmp_path, files, Env=["PATH=/bin:/usr/bin"])) == ["bad-interpreter"]


@pytest.mark.parametrize(
    ("settings", "is_command"),
    [
        ({"Entrypoint": [f"/{COMMAND}"]}, True),
        ({"Cmd": ["/bin/sh", "-c", f"exec '/{COMMAND}' --all"]}, True),
        ({"Entrypoint": ["tini", "--"], "Cmd": ["python3.12", "-u", f"/{COMMAND}"]}, True),
        ({"Cmd": ["./anytime_look"], "WorkingDir": f"/{TEMPLATE}"}, True),
        ({"Cmd": ["anytime_look"], "Env": [f"PATH=/bin:/{TEMPLATE}"]}, True),
        ({"Entrypoint": ["/app/tool"]}, True),
        ({"Entrypoint": ["/app/tool", "serve"]}, False),
        ({"Cmd": ["sh", "-c", f"chmod +x /{COMMAND}; sleep infinity"]}, False),
        ({"Entrypoint": ["sleep", "infinity"]}, False),
    ],
)
def test_the_entry_point(tmp_path, settings, is_command):
    files = {"app/tool": "#!/bin/sh\n", f"{TEMPLATE}/first_tool": Path("/app/tool")}
    assert rules_of(audit(tmp_path, files, **settings)) == ["command-as-entrypoint"] * is_command


@pytest.fixture
def manifest(tmp_path):
    """The entries of a manifest of BASE, in /m."""
    source = write_tree(tmp_path / "src", {"a.py": BASE[f"{CATALOG}/a.py"]})
    assertcat("build", source, "-o", tmp_path / "m")
    return {str(p.relative_to(tmp_path)): p.read_text() for p in tmp_path.glob("m/*/*")}


def test_the_environment_must_lead_to_the_manifest(tmp_path, manifest):
    def says(value, more=None, **settings):
        findings = audit(tmp_path, manifest | (more or {}), Env=[f"{VARIABLE}={value}"], **settings)
        assert rules_of(findings) in ([], ["manifest-not-loaded"])
        return "".join(f"{finding['message']}\n{finding['help']}" for finding in findings)

    file = "/m/python-a55e27ca7000/assertion_catalog.json"
    assert says("/m") == says("/m/") == says(file) == ""
    assert "does not set" in says("") and says("").endswith(f"ENV {VARIABLE}=/m")
    assert "does not exist" in says("/n")
    assert "0 subfolders" in says("/m/python-a55e27ca7000")
    assert "2 subfolders" in says("/m", {"m/other": FOLDER})
    assert "takes only a folder" in says(file, {"usr/lib/antithesis-0.2.0.dist-info": FOLDER})
    assert says("", Entrypoint=["/assertcat", "register", "/m", "--", "serve"]) == ""
    assert says("", {"start": f"#!/bin/sh\nexport {VARIABLE}=/m\n"}, Cmd=["/start"]) == ""

    assert 'lacks "closed"' in says("/m", {f"{CATALOG}/b.py": asserting("closed")})
    assert "no longer" in says("/m", {f"{CATALOG}/a.py": "", f"{CATALOG}/a.js": ""})
    assert "cannot be read" in says("/m", {file[1:]: "{"})


def test_a_loaded_manifest_makes_up_for_the_platforms_scanner(tmp_path, manifest):
    by_keyword = 'from antithesis.assertions import reachable\nreachable(message="opened")\n'
    files = manifest | {f"{CATALOG}/a.py": by_keyword}
    assert audit(tmp_path, files, Env=[f"{VARIABLE}=/m"]) == []
    assert set(rules_of(audit(tmp_path, files))) == {"platform-misses", "manifest-not-loaded"}


def test_the_variable_may_lead_nowhere(tmp_path):
    (finding,) = audit(tmp_path, {}, Env=[f"{VARIABLE}=/m"])
    assert (finding["rule"], finding["file"]) == ("manifest-not-loaded", "/m")


def test_several_images_are_one_system(tmp_path):
    prepare = {f"{TEMPLATE}/.wh.anytime_look": "", f"{TEMPLATE}/first_fill": "#!/bin/sh\n"}
    save(tmp_path / "a.tar", prepare | {"srv/b.py": asserting("closed")})
    conflict = "from antithesis.assertions import unreachable\nunreachable('opened', {})\n"
    save(tmp_path / "b.tar", {f"{CATALOG}/b.py": asserting("closed"), f"{CATALOG}/c.py": conflict})
    alone = assertcat_json("audit", "--image", "a.tar", cwd=tmp_path)["findings"]
    assert rules_of(alone) == ["uncataloged-file", "no-driver"]

    both = ["audit", "--image", "b.tar", "--image", "a.tar"]
    (finding,) = assertcat_json(*both, cwd=tmp_path, code=1)["findings"]
    assert (finding["rule"], finding["image"]) == ("conflicting-kinds", "b.tar")
    assert finding["first"] == {"image": "a.tar", "file": "a.py", "line": 3, "column": 1}
    text = assertcat(*both, cwd=tmp_path, code=1).stdout
    assert "2 | unreachable('opened'" in text and "3 | reachable('opened'" in text
