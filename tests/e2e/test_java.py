"""What is found in classes that javac compiles against the real SDK."""

import json
import os

import pytest
from compiled import (
    JAVA_SOURCES,
    answers,
    class_path,
    jar,
    java_sdk,
    javac,
    listing,
    messages,
    run,
)
from harness import assertcat, assertcat_json, write_tree

SOURCES = sorted(JAVA_SOURCES.rglob("*.java"))
NOTHING = {"assertions": [], "unresolved": [], "unread": []}


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    return javac(tmp_path_factory.mktemp("classes"), SOURCES)


@pytest.fixture(scope="module")
def main_jar(classes, tmp_path_factory):
    return write_tree(tmp_path_factory.mktemp("jar"), {"main.jar": jar(classes)}) / "main.jar"


@pytest.fixture(scope="module")
def log(main_jar, tmp_path_factory):
    path = tmp_path_factory.mktemp("run") / "sdk.jsonl"
    environment = os.environ | {"ANTITHESIS_SDK_LOCAL_OUTPUT": str(path), "LC_ALL": "C.UTF-8"}
    run("java", "-cp", class_path(main_jar), "shop.Main", env=environment)
    return path


def logged(log, key):
    records = map(json.loads, log.read_text(encoding="utf-8").splitlines())
    return [record[key] for record in records if key in record]


def compile_class(tmp_path, body):
    text = f"import com.antithesis.sdk.Assert;\nclass A {{\n{body}\n}}\n"
    write_tree(tmp_path, {"A.java": text})
    javac(tmp_path / "out", [tmp_path / "A.java"])
    return tmp_path / "out"


def check_against_comments(answer):
    wanted = [(str(s.relative_to(JAVA_SOURCES)), *a) for s in SOURCES for a in answers(s)]
    sites = {(s["source"], s["line"], s["kind"], s["message"]): s for s in answer["assertions"]}
    assert len(sites) == len(answer["assertions"])
    assert sorted(sites) == sorted(row[:4] for row in wanted if row[2] != "?")
    for *key, names in wanted:
        if names:
            assert (sites[tuple(key)]["class"], sites[tuple(key)]["function"]) == names
    unresolved = [row for row in wanted if row[2] == "?"]
    assert [site["line"] for site in answer["unresolved"]] == [row[1] for row in unresolved]
    for site, (source, _, _, text, _) in zip(answer["unresolved"], unresolved, strict=True):
        assert source in site["reason"]
        assert text in site["reason"]
    assert answer["unread"] == []


def test_lists_what_the_comments_say(main_jar):
    answer = listing(main_jar.parent)
    check_against_comments(answer)
    assert {(s["file"], s["language"]) for s in answer["assertions"]} == {("main.jar", "java")}
    assert len({site["call"] for site in answer["assertions"]}) == 16


def test_reads_java_8(tmp_path):
    classes = javac(tmp_path / "out", SOURCES, "--release", "8", "-g")
    check_against_comments(listing(write_tree(tmp_path / "tree", {"old.jar": jar(classes)})))


def test_lists_the_messages_that_a_run_logs(main_jar, log):
    hits = {record["message"] for record in logged(log, "antithesis_assert")}
    assert set(messages(listing(main_jar))) == hits


def test_the_manifest_declares_what_the_sdk_logs(main_jar, log, tmp_path):
    assertcat("build", main_jar, "-o", tmp_path / "out")
    (manifest,) = tmp_path.glob("out/*/assertion_catalog.json")
    lines = [json.loads(line) for line in manifest.read_text(encoding="utf-8").splitlines()]

    def kinds(records):
        return {(r["id"], r["assert_type"], r["must_hit"]) for r in records}

    def guidance(records):
        return {(r["id"], r["guidance_type"], r["maximize"]) for r in records}

    assert kinds(lines) == kinds(logged(log, "antithesis_assert"))
    declared = guidance(r["antithesis_guidance"] for r in lines if "antithesis_guidance" in r)
    assert len(declared) == 10
    # SDK 1.4.4 steers the numeric `sometimes` forms the wrong way, which 1.8.0 corrects.
    sometimes = {r["id"] for r in lines if r["assert_type"] == "sometimes"}
    assert declared == {
        (name, kind, maximize != (kind == "numeric" and name in sometimes))
        for name, kind, maximize in guidance(logged(log, "antithesis_guidance"))
    }


def test_loose_classes_give_the_same(classes, main_jar, tmp_path):
    answer = listing(write_tree(tmp_path, classes))
    assert messages(answer) == messages(listing(main_jar))
    assert "shop/Forms.class" in {site["file"] for site in answer["assertions"]}


