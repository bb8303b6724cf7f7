"""The rules that need an image's user, environment or entry point, or several images."""

import io
import zipfile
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
        ({"Entrypoint": ["assertcat", "register", "m", "--"], "Cmd": [f"/{COMMAND}"]}, True),
        ({"Entrypoint": ["/app/tool"]}, True),
        ({"Entrypoint": ["/app/tool", "serve"]}, False),
        ({"Cmd": ["sh", "-c", f"chmod +x /{COMMAND}; sleep infinity"]}, False),
        ({"Entrypoint": ["sleep", "infinity"]}, False),
    ],
)
def test_the_entry_point(tmp_path, settings, is_command):
    files = {"app/tool": "#!/bin/sh\n", f"{TEMPLATE}/first_tool": Path("/app/tool")}
    rules = set(rules_of(audit(tmp_path, files, **settings))) - {"manifest-not-loaded"}
    assert list(rules) == ["command-as-entrypoint"] * is_command


@pytest.fixture
def manifest(tmp_path):
    """The entries of a manifest of BASE in /m, and the program that registers it."""
    source = write_tree(tmp_path / "src", {"a.py": BASE[f"{CATALOG}/a.py"]})
    assertcat("build", source, "-o", tmp_path / "m")
    entries = {str(p.relative_to(tmp_path)): p.read_text() for p in tmp_path.glob("m/*/*")}
    return entries | {"assertcat": (b"\x7fELF", {"mode": 0o755})}


def registering(path):
    return {"Entrypoint": ["/assertcat", "register", path, "--"], "Cmd": ["serve"]}


def test_the_entry_point_must_register_the_manifest(tmp_path, manifest):
    def says(more=None, **settings):
        findings = audit(tmp_path, manifest | (more or {}), **settings)
        assert rules_of(findings) in ([], ["manifest-not-loaded"])
        return "".join(f"{finding['message']}\n{finding['help']}" for finding in findings)

    file = "/m/python-a55e27ca7000/assertion_catalog.json"
    for path in "/m", "/m/", "/m/python-a55e27ca7000", file:
        assert says(**registering(path)) == ""
    assert says(Entrypoint=["tini", "--"], Cmd=["serve", "a b"]).splitlines()[-2:] == [
        'ENTRYPOINT ["/assertcat", "register", "/m", "--", "tini", "--"]',
        'CMD ["serve", "a b"]',
    ]
    assert "/n does not exist" in says(**registering("/n"))
    assert "holds no manifest" in says(**registering("/bin"))
    assert "2 subfolders" in says({"m/other": FOLDER}, **registering("/m"))
    unmounted = ["/mnt/assertcat", "register", "/m", "--"]
    assert "/mnt/assertcat is not in the image" in says(Entrypoint=unmounted)

    script = '#!/bin/sh\n{}exec assertcat register "$MANIFEST" -- serve\n'
    assert says({"start": script.format("")}, Cmd=["/start"]) == ""
    assert "does not run" in says({"start": script.format("# ")}, Cmd=["/start"])

    sound = registering("/m")
    assert 'lacks "closed"' in says({f"{CATALOG}/b.py": asserting("closed")}, **sound)
    assert "no longer" in says({f"{CATALOG}/a.py": "", f"{CATALOG}/a.js": ""}, **sound)
    assert "cannot be read" in says({file[1:]: "{"}, **sound)


FILE = "m/python-a55e27ca7000/assertion_catalog.json"
REGISTER = ["/assertcat", "register", "/m"]
BY_NAME = {"Entrypoint": ["assertcat", "register", "/m", "--"]}
RELATIVE = {"Entrypoint": ["/assertcat", "register", "m", "--"]}


@pytest.mark.parametrize(
    ("files", "settings", "says"),
    [
        ({}, {"User": "app"}, None),
        ({"m": (FOLDER, {"mode": 0o700})}, {}, None),
        ({"m": (FOLDER, {"mode": 0o700})}, {"User": "1000"}, "/m cannot be read by"),
        ({"m": (FOLDER, {"mode": 0o744})}, {"User": "app"}, "user app cannot enter"),
        ({"assertcat": b"\x7fELF"}, {}, "/assertcat cannot be run"),
        ({}, {"Cmd": None}, None),
        ({}, {"Entrypoint": ["/bin/sh", "-c", "/assertcat register /m && serve -v"]}, None),
        ({}, {"Entrypoint": REGISTER, "Cmd": ["python3", "-m", "app"]}, 'takes "-m" for its own'),
        ({}, {"Entrypoint": REGISTER}, None),
        ({}, {"Entrypoint": ["/assertcat", "register", "--"]}, "no manifest"),
        ({}, RELATIVE, None),
        ({}, RELATIVE | {"WorkingDir": "/app"}, "/app/m does not exist"),
        ({}, BY_NAME, "not on the image's PATH"),
        ({}, BY_NAME | {"Env": ["PATH=/bin:/"]}, None),
        ({}, {"Entrypoint": ["tini", "--", *BY_NAME["Entrypoint"]]}, "not on the image's PATH"),
    ],
)
def test_a_recipe_that_cannot_work_is_reported(tmp_path, manifest, files, settings, says):
    findings = audit(tmp_path, manifest | files, **registering("/m") | settings)
    assert rules_of(findings) == ["manifest-not-loaded"] * bool(says)
    assert all(says in finding["message"] for finding in findings)


