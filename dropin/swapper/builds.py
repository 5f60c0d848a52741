"""Finds the engine's CMake, make and ndk-build files, and adds our lines to them."""

import os
import re

from swapper.changes import Changes  # noqa: F401
from swapper.engine import Engine  # noqa: F401
from swapper.files import Refusal, read_text, relative

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Iterator  # noqa: F401

END = r"\Z"


def cmake_targets(engine):
    # type: (Engine) -> list[tuple[str, str]]
    """Returns the file and the name of each target that compiles the scheduler."""
    targets = {}
    for listing in engine.builds(r"/CMakeLists\.txt$"):
        # The target is made by the file that lists the scheduler, or by the one above it.
        for path in listing, os.path.join(listing, os.pardir, os.pardir, "CMakeLists.txt"):
            path = os.path.normpath(path)
            text = re.sub("#.*", "", read_text(path)) if os.path.isfile(path) else ""
            target = re.search(r"(?im)^\s*add_library\s*\(\s*([^\s)]+)", text)
            if target:
                targets[path] = target.group(1)
                break
    return sorted(targets.items())


def makefiles(engine):
    # type: (Engine) -> list[str]
    """Returns the files from which all of a 2.x engine's and its games' builds get their flags."""
    if not engine.builds(r"/proj\.linux/Makefile$"):
        return []
    common = engine.find(r"/cocos2dx/proj\.linux/cocos2dx\.mk$")
    # Before 2.1.2, each makefile stood alone.
    return common or engine.find(r"/proj\.linux/Makefile$")


def additions(engine):
    # type: (Engine) -> Iterator[tuple[str, list[tuple[str, list[str]]]]]
    """Yields each build file, and what `Changes.set_added_lines` is to add to it."""
    for path, target in cmake_targets(engine):
        kit = relative(engine.kit, os.path.dirname(path))
        include = 'include("${CMAKE_CURRENT_LIST_DIR}/%s/swap.cmake")' % kit
        yield path, [(END, [include, "ccsched_swap(%s)" % target])]
    for path in makefiles(engine):
        if path.endswith("cocos2dx.mk"):
            kit = "$(COCOS_ROOT)/" + relative(engine.kit, engine.root)
        else:
            kit = relative(engine.kit, os.path.dirname(path))
        yield path, [(END, ["include %s/linux.mk" % kit])]
    for path in engine.builds(r"/Android\.mk$"):
        kit = relative(engine.kit, os.path.dirname(path))
        end_of_module = r"\b%s\.cpp[\s\S]*?^(?=[ \t]*include\s+\$\(BUILD_\w+_LIBRARY\))"
        in_module = [
            "LOCAL_STATIC_LIBRARIES += ccsched_swap",
            "ccsched_kit := $(LOCAL_PATH)/%s" % kit,
        ]
        at_end = ["include $(strip $(ccsched_kit))/ndk-build.mk"]
        yield path, [(end_of_module % engine.name, in_module), (END, at_end)]


def add(engine, changes):
    # type: (Engine, Changes) -> None
    for path, lines in additions(engine):
        by_hand = r"(?m)^[^#\n]*(ccsched::|-lccsched|ccsched_static|ccsched_shared)"
        if re.search(by_hand, read_text(path)):
            raise Refusal("%s links ccsched already. Remove the lines that you added to it." % path)
        if changes.set_added_lines(path, lines):
            changes.notes.append("Added ccsched's lines to %s." % path)


def remove(engine, changes):
    # type: (Engine, Changes) -> None
    for path in engine.find(r"/(CMakeLists\.txt|Makefile|cocos2dx\.mk|Android\.mk)$"):
        if changes.set_added_lines(path, []):
            changes.notes.append("Removed ccsched's lines from %s." % path)
