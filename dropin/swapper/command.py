"""Swaps the scheduler of a cocos2d-x or axmol engine for ccsched's drop-in, or swaps it back.

The engine's two files are kept beside the new ones, with .stock added to their names.
"""

from __future__ import print_function

import argparse
import os
import sys

from swapper import advice, scheduler
from swapper.changes import Changes, Unfinished
from swapper.engine import Engine, find_engine  # noqa: F401
from swapper.files import Refusal


def parse_arguments():
    # type: () -> argparse.Namespace
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="the folder of the engine, or of a game that holds it")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--use", metavar="DROPIN", help="swap in this drop-in, such as 3.16-4.0")
    choice.add_argument("--undo", action="store_true", help="put the engine's own files back")
    return parser.parse_args()


def swap(engine, arguments):
    # type: (Engine, argparse.Namespace) -> None
    scheduler.check_backups(engine)
    changes = Changes()
    scheduler.swap(engine, scheduler.choose_dropin(engine, arguments.use), changes)
    changes.apply()
    advice.print_build_lines(engine)


def undo(engine):
    # type: (Engine) -> None
    scheduler.check_backups(engine)
    changes = Changes()
    was_swapped = scheduler.swap_back(engine, changes)
    changes.apply()
    if was_swapped:
        print("The engine's own scheduler is back. Remove ccsched's build lines, and rebuild.")
    else:
        print("This engine is not swapped, so there is nothing to undo.")


def fail(message):
    # type: (str) -> int
    sys.stdout.flush()
    print(message, file=sys.stderr)
    return 1


def main():
    # type: () -> int
    arguments = parse_arguments()
    # A path may have characters that the console lacks.
    getattr(sys.stdout, "reconfigure", lambda **_: None)(errors="backslashreplace")
    try:
        engine = find_engine(os.path.abspath(arguments.folder))
        print("Found the scheduler in %s." % engine.folder)
        if arguments.undo:
            undo(engine)
        else:
            swap(engine, arguments)
    except (Refusal, EnvironmentError) as reason:
        return fail("%s\nNothing was changed." % reason)
    except (Unfinished, KeyboardInterrupt) as reason:
        return fail(
            "%s\nNo file is lost. Run the command again to finish, or add --undo."
            % (str(reason) or "Stopped.")
        )
    return 0
