"""Plans for what Debian 12 cannot build. The answers are those of BuildKit, with syntax 1.26."""

from pathlib import Path

import pytest
from harness import write_tree
from test_checkout import DRIVER, audit
from test_checkout_buildah import plan_of

CONTEXT = {
    "app/main.py": "main\n",
    "app/link.py": Path("main.py"),
    "app/lib/deep/x.py": "x\n",
    "app/current": Path("lib"),
}
START = "FROM busybox\nRUN mkdir -m 750 /symbols && chown 5 /symbols\nWORKDIR /symbols\n"


def planned(folder, steps):
    files = plan_of(write_tree(folder, CONTEXT | {"Dockerfile": START + steps + "\n"}))["files"]
    return {path.removeprefix("/symbols/"): facts for path, facts in files.items()}


@pytest.mark.parametrize(
    ("steps", "texts"),
    [
        ("COPY --parents ./app/./*.py .", {"link.py": "main.py", "main.py": "main\n"}),
        ("COPY --parents app/*/deep/*.py .", {"app/lib/deep/x.py": "x\n"}),
        (
            "COPY --parents app/./*.py app/./link.py .",
            {"link.py": "main.py", "main.py": "main\n"},
        ),
        (
            "COPY --exclude=lib --exclude=current app .\nCOPY <<link.py .\nnew\nlink.py",
            {"link.py": "new\n", "main.py": "main\n"},
        ),
        ("COPY --exclude=/deep app/lib .", {"deep/x.py": "x\n"}),
        ('COPY --exclude="/deep" app/lib .', {"deep/x.py": "x\n"}),
        ("COPY --parents <<END a\nb\nEND", {"a": "b\n"}),
        ("RUN <<END\ncat <<-'IN' > a\n\t#!/bin/sh\n\t\t$A\n\tIN\nEND", {"a": "#!/bin/sh\n$A\n"}),
    ],
)
def test_the_files_and_links(tmp_path, steps, texts):
    files = planned(tmp_path, steps)
    assert {path: facts["text"] for path, facts in files.items() if "text" in facts} == texts


@pytest.mark.parametrize(
    ("steps", "folder"),
    [
        ("COPY --link app/main.py .", "/symbols"),
        ("COPY --chmod=644 app/main.py new/a", "new"),
        ("COPY --chmod=700 --parents app/main.py .", "app"),
        ("COPY --chmod=700 --parents --exclude=app app/*.py empty/", "empty"),
    ],
)
def test_folders_whose_modes_a_copy_may_set(tmp_path, steps, folder):
    facts = planned(tmp_path, steps)[folder]
    assert (facts["type"], "mode" in facts) == ("folder", False)


@pytest.mark.parametrize(("slash", "is_doubtful"), [("", True), ("/", False)])
def test_several_files_need_a_folder(tmp_path, slash, is_doubtful):
    dockerfile = f"FROM busybox\nCOPY *.sh /opt/antithesis/test/v1/shop{slash}\n"
    commands = {"first_a.sh": DRIVER, "parallel_driver_b.sh": DRIVER}
    [image] = audit(tmp_path, commands | {"Dockerfile": dockerfile})["summary"]["images"]
    assert ["final slash" in step["cause"] for step in image["unfollowed"]] == [True] * is_doubtful
    assert (image["commands"] > 0) != is_doubtful


def test_a_folder_that_only_the_base_could_have_is_not_assumed_in_silence(tmp_path):
    dockerfile = "FROM python:3.12\nCOPY app/*.py /app\nRUN mkdir /opt/antithesis\n"
    [image] = audit(tmp_path, CONTEXT | {"Dockerfile": dockerfile})["summary"]["images"]
    assert ["taken for a folder" in step["cause"] for step in image["unfollowed"]] == [True]
