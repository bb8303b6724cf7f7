"""A saved image whose zstd layers hold bytes that do not compress, as models and archives do."""

import random
import sys
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/e2e"))

import saved_images  # noqa: E402

FILE_BYTES = 8 << 20
MESSAGE = "the model is loaded"


def write_image(archive: Path, layer_sizes: list[int]) -> list[Path]:
    """Gives each layer as a file of its own too, for the plain tools."""
    chance = random.Random(1)
    tests: Any = saved_images  # which have no annotations
    layers = [
        tests.tar(
            {
                f"data/{number}/{at}": chance.randbytes(FILE_BYTES)
                for at in range(size // FILE_BYTES)
            }
        )
        for number, size in enumerate(layer_sizes)
    ]
    layers.append(tests.tar({f"{tests.CATALOG}/app.py": tests.asserting(MESSAGE)}))
    members = tests.oci(tests.Image(layers), method="zstd")
    archive.write_bytes(tests.tar(members))
    blobs = [data for data in members.values() if len(data) > FILE_BYTES]
    files = [archive.with_name(f"layer{number}.zst") for number in range(len(blobs))]
    for file, blob in zip(files, blobs, strict=True):
        file.write_bytes(blob)
    return files