def test_the_user_must_be_able_to_read_the_manifests_file(tmp_path, manifest):
    files = manifest | {FILE: (manifest[FILE], {"mode": 0o600})}
    (finding,) = audit(tmp_path, files, User="app", **registering("/m"))
    assert f"/{FILE} cannot be read by the image's user app" in finding["message"]


def test_what_was_not_looked_at_makes_no_manifest_stale(tmp_path, manifest):
    other = {f"{CATALOG}/b.js": ""}
    path = save(tmp_path / "a.tar", manifest | other, **registering("/m"))
    assertcat("audit", "--strict", "--image", path, "--exclude", "a.*")
    unreadable = {f"{CATALOG}/a.py": asserting("opened").encode("utf-16")}
    findings = audit(tmp_path, manifest | unreadable, **registering("/m"))
    assert rules_of(findings) == ["unreadable-source"]


def test_a_registered_manifest_makes_up_for_the_catalog(tmp_path, manifest):
    def verdicts(files, **settings):
        findings = audit(tmp_path, manifest | moved | files, **settings)
        return {finding["rule"]: finding["severity"] for finding in findings}

    moved = {"opt/antithesis/.wh.catalog": "", "app/a.py": asserting("opened")}
    assert verdicts({}, **registering("/m")) == {"missing-catalog": "note"}
    assert verdicts({})["missing-catalog"] == "error"
    assert verdicts({"app/b.py": asserting("closed")}, **registering("/m")) == {
        "missing-catalog": "error",
        "uncataloged-file": "warning",
    }


@pytest.mark.parametrize("glob", ["test", "antithesis", "real.py"])
def test_a_command_that_is_counted_is_examined(tmp_path, glob):
    command = "#!/bin/sh\necho '{\"antithesis_assert\": {}}'\n"
    files = {"test/real.py": "#!/usr/bin/env python3\n" + asserting("drove"), "bin/python3": "#!"}
    files |= {f"{TEMPLATE}/anytime_drive": Path("/test/real.py"), COMMAND: command}
    path = save(tmp_path / "a.tar", files)
    findings = assertcat_json("audit", "--image", path, "--exclude", glob)["findings"]
    assert set(rules_of(findings)) == {"uncataloged-file", "not-read"}


@pytest.mark.parametrize(
    ("name", "start"),
    [("app.pyz", b""), ("app.pyz", b"#!/usr/bin/env python3\n"), ("app", b"#!/bin/python3\n")],
)
@pytest.mark.parametrize("asserts", [True, False])
def test_a_zipapp_that_asserts_is_not_read(tmp_path, name, start, asserts):
    buffer = io.BytesIO()
    buffer.write(start)
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("__main__.py", asserting("zipped") if asserts else "print(1)")
        archive.writestr("antithesis/__init__.py", "import antithesis.assertions")
    findings = audit(tmp_path, {f"{CATALOG}/{name}": buffer.getvalue()})
    assert rules_of(findings) == ["not-read"] * asserts


def test_a_registered_manifest_makes_up_for_the_platforms_scanner(tmp_path, manifest):
    by_keyword = 'from antithesis.assertions import reachable\nreachable(message="opened")\n'
    files = manifest | {f"{CATALOG}/a.py": by_keyword}
    assert audit(tmp_path, files, **registering("/m")) == []
    assert set(rules_of(audit(tmp_path, files))) == {"platform-misses", "manifest-not-loaded"}


def test_an_image_leaves_the_platforms_variables_alone(tmp_path, manifest):
    (finding,) = audit(tmp_path, manifest, Env=[f"{VARIABLE}=/m"])
    assert (finding["rule"], finding["severity"]) == ("platform-variable", "warning")
    assert finding["help"].endswith('ENTRYPOINT ["/assertcat", "register", "/m", "--"]')

    (finding,) = audit(tmp_path, manifest, Env=[f"{VARIABLE}=/m"], **registering("/m"))
    assert finding["help"] == "Remove that ENV line."

    (finding,) = audit(tmp_path, {}, Env=["ANTITHESIS_OUTPUT_DIR=/out", "ANTITHESIS_OWN=1"])
    assert (finding["rule"], finding["severity"]) == ("platform-variable", "error")


def test_what_is_not_read_is_found_in_an_image(tmp_path):
    padding = "// " + "-" * 300 + "\n"
    files = {f"{CATALOG}/A.cs": padding + 'Assert.Reachable("a");\n'}
    assert rules_of(audit(tmp_path, files)) == ["not-read"]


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
