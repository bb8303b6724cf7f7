"""The README's Dockerfile step and --image, on images that Docker really builds."""

import json
import re
import shutil

import pytest
from buildah import manifest_in, messages_in, program_context
from harness import ROOT, assertcat, assertcat_json, write_tree
from saved_images import piped

[STEP] = re.findall(r"```dockerfile\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
SOURCES = """\
FROM busybox
COPY shop /app
RUN mkdir -p /opt/antithesis && ln -s /app /opt/antithesis/catalog
"""


@pytest.mark.parametrize("buildkit", [False, True], ids=["classic", "buildkit"])
def test_the_step_and_the_saved_image_give_one_manifest(engine, tmp_path, buildkit):
    context = program_context(tmp_path / "compiled")
    engine.build("assertcat", context, buildkit=buildkit)
    context = write_tree(tmp_path / "context", {"Dockerfile": f'{SOURCES}{STEP}CMD ["echo", "up"]'})
    shutil.copytree(ROOT / "examples/shop", context / "shop")
    engine.build("shop", context, buildkit=buildkit)

    output = ["-v", f"{tmp_path}:/out", "-e", "ANTITHESIS_OUTPUT_DIR=/out"]
    assert engine.docker("run", "--rm", "--network=none", *output, "shop") == "up"
    expected = {s["message"] for s in assertcat_json("list", context / "shop")["assertions"]}
    records = map(json.loads, (tmp_path / "sdk.jsonl").read_text().splitlines())
    assert {
        r["antithesis_assert"]["message"] for r in records if "antithesis_assert" in r
    } == expected

    copy = ["cp", "-r", "/antithesis-manifest", "/out/step"]
    engine.docker("run", "--rm", "--network=none", *output, "--entrypoint=", "shop", *copy)
    engine.docker("save", "-o", tmp_path / "shop.tar", "shop")
    assertcat("build", "--image", tmp_path / "shop.tar", "-o", tmp_path / "saved")
    with piped(tmp_path / "shop.tar") as pipe:
        assertcat("build", "--image", "-", "-o", tmp_path / "piped", stdin=pipe)
    assert messages_in(tmp_path / "step") == expected
    assert len({manifest_in(tmp_path / name) for name in ("step", "saved", "piped")}) == 1
