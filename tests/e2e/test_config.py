"""assertcat.toml."""

import pytest
from harness import assertcat, assertcat_json, write_tree

SOURCE = (
    "import sys\nfrom antithesis.assertions import reachable\n"
    'reachable("twice", {})\nreachable("twice", {})\nreachable(sys.argv[1], {})\n'
)
BOTH = ["dynamic-message", "duplicate-message"]
IGNORE = '# Ours\n\nignore = [\n\t"dynamic-message",\n]\n'


def project(folder, settings):
    return write_tree(folder, {"src/a.py": SOURCE, "assertcat.toml": settings})


def rules(*arguments, **options):
    return [f["rule"] for f in assertcat_json("audit", *arguments, **options)["findings"]]


@pytest.mark.parametrize(
    "settings",
    [
        IGNORE,
        "\ufeff" + IGNORE.replace("\n", "\r\n").rstrip(),
        'ignore = "dynamic-message"',
        'select = ["duplicate-message", "bad-call"]',
        'select = "duplicate-message, dynamic-message"\nignore = ["dynamic-message"]',
    ],
)
def test_it_chooses_rules(tmp_path, settings):
    assert rules("src", cwd=project(tmp_path, settings)) == ["duplicate-message"]


def test_the_command_line_wins(tmp_path):
    project(tmp_path, IGNORE + 'exclude = ["*.py"]')
    assert rules("src", cwd=tmp_path, code=1) == ["empty-catalog"]
    arguments = ["src", "--exclude", "other"]
    assert rules(*arguments, "--ignore", "bad-call", cwd=tmp_path) == BOTH
    assert rules(*arguments, "--select", "dynamic-message", cwd=tmp_path) == ["dynamic-message"]


def test_every_scan_obeys_it(tmp_path):
    write_tree(project(tmp_path, IGNORE + 'exclude = ["old"]'), {"src/old/b.py": SOURCE})
    assert len(assertcat_json("list", "src", cwd=tmp_path)["assertions"]) == 2
    entries = assertcat_json("walk", "src", cwd=tmp_path)["entries"]
    assert [entry["path"] for entry in entries if entry["selected"]] == ["a.py"]
    assert assertcat("build", "src", "--strict", cwd=tmp_path).stderr == ""


def test_where_it_is_found(tmp_path):
    top = project(tmp_path / "top", IGNORE)
    assert rules(".", cwd=top / "src") == BOTH, "not above the working directory"
    assert rules(top, cwd=tmp_path) == ["duplicate-message"], "in the folder that is scanned"
    assert rules(".", "--config", "../assertcat.toml", cwd=top / "src") == ["duplicate-message"]
    (top / ".git").mkdir()
    assert rules(".", cwd=top / "src") == ["duplicate-message"], "up to the repository's root"
    assert "absent" in assertcat("audit", top, "--config", "absent", code=2).stderr


def test_its_paths_start_at_its_folder(tmp_path):
    settings = 'baseline = "old"\ntemplates = ["t"]\nselect = ["added-property", "no-driver"]\n'
    top = project(tmp_path / "top", settings + "strict = true")
    write_tree(top, {"old/assertion_catalog.json": "", "t/first_a": "#!/bin/sh\n"})
    assert rules("top", cwd=tmp_path, code=1) == ["no-driver", "added-property"]


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        (
            '\nexlude = ["a"]',
            'assertcat.toml:2: there is no setting "exlude"; did you mean `exclude`',
        ),
        ('[audit]\nignore = ["bad-call"]', "did you mean `ignore`?"),
        ("colour = 1", "there are baseline, exclude, ignore"),
        ('"" = 1', "there is no setting"),
        ('ignore = ["bad-cal"]', "did you mean `bad-call`?"),
        ('strict = "yes"', "assertcat.toml:1: `strict` must be true or false"),
        ("exclude = [1]", "`exclude` must be given as text"),
        ('exclude = ["a"', "assertcat.toml:1: "),
        (IGNORE.encode("utf-16"), "UTF-16"),
        ("# caf\xe9".encode("latin-1"), "not UTF-8"),
        ("a." * 100_000 + "a = 1", "dots"),
        ("a = " + "[" * 100_000, "assertcat.toml:1: "),
        ("#" * 2_000_000, "limit of 1 MiB"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_what_is_not_understood_is_an_error(tmp_path, settings, error):
    assert error in assertcat("audit", "src", cwd=project(tmp_path, settings), code=2).stderr


def test_a_faulty_file_does_not_stop_commands_that_have_no_settings(tmp_path):
    project(tmp_path, "not toml")
    assertcat("build", "src", "--config", "/dev/null", cwd=tmp_path)
    done = assertcat("register", "antithesis-manifest", "--", "echo", "started", cwd=tmp_path)
    assert done.stdout == "started\n"


def test_a_table_stands_for_a_list_of_pairs(tmp_path):
    settings = (
        '[run]\ntimelines = 1\nduration = 1\nfaults = ["none"]\n[run.service]\ndepot = "./depot"'
    )
    service = """#!/bin/sh
touch "$MARK"
echo '{"antithesis_setup": {"status": "complete"}}' >> "$ANTITHESIS_OUTPUT_DIR/sdk.jsonl"
exec sleep 60
"""
    write_tree(tmp_path, {"depot": service})
    write_tree(
        project(tmp_path, settings), {"t/singleton_driver_a": '#!/bin/sh\ntest -e "$MARK"\n'}
    )
    assertcat("run", "t", cwd=tmp_path, env={"MARK": tmp_path / "mark"})
    assert (tmp_path / "mark").exists()

    project(tmp_path, "[run]\ntimelines = -1")
    assert (
        "`run.timelines` must be a whole number"
        in assertcat("run", "t", cwd=tmp_path, code=2).stderr
    )
    project(tmp_path, "timelines = 1")
    assert "did you mean `run.timelines`?" in assertcat("run", "t", cwd=tmp_path, code=2).stderr
