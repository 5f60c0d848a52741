"""Swaps the scheduler of a cocos2d-x or axmol engine for ccsched's drop-in, or swaps it back.

The engine's two files are kept beside the new ones, with .stock added to their names.
"""

from __future__ import print_function

import argparse
import os
import signal
import sys

from swapper import actions, advice, builds, compare, kit, libraries, minimums, scheduler
from swapper.changes import DRAFT, Changes, Unfinished
from swapper.engine import BACKUP, DROPIN, Engine, find_engine  # noqa: F401
from swapper.files import Refusal


def parse_arguments():
    # type: () -> argparse.Namespace
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="the folder of the engine, or of a game that holds it")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--use", metavar="DROPIN", help="swap in this drop-in, such as 3.16-4.0")
    choice.add_argument("--undo", action="store_true", help="put the engine's own files back")
    choice.add_argument(
        "--compare",
        nargs="+",
        metavar="RECORDING",
        help="change nothing, but play recordings on the stock scheduler and on the drop-in",
    )
    parser.add_argument(
        "--build",
        metavar="FOLDER",
        help="for --compare: the game's CMake build folder, or the folder of its Makefile",
    )
    parser.add_argument(
        "--convert",
        action="store_true",
        help="also edit the build files, and put the library for this machine into the engine",
    )
    parser.add_argument(
        "--target",
        action="append",
        default=[],
        metavar="RUST_TARGET",
        help="convert this platform, such as aarch64-linux-android; may be repeated",
    )
    parser.add_argument(
        "--prebuilt",
        action="append",
        default=[],
        metavar="FOLDER",
        help="convert the platform of this unpacked archive of ccsched, which needs no Rust",
    )
    parser.add_argument(
        "--actions",
        action="store_true",
        help="also add a few lines to the engine's action files, so that timings name each action",
    )
    arguments = parser.parse_args()
    arguments.converts = bool(arguments.convert or arguments.target or arguments.prebuilt)
    if arguments.undo and (arguments.converts or arguments.actions):
        parser.error("--undo takes everything back, so it goes with no other option")
    if arguments.compare and (arguments.converts or arguments.actions):
        parser.error("convert and build the game first, and then use --compare")
    if arguments.build and not arguments.compare:
        parser.error("--build goes with --compare")
    return arguments


def swap(engine, arguments):
    # type: (Engine, argparse.Namespace) -> str
    """Swaps or converts, and returns what to tell the user."""
    scheduler.check_backups(engine)
    folder = scheduler.choose_dropin(engine, arguments.use)
    changes = Changes(engine.find(DRAFT + "$"))
    converts = arguments.converts or kit.is_converted(engine)
    if converts:
        scheduler.require_backups(engine)
        builds.add(engine, changes)
        found = libraries.gather(
            engine.kit, arguments.convert, arguments.target, arguments.prebuilt
        )
        files = kit.scheduler_files(engine, folder, sorted(found))
        kit.install(engine, found, files, changes)
    else:
        files = scheduler.plain_files(engine, folder)
    stale = scheduler.swap(engine, files, kit.written(engine), changes)
    changes.notes.append("The drop-in %s is %s in place." % (folder, "now" if stale else "already"))
    if arguments.actions:
        actions.add(engine, changes)
    paragraphs = advice.after_conversion(engine) if converts else advice.after_swap(engine)
    shortfalls = minimums.shortfalls(engine)
    if shortfalls:
        title = "These settings must be raised before their platform can have the drop-in:"
        paragraphs.append(advice.block(title, *shortfalls))
    changes.apply()
    paragraphs += summary(engine) if converts else []
    return "\n\n".join(["\n".join(changes.notes)] + paragraphs)


def summary(engine):
    # type: (Engine) -> list[str]
    """Returns the last paragraphs of a conversion."""
    paragraphs = [
        "Converted: %s. Every other platform keeps the stock scheduler.\n"
        "Build the game as usual, and commit all new and changed files, with %s."
        % (", ".join(sorted(libraries.libraries_in(engine.kit))) or "nothing", engine.kit)
    ]
    if not list(builds.additions(engine)):
        paragraphs.append(
            "No CMake, make or Android.mk file compiles the scheduler. In your own build, define "
            "CCSCHED_SWAP=1 for every file, and use that folder's include/ and library."
        )
    beside = [path + end for path in engine.files for end in ("", BACKUP, DROPIN)]
    ignored = kit.ignored_by_git(engine, beside)
    if ignored:
        title = "Warning: git ignores these files in %s. Use git add -f on them:" % engine.root
        paragraphs.append(advice.block(title, *ignored.splitlines()))
    return paragraphs


def undo(engine):
    # type: (Engine) -> str
    scheduler.check_backups(engine)
    changes = Changes(engine.find(DRAFT + "$"))
    by_hand = "" if kit.is_converted(engine) else " Remove the build lines that you added."
    builds.remove(engine, changes)
    actions.remove(engine, changes)
    scheduler.swap_back(engine, kit.written(engine), changes)
    kit.remove(engine, changes)
    if changes.is_empty():
        return "This engine is not swapped, so there is nothing to undo."
    changes.apply()
    changes.notes.append("The engine's own scheduler is back.%s Rebuild everything." % by_hand)
    return "\n".join(changes.notes)


def fail(message):
    # type: (str) -> int
    sys.stdout.flush()
    print(message, file=sys.stderr)
    return 1


def main():
    # type: () -> int
    arguments = parse_arguments()
    if hasattr(signal, "SIGPIPE"):
        # End quietly in a pipe such as `| head`.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # A path may have characters that the console lacks.
    getattr(sys.stdout, "reconfigure", lambda **_: None)(errors="backslashreplace")
    try:
        engine = find_engine(os.path.abspath(arguments.folder))
        print("Found the scheduler in %s." % engine.folder)
        if arguments.compare:
            return compare.compare(engine, arguments.compare, arguments.build)
        report = undo(engine) if arguments.undo else swap(engine, arguments)
    except (Refusal, EnvironmentError) as reason:
        status = fail("%s\nNothing was changed." % reason)
        return compare.CANNOT_PLAY if arguments.compare else status
    except (Unfinished, KeyboardInterrupt) as reason:
        return fail(
            "%s\nNo file is lost. Run the command again to finish, or add --undo."
            % (str(reason) or "Stopped.")
        )
    # A failure to print this must not be taken for one that changed nothing.
    print(report)
    return 0
