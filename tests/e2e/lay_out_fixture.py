"""`./dev fixture`: writes a fixture's tree into a folder, for a person to try."""

import shlex
import sys
from pathlib import Path

import fixture_files
from harness import ROOT

COMMANDS = {"links": "walk", "audit": "audit"}


def main(arguments):
    fixtures = fixture_files.load(*(path.name for path in (ROOT / "fixtures").iterdir()))
    if not arguments:
        print(*fixtures, sep="\n")
        return
    if len(arguments) != 2:
        sys.exit("usage: ./dev fixture [NAME DIR]")
    name, folder = arguments[0], Path(arguments[1]).absolute()
    named = [fixture for fixture in fixtures if f"/{fixture}".endswith(f"/{name}")]
    if not named:
        sys.exit(f"there is no fixture {name}; ./dev fixture lists them")
    if len(named) > 1:
        sys.exit(f"say which: {', '.join(map(str, named))}")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        sys.exit(f"{folder} is in the way; name a new or empty folder")

    [fixture] = named
    command = COMMANDS.get(fixture.name.split("/")[0], "list")
    words = shlex.join(["assertcat", command, *map(str, fixture.lay_out(folder))])
    print(fixture.description + words)


if __name__ == "__main__":
    main(sys.argv[1:])
