"""Adds the lines that let diagnostics time each action and each CallFunc, and takes them back.

Each is a SchedulerActionTimer, put just before a call that the engine makes. A platform that keeps
the stock scheduler compiles none of them.
"""

import os
import re

from swapper.changes import MARK, Changes  # noqa: F401
from swapper.engine import Engine  # noqa: F401
from swapper.files import Refusal, read_text, without_comments

# A statement on a line of its own. The groups are the timer's arguments.
STEP = r"([\w.>-]+)->step\(\w+\);"
CALLS = (r"\((\w+)->\*(\w+)\)\(.*\);", r"(_function\w*)\(\w*\);")


def action_files(engine):
    # type: (Engine) -> list[str]
    """Returns the sources of ActionManager and of CallFunc, or nothing if they are not there."""
    prefix = engine.name[: -len("Scheduler")]
    for folder in "actions", os.path.join(os.pardir, "2d"):
        stem = os.path.normpath(os.path.join(engine.folder, folder, prefix + "Action"))
        paths = [stem + "Manager.cpp", stem + "Instant.cpp"]
        if all(os.path.isfile(path) for path in paths):
            return paths
    return []


def own_code(path):
    # type: (str) -> str
    """Returns a file's text without its comments and without the lines that we have added."""
    lines = [line for line in read_text(path).split("\n") if MARK not in line]
    return without_comments("\n".join(lines))


def timers(path, statements):
    # type: (str, tuple[str, ...]) -> list[tuple[str, list[str]]]
    """Returns an addition for each such statement, unless an `if` without braces governs it."""
    additions = {}  # type: dict[str, list[str]]
    code = own_code(path)
    for statement in statements:
        for found in re.finditer(r"^[ \t]*" + statement, code, re.MULTILINE):
            line = found.group()
            if code[: found.start()].rstrip()[-1:] in ";{}" and code.count(line) == 1:
                indent = line[: -len(line.lstrip())]
                timer = "const SchedulerActionTimer ccschedTimer(%s);" % ", ".join(found.groups())
                place = "^(?=%s)" % re.escape(line)
                additions[place] = ["#ifdef CCSCHED_DROPIN_DIAGNOSES", indent + timer, "#endif"]
    if not additions:
        raise Refusal("%s does not make its calls as the engine does, so omit --actions." % path)
    return sorted(additions.items())


def add(engine, changes):
    # type: (Engine, Changes) -> None
    paths = action_files(engine)
    if not paths:
        raise Refusal("The engine's action files are not in their place, so omit --actions.")
    manager, instant = paths
    # The manager's file knows how this engine spells the scheduler's header.
    include = re.search(r'#include\s*"(\S*/)?%s\.h"' % engine.name, own_code(manager))
    if not include:
        raise Refusal("%s does not include the scheduler, so omit --actions." % manager)
    header = (r'^#include\s*"\S*ActionInstant\.h"', [include.group()])
    changes.set_added_lines(manager, timers(manager, (STEP,)))
    changes.set_added_lines(instant, [header] + timers(instant, CALLS))
    changes.notes.append(
        "With timings on, each action and CallFunc now has a row, by lines added to %s and %s."
        % (os.path.basename(manager), os.path.basename(instant))
    )


def remove(engine, changes):
    # type: (Engine, Changes) -> None
    for path in action_files(engine):
        changes.set_added_lines(path, [])
