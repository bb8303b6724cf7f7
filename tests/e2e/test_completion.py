"""The completions at the prompts of real shells, and the man page in man."""

import os
import pty
import re
import select
import subprocess
from contextlib import contextmanager

import pytest
from harness import PROGRAM, assertcat, write_tree

SHELLS = {
    "bash": (["bash", "--norc"], "source <(assertcat completion bash)"),
    "zsh": (["zsh", "-f"], "autoload compinit; compinit -uD; source <(assertcat completion zsh)"),
    "zsh from fpath": (
        ["zsh", "-f"],
        "assertcat completion zsh > bin/_assertcat; fpath+=(bin); autoload compinit; compinit -uD",
    ),
    "fish": (
        ["fish", "-NC", "function fish_prompt; echo @@; end"],
        "assertcat completion fish | source",
    ),
}
# What is typed before the Tab key, and the last word after it.
CASES = {
    "aud": "audit",
    "--vers": "--version",
    "audit --templa": "--templates",
    "audit . --format sa": "sarif",
    "audit --format=sa": "--format=sarif",
    "audit --strict sou": "source/",
    "audit --root s": "source/",
    "audit --image sav": "saved app.tar",
    "audit --ignore dynamic-message,not-exe": "dynamic-message,not-executable",
    "audit -j sav": "sav",
    "list --kind unr": "unreachable",
    "explain --templa": "--templa",
    "explain dynamic-m": "dynamic-message",
    "help regi": "register",
    "completion z": "zsh",
    "report sav": "saved app.tar",
}


def options_by_command():
    overview = assertcat("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    tables = {
        command: assertcat("help", command).stdout.split("Options:")[1].split("Examples:")[0]
        for command in re.findall(r"^  (\S+)", overview, re.M)
    }
    assert {"audit", "run", "completion"} <= set(tables)
    return {name: re.findall(r"^  (?:-\w,)?(--[\w-]+)", tables[name], re.M) for name in tables}


@contextmanager
def prompt_of(shell, folder):
    """Gives a function that types a line, presses Tab and Enter, and gives the last argument."""
    stub = '#!/bin/sh\nfor last; do :; done\nprintf "<<%s>>\\n" "$last"\n'
    write_tree(folder, {"bin/assertcat": stub, "source/a.py": "", "saved app.tar": ""})
    command, setup = SHELLS[shell]
    ours, theirs = pty.openpty()
    environment = {
        "PATH": f"{folder}/bin:/usr/bin:/bin",
        "HOME": folder,
        "TERM": "xterm",
        "PS1": "@@",
    }
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    process = subprocess.Popen(["setsid", "-c", *command], cwd=folder, env=environment, **streams)

    def read_until(pattern):
        seen = ""
        while not (found := re.search(pattern, seen, re.DOTALL)):
            assert select.select([ours], [], [], 60)[0], seen
            seen += os.read(ours, 65536).decode(errors="replace")
        return found

    def enter(keys):
        os.write(ours, f"{keys}\n".encode())
        return read_until("<<([^<>]*)>>.*@@")[1]

    try:
        read_until("@@")
        enter(setup.replace("assertcat completion", f"{PROGRAM} completion") + "; assertcat ready")
        yield lambda line: enter(f"assertcat {line}\t")
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_options_and_values(shell, tmp_path):
    with prompt_of(shell, tmp_path) as complete:
        for typed, word in CASES.items():
            assert complete(typed).rstrip("/,") == word.rstrip("/"), typed
        for command, options in options_by_command().items():
            for option in options:
                if sum(other.startswith(option[:-1]) for other in options) == 1:
                    assert complete(f"{command} {option[:-1]}").rstrip("=") == option, command


def test_the_man_page_has_every_option_of_every_command(tmp_path):
    page = write_tree(tmp_path, {"a.1": assertcat("help", "--format", "man").stdout}) / "a.1"
    environment = {"PATH": "/usr/bin:/bin", "LC_ALL": "C.UTF-8", "MANWIDTH": "200"}
    command = ["man", "--warnings=w", "-l", page]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert done.stderr == ""
    _, *parts = re.split(r"^   (\S+)$", done.stdout, flags=re.M)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    for name, options in options_by_command().items():
        shown = re.findall(r"^ {7}(?:-\w, )?(--[\w-]+)", sections[name], re.M)
        assert ["--help", *shown] == options
        examples = assertcat("help", name).stdout.split("Examples:\n")[1].split("\n\n")[0]
        assert all(line in sections[name] for line in examples.splitlines())
