"""Runs the main.py of each folder on the real SDK, and prints a line of JSON for each.

It holds the functions that ran, and for each message the lines on the stack of each of its hits.
"""

import json
import runpy
import sys
from pathlib import Path

from antithesis import assertions

output = sys.stdout
sys.stdout = sys.stderr
emit = assertions._assert_impl
hits, entered = {}, set()


def note_hit(condition, message, *arguments, **keywords):
    frame, stack = sys._getframe(), []
    while frame := frame.f_back:
        stack.append([Path(frame.f_code.co_filename).name, frame.f_lineno])
    hits.setdefault(message, []).append(stack)
    emit(condition, message, *arguments, **keywords)


def note_call(frame, event, _):
    if event == "call" and frame.f_code.co_filename.startswith(sys.path[0]):
        entered.add((Path(frame.f_code.co_filename).name, frame.f_code.co_firstlineno))


assertions._assert_impl = note_hit
sys.path.insert(0, "")
for folder in sys.argv[1:]:
    hits, entered, sys.path[0] = {}, set(), folder
    sys.modules.pop("lib", None)
    sys.setprofile(note_call)
    try:
        runpy.run_path(f"{folder}/main.py")
    except Exception:
        entered = None  # a definition is refused, so nothing can be concluded
    sys.setprofile(None)
    print(json.dumps({"hits": hits, "entered": entered and list(entered)}), file=output)
