"""The catalog that the Antithesis documentation gives as its example, through every command."""

import io
import os
import tarfile
from pathlib import Path

import pytest
from compiled import class_path, dotnet_sdk, jar, javac, mcs, run
from harness import assertcat, assertcat_json, write_tree
from saved_images import Image, new_docker, tar

JAVA = """import com.antithesis.sdk.Assert;
class Main {
  public static void main(String[] arguments) {
    Assert.always(true, "java ran", null);
    if (arguments.length > 0) Assert.reachable("java had arguments", null);
  }
}
class Other {
  void f() { Assert.reachable("left out", null); }
}
"""
CSHARP = 'class A { void F() { Antithesis.SDK.Assert.Sometimes(false, "dotnet ran"); } }'
SELECTED = [
    ("dotnet_file.dll", "dotnet ran"),
    ("more_files/main.jar", "java ran"),
    ("more_files/main.jar", "java had arguments"),
]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    work = write_tree(tmp_path_factory.mktemp("example"), {"Main.java": JAVA, "a.cs": CSHARP})
    classes = javac(work / "classes", [work / "Main.java"])
    assembly = mcs(work / "a.dll", [work / "a.cs"], f"-r:{dotnet_sdk(work)}")
    files = {
        "opt/antithesis/catalog": Path("/app"),
        "app/dotnet_file.dll": assembly.read_bytes(),
        "app/python_script.py": "print('no assertion')\n",
        "app/more_files": Path("/jars"),
        "jars/main.jar": jar({"Main.class": classes["Main.class"]}),
        "jars/my_other.jar": Path("/other.jar"),
        "other.jar": jar({"Other.class": classes["Other.class"]}),
    }
    return write_tree(work / "root", files)


def selected(*source):
    answer = assertcat_json("list", *source)
    return [(site["file"], site["message"]) for site in answer["assertions"]]


def test_list_leaves_out_only_the_second_link(root):
    assert selected("--root", root) == SELECTED


def test_an_image_gives_the_same(root, tmp_path):
    layer = io.BytesIO()
    with tarfile.open(fileobj=layer, mode="w") as archive:
        archive.add(root, ".")
    image = tmp_path / "image.tar"
    image.write_bytes(tar(new_docker(Image([layer.getvalue()]))))
    assert selected("--image", image) == SELECTED


def test_audit_sees_constant_conditions(root):
    findings = assertcat_json("audit", "--root", root, code=None)["findings"]
    assert ("constant-condition", "dotnet_file.dll") in [(f["rule"], f["file"]) for f in findings]


def test_build_refuses_a_damaged_archive(root, tmp_path):
    whole = (root / "other.jar").read_bytes()
    catalog = write_tree(tmp_path / "catalog", {"whole.jar": whole, "cut.jar": whole[:-9]})
    done = assertcat("build", catalog, "-o", tmp_path / "out", code=1)
    assert "unreadable-source" in done.stderr
    assert not (tmp_path / "out").exists()


def test_report_names_what_a_java_run_never_reached(root, tmp_path):
    assertcat("build", "--root", root, "-o", tmp_path / "manifest")
    log = tmp_path / "sdk.jsonl"
    environment = os.environ | {"ANTITHESIS_SDK_LOCAL_OUTPUT": str(log)}
    run("java", "-cp", class_path(root / "jars/main.jar"), "Main", env=environment)
    answer = assertcat_json("report", log, "--manifest", tmp_path / "manifest", code=1)
    verdicts = {row["message"]: row["verdict"] for row in answer["properties"]}
    assert verdicts == {"java ran": "pass", "java had arguments": "fail", "dotnet ran": "fail"}
