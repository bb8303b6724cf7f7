"""Findings about Java and .NET programs, built by the real compilers."""

from pathlib import Path

import pytest
from compiled import dotnet_sdk, jar, java_sdk, javac, mcs
from harness import assertcat_json, write_tree

CATALOG = "opt/antithesis/catalog"

JAVA = """
import static com.antithesis.sdk.Assert.*;

class Depot {
  void weigh(int grams, String parcel) {
    always(grams > 0, "has a weight", null);
    sometimes(grams > 9, "has a weight", null);
    reachable("", null);
    reachable("weighed " + parcel, null);
  }
}
"""

CSHARP = """
using Antithesis.SDK;

public class Depot {
  public void Weigh(int grams, string parcel) {
    Assert.Always(grams > 0, "has a weight");
    Assert.Sometimes(grams > 9, "has a weight");
    Assert.Reachable("");
    Assert.Reachable("weighed " + parcel);
  }
}
"""

FAULTS = {"conflicting-kinds", "empty-message", "dynamic-message"}


@pytest.fixture(scope="module", params=["depot.jar", "depot.dll"])
def built(request, tmp_path_factory):
    """The program's name and bytes, and the SDK's files by their names."""
    folder = write_tree(tmp_path_factory.mktemp("built"), {"Depot.java": JAVA, "Depot.cs": CSHARP})
    if request.param.endswith(".jar"):
        program, sdk = jar(javac(folder / "out", [folder / "Depot.java"])), java_sdk()
    else:
        sdk = [dotnet_sdk(folder)]
        program = mcs(folder / "depot.dll", [folder / "Depot.cs"], f"-r:{sdk[0]}").read_bytes()
    return request.param, program, {f"app/{path.name}": path.read_bytes() for path in sdk}


def audit(root, files):
    write_tree(root, files)
    findings = assertcat_json("audit", "--root", root, code=None)["findings"]
    by_rule = {finding["rule"]: finding for finding in findings}
    assert len(by_rule) == len(findings)
    return by_rule


def test_messages_are_judged_once_though_there_is_a_copy(tmp_path, built):
    name, program, sdk = built
    files = {f"app/{name}": program, f"backup/{name}": program, f"{CATALOG}/app": Path("/app")}
    assert set(audit(tmp_path, sdk | files)) == FAULTS


def test_a_program_needs_a_catalog(tmp_path, built):
    name, program, sdk = built
    found = audit(tmp_path, sdk | {f"app/{name}": program})
    assert set(found) == FAULTS | {"missing-catalog", "uncataloged-file"}
    assert found["missing-catalog"]["severity"] == "error"
    assert found["uncataloged-file"]["help"].endswith(f"ln -s /app/{name} /{CATALOG}/{name}")


def test_a_second_link_hides_a_program(tmp_path, built):
    name, program, sdk = built
    links = {f"app/{name}": Path(f"/store/{name}"), f"{CATALOG}/app": Path("/app")}
    found = audit(tmp_path, sdk | links | {f"store/{name}": program})
    assert set(found) == FAULTS | {"hidden-assertions", "empty-catalog"}
    assert found["hidden-assertions"]["file"] == f"app/{name}"


def test_the_sdk_alone_needs_no_catalog(tmp_path, built):
    (finding,) = audit(tmp_path, built[2]).values()
    assert (finding["rule"], finding["severity"]) == ("missing-catalog", "note")


def test_a_source_is_not_read_until_its_compiled_form_is_in_the_catalog(tmp_path, built):
    name, program, _ = built
    ending, text = (".java", JAVA) if name.endswith(".jar") else (".cs", CSHARP)
    source = {f"{CATALOG}/src/Depot{ending}": text}
    assert set(audit(tmp_path, source)) == {"not-read"}
    assert set(audit(tmp_path, {f"{CATALOG}/out/{name}": program})) == FAULTS
    other = {f"{CATALOG}/src/Yard{ending}": text.replace("Depot", "Yard")}
    assert audit(tmp_path, other)["not-read"]["file"] == f"src/Yard{ending}"
