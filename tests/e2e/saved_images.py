"""Writes image archives by hand, for the shapes and faults that no builder makes.

Run as a program, it writes seeds for the image fuzzers into a folder.
"""

import gzip
import hashlib
import io
import json
import subprocess
import sys
import tarfile
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

CATALOG = "opt/antithesis/catalog"
FOLDER = object()
OCI = "application/vnd.oci.image"


@dataclass
class HardLink:
    target: str


def asserting(message):
    """A module that is longer than the head which is kept of every file."""
    padding = "# " + "-" * 300
    return f"from antithesis.assertions import reachable\n{padding}\nreachable({message!r}, {{}})\n"


def tar(entries, format=tarfile.PAX_FORMAT):
    """By name: text, bytes, FOLDER, a Path for a link, a HardLink, or (content, attributes)."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=format) as archive:
        for name, content in entries.items():
            info, data = tarfile.TarInfo(name), b""
            content, attributes = content if isinstance(content, tuple) else (content, {})
            if content is FOLDER:
                info.type, info.mode = tarfile.DIRTYPE, 0o755
            elif isinstance(content, Path):
                info.type, info.linkname = tarfile.SYMTYPE, str(content)
            elif isinstance(content, HardLink):
                info.type, info.linkname = tarfile.LNKTYPE, content.target
            else:
                data = content.encode() if isinstance(content, str) else content
                info.size, info.mode = len(data), 0o755 if data.startswith(b"#!") else 0o644
            for key, value in attributes.items():
                setattr(info, key, value)
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def compress(data, method):
    if method == "zstd":
        zstd = ["zstd", "-1", "--no-check"]
        return subprocess.run(zstd, input=data, capture_output=True, check=True).stdout
    return gzip.compress(data, 1, mtime=0) if method == "gzip" else data


def digest(data, algorithm="sha256"):
    return f"{algorithm}:{hashlib.new(algorithm, data).hexdigest()}"


def blob_path(data, algorithm="sha256"):
    return "blobs/" + digest(data, algorithm).replace(":", "/")


@dataclass
class Image:
    layers: list  # each the entries of a tar, or its bytes
    name: str = "shop:latest"
    platform: str = "linux/amd64"
    settings: dict = field(default_factory=dict)

    def tars(self):
        return [layer if isinstance(layer, bytes) else tar(layer) for layer in self.layers]

    def config(self):
        platform = dict(
            zip(["os", "architecture", "variant"], self.platform.split("/"), strict=False)
        )
        rootfs = {"type": "layers", "diff_ids": [digest(layer) for layer in self.tars()]}
        return json.dumps(platform | {"config": self.settings, "rootfs": rootfs}).encode()


def old_docker(*images, method="plain"):
    """The members that `docker save` wrote before Docker 25: a repeated layer is a link."""
    members, manifest, seen = {}, [], {}
    for image in images:
        paths = []
        for layer in image.tars():
            folder = f"{len(members):064x}"
            paths.append(f"{folder}/layer.tar")
            members[f"{folder}/VERSION"] = "1.0"
            members[paths[-1]] = (
                Path("..", seen[layer]) if layer in seen else compress(layer, method)
            )
            seen.setdefault(layer, paths[-1])
        config = digest(image.config()).removeprefix("sha256:") + ".json"
        members[config] = image.config()
        manifest.append(
            {"Config": config, "RepoTags": image.name and [image.name], "Layers": paths}
        )
    return members | {"manifest.json": json.dumps(manifest)}


class Layout:
    """The members of an OCI layout."""

    def __init__(self, method="gzip", algorithm="sha256"):
        self.blobs, self.method, self.algorithm = {}, method, algorithm

    def add(self, content, media_type, **more):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.blobs[blob_path(data, self.algorithm)] = data
        identity = {"digest": digest(data, self.algorithm), "size": len(data)}
        return {"mediaType": media_type} | identity | more

    def add_image(self, image, **more):
        suffix = "" if self.method == "plain" else f"+{self.method}"
        layers = [
            self.add(compress(layer, self.method), f"{OCI}.layer.v1.tar{suffix}")
            for layer in image.tars()
        ]
        config = self.add(image.config(), f"{OCI}.config.v1+json")
        manifest = {"schemaVersion": 2, "config": config, "layers": layers}
        return self.add(manifest, f"{OCI}.manifest.v1+json", **more)

    def members(self, *descriptors):
        index = json.dumps({"schemaVersion": 2, "manifests": descriptors})
        return self.blobs | {"index.json": index, "oci-layout": '{"imageLayoutVersion":"1.0.0"}'}


def named(name):
    return {"annotations": {"org.opencontainers.image.ref.name": name}} if name else {}


def oci(*images, **options):
    layout = Layout(**options)
    return layout.members(*(layout.add_image(image, **named(image.name)) for image in images))


def new_docker(*images):
    """Docker 25 and later write an OCI layout and a manifest.json."""
    manifest = [
        {
            "Config": blob_path(image.config()),
            "RepoTags": [image.name],
            "Layers": [blob_path(layer) for layer in image.tars()],
        }
        for image in images
    ]
    return oci(*images, method="plain") | {"manifest.json": json.dumps(manifest)}


@contextmanager
def piped(path):
    with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as cat:
        yield cat.stdout


def write_seeds(folder):
    layer = {
        "app/a.py": asserting("a"),
        "app/b.py": HardLink("app/a.py"),
        "app/.wh.c.py": "",
        "lib": Path("app"),
        "lib/sub/.wh..wh..opq": "",
        "lib/sub/" + "é" * 80: b"\0" * 400,
    }
    image = Image([layer, layer])
    seeds = {method: compress(tar(layer), method) for method in ("plain", "gzip", "zstd")}
    seeds["gnu"] = tar(layer, tarfile.GNU_FORMAT)
    seeds |= {kind.__name__: tar(kind(image)) for kind in (old_docker, new_docker, oci)}
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in seeds.items():
        (folder / name).write_bytes(data)


if __name__ == "__main__":
    write_seeds(Path(sys.argv[1]))