def test_classes_without_debug_information(main_jar, tmp_path):
    javac(tmp_path, SOURCES, "-g:none")
    answer, usual = listing(tmp_path), listing(main_jar)
    assert messages(answer) == messages(usual)
    assert {(site["line"], site.get("source")) for site in answer["assertions"]} == {(0, None)}
    assert len(answer["unresolved"]) == len(usual["unresolved"])


def test_the_sdk_itself_adds_nothing(tmp_path):
    assert listing(write_tree(tmp_path, {j.name: j.read_bytes() for j in java_sdk()})) == NOTHING


@pytest.mark.parametrize(
    ("name", "found"),
    [(b"my/com/antithesis/sdk/Assert", True), (b"my_com/antithesis/sdk/Assert", False)],
)
def test_a_shaded_sdk_is_the_sdk(classes, tmp_path, name, found):
    plain = b"com/antithesis/sdk/Assert"
    shaded = classes["shop/Flow.class"].replace(
        len(plain).to_bytes(2) + plain, len(name).to_bytes(2) + name
    )
    assert ("between" in messages(listing(write_tree(tmp_path, {"A.class": shaded})))) == found


def test_large_methods_and_pools(tmp_path):
    # Enough locals for `wide`, and enough constants for `ldc_w`.
    names = [f"m{i}" for i in range(2000)]
    lines = [f'String {n} = "{n}"; Assert.always(x > 0, {n}, null);' for n in names]
    out = compile_class(tmp_path, "void f(int x) {\n" + "\n".join(lines) + "\n}")
    assert messages(listing(out)) == sorted(names)


def test_too_many_alternatives_are_unresolved(tmp_path):
    def method(name, count):
        cases = "".join(f'case {i * 7} -> "{name}{i}";' for i in range(count - 1))
        call = f'Assert.reachable(switch (x) {{ {cases} default -> "{name}"; }}, null);'
        return f"void {name}(int x) {{ {call} }}\n"

    answer = listing(compile_class(tmp_path, method("most", 256) + method("more", 257)))
    assert [site["function"] for site in answer["assertions"]] == ["most"] * 256
    (site,) = answer["unresolved"]
    assert "in A.more (A.java), the message is one of more than 256 strings" in site["reason"]


def test_half_a_surrogate_pair_stays_valid_text(tmp_path):
    out = compile_class(tmp_path, r'void f() { Assert.reachable("a\ud83d", null); }')
    assert messages(assertcat_json("list", out)) == ["a\ufffd"]


def test_a_raw_sometimes_that_need_not_be_hit_is_left_out(tmp_path):
    arguments = '"x", "c", "f", "s", 1, 2, "m", b, "m", null, true, false'
    body = f"void f(boolean b) {{ Assert.rawAssert(Assert.AssertType.Sometimes, {arguments}); }}"
    (site,) = listing(compile_class(tmp_path, body))["assertions"]
    assert (site["kind"], site["in_manifest"]) == ("sometimes", False)


def copy_of_class(folder, name, release):
    calls = f'Assert.reachable("all", null); Assert.reachable("{name}", null);'
    inner = f'new Object() {{ {{ Assert.reachable("in {name}", null); }} }};' * (name == "base")
    main = f"public static void main(String[] a) {{ {calls} {inner} }}"
    text = "\n" * release + f"import com.antithesis.sdk.Assert; public class A {{ {main} }}"
    source = write_tree(folder / name, {"A.java": text}) / "A.java"
    return javac(folder / name / "out", [source], "--release", release)


@pytest.mark.parametrize(
    ("release", "attribute", "declared", "left_out"),
    [
        (11, "Multi-Release: true", {"all", "newer"}, set()),
        (8, "Multi-Release: true", {"all"}, {"base", "in base", "newer"}),
        (8, "Created-By: a test", {"all", "base", "in base"}, set()),
    ],
)
def test_a_multi_release_jar_declares_only_what_java_loads(
    tmp_path, release, attribute, declared, left_out
):
    entries = {
        "META-INF/MANIFEST.MF": f"Manifest-Version: 1.0\r\n{attribute}\r\n",
        "META-INF/versions/11/A.class": copy_of_class(tmp_path, "newer", 11)["A.class"],
    } | copy_of_class(tmp_path, "base", release)
    archive = write_tree(tmp_path, {"a.jar": jar(entries)}) / "a.jar"
    listed = [(site["message"], site["in_manifest"]) for site in listing(archive)["assertions"]]
    assert sorted(listed) == sorted([(m, m in declared) for m in declared | left_out])

    path = tmp_path / "sdk.jsonl"
    environment = os.environ | {"ANTITHESIS_SDK_LOCAL_OUTPUT": str(path)}
    run("java", "-cp", class_path(archive), "A", env=environment)
    hits = {record["message"] for record in logged(path, "antithesis_assert")}
    assert declared <= hits <= declared | left_out
