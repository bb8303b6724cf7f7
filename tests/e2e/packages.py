"""Makes what `./dev package` makes, once for all tests."""

import subprocess
from functools import cache

from harness import PROGRAM


@cache
def make_packages(parent):
    folder = parent / "packages"
    config = PROGRAM.parent / "CPackConfig.cmake"
    subprocess.run(["cpack", "--config", config, "-B", folder], check=True)
    subprocess.run(
        "sha256sum *.tar.gz *.deb *.whl > SHA256SUMS", shell=True, cwd=folder, check=True
    )
    return folder
