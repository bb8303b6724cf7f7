"""What a plan knows that a small base image lacks, and what makes that uncertain again."""

import pytest
from harness import assertcat_json, write_tree

SHIP = "COPY anytime_a /opt/antithesis/test/v1/shop/\n"
GO = {
    "go.mod": "module shop\nrequire github.com/antithesishq/antithesis-sdk-go v0.7.2\n",
    "main.go": 'package main\nimport "github.com/antithesishq/antithesis-sdk-go/assert"\n'
    'func main() { assert.Reachable("bought", nil) }\n',
}


def messages(folder, files, rule):
    answer = assertcat_json("audit", write_tree(folder, files), "--select", rule, code=None)
    return [finding["message"] for finding in answer["findings"]]


@pytest.mark.parametrize(
    ("start", "shebang", "missing"),
    [
        ("alpine:3.20", "/bin/bash", "/bin/bash"),
        ("alpine\nRUN apk add --no-cache curl jq && adduser -D me", "/usr/bin/env bash", "bash"),
        ("alpine AS b\nRUN apk add bash\nFROM alpine", "/bin/bash", "/bin/bash"),
        ("python:3.12-alpine\nRUN pip install antithesis", "/bin/bash", "/bin/bash"),
        ("python:3.12-slim", "/usr/bin/python3", "/usr/bin/python3"),
        ("debian:12\nRUN apt-get update", "/usr/bin/env -S python3 -u", "python3"),
        ("ubuntu:24.04\nRUN apt-get install -y python3", "/usr/bin/env python", "python"),
        ("gcr.io/distroless/base-debian12", "/bin/sh", "/bin/sh"),
        ("gcr.io/distroless/base-debian12:debug", "/bin/sh", None),
        ("alpine", "/bin/sh", None),
        ("alpine\nRUN apk add bash", "/bin/bash", None),
        ("alpine AS b\nRUN apk add bash=5.2-r0\nFROM b", "/bin/bash", None),
        ("alpine\nRUN apk add bats", "/bin/bash", None),
        ("alpine\nARG MORE\nRUN apk add $MORE", "/bin/bash", None),
        ("alpine\nARG MORE=curl\nRUN apk add $MORE", "/bin/bash", None),
        ("alpine\nRUN echo bash >> /etc/apk/world && apk upgrade", "/bin/bash", None),
        (
            "debian\nRUN apt install python3-pip && pip install nodejs-bin",
            "/usr/bin/env node",
            None,
        ),
        ("alpine\nRUN apk add python3", "/usr/bin/env python", None),
        ("alpine\nRUN ln -s sh /bin/bash", "/usr/bin/env bash", None),
        ("alpine\nRUN wget -O- https://example.com/setup | sh", "/bin/bash", None),
        ("alpine\nCOPY tools/* /bin/", "/bin/bash", None),
        ("alpine\nADD tools.tar.gz /", "/bin/bash", None),
        ("debian:12", "/bin/bash", None),
        ("debian:12\nRUN apt-get install -y python3-pip", "/usr/bin/env python3", None),
        ("debian:12\nCOPY --from=python /usr/local /usr/local", "/usr/bin/env python3", None),
        ("debian:12\nCOPY --from=python /v /v\nENV PATH=/v/bin:$PATH", "/usr/bin/env python", None),
        ("python:3.12", "/usr/bin/python3", None),
        ("python:3.12-slim", "/usr/bin/env python3", None),
        ("postgres:17-alpine", "/bin/bash", None),
    ],
)
def test_an_interpreter_that_the_base_lacks(tmp_path, start, shebang, missing):
    files = {"Dockerfile": f"FROM {start}\n{SHIP}", "anytime_a": f"#!{shebang}\n"}
    found = messages(tmp_path, files, "bad-interpreter")
    assert [message.split(" is not ")[0] for message in found] == (
        [f"the interpreter {missing}"] if missing else []
    )


@pytest.mark.parametrize(
    ("default", "base", "count"),
    [("3.20", "alpine:$A", 1), ("alpine", "$A", 0), ("alpine", "golang:1.24-$A", 0)],
)
def test_a_base_that_an_argument_may_replace(tmp_path, default, base, count):
    files = {"Dockerfile": f"ARG A={default}\nFROM {base}\n{SHIP}", "anytime_a": "#!/bin/bash\n"}
    assert len(messages(tmp_path, files, "bad-interpreter")) == count


@pytest.mark.parametrize(
    ("builder", "variables", "base", "loader"),
    [
        ("golang:1.24", "", "alpine:3.20", "/lib64/ld-linux-x86-64.so.2"),
        ("golang:1.24-alpine", "CGO_ENABLED=1", "debian:12", "/lib/ld-musl-x86_64.so.1"),
        ("golang:1.24", "", "alpine:3.20\nRUN apk add gcompat", None),
        ("golang:1.24", "", "alpine:3.20\nCOPY --from=0 /lib64 /lib64", None),
        ("golang:1.24", "CGO_ENABLED=0", "alpine:3.20", None),
        ("golang:1.24", "CC=musl-gcc", "alpine:3.20", None),
        ("golang:1.24-alpine", "CGO_ENABLED=1", "alpine:3.20", None),
        ("golang:1.24", "", "debian:12", None),
    ],
)
def test_a_go_program_for_another_c_library(tmp_path, builder, variables, base, loader):
    dockerfile = (
        f"FROM {builder}\nWORKDIR /src\nCOPY . .\nRUN {variables} go build -o /anytime_a .\n"
        f"FROM {base}\nCOPY --from=0 /anytime_a /opt/antithesis/test/v1/shop/\n"
    )
    found = messages(tmp_path, GO | {"Dockerfile": dockerfile}, "missing-library")
    assert [message.split(": ")[-1] for message in found] == (
        [f"the loader {loader} is not in the image"] if loader else []
    )
